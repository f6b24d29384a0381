#include "methods/inverse/law_trials.hpp"

#include "base/infinity.hpp"
#include "compute/svd.hpp"

#include <algorithm>
#include <cmath>

namespace pinnate::inverse {
namespace {

constexpr int band_points = 101;
// Sensors that see less of a law's range than this, as those inside do of a surface's, tell of it from a distance.
constexpr double least_observed_share = 0.5;

void widen(Interval& range, std::span<const double> values) {
    for (const double value : values) {
        range = {std::fmin(range.low, value), std::fmax(range.high, value)};
    }
}

// At each argument: the root of the summed squares of what the departures change.
std::vector<double> law_deviations(const Expansion& expansion, const Expansion::Series& series, const Points& arguments,
                                   std::span<const double> values, const Columns& departures) {
    const Columns slopes = evaluate(expansion.slopes_of(series.formula), arguments, values);
    std::vector<double> deviations(arguments.size(), departures.empty() ? infinity : 0);
    for (const std::vector<double>& departure : departures) {
        std::vector<double> change(arguments.size());
        for (std::size_t unknown = 0; unknown < slopes.size(); ++unknown) {
            add_scaled(change, departure[unknown], slopes[unknown]);
        }
        std::ranges::transform(deviations, change, deviations.begin(),
                               [](double a, double b) { return std::hypot(a, b); });
    }
    return deviations;
}

void add_series(Columns& total, double factor, const Columns& series) {
    total.resize(std::max(total.size(), series.size()));
    for (std::size_t index = 0; index < series.size(); ++index) {
        total[index].resize(series[index].size());
        add_scaled(total[index], factor, series[index]);
    }
}

} // namespace

LawDirections::LawDirections(const Information& information, std::span<const double> nudges, double error) {
    constexpr double clear_effect = 200; // in errors of a solve
    const std::size_t size = nudges.size();
    Matrix scaled(size, size);
    for (std::size_t i = 0; i < size; ++i) {
        for (std::size_t j = 0; j < size; ++j) {
            scaled(i, j) = nudges[i] * information.data(i, j) * nudges[j];
        }
    }
    const Svd axes = thin_svd(scaled);
    for (std::size_t axis = 0; axis < size; ++axis) {
        const double length = std::fmin(1, clear_effect * error / std::sqrt(axes.values[axis]));
        steps.emplace_back();
        duals.emplace_back();
        for (std::size_t which = 0; which < size; ++which) {
            steps.back().push_back(axes.v(which, axis) * length * nudges[which]);
            duals.back().push_back(axes.v(which, axis) / (length * nudges[which]));
        }
    }
}

LawTrials::LawTrials(const Problem& stated, const Expansion& expansion, LawSolver solver)
    : m_stated(stated), m_expansion(expansion), m_solver(std::move(solver)), m_columns(data_columns(m_stated)) {}

std::optional<LawTrial> LawTrials::solve(const std::vector<double>& values, bool own) const {
    const std::vector<Expr> laws = m_expansion.functions(values);
    const std::vector<double> stated(values.begin(), values.begin() + std::ssize(m_stated.parameters));
    const Problem& expanded = m_expansion.problem();
    LawTrial trial{.values = values, .misses = Columns(expanded.observations.size())};
    std::optional<LawSolve> at_own;
    for (int experiment = 0; experiment < std::ssize(m_stated.experiments); ++experiment) {
        const std::vector<double> fixed = experiment_values(m_stated, experiment, stated);
        std::optional<LawSolve> solved = m_solver(forward_problem(m_stated, fixed, laws));
        if (!solved) {
            return {};
        }
        for (std::size_t index = 0; index < expanded.observations.size(); ++index) {
            if (const Observations& series = expanded.observations[index]; series.experiment == experiment) {
                trial.misses[index] =
                    misses_of(series, *solved->solution, experiment_values(expanded, experiment, values));
            }
        }
        trial.error = std::max(trial.error, solved->error);
        at_own = fixed == stated ? solved : at_own;
        trial.solves.push_back(std::move(*solved));
    }
    if (own) {
        at_own = at_own ? at_own : m_solver(forward_problem(m_stated, stated, laws));
        if (!at_own) {
            return {};
        }
        trial.misses.push_back(trial.solves.emplace_back(*at_own).quantities);
    }
    const auto is_finite = [&](const DataColumn& column) { return std::isfinite(column.mean_square(trial.misses)); };
    return std::ranges::all_of(m_columns, is_finite) ? std::optional(std::move(trial)) : std::nullopt;
}

// For one step's length. It keeps to the side on which the numbers stay within their ranges.
std::optional<Columns> LawTrials::difference(const LawTrial& at, std::span<const double> step, bool central) const {
    const bool own = at.misses.size() > m_stated.observations.size() && !at.misses.back().empty();
    const auto moved = [&](double side) {
        std::vector<double> values = at.values;
        for (std::size_t which = 0; which < step.size(); ++which) {
            values[m_expansion.unknowns()[which]] += side * step[which];
        }
        return values;
    };
    const auto is_allowed = [&](double side) {
        return std::ranges::equal(
            moved(side), m_expansion.problem().parameters, [](double value, const Parameter& each) {
                return !each.unknown || !each.range || (value >= each.range->low && value <= each.range->high);
            });
    };
    const double high = is_allowed(1) || !is_allowed(-1) ? 1 : 0;
    const double low = high == 0 || (central && is_allowed(-1)) ? -1 : 0;
    std::optional<LawTrial> above = high == 0 ? at : solve(moved(high), own);
    const std::optional<LawTrial> below = !above ? std::nullopt : low == 0 ? at : solve(moved(low), own);
    if (!below) {
        return {};
    }
    above->misses.resize(std::min(above->misses.size(), below->misses.size()));
    for (std::size_t series = 0; series < above->misses.size(); ++series) {
        std::ranges::transform(above->misses[series], below->misses[series], above->misses[series].begin(),
                               [span = high - low](double after, double before) { return (after - before) / span; });
    }
    return std::move(above->misses);
}

std::optional<Columns> LawTrials::rough_slope(const LawTrial& at, std::size_t unknown, double nudge) const {
    std::vector<double> step(unknown + 1);
    step.back() = nudge;
    const std::optional<Columns> change = difference(at, step, false);
    Columns slope;
    if (change) {
        add_series(slope, 1 / nudge, *change);
    }
    return change ? std::optional(slope) : std::nullopt;
}

std::optional<std::vector<Columns>> LawTrials::slopes(const LawTrial& at, const LawDirections& directions) const {
    std::vector<Columns> found(directions.steps.size());
    for (std::size_t axis = 0; axis < found.size(); ++axis) {
        const std::optional<Columns> change = difference(at, directions.steps[axis], true);
        if (!change) {
            return {};
        }
        for (std::size_t which = 0; which < found.size(); ++which) {
            add_series(found[which], directions.duals[axis][which], *change);
        }
    }
    return found;
}

std::vector<LawReach> LawTrials::reaches(const LawTrial& trial) const {
    std::vector<LawReach> all;
    for (const Expansion::Series& series : m_expansion.series()) {
        const std::array argument{Jet{*series.argument}};
        LawReach& reach = all.emplace_back(LawReach{.whole = {infinity, -infinity}, .observed = {infinity, -infinity}});
        for (const LawSolve& solve : trial.solves) {
            std::ranges::copy(solve.solution->jets(argument, series.places).front(), std::back_inserter(reach.read));
        }
        std::erase_if(reach.read, [](double value) { return !std::isfinite(value); });
        widen(reach.whole, reach.read);
        for (const Observations& observed : m_stated.observations) {
            widen(reach.observed, trial.solves[observed.experiment].solution->jets(argument, observed.points).front());
        }
        // Even points seldom meet the extremes, which are mostly on the boundary.
        if (series.is_read_inside) {
            widen(reach.whole, std::array{reach.observed.low, reach.observed.high});
        }
    }
    return all;
}

Information LawTrials::information(const LawTrial& trial, std::span<const Columns> slopes,
                                   std::span<const double> noise, double systematic) const {
    Information found;
    for (std::size_t column = 0; column < m_columns.size(); ++column) {
        for (const std::size_t series : m_columns[column].series) {
            Columns block;
            std::ranges::transform(slopes, std::back_inserter(block),
                                   [series](const Columns& each) { return each[series]; });
            block.push_back(trial.misses[series]);
            add_products(found.data, block, unit_noise(m_columns, noise) / noise[column]);
        }
        found.count += static_cast<double>(m_columns[column].count);
    }
    found.data(slopes.size(), slopes.size()) += found.count * systematic * systematic;
    return found;
}

LawResult LawTrials::law_over(std::size_t index, const LawReach& reach, std::span<const double> values) const {
    const Expansion::Series& series = m_expansion.series()[index];
    Interval shown{std::max(reach.whole.low, reach.observed.low), std::min(reach.whole.high, reach.observed.high)};
    const bool is_seen = series.is_read_inside || shown.length() > least_observed_share * reach.whole.length();
    shown = is_seen && shown.length() > 0 ? shown : reach.whole;
    LawResult law{std::span(m_stated.fields).last(m_expansion.series().size())[index].name,
                  m_stated.fields[*series.argument].name};
    for (int point = 0; point < band_points; ++point) {
        law.arguments.push_back(std::lerp(shown.low, shown.high, point / (band_points - 1.0)));
    }
    law.values = evaluate({&series.formula, 1}, Points{{law.arguments}}, values).front();
    return law;
}

std::vector<LawResult> LawTrials::laws(const LawTrial& trial) const {
    std::vector<LawResult> all;
    for (const LawReach& reach : reaches(trial)) {
        all.push_back(law_over(all.size(), reach, trial.values));
    }
    return all;
}

Evidence LawTrials::evidence(const LawTrial& trial, const Posterior& posterior, const Smoothing& smoothing,
                             double noise) const {
    Evidence found = posterior.evidence(smoothing, noise);
    const Columns departures = posterior.departures(noise);
    const std::vector<double> truncations = m_expansion.truncation_errors(trial.values);
    for (std::size_t index = 0; const LawReach& reach : reaches(trial)) {
        const Expansion::Series& series = m_expansion.series()[index];
        const auto deviations_at = [&](const std::vector<double>& arguments) {
            std::vector<double> deviations =
                law_deviations(m_expansion, series, {{arguments}}, trial.values, departures);
            std::ranges::for_each(deviations, [&](double& each) { each = std::hypot(each, truncations[index]); });
            return deviations;
        };
        const auto relative = [](const std::vector<double>& deviations, std::span<const double> values) {
            return std::sqrt(dot(deviations, deviations) / static_cast<double>(values.size())) / variation_of(values);
        };
        LawResult law = law_over(index, reach, trial.values);
        law.deviations = deviations_at(law.arguments);
        found.bands.push_back({law.arguments, law.values, law.deviations});
        const double shown = relative(law.deviations, law.values);
        const double read =
            relative(deviations_at(reach.read), evaluate({&series.formula, 1}, {{reach.read}}, trial.values).front());
        found.function_deviations[index++] = std::isnan(shown + read) ? infinity : std::max(shown, read);
    }
    return found;
}

} // namespace pinnate::inverse
