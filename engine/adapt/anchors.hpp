#pragma once

#include "adapt/library.hpp"
#include "train/trainer.hpp"

namespace pinnate {

// A stage that retrains the anchor whose loss on the session's problem is lowest. It notes the choice in the session.
Stage stage_from_best_anchor(Session& session, const Library& library, const Goal& goal);

} // namespace pinnate
