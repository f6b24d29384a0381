#pragma once

#include "train/trainer.hpp"

namespace pinnate {

// Solves for the last layer over a wide, fixed one: first of random Fourier features, which suit smooth fields, and
// where those gain slowly, of Gaussians placed by the residual.
Fit fit_features(Session& session, const Window& window, const Goal& goal);

// Random Fourier features alone, while they are cheap or well on their way.
Fit fit_fourier_features(Session& session, const Window& window, const Goal& goal);

// Likewise for a nonlinear problem, each time by continuation from its linear part.
Fit fit_features_from_linear_part(Session& session, const Window& window, const Goal& goal);

} // namespace pinnate
