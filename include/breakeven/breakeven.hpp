#pragma once

#include <breakeven/async.hpp>
#include <breakeven/batched.hpp>
#include <breakeven/context.hpp>
#include <breakeven/decision.hpp>
#include <breakeven/decompositions.hpp>
#include <breakeven/errors.hpp>
#include <breakeven/factorizations.hpp>
#include <breakeven/options.hpp>
#include <breakeven/products.hpp>
#include <breakeven/profile.hpp>
#include <breakeven/report.hpp>
#include <breakeven/resident.hpp>
#include <breakeven/reusable.hpp>
#include <breakeven/solve.hpp>
#include <breakeven/vectors.hpp>
#include <breakeven/view.hpp>
