#include "train/exact_conditions.hpp"

#include "expression/calculus.hpp"
#include "expression/tape.hpp"
#include "train/architecture.hpp"

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

struct Side {
    int axis;
    bool high;
    Expr position;
    Expr value;
    const Constraint* condition;
};

Expr on_side(const Expr& formula, const Side& side) {
    return substitute(formula, [&](const Expr& part) {
        return part == coordinate(side.axis) ? std::optional(side.position) : std::nullopt;
    });
}

// The value that a condition gives the field, if that is all it does.
std::optional<Expr> fixed_value(const Expr& residual, const Expr& leaf) {
    if (find_all({&residual, 1}, Op::Field) != std::vector{leaf} || !is_linear_in_fields(residual) ||
        contains(residual, Op::Integral) || contains(residual, Op::Normal)) {
        return {};
    }
    const Expr rest =
        substitute(residual, [&](const Expr& part) { return part == leaf ? std::optional(Expr(0)) : std::nullopt; });
    return -rest / partial(residual, leaf);
}

bool covers(const Setup& setup, const Place& place, const Side& side) {
    const std::vector<double> parameters = setup.problem.parameter_values();
    if (place.where || setup.problem.coordinates[side.axis].periodic) {
        return false;
    }
    if (place.surface == Place::Surface::None) {
        return place.fixed.size() == 1 && place.fixed[0].coordinate == side.axis &&
               value_of(place.fixed[0].value, parameters) == value_of(side.position, parameters);
    }
    if (!place.fixed.empty() || setup.problem.shape || side.axis == setup.problem.time) {
        return false;
    }
    const bool axis_of_symmetry = setup.problem.system != CoordinateSystem::Cartesian &&
                                  setup.problem.coordinates[side.axis].name == "r" &&
                                  value_of(side.position, parameters) == 0;
    return !axis_of_symmetry;
}

std::vector<Side> fixed_sides(const Setup& setup, const Window& window, const Expr& leaf) {
    std::vector<Side> sides;
    for (int axis = 0; axis < std::ssize(window.box); ++axis) {
        const Coordinate& range = setup.problem.coordinates[axis];
        for (const bool high : {false, true}) {
            const Interval whole = setup.domain.box()[axis];
            const bool in_window = high ? window.box[axis].high == whole.high : window.box[axis].low == whole.low;
            for (const Constraint& condition : setup.problem.conditions) {
                Side side{axis, high, high ? range.high : range.low, 0, &condition};
                if (const auto value = fixed_value(condition.residual, leaf);
                    in_window && value && covers(setup, condition.place, side)) {
                    side.value = on_side(*value, side);
                    sides.push_back(side);
                    break;
                }
            }
        }
    }
    return sides;
}

void require_match(const Setup& setup, const Window& window, const Expr& blend, const Side& side, double spread) {
    Random random(1);
    const Expr gap = on_side(blend, side) - side.value;
    const Points probes = setup.domain.sample(Place{}, 64, random, window.box);
    const Columns gaps = evaluate({&gap, 1}, probes, setup.problem.parameter_values());
    if (!std::ranges::all_of(gaps[0], [spread](double each) { return std::abs(each) < 1e-9 * spread; })) {
        throw InputError("This condition clashes with another at a corner, so the two cannot both be exact. Remove "
                         "exact_conditions from [training].",
                         side.condition->location);
    }
}

} // namespace

// Gordon's transfinite interpolation, one side at a time.
Expr with_exact_conditions(const Setup& setup, const Window& window, int field_index, const Expr& varying) {
    const std::vector<Side> sides = fixed_sides(setup, window, field({field_index}));
    Expr blend = setup.scales[field_index].centre;
    Expr vanishing = 1;
    for (const Side& side : sides) {
        const Expr unit = unit_coordinate(setup, window.box, side.axis);
        const Expr distance = side.high ? 1 - unit : 1 + unit;
        const bool paired = std::ranges::count(sides, side.axis, &Side::axis) > 1;
        blend = blend + (paired ? 1 - distance / 2 : Expr(1)) * (side.value - on_side(blend, side));
        vanishing = vanishing * distance;
    }
    for (const Side& side : sides) {
        require_match(setup, window, blend, side, setup.scales[field_index].spread);
    }
    return blend + vanishing * varying;
}

} // namespace pinnate
