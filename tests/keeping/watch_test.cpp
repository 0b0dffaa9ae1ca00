#include "system/watch.hpp"

#include "system/mappings.hpp"
#include "system/own_cuda.hpp"
#include "tests/keeping/memory.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <linux/aio_abi.h>
#include <linux/io_uring.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include <cmath>
#include <cstring>
#include <filesystem>
#include <functional>
#include <optional>

namespace breakeven::testing {
namespace {

using system::CannotWatch;
using system::Span;
using system::Watch;

constexpr std::size_t mebibyte = 1 << 20;
const Seconds for_ever(INFINITY);

class Watching : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!kernel_can_watch()) {
      EXPECT_THROW(Watch(operand, for_ever), CannotWatch);
      EXPECT_NE(system::why_watching_fails(), "");
      GTEST_SKIP() << system::why_watching_fails();
    }
    std::memset(memory.data(), 1, memory.bytes());
  }

  static std::string refusal_of(Span span) try {
    const Watch watch(span, for_ever);
    return "";
  } catch (const CannotWatch& refusal) {
    return refusal.what();
  }

  Mapped memory{8 * mebibyte};
  /// It begins and ends within a page, as a block from malloc does.
  Span operand = Span::of(memory.data() + 16, memory.bytes() - 48);
  std::byte* middle = memory.data() + 3 * mebibyte;
};

TEST_F(Watching, ReadingIsNoChangeNorIsANeighboursWrite) {
  EXPECT_EQ(system::why_watching_fails(), "");
  Watch watch(operand, for_ever);
  EXPECT_EQ(std::count(memory.data(), memory.data() + memory.bytes(), std::byte{1}), 8 * mebibyte);
  memory.data()[15] = operand.data()[operand.bytes()] = std::byte{2};
  EXPECT_TRUE(watch.is_unchanged(operand));
}

TEST_F(Watching, EveryKindOfChangeIsSeen) {
  const std::vector<std::pair<const char*, std::function<void()>>> changes{
      {"a store", [&] { *middle = std::byte{2}; }},
      {"the first byte", [&] { *operand.data() ^= std::byte{7}; }},
      {"the last byte", [&] { operand.data()[operand.bytes() - 1] ^= std::byte{7}; }},
      {"another thread", [&] { std::thread([&] { *middle = std::byte{9}; }).join(); }},
      {"read()", [&] { write_by_system_call(middle, 2.5); }},
      {"process_vm_writev()",
       [&] {
         double value = 3;
         const iovec from{&value, sizeof value};
         const iovec to{middle, sizeof value};
         EXPECT_EQ(process_vm_writev(getpid(), &from, 1, &to, 1, 0), sizeof value);
       }},
      {"a dropped page", [&] { madvise(middle, page, MADV_DONTNEED); }},
      {"dropped page tables", [&] { madvise(middle - 2 * mebibyte, 6 * mebibyte, MADV_DONTNEED); }},
      {"a dropped page that is read again",
       [&] {
         madvise(middle, page, MADV_DONTNEED);
         EXPECT_EQ(*reinterpret_cast<volatile char*>(middle), 0);
       }},
      {"a new mapping", [&] { memory.replace(3 * mebibyte, page); }},
      {"a gap", [&] { munmap(middle, page); }},
  };
  for (const int advice : {MADV_NOHUGEPAGE, MADV_HUGEPAGE}) {
    for (const auto& [name, change] : changes) {
      memory.replace(0, memory.bytes());
      madvise(memory.data(), memory.bytes(), advice);
      std::memset(memory.data(), 1, memory.bytes());
      Watch watch(operand, for_ever);
      ASSERT_TRUE(watch.is_unchanged(operand)) << name;
      change();
      EXPECT_FALSE(watch.is_unchanged(operand)) << name;
    }
  }
}

TEST_F(Watching, NoPageOfAScanThatThreadsShareIsMissed) {
  const Mapped large(512 * mebibyte);
  madvise(large.data(), large.bytes(), MADV_NOHUGEPAGE);
  const Span whole = Span::of(large.data(), large.bytes());
  for (const std::size_t offset : {std::size_t{0}, large.bytes() / 2, large.bytes() - 1}) {
    Watch watch(whole, for_ever);
    EXPECT_TRUE(watch.is_unchanged(whole));
    large.data()[offset] = std::byte{1};
    EXPECT_FALSE(watch.is_unchanged(whole));
  }
}

TEST_F(Watching, PagesThatWereNeverTouchedAreWatchedToo) {
  memory.replace(0, memory.bytes());
  Watch watch(operand, for_ever);
  EXPECT_EQ(*reinterpret_cast<volatile char*>(middle), 0);
  EXPECT_TRUE(watch.is_unchanged(operand));
  middle[page] = std::byte{1};
  EXPECT_FALSE(watch.is_unchanged(operand));
}

TEST_F(Watching, OtherWatchedPagesThatAreMovedInAreAChange) {
  const Mapped other(memory.bytes());
  std::memset(other.data(), 1, other.bytes());
  other.data()[mebibyte] = std::byte{2};
  const Watch others(Span::of(other.data(), other.bytes()), for_ever);
  Watch watch(operand, for_ever);
  memory.take_pages_of(other);
  EXPECT_FALSE(watch.is_unchanged(operand));
}

/// A program's own tracking of writes, as a garbage collector or a checkpointer has.
class OwnTracking {
 public:
  [[nodiscard]] bool protect(Span pages) const {
    uffdio_register request{{pages.begin, pages.bytes()}, UFFDIO_REGISTER_MODE_WP, 0};
    uffdio_writeprotect protection{request.range, UFFDIO_WRITEPROTECT_MODE_WP};
    return ioctl(faults_.get(), UFFDIO_REGISTER, &request) == 0 &&
           ioctl(faults_.get(), UFFDIO_WRITEPROTECT, &protection) == 0;
  }

 private:
  system::Descriptor faults_{open_write_tracking()};
};

TEST_F(Watching, AProgramWithAUserfaultfdKeepsItsMemoryToItself) {
  {
    const OwnTracking tracking;
    EXPECT_NE(refusal_of(operand).find("another userfaultfd"), std::string::npos);
    EXPECT_EQ(system::why_watching_fails(), refusal_of(operand));
    EXPECT_TRUE(tracking.protect(Span::of(memory.data(), memory.bytes())));
  }
  const Watch watch(operand, for_ever);
  EXPECT_EQ(system::why_watching_fails(), "");
}

/// Loads a library that opens a userfaultfd when it is asked to track writes.
class TrackingLibrary {
 public:
  explicit TrackingLibrary(int binding) : library_(dlopen(BREAKEVEN_TRACKING_LIBRARY, binding)) {}
  TrackingLibrary(const TrackingLibrary&) = delete;
  TrackingLibrary& operator=(const TrackingLibrary&) = delete;
  ~TrackingLibrary() { dlclose(library_); }

  [[nodiscard]] bool can_track(const Mapped& memory) const {
    return reinterpret_cast<bool (*)(void*, std::size_t)>(dlsym(library_, "can_track"))(
        memory.data(), memory.bytes());
  }

 private:
  void* library_;
};

TEST_F(Watching, AWatchGivesWayToALibraryThatIsLoadedMeanwhile) {
  for (const int binding : {RTLD_LAZY, RTLD_NOW}) {
    Watch watch(operand, for_ever);
    const TrackingLibrary library(binding);
    EXPECT_TRUE(watch.is_unchanged(operand));
    EXPECT_TRUE(library.can_track(memory));
    EXPECT_FALSE(watch.is_unchanged(operand));
  }
}

// It needs a process that has never watched.
TEST_F(Watching, AndToOneThatWasBoundBeforeTheFirstWatch) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto track = [&] {
    const TrackingLibrary library(RTLD_NOW);
    const Watch watch(operand, for_ever);
    _exit(library.can_track(memory) ? 0 : 1);
  };
  EXPECT_EXIT(track(), ::testing::ExitedWithCode(0), "");
}

TEST_F(Watching, AndWhileAnotherThreadWatchesAndChecks) {
  const TrackingLibrary library(RTLD_NOW);
  std::atomic<int> checks = 0;
  const std::jthread watcher([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      try {
        for (Watch watch(operand, for_ever);
             !stop.stop_requested() && watch.is_unchanged(operand);) {
          ++checks;
        }
      } catch (const CannotWatch&) {
        std::this_thread::yield();
      }
    }
  });
  for (int round = 0; round < 50; ++round) {
    ASSERT_TRUE(comes_true([&, before = checks.load()] { return checks > before + 1; }));
    ASSERT_TRUE(library.can_track(memory));
  }
}

TEST_F(Watching, NewPagesThatTheProgramProtectsAreAChangeAndStayProtected) {
  const Span pages = Span::of(memory.data(), memory.bytes());
  Watch watch(pages, for_ever);
  const OwnTracking tracking;
  memory.replace(0, memory.bytes());
  ASSERT_TRUE(tracking.protect(pages));
  EXPECT_FALSE(watch.is_unchanged(pages));
  EXPECT_TRUE(system::PageGuard().is_unwritten(pages));
}

TEST_F(Watching, APartCanBeAskedAboutOnceTheRestIsGone) {
  Watch watch(operand, for_ever);
  munmap(memory.data() + memory.bytes() - page, page);
  EXPECT_TRUE(watch.is_unchanged(Span::of(operand.data(), mebibyte)));
}

TEST_F(Watching, SharedAndFileMappingsAreRefused) {
  const int file = memfd_create("matrix", 0);
  ASSERT_EQ(ftruncate(file, 4 * mebibyte), 0);
  for (const auto& [flags, source] :
       {std::pair{MAP_SHARED | MAP_ANONYMOUS, -1}, {MAP_SHARED, file}, {MAP_PRIVATE, file}}) {
    const Mapped mapped(4 * mebibyte, flags, source);
    EXPECT_NE(refusal_of(Span::of(mapped.data(), mapped.bytes())).find("shared"),
              std::string::npos);
  }
  close(file);
  memory.replace(mebibyte, page, MAP_SHARED | MAP_ANONYMOUS);
  EXPECT_NE(refusal_of(operand), "");
}

TEST(OwnCuda, IsFoundInALibraryForAsLongAsThatIsLoaded) {
  EXPECT_EQ(system::user_of_cuda(), "");
  void* library = dlopen(BREAKEVEN_PINNING_LIBRARY, RTLD_LAZY);
  ASSERT_NE(library, nullptr);
  EXPECT_EQ(system::user_of_cuda(), BREAKEVEN_PINNING_LIBRARY);
  dlclose(library);
  EXPECT_EQ(system::user_of_cuda(), "");
}

TEST_F(Watching, ABufferThatIoUringHasPinnedIsRefused) {
  io_uring_params parameters{};
  const auto ring = static_cast<int>(syscall(SYS_io_uring_setup, 4, &parameters));
  if (ring < 0) {
    GTEST_SKIP() << "there is no io_uring";
  }
  EXPECT_NE(refusal_of(operand).find("io_uring"), std::string::npos);
  const iovec buffer{middle, page};
  ASSERT_EQ(syscall(SYS_io_uring_register, ring, IORING_REGISTER_BUFFERS, &buffer, 1), 0);
  EXPECT_NE(refusal_of(operand), "");
  syscall(SYS_io_uring_register, ring, IORING_UNREGISTER_BUFFERS, nullptr, 0);
  close(ring);

  // A pin that comes later counts as a write.
  ASSERT_TRUE(comes_true([&] { return refusal_of(operand).empty(); }));
  Watch watch(operand, for_ever);
  parameters = {};
  const auto later = static_cast<int>(syscall(SYS_io_uring_setup, 4, &parameters));
  ASSERT_EQ(syscall(SYS_io_uring_register, later, IORING_REGISTER_BUFFERS, &buffer, 1), 0);
  EXPECT_FALSE(watch.is_unchanged(operand));
  syscall(SYS_io_uring_register, later, IORING_UNREGISTER_BUFFERS, nullptr, 0);
  close(later);
  EXPECT_TRUE(comes_true([&] { return refusal_of(operand).empty(); }));
}

TEST_F(Watching, SoIsAProgramWithAsynchronousReads) {
  aio_context_t context = 0;
  if (syscall(SYS_io_setup, 4, &context) != 0) {
    GTEST_SKIP() << "there is no AIO";
  }
  EXPECT_NE(refusal_of(operand).find("aio"), std::string::npos);
  syscall(SYS_io_destroy, context);
  EXPECT_EQ(refusal_of(operand), "");
}

TEST_F(Watching, ANewWatchCannotHideAWriteFromAnOldOne) {
  Watch old(operand, for_ever);
  *middle = std::byte{2};
  const Span part = Span::of(middle - mebibyte, 2 * mebibyte);
  Watch newer(part, for_ever);
  EXPECT_FALSE(old.is_unchanged(operand));
  EXPECT_TRUE(newer.is_unchanged(part));
}

TEST_F(Watching, WatchesThatOverlapLiveSideBySide) {
  const Span early = Span::of(memory.data(), 5 * mebibyte);
  const Span late = Span::of(middle, 5 * mebibyte);
  Watch first(early, for_ever);
  Watch second(late, for_ever);
  EXPECT_TRUE(Watch(operand, for_ever).is_unchanged(operand));
  EXPECT_TRUE(first.is_unchanged(early) && second.is_unchanged(late));
  *early.data() = std::byte{2};
  EXPECT_FALSE(first.is_unchanged(early));
  EXPECT_TRUE(second.is_unchanged(late));
  *middle = std::byte{2};
  EXPECT_FALSE(second.is_unchanged(late));
}

TEST_F(Watching, TheProgramCanStillMoveTheWholeMapping) {
  const Mapped elsewhere(memory.bytes());
  const Watch watch(Span::of(middle, 2 * mebibyte), for_ever);
  const Span whole = Span::of(memory.data(), memory.bytes());
  EXPECT_EQ(
      std::ranges::count_if(system::mappings(),
                            [&](const auto& mapping) { return mapping.span.overlaps(whole); }),
      1);
  EXPECT_NO_THROW(elsewhere.take_pages_of(memory));
}

TEST_F(Watching, AChildTrustsNothingHoweverItIsMade) {
  for (const bool runs_handlers : {true, false}) {
    Watch watch(operand, for_ever);
    const auto child = runs_handlers ? fork() : static_cast<pid_t>(syscall(SYS_clone, SIGCHLD, 0));
    if (child == 0) {
      *middle = std::byte{2};
      syscall(SYS_exit_group, watch.is_unchanged(operand) ? 1 : 0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
}

TEST_F(Watching, ItEndsUnaskedAtARewriteOrWhenIdleAndLeavesNothingBehind) {
  const auto count = [](const char* folder) {
    return std::distance(std::filesystem::directory_iterator(folder), {});
  };
  const auto descriptors = count("/proc/self/fd");
  {
    const Watch watch(operand, for_ever);
    *middle = std::byte{2};
    EXPECT_TRUE(comes_true([&] { return watch.has_ended(); }));
    const Watch idle(operand, Seconds(0.05));
    EXPECT_TRUE(comes_true([&] { return idle.has_ended(); }));
  }
  EXPECT_EQ(count("/proc/self/fd"), descriptors);
}

}  // namespace
}  // namespace breakeven::testing
