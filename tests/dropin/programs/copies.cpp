// copies STEP...: takes each step. One that reorders a matrix checks it, and prints whether the
// library made all of its copies.
#include "../mocks/slow_copy.hpp"
#include "checked_calls.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <future>
#include <iostream>
#include <numeric>

namespace {

constexpr int rows = 1031;
constexpr int cols = 80;
constexpr int stride = cols + 3;

enum class Direction : std::uint8_t { to_columns, to_rows, to_columns_upside_down };

template <class T, class Integer>
void reorder(void (*copy)(const Integer*, const T*, const Integer*, T*, const Integer*),
             Direction direction) {
  const bool is_upside_down = direction == Direction::to_columns_upside_down;
  const Integer n = rows;
  const Integer step = is_upside_down ? -stride : stride;
  const Integer unit = 1;
  std::vector<T> by_rows(std::size_t{rows} * stride, T(-1));
  std::vector<T> by_columns(std::size_t{rows} * cols, T(-1));
  std::vector<T>& source = direction == Direction::to_rows ? by_columns : by_rows;
  std::iota(reinterpret_cast<double*>(source.data()),
            reinterpret_cast<double*>(source.data() + source.size()), 1.0);
  for (std::size_t j = 0; j < cols; ++j) {
    if (direction == Direction::to_rows) {
      copy(&n, &by_columns[j * rows], &unit, &by_rows[j], &step);
    } else {
      copy(&n, &by_rows[j], &step, &by_columns[j * rows], &unit);
    }
    for (std::size_t i = 0; i < rows; ++i) {
      const T value = by_columns[j * rows + (is_upside_down ? rows - 1 - i : i)];
      if (value == T(-1) || value != by_rows[i * stride + j]) {
        throw std::runtime_error("a copy is wrong");
      }
    }
  }
}

/// Returns in the child. The parent ends as the child does.
void go_on_in_child() {
  if (const pid_t child = fork(); child != 0) {
    int status = 1;
    waitpid(child, &status, 0);
    std::exit(status == 0 ? 0 : 1);
  }
}

void take(const std::string& step) {
  if (step == "fork") {
    go_on_in_child();
  } else if (step == "threads") {
    auto other =
        std::async(std::launch::async, [] { reorder(scipy_zcopy_64_, Direction::to_columns); });
    reorder(scipy_dcopy_, Direction::to_rows);
    other.get();
    take_copy_count();
  } else if (step == "gather") {
    reorder(scipy_dcopy_, Direction::to_columns);
  } else if (step == "scatter") {
    reorder(scipy_zcopy_64_, Direction::to_rows);
  } else if (step == "backwards") {
    reorder(scipy_dcopy_, Direction::to_columns_upside_down);
  } else {
    checked_call(step, 40);
  }
  if (const int count = take_copy_count(); count > 0) {
    std::cout << (count == cols ? "alone\n" : "shared\n") << std::flush;
  }
}

}  // namespace

int main(int argc, char** argv) try {
  for (int i = 1; i < argc; ++i) {
    take(argv[i]);
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
