#include "study/limits/limits.hpp"

#include "analysis/limits.hpp"
#include "study/limits/limit_error.hpp"
#include "study/solve.hpp"
#include "verify/check.hpp"

#include <pinnate/execution.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

// The domain is cut off at a reach, which grows until classical solutions settle. If those for three reaches differ by
// d' and then by d, the middle one is about d/(1 - d/d') from their limit. They choose only the problem: training sees
// none of them.
namespace pinnate {
namespace {

constexpr int most_reaches = 12;
constexpr Interval reach_growth{2, 8};
constexpr double settled_excess = 0.3;  // between two reaches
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
    const PlainSolver& solve;

    [[nodiscard]] Problem at(double value) const {
        return with_parameters(problem, {{problem.parameters[limit].name, value}});
    }

    // The classical one or, for a fit, that of a verified run.
    [[nodiscard]] LimitAnswer answer_at(double value) const {
        LimitAnswer answer{at(value)};
        std::ranges::for_each(answer.problem.fields, [](Field& each) { each.exact.reset(); });
        if (problem.observations.empty()) {
            const Check check(answer.problem, compared_share * options.tolerance, neighbour_seconds, stop);
            answer.solution = check.reference();
            answer.parameters = check.reference_parameters();
            answer.unknowns = answer.solution ? unknowns_found(problem, answer.parameters) : answer.unknowns;
            return answer;
        }
        const Run run = solve(answer.problem,
                              {.library = "none",
                               .tolerance = options.tolerance,
                               .seconds = options.seconds,
                               .seed = options.seed,
                               .threads = options.threads},
                              {});
        return {answer.problem, run.assessment.verdict == Verdict::Verified ? run.model : nullptr,
                run.model->parameters, run.unknowns};
    }
};

bool has_verdict(const Run& run) {
    return run.assessment.verdict != Verdict::Unchecked || run.assessment.verified_part;
}

class ReachSearch {
public:
    explicit ReachSearch(const Neighbours& neighbours)
        : m_neighbours(neighbours), m_problem(neighbours.problem), m_options(neighbours.options),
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
        run.choices.push_back({"infinity", fmt::format("at {:.4g}", m_reach)});
        if (has_verdict(run)) {
            const Stopwatch checking;
            judge(run);
            run.check_seconds += checking.seconds();
        }
        return run;
    }

private:
    [[nodiscard]] double grown(double factor) const { return m_start + factor * (m_reach - m_start); }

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
            if (!far.solution && m_growth > reach_growth.low) {
                m_most_growth = m_growth /= 2;
                continue;
            }
            const double excess = excess_between(*m_own, far);
            // Where settling is slow, a reach to spare is dear.
            if ((!far.solution && (m_own->solution || count > 0)) || (excess <= settled_excess && m_is_slow)) {
                m_far = std::move(far);
                return;
            }
            m_reach = grown(m_growth);
            m_own = std::move(far);
            const std::optional<double> before = std::exchange(m_last_excess, excess);
            if (excess <= settled_excess) {
                return count == 0 && farthest_landmark(m_problem) == 0 ? shrink() : void();
            }
            // Only what has begun to settle can be said to do so slowly.
            if (before && excess > slow_settling * *before && excess * m_options.tolerance < slow_settling) {
                m_is_slow = true;
                m_growth = std::min(2 * m_growth, m_most_growth);
            }
        }
    }

    // The check's own measure is over all that the reach takes in, where a field that grows hides what is near. So
    // the error is also taken nearby, and a run that misses there is repeated with a finer aim.
    [[nodiscard]] Run solve_nearby(const Observer& observer) const {
        const Problem problem = m_neighbours.at(m_reach);
        const double aim = m_options.tolerance * (m_is_slow ? 1 - 2 * settled_excess : 1);
        SolveOptions options = m_options;
        options.library = "none";
        options.library_in_memory.reset();
        options.tolerance = aim;
        Run run;
        for (int round = 0; round < 2; ++round) {
            const Run before = std::exchange(run, m_neighbours.solve(problem, options, observer));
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
        const std::string cause = fmt::format("Cutting the domain off at {:.4g}", m_reach);
        if (!m_own) {
            m_own = m_neighbours.answer_at(m_reach);
        }
        const LimitAnswer far = m_far ? *m_far : m_neighbours.answer_at(grown(m_growth));
        if (!m_own->solution || !far.solution) {
            return leave_unchecked(run, cause + " could not be checked, since a longer one was not solved.");
        }
        const LimitShift shift = shift_between(*m_own, far, m_options.tolerance);
        const double ratio =
            shift.excess <= noise_excess ? 0
            : m_last_excess && std::isfinite(*m_last_excess)
                ? shift.excess / *m_last_excess
                : excess_between(far, m_neighbours.answer_at(grown(m_growth * m_growth))) / shift.excess;
        if (!(ratio < hopeless_ratio)) {
            return leave_unchecked(run, cause + " is not safe: the answer does not settle as the domain grows.");
        }
        add_limit_error(run, shift, tail_margin / (1 - std::max(ratio, 1 / m_growth)), cause);
    }

    const Neighbours& m_neighbours;
    const Problem& m_problem;
    const SolveOptions& m_options;
    double m_start;
    double m_reach;
    std::optional<LimitAnswer> m_own; // at that reach
    std::optional<LimitAnswer> m_far; // at the next
    double m_growth = reach_growth.low;
    double m_most_growth = reach_growth.high;
    bool m_is_slow = false;
    std::optional<double> m_last_excess;
    Stopwatch m_clock;
};

} // namespace

Run solve_to_infinity(const Problem& problem, const SolveOptions& options, const Observer& observer,
                      const std::stop_token& stop, const PlainSolver& solve) {
    const int limit = limit_parameter(problem, Parameter::Limit::Infinite).value();
    return ReachSearch({problem, limit, options, stop, solve}).run(observer);
}

void mind_slack(const Problem& problem, Run& run, const std::stop_token& stop, const PlainSolver& solve) {
    const std::optional<int> limit = limit_parameter(problem, Parameter::Limit::Vanishing);
    if (!limit || !has_verdict(run)) {
        return;
    }
    const std::string cause = "Carrying fields on outside their regions";
    const Stopwatch checking;
    const ThreadLimit threads(run.options.threads);
    const Neighbours neighbours{problem, *limit, run.options, stop, solve};
    const LimitAnswer own{problem, run.reference ? run.reference : run.model, run.model->parameters, run.unknowns};
    const LimitAnswer slacker = neighbours.answer_at(slack_growth * problem.parameters[*limit].value);
    if (slacker.solution) {
        const LimitShift shift = shift_between(own, slacker, run.options.tolerance);
        // A large shift is no longer in proportion.
        add_limit_error(run, shift, shift.fields < slow_settling ? 2 / slack_growth : 1, cause);
    } else {
        leave_unchecked(run, cause + " could not be checked, since a second solve failed.");
    }
    run.check_seconds += checking.seconds();
}

} // namespace pinnate
