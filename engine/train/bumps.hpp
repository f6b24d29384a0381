#pragma once

#include "train/trainer.hpp"

namespace pinnate {

// Least squares on Gaussian bumps of many sizes, for a linear problem in up to three coordinates. Each round adds
// finer bumps and points where the residual is, which resolves corners, kinks and layers.
Fit fit_bumps(Session& session, const Window& window, const Goal& goal);

} // namespace pinnate
