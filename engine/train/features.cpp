#include "train/features.hpp"

#include "train/bumps.hpp"
#include "train/waves.hpp"

#include <algorithm>

namespace pinnate {

bool suits_features(const Setup& setup) {
    const TrainingOverrides& training = setup.problem.training;
    if (training.method) {
        return training.method == "least-squares";
    }
    const bool descent_asked_for = training.optimiser || training.depth || training.width || training.activation;
    return !descent_asked_for && setup.problem.coordinates.size() <= 4 &&
           (setup.is_linear() || (setup.has_time_alone() && setup.is_causal()));
}

Fit fit_features(Session& session, const Window& window, const Goal& goal) {
    const Setup& setup = session.setup();
    session.choose("optimiser", optimiser_kind("least-squares").title);
    WaveSearch waves(session, window, goal);
    // An ordinary differential equation is better served by shorter windows than by more features.
    if (setup.has_time_alone() && goal.loss) {
        return waves.best();
    }
    waves.grow(WaveSearch::Patience::WhileQuick);
    if (waves.finished() || setup.problem.training.width) {
        return waves.best();
    }
    Fit bumps;
    if (window.box.size() <= 3 && setup.is_linear()) {
        session.restart_estimate();
        bumps = fit_bumps(session, window, goal);
        if (bumps.is_final() || session.spent() >= goal.until_spent ||
            bumps.loss < std::min(hopeless_loss, waves.best().loss)) {
            return better_of(waves.best(), bumps);
        }
        session.restart_estimate();
    }
    waves.grow(WaveSearch::Patience::UntilResolved);
    return better_of(bumps, waves.best());
}

} // namespace pinnate
