#pragma once

#include "routines/family.hpp"
#include "system/descriptor.hpp"
#include "tracing/call_totals.hpp"

#include <breakeven/decision.hpp>

#include <array>
#include <filesystem>
#include <mutex>
#include <string>

namespace breakeven::tracing {

/// Replaces %p with the process, %h with the host, %r with the MPI rank and %% with %.
std::string expand_trace_name(const std::string& pattern);

/// Appends one JSON line a call. Each is one write, so processes can share a file. Thread-safe.
class Trace {
 public:
  enum class Detail : std::uint8_t {
    every_call,
    /// Short calls on the CPU are added up by routine, in lines that have a `calls` count.
    brief,
  };

  explicit Trace(Detail detail) : detail_(detail) {}
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  ~Trace();

  /// Turns it on, unless `name` is empty, before any call is recorded. Each line then names the
  /// `rank`, if there is one. Throws InvalidArgument.
  void open(const std::string& name, std::optional<int> rank = {});

  [[nodiscard]] bool is_on() const { return is_on_; }

  /// `blas` is the library that the call was meant for, and `threads` its thread count.
  /// `uses` is the number of calls in a row that seem to have read one of its large inputs.
  void record(const Call& call, const Decision& decision, Index uses, const std::string& blas,
              int threads);

  /// For time that the program spent waiting outside any call's own.
  void note_cost(const char* kind, double seconds);

  /// For Fleet::server_status(). It writes a line only if that has changed.
  void note_server(const std::string& status);

  /// For a call that keeping an operand would have shortened, had it been possible to watch that.
  void note_unwatched(const std::string& cause, double gain_seconds);

  /// Writes the sums that are held back.
  void flush();

 private:
  void write_sum(Family family, CallTotals& sum);
  /// Needs the mutex.
  void append(const std::string& line);

  bool is_on_ = false;
  std::filesystem::path file_;
  system::Descriptor descriptor_;
  Detail detail_;
  std::string rank_field_;
  std::mutex mutex_;
  std::string server_;
  std::array<CallTotals, family_count> sums_{};
};

}  // namespace breakeven::tracing
