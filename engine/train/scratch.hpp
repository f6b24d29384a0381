#pragma once

#include "train/trainer.hpp"

namespace pinnate {

// Solves the session's problem with no prior knowledge: by least squares where that may work, then by descent, and in
// windows of time where one window fails.
Fit train_from_scratch(Session& session);

} // namespace pinnate
