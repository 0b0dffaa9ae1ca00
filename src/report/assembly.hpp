#pragma once

#include "engine/router.hpp"

#include <breakeven/report.hpp>

namespace breakeven::report {

/// What a router knows of its host and the devices. It starts none.
Report report_on(engine::Router& router, std::optional<Mode> requested = {});

}  // namespace breakeven::report
