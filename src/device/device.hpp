#pragma once

#include "entry_points.hpp"
#include "routines/call.hpp"
#include "routines/survey.hpp"

#include <breakeven/export.hpp>

#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

// What a back end provides. Any call may throw DeviceError, or OutOfMemory where it allocates;
// destructors and release() never throw. No call changes the calling thread's current device.
namespace breakeven::device {

/// `height` runs of `width` bytes.
struct Copy {
  std::byte* to = nullptr;
  std::size_t to_pitch = 0;
  const std::byte* from = nullptr;
  std::size_t from_pitch = 0;
  std::size_t width = 0;
  std::size_t height = 1;
};

/// The widest pitch that a back end must take for a copy of several runs.
inline constexpr std::size_t largest_pitch = (std::size_t{1} << 31) - 1;

/// A point in a stream. One that was never recorded counts as reached.
class Event {
 public:
  virtual ~Event() = default;
  /// Marks the end of what is now queued on one of the program's own streams.
  virtual void record_on(void* foreign_stream) = 0;
  virtual void wait() = 0;
  [[nodiscard]] virtual bool done() = 0;
  /// Both events must be timed, and reached.
  [[nodiscard]] virtual double seconds_since(Event& start) = 0;
};

/// A queue of work that runs in order, behind the caller. Thread-safe.
class Stream {
 public:
  virtual ~Stream() = default;
  virtual void upload(const Copy& copy) = 0;
  virtual void download(const Copy& copy) = 0;
  /// Within the device.
  virtual void duplicate(const Copy& copy) = 0;
  virtual void zero(std::byte* data, std::size_t bytes) = 0;
  virtual void record(Event& event) = 0;
  /// Later work waits for the event's latest record.
  virtual void wait_for(Event& event) = 0;
  virtual void synchronize() = 0;
};

/// Device memory that a kernel may use.
struct Workspace {
  std::byte* data = nullptr;
  std::size_t bytes = 0;
  std::int32_t* info = nullptr;  ///< Gets LAPACK's `info` from a solver's kernel.
};

/// A block of a result. Its element (i, j) has the number `first_number` + i + j `height`.
struct SurveyedBlock {
  Storage matrix;
  Index rows = 0;
  Index cols = 0;
  ScalarType scalar = ScalarType::d;
  Part part = Part::full;
  Index first_number = 0;
  Index height = 0;
};

/// Kernels on one stream, for one thread at a time. A Call's operands are in device memory and
/// its pivots are 64-bit. Each is its routine, except that:
///
/// - a batch of factorizations gives no `info`, but an ItemFindings for each item in tau;
/// - geev finds the right vectors and no left ones, and its `extra` must follow its `values`;
/// - a gemm with the method `emulated` needs the work space that emulation_bytes() gives;
/// - getrf is the vendor's if its method is `lu`, or if the device cannot run ours;
/// - gesvd and gesdd take only a square matrix;
/// - gesdd is the fastest SVD that the device has. It may be inaccurate, and sets `info` where it
///   knows so.
class Kernels {
 public:
  virtual ~Kernels() = default;
  [[nodiscard]] virtual std::size_t workspace_bytes(const Call& call) = 0;
  virtual void launch(const Call& call, const Workspace& workspace) = 0;
  /// to = op(from), where `to` is rows x cols.
  virtual void copy(ScalarType scalar, Index rows, Index cols, Storage from, Storage to,
                    Transpose op) = 0;
  /// to = weight (from + op(from)), where both are of this order.
  virtual void add_mirror(ScalarType scalar, Index order, Storage from, Storage to, Transpose op,
                          double weight) = 0;
  /// Applies the first `count` of some row interchanges, in order.
  virtual void swap_rows(ScalarType scalar, Storage matrix, Index cols, Pivots pivots,
                         Index count) = 0;
  /// Adds what it sees in a block to findings(), as the stream gets there.
  virtual void survey(const SurveyedBlock& block) = 0;
  /// In host memory. While a survey is queued, they may only be read, and atomically.
  [[nodiscard]] virtual Survey& findings() = 0;
  /// Waits for the stream. May also be false for values so large that their sum overflows.
  [[nodiscard]] virtual bool all_finite(ScalarType scalar, const std::byte* data, Index count) = 0;
  /// Of finite elements, to within a factor of √2. It waits for the stream too.
  [[nodiscard]] virtual double largest_magnitude(ScalarType scalar, const std::byte* data,
                                                 Index count) = 0;
};

struct Identity {
  std::string name;
  std::string driver;
  std::string pci_address;  ///< "0000:3b:00.0"; may be empty.
  std::size_t memory_bytes = 0;
  bool simulated = false;
  /// The same in every process that opens this card, whatever its index there. Letters and digits.
  std::string uuid{};
};

/// Whether the vendor's libraries can count that far, and are not known to get the call wrong.
enum class Fitness : std::uint8_t { whole, only_in_parts, none };

class Instruments;

/// Thread-safe. It must outlive everything that it makes.
class Device {
 public:
  virtual ~Device() = default;
  [[nodiscard]] virtual const Identity& identity() const = 0;
  /// Whether Kernels::launch() takes this routine. A method runs only where all of its do.
  [[nodiscard]] virtual bool has_kernel(Routine routine) const = 0;
  /// Whether it has what the call's method needs besides those kernels. This and the next two go by
  /// the call's shape: not by its addresses, and by beta and leading dimensions only as they are 0
  /// or not.
  [[nodiscard]] virtual bool offers(const Call& call) const = 0;
  /// Whether that method rests on a library that it has not been tested with.
  [[nodiscard]] virtual bool needs_trial(const Call& call) const = 0;
  [[nodiscard]] virtual Fitness fitness_for(const Call& call) const = 0;
  /// Throws DeviceError if the program has reset the device. Its memory is then gone, the pinned
  /// kind too.
  virtual void require_intact() const = 0;
  /// Whether an address is in this device's memory, whoever allocated it.
  [[nodiscard]] virtual bool holds(const void* data) = 0;
  /// Whether a Stream can copy to and from this host memory. It can for what allocate() has given.
  [[nodiscard]] virtual bool reaches(const std::byte* /*host*/) const { return true; }
  /// The CPUs on which another process drives the device for this one; negative if none does.
  [[nodiscard]] virtual std::array<int, 2> driving_cpus() const { return {-1, -1}; }
  /// Whether another process has been refused the device's memory since this was last asked.
  [[nodiscard]] virtual bool is_memory_wanted() { return false; }
  /// `space` is pinned or device.
  [[nodiscard]] virtual std::byte* allocate(MemorySpace space, std::size_t bytes) = 0;
  virtual void release(MemorySpace space, std::byte* data) noexcept = 0;
  [[nodiscard]] virtual std::unique_ptr<Stream> make_stream() = 0;
  [[nodiscard]] virtual std::unique_ptr<Event> make_event(bool timed) = 0;
  [[nodiscard]] virtual std::unique_ptr<Kernels> make_kernels(Stream& stream) = 0;
  [[nodiscard]] virtual std::unique_ptr<Instruments> make_instruments() = 0;
  /// Ranges for a profiler. They nest on each thread.
  virtual void begin_range(const char* /*name*/) noexcept {}
  virtual void end_range() noexcept {}
};

/// Names a scope in a profiler's timeline.
class Annotation {
 public:
  Annotation(Device& device, const char* name) : device_(device) { device_.begin_range(name); }
  Annotation(const Annotation&) = delete;
  Annotation& operator=(const Annotation&) = delete;
  ~Annotation() { device_.end_range(); }

 private:
  Device& device_;
};

class Backend {
 public:
  /// The visible devices. Throws if there is no driver to ask.
  [[nodiscard]] virtual std::vector<std::string> device_names() = 0;
  /// Whether only one process at a time can open it.
  [[nodiscard]] virtual bool is_exclusive(int /*index*/) { return false; }
  [[nodiscard]] virtual std::unique_ptr<Device> open(int index) = 0;

 protected:
  ~Backend() = default;
};

}  // namespace breakeven::device

/// The one symbol of a back-end module. The build names it for this interface.
extern "C" BREAKEVEN_API breakeven::device::Backend* BREAKEVEN_BACKEND_ENTRY();
