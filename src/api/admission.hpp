#pragma once

#include "api/operands.hpp"
#include "residency/residence.hpp"
#include "system/uncancellable.hpp"

#include <breakeven/context.hpp>

namespace breakeven::api {

/// The end of what was queued on the stream that a view names, when this was made.
class StreamMark {
 public:
  /// Takes the stream off the operand. Throws InvalidArgument if no device is in use.
  StreamMark(Context& ctx, std::string_view operation, std::string_view name, Operand& operand);
  StreamMark(const StreamMark&) = delete;
  StreamMark& operator=(const StreamMark&) = delete;
  ~StreamMark();

  void wait() const;

 private:
  detail::DevicePtr device_;
  std::unique_ptr<device::Event> event_;
};

/// The first step of every operation. It checks the views, and waits for the asynchronous calls and
/// the streams that they depend on. While it lives, a view of the program's device memory is
/// replaced by one of a resident matrix that stands for it. If the operation ends because an
/// operand is lost, its resident outputs are lost too, and never left stale.
class Admission {
 public:
  struct Parameter {
    std::string_view name;
    Operand& operand;
    bool written = false;
  };

  static constexpr std::size_t most_parameters = 4;

  template <std::size_t Count>
  requires(Count <= most_parameters)
      Admission(Context& ctx, std::string_view operation, const Parameter (&parameters)[Count]) {
    admit(ctx, operation, parameters);
  }
  Admission(const Admission&) = delete;
  Admission& operator=(const Admission&) = delete;
  ~Admission();

 private:
  struct Watched {
    detail::Residence* residence;
    bool written;
    unsigned failed_fetches;
  };

  void admit(Context& ctx, std::string_view operation, std::span<const Parameter> parameters);
  void set_apart(Context& ctx, std::string_view operation, std::span<const Parameter> parameters);
  void adopt(Context& ctx, std::string_view operation, const Parameter& parameter);

  system::Uncancellable uncancellable_;
  std::vector<host::Matrix> copies_;
  std::vector<std::shared_ptr<detail::Residence>> adopted_;
  std::vector<Watched> watched_;
  int exceptions_ = 0;
};

inline Admission::Parameter output(std::string_view name, Operand& operand) {
  return {.name = name, .operand = operand, .written = true};
}

}  // namespace breakeven::api
