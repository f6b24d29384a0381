#include "adapt/anchors.hpp"
#include "adapt/strategy.hpp"
#include "problem/problem_file.hpp"
#include "train/descent.hpp"

namespace pinnate {
namespace {

bool asks_for_another_network(const TrainingOverrides& asked, const TrainingOverrides& trained) {
    const auto differs = [](const auto& own, const auto& other) { return own && own != other; };
    return asked.method == "least-squares" || asked.windows > 1 || differs(asked.width, trained.width) ||
           differs(asked.depth, trained.depth) || differs(asked.activation, trained.activation) ||
           differs(asked.exact_conditions, trained.exact_conditions);
}

} // namespace

Outcome run_auto(Session& session, const Library* library) {
    if (library == nullptr ||
        asks_for_another_network(session.setup().problem.training, read_problem(library->family).training)) {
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
