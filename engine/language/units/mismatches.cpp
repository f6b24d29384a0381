#include "expression/units.hpp"
#include "language/units/formula_check.hpp"
#include "problem/units/named_units.hpp"

#include <fmt/core.h>

#include <algorithm>

// What must agree, and what the user is told if it does not.
namespace pinnate {
namespace {

// How many bytes of a formula an excerpt shows, at most, on each side of the mistake and of the mistake itself.
constexpr std::size_t excerpt_reach = 60;

// A node of the syntax keeps neither its end nor the brackets round its first and last operands.
std::pair<std::size_t, std::size_t> span_of(const Syntax& syntax) {
    const Syntax* last = &syntax;
    while (!last->operands.empty()) {
        last = &last->operands.back();
    }
    const std::string& text = syntax.passage->text;
    std::size_t first = syntax.offset;
    std::size_t end = std::min(last->offset + last->name.size(), text.size());
    int open = 0;
    int unopened = 0;
    for (const char c : std::string_view(text).substr(first, end - first)) {
        open += static_cast<int>(c == '(' || c == '[') - static_cast<int>(c == ')' || c == ']');
        unopened = std::max(unopened, -open);
    }
    for (int count = 0; count < unopened; ++count) {
        first = text.rfind('(', first - 1);
    }
    for (int count = 0; count < open + unopened && end < text.size(); ++count) {
        end = std::min(text.find_first_of(")]", end), text.size() - 1) + 1;
    }
    return {first, end};
}

std::string hint_for_mismatch(const Measured& odd, const Dimension& found, const Measure& other,
                              const Dimension& wanted) {
    if (found == Dimension{} && odd.measure.is_constant && (odd.syntax == nullptr || odd.syntax->operands.empty())) {
        const bool is_quoted = odd.entry == nullptr || odd.entry->kind == Entry::Kind::Text;
        // SI would be a poor guess at what the number is in.
        const std::string example = other.unit ? as_typed(odd.measure.sample, *other.unit, 6) : "4[mm] or 25[degC]";
        return fmt::format(" Once a file has units, a number other than 0 needs its own, as in {}{}.", example,
                           is_quoted ? "" : ", in quotation marks");
    }
    const std::string written = odd.measure.unit.value_or(Unit{}).text;
    return wanted == temperature_dimension && (written == "C" || written == "F")
               ? fmt::format(" For degrees, write deg{}.", written)
               : "";
}

[[noreturn]] void refuse_reading(const TemperatureLevel::Reading& celsius) {
    throw InputError(
        fmt::format("{} is an absolute temperature, but stands where a difference may be meant. Write a "
                    "difference in K. To count it from absolute zero, write it in K too, or subtract 0[K].",
                    celsius.text),
        celsius.location);
}

} // namespace

Location extent_of(const Syntax& syntax) {
    const auto [first, end] = span_of(syntax);
    std::string text = syntax.passage->text;
    std::ranges::replace_if(text, [](char c) { return c >= 0 && c < ' '; }, ' ');
    const auto whole_character = [&](std::size_t at) {
        while (at < text.size() && (text[at] & 0xc0) == 0x80) {
            ++at;
        }
        return std::min(at, text.size());
    };
    const auto count = [&](std::size_t from, std::size_t to) {
        return character_count(std::string_view(text).substr(from, to - from));
    };
    const std::size_t from = whole_character(first - std::min(first, excerpt_reach));
    const std::size_t to = whole_character(std::min(end, first + excerpt_reach) + excerpt_reach);
    Location location = syntax.passage->locate ? syntax.passage->locate(first) : Location{};
    location.length = count(first, end);
    location.excerpt = text.substr(from, to - from) + "\n" + std::string(count(from, first), ' ') +
                       std::string(count(first, std::min(end, to)), '^');
    return location;
}

Location Measured::location() const {
    if (syntax != nullptr) {
        return extent_of(*syntax);
    }
    if (entry == nullptr || entry->kind != Entry::Kind::Text) {
        return entry == nullptr ? Location{} : entry->location;
    }
    return extent_of({.name = entry->passage.text, .passage = &entry->passage});
}

std::string in_words(const Dimension& dimension) {
    return dimension == Dimension{} ? "has no unit" : "is in " + si_unit(dimension).text;
}

std::optional<Dimension> FormulaCheck::dimension_of(const Measure& measure) const {
    return measure.powers ? m_dimensions.solver.settled(*measure.powers) : std::nullopt;
}

bool FormulaCheck::is_temperature(const Measure& measure) const {
    return dimension_of(measure) == temperature_dimension;
}

void FormulaCheck::learn(const Measure& name, const Measure& other) {
    if (name.inferred.empty()) {
        return;
    }
    if (const std::optional<Dimension> dimension = dimension_of(other); dimension && *dimension != Dimension{}) {
        m_dimensions.solver.equate(*name.powers, {*dimension});
    }
    if (other.level.is_absolute() && is_temperature(other)) {
        m_dimensions.absolute.insert(name.inferred);
    } else if (!other.powers && other.is_constant) {
        m_dimensions.zeroed.insert(name.inferred);
    }
}

void FormulaCheck::match(const Measured& first, const Measured& second, std::string_view role) {
    const std::optional<Powers>& a = first.measure.powers;
    const std::optional<Powers>& b = second.measure.powers;
    if (m_pass == Pass::Evidence || !a || !b || m_dimensions.solver.equate(*a, *b)) {
        return;
    }
    const std::optional<Dimension> wanted = dimension_of(first.measure);
    const std::optional<Dimension> found = dimension_of(second.measure);
    if (!wanted || !found) {
        throw InputError(fmt::format("The units differ: to match {}, this lacks a factor in {}.", role,
                                     si_unit(m_dimensions.solver.settled(a->times(*b, -1)).value()).text),
                         second.location());
    }
    if (*wanted == Dimension{} && first.measure.is_constant && first.syntax != nullptr) {
        throw InputError(fmt::format("The units differ: this has no unit, but what follows {}.{}", in_words(*found),
                                     hint_for_mismatch(first, *wanted, second.measure, *found)),
                         first.location());
    }
    throw InputError(fmt::format("The units differ: this {}, but {} {}.{}", in_words(*found), role, in_words(*wanted),
                                 hint_for_mismatch(second, *found, first.measure, *wanted)),
                     second.location());
}

Measure FormulaCheck::agree(const Measured& first, const Measured& second, std::string_view role) {
    const Measure& a = first.measure;
    const Measure& b = second.measure;
    if (m_pass == Pass::Evidence) {
        learn(a, b);
        learn(b, a);
    }
    match(first, second, role);
    Measure result = a.powers ? a : b;
    const std::optional<TemperatureLevel> shared = a.level.shared_with(b.level);
    if (!shared && m_pass == Pass::Temperatures) {
        const Measured& zero = a.powers ? second : first;
        if (!zero.measure.powers && result.level.is_absolute() && is_temperature(result) &&
            (!result.inferred.empty() || result.is_constant)) {
            throw InputError("Beside an absolute temperature, a bare 0 is ambiguous. Write 0[degC] or 0[K].",
                             zero.location());
        }
        if (const auto& celsius = b.level.celsius ? b.level.celsius : a.level.celsius) {
            refuse_reading(*celsius);
        }
        throw InputError(fmt::format("Of this and {}, one is an absolute temperature and the other is not.", role),
                         second.location());
    }
    result.level = shared.value_or(TemperatureLevel{.weights = {}});
    result.is_constant = a.is_constant && b.is_constant;
    result.holds_radius = a.holds_radius || b.holds_radius;
    if (a.powers && b.powers && (!a.unit || !b.unit || a.unit->text != b.unit->text)) {
        result.unit.reset();
    }
    result.inferred.clear();
    return result;
}

void FormulaCheck::require_plain(const Measured& number) {
    if (const std::optional<Powers>& powers = number.measure.powers;
        m_pass != Pass::Evidence && powers && !m_dimensions.solver.equate(*powers, {})) {
        throw InputError(fmt::format("This must have no unit, but {}. Divide it by a value in that unit.",
                                     in_words(dimension_of(number.measure).value())),
                         number.location());
    }
    require_difference(number);
}

void FormulaCheck::require_difference(const Measured& value) const {
    const TemperatureLevel& level = value.measure.level;
    if (m_pass == Pass::Temperatures && !level.may_be(0) && level.celsius) {
        refuse_reading(*level.celsius);
    }
}

void FormulaCheck::require_settled(const Measured& value) const {
    if (!is_temperature(value.measure) || !value.measure.level.may_be(1)) {
        require_difference(value);
    }
}

Unit FormulaCheck::own_unit(const Measure& measure) const {
    if (!measure.unit) {
        return si_unit(dimension_of(measure).value_or(Dimension{}));
    }
    const TemperatureLevel& level = measure.level;
    return level.is_absolute() || !measure.inferred.empty() ? *measure.unit : measure.unit->difference();
}

Unit FormulaCheck::applied(const Unit& unit, const Measure& measure, std::string_view subject,
                           const Location& location) {
    if (measure.powers && !m_dimensions.solver.equate(*measure.powers, {unit.dimension})) {
        throw InputError(fmt::format("{} {}, which cannot be converted to or from {}.", subject,
                                     in_words(dimension_of(measure).value()),
                                     unit.text.empty() ? "a plain number" : "'" + unit.text + "'"),
                         location);
    }
    const TemperatureLevel& level = measure.level;
    if (unit.offset == 0 || m_pass != Pass::Temperatures || level.is_absolute()) {
        return unit;
    }
    if (level.is_difference()) {
        return {unit.text, unit.scale, 0, unit.dimension};
    }
    if (level.temperatures > 1 || !level.may_be(1) || m_dimensions.zeroed.contains(measure.inferred)) {
        throw InputError(fmt::format("{} may be an absolute temperature or a difference, so '{}' is ambiguous. Use K, "
                                     "or write the absolute temperatures that it is made of in {}.",
                                     subject, unit.text, unit.text),
                         location);
    }
    return unit;
}

} // namespace pinnate
