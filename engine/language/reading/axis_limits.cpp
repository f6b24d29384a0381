#include "language/reading/axis_limits.hpp"

#include "expression/calculus.hpp"
#include "problem/coordinate_system.hpp"

#include <algorithm>
#include <cmath>

// A radial displacement, or a potential round the axis, is odd in r. With s = r/d, its hoop term is taken as
//
//     u/r = (s^7 u/d + u_r)/(s^8 + 1),
//
// which is u_r on the axis, and u/r from a few d outwards. In between, the two differ by a share of (d/length)^2, for
// the length over which the strain changes.
namespace pinnate {
namespace {

// d, as a share of the largest radius. A model's small error on the axis is divided by it, so a search for an extreme
// needs a wide one. Where that radius stands for infinity, it says nothing of the lengths in the solution.
constexpr double narrow_core = 1e-9;
constexpr double wide_core = 1e-4;
// An equation's leading terms are read at this share of it, and must cancel to the next.
constexpr double leading_radius_share = 1e-9;
constexpr double leading_agreement = 1e-4;

double value_near_axis(const Problem& problem, int radius, const Expr& formula) {
    const Expr number = substitute(formula, [&](const Expr& part) -> std::optional<Expr> {
        if (part->op == Op::Coordinate) {
            const Coordinate& range = problem.coordinates[part->index];
            return part->index == radius ? leading_radius_share * range.high : (range.low + range.high) / 2;
        }
        return part->op == Op::Field || part->op == Op::Integral ? std::optional<Expr>(0) : std::nullopt;
    });
    return value_of(number, problem.parameter_values());
}

// Whether the field grows as r does from the axis: then its terms in u_r/r and in u/r^2 cancel.
bool grows_as_radius(const Problem& problem, int radius, int index) {
    return std::ranges::any_of(problem.equations, [&](const Constraint& equation) {
        const auto factor_of = [&](const Derivative& by, const Expr& times) {
            return value_near_axis(problem, radius, partial(equation.residual, field({index, by})) * times);
        };
        const double of_slope = factor_of({radius}, 1);
        return !is_constant(partial(equation.residual, field({index, {radius, radius}})), 0) &&
               std::abs(of_slope + factor_of({}, coordinate(radius))) < leading_agreement * std::abs(of_slope);
    });
}

Expr with_core(const Problem& problem, const Expr& formula, double share) {
    const VectorCalculus calculus(problem);
    const std::optional<int> radius = calculus.radius();
    if (!radius || calculus.has_angle() || value_of(problem.coordinates[*radius].low, problem.parameter_values()) > 0) {
        return formula;
    }
    const Expr& largest = problem.coordinates[*radius].high;
    const bool is_infinite = std::ranges::any_of(find_all({&largest, 1}, Op::Parameter), [&](const Expr& leaf) {
        return problem.parameters[leaf->index].limit != Parameter::Limit::None;
    });
    const Expr core = (is_infinite ? narrow_core : share) * largest;
    const Expr s = coordinate(*radius) / core;
    return substitute(formula, [&](const Expr& part) -> std::optional<Expr> {
        if (part->op != Op::Divide || part->operands[1] != coordinate(*radius)) {
            return {};
        }
        const Expr& u = part->operands[0];
        if (u->op != Op::Field || !u->derivative.empty() || !grows_as_radius(problem, *radius, u->index)) {
            return {};
        }
        return (call(Op::Power, {s, 7}) * u / core + differentiate(u, {*radius})) / (call(Op::Power, {s, 8}) + 1);
    });
}

} // namespace

Expr with_axis_limits(const Problem& problem, const Expr& formula) {
    return with_core(problem, formula, narrow_core);
}

Expr with_axis_limits(const Problem& problem, const Expr& formula, const Place& place) {
    const auto is_off_axis = [&](const Place::Fixed& fixed) {
        return fixed.coordinate == VectorCalculus(problem).radius() &&
               value_of(fixed.value, problem.parameter_values()) > 0;
    };
    return with_core(problem, formula, std::ranges::any_of(place.fixed, is_off_axis) ? narrow_core : wide_core);
}

} // namespace pinnate
