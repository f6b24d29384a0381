#include "methods/inverse/mesh_solves.hpp"

#include "methods/local/local_training.hpp"
#include "methods/planner.hpp"
#include "problem/training.hpp"

namespace pinnate::inverse {

std::optional<Fit> solve_on_mesh(Session& session, Problem forward, double tolerance) {
    forward.quantities.clear();
    change_training(forward).method.reset();
    SessionOptions options = session.share_of_rest(1);
    options.tolerance = tolerance;
    options.observer = {};
    Fit fit;
    try {
        const ProblemAnalysis analysis(std::move(forward));
        Session aside(analysis, options);
        fit = fit_local_networks(aside);
        aside.ledger().history.clear();
        session.charge(aside);
    } catch (const InputError&) {
        return {};
    }
    const bool is_accurate = fit.error && *fit.error <= std::max(tolerance, session.tolerance());
    return is_accurate ? std::optional(std::move(fit)) : std::nullopt;
}

Fit solve_aside(Session& session, Problem forward, double tolerance, double share) {
    forward.quantities.clear();
    const auto scales = forward.training->scales;
    forward.training = automatic_training();
    change_training(forward).scales = scales;
    SessionOptions options = session.share_of_rest(share);
    options.tolerance = tolerance;
    options.observer = {};
    const ProblemAnalysis analysis(std::move(forward));
    Session aside(analysis, options);
    Fit fit = train_from_scratch(aside);
    aside.ledger().history.clear();
    session.charge(aside);
    fit.model.parameters = analysis.problem.parameter_values();
    if (!fit.error && fit.ending == Ending::Converged) {
        fit.error = std::min(aside.estimated_error(), options.tolerance);
    }
    return fit;
}

} // namespace pinnate::inverse
