#pragma once

#include "train/trainer.hpp"

namespace pinnate {

// Whether least squares on fixed features is worth trying before descent, or [training] asks for it.
bool suits_features(const Setup& setup);

// Solves for the last layer over a wide layer of random sine waves, with more waves until the goal is reached or they
// stop helping. The waves' highest frequency along each coordinate is found by trial.
Fit fit_features(Session& session, const Window& window, const Goal& goal);

} // namespace pinnate
