#include "base/suggestion.hpp"
#include "expression/calculus.hpp"
#include "problem/reading/coordinate_system.hpp"
#include "problem/reading/draft.hpp"
#include "problem/shape.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

bool fixes(const Place& place, int index) {
    return std::ranges::count(place.fixed, index, &Place::Fixed::coordinate) > 0;
}

void read_fixed(Draft& draft, Parser& parser, Place& place) {
    const Syntax name = parser.name("a coordinate, as in 'at x = 0'");
    const int index = draft.formulas.coordinate_index(name);
    if (fixes(place, index)) {
        name.fail(fmt::format("'{}' is fixed twice. Write a condition for each place.", name.name));
    }
    if (!parser.accept("=")) {
        parser.fail("'='", " For a range, write 'where', as in 'at y = 0 where x < 0.5'.");
    }
    const Syntax position = parser.arithmetic();
    Expr value = draft.formulas.size(position);
    const double number = draft.formulas.value(value);
    const Interval range = draft.range_of(index);
    const Coordinate& axis = draft.problem.coordinates[index];
    // 0.3 is the end of [0, "3*0.1"].
    const auto rounds_to = [&](double end) { return number != end && std::abs(number - end) < 1e-12 * range.length(); };
    if (rounds_to(range.low) || rounds_to(range.high)) {
        value = rounds_to(range.low) ? axis.low : axis.high;
    } else if (number < range.low || number > range.high) {
        position.fail(fmt::format("{} = {} selects no point: '{}' runs from {} to {}.", axis.name, number, axis.name,
                                  range.low, range.high));
    }
    place.fixed.push_back({index, value});
}

void collect_names(const Shape& shape, std::vector<std::string>& names) {
    names.insert(names.end(), shape.names.begin(), shape.names.end());
    for (const Shape& part : shape.parts) {
        collect_names(part, names);
    }
}

void read_surface(Draft& draft, Parser& parser, Place& place) {
    const Syntax name = parser.name("'boundary', 'box' or the name of a shape");
    std::vector<std::string> known{"boundary", "box"};
    if (draft.problem.shape) {
        collect_names(*draft.problem.shape, known);
    }
    if (std::ranges::count(known, name.name) == 0) {
        const std::string near = did_you_mean(name.name, known);
        name.fail(fmt::format("Expected {}, but found '{}'.{}", listed(known), name.name,
                              near.empty() ? " Write one side as 'at x = 0'." : near));
    }
    [[maybe_unused]] const std::vector<int> space = draft.formulas.space_for(name);
    if (name.name == "boundary" || name.name == "box") {
        place.surface = name.name == "box" ? Place::Surface::Box : Place::Surface::Boundary;
    } else {
        place.surface = Place::Surface::Shape;
        place.shape = name.name;
    }
}

Expr read_where(Draft& draft, Parser& parser) {
    const Syntax syntax = parser.formula();
    if (parser.next_is("=")) {
        parser.fail("a comparison such as 'y < 0.5'", " Fix a coordinate with 'at'.");
    }
    const Expr test = draft.formulas.real(syntax);
    refuse_parts(test, {Op::Field, Op::Integral, Op::Normal, Op::Delta}, "'where'");
    constexpr std::uint64_t truths = bit_of(Op::Less) | bit_of(Op::LessEqual) | bit_of(Op::Equal) | bit_of(Op::And) |
                                     bit_of(Op::Or) | bit_of(Op::Not) | bit_of(Op::If) | bit_of(Op::Constant);
    if ((bit_of(test->op) & truths) == 0) {
        syntax.fail("Expected a comparison after 'where', such as y < 0.5.");
    }
    for (const Expr& leaf : find_all({&test, 1}, Op::Parameter)) {
        if (draft.problem.parameters[leaf->index].unknown) {
            syntax.fail("A place cannot depend on an unknown.");
        }
        draft.vocabulary.built_in.insert(leaf->index);
    }
    return expand(test);
}

// Where an integral runs, given the place of the formula that holds it.
Place place_of(const Draft& draft, const OpenIntegral& integral, Place place, bool among_pointwise) {
    const Problem& problem = draft.problem;
    const auto in_space = [&](int index) { return index != problem.time; };
    const bool names_space = std::ranges::any_of(integral.over, in_space);
    if (among_pointwise && names_space) { // the place is the formula's, and the integral crosses the domain
        place.surface = Place::Surface::None;
        place.where.reset();
    } else if (names_space && place.surface != Place::Surface::None) {
        throw InputError("To integrate over a boundary, leave the coordinates out: integral(e) on boundary.");
    }
    std::erase_if(place.fixed, [&](const Place::Fixed& fixed) {
        return among_pointwise && integral.over.contains(fixed.coordinate);
    });
    bool is_point = true;
    for (int index = 0; index < std::ssize(problem.coordinates); ++index) {
        const std::string& name = problem.coordinates[index].name;
        const bool is_fixed = fixes(place, index);
        if (is_fixed && integral.over.contains(index)) {
            throw InputError(fmt::format("'{}' is both integrated over and fixed by 'at'.", name));
        }
        if (!is_fixed && !integral.over.contains(index) && !(integral.over_space && in_space(index))) {
            throw InputError(fmt::format("This integral still varies with '{0}', which is not supported yet. Fix it "
                                         "with 'at {0} = ...', or integrate over it too.",
                                         name));
        }
        is_point = is_point && is_fixed;
    }
    const bool on_ends = place.surface != Place::Surface::None && problem.space().size() == 1;
    if (among_pointwise && integral.over_space && (is_point || on_ends)) {
        throw InputError("Is this integral over the place that follows, or across the domain? For the latter, name "
                         "its coordinate, as in integral(u, x).");
    }
    return place;
}

Expr add_integral(Draft& draft, const Expr& integrand, const Place& place) {
    constexpr int most_integrals = 256;
    std::vector<Integral>& integrals = draft.problem.integrals;
    const auto same = [&](const Integral& other) { return other.integrand == integrand && other.place == place; };
    const int index = static_cast<int>(std::ranges::find_if(integrals, same) - integrals.begin());
    if (index == most_integrals) {
        throw InputError(fmt::format("A problem is limited to {} integrals.", most_integrals));
    }
    if (index == std::ssize(integrals)) {
        integrals.push_back({integrand, place});
    }
    return Expr(Node{.op = Op::Integral, .index = index});
}

// Integrals carry the system's measure, which one over time alone must not.
Expr surplus_measure(const Draft& draft, const OpenIntegral& integral, const Place& place) {
    const VectorCalculus calculus(draft.problem);
    if (integral.over_space || integral.over.size() > 1 || *integral.over.begin() != draft.problem.time) {
        return 1;
    }
    Expr measure = 1;
    for (const Place::Fixed& fixed : place.fixed) {
        measure = measure * substitute(calculus.measure_along(fixed.coordinate), [&](const Expr& part) {
                      return part->op == Op::Coordinate ? std::optional(fixed.value) : std::nullopt;
                  });
    }
    if (draft.formulas.value(measure) == 0) {
        throw InputError("An integral over time on the axis is not supported yet. Move it a little off the axis.");
    }
    return measure;
}

} // namespace

Place read_place(Draft& draft, Parser& parser) {
    Place place;
    for (bool more = true; more;) {
        if (place.fixed.empty() && parser.accept("at")) {
            do {
                read_fixed(draft, parser, place);
            } while (parser.accept(","));
            if (parser.next_is("and") || parser.next_is("or")) {
                parser.fail("',' or the end",
                            " For one point write 'at x = 0, y = 0'; for two places, two conditions.");
            }
        } else if (place.surface == Place::Surface::None && parser.accept("on")) {
            read_surface(draft, parser, place);
        } else if (!place.where && parser.accept("where")) {
            place.where = read_where(draft, parser);
        } else {
            more = false;
        }
    }
    parser.expect_end();
    std::ranges::sort(place.fixed, {}, &Place::Fixed::coordinate);
    return place;
}

Expr place_integrals(Draft& draft, const Expr& expr, const Place& place) {
    return substitute(expr, [&](const Expr& part) -> std::optional<Expr> {
        if (part->op != Op::Integral) {
            return contains(part, Op::Integral) ? std::nullopt : std::optional(part);
        }
        if (!draft.vocabulary.declares_system && draft.vocabulary.index_of("r", Symbol::Kind::Coordinate)) {
            draft.note("Integrals take 'r' as a plain length. For a radius, give [domain] a system.");
        }
        const OpenIntegral& integral = draft.vocabulary.integrals[part->index];
        const Place over = place_of(draft, integral, place, is_pointwise(expr));
        const Expr surplus = surplus_measure(draft, integral, over);
        return add_integral(draft, integral.integrand, over) /
               (integral.is_mean ? add_integral(draft, 1, over) : surplus);
    });
}

} // namespace pinnate
