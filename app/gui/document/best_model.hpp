#pragma once

#include "train/progress.hpp"

#include <mutex>

namespace pinnate {
struct Terms;
} // namespace pinnate

namespace pinnate::gui {

// Whether the model has the problem's fields and parameters. A stage on the way to the answer may train others.
bool is_whole_model(const Model& model, const Problem& problem);

// The best model that a run has shown so far, for saving while it trains. The latest may be far worse, as when a stage
// has just begun. Each stage reports a loss of its own, so they are compared on fixed points of the whole problem.
class BestModel {
public:
    struct Kept {
        std::shared_ptr<const Model> model;
        double loss = 0;
    };

    explicit BestModel(std::shared_ptr<const Problem> problem) : m_problem(std::move(problem)) {}

    // For the training thread. It passes over enough snapshots to take about a hundredth of the run's time.
    void consider(const Progress& progress);
    // For any thread. Nothing in the first half second, and for problems whose runs the equations' loss cannot rank:
    // fits, energies, and those with too many coordinates to evaluate it.
    [[nodiscard]] std::optional<Kept> kept() const;

private:
    [[nodiscard]] bool can_rank(const Model& model) const;
    void keep_if_better(Kept candidate);

    std::shared_ptr<const Problem> m_problem;
    std::shared_ptr<const Terms> m_terms;
    double m_due_seconds = 0.5;
    mutable std::mutex m_mutex; // of what follows
    std::optional<Kept> m_kept;
};

} // namespace pinnate::gui
