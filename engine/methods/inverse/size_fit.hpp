#pragma once

#include "methods/inverse/forward_fit.hpp"

namespace pinnate::inverse {

// Solves one experiment afresh on the shape that the values give, by whatever method the planner picks, with at most
// this share of what is left of the session's budget.
ForwardModel::Solver fresh_solver(Session& session, double share);

// Fits unknown numbers of which some are sizes, over such solves.
InverseFit fit_sizes(Session& session, const FitPlan& plan);

} // namespace pinnate::inverse
