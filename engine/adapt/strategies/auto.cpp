#include "adapt/anchors.hpp"
#include "adapt/strategy.hpp"
#include "train/descent.hpp"

namespace pinnate {

Outcome run_auto(Session& session, const Library* library) {
    const TrainingOverrides& training = session.setup().problem.training;
    const bool own_architecture = training.method == "least-squares" || training.width || training.depth ||
                                  training.activation || training.windows > 1 || training.exact_conditions;
    if (library == nullptr || own_architecture) {
        return run_scratch(session, nullptr);
    }
    Outcome tuned{descend(session, stage_from_best_anchor(session, *library, {}), hopeless_loss), "fine-tune", true};
    if (tuned.fit.is_final()) {
        return tuned;
    }
    session.choose("fresh start", "fine-tuning " + describe(tuned.fit.ending));
    Outcome fresh = run_scratch(session, nullptr);
    tuned.fit.ending = fresh.fit.ending;
    return fresh.fit.ending == Ending::Converged || fresh.fit.loss < tuned.fit.loss ? fresh : tuned;
}

} // namespace pinnate
