#include "expression/work_limit.hpp"
#include "geometry/geometry.hpp"
#include "language/reading/draft.hpp"
#include "language/reading/open_conditions.hpp"
#include "language/reading/queries.hpp"
#include "problem/units/named_units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

// Gives each condition that holds `elsewhere` its place. In a box it becomes an ordinary condition for each side, so
// that whatever recognises sides, such as the exact conditions and the classical solvers, needs to know nothing of it.
namespace pinnate {
namespace {

// A box with more sides, which only methods that sample can solve, keeps one condition for them all.
constexpr std::size_t most_listed_sides = 20;
// Points that look for what is left of a side.
constexpr std::size_t leftover_samples = 8;

// Where a place in a box holds one of its sides, as a test.
Expr test_on_side(const Place& place, const Geometry& geometry, const Geometry::Side& side) {
    const auto is_there = [&](const Place::Fixed& fixed) {
        return fixed.coordinate == side.coordinate &&
               std::abs(value_of(fixed.value, geometry.parameters) - side.value) <=
                   geometry.geometric_tolerances[side.coordinate];
    };
    return std::ranges::all_of(place.fixed, is_there) ? place.where.value_or(1) : 0;
}

// The same test, without the parts that are decided by the parameters alone.
Expr folded(const Expr& test, std::span<const double> parameters) {
    return substitute(test, [&](const Expr& part) -> std::optional<Expr> {
        WorkLimit::spend(1);
        if (!contains(part, Op::Coordinate)) {
            return value_of(part, parameters) != 0 ? 1 : 0;
        }
        if (part->op != Op::And && part->op != Op::Or) {
            return part->op == Op::Not ? std::nullopt : std::optional(part);
        }
        const Expr first = folded(part->operands[0], parameters);
        Expr second = folded(part->operands[1], parameters);
        const double neutral = part->op == Op::And ? 1 : 0;
        if (is_constant(first, neutral) || is_constant(second, 1 - neutral)) {
            return second;
        }
        return is_constant(second, neutral) || is_constant(first, 1 - neutral) ? first
                                                                               : call(part->op, {first, second});
    });
}

// Nothing if the whole side is taken.
std::optional<Place> rest_of_side(const Problem& problem, const Domain& domain, const Place& rest,
                                  const Geometry::Side& side) {
    const Coordinate& axis = problem.coordinates[side.coordinate];
    const Expr& end = side.outward < 0 ? axis.low : axis.high;
    const auto on_side = [&](const Expr& test) {
        const auto placed = [&](const Expr& part) {
            return part == coordinate(side.coordinate) ? std::optional(end) : std::nullopt;
        };
        return folded(substitute(test, placed), domain.geometry().parameters);
    };
    Place place{.fixed = {{side.coordinate, end}}};
    std::vector<Expr> tests{on_side(rest.where.value_or(1))};
    for (const Place& other : rest.excluded) {
        tests.push_back(call(Op::Not, {on_side(test_on_side(other, domain.geometry(), side))}));
    }
    for (const Expr& test : tests) {
        if (is_constant(test, 0)) {
            return {};
        }
        if (!is_constant(test, 1)) {
            place.where = place.where ? call(Op::And, {*place.where, test}) : test;
        }
    }
    Random random(1);
    return !place.where || domain.sample(place, leftover_samples, random).size() > 0 ? std::optional(place)
                                                                                     : std::nullopt;
}

std::vector<Constraint> as_ordinary(const Problem& problem, const Domain& domain, const Constraint& open) {
    const std::vector<Geometry::Side>& sides = domain.geometry().sides;
    if (open.place.excluded.empty() || domain.has_shape() || sides.size() > most_listed_sides) {
        return {open};
    }
    std::vector<Constraint> conditions;
    for (const Geometry::Side& side : sides) {
        if (const std::optional<Place> place = rest_of_side(problem, domain, open.place, side)) {
            Constraint& condition = conditions.emplace_back(open);
            condition.place = *place;
            condition.text += fmt::format(" (at {} = {})", problem.coordinates[side.coordinate].name,
                                          end_text(problem, side.coordinate, place->fixed[0].value));
        }
    }
    if (conditions.empty()) {
        throw InputError(fmt::format("'{}' selects no point of the domain, since other conditions on the same field "
                                     "take all of the boundary.",
                                     open.text),
                         open.location);
    }
    return conditions;
}

} // namespace

void place_open_conditions(Draft& draft) {
    if (draft.elsewhere.empty()) {
        return;
    }
    Problem& problem = draft.problem;
    const Domain domain(problem);
    exclude_other_conditions(draft, domain);
    for (const OpenCondition& open : draft.elsewhere) {
        std::ranges::move(as_ordinary(problem, domain, open.constraint), std::back_inserter(problem.conditions));
    }
}

Place rest_of(const Draft& draft, Place boundary) {
    if (draft.elsewhere.empty()) {
        throw InputError(
            "A quantity's 'elsewhere' is the place of the condition that holds elsewhere, and there is none.");
    }
    const Place& first = draft.elsewhere.front().constraint.place;
    const auto agrees = [&](const OpenCondition& open) {
        const Place& place = open.constraint.place;
        return place.where == first.where && std::ranges::is_permutation(place.excluded, first.excluded);
    };
    if (!std::ranges::all_of(draft.elsewhere, agrees)) {
        throw InputError("The conditions that hold 'elsewhere' do so in different places, so which is meant? Name the "
                         "quantity's place with 'at' or 'on'.");
    }
    if (first.where) {
        boundary.where = boundary.where ? call(Op::And, {*first.where, *boundary.where}) : first.where;
    }
    boundary.excluded = first.excluded;
    return boundary;
}

} // namespace pinnate
