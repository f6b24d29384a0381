#include "analysis/limits.hpp"
#include "expression/calculus.hpp"
#include "language/limits/borders.hpp"
#include "language/limits/limits.hpp"
#include "problem/evaluator.hpp"
#include "problem/switches.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace pinnate {
namespace {

// In geometric tolerances: how far inside its region a field is read on the border.
constexpr double border_inset = 8;

Expr read_region(Draft& draft, const Entry& entry) {
    Parser parser(entry.text());
    static_cast<void>(parser.name("the field's name"));
    const Place place = read_place(draft, parser);
    if (!place.where || !place.fixed.empty() || place.surface != Place::Surface::None) {
        entry.fail("A field lives on the whole domain or on a region of it, as in \"v where x < 1\".");
    }
    if (std::ranges::count(coordinates_in(*place.where), draft.problem.time) > 0) {
        entry.fail("A field's region cannot change in time.");
    }
    if (draft.file.find("energy") != nullptr || draft.file.find("steps") != nullptr) {
        entry.fail("A field on a region cannot be combined with an energy or with load steps.");
    }
    return closed(*place.where);
}

// The slopes on a border would be those of either side.
Place inset(Place place, const Expr& region, const Probe& probe) {
    for (const Border& border : find_borders(probe)) {
        for (Place::Fixed& fixed : place.fixed) {
            if (!border.is_at(fixed, probe)) {
                continue;
            }
            const Points points = probe.sample(place);
            const bool is_behind = probe.count(border.seen_from(0, region, probe), points) > 0;
            if (is_behind != (probe.count(border.seen_from(1, region, probe), points) > 0)) {
                const double step = border_inset * geometric_tolerance_of(probe.domain().box()[fixed.coordinate]);
                fixed.value = fixed.value + (is_behind ? -step : step);
            }
        }
    }
    return place;
}

} // namespace

std::string field_name_in(const Entry& entry) {
    const std::string& text = entry.text().text;
    return text.substr(0, text.find(" where"));
}

void read_field_regions(Draft& draft) {
    std::vector<Field>& fields = draft.problem.fields;
    for (const Entry& entry : draft.file.require("fields").list()) {
        if (field_name_in(entry) == entry.text().text) {
            continue;
        }
        Expr region = located(entry.location, [&] { return read_region(draft, entry); });
        Random random(1);
        const Points points = Domain(draft.problem).sample(Place{}, 4096, random);
        const auto values_of = [&](const Expr& test) {
            return Evaluator({&test, 1}, draft.problem.parameter_values()).run(points)[0];
        };
        if (std::ranges::max(values_of(region)) == 0) {
            entry.fail("This region holds no point of the domain, or less than a thousandth of it.");
        }
        for (const Field& other : fields) {
            region = other.region && values_of(*other.region) == values_of(region) ? *other.region : region;
        }
        const Symbol& symbol = *draft.vocabulary.find(field_name_in(entry));
        std::for_each_n(fields.begin() + symbol.index, symbol.count, [&](Field& each) { each.region = region; });
    }
}

Place within_regions(const Draft& draft, const Expr& formula, Place place) {
    const Problem& problem = draft.problem;
    const std::vector<Expr> leaves = find_all({&formula, 1}, Op::Field);
    const auto region_of = [&](const Expr& leaf) { return problem.fields[leaf->index].region; };
    const auto partial = std::ranges::find_if(leaves, [&](const Expr& leaf) { return region_of(leaf).has_value(); });
    if (partial == leaves.end()) {
        return place;
    }
    const Expr region = *region_of(*partial);
    const std::string& name = problem.fields[(*partial)->index].name;
    const Probe probe(problem);
    if (place.surface == Place::Surface::Boundary && place.fixed.empty()) {
        throw InputError(fmt::format("Is this the boundary of the domain, or that of the region of '{}'? Name a side "
                                     "with 'at', or the domain's with 'on box' or a shape.",
                                     name));
    }
    for (const Expr& leaf : leaves) {
        if (region_of(leaf) && !leaf->derivative.empty()) {
            place = inset(std::move(place), *region_of(leaf), probe);
        }
    }
    if (!probe.reads_outside(formula, probe.sample(place))) {
        return place;
    }
    const Expr without = substitute(formula, [&](const Expr& part) {
        return part->op == Op::Field && region_of(part) ? std::optional<Expr>(0) : std::nullopt;
    });
    const bool is_everywhere_else = contains(without, Op::Field);
    place.where = both(place.where.value_or(1), region);
    const Points left = probe.sample(place);
    if (is_everywhere_else || left.size() == 0 || probe.reads_outside(formula, left)) {
        throw InputError(fmt::format("'{}' has no value outside its region, but is read there. Say with 'where' or "
                                     "if() what is meant.",
                                     name));
    }
    return place;
}

void examine_regions(Draft& draft) {
    if (!limit_parameter(draft.problem, Parameter::Limit::Vanishing)) {
        return;
    }
    for (Field& each : draft.problem.fields) {
        if (std::exchange(each.exact, {})) {
            draft.note("With fields on regions, [exact] is not used. The check finds a solution of its own.");
        }
        const auto is_periodic = [&](int axis) { return draft.problem.coordinates[axis].periodic; };
        if (std::ranges::any_of(coordinates_in(each.region.value_or(1)), is_periodic)) {
            draft.file.require("fields").fail("A field's region cannot end along a periodic coordinate.");
        }
    }
    for (const Observations& series : draft.problem.observations) {
        if (const std::optional<int> field = Probe(draft.problem).reads_outside(series.expr, series.points)) {
            draft.file.require("data").fail_at_key(fmt::format("Some rows of '{}' lie outside the region of '{}'.",
                                                               series.name, draft.problem.fields[*field].name));
        }
    }
}

} // namespace pinnate
