#include "language/reading/axis_limits.hpp"

#include "expression/calculus.hpp"
#include "problem/coordinate_system.hpp"

#include <algorithm>
#include <cmath>

// A radial displacement, or a potential round the axis, is odd in r: u = a r + b r^3 + .... Its hoop term is taken as
//
//     u/r = (r u + d^2 u_r)/(r^2 + d^2),
//
// which is u_r on the axis, and nowhere off by more than 2 b d^2. It also keeps a model's small error on the axis from
// being divided by zero.
namespace pinnate {
namespace {

// d, as a share of the largest radius.
constexpr double core_share = 1e-4;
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

} // namespace

Expr with_axis_limits(const Problem& problem, const Expr& formula) {
    const VectorCalculus calculus(problem);
    const std::optional<int> radius = calculus.radius();
    if (!radius || calculus.has_angle() || value_of(problem.coordinates[*radius].low, problem.parameter_values()) > 0) {
        return formula;
    }
    const Expr r = coordinate(*radius);
    const Expr core = core_share * problem.coordinates[*radius].high;
    return substitute(formula, [&](const Expr& part) -> std::optional<Expr> {
        if (part->op != Op::Divide || part->operands[1] != r) {
            return {};
        }
        const Expr& u = part->operands[0];
        if (u->op != Op::Field || !u->derivative.empty() || !grows_as_radius(problem, *radius, u->index)) {
            return {};
        }
        return (r * u + core * core * differentiate(u, {*radius})) / (r * r + core * core);
    });
}

} // namespace pinnate
