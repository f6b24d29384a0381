#pragma once

#include "train/trainer.hpp"

namespace pinnate {

// Classical collocation: Chebyshev polynomials of rising degree (Fourier terms where periodic), as the inputs of a
// network with no hidden layer, fitted by Gauss-Newton.
Fit fit_polynomials(Session& session, const Window& window, const Goal& goal);

} // namespace pinnate
