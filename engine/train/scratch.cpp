#include "train/scratch.hpp"

#include "train/descent.hpp"
#include "train/features.hpp"
#include "train/marching.hpp"
#include "train/physics_loss.hpp"

#include <numeric>

namespace pinnate {
namespace {

Fit solve_by(Session& session, bool features, double until_spent) {
    const Setup& setup = session.setup();
    const std::optional<int> asked = setup.problem.training.windows;
    if (asked > 1 && !setup.is_causal()) {
        throw InputError("[training] asks for time windows, which need a problem that its past alone fixes: conditions "
                         "at one end of time, and no integrals, unknowns or data.");
    }
    const bool may_march = setup.is_causal() && asked != 1;
    const std::size_t breaks = may_march ? find_breakpoints(setup.problem, *setup.problem.time).size() : 0;
    if (may_march && (asked || (features && setup.has_time_alone()) || (breaks > 0 && breaks <= most_breaks(setup)))) {
        return march(session, asked.value_or(1), features);
    }

    session.restart_estimate();
    const Window whole{setup.domain.box()};
    const Goal goal{.until_spent = until_spent};
    Fit fit = features
                  ? fit_features(session, whole, goal)
                  : descend(session, descent_stage(session, whole, fresh_model(session, whole), Start::Random, goal),
                            may_march ? hopeless_loss : std::numeric_limits<double>::infinity());
    if (fit.is_final() || !may_march || fit.loss < hopeless_loss || features) {
        return fit;
    }
    return better_of(std::move(fit), march(session, 4, features));
}

} // namespace

Fit train_from_scratch(Session& session) {
    const Setup& setup = session.setup();
    if (!suits_features(setup)) {
        return solve_by(session, false, 1);
    }
    const bool features_only = setup.problem.training.method.has_value();
    Fit fit = solve_by(session, true, features_only ? 1 : 0.5);
    if (fit.is_final() || features_only) {
        return fit;
    }
    Fit descended = solve_by(session, false, 1);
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
