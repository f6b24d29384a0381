#include "language/units/formula_check.hpp"

#include "expression/syntax.hpp"
#include "expression/units.hpp"
#include "expression/work_limit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace pinnate {
namespace {

// As deep as the FormulaReader goes.
constexpr int deepest_check = 1000;

Measure constant_number(double value) {
    const bool fits_any = value == 0 || std::isinf(value);
    return {.powers = fits_any ? std::nullopt : std::optional(Powers{}), .sample = value, .is_constant = true};
}

// u_step2_x is u_x in one load step.
std::string without_step(std::string spelling) {
    constexpr std::string_view mark = "_step";
    if (const std::size_t at = spelling.rfind(mark); at != std::string::npos) {
        spelling.erase(at, spelling.find_first_not_of("0123456789", at + mark.size()) - at);
    }
    return spelling;
}

TemperatureLevel level_in(const Unit& unit, const std::string& text) {
    if (unit.offset != 0) {
        return TemperatureLevel::absolute({{text, {}}});
    }
    const bool is_either = unit.dimension == temperature_dimension && !unit.text.starts_with("delta_");
    return is_either ? TemperatureLevel::either() : TemperatureLevel{};
}

} // namespace

Measure not_understood() {
    return {.level = {.weights = {}}, .sample = 1};
}

Measure varying_number(std::string_view name, double argument) {
    double phase = argument;
    for (const char c : name) {
        phase = std::fmod(phase * std::numbers::e + c, 2 * std::numbers::pi);
    }
    return {.powers = Powers{}, .sample = 0.5 + 0.4 * std::sin(phase)};
}

Measure FormulaCheck::measure(const Syntax& syntax) {
    WorkLimit::spend(1);
    if (m_depth > deepest_check) {
        return not_understood();
    }
    ++m_depth;
    Measure result;
    if (syntax.kind == Syntax::Kind::Number) {
        result = number(syntax);
    } else if (syntax.kind == Syntax::Kind::Name || syntax.kind == Syntax::Kind::Member) {
        result = name(syntax);
    } else if (syntax.kind == Syntax::Kind::Call) {
        result = call(syntax);
    } else if (syntax.kind == Syntax::Kind::Vector) {
        result = alike(syntax.operands, "the component before it");
    } else if (syntax.kind == Syntax::Kind::Prefix && syntax.name == "not") {
        result = {.powers = Powers{}, .sample = 1 - measure(syntax.operands[0]).sample};
    } else if (syntax.kind == Syntax::Kind::Prefix) {
        result = product(std::array{Measured{constant_number(-1)}, measured(syntax.operands[0])}, {false, false});
    } else if (const std::string& joiner = syntax.operands[1].joiner; joiner == "^") {
        const Measured base = measured(syntax.operands[0]);
        result = power(base, measured(syntax.operands[1]));
    } else if (joiner == "*" || joiner == "/") {
        std::vector<Measured> factors;
        std::vector<bool> divides;
        for (const Syntax& operand : syntax.operands) {
            factors.push_back(measured(operand));
            divides.push_back(operand.joiner == "/");
        }
        result = product(factors, divides);
    } else {
        result = joiner == "+" || joiner == "-" ? sum(syntax) : logic(syntax);
    }
    --m_depth;
    return result;
}

Measured FormulaCheck::measured(const Entry& entry) {
    if (entry.kind != Entry::Kind::Text) {
        return {entry.kind == Entry::Kind::Number ? constant_number(std::isinf(entry.number) ? 0 : entry.number)
                                                  : not_understood(),
                nullptr, &entry};
    }
    return {measure(parse_syntax(entry.passage)), nullptr, &entry};
}

Measure FormulaCheck::number(const Syntax& syntax) {
    const std::string_view text = split_unit(syntax.name).second;
    if (text.empty()) {
        return constant_number(syntax.value);
    }
    const Unit unit = parse_unit(text);
    Measure result{Powers{unit.dimension}, level_in(unit, syntax.name), syntax.value, true, false, unit};
    if (result.level.celsius && m_pass == Pass::Temperatures) {
        result.level.celsius->location = extent_of(syntax);
    }
    return result;
}

Measure FormulaCheck::named(const std::string& name) {
    const Passage passage{name};
    return measure({.kind = Syntax::Kind::Name, .name = name, .passage = &passage});
}

Measure FormulaCheck::name(const Syntax& syntax) {
    std::string spelling = plain_spelling(syntax.name);
    if (m_indices.contains(spelling)) {
        return varying_number(spelling);
    }
    if (m_vocabulary.find(spelling) == nullptr) {
        spelling = without_step(spelling);
    }
    if (const Symbol* found = m_vocabulary.find(spelling)) {
        Measure result = symbol(*found);
        // A value in Celsius is blamed where it is used.
        if (result.level.celsius && result.level.is_absolute() && m_pass == Pass::Temperatures) {
            result.level.celsius = {"'" + syntax.name + "'", extent_of(syntax)};
        }
        return result;
    }
    if (spelling == "pi" || spelling == "i" || spelling == "identity" || spelling == "normal") {
        return spelling == "pi" ? constant_number(std::numbers::pi) : varying_number(spelling);
    }
    std::optional<DerivativeName> derivative = m_vocabulary.as_derivative(spelling);
    derivative = derivative ? derivative : m_vocabulary.as_derivative(spelling, Symbol::Kind::Vector);
    if (!derivative) {
        return not_understood();
    }
    Measure result = varying_number(spelling);
    result.powers = symbol(*derivative->of).powers;
    for (const int by : derivative->by) {
        result.powers =
            result.powers->times(by == DerivativeName::along_normal ? of_length(syntax) : of_coordinate(by), -1);
    }
    return result;
}

std::string FormulaCheck::whole_of(const std::string& spelling) const {
    for (const std::string& part : {spelling, without_step(spelling)}) {
        if (const auto found = m_dimensions.wholes.find(part); found != m_dimensions.wholes.end()) {
            return found->second;
        }
    }
    return spelling;
}

Measure FormulaCheck::inferred(const std::string& spelling) {
    Measure result = varying_number(spelling);
    result.inferred = whole_of(spelling);
    if (!m_dimensions.inferred.contains(result.inferred)) {
        m_dimensions.inferred[result.inferred] = m_dimensions.solver.add_open();
    }
    result.powers = m_dimensions.inferred[result.inferred];
    if (m_pass != Pass::Temperatures || is_temperature(result)) {
        result.level =
            m_dimensions.absolute.contains(result.inferred) ? TemperatureLevel::absolute() : TemperatureLevel::either();
    }
    return result;
}

Measure FormulaCheck::symbol(const Symbol& symbol) {
    const std::string spelling = plain_spelling(symbol.name);
    const bool has_formula = (symbol.kind == Symbol::Kind::Parameter || symbol.kind == Symbol::Kind::Definition) &&
                             !symbol.texts.empty() && symbol.texts[0].kind != Entry::Kind::Table;
    Measure result;
    if (symbol.kind == Symbol::Kind::Parameter && m_problem.parameters[symbol.index].limit != Parameter::Limit::None) {
        return constant_number(std::numeric_limits<double>::infinity());
    }
    if (!has_formula && symbol.kind != Symbol::Kind::Table && !m_dimensions.measures.contains(spelling)) {
        result = inferred(spelling);
        result.holds_radius = spelling == "r";
    } else if (const auto [known, is_new] = m_dimensions.measures.try_emplace(spelling, not_understood()); !is_new) {
        result = known->second;
    } else {
        std::set<std::string> indices = std::exchange(m_indices, {});
        Extent extent = std::exchange(m_extent, {});
        result = known->second = declared_value(symbol);
        m_indices = std::move(indices);
        m_extent = std::move(extent);
    }
    for (const std::string& name : {whole_of(spelling), spelling}) {
        if (const auto shown = m_dimensions.shown.find(name); shown != m_dimensions.shown.end()) {
            result.unit = shown->second;
        }
    }
    return result;
}

Measure FormulaCheck::declared_value(const Symbol& symbol) {
    if (symbol.kind == Symbol::Kind::Table) {
        std::vector<Syntax> arguments;
        std::ranges::transform(symbol.texts, std::back_inserter(arguments),
                               [](const Entry& argument) { return parse_syntax(argument.text()); });
        return table(symbol, arguments);
    }
    const Measured value = measured(symbol.texts[0]);
    Measure result = value.measure;
    if (symbol.kind == Symbol::Kind::Definition) {
        return result;
    }
    const std::string spelling = plain_spelling(symbol.name);
    if (const auto range = m_dimensions.ranges.find(spelling); range != m_dimensions.ranges.end()) {
        const std::string role = "'" + symbol.name + "'";
        for (const Entry& end : range->second.items) {
            const Measure shared = agree({result, nullptr, value.entry}, measured(end), role);
            result.unit = result.powers ? result.unit : shared.unit;
            result.powers = shared.powers;
            result.level = shared.level;
        }
    }
    if (!result.powers) { // it is zero, but may be set
        result.powers = inferred(spelling).powers;
    }
    if (is_temperature(result)) {
        require_settled({result, nullptr, value.entry});
        result.level = result.level.shared_with(TemperatureLevel::either()).value_or(result.level);
        result.level.temperatures = 1;
    }
    if (const auto setting = m_problem.source->settings.find(symbol.name);
        setting != m_problem.source->settings.end()) {
        result.sample = own_unit(result).to_si(setting->second);
    }
    const Parameter& declared = m_problem.parameters[symbol.index];
    if (declared.range || declared.unknown) {
        result.is_constant = false;
        result.sample = result.sample == 0 ? varying_number(spelling).sample : result.sample;
    }
    return result;
}

Measure FormulaCheck::table(const Symbol& symbol, std::span<const Syntax> arguments) {
    const std::string spelling = plain_spelling(symbol.name);
    const Dimensions::TableColumns& columns = m_dimensions.tables[spelling];
    for (std::size_t index = 0; index < std::min(arguments.size(), symbol.texts.size()); ++index) {
        Measure column;
        if (const auto unit = columns.arguments.find(index); unit != columns.arguments.end()) {
            column = {Powers{unit->second.dimension}, level_in(unit->second, "")};
            column.level.celsius.reset();
        } else {
            column = inferred(fmt::format("{}({})", spelling, index));
        }
        agree({column}, measured(arguments[index]), fmt::format("the column of '{}' for it", symbol.name));
    }
    Measure result = inferred(spelling);
    if (columns.values) {
        result.powers = Powers{columns.values->dimension};
        result.level = level_in(*columns.values, "'" + symbol.name + "'");
        result.unit = columns.values;
        result.inferred.clear();
    }
    return result;
}

Measure FormulaCheck::sum(const Syntax& chain) {
    Measured total = measured(chain.operands[0]);
    const auto is_offset = [](const Measure& term) { return term.is_constant && term.powers && !term.level.celsius; };
    bool has_offset = is_offset(total.measure);
    std::string multiple_of = total.measure.multiple_of;
    for (const Syntax& operand : std::span(chain.operands).subspan(1)) {
        const Measured term = measured(operand);
        Measure& a = total.measure;
        const Measure& b = term.measure;
        const double sign = operand.joiner == "-" ? -1 : 1;
        if (m_pass == Pass::Evidence && sign < 0 && b.powers && a.powers) {
            learn(a, b);
            learn(b, {a.powers}); // a difference too may be taken from an absolute temperature
        }
        match(total, term, "what stands before it");
        if (!a.powers || (b.powers && (!a.unit || !b.unit || a.unit->text != b.unit->text))) {
            a.unit = a.powers ? std::nullopt : b.unit;
        }
        a.powers = a.powers ? a.powers : b.powers;
        a.level = a.level.plus(b.level, sign);
        a.sample += sign * b.sample;
        a.is_constant = a.is_constant && b.is_constant;
        a.holds_radius = a.holds_radius || b.holds_radius;
        a.inferred.clear();
        has_offset = has_offset || is_offset(b);
        multiple_of = multiple_of.empty() ? b.multiple_of : multiple_of;
    }
    if (has_offset && !multiple_of.empty() && m_pass == Pass::Temperatures) {
        notes.push_back(
            fmt::format("In a product, as in a + b*{0}, '{0}' counts from absolute zero. For a law that was "
                        "fitted in degrees Celsius, write {0} - 0[degC].",
                        multiple_of));
    }
    total.measure.multiple_of.clear();
    return total.measure;
}

Measure FormulaCheck::product(std::span<const Measured> factors, const std::vector<bool>& divides) {
    Measure result = constant_number(1);
    int with_units = 0;
    int absolutes = 0;
    int varying = 0;
    bool is_thermodynamic = false;
    for (std::size_t index = 0; index < factors.size(); ++index) {
        const Measure& factor = factors[index].measure;
        const std::optional<Dimension> dimension = dimension_of(factor);
        result.powers = result.powers && factor.powers
                            ? std::optional(result.powers->times(*factor.powers, divides[index] ? -1 : 1))
                            : std::nullopt;
        const double sample = divides[index] ? 1 / factor.sample : factor.sample;
        result.level = TemperatureLevel{}.plus(result.level, sample);
        if (!divides[index]) {
            result.level = result.level.plus(factor.level.as_factor(), result.sample);
            absolutes += factor.level.may_be(0) ? 0 : 1;
        } else if (const auto& celsius = factor.level.celsius;
                   celsius && !factor.level.may_be(0) && m_pass == Pass::Temperatures) {
            notes.push_back(fmt::format("{} is an absolute temperature, so as a divisor it counts from absolute zero. "
                                        "Write a difference in K.",
                                        celsius->text));
        }
        // A ratio or a higher power of temperatures has a meaning only from absolute zero.
        const double kelvins = dimension ? dimension->powers.back() : 0;
        is_thermodynamic = is_thermodynamic || (!divides[index] && kelvins > 1) ||
                           (divides[index] && dimension == temperature_dimension && !factor.level.is_difference());
        result.sample *= sample;
        result.holds_radius = result.holds_radius || factor.holds_radius;
        if (!factor.is_constant && ++varying == 1 && !divides[index] && factor.level.is_absolute()) {
            result.multiple_of = factor.inferred;
        }
        if ((dimension != Dimension{} || (factor.unit && !factor.unit->text.empty())) && ++with_units == 1 &&
            !divides[index]) {
            result.unit = factor.unit;
        }
    }
    result.is_constant = varying == 0;
    if (with_units > 1) {
        result.unit.reset();
    }
    if (is_thermodynamic || absolutes > 1) {
        result.level = is_temperature(result) ? TemperatureLevel::either() : TemperatureLevel{};
    }
    if (varying > 1 || result.level.is_difference()) {
        result.multiple_of.clear();
    }
    return result;
}

void FormulaCheck::find_exponents(const Syntax& syntax, int depth) {
    WorkLimit::spend(1);
    const Symbol* found = syntax.kind == Syntax::Kind::Name ? m_vocabulary.find(syntax.name) : nullptr;
    if (found != nullptr && found->kind == Symbol::Kind::Parameter) {
        exponents.insert(found->index);
    } else if (found != nullptr && found->texts.size() == 1 && found->texts[0].kind == Entry::Kind::Text &&
               depth < deepest_check) {
        find_exponents(parse_syntax(found->texts[0].passage), depth + 1);
    }
    for (const Syntax& operand : syntax.operands) {
        find_exponents(operand, depth + 1);
    }
}

Measure FormulaCheck::power(const Measured& base, const Measured& exponent) {
    require_plain(exponent);
    const double by = exponent.measure.sample;
    Measure result{.sample = std::pow(base.measure.sample, by),
                   .is_constant = base.measure.is_constant && exponent.measure.is_constant,
                   .holds_radius = base.measure.holds_radius};
    if (!exponent.measure.is_constant || !std::isfinite(by)) {
        if (const std::optional<Dimension> dimension = dimension_of(base.measure);
            m_pass != Pass::Evidence && dimension && *dimension != Dimension{}) {
            throw InputError(fmt::format("This {}, and its exponent is no fixed number. Divide it by a value in that "
                                         "unit first.",
                                         in_words(*dimension)),
                             base.location());
        }
        require_plain(base);
        result.powers = Powers{};
    } else if (base.measure.powers) {
        result.powers = Powers{}.times(*base.measure.powers, by);
        if (exponent.syntax != nullptr && dimension_of(base.measure) != Dimension{}) {
            find_exponents(*exponent.syntax);
        }
    }
    if (is_temperature(result)) {
        result.level = TemperatureLevel::either();
    }
    return result;
}

// A test's sample lies between 0 and 1, and is 1 less that of its opposite.
Measure FormulaCheck::logic(const Syntax& chain) {
    Measured previous = measured(chain.operands[0]);
    const bool compares = chain.operands[1].joiner != "and" && chain.operands[1].joiner != "or";
    Measure result{.powers = Powers{}, .sample = compares ? 1 : previous.measure.sample};
    for (const Syntax& operand : std::span(chain.operands).subspan(1)) {
        const Measured next = measured(operand);
        const double b = next.measure.sample;
        if (compares) {
            agree(previous, next, "what it is compared with");
            const double below = 0.5 + std::atan(b - previous.measure.sample + 1) / 4;
            result.sample *= operand.joiner[0] == '<' || operand.joiner == "==" ? below : 1 - below;
        } else {
            result.sample = operand.joiner == "and" ? result.sample * b : result.sample + b - result.sample * b;
        }
        previous = next;
    }
    return result;
}

Measure FormulaCheck::alike(std::span<const Syntax> operands, std::string_view role) {
    if (operands.empty()) {
        return not_understood();
    }
    Measured result = measured(operands[0]);
    for (const Syntax& operand : operands.subspan(1)) {
        Measured next = measured(operand);
        // Unlike T and T0, a*T0 and b*T0 need not shift alike.
        if (!is_temperature(result.measure) && !is_temperature(next.measure) && m_pass == Pass::Temperatures &&
            !result.measure.level.shared_with(next.measure.level)) {
            result.measure.level = next.measure.level = not_understood().level;
        }
        result.measure = agree(result, next, role);
    }
    result.measure.sample += varying_number(role, result.measure.sample).sample * result.measure.sample;
    result.measure.is_constant = false;
    return result.measure;
}

} // namespace pinnate
