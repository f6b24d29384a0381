#pragma once

#include "galerkin/stepping/trajectory.hpp"
#include "methods/local/local_training.hpp"

namespace pinnate {

Model stepped_model(const galerkin::Trajectory& trajectory, std::vector<double> parameters);

// Moves the weights of local networks through time, in ever finer passes until the session accepts one. `best` holds
// the best so far even if it throws, which it does as a galerkin::AdaptiveSolver would.
void step_local_networks(Session& session, const HiddenLayerSource& source, Fit& best);

} // namespace pinnate
