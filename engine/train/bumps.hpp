#pragma once

#include "train/trainer.hpp"

namespace pinnate {

// Least squares on Gaussian bumps of many sizes, for a linear problem in up to three coordinates. Each round adds
// finer bumps and points where the residual is, which resolves corners, kinks and layers.
Fit fit_bumps(Session& session, const Window& window, const Goal& goal);

// The same for any problem, as a correction to a model that is already close, with at most this many unknowns.
Fit correct_with_bumps(Session& session, const Window& window, const Goal& goal, const Model& base,
                       std::size_t most_unknowns);

} // namespace pinnate
