#include "library/reduced/reduced_stepping.hpp"

#include <algorithm>
#include <cmath>

// SDIRK4: of order 4, L-stable, and with its last stage at the step's end (Hairer and Wanner, Solving Ordinary
// Differential Equations II, 1996, table IV.6.5). No stage is explicit, so it sets out with no rates. All members take
// the same steps, which keeps answers smooth in the parameters.
namespace pinnate {
namespace {

constexpr std::size_t reduced_stages = 5;
constexpr double reduced_diagonal = 0.25;
constexpr std::array<double, reduced_stages> reduced_stage_times{0.25, 0.75, 0.55, 0.5, 1};
constexpr std::array<std::array<double, reduced_stages>, reduced_stages> reduced_stage_shares{{
    {},
    {0.5},
    {17.0 / 50, -1.0 / 25},
    {371.0 / 1360, -137.0 / 2720, 15.0 / 544},
    {25.0 / 24, -49.0 / 48, 125.0 / 16, -85.0 / 12},
}};
// Of a stretch: data that jump at its end are read this much before it.
constexpr double unread_end_share = 1e-9;

} // namespace

void ReducedPath::read(double time, ReducedState& state) const {
    if (states.size() == 1) {
        state = states.front();
        return;
    }
    const auto to = std::ranges::lower_bound(states.begin() + 1, states.end() - 1, time, {}, &ReducedState::time);
    const ReducedState& from = to[-1];
    const double length = to->time - from.time;
    const double s = (time - from.time) / length;
    state.time = time;
    state.values.resize(from.values.size());
    state.rates.resize(from.values.size());
    for (std::size_t at = 0; at < from.values.size(); ++at) {
        const double mean = (to->values[at] - from.values[at]) / length;
        const double square = 3 * mean - 2 * from.rates[at] - to->rates[at];
        const double cube = from.rates[at] + to->rates[at] - 2 * mean;
        state.values[at] = from.values[at] + length * s * (from.rates[at] + s * (square + s * cube));
        state.rates[at] = from.rates[at] + s * (2 * square + 3 * s * cube);
    }
}

std::optional<ReducedState> reduced_step(ReducedSystem& system, const ReducedState& start, double end,
                                         Interval stretch) {
    const double length = end - start.time;
    thread_local std::array<ReducedState, reduced_stages> stages;
    thread_local ReducedState known;
    for (std::size_t index = 0; index < reduced_stages; ++index) {
        known = start;
        for (std::size_t earlier = 0; earlier < index; ++earlier) {
            const double share = length * reduced_stage_shares[index][earlier];
            add_scaled(known.values, share, stages[earlier].rates);
            if (!start.accelerations.empty()) {
                add_scaled(known.rates, share, stages[earlier].accelerations);
            }
        }
        // The first try has rates along the line through those of the first two stages.
        ReducedState& stage = stages[index] = known;
        const double along = index < 2 ? 0
                                       : (reduced_stage_times[index] - reduced_stage_times[0]) /
                                             (reduced_stage_times[1] - reduced_stage_times[0]);
        add_scaled(stage.values, reduced_diagonal * length * (1 - along), index == 0 ? start.rates : stages[0].rates);
        if (index > 1) {
            add_scaled(stage.values, reduced_diagonal * length * along, stages[1].rates);
        }
        stage.time = std::min(start.time + reduced_stage_times[index] * length,
                              stretch.high - unread_end_share * stretch.length());
        if (!system.solve(stage, known, 1 / (reduced_diagonal * length))) {
            return {};
        }
    }
    stages.back().time = end;
    return stages.back();
}

void set_first_rates(ReducedState& first, const ReducedState& next) {
    for (std::size_t at = 0; first.accelerations.empty() && at < first.values.size(); ++at) {
        first.rates[at] = 2 * (next.values[at] - first.values[at]) / (next.time - first.time) - next.rates[at];
    }
}

bool step_through(ReducedSystem& system, const ReducedBasis& basis, ReducedPath& path) {
    const std::span<const double> parameters = system.moment(0).parameters;
    path.states = {system.start(value_of(basis.stops.front(), parameters))};
    for (std::size_t index = 0; index < basis.steps.size(); ++index) {
        const Interval stretch{path.states.back().time, value_of(basis.stops[index + 1], parameters)};
        if (index > 0) {
            path.states.push_back(path.states.back());
        }
        const std::size_t first = path.states.size() - 1;
        for (const double share : basis.steps[index]) {
            std::optional<ReducedState> next =
                stretch.length() > 0
                    ? reduced_step(system, path.states.back(), std::lerp(stretch.low, stretch.high, share), stretch)
                    : std::nullopt;
            if (!next) {
                return false;
            }
            path.states.push_back(std::move(*next));
        }
        set_first_rates(path.states[first], path.states[first + 1]);
    }
    return true;
}

} // namespace pinnate
