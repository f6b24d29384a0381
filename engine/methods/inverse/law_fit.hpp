#pragma once

#include "methods/inverse/inverse.hpp"

namespace pinnate::inverse {

// Fits the session's unknown laws, and its unknown numbers with them, over forward solves.
InverseFit fit_laws(Session& session, const FitPlan& plan);

} // namespace pinnate::inverse
