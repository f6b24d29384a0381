#include "expression/calculus.hpp"
#include "expression/tape.hpp"
#include "expression/units.hpp"
#include "language/reading/formula_reader.hpp"
#include "language/units/shown_units.hpp"

#include <fmt/core.h>

#include <cmath>

namespace pinnate {
namespace {

constexpr std::uint64_t varying_ops =
    bit_of(Op::Coordinate) | bit_of(Op::Field) | bit_of(Op::Normal) | bit_of(Op::Integral) | bit_of(Op::Delta);

int require_whole(double value, int least, int most) {
    if (value != std::round(value) || value < least || value > most) {
        throw InputError(fmt::format("Expected a whole number from {} to {}, but found {}.", least, most, value));
    }
    return static_cast<int>(value);
}

// Like located(), but it finds the place only once there is a mistake.
template <typename Step>
auto blaming(const Syntax& syntax, Step step) {
    try {
        return step();
    } catch (const InputError& error) {
        syntax.fail(error.reason());
    }
}

} // namespace

// A parameter that merely follows others is replaced by its formula, so that it also follows a fit or a family.
TypedValue FormulaReader::read_parameter(const Symbol& symbol) {
    const Entry& entry = symbol.texts[0];
    TypedValue typed_value = read_entry(entry);
    const Complex& formula = typed_value.components[0];
    if (typed_value.rank > 0 || !formula.is_real() || (formula.re->ops & varying_ops) != 0) {
        entry.fail(fmt::format("'{}' must be a real number, of parameters alone. Move it to [define].", symbol.name));
    }
    const Parameter& declared = m_problem.parameters[symbol.index];
    const Unit unit = parameter_unit(m_problem, m_vocabulary, symbol);
    double& result = m_vocabulary.parameter_values[symbol.index];
    if (const auto setting = m_problem.source->settings.find(symbol.name);
        setting != m_problem.source->settings.end()) {
        result = setting->second;
        return scalar_meaning({to_si(parameter(symbol.index), unit)});
    }
    const bool follows = !declared.range && !declared.unknown && contains(formula.re, Op::Parameter);
    result = follows ? value(formula.re) : located(entry.location, [&] { return known_value(built_in(typed_value)); });
    result = unit.from_si(result);
    if (!std::isfinite(result)) {
        entry.fail(fmt::format("'{}' must be finite, but comes to {}.", symbol.name, result));
    }
    if (!follows) {
        return scalar_meaning({to_si(parameter(symbol.index), unit)});
    }
    m_vocabulary.linked.insert(symbol.index);
    link_parameters({&formula.re, 1});
    return typed_value;
}

void FormulaReader::link_parameters(std::span<const Expr> exprs) {
    for (const Expr& leaf : find_all(exprs, Op::Parameter)) {
        m_vocabulary.linked.insert(leaf->index);
    }
}

Expr FormulaReader::built_in(const TypedValue& typed_value) {
    const Expr& expr = typed_value.components[0].re;
    if (typed_value.rank > 0 || !typed_value.components[0].is_real() || (expr->ops & varying_ops) != 0) {
        throw InputError("Expected a real number, of parameters alone. Bounds and places that move are not supported "
                         "yet: change coordinates so that they stand still.");
    }
    for (const Expr& leaf : find_all({&expr, 1}, Op::Parameter)) {
        m_vocabulary.built_in.insert(leaf->index);
    }
    if (!std::isfinite(value(expr))) {
        throw InputError(fmt::format("Expected a finite number, but this comes to {}.", value(expr)));
    }
    return expr;
}

Expr FormulaReader::size(const Syntax& syntax) {
    TypedValue typed_value = read(syntax);
    return blaming(syntax, [&] { return built_in(typed_value); });
}

Expr FormulaReader::size(const Entry& entry) {
    return located(entry.location, [&] { return built_in(read_entry(entry)); });
}

double FormulaReader::value(const Expr& size) const {
    return value_of(size, m_vocabulary.parameter_values);
}

double FormulaReader::known_value(const Expr& size) const {
    for (const Expr& leaf : find_all({&size, 1}, Op::Parameter)) {
        if (const Parameter& used = m_problem.parameters[leaf->index]; used.unknown) {
            throw InputError(
                fmt::format("The unknown '{}' cannot set this number, which stays fixed during a fit.", used.name));
        }
    }
    return value(size);
}

double FormulaReader::number(const Syntax& syntax) {
    const Expr formula = size(syntax);
    return blaming(syntax, [&] { return known_value(formula); });
}

double FormulaReader::number(const Entry& entry) {
    return located(entry.location, [&] { return known_value(size(entry)); });
}

int FormulaReader::whole_number(const Syntax& syntax, int least, int most) {
    const double found = number(syntax);
    return blaming(syntax, [&] { return require_whole(found, least, most); });
}

int FormulaReader::whole_number(const Entry& entry, int least, int most) {
    return located(entry.location, [&] { return require_whole(number(entry), least, most); });
}

Interval FormulaReader::bounds(const Entry& entry) {
    if (entry.kind != Entry::Kind::List || entry.items.size() != 2) {
        entry.fail(fmt::format("Expected [low, high] for '{}'.", entry.key));
    }
    const Interval range{value(size(entry.items[0])), value(size(entry.items[1]))};
    if (range.low >= range.high || !std::isfinite(range.length())) {
        entry.fail(fmt::format("'{}' must run from low to high, but is [{}, {}].", entry.key, range.low, range.high));
    }
    return range;
}

Interval FormulaReader::interval(const Entry& entry) {
    bounds(entry);
    return {number(entry.items[0]), number(entry.items[1])};
}

} // namespace pinnate
