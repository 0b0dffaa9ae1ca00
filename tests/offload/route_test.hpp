#pragma once

#include "tests/offload/checks.hpp"
#include "tests/support/contexts.hpp"

namespace breakeven::testing {

/// One of the ways in which a call can be made to run.
struct Route {
  const char* name;
  Context& (*context)();
  Mode mode;
};

inline std::ostream& operator<<(std::ostream& out, const Route& route) { return out << route.name; }

inline constexpr std::array routes{
    Route{"TinyTiles", tiny_context, Mode::gpu}, Route{"DefaultTiles", forced_context, Mode::gpu},
    Route{"Host", forced_context, Mode::cpu}, Route{"Served", served_context, Mode::gpu}};

inline Cases each_type(const Case& first = {}) { return Cases(first).each_type(); }

/// A fixture whose tests run once on each route.
class RouteTest : public DeviceTest, public ::testing::WithParamInterface<Route> {
 protected:
  static Context& context() { return GetParam().context(); }
  static Mode mode() { return GetParam().mode; }

  /// Each result is right, and comes from the route's side at the first attempt.
  static void expect_right(Check check, const Cases& cases) { run(check, cases, mode()); }

  /// Each result is right, and since there is no product to compute it comes from the host.
  static void expect_trivial(Check check, const Cases& cases) { run(check, cases, Mode::cpu); }

 private:
  static void run(Check check, const Cases& cases, Mode expected) {
    for (Case given : cases) {
      given.mode = mode();
      SCOPED_TRACE(given);
      EXPECT_TRUE(ran_on(expected, check(context(), given)));
      if (HasFailure()) {
        return;
      }
    }
  }
};

}  // namespace breakeven::testing
