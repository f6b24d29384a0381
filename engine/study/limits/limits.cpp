#include "study/limits/limits.hpp"

#include "analysis/fitting.hpp"
#include "analysis/limits.hpp"
#include "problem/units/named_units.hpp"
#include "study/limits/limit_error.hpp"
#include "study/solve.hpp"
#include "study/withdrawal.hpp"
#include "verify/check.hpp"

#include <pinnate/execution.hpp>

#include <algorithm>
#include <cmath>

// The domain is cut off at a reach, which grows until classical solutions settle. If those for three reaches differ by
// d' and then by d, the middle one is about d/(1 - d/d') from their limit. They choose only the problem: training sees
// none of them.
namespace pinnate {
namespace {

constexpr int most_reaches = 12;
constexpr Interval reach_growth{2, 8};
constexpr double settled_excess = 0.5;  // of the tolerance: what the cut may cost
constexpr double aimed_share = 0.8;     // of that
constexpr double slow_settling = 0.2;   // a ratio of differences above which the reach grows faster
constexpr double hopeless_ratio = 0.75; // and one that shows no limit
constexpr double noise_excess = 0.15;   // below which a ratio means nothing
constexpr double tail_margin = 1.1;     // on a tail that is taken to fall no faster than the reach grows
constexpr double neighbour_seconds = 30;
constexpr double compared_share = 0.3; // of the tolerance, for the answers that are compared
// The error is in proportion to the slack, so a solve with this many times as much shows it.
constexpr double slack_growth = 30;

// Solves one problem at other values of a limit's parameter.
struct Neighbours {
    const Problem& problem;
    int limit = 0;
    const SolveOptions& options;
    const std::stop_token& stop;
    std::vector<double> values = problem.parameter_values(); // at which a fit's unknowns are held

    [[nodiscard]] bool is_fit() const { return !problem.observations.empty(); }

    [[nodiscard]] Problem at(double value) const {
        return with_parameters(problem, {{problem.parameters[limit].name, value}});
    }

    // By the classical solver.
    [[nodiscard]] LimitAnswer answer_at(double value) const {
        LimitAnswer answer{at(value)};
        if (is_fit()) {
            if (problem.data_replace_conditions || problem.experiments.size() > 1 ||
                std::ranges::any_of(problem.fields, &Field::unknown)) {
                return answer;
            }
            std::vector<double> own = experiment_values(problem, 0, values);
            own[limit] = value;
            answer.problem = forward_problem(answer.problem, own, {});
        }
        std::ranges::for_each(answer.problem.fields, [](Field& each) { each.exact.reset(); });
        const Check check(answer.problem, compared_share * options.tolerance, neighbour_seconds, stop);
        answer.solution = check.reference();
        answer.parameters = check.reference_parameters();
        answer.unknowns = answer.solution ? unknowns_found(answer.problem, answer.parameters) : answer.unknowns;
        return answer;
    }

    // A fit's unknowns are safe only if its fields barely move.
    [[nodiscard]] LimitShift shift_of(const LimitAnswer& own, const LimitAnswer& other) const {
        LimitShift shift = shift_between(own, other, options.tolerance);
        shift.unknowns_excess = is_fit() ? shift.excess / compared_share : shift.unknowns_excess;
        return shift;
    }
};

bool has_verdict(const Run& run) {
    return run.assessment.verdict != Verdict::Unchecked || run.assessment.verified_part;
}

class ReachSearch {
public:
    ReachSearch(const Neighbours& neighbours, const PlainSolver& solve)
        : m_neighbours(neighbours), m_solve(solve), m_problem(neighbours.problem), m_options(neighbours.options),
          m_start(finite_end(m_problem)),
          m_reach((m_options.carry_on_from ? m_options.carry_on_from->parameters
                                           : m_problem.parameter_values())[neighbours.limit]) {}

    Run run(const Observer& observer) {
        const ThreadLimit threads(m_options.threads);
        if (!m_options.carry_on_from &&
            !m_problem.source->settings.contains(m_problem.parameters[m_neighbours.limit].name)) {
            search();
        }
        const double searching = m_clock.seconds();
        Run run = solve_nearby(observer);
        run.problem = *m_problem.source;
        run.train_seconds += searching;
        run.choices.push_back({"infinity", "at " + reach_text()});
        if (has_verdict(run)) {
            const Stopwatch checking;
            judge(run);
            run.check_seconds += checking.seconds();
        }
        return run;
    }

private:
    [[nodiscard]] double grown(double factor) const { return m_start + factor * (m_reach - m_start); }

    [[nodiscard]] std::string reach_text() const {
        return position_text(m_problem, m_problem.space().front(), m_reach, 4);
    }

    [[nodiscard]] bool may_go_on(int count) const {
        return count < most_reaches && !m_neighbours.stop.stop_requested() &&
               m_clock.seconds() < m_options.seconds.value_or(2 * neighbour_seconds);
    }

    [[nodiscard]] double excess_between(const LimitAnswer& near, const LimitAnswer& far) const {
        return shift_between(near, far, m_options.tolerance).excess;
    }

    // With no length to go by, the first reach may be far too long.
    void shrink() {
        for (int count = 0; may_go_on(count); ++count) {
            LimitAnswer near = m_neighbours.answer_at(grown(1 / reach_growth.high));
            if (!(excess_between(near, *m_own) <= settled_excess)) {
                return;
            }
            m_reach = grown(1 / reach_growth.high);
            m_own = std::move(near);
        }
    }

    void search() {
        m_own = m_neighbours.answer_at(m_reach);
        for (int count = 0; may_go_on(count); ++count) {
            LimitAnswer far = m_neighbours.answer_at(grown(m_growth));
            const double excess = excess_between(*m_own, far);
            const double own_excess = excess / (1 - 1 / m_growth); // were the tail to fall as the reach grows
            // Where settling is slow, a reach to spare is dear.
            if ((!far.solution && (m_own->solution || count > 0)) || (own_excess <= settled_excess && m_is_slow)) {
                m_far = std::move(far);
                return;
            }
            m_reach = grown(m_growth);
            m_own = std::move(far);
            const std::optional<double> before = std::exchange(m_last_rate, rate_of(excess));
            if (own_excess <= settled_excess) {
                return count == 0 && farthest_landmark(m_problem) == 0 ? shrink() : void();
            }
            // Only what has begun to settle can be said to do so slowly.
            m_is_slow = m_is_slow || (before && rate_of(excess) > slow_settling * *before &&
                                      excess * m_options.tolerance < slow_settling);
            if (m_is_slow) {
                m_growth = std::clamp(own_excess / m_growth / (aimed_share * settled_excess), reach_growth.low,
                                      reach_growth.high);
            }
        }
    }

    // So that steps of different growth compare.
    [[nodiscard]] double rate_of(double excess) const { return excess / std::log(m_growth); }

    // The check's own measure is over all that the reach takes in, where a field that grows hides what is near. So
    // the error is also taken nearby, and a run that misses there is repeated with a finer aim.
    [[nodiscard]] Run solve_nearby(const Observer& observer) const {
        const Problem problem = m_neighbours.at(m_reach);
        const double aim = m_options.tolerance * (m_is_slow ? 1 - tail_margin * settled_excess : 1);
        SolveOptions options = m_options;
        options.library = "none";
        options.library_in_memory.reset();
        options.tolerance = aim;
        Run run;
        for (int round = 0; round < 2; ++round) {
            const Run before = std::exchange(run, m_solve(problem, options, observer));
            run.train_seconds += before.train_seconds;
            run.check_seconds += before.check_seconds;
            Assessment& assessment = run.assessment;
            if (!run.reference || !assessment.error) {
                break;
            }
            const double overall = *assessment.error;
            assessment.error = std::max(overall, distance_nearby(problem, *run.reference, *run.model));
            if (assessment.verdict != Verdict::Verified || *assessment.error <= aim) {
                break;
            }
            options.tolerance = overall * aim / *assessment.error / 2;
        }
        run.options = m_options.kept();
        return run;
    }

    void judge(Run& run) {
        const std::string cause = "Cutting the domain off at " + reach_text();
        if (m_neighbours.is_fit()) {
            m_neighbours.values = run.model->parameters;
            m_own = m_far = std::nullopt;
            m_last_rate.reset();
        }
        if (!m_own) {
            m_own = m_neighbours.answer_at(m_reach);
        }
        const LimitAnswer far = m_far ? *m_far : m_neighbours.answer_at(grown(m_growth));
        if (!m_own->solution || !far.solution) {
            return leave_unchecked(
                run,
                cause + " could not be checked, since the classical solver has no answer for it and for a longer one.");
        }
        const LimitShift shift = m_neighbours.shift_of(*m_own, far);
        double ratio = 0;
        if (shift.excess > noise_excess) {
            ratio = m_last_rate && std::isfinite(*m_last_rate)
                        ? rate_of(shift.excess) / *m_last_rate
                        : excess_between(far, m_neighbours.answer_at(grown(m_growth * m_growth))) / shift.excess;
        }
        if (!(ratio < hopeless_ratio)) {
            return leave_unchecked(run, cause + " is not safe: the answer does not settle as the domain grows.");
        }
        add_limit_error(run, shift, tail_margin / (1 - std::max(ratio, 1 / m_growth)), cause);
    }

    Neighbours m_neighbours;
    const PlainSolver& m_solve;
    const Problem& m_problem;
    const SolveOptions& m_options;
    double m_start;
    double m_reach;
    std::optional<LimitAnswer> m_own; // at that reach
    std::optional<LimitAnswer> m_far; // at the next
    double m_growth = reach_growth.low;
    bool m_is_slow = false;
    std::optional<double> m_last_rate;
    Stopwatch m_clock;
};

} // namespace

Run solve_to_infinity(const Problem& problem, const SolveOptions& options, const Observer& observer,
                      const std::stop_token& stop, const PlainSolver& solve) {
    const int limit = limit_parameter(problem, Parameter::Limit::Infinite).value();
    return ReachSearch({problem, limit, options, stop}, solve).run(observer);
}

void mind_slack(const Problem& problem, Run& run, const std::stop_token& stop) {
    const std::optional<int> limit = limit_parameter(problem, Parameter::Limit::Vanishing);
    if (!limit || !has_verdict(run)) {
        return;
    }
    const std::string cause = "Carrying fields on outside their regions";
    const Stopwatch checking;
    const ThreadLimit threads(run.options.threads);
    const Neighbours neighbours{problem, *limit, run.options, stop, run.model->parameters};
    const double slack = problem.parameters[*limit].value;
    const LimitAnswer own = run.reference ? LimitAnswer{problem, run.reference, run.model->parameters, run.unknowns}
                                          : neighbours.answer_at(slack);
    const LimitAnswer slacker = neighbours.answer_at(slack_growth * slack);
    if (own.solution && slacker.solution) {
        const LimitShift shift = neighbours.shift_of(own, slacker);
        // A large shift is no longer in proportion.
        add_limit_error(run, shift, shift.fields < slow_settling ? 2 / slack_growth : 1, cause);
    } else {
        leave_unchecked(run, cause + " could not be checked, since the classical solver has no answers to compare.");
    }
    run.check_seconds += checking.seconds();
}

} // namespace pinnate
