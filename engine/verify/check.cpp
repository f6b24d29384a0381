#include "verify/check.hpp"

#include "base/stopwatch.hpp"
#include "classical/audit.hpp"
#include "classical/reference.hpp"
#include "classical/yardstick.hpp"
#include "verify/exact.hpp"
#include "verify/random_walks.hpp"
#include "verify/stability.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

using classical::Setting;
using classical::Yardstick;

// Of the tolerance: what the reference aims for, and the most with which it can verify.
constexpr double aimed_share = 1.0 / 4;
constexpr double largest_share = 1.0 / 3;
constexpr std::size_t full_count = 40'000;
constexpr std::size_t rough_count = 2500;

Problem with_values(Problem problem, const std::vector<double>& parameters) {
    for (std::size_t index = 0; index < parameters.size(); ++index) {
        problem.parameters[index].value = parameters[index];
    }
    return problem;
}

// A handle that does not own.
std::shared_ptr<const Solution> borrowed(const Solution& solution) {
    return {std::shared_ptr<void>(), &solution};
}

} // namespace

std::string describe(Verdict verdict) {
    return verdict == Verdict::Verified ? "verified" : verdict == Verdict::Inaccurate ? "inaccurate" : "unchecked";
}

struct Check::State {
    Setting setting;
    double tolerance = 0;
    double seconds_left = 0;
    std::stop_token stop;
    Reference reference;
    bool exact = false;
    std::string remark; // on an [exact] that could not be trusted
    std::optional<Yardstick> full;
    std::optional<Yardstick> rough;
    std::optional<RandomWalks> walks; // where there is no reference

    void find_reference(double seconds);
    void use(Reference chosen);
    [[nodiscard]] bool is_another_solution(const Solution& candidate, double error) const;
    void judge(const Solution& candidate, Assessment& assessment) const;
    void judge_by_walks(const Solution& candidate, Assessment& assessment) const;
};

void Check::State::use(Reference chosen) {
    reference = std::move(chosen);
    rough.reset();
    if (reference.solution) {
        full.emplace(setting, *reference.solution, reference.boxes, full_count, reference.coarser.get());
        rough.emplace(setting, *reference.solution, reference.boxes, rough_count, reference.coarser.get());
    }
}

void Check::State::find_reference(double seconds) {
    const Exact given = examine_exact(setting, tolerance);
    if (given.violation) {
        remark = fmt::format(" The [exact] solution was not used: it does not satisfy {}.", *given.violation);
    } else if (given.too_narrow) {
        remark = " The [exact] solution was not used: it or the problem may hold a peak or a step too narrow to test.";
    }
    if (given.standing != Exact::Standing::Proven) {
        use(solve_classically(setting.problem, aimed_share * tolerance, seconds, stop));
    }
    for (int f = 0; reference.solution && !given.violation && f < std::ssize(setting.problem.fields); ++f) {
        const Field& field = setting.problem.fields[f];
        if (field.exact && !(full->distance(*given.reference.solution, f) <= tolerance + 3 * reference.error)) {
            remark = fmt::format(" The [exact] formula for {} was not used: it differs from the classical solution.",
                                 field.name);
            return;
        }
    }
    if (given.standing != Exact::Standing::Unproven && !stop.stop_requested()) {
        exact = true;
        use(given.reference);
    } else if (given.standing == Exact::Standing::Proven) {
        use({.description = "the check was stopped"});
    }
}

// A nonlinear steady problem can have several solutions, and being far from one of them is then no fault.
bool Check::State::is_another_solution(const Solution& candidate, double error) const {
    if (setting.linear || setting.marches || !std::isfinite(error) || error < std::max(0.05, 10 * tolerance) ||
        classical::find_violation(setting, candidate, reference.boxes, reference.parameters, {0.1, 0.5})) {
        return false;
    }
    const Reference nearest = solve_classically(setting.problem, 1e-3, seconds_left, stop, borrowed(candidate));
    return nearest.solution && Yardstick(setting, *nearest.solution, nearest.boxes, rough_count, nearest.coarser.get())
                                       .distance(candidate)
                                       .relative < error / 10;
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
    if (!std::isfinite(error)) {
        assessment.reason = "The answer is not a finite number everywhere.";
    } else if (error <= tolerance && assessment.verdict != Verdict::Verified) {
        assessment.reason += " The two errors together exceed the tolerance.";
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
        return;
    }
    assessment = {found->most <= tolerance ? Verdict::Verified : Verdict::Inaccurate, found->error, found->plain_error,
                  "second-solve", finding + "."};
}

Check::Check(const Problem& problem, double tolerance, double seconds, const std::stop_token& stop) {
    const Stopwatch clock;
    auto state = std::make_shared<State>(State{Setting(problem), tolerance, seconds, stop});
    state->find_reference(seconds - clock.seconds());
    if (state->reference.solution && is_unstable(problem, state->setting.domain, *state->reference.solution)) {
        state->use({.description = "the state that was found is stationary but no minimum of the energy. Give a "
                                   "[guess] near the minimum that you want, if there is one"});
    }
    // In fewer dimensions a reference is lacking only where something is too sharp for sampling as well.
    if (!state->reference.solution && problem.space().size() > 3 && problem.observations.empty()) {
        state->walks = RandomWalks::take(problem, [&] { return stop.stop_requested() || clock.seconds() > seconds; });
    }
    state->seconds_left -= clock.seconds();
    m_state = std::move(state);
}

std::shared_ptr<const Solution> Check::reference() const {
    return m_state->reference.solution;
}

std::optional<double> Check::rough_error(const Solution& candidate) const {
    if (m_state->walks) {
        const std::optional<RandomWalks::Estimate> found = m_state->walks->estimate(candidate, RandomWalks::pairs / 16);
        return found ? std::optional(found->error > 0 ? found->error : found->most) : std::nullopt;
    }
    return m_state->rough ? std::optional(m_state->rough->distance(candidate).relative) : std::nullopt;
}

Assessment Check::assess(const Solution& candidate) const {
    const Reference& reference = m_state->reference;
    Assessment assessment;
    if (reference.solution) {
        m_state->judge(candidate, assessment);
    } else {
        assessment.reason = fmt::format("There is no classical reference, because {}.", reference.description);
        if (m_state->walks) {
            m_state->judge_by_walks(candidate, assessment);
        }
    }
    assessment.reason += m_state->remark;
    const Problem& problem = m_state->setting.problem;
    const std::vector<double> values = quantity_values(problem, candidate);
    const bool compared = assessment.error && reference.solution;
    const std::vector<double> truths =
        compared ? quantity_values(with_values(problem, reference.parameters), *reference.solution)
                 : std::vector<double>();
    for (std::size_t index = 0; index < values.size(); ++index) {
        assessment.quantities.push_back({problem.quantities[index].name, values[index]});
        if (compared) {
            assessment.quantities.back().error = std::abs(values[index] - truths[index]);
        }
    }
    return assessment;
}

} // namespace pinnate
