#include "verify/check.hpp"

#include "analysis/eigenproblem.hpp"
#include "analysis/measuring/balance.hpp"
#include "classical/audit.hpp"
#include "classical/early_part.hpp"
#include "classical/error_norm.hpp"
#include "classical/reference.hpp"
#include "problem/entry.hpp"
#include "problem/units/named_units.hpp"
#include "verify/exact.hpp"
#include "verify/quantity_check.hpp"
#include "verify/stability.hpp"
#include "verify/walks/random_walks.hpp"

#include <pinnate/execution.hpp>
#include <pinnate/reports.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <mutex>

namespace pinnate {
namespace {

using classical::ClassicalAnalysis;
using classical::ErrorNorm;

// Of the tolerance: what the reference aims for, and the most with which it can verify.
constexpr double aimed_share = 1.0 / 4;
constexpr double largest_share = 1.0 / 3;
constexpr std::size_t full_count = 40'000;
constexpr std::size_t rough_count = 2500;

// In the seconds of a small computer: enough for the usual problem, where the classical solution only confirms another.
constexpr double work_to_confirm = 2;

// A handle that does not own.
std::shared_ptr<const Solution> borrowed(const Solution& solution) {
    return {std::shared_ptr<void>(), &solution};
}

// A solution that gives up, since reading a large model at very many points can take minutes.
class Budgeted : public Solution {
public:
    Budgeted(const Solution& base, const classical::Budget& budget) : m_base(base), m_budget(budget) {}

    [[nodiscard]] Columns jets(std::span<const Jet> wanted, const Points& points) const override {
        m_budget.check();
        return m_base.jets(wanted, points);
    }

private:
    const Solution& m_base;
    const classical::Budget& m_budget;
};

using Standing = QuantityCheck::Standing;

// "'a' and 'b'", or nothing.
std::string names_with(std::span<const QuantityCheck::Finding> findings, Standing standing) {
    std::vector<std::string> names;
    for (const QuantityCheck::Finding& finding : findings) {
        if (finding.standing == standing) {
            names.push_back(finding.result.name);
        }
    }
    return names.empty() ? "" : listed(names, "and");
}

} // namespace

std::string describe(Verdict verdict) {
    return verdict == Verdict::Verified ? "verified" : verdict == Verdict::Inaccurate ? "inaccurate" : "unchecked";
}

struct Check::State {
    State(const Problem& problem, double wanted, std::stop_token token)
        : analysis(problem), tolerance(wanted), stop(std::move(token)), quantities(analysis, wanted) {}

    ClassicalAnalysis analysis;
    double tolerance = 0;
    double seconds_left = 0;
    std::stop_token stop;
    QuantityCheck quantities;
    Reference reference;
    bool exact = false;
    std::string remark; // on an [exact] that could not be trusted
    std::optional<ErrorNorm> full;
    std::optional<ErrorNorm> rough;
    std::optional<RandomWalks> walks; // where there is no reference
    bool free_sign = false;           // so that the opposite of the reference is a solution too
    mutable std::once_flag mirror_made;
    mutable std::shared_ptr<const State> mirror;

    void find_reference(double seconds);
    [[nodiscard]] std::optional<Check> mirror_for(const Solution& candidate, Check check) const;
    void use(Reference chosen);
    [[nodiscard]] std::optional<std::string> field_that_differs(const Reference& formulas, double by) const;
    [[nodiscard]] bool is_another_solution(const Solution& candidate, double error) const;
    void judge(const Solution& candidate, Assessment& assessment) const;
    void judge_early_part(const Solution& candidate, Assessment& assessment) const;
    void judge_by_walks(const Solution& candidate, Assessment& assessment) const;
    void judge_by_balance(const Solution& candidate, std::span<const double> parameters, Assessment& assessment) const;
    void judge_quantities(const Solution& candidate, std::span<const double> parameters, Assessment& assessment) const;
};

void Check::State::use(Reference chosen) {
    reference = std::move(chosen);
    rough.reset();
    if (reference.solution) {
        full.emplace(analysis, reference, full_count);
        rough.emplace(analysis, reference, rough_count);
    }
}

std::optional<std::string> Check::State::field_that_differs(const Reference& formulas, double by) const {
    for (int f = 0; reference.solution && f < std::ssize(analysis.problem.fields); ++f) {
        const Field& field = analysis.problem.fields[f];
        if (field.exact && !(full->distance(*formulas.solution, f) <= by + 3 * reference.error)) {
            return field.name;
        }
    }
    return {};
}

// Residuals cannot prove a formula right, so a classical solution is always sought too.
void Check::State::find_reference(double seconds) {
    const Stopwatch clock;
    const Exact given = examine_exact(analysis, tolerance);
    bool has_unproven_shocks = false;
    if (given.standing == Exact::Standing::Proven) {
        use(solve_classically(analysis.problem, given.smooth ? 1 : aimed_share * tolerance, seconds, stop, {},
                              {.work = given.smooth ? std::optional(work_to_confirm) : std::nullopt}));
        if (stop.stop_requested()) {
            use({.description = "the check was stopped"});
            return;
        }
        constexpr double smooth_agreement = 1e-6; // beyond the classical solution's own error
        // Residuals at points cannot tell where a shock belongs, or whether it obeys the entropy condition.
        has_unproven_shocks = reference.has_shocks && !given.smooth;
        if (!has_unproven_shocks && !field_that_differs(given.reference, given.smooth ? smooth_agreement : tolerance)) {
            exact = true;
            use(given.reference);
            return;
        }
    }
    const auto wants_finer = [this](const Reference& latest) { return quantities.follow(latest); };
    if (!has_unproven_shocks || !analysis.problem.quantities.empty()) {
        use(solve_classically(analysis.problem, aimed_share * tolerance, seconds - clock.seconds(), stop, {},
                              {wants_finer}));
    }
    if (given.violation) {
        remark = fmt::format(" The [exact] solution was not used: it does not satisfy {}.", *given.violation);
    } else if (const std::optional<std::string> name = field_that_differs(given.reference, tolerance)) {
        remark =
            fmt::format(" The [exact] formula for {} was not used: it differs from the classical solution.", *name);
    } else if (has_unproven_shocks) {
        remark = " The [exact] solution was not used: residuals cannot show that its shocks are the right ones.";
    } else if (given.too_narrow) {
        remark = " The [exact] solution was not used: it or the problem may hold a peak or a step too narrow to test.";
    } else if (given.standing == Exact::Standing::Close && !reference.solution) {
        remark = " The [exact] solution was not used alone: its residuals are small, but the problem may amplify them.";
    }
}

// The check against the opposite solution, if the candidate is nearer to that. It is solved for anew, since its
// quantities differ.
std::optional<Check> Check::State::mirror_for(const Solution& candidate, Check check) const {
    if (!free_sign ||
        !(rough->distance(*scaled(borrowed(candidate), -1)).relative < rough->distance(candidate).relative / 2)) {
        return {};
    }
    std::call_once(mirror_made, [this] {
        const auto state = std::make_shared<State>(analysis.problem, tolerance, stop);
        const auto wants_finer = [&](const Reference& latest) { return state->quantities.follow(latest); };
        Problem problem = analysis.problem;
        for (std::size_t index = 0; index < problem.parameters.size(); ++index) {
            problem.parameters[index].value = reference.parameters[index];
        }
        state->use(solve_classically(problem, aimed_share * tolerance, seconds_left, stop,
                                     scaled(reference.solution, -1), {wants_finer}));
        state->quantities.settle_on(state->reference);
        state->seconds_left = seconds_left;
        mirror = state;
    });
    check.m_state = mirror;
    return check;
}

// A nonlinear steady problem can have several solutions, and being far from one of them is then no fault.
bool Check::State::is_another_solution(const Solution& candidate, double error) const {
    constexpr double least_distance = 0.05; // closer than this, it is a poor copy of the same one
    constexpr double rough_accuracy = 1e-3;
    constexpr classical::Strictness roughly{.residual = 0.1, .exempt = 0.5};
    if (analysis.linear || analysis.marches || !std::isfinite(error) ||
        error < std::max(least_distance, 10 * tolerance) ||
        classical::find_violation(analysis, candidate, reference.boxes, reference.parameters, roughly)) {
        return false;
    }
    const Reference nearest =
        solve_classically(analysis.problem, rough_accuracy, seconds_left, stop, borrowed(candidate));
    return nearest.solution && ErrorNorm(analysis, nearest, rough_count).distance(candidate).relative < error / 10;
}

void Check::State::judge(const Solution& candidate, Assessment& assessment) const {
    const auto [error, plain_error] = full->distance(candidate);
    const bool fine = reference.error <= largest_share * tolerance;
    if (!fine && error <= tolerance + 5 * reference.error) {
        assessment.reason = fmt::format(
            "The classical reference is good to {:.1e}, which is too coarse for this "
            "tolerance, because {}. The answer is {:.1e} from it.",
            reference.error, reference.shortfall.empty() ? "rounding allows no better" : reference.shortfall, error);
        return;
    }
    if (is_another_solution(candidate, error)) {
        assessment.reason = "The problem has several solutions, and the answer is near another one than the check "
                            "found. Choose between them with a [guess] close to the one that you want.";
        return;
    }
    assessment.verdict = fine && error + reference.error <= tolerance ? Verdict::Verified : Verdict::Inaccurate;
    assessment.error = error;
    assessment.plain_error = plain_error;
    assessment.checked_by = exact ? "exact" : "classical";
    assessment.reason = exact ? "Compared with the [exact] solution, which satisfies the equations and conditions."
                              : fmt::format("Compared with a classical solution ({}) that is good to {:.1e}.",
                                            reference.description, reference.error);
    assessment.has_shocks = reference.has_shocks;
    assessment.reason += reference.has_shocks ? " The solution has shocks or other jumps, so errors are in L1." : "";
    if (!std::isfinite(error)) {
        assessment.reason = "The answer is not a finite number everywhere.";
    } else if (error <= tolerance && assessment.verdict != Verdict::Verified) {
        assessment.reason += " The two errors together exceed the tolerance.";
    } else if (const double near = full->distance_near_peaks(candidate); near > 0) {
        assessment.reason += fmt::format(" Around the narrow peaks of the data, the error is {:.1e}.", near);
    }
}

// It can refute an answer, but the later times stay unchecked.
void Check::State::judge_early_part(const Solution& candidate, Assessment& assessment) const {
    const auto& [early, until] = *reference.early;
    const auto span_to = [this](double time) {
        return fmt::format("{} to {} = {}", analysis.backwards ? "down" : "up",
                           analysis.problem.coordinates[*analysis.problem.time].name,
                           position_text(analysis.problem, *analysis.problem.time, time, 12));
    };
    const auto [error, plain_error] = ErrorNorm(analysis, early, full_count).distance(candidate);
    const std::optional<double> accurate =
        error + early.error <= tolerance ? until
                                         : classical::accurate_until(analysis, *reference.early, candidate, tolerance);
    std::string reason;
    if (accurate) {
        const Unit unit = unit_named(analysis.problem, analysis.problem.coordinates[*analysis.problem.time].name);
        assessment.verified_part = {unit.from_si(*accurate), span_to(*accurate)};
        reason = fmt::format("The answer is within the tolerance {}. ", span_to(*accurate));
    }
    reason += fmt::format("A classical solution ({}) is good to {:.1e} {}, and so far the answer is {:.1e} from it. ",
                          early.description, early.error, span_to(until), error);
    assessment.reason =
        reason + (reference.solution ? "Over the whole time, it decides nothing. " + assessment.reason
                                     : "Later times are unchecked, because " + reference.description + ".");
    if (!(error <= tolerance + early.error)) {
        assessment.verdict = Verdict::Inaccurate;
        assessment.error = error;
        assessment.plain_error = plain_error;
        assessment.checked_by = "classical";
    }
}

void Check::State::judge_by_walks(const Solution& candidate, Assessment& assessment) const {
    const std::optional<RandomWalks::Estimate> found = walks->estimate(candidate);
    if (!found) {
        assessment.reason += " A second solve by random walks is too noisy to measure the error.";
        return;
    }
    const std::string finding =
        fmt::format("A second solve, by {} random walks, puts the error between {:.1e} and {:.1e}",
                    2 * RandomWalks::pairs, found->least, found->most);
    if (found->most > tolerance && found->least <= tolerance) {
        assessment.reason += " " + finding + ", which does not decide.";
        if (found->most_near_peaks) {
            assessment.reason +=
                fmt::format(" Around the narrow peaks of the data, it is at most {:.1e}.", *found->most_near_peaks);
        }
        return;
    }
    assessment = {found->most <= tolerance ? Verdict::Verified : Verdict::Inaccurate, found->error, found->plain_error,
                  "second-solve", finding + "."};
}

void Check::State::judge_by_balance(const Solution& candidate, std::span<const double> parameters,
                                    Assessment& assessment) const {
    constexpr double least_seconds = 5;
    const classical::Budget budget(std::max(seconds_left, least_seconds), stop);
    std::optional<LostFlux> loss;
    try {
        loss = find_lost_flux(analysis.problem, analysis.domain, Budgeted(candidate, budget), parameters, tolerance,
                              Extent::Parts);
    } catch (const classical::Interrupted&) {
        return;
    }
    if (loss) {
        assessment.verdict = Verdict::Inaccurate;
        assessment.error = loss->share;
        assessment.checked_by = "balance";
        assessment.reason = fmt::format("In the answer, {}. {}", loss->description, assessment.reason);
    }
}

void Check::State::judge_quantities(const Solution& candidate, std::span<const double> parameters,
                                    Assessment& assessment) const {
    const std::vector<QuantityCheck::Finding> findings = quantities.judge(candidate, parameters);
    // Against another solution of the problem, or a reference too coarse for the fields, differences say nothing.
    const bool compared =
        assessment.checked_by == "exact" || (assessment.checked_by == "classical" && reference.solution);
    for (const QuantityCheck::Finding& finding : std::span(findings).first(analysis.problem.quantities.size())) {
        QuantityResult& result = assessment.quantities.emplace_back(finding.result);
        result.unit = unit_of_quantity(analysis.problem, result.name).text;
        result.error = compared ? result.error : std::nullopt;
        result.verified = result.verified && compared;
    }
    const std::string outside = names_with(findings, Standing::Outside);
    const std::string undecided = names_with(findings, Standing::Undecided);
    const std::string diverging = names_with(findings, Standing::Diverges);
    assessment.satisfied = assessment.verdict == Verdict::Verified && outside.empty();
    if (assessment.verdict == Verdict::Verified && !(outside + undecided + diverging).empty()) {
        assessment.verdict = outside.empty() ? Verdict::Unchecked : Verdict::Inaccurate;
        assessment.reason += outside.empty()
                                 ? " The fields are within the tolerance."
                                 : fmt::format(" The fields are within the tolerance, but not {}.", outside);
        if (!undecided.empty()) {
            assessment.reason +=
                reference.solution
                    ? fmt::format(" The reference does not give {} closely enough to check{}. A quantity may have a "
                                  "looser tolerance of its own.",
                                  undecided, reference.shortfall.empty() ? "" : ", because " + reference.shortfall)
                    : fmt::format(" Random walks cannot check {}.", undecided);
        }
    }
    for (const int field : reference.unbounded_fields) {
        assessment.reason +=
            fmt::format("{} {} cannot be checked: where a wall's velocity jumps it grows like 1/r, and has no L2 norm.",
                        assessment.satisfied ? " The other fields are within the tolerance, but" : "",
                        analysis.problem.fields[field].name);
        assessment.verdict = assessment.verdict == Verdict::Verified ? Verdict::Unchecked : assessment.verdict;
    }
    if (!diverging.empty()) {
        assessment.reason += fmt::format(" The value of {} does not converge: it keeps changing under refinement, as "
                                         "at a sharp corner, a point load or a jump in the conditions.",
                                         diverging);
    }
}

Check::Check(const Problem& problem, double tolerance, double seconds, const std::stop_token& stop) {
    const Stopwatch clock;
    auto state = std::make_shared<State>(problem, tolerance, stop);
    state->find_reference(seconds - clock.seconds());
    if (state->reference.solution && is_unstable(problem, state->analysis.domain, *state->reference.solution)) {
        state->use({.description = "the state that was found is stationary but no minimum of the energy. Give a "
                                   "[guess] near the minimum that you want, if there is one"});
    }
    // In fewer dimensions a reference is lacking only where something is too sharp for sampling as well.
    if (!state->reference.solution && problem.space().size() > 3 && problem.observations.empty()) {
        state->walks = RandomWalks::take(problem, [&] { return stop.stop_requested() || clock.seconds() > seconds; });
    }
    state->free_sign = state->reference.solution && has_free_sign(problem);
    state->quantities.settle_on(state->reference);
    state->seconds_left = seconds - clock.seconds();
    m_state = std::move(state);
}

std::shared_ptr<const Solution> Check::reference() const {
    return m_state->reference.solution;
}

const std::vector<double>& Check::reference_parameters() const {
    return m_state->reference.parameters;
}

std::optional<double> Check::rough_error(const Solution& candidate) const {
    if (const std::optional<Check> mirror = m_state->mirror_for(candidate, *this)) {
        return mirror->rough_error(candidate);
    }
    if (m_state->walks) {
        return m_state->walks->rough_error(candidate, m_state->tolerance);
    }
    return m_state->rough ? std::optional(m_state->rough->distance(candidate).relative) : std::nullopt;
}

Assessment Check::assess(const Solution& candidate, std::span<const double> parameters) const {
    if (const std::optional<Check> mirror = m_state->mirror_for(candidate, *this)) {
        return mirror->assess(candidate, parameters);
    }
    const Reference& reference = m_state->reference;
    std::vector<double> values = m_state->analysis.parameters;
    for (std::size_t index = 0; index < std::min(values.size(), parameters.size()); ++index) {
        values[index] = m_state->analysis.problem.parameters[index].unknown ? parameters[index] : values[index];
    }
    Assessment assessment;
    if (reference.solution) {
        m_state->judge(candidate, assessment);
    } else {
        assessment.reason = fmt::format("There is no classical reference, because {}.", reference.description);
        if (m_state->walks) {
            m_state->judge_by_walks(candidate, assessment);
        }
    }
    if (assessment.verdict == Verdict::Unchecked && reference.early && !m_state->stop.stop_requested()) {
        m_state->judge_early_part(candidate, assessment);
    }
    if (assessment.verdict == Verdict::Unchecked && !m_state->stop.stop_requested()) {
        m_state->judge_by_balance(candidate, values, assessment);
    }
    assessment.reason += m_state->remark;
    m_state->judge_quantities(candidate, values, assessment);
    return assessment;
}

Assessment without_check(const Problem& problem, const Solution& solution, std::span<const double> parameters,
                         double tolerance) {
    Assessment assessment{.reason = "No check was asked for."};
    if (!problem.quantities.empty()) {
        const Domain domain(problem);
        const std::vector<Box> detail = detail_of_data(problem, domain);
        for (const Quantity& quantity : problem.quantities) {
            const Measurement found = measure(quantity, problem, {domain, solution, parameters, detail}, tolerance);
            assessment.quantities.push_back({.name = quantity.name,
                                             .value = found.value,
                                             .diverges = found.diverges,
                                             .unit = unit_of_quantity(problem, quantity.name).text});
        }
    }
    return assessment;
}

} // namespace pinnate
