#pragma once

#include "train/trainer.hpp"

namespace pinnate {

// Data with more kinks in time than this are treated as smooth.
std::size_t most_breaks(const Setup& setup);

// Solves a causal problem one window of time after another, at first in `windows` equal ones. Windows also end where
// the data have a kink, and one that cannot be fitted is halved. The whole is then gone over with ever lower losses
// until the session accepts it.
Fit march(Session& session, int windows, bool by_features);

} // namespace pinnate
