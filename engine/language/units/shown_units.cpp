#include "language/units/shown_units.hpp"

#include "expression/syntax.hpp"
#include "expression/units.hpp"
#include "language/units/columns.hpp"
#include "language/units/formula_check.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace pinnate {
namespace {

// Formulas that come later are checked against a copy, since threads share the problem.
struct LaterCheck {
    LaterCheck(const Problem& problem, const Vocabulary& vocabulary)
        : dimensions(*vocabulary.dimensions), check(problem, vocabulary, dimensions, FormulaCheck::Pass::Temperatures) {
    }

    Dimensions dimensions;
    FormulaCheck check;
};

// Where only a temperature fits, a logger's "C" is no coulomb.
Unit header_unit_of(std::string_view text, bool is_temperature, std::string_view column_name,
                    const Location& location) {
    try {
        return is_temperature && (text == "C" || text == "F") ? parse_unit("deg" + std::string(text))
                                                              : parse_unit(text == "-" ? "1" : text);
    } catch (const InputError& error) {
        throw InputError(fmt::format("In the column '{}': {}", column_name, error.reason()), location);
    }
}

void note_assumed_unit(Draft& draft, std::string_view column_name, const std::string& unit) {
    draft.note(fmt::format("The column '{}' states no unit, and is taken to be in {}.", column_name, unit));
}

// An angular speed and a frequency have one dimension, but differ by 2 pi.
bool mixes_turns_and_angles(const Unit& a, const Unit& b) {
    const auto holds = [](const Unit& unit, std::string_view part) {
        return unit.text.find(part) != std::string::npos;
    };
    return a.dimension == combined({}, time_dimension, -1) && holds(a, "Hz") &&
           (holds(b, "rad") || holds(b, "deg") || holds(b, "°"));
}

} // namespace

Passage typed_formula(std::string_view text) {
    return {std::string(text), [text = std::string(text)](std::size_t offset) {
                return Location{"formula", 1, 1 + character_count(std::string_view(text).substr(0, offset))};
            }};
}

Unit parameter_unit(const Problem& problem, const Vocabulary& vocabulary, const Symbol& parameter) {
    if (!vocabulary.has_units) {
        return {};
    }
    Dimensions& dimensions = *vocabulary.dimensions;
    const std::string spelling = plain_spelling(parameter.name);
    if (const auto found = dimensions.shown.find(spelling); found != dimensions.shown.end()) {
        return found->second;
    }
    FormulaCheck check(problem, vocabulary, dimensions, FormulaCheck::Pass::Dimensions);
    const Measure measure = check.named(parameter.name);
    // One that is a bare zero is in SI, whatever its dimension turns out to be.
    return check.dimension_of(measure) ? dimensions.shown[spelling] = check.own_unit(measure) : Unit{};
}

Unit shown_unit(const Problem& problem, const Vocabulary& vocabulary, std::string_view formula) {
    if (!vocabulary.has_units) {
        if (holds_unit(formula)) {
            throw InputError("The problem has no units, so this cannot have one. Give a plain number.");
        }
        return {};
    }
    const std::map<std::string, Unit>& shown = vocabulary.dimensions->shown;
    if (const auto found = shown.find(plain_spelling(formula)); found != shown.end()) {
        return found->second;
    }
    LaterCheck later(problem, vocabulary);
    return later.check.own_unit(later.check.statement(typed_formula(formula)));
}

Unit unit_of_column(const Problem& problem, const Vocabulary& vocabulary, std::string_view formula,
                    std::string_view header_unit, std::string_view column_name, const Location& location) {
    if (!vocabulary.has_units) {
        return {};
    }
    LaterCheck later(problem, vocabulary);
    const Measure measure = later.check.statement(typed_formula(formula));
    const Unit own = later.check.own_unit(measure);
    Unit unit =
        header_unit.empty()
            ? own
            : later.check.applied(
                  header_unit_of(header_unit, own.dimension == temperature_dimension, column_name, location), measure,
                  fmt::format("The column '{}' stands for '{}'. That", column_name, formula), location);
    if (vocabulary.index_of(formula, Symbol::Kind::Parameter)) {
        unit.offset = (unit.offset - own.offset) / own.scale;
        unit.scale /= own.scale;
    }
    return unit;
}

Unit column_unit(Draft& draft, std::string_view formula, std::string_view header_unit, std::string_view column_name,
                 const Location& location) {
    Unit unit = unit_of_column(draft.problem, draft.vocabulary, formula, header_unit, column_name, location);
    if (header_unit.empty() && !unit.text.empty()) {
        note_assumed_unit(draft, column_name, unit.text);
    }
    return unit;
}

Unit table_column_unit(Draft& draft, const Entry& table, std::optional<std::size_t> argument,
                       std::string_view header_unit, std::string_view column_name) {
    if (!draft.vocabulary.has_units) {
        return {};
    }
    Dimensions& dimensions = *draft.vocabulary.dimensions;
    const std::string name = argument ? table.require("of").list()[*argument].passage.text : table.key;
    const Symbol* symbol = draft.vocabulary.find(name);
    std::optional<Unit> unit;
    if (!header_unit.empty()) {
        unit = header_unit_of(header_unit, false, column_name, table.location);
    } else if (const auto stated = dimensions.stated.find(plain_spelling(name)); stated != dimensions.stated.end()) {
        unit = stated->second;
    } else if (symbol != nullptr && symbol->kind == Symbol::Kind::Parameter) {
        unit = parameter_unit(draft.problem, draft.vocabulary, *symbol);
    }
    if (header_unit.empty() && (!unit || !unit->text.empty())) {
        note_assumed_unit(draft, column_name, unit ? unit->text : "SI");
    }
    Dimensions::TableColumns& columns = dimensions.tables[plain_spelling(table.key)];
    if (!argument) {
        columns.values = unit;
    } else if (unit) {
        columns.arguments[*argument] = *unit;
    }
    return unit.value_or(Unit{});
}

bool require_convertible(const Problem& problem, std::string_view formula, const Unit& unit) {
    const Vocabulary& vocabulary = *problem.vocabulary;
    const auto is_declared = [&](const Token& token) { return vocabulary.find(token.text) != nullptr; };
    if (!holds_unit(formula) && std::ranges::none_of(tokenise(typed_formula(formula)), is_declared)) {
        return false;
    }
    LaterCheck later(problem, vocabulary);
    const Measure measure = later.check.statement(typed_formula(formula));
    const Unit own = later.check.own_unit(measure);
    if (measure.powers && own.dimension != unit.dimension) {
        throw InputError(fmt::format("The units differ: this {}, but what it is for {}.", in_words(own.dimension),
                                     unit.text.empty() ? "has none" : "is in " + unit.text));
    }
    if (mixes_turns_and_angles(own, unit) || mixes_turns_and_angles(unit, own)) {
        throw InputError(fmt::format("Between {} and {} there may or may not be a factor of 2*pi. Give this in {}.",
                                     own.text, unit.text, unit.text));
    }
    return true;
}

Unit unit_of(const Problem& problem, std::string_view formula) {
    return has_units(problem) ? shown_unit(problem, *problem.vocabulary, formula) : Unit{};
}

void declare_quantity_units(Vocabulary& vocabulary) {
    if (!vocabulary.has_units) {
        return;
    }
    Dimensions& dimensions = *(vocabulary.dimensions = std::make_shared<Dimensions>(*vocabulary.dimensions));
    for (const auto& [spelling, unit] : dimensions.quantities) {
        Measure& measure = dimensions.measures[spelling] = varying_number(spelling);
        measure.powers = Powers{unit.dimension};
        measure.level =
            unit.offset != 0 ? TemperatureLevel::absolute() : dimensions.quantity_measures.at(spelling).level;
        measure.level.celsius.reset();
        dimensions.shown[spelling] = unit;
    }
}

} // namespace pinnate
