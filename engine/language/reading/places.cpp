#include "base/suggestion.hpp"
#include "expression/calculus.hpp"
#include "language/limits/limits.hpp"
#include "language/reading/draft.hpp"
#include "language/reading/queries.hpp"
#include "problem/shape.hpp"
#include "problem/units/named_units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

// A position within this share of a range from its end is that end.
constexpr double range_end_rounding = 1e-12;

void read_fixed(Draft& draft, Parser& parser, Place& place) {
    const Syntax name = parser.name("a coordinate, as in 'at x = 0'");
    const int index = draft.formulas.coordinate_index(name);
    if (is_fixed_by(place, index)) {
        name.fail(fmt::format("'{}' is fixed twice. Write a condition for each place.", name.name));
    }
    if (!parser.accept("=")) {
        parser.fail("'='", " For a range, write 'where', as in 'at y = 0 where x < 0.5'.");
    }
    const Syntax position = parser.arithmetic();
    Expr value = draft.formulas.size(position);
    const double number = draft.formulas.value(value);
    reach_beyond(draft, index, value);
    const Interval range = draft.range_of(index);
    const Coordinate& axis = draft.problem.coordinates[index];
    // 0.3 is the end of [0, "3*0.1"].
    const auto rounds_to = [&](double end) {
        return number != end && std::abs(number - end) < range_end_rounding * range.length();
    };
    if (rounds_to(range.low) || rounds_to(range.high)) {
        value = rounds_to(range.low) ? axis.low : axis.high;
    } else if (number < range.low || number > range.high) {
        const auto text = [&](double along) { return position_text(draft.problem, index, along); };
        position.fail(fmt::format("{} = {} selects no point: '{}' runs from {} to {}.", axis.name, text(number),
                                  axis.name, text(range.low), text(range.high)));
    }
    place.fixed.push_back({index, value});
}

void collect_names(const Shape& shape, std::vector<std::string>& names) {
    names.insert(names.end(), shape.names.begin(), shape.names.end());
    for (const NamedSide& side : shape.sides) {
        if (!side.name.empty()) {
            names.push_back(side.name);
        }
    }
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
        if (draft.vocabulary.shapes.contains(name.name)) {
            name.fail(
                fmt::format("'{0}' names no boundary, since the domain's shape does not use it. In [domain], write "
                            "shape = \"box - {0}\" for a hole. For the region, write 'where inside({0})'.",
                            name.name));
        }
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

// Not so for "x == 0 or 1", which would hold everywhere.
bool is_test(const Expr& expr) {
    constexpr std::uint64_t joiners = bit_of(Op::And) | bit_of(Op::Or) | bit_of(Op::Not);
    constexpr std::uint64_t truths =
        joiners | bit_of(Op::Less) | bit_of(Op::LessEqual) | bit_of(Op::Equal) | bit_of(Op::If);
    const auto is_truth = [](const Expr& part) { return (bit_of(part->op) & truths) != 0; };
    return is_truth(expr) && std::ranges::all_of(parts_of({&expr, 1}), [&](const Expr& part) {
               return (bit_of(part->op) & joiners) == 0 || std::ranges::all_of(part->operands, is_truth);
           });
}

Expr read_where(Draft& draft, Parser& parser) {
    const Syntax syntax = parser.formula();
    if (parser.next_is("=")) {
        parser.fail("a comparison such as 'y < 0.5'", " Fix a coordinate with 'at'.");
    }
    const Expr test = draft.formulas.real(syntax);
    refuse_parts(test, {Op::Field, Op::Integral, Op::Normal, Op::Delta}, "'where'");
    if (test->op != Op::Constant && !is_test(test)) {
        syntax.fail("Expected a comparison after 'where', such as y < 0.5, and one on each side of 'and' or 'or'.");
    }
    for (const Expr& leaf : find_all({&test, 1}, Op::Parameter)) {
        draft.vocabulary.built_in.insert(leaf->index);
    }
    return expand(test);
}

} // namespace

std::optional<Place> read_elsewhere(Draft& draft, Parser& parser) {
    if (!parser.next_is("elsewhere")) {
        return {};
    }
    [[maybe_unused]] const std::vector<int> space = draft.formulas.space_for(parser.name("'elsewhere'"));
    Place place{.surface = Place::Surface::Boundary};
    if (parser.accept("where")) {
        place.where = read_where(draft, parser);
    }
    parser.expect_end();
    return place;
}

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
    if (parser.next_is("elsewhere")) {
        parser.fail("the end",
                    " 'elsewhere' is the whole place of a condition or a quantity; only 'where' may follow.");
    }
    parser.expect_end();
    std::ranges::sort(place.fixed, {}, &Place::Fixed::coordinate);
    return place;
}

} // namespace pinnate
