#include "analysis/limits.hpp"
#include "expression/calculus.hpp"
#include "language/limits/limits.hpp"
#include "language/reading/queries.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

constexpr const char* reach_name = "inf";
constexpr double reach_per_landmark = 2;
constexpr double default_slack = 1e-7;

bool names_infinity(const Entry& end) {
    const auto is_name = [](const Token& token) { return token.kind == Token::Kind::Name && token.text == reach_name; };
    return end.kind == Entry::Kind::Number
               ? std::isinf(end.number)
               : end.kind == Entry::Kind::Text && std::ranges::any_of(tokenise(end.passage), is_name);
}

std::vector<const Entry*> ends_of_ranges(const Draft& draft) {
    std::vector<const Entry*> ends;
    for (const Entry& entry : draft.file.section("domain")) {
        const Entry* range = entry.kind == Entry::Kind::Table ? entry.find("range") : &entry;
        if (range != nullptr && range->kind == Entry::Kind::List && entry.key != "coordinates") {
            std::ranges::for_each(range->items, [&](const Entry& end) { ends.push_back(&end); });
        }
    }
    return ends;
}

void add_limit(Draft& draft, const std::string& name, Parameter::Limit limit, double value, const Location& location) {
    const int index = static_cast<int>(draft.problem.parameters.size());
    if (const auto setting = draft.source->settings.find(name); setting != draft.source->settings.end()) {
        value = setting->second;
    }
    Symbol& symbol = draft.vocabulary.declare({Symbol::Kind::Parameter, name, location, index});
    symbol.typed_value = scalar_meaning({parameter(index)});
    symbol.texts = {{.kind = Entry::Kind::Number, .key = name, .location = location}}; // a zero has any dimension
    draft.vocabulary.parameter_values.push_back(value);
    draft.problem.parameters.push_back({.name = name, .value = value, .limit = limit});
}

void set_reach(Draft& draft, double value) {
    const int index = limit_parameter(draft.problem, Parameter::Limit::Infinite).value();
    if (!draft.source->settings.contains(reach_name)) {
        draft.problem.parameters[index].value = draft.vocabulary.parameter_values[index] = value;
    }
}

void raise_reach(Draft& draft, int reach, const Expr& position) {
    set_reach(draft, std::max(draft.problem.parameters[reach].value,
                              reach_per_landmark * std::abs(draft.formulas.value(position))));
}

bool holds_reach(const Expr& formula, int reach) {
    return std::ranges::count(find_all({&formula, 1}, Op::Parameter), parameter(reach)) > 0;
}

void refuse_misplaced_infinity(const Draft& draft, int reach) {
    const Problem& problem = draft.problem;
    const Entry& domain = draft.file.require("domain");
    for (int axis = 0; axis < std::ssize(problem.coordinates); ++axis) {
        const Coordinate& range = problem.coordinates[axis];
        if ((axis == problem.time || range.periodic) && holds_reach(range.high - range.low, reach)) {
            domain.fail(range.periodic ? fmt::format("'{}' is periodic, so its range cannot be infinite.", range.name)
                                       : "Time cannot run to infinity. Give it an end or, for the steady state, leave "
                                         "time and its derivatives out.");
        }
    }
    for (const std::vector<Constraint>* constraints : {&problem.equations, &problem.conditions}) {
        for (const Constraint& each : *constraints) {
            if (holds_reach(each.residual, reach)) {
                throw InputError("'inf' may stand in a range or a place, but not as a value.", each.location);
            }
        }
    }
}

} // namespace

void declare_limits(Draft& draft) {
    const std::vector<const Entry*> ends = ends_of_ranges(draft);
    const auto is_own_name = [&](const char* section) {
        return std::ranges::count(draft.file.section(section), reach_name, &Entry::key) > 0;
    };
    const auto infinite = std::ranges::find_if(ends, [](const Entry* end) { return names_infinity(*end); });
    const bool is_infinite =
        infinite != ends.end() && std::ranges::none_of(std::array{"parameters", "define", "unknowns"}, is_own_name);
    if (is_infinite) {
        add_limit(draft, reach_name, Parameter::Limit::Infinite, 1, (*infinite)->location);
    }
    for (const Entry& entry : draft.file.require("fields").list()) {
        if (field_name_in(entry) != entry.text().text) {
            if (is_infinite) {
                entry.fail("A field on a region cannot be combined with an infinite range. Give the range an end.");
            }
            return add_limit(draft, "slack", Parameter::Limit::Vanishing, default_slack, entry.location);
        }
    }
}

void reach_beyond(Draft& draft, int coordinate, const Expr& position) {
    const std::optional<int> reach = limit_parameter(draft.problem, Parameter::Limit::Infinite);
    const Coordinate& range = draft.problem.coordinates[coordinate];
    if (reach && holds_reach(range.high - range.low, *reach) && !holds_reach(position, *reach)) {
        raise_reach(draft, *reach, position);
    }
}

void reach_beyond_ends(Draft& draft) {
    const std::optional<int> reach = limit_parameter(draft.problem, Parameter::Limit::Infinite);
    for (const Entry* end : reach ? ends_of_ranges(draft) : std::vector<const Entry*>()) {
        if (!names_infinity(*end) && end->key != "t") {
            raise_reach(draft, *reach, draft.formulas.size(*end));
        }
    }
}

void reach_beyond_shape(Draft& draft) {
    if (limit_parameter(draft.problem, Parameter::Limit::Infinite)) {
        set_reach(draft, reach_per_landmark * farthest_landmark(draft.problem));
    }
}

void settle_reach(Draft& draft) {
    const std::optional<int> reach = limit_parameter(draft.problem, Parameter::Limit::Infinite);
    if (!reach) {
        return;
    }
    refuse_misplaced_infinity(draft, *reach);
    if (const double farthest = farthest_landmark(draft.problem); farthest > 0) {
        set_reach(draft, reach_per_landmark * farthest);
        if (draft.problem.parameters[*reach].value <= farthest) {
            draft.file.require("domain").fail(
                fmt::format("The number for 'inf' must be above {:.4g}, as the problem reaches that far.", farthest));
        }
    }
}

} // namespace pinnate
