#include "study/sweep.hpp"

#include "adapt/pretrain.hpp"
#include "adapt/shelf.hpp"
#include "base/stopwatch.hpp"
#include "problem/problem_file.hpp"
#include "problem/ranges.hpp"
#include "study/library_choice.hpp"
#include "study/library_runs.hpp"
#include "study/solve.hpp"

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

Interval extent_of(const SweepCases& cases, std::size_t column) {
    const auto [low, high] =
        std::ranges::minmax_element(cases.rows, {}, [column](const std::vector<double>& row) { return row[column]; });
    return {(*low)[column], (*high)[column]};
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
std::vector<std::size_t> order_of(const Problem& problem, const SweepCases& cases) {
    constexpr std::size_t most_spread = 256;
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

// Solves cases from a library in memory, which gains those that needed training. A library is replaced only when it
// grows, since its anchors' derivatives are cached by its address.
class CaseSolver {
public:
    CaseSolver(const SweepCases& cases, const SolveOptions& options, ChosenStrategy chosen, const Observer& observer,
               std::stop_token stop)
        : m_cases(cases), m_options(options), m_chosen(std::move(chosen)), m_observer(observer),
          m_stop(std::move(stop)), m_given(options.library_in_memory) {
        if (!m_given && m_chosen.needs() != Needs::Nothing && options.library != "auto" && options.library != "none") {
            m_given = open_library(find_library(options.library).path);
        }
    }

    Run operator()(const Problem& problem) {
        if (m_chosen.needs() == Needs::Nothing || !problem.observations.empty()) {
            return solve(problem, m_options, m_observer, m_stop);
        }
        const Stopwatch preparing;
        if (!m_own) {
            prepare(problem);
        }
        std::shared_ptr<const Library>& growing = m_given && !why_not_anchor(*m_given, problem) ? m_given : m_own;
        SolveOptions options = m_options;
        options.library = "none";
        options.library_in_memory = growing->anchors.empty() && growing->parts.empty() ? m_given : growing;
        const double spent = preparing.seconds();
        Run run = solve(problem, options, m_observer, m_stop);
        run.options.library = m_options.library;
        run.train_seconds += spent;
        learn(growing, run);
        return run;
    }

private:
    void prepare(const Problem& problem) {
        std::map<std::string, Interval> ranges;
        for (std::size_t column = 0; column < m_cases.parameters.size(); ++column) {
            if (const Interval extent = extent_of(m_cases, column); extent.low < extent.high) {
                ranges[m_cases.parameters[column]] = extent;
            }
        }
        Library own{.family = with_ranges(problem, ranges), .tolerance = m_options.tolerance};
        if (!m_given && m_options.library == "auto") {
            if (const std::optional<Transfer> installed = best_installed(problem, m_chosen)) {
                m_given = installed->shared_library();
            } else if (needs_library(m_chosen)) { // once, where each solve would do it for itself
                PretrainOptions asked{.strategies = {m_options.strategy},
                                      .tolerance = m_options.tolerance,
                                      .seed = m_options.seed,
                                      .threads = m_options.threads,
                                      .trials = 0,
                                      .iterations = m_options.seconds ? std::nullopt : m_options.iterations};
                asked.seconds = m_options.seconds.value_or(asked.seconds);
                own = pretrain(reread_problem(own.family), asked, m_observer, m_stop);
            }
        }
        own.name = "earlier cases";
        m_own = std::make_shared<const Library>(std::move(own));
    }

    void learn(std::shared_ptr<const Library>& library, const Run& run) {
        constexpr std::size_t most_added = 32;
        constexpr std::size_t most_weights = 1'000'000;
        const std::size_t weights = m_weights + run.model->weight_count();
        if (m_chosen.needs() == Needs::OwnPart || run.strategy == "gpt-pinn" || m_added == most_added ||
            weights > most_weights || why_not_add(*library, run)) {
            return;
        }
        auto grown = std::make_shared<Library>(*library);
        add_to_library(*grown, run);
        library = std::move(grown);
        m_weights = weights;
        ++m_added;
    }

    const SweepCases& m_cases;
    const SolveOptions& m_options;
    ChosenStrategy m_chosen;
    const Observer& m_observer;
    std::stop_token m_stop;
    std::shared_ptr<const Library> m_given; // named or installed; may be null
    std::shared_ptr<const Library> m_own;   // of the swept ranges, for the cases that cannot join that one
    std::size_t m_added = 0;
    std::size_t m_weights = 0;
};

SweepRow row_of(std::size_t index, const Run& run) {
    SweepRow row{index, run.assessment, run.strategy, run.train_seconds, run.check_seconds};
    for (const UnknownResult& unknown : run.unknowns) {
        row.assessment.quantities.push_back({unknown.name, unknown.value});
    }
    return row;
}

std::vector<std::string> reported_names(const Problem& problem) {
    std::vector<std::string> names;
    std::ranges::transform(problem.quantities, std::back_inserter(names), &Quantity::name);
    for (const Parameter& each : problem.parameters) {
        if (each.unknown) {
            names.push_back(each.name);
        }
    }
    return names;
}

} // namespace

Sweep sweep(const Problem& problem, const SweepCases& cases, const SolveOptions& options,
            const std::function<void(const SweepRow&, const Run&)>& on_row, const Observer& observer,
            const std::stop_token& stop, Crew* /*crew*/) {
    validate(options);
    const auto is_whole = [&](const std::vector<double>& row) { return row.size() == cases.parameters.size(); };
    if (cases.rows.empty() || !std::ranges::all_of(cases.rows, is_whole)) {
        throw InputError("A sweep needs at least one case, and each case a value for every parameter.");
    }
    SolveOptions used = options;
    used.strategy = options.strategy == "auto" ? problem.training.strategy.value_or("auto") : options.strategy;
    used.carry_on_from.reset();
    CaseSolver solver(cases, used, ChosenStrategy(used.strategy), observer, stop);
    Sweep result{*problem.source, options, cases, reported_names(problem)};
    result.options.library_in_memory.reset();
    result.options.carry_on_from.reset();

    std::size_t refused = 0;
    for (const std::size_t index : order_of(problem, cases)) {
        if (stop.stop_requested()) {
            break;
        }
        Run run;
        try {
            run = solver(problem_of(problem, cases, index));
        } catch (const InputError& error) {
            // If no case can be solved, the mistake is the sweep's.
            if (++refused == cases.rows.size()) {
                throw;
            }
            run.assessment.reason = error.reason();
        }
        if (run.ending != Ending::Stopped) {
            result.rows.push_back(row_of(index, run));
            if (on_row) {
                on_row(result.rows.back(), run);
            }
        }
    }
    std::ranges::sort(result.rows, {}, &SweepRow::index);
    return result;
}

} // namespace pinnate
