#include "analysis/sizes.hpp"

#include "analysis/fitting.hpp"
#include "expression/calculus.hpp"
#include "expression/tape.hpp"
#include "problem/shape.hpp"
#include "problem/switches.hpp"
#include "problem/vocabulary.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace pinnate {
namespace {

bool has_unknown_size(const Problem& problem, const Shape& shape) {
    return holds_unknown(problem, shape.sizes) ||
           std::ranges::any_of(shape.parts, [&](const Shape& part) { return has_unknown_size(problem, part); });
}

// What stands in the way of a forward solve for each value.
std::optional<std::string> why_no_trial_solves(const Problem& problem) {
    if (problem.observations.empty()) {
        return "from [data], and not as an eigenvalue. Scale the coordinate by it, so that it enters the equations.";
    }
    if (std::ranges::any_of(problem.fields, &Field::unknown)) {
        return "beside unknown numbers, and not beside an unknown function. Write the function as a formula of a few.";
    }
    if (problem.data_replace_conditions) {
        return "in a problem that has all its conditions. State the missing ones, with unknown numbers if need be.";
    }
    return {};
}

std::vector<Expr> parameters_at_jumps(const Problem& problem) {
    std::vector<Expr> written;
    std::ranges::transform(problem.equations, std::back_inserter(written), &Constraint::written);
    std::ranges::transform(problem.conditions, std::back_inserter(written), &Constraint::written);
    std::vector<Expr> levels;
    for (const Switch& each : find_switches(written)) {
        if (each.smoothness <= 0 && contains(each.level, Op::Coordinate) && !contains(each.level, Op::Field)) {
            levels.push_back(each.level);
        }
    }
    return find_all(levels, Op::Parameter);
}

} // namespace

std::vector<int> unknown_sizes(const Problem& problem) {
    std::vector<int> sizes = unknown_numbers(problem);
    if (sizes.empty() || why_no_trial_solves(problem)) {
        return {};
    }
    const std::vector<Expr> at_jumps = parameters_at_jumps(problem);
    std::erase_if(sizes, [&](int index) {
        return !problem.vocabulary->built_in.contains(index) && std::ranges::count(at_jumps, parameter(index)) == 0;
    });
    return sizes;
}

bool holds_unknown(const Problem& problem, std::span<const Expr> formulas) {
    return std::ranges::any_of(find_all(formulas, Op::Parameter),
                               [&](const Expr& leaf) { return problem.parameters[leaf->index].unknown; });
}

bool has_unknown_outline(const Problem& problem) {
    const auto moves = [&](const Coordinate& axis) { return holds_unknown(problem, std::array{axis.low, axis.high}); };
    return std::ranges::any_of(problem.coordinates, moves) ||
           (problem.shape && has_unknown_size(problem, *problem.shape));
}

std::optional<std::string> why_no_sizes(const Problem& problem) {
    for (const int index : problem.vocabulary->built_in) {
        const Parameter& each = problem.parameters[index];
        if (const std::optional<std::string> reason = each.unknown ? why_no_trial_solves(problem) : std::nullopt) {
            return fmt::format("The unknown '{}' sets a bound, a shape or a place. Such a size is found only {}",
                               each.name, *reason);
        }
    }
    return {};
}

std::vector<double> misses_within(const Problem& problem, Observations series, const Solution& solution,
                                  std::span<const double> values) {
    for (std::size_t axis = 0; axis < problem.coordinates.size(); ++axis) {
        const Coordinate& range = problem.coordinates[axis];
        const double low = value_of(range.low, values);
        const double high = value_of(range.high, values);
        for (double& position : series.points.coordinates[axis]) {
            position = std::min(std::max(position, low), high);
        }
    }
    return misses_of(series, solution, values);
}

double share_outside(const Domain& domain, std::span<const int> space, std::span<const double> point) {
    if (domain.contains(point)) {
        return 0;
    }
    double share = 0;
    for (std::size_t axis = 0; axis < point.size(); ++axis) {
        const Interval& range = domain.box()[axis];
        share = std::max(share, std::max(range.low - point[axis], point[axis] - range.high) / range.length());
    }
    double extent = 0;
    std::ranges::for_each(space, [&](int axis) { extent = std::max(extent, domain.box()[axis].length()); });
    return domain.has_shape() ? std::max(share, domain.signed_distance(point) / extent) : share;
}

} // namespace pinnate
