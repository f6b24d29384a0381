#include "methods/inverse/law_start.hpp"

#include "base/infinity.hpp"
#include "methods/inverse/inverse.hpp"
#include "methods/inverse/numbers.hpp"

#include <algorithm>
#include <cmath>

namespace pinnate::inverse {
namespace {

// The best of the trials with one unknown moved by whole decades, which go on each way until they get worse.
std::optional<LawTrial> best_decade(const LawTrials& trials, const Expansion& expansion, std::span<const double> start,
                                    int number, const std::optional<LawTrial>& first) {
    constexpr int most_decades = 12;
    constexpr double as_poor = 1.02;
    constexpr double clearly_better = 0.8;
    const std::optional<Interval>& range = expansion.problem().parameters[number].range;
    std::optional<LawTrial> best = first;
    for (const double factor : {10.0, 0.1}) {
        std::vector<double> values(start.begin(), start.end());
        double before = first ? worst_misfit(trials, first->misses) : infinity;
        for (int decade = 0; decade < most_decades; ++decade) {
            values[number] *= factor;
            const bool is_allowed = !range || (values[number] >= range->low && values[number] <= range->high);
            std::optional<LawTrial> trial = is_allowed ? trials.solve(values) : std::nullopt;
            const double now = trial ? worst_misfit(trials, trial->misses) : infinity;
            if (now > as_poor * before) {
                break;
            }
            before = now;
            if (trial && (!best || now < clearly_better * worst_misfit(trials, best->misses))) {
                best = std::move(trial);
            }
        }
    }
    return best;
}

} // namespace

double worst_misfit(const LawTrials& trials, const Columns& misses) {
    double worst = 0;
    for (const DataColumn& column : trials.columns()) {
        worst = std::max(worst, std::sqrt(column.mean_square(misses)) / column.spread);
    }
    return worst;
}

bool is_law_factor(const Expansion& expansion, std::size_t which, std::span<const double> values) {
    const int number = expansion.numbers()[which];
    const auto series = std::ranges::find(expansion.series(), number, &Expansion::Series::level);
    return series != expansion.series().end() ? series->by_factors
                                              : values[number] != 0 && moves_by_factors(expansion.problem(), number);
}

std::optional<LawTrial> start_by_decades(const LawTrials& trials, const Expansion& expansion,
                                         std::vector<double> values) {
    constexpr double poor_misfit = 0.5;
    std::optional<LawTrial> best = trials.solve(values);
    for (std::size_t round = 0;
         round < expansion.numbers().size() && (!best || worst_misfit(trials, best->misses) > poor_misfit); ++round) {
        const std::optional<LawTrial> first = best;
        for (std::size_t which = 0; which < expansion.numbers().size(); ++which) {
            std::optional<LawTrial> trial =
                is_law_factor(expansion, which, values)
                    ? best_decade(trials, expansion, values, expansion.numbers()[which], first)
                    : std::nullopt;
            if (trial && (!best || worst_misfit(trials, trial->misses) < worst_misfit(trials, best->misses))) {
                best = std::move(trial);
            }
        }
        if (!best || best->values == values) {
            break;
        }
        values = best->values;
    }
    return best;
}

Interval with_observed(const Problem& problem, const Expansion::Series& law, Interval range) {
    for (const Observations& series : problem.observations) {
        if (law.is_read_inside && series.expr == field({*law.argument})) {
            const auto [low, high] = std::ranges::minmax(series.values);
            range = {std::min(range.low, low), std::max(range.high, high)};
        }
    }
    return range;
}

std::vector<double> values_through_data(Session& session, const Expansion& expansion, std::vector<double> values) {
    constexpr double start_share = 0.3;
    constexpr double rough_tolerance = 0.02;
    SessionOptions options = session.share_of_rest(start_share);
    options.tolerance = rough_tolerance;
    options.observer = {};
    const ProblemAnalysis analysis(expansion.problem());
    Session aside(analysis, options);
    const InverseFit found = fit_observations(aside, options, {.values = std::move(values)}, {});
    aside.ledger().history.clear();
    session.charge(aside);
    return found.fit.model.parameters;
}

} // namespace pinnate::inverse
