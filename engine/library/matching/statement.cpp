#include "library/matching/statement.hpp"

#include "base/scatter.hpp"
#include "expression/calculus.hpp"
#include "expression/tape.hpp"
#include "library/matching/widening.hpp"
#include "problem/coordinate_system.hpp"
#include "problem/shape.hpp"

#include <algorithm>
#include <cmath>

namespace pinnate::matching {
namespace {

constexpr double at_end_tolerance = 1e-12;   // of a range's length
constexpr double axis_measure_share = 1e-10; // a side with less of the middle's measure is an axis of symmetry

// A shape's sizes take the slots from first_size on.
enum Slot : int { residual_slot, where_slot, low_end, high_end, inside, first_size };

// In more space coordinates than this, a boundary is not split into its sides.
constexpr std::size_t most_space_for_sides = 10;

struct Primitive {
    std::string role; // the same for primitives that can change places in the shape
    std::vector<Item> sizes;
    std::vector<std::string> names;
    bool is_box = false;
};

// A part of a place: one side of the box, one primitive's surface, or the place itself.
struct Spot {
    std::string surface;
    std::vector<Item> items;
    std::optional<Expr> where;
};

class Stater {
public:
    explicit Stater(const Problem& problem)
        : m_problem(problem), m_values(problem.parameter_values()), m_space(problem.space()) {
        if (problem.shape) {
            collect(*problem.shape, false, true, {}, {});
        }
    }

    Statement run() && {
        add_domain();
        for (const Constraint& equation : m_problem.equations) {
            Clause clause{Subject::Equation};
            add_formula(clause, residual_slot, without_integrals(equation.written), false);
            m_statement.clauses.push_back(std::move(clause));
        }
        for (const Constraint& condition : m_problem.conditions) {
            add_condition(condition);
        }
        for (int index = 0; index < std::ssize(m_problem.fields); ++index) {
            add_field(index);
        }
        return std::move(m_statement);
    }

private:
    // Cuts become intersections with complements, and runs of one operation are flattened.
    void collect(const Shape& shape, bool negated, bool intersecting, std::string path,
                 std::vector<std::string> names) {
        names.insert(names.end(), shape.names.begin(), shape.names.end());
        if (shape.parts.empty()) {
            Primitive primitive{path + (negated ? "-" : "+"), {}, std::move(names), shape.kind == Shape::Kind::Box};
            primitive.role += std::to_string(static_cast<int>(shape.kind));
            const std::size_t by_coordinate = shape.sizes.size() - shape.sizes.size() % m_space.size();
            for (std::size_t index = 0; index < shape.sizes.size(); ++index) {
                primitive.sizes.push_back({first_size + static_cast<int>(index / m_space.size()),
                                           index < by_coordinate ? m_space[index % m_space.size()] : -1,
                                           shape.sizes[index]});
            }
            if (shape.kind == Shape::Kind::Contour || shape.kind == Shape::Kind::Solid) {
                primitive.sizes = unturned_items();
                restate_whole(shape, primitive.role, primitive.sizes);
            }
            m_primitives.push_back(std::move(primitive));
            return;
        }
        const bool intersects = (shape.kind != Shape::Kind::Union) != negated;
        if (intersects != intersecting) {
            path += "(" + std::to_string(++m_groups);
        }
        collect(shape.parts[0], negated, intersects, path, names);
        collect(shape.parts[1], negated != (shape.kind == Shape::Kind::Difference), intersects, path, names);
    }

    // These match only while the coordinates in space keep their order.
    [[nodiscard]] std::vector<Item> unturned_items() const {
        std::vector<Item> items;
        items.reserve(m_space.size());
        for (const int index : m_space) {
            items.push_back({first_size + static_cast<int>(items.size()), index, 0});
        }
        return items;
    }

    // What comes from a file, and has thousands of numbers, is matched by a hash of them.
    static void restate_whole(const Shape& shape, std::string& role, std::vector<Item>& items) {
        std::size_t hash = shape.fingerprint;
        const auto mix = [&](std::size_t more) { hash = hash * 1'000'003 + more; };
        std::ranges::for_each(shape.selected, mix);
        const bool is_fixed = find_all(shape.sizes, Op::Parameter).empty();
        for (const Expr& size : shape.sizes) {
            is_fixed ? mix(size.hash()) : items.push_back({first_size + static_cast<int>(items.size()), -1, size});
        }
        role += '#' + std::to_string(hash);
    }

    [[nodiscard]] Spot spot_of(const NamedSide& side) const {
        Spot spot{"side", unturned_items()};
        for (const std::vector<Expr>& point : side.near) {
            for (const Expr& value : point) {
                spot.items.push_back({first_size + static_cast<int>(spot.items.size()), -1, value});
            }
        }
        std::ranges::for_each(side.pieces, [&](const Shape& piece) { restate_whole(piece, spot.surface, spot.items); });
        return spot;
    }

    void add_domain() {
        for (int index = 0; index < std::ssize(m_problem.coordinates); ++index) {
            const Coordinate& each = m_problem.coordinates[index];
            m_statement.clauses.push_back({Subject::Domain,
                                           each.periodic ? "period" : "range",
                                           -1,
                                           {{low_end, index, each.low}, {high_end, index, each.high}}});
        }
        for (const Primitive& primitive : m_primitives) {
            // Every shape is clipped to the box anyway.
            if (!primitive.is_box || !primitive.role.starts_with('+')) {
                m_statement.clauses.push_back({Subject::Domain, primitive.role, -1, primitive.sizes});
            }
        }
    }

    void add_field(int index) {
        const Field& each = m_problem.fields[index];
        if (each.unknown) {
            Clause clause{Subject::Equation, "unknown", index};
            for (const int coordinate : each.of) {
                clause.items.push_back({inside, coordinate});
            }
            m_statement.clauses.push_back(std::move(clause));
        }
        if (each.guess) {
            Clause clause{Subject::Guess, "guess", index};
            add_formula(clause, inside, *each.guess, false);
            m_statement.clauses.push_back(std::move(clause));
        }
    }

    void add_condition(const Constraint& condition) {
        for (const Spot& spot : spots_of(condition.place)) {
            Clause clause{Subject::Condition, spot.surface, -1, spot.items};
            add_formula(clause, residual_slot, without_integrals(on(spot, condition.residual)), !spot.surface.empty());
            if (spot.where) {
                add_formula(clause, where_slot, *spot.where, !spot.surface.empty());
            }
            m_statement.clauses.push_back(std::move(clause));
        }
    }

    static void add_formula(Clause& clause, int slot, const Expr& written, bool ties_matter) {
        const Widened widened = widen(written, ties_matter);
        clause.items.push_back({slot, -1, expand(written), widened.formula, slot == residual_slot});
        clause.arguments.insert(clause.arguments.end(), widened.arguments.begin(), widened.arguments.end());
    }

    [[nodiscard]] Item fixing(int index, const Expr& value) const {
        const Coordinate& axis = m_problem.coordinates[index];
        const Interval range{value_of(axis.low, m_values), value_of(axis.high, m_values)};
        const auto is_at = [&](double end) {
            return std::abs(value_of(value, m_values) - end) <= at_end_tolerance * range.length();
        };
        return {is_at(range.low) ? low_end : is_at(range.high) ? high_end : inside, index, value};
    }

    [[nodiscard]] std::vector<Item> sides() const {
        const VectorCalculus calculus(m_problem);
        std::vector<Item> found;
        for (const int index : m_space) {
            const Coordinate& axis = m_problem.coordinates[index];
            const auto measure_at = [&](const Expr& position) {
                const auto placed = [&](const Expr& part) {
                    return part->op == Op::Coordinate ? std::optional(position) : std::nullopt;
                };
                return std::abs(value_of(substitute(calculus.measure_along(index), placed), m_values));
            };
            for (const Item& side : {Item{low_end, index, axis.low}, Item{high_end, index, axis.high}}) {
                if (!axis.periodic &&
                    measure_at(side.plain) > axis_measure_share * measure_at((axis.low + axis.high) / 2)) {
                    found.push_back(side);
                }
            }
        }
        return found;
    }

    [[nodiscard]] std::vector<Spot> surfaces_of(const Place& place) const {
        if (place.surface == Place::Surface::None) {
            return {Spot{}};
        }
        if (place.surface == Place::Surface::Shape) {
            const std::vector<NamedSide>& named = m_problem.shape->sides;
            if (const auto side = std::ranges::find(named, place.shape, &NamedSide::name); side != named.end()) {
                return {spot_of(*side)};
            }
        }
        bool has_box = place.surface != Place::Surface::Shape;
        std::vector<Spot> spots;
        for (const Primitive& primitive : m_primitives) {
            const bool named =
                place.surface == Place::Surface::Shape && std::ranges::count(primitive.names, place.shape) > 0;
            has_box = has_box || (named && primitive.is_box);
            if (!primitive.is_box && (named || place.surface == Place::Surface::Boundary)) {
                spots.push_back({primitive.role, primitive.sizes});
            }
        }
        const auto in_space = [&](const Place::Fixed& fixed) { return fixed.coordinate != m_problem.time; };
        if (has_box && (m_space.size() > most_space_for_sides || std::ranges::any_of(place.fixed, in_space))) {
            spots.push_back({"box"});
        } else if (has_box) {
            std::ranges::transform(sides(), std::back_inserter(spots),
                                   [](const Item& side) { return Spot{"", {side}}; });
        }
        return spots;
    }

    // Where an excluded place takes a spot of the whole boundary, as a test.
    [[nodiscard]] Expr taken_by(const Place& other, const Spot& spot) const {
        const auto is_same = [&](const Spot& own) {
            return own.surface == spot.surface &&
                   std::ranges::equal(own.items, spot.items, [](const Item& a, const Item& b) {
                       return a.slot == b.slot && a.coordinate == b.coordinate && a.plain == b.plain;
                   });
        };
        if (other.surface != Place::Surface::None &&
            std::ranges::none_of(surfaces_of({.surface = other.surface, .shape = other.shape}), is_same)) {
            return 0;
        }
        if (other.fixed.empty()) {
            return other.where.value_or(1);
        }
        const auto& [index, value] = other.fixed.front();
        if (spot.surface.empty()) {
            const bool is_there = spot.items[0].coordinate == index && spot.items[0].slot == fixing(index, value).slot;
            return is_there ? other.where.value_or(1) : 0;
        }
        const Expr there = call(Op::Equal, {coordinate(index), value});
        return other.where ? call(Op::And, {there, *other.where}) : there;
    }

    [[nodiscard]] Expr test_of(const Place& place, const Spot& spot) const {
        Expr test = place.where.value_or(1);
        for (const Place& other : place.excluded) {
            const Expr left = call(Op::Not, {taken_by(other, spot)});
            if (is_constant(left, 0)) {
                return 0;
            }
            if (!is_constant(left, 1)) {
                test = is_constant(test, 1) ? left : call(Op::And, {test, left});
            }
        }
        return test;
    }

    std::vector<Spot> spots_of(const Place& place) {
        std::vector<Spot> spots;
        for (Spot& spot : surfaces_of(place)) {
            for (const Place::Fixed& fixed : place.fixed) {
                spot.items.push_back(fixing(fixed.coordinate, fixed.value));
            }
            const Expr where = on(spot, test_of(place, spot));
            if (varies(where)) {
                spot.where = where;
            } else {
                const Expr test = substitute(where, [](const Expr& part) {
                    return part->op == Op::Input ? std::optional(Expr(1)) : std::nullopt;
                });
                const bool holds = value_of(test, m_values) != 0;
                if (test->op != Op::Constant) {
                    m_statement.assumptions.push_back(holds ? test : call(Op::Not, {test}));
                }
                if (!holds) {
                    continue;
                }
            }
            spots.push_back(std::move(spot));
        }
        return spots;
    }

    // The formula with what the spot fixes filled in. Input 0 is sampled as 1: it keeps sin(pi*x) at x = 1 from folding
    // into a tiny number that no longer shows that it is only rounding.
    [[nodiscard]] Expr on(const Spot& spot, const Expr& formula) const {
        std::map<int, Expr> fixed;
        std::vector<const Item*> in_space;
        for (const Item& item : spot.items) {
            if (item.slot < first_size) {
                fixed[item.coordinate] = item.plain * input(0);
                if (item.coordinate != m_problem.time) {
                    in_space.push_back(&item);
                }
            }
        }
        const bool is_side = spot.surface.empty() && in_space.size() == 1 && in_space[0]->slot != inside;
        return substitute(formula, [&](const Expr& part) -> std::optional<Expr> {
            if (part->op == Op::Coordinate && part->site == 0 && fixed.contains(part->index)) {
                return fixed.at(part->index);
            }
            if (part->op == Op::Normal && is_side) {
                return part->index != in_space[0]->coordinate ? 0 : in_space[0]->slot == low_end ? -1 : 1;
            }
            return contains(part, Op::Coordinate) || contains(part, Op::Normal) ? std::nullopt : std::optional(part);
        });
    }

    // A quadrature rule of two points, at sites of their own, with weights that tell its place from any other.
    Expr integral_stand_in(const Integral& integral) {
        constexpr int sites = 8;
        std::vector<Expr> terms;
        for (const Spot& spot : spots_of(integral.place)) {
            const Expr integrand = without_integrals(on(spot, integral.integrand)) * spot.where.value_or(1);
            for (const int point : {1, 2}) {
                const std::uint64_t key = mixed(std::hash<std::string>()(spot.surface), point);
                Expr weight = 1 + scatter(key);
                for (const Item& item : spot.items) {
                    const Expr mark = item.coordinate < 0 ? 1 : coordinate(item.coordinate, -1 - item.slot);
                    weight = weight + mark * (scatter(key, 1 + item.slot) + item.plain);
                }
                for (const int kept : integral.kept) {
                    weight = weight + coordinate(kept, -1);
                }
                terms.push_back(weight * substitute(integrand, [&](const Expr& part) -> std::optional<Expr> {
                                    if (!part->operands.empty() || !varies(part)) {
                                        return {};
                                    }
                                    Node moved = *part;
                                    moved.site += sites * point;
                                    return Expr(std::move(moved));
                                }));
            }
        }
        return sum(terms);
    }

    Expr without_integrals(const Expr& formula) {
        return substitute(formula, [this](const Expr& part) -> std::optional<Expr> {
            if (part->op == Op::Integral) {
                return integral_stand_in(m_problem.integrals[part->index]);
            }
            return contains(part, Op::Integral) ? std::nullopt : std::optional(part);
        });
    }

    const Problem& m_problem;
    std::vector<double> m_values;
    std::vector<int> m_space;
    std::vector<Primitive> m_primitives;
    int m_groups = 0;
    Statement m_statement;
};

Expr without_absent_terms(const Problem& problem, const Expr& formula) {
    return substitute(formula, [&](const Expr& part) -> std::optional<Expr> {
        if (part->op == Op::Parameter && problem.parameters[part->index].value == 0) {
            return 0;
        }
        return contains(part, Op::Parameter) ? std::nullopt : std::optional(part);
    });
}

} // namespace

Statement state(const Problem& problem, bool drop_absent) {
    Statement statement = Stater(problem).run();
    std::vector<Expr> all;
    for (Clause& clause : statement.clauses) {
        for (const Item& item : clause.items) {
            all.push_back(item.widened);
            if (item.scaled) {
                const Expr present = drop_absent ? without_absent_terms(problem, item.widened) : item.widened;
                std::ranges::transform(find_all({&present, 1}, Op::Field), std::back_inserter(clause.jets), jet_of);
            }
        }
        std::ranges::sort(clause.jets);
    }
    statement.parameters = parameters_in(all);
    return statement;
}

std::vector<int> parameters_in(std::span<const Expr> exprs) {
    std::vector<int> indices;
    for (const Expr& leaf : find_all(exprs, Op::Parameter)) {
        indices.push_back(leaf->index);
    }
    std::ranges::sort(indices);
    return indices;
}

} // namespace pinnate::matching
