#include "train/scratch.hpp"

#include "train/features.hpp"
#include "train/many/many.hpp"
#include "train/marching.hpp"
#include "train/physics_loss.hpp"

#include <numeric>

namespace pinnate {
Fit train_from_scratch(Session& session) {
    const Setup& setup = session.setup();
    if (has_many_coordinates(setup)) {
        return solve_in_many_coordinates(session);
    }
    if (!suits_features(setup)) {
        return solve_in_time(session, nullptr);
    }
    const bool features_only = setup.problem.training.method.has_value();
    Fit fit = solve_in_time(session, fit_features, features_only ? 1 : 0.5);
    if (fit.is_final() || features_only) {
        return fit;
    }
    Fit descended = solve_in_time(session, nullptr);
    if (!fit.cells.empty() && descended.ending != Ending::Converged) {
        // Even points miss the corners that the cells resolve, and so would flatter the deep network.
        Loss loss = physics_loss(setup, {setup.domain.box()});
        loss.cells = fit.cells;
        const std::vector<double> losses = loss.by_cell(descended.model, 16, session.random());
        descended.loss = std::accumulate(losses.begin(), losses.end(), 0.0);
    }
    return better_of(std::move(fit), std::move(descended));
}

} // namespace pinnate
