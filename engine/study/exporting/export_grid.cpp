#include "study/exporting/export_grid.hpp"

#include "base/suggestion.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

constexpr double most_points = 2e6;
constexpr double most_numbers = 2e7;
constexpr std::size_t directions = 3;

GridAxis held_at(double value) {
    return {.range = Interval{value, value}, .count = 1};
}

// Where an input stands if it does not vary.
double resting_value(const RunFunction& function, std::size_t input) {
    const Problem& problem = function.problem();
    const Interval& range = function.caption().ranges[input];
    if (const Parameter* parameter = function.parameter_of(input)) {
        return parameter->value;
    }
    if (problem.time == static_cast<int>(input)) {
        return runs_backwards(problem) ? range.low : range.high;
    }
    return range.middle();
}

void require_within(const GridAxis& axis, const Interval& whole) {
    const Interval range = axis.range.value_or(whole);
    if (range.low < whole.low || range.high > whole.high) {
        throw InputError(fmt::format("The grid leaves the range of '{}', which is {} to {}.", axis.coordinate,
                                     whole.low, whole.high));
    }
    if (const bool is_held = range.low == range.high && axis.count == 1; !is_held && !(range.low < range.high)) {
        throw InputError(fmt::format("The grid's low end of '{}' must be below its high end.", axis.coordinate));
    }
}

using Axes = std::vector<std::optional<GridAxis>>;

Axes named_axes(const Caption& caption, std::span<const GridAxis> grid) {
    Axes axes(caption.inputs.size());
    for (const GridAxis& axis : grid) {
        if (axis.coordinate.empty()) {
            continue;
        }
        const std::size_t input = std::ranges::find(caption.inputs, axis.coordinate) - caption.inputs.begin();
        if (input == axes.size()) {
            throw InputError(fmt::format("The grid names '{}', which is not an input of the model.{}", axis.coordinate,
                                         did_you_mean(axis.coordinate, caption.inputs)));
        }
        if (axes[input]) {
            throw InputError(fmt::format("The grid names '{}' twice.", axis.coordinate));
        }
        require_within(axis, caption.shown_range(input));
        axes[input] = axis;
        if (const Unit& unit = caption.input_units[input]; axis.range) {
            axes[input]->range = {unit.to_si(axis.range->low), unit.to_si(axis.range->high)};
        }
    }
    return axes;
}

// Space varies in up to three directions, and time too where there is room for it. Returns how many do in one file.
std::size_t add_default_axes(const RunFunction& function, GridUse use, Axes& axes) {
    const Problem& problem = function.problem();
    const auto varies = [](const std::optional<GridAxis>& axis) { return axis && axis->count != 1; };
    const auto varying = [&](bool with_time) -> std::size_t {
        return std::ranges::count_if(axes, varies) - (!with_time && problem.time && varies(axes[*problem.time]));
    };
    for (const int input : problem.space()) {
        if (!axes[input] && varying(use == GridUse::GridMesh) < directions) {
            axes[input] = GridAxis{};
        }
    }
    if (problem.time && !axes[*problem.time] && (use != GridUse::GridMesh || varying(true) < directions)) {
        axes[*problem.time] = GridAxis{};
    }
    for (std::size_t input = 0; input < axes.size(); ++input) {
        axes[input] = axes[input].value_or(held_at(resting_value(function, input)));
    }
    return varying(use != GridUse::Series);
}

// The count for every axis that has none of its own, or 0 if the grid gives none.
std::size_t general_count(std::span<const GridAxis> grid) {
    if (std::ranges::count(grid, "", &GridAxis::coordinate) > 1) {
        throw InputError("The grid is given a count twice. Name the input that each is for, as in x=0:1:50.");
    }
    const auto general = std::ranges::find(grid, "", &GridAxis::coordinate);
    return general != grid.end() ? general->count : 0;
}

std::size_t usual_count(std::size_t varying, bool is_series) {
    if (is_series || varying > directions) {
        return 21;
    }
    return varying == 3 ? 41 : varying == 2 ? 101 : 1001;
}

std::vector<double> spaced(const Interval& range, std::size_t count, bool logarithmic) {
    std::vector<double> values(count, range.low);
    for (std::size_t i = 1; i < count; ++i) {
        const double share = static_cast<double>(i) / static_cast<double>(count - 1);
        values[i] = logarithmic && range.low > 0 && share < 1 ? range.low * std::pow(range.high / range.low, share)
                                                              : std::lerp(range.low, range.high, share);
    }
    return values;
}

} // namespace

Columns grid_ticks(const RunFunction& function, const ExportOptions& options, GridUse use) {
    const Caption& caption = function.caption();
    Axes axes = named_axes(caption, options.grid);
    const std::size_t varying = add_default_axes(function, use, axes);
    if (use != GridUse::Table && varying > directions) {
        throw InputError("A mesh has three directions at most. Hold the others at one value, or write a .pvd, which "
                         "has a mesh for each time.");
    }
    const std::size_t general = general_count(options.grid);
    double points = 1;
    for (std::size_t input = 0; input < axes.size(); ++input) {
        const bool is_series = use == GridUse::Series && function.problem().time == static_cast<int>(input);
        std::size_t& count = axes[input]->count;
        if (count == 0) {
            count = general > 0 ? general : usual_count(varying, is_series);
        }
        points *= static_cast<double>(count);
    }
    const auto columns = static_cast<double>(axes.size() + caption.fields.size() + options.also.size());
    if (points > most_points || points * columns > most_numbers) {
        throw InputError(fmt::format("A grid is limited to {:.0f} points and {:.0f} numbers. Give it fewer.",
                                     most_points, most_numbers));
    }
    Columns ticks;
    for (std::size_t input = 0; input < axes.size(); ++input) {
        const Parameter* parameter = function.parameter_of(input);
        ticks.push_back(spaced(axes[input]->range.value_or(caption.ranges[input]), axes[input]->count,
                               parameter && parameter->logarithmic));
    }
    return ticks;
}

} // namespace pinnate
