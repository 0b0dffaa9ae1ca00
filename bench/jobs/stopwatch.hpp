#pragma once

#include <chrono>
#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <thread>

/// How a job tells whole_jobs.py its time and its result. It calls `pause` once it has done all
/// that may come before an ideal run's clock starts.
class JobStopwatch {
 public:
  void pause() {
    if (const char* seconds = std::getenv("JOB_PAUSE")) {
      std::this_thread::sleep_for(Seconds(std::strtod(seconds, nullptr)));
      start_ = Clock::now();
    }
  }

  void finish(double result) const {
    std::cout << std::setprecision(17) << Seconds(Clock::now() - start_).count() << ' ' << result
              << '\n';
  }

 private:
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;

  Clock::time_point start_ = Clock::now();
};
