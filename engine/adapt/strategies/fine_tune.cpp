#include "adapt/anchors.hpp"
#include "adapt/strategy.hpp"
#include "train/descent.hpp"

namespace pinnate {

Outcome run_fine_tune(Session& session, const Library* library) {
    return {descend(session, stage_from_best_anchor(session, *library, {})), "fine-tune", true};
}

} // namespace pinnate
