#include "study/records/serialisation.hpp"
#include "study/solve.hpp"
#include "study/sweep/case_solver.hpp"
#include "study/sweep/library_answers.hpp"
#include "study/sweep/reported_names.hpp"

#include <pinnate/execution.hpp>
#include <pinnate/problem.hpp>
#include <pinnate/sweep.hpp>

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace pinnate {
namespace {

Interval extent_of(const SweepCases& cases, std::size_t column) {
    const auto [low, high] =
        std::ranges::minmax_element(cases.rows, {}, [column](const std::vector<double>& row) { return row[column]; });
    return {(*low)[column], (*high)[column]};
}

std::map<std::string, Interval> swept_ranges(const SweepCases& cases) {
    std::map<std::string, Interval> ranges;
    for (std::size_t column = 0; column < cases.parameters.size(); ++column) {
        if (const Interval extent = extent_of(cases, column); extent.low < extent.high) {
            ranges[cases.parameters[column]] = extent;
        }
    }
    return ranges;
}

// Each case's place in the unit cube, along the parameters' scales.
std::vector<Task> places_of(const Problem& problem, const SweepCases& cases) {
    std::vector<Task> places(cases.rows.size());
    for (std::size_t column = 0; column < cases.parameters.size(); ++column) {
        const auto [low, high] = extent_of(cases, column);
        const auto declared = std::ranges::find(problem.parameters, cases.parameters[column], &Parameter::name);
        const bool logarithmic = declared != problem.parameters.end() && declared->logarithmic && low > 0;
        for (std::size_t index = 0; low < high && index < places.size(); ++index) {
            const double value = cases.rows[index][column];
            places[index].push_back(logarithmic ? std::log(value / low) / std::log(high / low)
                                                : (value - low) / (high - low));
        }
    }
    return places;
}

// The middle, and then always the case farthest from those before it: the first few, which need training, surround the
// rest, which can then be blended from them.
std::vector<std::size_t> order_of(const Problem& problem, const SweepCases& cases, std::size_t most_spread) {
    const std::vector<Task> places = places_of(problem, cases);
    const Task middle(places.front().size(), 0.5);
    std::size_t next =
        std::ranges::min_element(places, {}, [&](const Task& place) { return distance(place, middle); }) -
        places.begin();
    std::vector<double> gaps(places.size(), std::numeric_limits<double>::infinity()); // negative once taken
    std::vector<std::size_t> order;
    while (order.size() < std::min(most_spread, places.size())) {
        order.push_back(next);
        gaps[next] = -1;
        for (std::size_t index = 0; index < places.size(); ++index) {
            gaps[index] = std::min(gaps[index], distance(places[index], places[next]));
        }
        next = std::ranges::max_element(gaps) - gaps.begin();
    }
    for (std::size_t index = 0; index < places.size(); ++index) {
        if (gaps[index] >= 0) {
            order.push_back(index);
        }
    }
    return order;
}

// Examined as `solve --set` would, since other values may make a problem ill-posed.
Problem problem_of(const Problem& problem, const SweepCases& cases, std::size_t index) {
    std::map<std::string, double> settings;
    for (std::size_t column = 0; column < cases.parameters.size(); ++column) {
        settings[cases.parameters[column]] = cases.rows[index][column];
    }
    return read_problem(*with_parameters(problem, settings).source);
}

// If no case is a problem, the mistake is the sweep's.
Problem first_problem(const Problem& problem, const SweepCases& cases, std::span<const std::size_t> order) {
    for (const std::size_t index : order.first(order.size() - 1)) {
        try {
            return problem_of(problem, cases, index);
        } catch (const InputError&) {
            continue; // its row will give the reason
        }
    }
    return problem_of(problem, cases, order.back());
}

// Solves the cases that come next, all from the solver's present library.
class CaseBatch {
public:
    CaseBatch(const Problem& problem, const SweepCases& cases, const CaseSolver& solver)
        : m_problem(problem), m_cases(cases), m_solver(solver) {}

    // Nothing if it was stopped. A case that is refused has only its reason.
    [[nodiscard]] std::optional<Run> solve_alone(std::size_t index) const {
        Run run;
        try {
            run = m_solver.solve(problem_of(m_problem, m_cases, index));
        } catch (const InputError& error) {
            run.assessment.reason = error.reason();
        }
        return run.ending == Ending::Stopped ? std::nullopt : std::optional(std::move(run));
    }

    [[nodiscard]] std::vector<std::optional<Run>> solve_together(Communicator& communicator,
                                                                 std::span<const std::size_t> indices) const {
        std::vector<std::string> names;
        names.reserve(indices.size());
        for (const std::size_t index : indices) {
            names.push_back(fmt::format("case {}, after {} joined the library", index, m_solver.learned()));
        }
        const auto work = [&](std::size_t job) -> std::optional<std::string> {
            std::optional<Run> run = solve_alone(indices[job]);
            if (!run) {
                return {};
            }
            if (indices[job] + 1 < m_cases.rows.size() && !m_solver.would_learn(*run)) {
                run->model.reset();
                run->history.clear();
            }
            return pack(*run);
        };
        std::vector<std::optional<Run>> runs(indices.size());
        communicator.share(names, work,
                           [&](std::size_t job, const std::string& bytes) { runs[job] = unpack_run(bytes); });
        return runs;
    }

private:
    const Problem& m_problem;
    const SweepCases& m_cases;
    const CaseSolver& m_solver;
};

// Several processes solve cases at once, assuming that none adds to the library. Cases after one that does are solved
// again, so that each has the library which it would have had in one process.
void solve_in_order(const CaseBatch& batch, CaseSolver& solver, std::span<const std::size_t> order,
                    Communicator* communicator, const std::stop_token& stop,
                    const std::function<void(std::size_t, Run&)>& finish) {
    constexpr std::size_t most_each = 64;
    std::size_t each = 1;
    while (!order.empty() && (communicator != nullptr || !stop.stop_requested())) {
        each = solver.may_learn() ? std::min(each, most_each) : most_each;
        std::vector<std::optional<Run>> runs =
            communicator != nullptr
                ? batch.solve_together(*communicator, order.first(std::min(order.size(), each * communicator->size())))
                : std::vector(1, batch.solve_alone(order.front()));
        each *= 2;
        for (std::optional<Run>& run : runs) {
            if (!run) {
                return;
            }
            finish(order.front(), *run);
            order = order.subspan(1);
            if (solver.learn(*run)) {
                each = 1;
                break;
            }
        }
    }
}

SweepRow row_of(std::size_t index, const Run& run) {
    SweepRow row{index, run.assessment, run.strategy, run.train_seconds, run.check_seconds, run.estimate};
    for (const UnknownResult& unknown : run.unknowns) {
        row.assessment.quantities.push_back({.name = unknown.name,
                                             .value = unknown.value,
                                             .verified = run.assessment.verdict == Verdict::Verified,
                                             .deviation = unknown.deviation,
                                             .unit = unknown.unit});
    }
    return row;
}

std::vector<std::size_t> cases_left(std::vector<std::size_t> order, std::span<const SweepRow> earlier,
                                    Communicator* communicator) {
    std::string done(order.size(), '0');
    for (const SweepRow& row : earlier) {
        done.at(row.index) = '1';
    }
    done = communicator != nullptr ? communicator->broadcast(done) : done;
    std::erase_if(order, [&](std::size_t index) { return done[index] == '1'; });
    return order;
}

} // namespace

Sweep start_sweep(const Problem& problem, const SweepCases& cases, const SolveOptions& options) {
    return {*problem.source, options.kept(), cases, reported_names(problem), {}, unit_names(problem)};
}

Sweep sweep(const Problem& problem, const SweepCases& cases, const SolveOptions& options,
            const std::function<void(const SweepRow&, const Run&)>& on_row, const Observer& observer,
            const std::stop_token& stop, Communicator* communicator, std::span<const SweepRow> earlier) {
    validate(options);
    const auto is_whole = [&](const std::vector<double>& row) { return row.size() == cases.parameters.size(); };
    if (cases.rows.empty() || !std::ranges::all_of(cases.rows, is_whole)) {
        throw InputError("A sweep needs at least one case, and each case a value for every parameter.");
    }
    SolveOptions used = options;
    used.strategy = strategy_of(problem, options.strategy);
    used.carry_on_from.reset();
    Sweep result = start_sweep(problem, cases, options);
    result.rows.assign(earlier.begin(), earlier.end());
    if (communicator != nullptr) {
        require_same(*communicator, "cases", fmt::format("{}{}", cases.parameters, cases.rows));
    }

    const std::vector<std::size_t> order = order_of(problem, cases, 1);
    const Stopwatch preparing;
    CaseSolver solver(first_problem(problem, cases, order), swept_ranges(cases), used, observer, stop, communicator);
    double unpaid_seconds = preparing.seconds();
    const auto finish = [&](std::size_t index, Run& run) {
        run.train_seconds += run.strategy.empty() ? 0 : std::exchange(unpaid_seconds, 0);
        result.rows.push_back(row_of(index, run));
        if (on_row) {
            on_row(result.rows.back(), run);
        }
    };
    // Processes share out whole solves, and so take none of these.
    if (!used.check && used.strategy == "auto" && problem.observations.empty() && communicator == nullptr) {
        answer_from_library(problem, solver.given(), cases, cases_left(order, earlier, nullptr), options, stop, finish);
    }
    if (communicator != nullptr || result.rows.size() < order.size()) {
        constexpr std::size_t most_spread = 256;
        const std::vector<std::size_t> left =
            cases_left(order_of(problem, cases, most_spread), result.rows, communicator);
        solve_in_order({problem, cases, solver}, solver, left, communicator, stop, finish);
    }
    if (result.rows.size() == order.size() &&
        std::ranges::all_of(result.rows, [](const SweepRow& row) { return row.strategy.empty(); })) {
        throw InputError(result.rows.back().assessment.reason);
    }
    std::ranges::sort(result.rows, {}, &SweepRow::index);
    return result;
}

} // namespace pinnate
