#include "train/scratch.hpp"

#include "adapt/strategy.hpp"

namespace pinnate {

Outcome run_scratch(Session& session, const Library* /*library*/) {
    return {train_from_scratch(session), "scratch"};
}

} // namespace pinnate
