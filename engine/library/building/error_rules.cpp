#include "library/building/error_rules.hpp"

#include "base/infinity.hpp"
#include "library/building/stepped_member.hpp"
#include "library/worth.hpp"
#include "verify/check.hpp"

#include <algorithm>
#include <cmath>

// An answer errs because the modes are few, and because the mesh is coarse. The first part is measured against anchors
// on the same mesh that the modes never saw, and the second against the check's references.
namespace pinnate {
namespace {

// No error that was seen is more than this times its estimate.
constexpr double most_understatement = 1.2;
constexpr double constant_share = 0.5; // of the median error
constexpr std::size_t least_unseen = 4;
constexpr double checking_share = 0.4; // of the tolerance
constexpr double least_mesh_factor = 0.5;
constexpr std::size_t least_checked = 3;
constexpr std::size_t checks_at_a_time = 4;
constexpr double reference_growth = 2; // of the weights
constexpr double longest_check = 60;   // seconds

std::vector<double> parameters_at(const ReducedForm& reduced, const Task& task) {
    std::vector<double> parameters = reduced.basis->home;
    reduced.family.set_values(task, parameters);
    return parameters;
}

// The worst field's, as the verdict measures it, but at home.
double error_against(const SolvedAnchor& anchor, const ReducedSolution& solution, const ReducedBasis& basis,
                     const FieldProducts& products) {
    Columns gaps = anchor.weights;
    ReducedState state;
    for (std::size_t index = 0; index < gaps.size(); ++index) {
        solution.path.read(anchor.times[index], state);
        add_scaled(gaps[index], -1, transposed_times(basis.modes, state.values));
    }
    const Matrix squares = products.squares(products.mass(), products.as_rows(gaps));
    const std::vector<double> means = transposed_times(squares, time_shares(anchor.times));
    double worst = 0;
    for (std::size_t field = 0; field < solution.variations.size(); ++field) {
        worst = std::max(worst, std::sqrt(std::max(0.0, means[field])) / solution.variations[field]);
    }
    return worst;
}

void fit_rule(ErrorRule& rule, std::span<const double> tails, std::vector<double> errors) {
    std::ranges::replace_if(errors, [](double error) { return std::isnan(error); }, infinity);
    rule.per_tail = 0;
    rule.constant = constant_share * median_of(errors);
    const double usual_tail = median_of({tails.begin(), tails.end()});
    // An error beside a tail that is unusually small is none of the modes' doing.
    for (std::size_t index = 0; index < errors.size(); ++index) {
        if (tails[index] <= usual_tail / 2) {
            rule.constant = std::max(rule.constant, errors[index] / (2 * most_understatement));
        }
    }
    for (std::size_t index = 0; index < errors.size() && usual_tail > 0; ++index) {
        rule.per_tail = std::max(rule.per_tail, (errors[index] / most_understatement - rule.constant) /
                                                    std::max(tails[index], usual_tail / 2));
    }
    rule.constant = usual_tail > 0 ? rule.constant : std::ranges::max(errors);
}

// The fields' error and then each quantity's: first as the check bounds it, and then as the reference has it, which
// leaves out the reference's own doubt. None if there is no reference; NaN for a quantity that it cannot judge.
Columns true_errors(const Problem& member, const Model& model, const ReducedSolution& solution, double tolerance,
                    double seconds, const std::stop_token& stop) {
    const Check check(member, checking_share * tolerance, seconds, stop);
    const Assessment assessment = check.assess(model);
    if (!assessment.error || (assessment.verdict == Verdict::Unchecked && !assessment.satisfied)) {
        return Columns(2);
    }
    Columns errors(2, {*assessment.error});
    const std::vector<double> truths = measure_quantities(ProblemAnalysis(member), *check.reference(),
                                                          member.parameter_values(), checking_share * tolerance)[0];
    for (std::size_t index = 0; const QuantityResult& each : assessment.quantities) {
        const double bound = errors[0].emplace_back(
            each.diverges ? infinity : each.error.value_or(std::numeric_limits<double>::quiet_NaN()));
        errors[1].push_back(
            std::isfinite(bound) ? std::min(bound, std::abs(solution.quantities[index].value - truths[index])) : bound);
        ++index;
    }
    return errors;
}

// The member's own seconds and those of its rivals; then its true errors.
Columns check_member(const std::shared_ptr<const ReducedForm>& reduced, const Task& task, bool is_timed,
                     const Workers& workers) {
    const double tolerance = reduced->basis->tolerance;
    const std::stop_token& stop = workers.session().stop();
    const auto allowed = [&] { return std::clamp(workers.seconds_left() / 2, 1e-3, longest_check); };
    try {
        const Problem member = reduced->family.member(task);
        ReducedSolver solver(reduced);
        std::optional<ReducedSolution> solution = solver.solve(member.parameter_values());
        const Stopwatch watch; // of a solver that is warm, as in a sweep
        solution = solver.solve(member.parameter_values());
        const double seconds = watch.seconds();
        Columns found =
            solution ? true_errors(member, solver.model(*solution), *solution, tolerance, allowed(), stop) : Columns(2);
        found.insert(found.begin(), std::vector{seconds});
        if (is_timed) {
            Trial trial;
            time_rivals(trial, member, tolerance, allowed() / 2, stop);
            found[0].insert(found[0].end(), {*trial.scratch_seconds, trial.classical_seconds.value_or(
                                                                         std::numeric_limits<double>::quiet_NaN())});
        }
        return found;
    } catch (const std::runtime_error&) {
        return {{0}, {}, {}};
    }
}

} // namespace

void audit_quantities(ReducedBasis& basis, const std::shared_ptr<const ReducedForm>& reduced,
                      std::span<const Task> tasks, Workers& workers) {
    const auto misses_at = [&](std::size_t index) {
        ReducedSolver solver(reduced);
        const std::optional<ReducedSolution> solution = solver.solve(parameters_at(*reduced, tasks[index]));
        Columns found = solution ? measure_quantities(ProblemAnalysis(reduced->family.member(tasks[index])),
                                                      solver.model(*solution), parameters_at(*reduced, tasks[index]),
                                                      basis.tolerance)
                                 : Columns(1);
        for (std::size_t quantity = 0; quantity < found[0].size(); ++quantity) {
            const auto [value, size, scale] = solution->quantities[quantity];
            found[0][quantity] = std::abs(found[0][quantity] - value) / size /
                                 reduced->family.problem().quantities[quantity].tolerance.value_or(basis.tolerance);
        }
        return found;
    };
    Columns misses(basis.quantities.size());
    for (const Columns& own : workers.map(basis.quantities.empty() ? 0 : tasks.size(), misses_at)) {
        for (std::size_t quantity = 0; quantity < own[0].size(); ++quantity) {
            misses[quantity].push_back(std::isnan(own[0][quantity]) ? infinity : own[0][quantity]);
        }
    }
    for (std::size_t quantity = 0; quantity < misses.size(); ++quantity) {
        basis.quantities[quantity].is_sampled =
            basis.quantities[quantity].is_sampled && !(median_of(misses[quantity]) > 1);
    }
}

bool calibrate_reduction(ReducedBasis& basis, const std::shared_ptr<const ReducedForm>& reduced,
                         const FieldProducts& products, std::span<const SolvedAnchor> unseen) {
    ReducedSolver solver(reduced);
    std::vector<double> tails;
    Columns errors(1 + basis.quantities.size());
    for (const SolvedAnchor& anchor : unseen) {
        if (const std::optional<ReducedSolution> solution = solver.solve(parameters_at(*reduced, anchor.task))) {
            tails.push_back(solution->tail);
            errors[0].push_back(error_against(anchor, *solution, basis, products));
            for (std::size_t index = 0; index < anchor.quantities.size(); ++index) {
                const double error = std::abs(solution->quantities[index].value - anchor.quantities[index]);
                errors[1 + index].push_back(error == 0 ? 0 : error / solution->quantities[index].scale);
            }
        }
    }
    if (tails.size() < least_unseen) {
        return false;
    }
    for (std::size_t index = 0; index < errors.size(); ++index) {
        fit_rule(index == 0 ? basis.rule : basis.quantities[index - 1].rule, tails, errors[index]);
    }
    return true;
}

std::vector<Trial> calibrate_mesh_errors(ReducedBasis& basis, const std::shared_ptr<const ReducedForm>& reduced,
                                         std::size_t count, std::size_t timed, Workers& workers, double until) {
    const Problem& family = reduced->family.problem();
    const galerkin::Space& space = *basis.space;
    const double bytes_each =
        bytes_to_solve(space.mesh().dimensions, space.fields(), reference_growth * static_cast<double>(space.size()));
    std::vector<Task> tasks;
    std::vector<Columns> results;
    double spent = workers.spent();
    double cost = 0;
    while (tasks.size() < count && spent + cost < until) {
        const std::size_t first = tasks.size();
        while (tasks.size() < std::min(count, first + checks_at_a_time)) {
            tasks.push_back(tasks.size() % 2 == 0 ? reduced->family.draw(workers.session().random())
                                                  : draw_outer(reduced->family, workers.session().random()));
        }
        std::ranges::move(workers.map(
                              tasks.size() - first,
                              [&](std::size_t index) {
                                  return check_member(reduced, tasks[first + index], first + index < timed, workers);
                              },
                              bytes_each),
                          std::back_inserter(results));
        workers.report("checking members that the library never saw", basis.tolerance);
        cost = workers.spent() - spent;
        spent += cost;
    }
    const auto rule_of = [&](std::size_t index) -> ErrorRule& {
        return index == 0 ? basis.rule : basis.quantities[index - 1].rule;
    };
    const auto estimates_of = [&](const ReducedSolution& solution, std::optional<double> factor) {
        for (std::size_t index = 0; factor && index <= basis.quantities.size(); ++index) {
            rule_of(index).per_mesh_error = *factor;
        }
        ExpectedErrors expected = answer_of(solution, basis, family).estimate;
        expected.quantities.insert(expected.quantities.begin(), expected.fields);
        return expected.quantities;
    };
    ReducedSolver solver(reduced);
    std::vector<std::optional<ReducedSolution>> solutions;
    const auto checked = std::ranges::count_if(results, [](const Columns& each) { return !each[1].empty(); });
    std::vector<double> factors(1 + basis.quantities.size(),
                                std::cmp_less(checked, least_checked) ? 1 : least_mesh_factor);
    for (std::size_t member = 0; member < tasks.size(); ++member) {
        const std::optional<ReducedSolution>& solution =
            solutions.emplace_back(solver.solve(parameters_at(*reduced, tasks[member])));
        const std::vector<double>& errors = results[member][2];
        if (solution && !errors.empty() && std::isfinite(solution->mesh_errors[0])) {
            const std::vector<double> without = estimates_of(*solution, 0);
            const std::vector<double> with = estimates_of(*solution, 1);
            for (std::size_t index = 0; index < errors.size(); ++index) {
                factors[index] = std::fmax(
                    factors[index], std::isnan(errors[index]) ? 1
                                                              : (errors[index] / most_understatement - without[index]) /
                                                                    (with[index] - without[index]));
            }
        }
    }
    for (std::size_t index = 0; index < factors.size(); ++index) {
        rule_of(index).per_mesh_error = factors[index];
    }
    std::vector<Trial> trials;
    for (std::size_t member = 0; member < tasks.size(); ++member) {
        const std::vector<double>& seconds = results[member][0];
        const std::vector<double>& errors = results[member][1];
        const auto rival = [&](std::size_t index) {
            return index < seconds.size() && !std::isnan(seconds[index]) ? std::optional(seconds[index]) : std::nullopt;
        };
        Trial& trial = trials.emplace_back(Trial{.parameters = reduced->family.member(tasks[member]).parameter_values(),
                                                 .seconds = seconds[0],
                                                 .strategy = reduced_strategy,
                                                 .scratch_seconds = rival(1),
                                                 .classical_seconds = rival(2)});
        if (const std::optional<ReducedSolution>& solution = solutions[member]) {
            const MemberAnswer answer = answer_of(*solution, basis, family);
            trial.estimate = answer.estimate.fields;
            const bool is_judged =
                !errors.empty() && std::ranges::none_of(errors, [](double error) { return std::isnan(error); });
            trial.error = is_judged ? std::optional(errors[0]) : std::nullopt;
            trial.verified =
                trial.error && *trial.error <= basis.tolerance && answer.least_tolerance <= basis.tolerance;
            for (std::size_t index = 1; index < errors.size(); ++index) {
                trial.verified = trial.verified &&
                                 errors[index] <= family.quantities[index - 1].tolerance.value_or(basis.tolerance) *
                                                      solution->quantities[index - 1].size;
            }
        }
    }
    return trials;
}

} // namespace pinnate
