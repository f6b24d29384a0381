#pragma once

#include "adapt/strategy.hpp"
#include "train/inverse/plan.hpp"

namespace pinnate {

// A strategy, and its way with a problem that has [data].
struct DataStrategy {
    Strategy strategy;
    // How it changes the fit. Null for one that distrusts the equations, whose `run` takes the observations itself.
    FitPlan (*plan)(Session& session, const Transfer* transfer, const StrategyOptions& options) = nullptr;
};

DataStrategy solver_data_strategy();
DataStrategy multi_fidelity_strategy();
DataStrategy gradient_enhanced_strategy();
DataStrategy learned_weights_strategy();

// Null for a strategy that has no way of its own with a fit.
const DataStrategy* as_data_strategy(const ChosenStrategy& chosen);

} // namespace pinnate
