#include "methods/inverse/size_fit.hpp"

#include "methods/inverse/mesh_solves.hpp"

#include <pinnate/sizes.hpp>

namespace pinnate::inverse {
namespace {

// Throws InputError for sizes that make no problem.
Fit solve_afresh(Session& session, const std::vector<double>& values, double share) {
    return solve_aside(session, forward_problem(with_sizes(session.analysis().problem, values), values, {}),
                       forward_share * session.tolerance(), share);
}

} // namespace

ForwardModel::Solver fresh_solver(Session& session, double share) {
    return [&session, share](const std::vector<double>& values) -> std::optional<Fit> {
        try {
            Fit fit = session.interruption() ? Fit() : solve_afresh(session, values, share);
            return fit.error && *fit.error <= session.tolerance() ? std::optional(std::move(fit)) : std::nullopt;
        } catch (const InputError&) {
            return {};
        }
    };
}

InverseFit fit_sizes(Session& session, const FitPlan& plan) {
    constexpr double trial_share = 0.25;
    const Problem& problem = session.analysis().problem;
    const std::vector<double> start = plan.values.empty() ? problem.parameter_values() : plan.values;
    if (std::optional<InverseFit> found = fit_by_solves(session, {fresh_solver(session, trial_share)}, start)) {
        return std::move(*found);
    }
    session.choose("sizes left at their guesses", "no forward solve came within the tolerance");
    InverseFit unmoved;
    for (int experiment = 0; experiment < std::ssize(problem.experiments); ++experiment) {
        unmoved.fit = solve_afresh(session, experiment_values(problem, experiment, start), trial_share);
        unmoved.solutions.push_back(unmoved.fit.model);
    }
    unmoved.fit.model.parameters = start;
    unmoved.fit.ending = session.interruption().value_or(Ending::Stalled);
    return unmoved;
}

} // namespace pinnate::inverse
