#include "problem/units/named_units.hpp"

#include "expression/units.hpp"
#include "problem/units/dimensions.hpp"
#include "problem/vocabulary.hpp"

#include <fmt/core.h>

namespace pinnate {
namespace {

Unit unit_among(const Problem& problem, std::map<std::string, Unit> Dimensions::* units, std::string_view name) {
    if (!has_units(problem)) {
        return {};
    }
    const std::map<std::string, Unit>& all = (*problem.vocabulary->dimensions).*units;
    const auto found = all.find(plain_spelling(name));
    return found != all.end() ? found->second : Unit{};
}

} // namespace

bool has_units(const Problem& problem) {
    return problem.vocabulary && problem.vocabulary->has_units;
}

Unit unit_named(const Problem& problem, std::string_view name) {
    return unit_among(problem, &Dimensions::shown, name);
}

Unit unit_of_quantity(const Problem& problem, std::string_view name) {
    return unit_among(problem, &Dimensions::quantities, name);
}

UnitNames unit_names(const Problem& problem) {
    UnitNames names;
    const auto add = [&](const std::string& name, const Unit& unit) {
        if (!unit.text.empty()) {
            names.try_emplace(name, unit.text);
        }
    };
    for (const Parameter& each : problem.parameters) {
        add(each.name, unit_named(problem, each.name));
    }
    for (const Quantity& each : problem.quantities) {
        add(each.name, unit_of_quantity(problem, each.name));
    }
    return names;
}

Expr parameter_formula(const Problem& problem, int index) {
    const std::string& name = problem.parameters[index].name;
    const Unit unit = unit_named(problem, name);
    const Expr& in_si = problem.vocabulary->find(name)->typed_value.value().components[0].re;
    return in_si == to_si(parameter(index), unit) ? parameter(index) : from_si(in_si, unit);
}

std::string as_typed(double value, const Unit& unit, int digits) {
    const std::string number = digits > 0 ? fmt::format("{:.{}g}", value, digits) : fmt::format("{}", value);
    return unit.text.empty() ? number : fmt::format("{}[{}]", number, unit.text);
}

std::string position_text(const Problem& problem, int coordinate, double value, int digits) {
    const Unit unit = unit_named(problem, problem.coordinates[coordinate].name);
    return as_typed(unit.from_si(value), unit, digits);
}

std::string argument_text(const Vocabulary& vocabulary, const std::string& table, std::size_t argument, double value,
                          int digits) {
    Unit unit;
    if (vocabulary.has_units && vocabulary.dimensions->tables.contains(plain_spelling(table))) {
        const std::map<std::size_t, Unit>& columns = vocabulary.dimensions->tables.at(plain_spelling(table)).arguments;
        unit = columns.contains(argument) ? columns.at(argument) : unit;
    }
    return as_typed(unit.from_si(value), unit, digits);
}

std::string end_text(const Problem& problem, int coordinate, const Expr& end) {
    if (!has_units(problem)) {
        return print(problem, end);
    }
    const Coordinate& axis = problem.coordinates[coordinate];
    const auto& ends = problem.vocabulary->dimensions->written_ends;
    const auto found = ends.find({axis.name, end == axis.high});
    return found != ends.end() ? found->second
                               : position_text(problem, coordinate, value_of(end, problem.parameter_values()));
}

} // namespace pinnate
