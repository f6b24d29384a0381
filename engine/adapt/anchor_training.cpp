#include "adapt/anchor_training.hpp"

#include "adapt/anchors.hpp"
#include "train/carry_on.hpp"
#include "train/descent.hpp"
#include "train/features.hpp"
#include "train/waves.hpp"

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

// Beyond this many unknowns, Gauss-Newton on waves is slower than fine-tuning a deep network.
constexpr std::size_t most_nonlinear_unknowns = 1000;

bool is_within(const Session& session, double tolerances) {
    return session.estimated_error() < tolerances * session.tolerance();
}

// Anchors share their waves where they can, so that blends evaluate those once.
Fit by_least_squares(Session& session, const Transfer* near, Goal goal) {
    const Setup& setup = session.setup();
    const Window whole{setup.domain.box()};
    Fit refitted = near != nullptr ? refit_library_waves(session, *near, goal) : Fit{};
    // Waves of its own would slow every blend, which a near miss of an anchor's strict aim does not justify.
    if (refitted.is_final() || (!refitted.model.pieces.empty() && is_within(session, 2))) {
        return refitted;
    }
    session.restart_estimate();
    if (setup.is_linear()) {
        return better_of(std::move(refitted), fit_features(session, whole, goal));
    }
    const double end = goal.until_spent;
    goal.until_spent = std::lerp(session.spent(), end, 0.4);
    WaveSearch waves(session, whole, goal);
    waves.grow(most_nonlinear_unknowns);
    // Close to the aim, slow gains are worth having: every later anchor is then one refit.
    if (is_within(session, 20)) {
        goal.until_spent = end;
        waves.grow(most_nonlinear_unknowns, 1.5);
    }
    return better_of(std::move(refitted), waves.best());
}

// A nonlinear family goes on with waves only if they served its first anchor.
bool may_use_waves(const Setup& setup, bool first, bool served) {
    const TrainingOverrides& training = setup.problem.training;
    if (setup.is_linear() || training.method) {
        return suits_features(setup);
    }
    return (first || served) && !asks_for_descent(training) && setup.problem.coordinates.size() == 2 &&
           free_numbers(setup.problem).empty() &&
           std::ranges::none_of(setup.problem.fields, [](const Field& each) { return each.guess.has_value(); });
}

} // namespace

Fit train_anchor(Session& session, const Transfer* near, bool deep, const Goal& goal) {
    const Setup& setup = session.setup();
    const Window whole{setup.domain.box()};
    std::optional<Lender> lender;
    if (near != nullptr && !near->library().anchors.empty()) {
        lender = choose_lender(session, *near);
    }
    const bool continues_deep = lender && suits_descent(setup, lender->model);
    const bool shared = lender && is_wave_library(setup, near->library());
    Fit fit;
    if (!deep && (shared || !continues_deep) && may_use_waves(setup, !lender, shared)) {
        fit = by_least_squares(session, near, goal);
        // A deep anchor among waves would turn its neighbourhood's answers from refits into slow descents.
        const bool close = setup.is_linear() || is_within(session, shared ? 12 : 4);
        if (fit.is_final() || (fit.loss < hopeless_loss && close)) {
            return fit;
        }
        session.restart_estimate();
    }
    if (continues_deep) {
        return better_of(std::move(fit), fine_tune(session, lender->model, goal));
    }
    Stage stage = descent_stage(session, whole, fresh_model(session, whole), Start::Random, goal);
    return better_of(std::move(fit), descend(session, std::move(stage)));
}

} // namespace pinnate
