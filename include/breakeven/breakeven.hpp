#pragma once

#include <breakeven/context.hpp>
#include <breakeven/decision.hpp>
#include <breakeven/decompositions.hpp>
#include <breakeven/errors.hpp>
#include <breakeven/factorizations.hpp>
#include <breakeven/options.hpp>
#include <breakeven/products.hpp>
#include <breakeven/profile.hpp>
#include <breakeven/report.hpp>
#include <breakeven/solve.hpp>
#include <breakeven/view.hpp>
