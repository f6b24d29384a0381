#include "language/reading/variation.hpp"

#include "analysis/posedness/examination.hpp"
#include "expression/calculus.hpp"
#include "problem/coordinate_system.hpp"
#include "problem/shape.hpp"
#include "problem/units/named_units.hpp"

#include <fmt/core.h>

#include <algorithm>

// Stationarity of the energy (integral of W(u, u_c, u_cc) over the domain) + (integral of B over the boundary):
//   dW/du - div(F) = 0,   F_c = dW/du_c - d/dc (dW/du_cc)      (Euler-Lagrange),
//   F . n + dB/du = 0          where u is free on the boundary   (natural condition),
//   n dW/du_xx + dB/du_x = 0   where the slope u_x is free, as at the end of a beam.
// Source: Gelfand and Fomin, Calculus of Variations, 1963.
namespace pinnate {
namespace {

// Points that show which conditions cover the whole boundary or a primitive, and one part of it.
constexpr std::size_t boundary_sample_count = 256;
constexpr std::size_t boundary_part_sample_count = 64;

// The slope of abs(a)^p, max(a, 0)^p or min(a, 0)^p by a, and a itself. Nothing for any other formula.
std::optional<std::pair<Expr, Expr>> slope_of_smoothed_kink(const Expr& part) {
    if (part->op != Op::Power || part->operands[1]->op != Op::Constant || part->operands[1]->value < 2) {
        return {};
    }
    const Expr& kink = part->operands[0];
    const double power = part->operands[1]->value;
    const auto slope = [power](const Expr& base) { return power * call(Op::Power, {base, power - 1}); };
    if (kink->op == Op::Abs) {
        const Expr& inner = kink->operands[0];
        return std::pair(slope(call(Op::Max, {inner, 0})) - slope(call(Op::Max, {-inner, 0})), inner);
    }
    for (std::size_t side = 0; (kink->op == Op::Max || kink->op == Op::Min) && side < 2; ++side) {
        if (is_constant(kink->operands[side], 0)) {
            return std::pair(slope(kink), kink->operands[1 - side]);
        }
    }
    return {};
}

// Like partial(), but the slope of a power such as max(u_x, 0)^2 is written without a step, as it has none. A step
// could not be differentiated again.
Expr slope_by(const Expr& density, const Expr& leaf) {
    std::vector<Expr> powers;
    const Expr outer = substitute(density, [&](const Expr& part) -> std::optional<Expr> {
        if (!contains(part, Op::Field) || !slope_of_smoothed_kink(part)) {
            return {};
        }
        powers.push_back(part);
        return input(static_cast<int>(powers.size()) - 1);
    });
    Expr slope = partial(outer, leaf);
    for (int index = 0; index < std::ssize(powers); ++index) {
        const auto [by_inner, inner] = *slope_of_smoothed_kink(powers[index]);
        slope = slope + partial(outer, input(index)) * by_inner * slope_by(inner, leaf);
    }
    return substitute(slope, [&](const Expr& part) {
        return part->op == Op::Input ? std::optional(powers[part->index]) : std::nullopt;
    });
}

// What multiplies the variation of a field, or with `order` 1 of its slope, on a surface across `axis`.
Expr flux(const Expr& density, int field_index, int axis, int order) {
    const Expr moment = slope_by(density, field({field_index, {axis, axis}}));
    return order == 1 ? moment : slope_by(density, field({field_index, {axis}})) - diff(moment, axis);
}

// A stretch of the boundary.
struct Part {
    Place place;
    std::string words;
    Points points;
};

// Gives each primitive a name that no file can use, so that its part of the boundary can be a Place.
void name_primitives(Shape& shape, std::vector<std::string>& names) {
    if (shape.parts.empty() && shape.kind != Shape::Kind::Box) {
        shape.names.push_back(names.emplace_back(fmt::format("primitive {}", names.size() + 1)));
    }
    for (Shape& part : shape.parts) {
        name_primitives(part, names);
    }
}

std::vector<std::string> name_primitives(Problem& problem) {
    std::vector<std::string> names;
    if (problem.shape) {
        auto named = std::make_shared<Shape>(*problem.shape);
        name_primitives(*named, names);
        problem.shape = std::move(named);
    }
    return names;
}

Expr either(const std::optional<Expr>& earlier, const Expr& test) {
    return earlier ? call(Op::Or, {*earlier, test}) : test;
}

class NaturalConditions {
public:
    NaturalConditions(Problem& problem, const Expr& density, const std::vector<EnergyTerm>& on_boundary,
                      const Location& location)
        : m_problem(problem), m_density(density), m_terms(on_boundary), m_location(location),
          m_primitives(name_primitives(problem)), m_examination(problem, location) {}

    std::vector<Constraint> find() && {
        const Place boundary{.surface = Place::Surface::Boundary};
        const Part whole{boundary, "on boundary", m_examination.sample(boundary, boundary_sample_count)};
        for (int index = 0; whole.points.size() > 0 && index < m_examination.known_fields; ++index) {
            for (int order = 0; order < order_in_density(m_density, index); ++order) {
                if (!add(whole, index, order)) {
                    add_by_parts(index, order);
                }
            }
        }
        return std::move(m_conditions);
    }

private:
    void add_by_parts(int field_index, int order) {
        if (m_parts.empty()) {
            divide_boundary();
        }
        for (const Part& part : m_parts) {
            if (!add(part, field_index, order)) {
                m_examination.refuse("A condition or a term of the energy covers only some of a side or of a shape's "
                                     "boundary. Say which with 'where', as in 'on boundary where x < 0.5'.");
            }
        }
    }

    // The named sides that the problem uses come first, and all later parts leave them out.
    void divide_boundary() {
        for (const NamedSide& side : m_problem.shape ? m_problem.shape->sides : std::span<const NamedSide>()) {
            const auto is_on_it = [&](const auto& each) { return each.place.shape == side.name; };
            if (!side.name.empty() &&
                (std::ranges::any_of(m_problem.conditions, is_on_it) || std::ranges::any_of(m_terms, is_on_it))) {
                const Place place{.surface = Place::Surface::Shape, .shape = side.name};
                add_part(place, "on " + side.name);
                m_named_sides.push_back(place);
            }
        }
        for (const int axis : m_problem.space()) {
            const Coordinate& range = m_problem.coordinates[axis];
            for (const Expr& end : {range.low, range.high}) {
                add_part({.fixed = {{axis, end}}},
                         fmt::format("at {} = {}", range.name, end_text(m_problem, axis, end)));
            }
        }
        for (const std::string& name : m_primitives) {
            add_part(off_the_sides({.surface = Place::Surface::Shape, .shape = name}), "on the shape's " + name);
        }
    }

    // Where a primitive runs along a side of the box, the boundary counts as that side's.
    [[nodiscard]] Place off_the_sides(Place place) const {
        const Points points = m_examination.sample(place, boundary_sample_count);
        for (const int axis : m_problem.space()) {
            const Coordinate& range = m_problem.coordinates[axis];
            for (const Expr& end : {range.low, range.high}) {
                if (covers({.fixed = {{axis, end}}}, points) == false) {
                    continue;
                }
                const Expr depth = end == range.high ? end - coordinate(axis) : coordinate(axis) - end;
                const Expr inside = call(Op::Less, {0, depth});
                place.where = place.where ? call(Op::And, {*place.where, inside}) : inside;
            }
        }
        return place;
    }

    // An axis, a periodic side and a primitive that the shape hides are no boundary.
    void add_part(Place place, std::string words) {
        place.excluded = m_named_sides;
        Points points = m_examination.sample(place, boundary_part_sample_count);
        const bool periodic = !place.fixed.empty() && m_problem.coordinates[place.fixed[0].coordinate].periodic;
        if (!periodic && points.size() > 0 && covers({.surface = Place::Surface::Boundary}, points) == true) {
            m_parts.push_back({std::move(place), std::move(words), std::move(points)});
        }
    }

    // Whether the place, ignoring its `where`, holds all of the points or none. Nothing if it holds only some.
    [[nodiscard]] std::optional<bool> covers(Place place, const Points& points) const {
        place.where.reset();
        const auto count = std::ranges::count(m_examination.lie_on(place, points), true);
        return count == 0 || count == std::ssize(points) ? std::optional(count > 0) : std::nullopt;
    }

    [[nodiscard]] Expr outward(const Part& part, int axis) const {
        if (part.place.fixed.empty()) {
            return normal(axis);
        }
        const Place::Fixed& side = part.place.fixed[0];
        return side.coordinate != axis ? 0 : side.value == m_problem.coordinates[axis].high ? 1 : -1;
    }

    // Adds the part's natural condition. False, with nothing added, if a condition or a term covers only some of it.
    bool add(const Part& part, int field_index, int order) {
        const Expr leaf = field({field_index, Derivative(order, 0)});
        std::optional<Expr> fixed_where;
        bool divided = false;
        for (const Constraint& condition : m_problem.conditions) {
            if (is_constant(partial(condition.residual, leaf), 0)) {
                continue;
            }
            const std::optional<bool> covered = covers(condition.place, part.points);
            if (covered == true && !condition.place.where) {
                return true;
            }
            divided = divided || !covered;
            fixed_where = covered == true ? either(fixed_where, *condition.place.where) : fixed_where;
        }
        std::vector<Expr> forces;
        for (const int axis : m_problem.space()) {
            forces.push_back(outward(part, axis) * flux(m_density, field_index, axis, order));
        }
        for (const auto& [density, place] : m_terms) {
            const Expr force = slope_by(density, leaf);
            const std::optional<bool> covered = is_constant(force, 0) ? false : covers(place, part.points);
            divided = divided || !covered;
            forces.push_back(covered == true ? if_else(place.where.value_or(1), force, 0) : 0);
        }
        if (!divided) {
            add_condition(part, sum(forces), fixed_where);
        }
        return !divided;
    }

    void add_condition(const Part& part, const Expr& force, const std::optional<Expr>& fixed_where) {
        Place place = part.place;
        if (fixed_where) {
            const Expr free = call(Op::Not, {*fixed_where});
            place.where = place.where ? call(Op::And, {*place.where, free}) : free;
        }
        if (is_constant(force, 0) || m_examination.sample(place).size() == 0) {
            return;
        }
        if (!contains(force, Op::Field)) {
            m_examination.refuse(fmt::format("The energy has no minimum: nothing resists the load {}.", part.words));
        }
        const std::string text = fmt::format("{} = 0 {}{} (natural)", print(m_problem, force), part.words,
                                             fixed_where ? " where not " + print(m_problem, *fixed_where) : "");
        m_conditions.push_back({expand(force), 0, place, text, m_location});
    }

    const Problem& m_problem;
    const Expr& m_density;
    const std::vector<EnergyTerm>& m_terms;
    const Location& m_location;
    std::vector<std::string> m_primitives;
    Examination m_examination;
    std::vector<Part> m_parts;
    std::vector<Place> m_named_sides;
    std::vector<Constraint> m_conditions;
};

} // namespace

int order_in_density(const Expr& density, int field) {
    int order = -1;
    for (const Expr& leaf : find_all({&density, 1}, Op::Field)) {
        order = leaf->index == field ? std::max(order, static_cast<int>(leaf->derivative.size())) : order;
    }
    return order;
}

Expr euler_lagrange(const Problem& problem, const Expr& density, int field_index) {
    const VectorCalculus calculus(problem);
    const std::vector<int> space = problem.space();
    std::vector<Expr> components;
    for (std::size_t index = 0; index < space.size(); ++index) {
        const Expr along = flux(density, field_index, space[index], 0);
        // divergence() takes components by length, which along an angle is not the coordinate.
        components.push_back(calculus.has_angle() ? along / expand(calculus.gradient(coordinate(space[index]))[index])
                                                  : along);
    }
    return slope_by(density, field({field_index})) - calculus.divergence(components);
}

std::vector<Constraint> natural_conditions(Problem& problem, const Expr& density,
                                           const std::vector<EnergyTerm>& on_boundary, const Location& location) {
    return NaturalConditions(problem, density, on_boundary, location).find();
}

} // namespace pinnate
