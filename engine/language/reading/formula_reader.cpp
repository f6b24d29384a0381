#include "language/reading/formula_reader.hpp"

#include "analysis/limits.hpp"
#include "base/suggestion.hpp"
#include "expression/calculus.hpp"
#include "expression/work_limit.hpp"
#include "language/reading/tensors.hpp"
#include "problem/coordinate_system.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numbers>
#include <utility>

namespace pinnate {
namespace {

constexpr std::size_t highest_order = 4;
constexpr int deepest_reading = 1000;

// A long sum is added in pairs to stay shallow; a short one keeps the form in which it was written.
Expr add_terms(const std::vector<Expr>& terms, const std::vector<Syntax>& written) {
    constexpr std::size_t run_length = 32;
    std::vector<Expr> runs;
    for (std::size_t i = 0; i < terms.size(); ++i) {
        if (i % run_length == 0) {
            runs.emplace_back();
        }
        runs.back() = written[i].joiner == "-" ? runs.back() - terms[i] : runs.back() + terms[i];
    }
    return sum(runs);
}

Expr compare(std::string_view symbol, const Expr& a, const Expr& b) {
    if (symbol == "==" || symbol == "!=") {
        const Expr equal = call(Op::Equal, {a, b});
        return symbol == "==" ? equal : call(Op::Not, {equal});
    }
    const Op op = symbol.size() == 1 ? Op::Less : Op::LessEqual;
    return symbol[0] == '<' ? call(op, {a, b}) : call(op, {b, a});
}

Complex field_value(const Symbol& symbol) {
    return {field({symbol.index}), symbol.count == 2 ? field({symbol.index + 1}) : 0};
}

} // namespace

TypedValue scalar_meaning(const Complex& value) {
    return {{value}};
}

TypedValue FormulaReader::read(const Syntax& syntax) {
    WorkLimit::spend(1);
    if (++m_depth > deepest_reading) {
        syntax.fail(fmt::format("With its definitions, a formula may nest only {} deep.", deepest_reading));
    }
    TypedValue typed_value = read_node(syntax);
    --m_depth;
    return typed_value;
}

TypedValue FormulaReader::read_node(const Syntax& syntax) {
    switch (syntax.kind) {
    case Syntax::Kind::Number:
        return scalar_meaning({syntax.value});
    case Syntax::Kind::Name:
        return read_name(syntax);
    case Syntax::Kind::Call:
        return read_call(syntax);
    case Syntax::Kind::Member:
        return m_vocabulary.index_of(syntax.name, Symbol::Kind::Family)
                   ? scalar_meaning({coordinate(member_index(syntax))})
                   : read_component(syntax);
    case Syntax::Kind::Vector:
        return read_vector(syntax);
    case Syntax::Kind::Prefix: {
        if (syntax.name == "not") {
            return scalar_meaning({call(Op::Not, {real(syntax.operands[0])})});
        }
        TypedValue typed_value = read(syntax.operands[0]);
        std::ranges::for_each(typed_value.components, [](Complex& component) { component = -component; });
        return typed_value;
    }
    case Syntax::Kind::Chain:
        break;
    }
    const std::string& joiner = syntax.operands[1].joiner;
    if (joiner == "^") {
        const Complex base = scalar(syntax.operands[0]);
        return scalar_meaning(power(base, scalar(syntax.operands[1])));
    }
    if (joiner == "+" || joiner == "-") {
        return read_sum(syntax);
    }
    return joiner == "*" || joiner == "/" ? read_product(syntax) : scalar_meaning({read_logic(syntax)});
}

Complex FormulaReader::scalar(const Syntax& syntax) {
    const TypedValue typed_value = read(syntax);
    if (typed_value.rank > 0) {
        syntax.fail(fmt::format("Expected a scalar, but this is {}. Use dot(), div() or norm(), or a component such "
                                "as {}.",
                                rank_in_words(typed_value), typed_value.rank == 1 ? "u[1]" : "s[1, 2]"));
    }
    return typed_value.components[0];
}

Expr FormulaReader::real(const Syntax& syntax) {
    const Complex value = scalar(syntax);
    if (!value.is_real()) {
        syntax.fail("Expected a real value, but this is complex. Take re(), im() or abs() of it.");
    }
    return value.re;
}

TypedValue FormulaReader::read_entry(const Entry& entry) {
    if (entry.kind == Entry::Kind::Number) {
        const std::optional<int> reach =
            std::isinf(entry.number) ? limit_parameter(m_problem, Parameter::Limit::Infinite) : std::nullopt;
        return scalar_meaning({reach ? std::copysign(1, entry.number) * parameter(*reach) : entry.number});
    }
    if (entry.kind != Entry::Kind::Text) {
        entry.fail(fmt::format("Expected a number, or a formula in quotation marks, for '{}'.", entry.key));
    }
    return located(entry.location, [&] { return read(parse_syntax(entry.passage)); });
}

Complex FormulaReader::scalar(const Entry& entry) {
    return entry.kind == Entry::Kind::Text ? scalar(parse_syntax(entry.passage)) : read_entry(entry).components[0];
}

TypedValue FormulaReader::meaning_of(const std::string& declared_name) {
    return read_symbol(m_vocabulary.symbols.at(plain_spelling(declared_name)));
}

TypedValue FormulaReader::read_name(const Syntax& syntax) {
    const std::string spelling = plain_spelling(syntax.name);
    if (const auto index = m_indices.find(spelling); index != m_indices.end()) {
        return scalar_meaning({index->second});
    }
    if (const auto found = m_vocabulary.symbols.find(spelling); found != m_vocabulary.symbols.end()) {
        if (found->second.being_read) {
            syntax.fail(fmt::format("'{}' is defined in terms of itself.", syntax.name));
        }
        if (found->second.kind == Symbol::Kind::Family) {
            syntax.fail(fmt::format("'{0}' is a family of coordinates. Pick one, as {0}1 or {0}[k].", syntax.name));
        }
        return read_symbol(found->second);
    }
    if (spelling == "pi") {
        return scalar_meaning({std::numbers::pi});
    }
    if (spelling == "i" && m_vocabulary.has_complex_fields) {
        return scalar_meaning({0, 1});
    }
    if (const std::optional<DerivativeName> derivative = m_vocabulary.as_derivative(spelling)) {
        return read_derivative(syntax, *derivative);
    }
    if (std::optional<TypedValue> tensor = read_tensor_name(syntax)) {
        return std::move(*tensor);
    }
    syntax.fail(m_vocabulary.explain_unknown(syntax.name));
}

TypedValue FormulaReader::read_symbol(Symbol& symbol) {
    if (symbol.typed_value) {
        return *symbol.typed_value;
    }
    std::map<std::string, int> indices = std::exchange(m_indices, {});
    symbol.being_read = true;
    if (symbol.kind == Symbol::Kind::Coordinate) {
        symbol.typed_value = scalar_meaning({coordinate(symbol.index)});
    } else if (symbol.kind == Symbol::Kind::Field) {
        symbol.typed_value = scalar_meaning(field_value(symbol));
    } else if (symbol.kind == Symbol::Kind::Parameter) {
        symbol.typed_value = read_parameter(symbol);
    } else if (symbol.kind == Symbol::Kind::Table) {
        std::vector<Syntax> arguments;
        std::ranges::transform(symbol.texts, std::back_inserter(arguments),
                               [](const Entry& argument) { return parse_syntax(argument.text()); });
        symbol.typed_value = read_table(symbol, arguments);
    } else {
        symbol.typed_value = read_entry(symbol.texts[0]);
    }
    symbol.being_read = false;
    m_indices = std::move(indices);
    return *symbol.typed_value;
}

TypedValue FormulaReader::read_derivative(const Syntax& syntax, const DerivativeName& name) {
    if (name.ambiguous) {
        syntax.fail(fmt::format("'{}' reads as more than one derivative. Write it with diff().", syntax.name));
    }
    if (name.by.size() > highest_order) {
        syntax.fail("Derivatives above the fourth order are not supported. Give a lower one a field of its own.");
    }
    const auto along = [&](const Expr& expr, int by) {
        if (by != DerivativeName::along_normal) {
            return diff(expr, by);
        }
        const std::vector<int> space = space_for(syntax);
        require_system_for_angles(syntax);
        const VectorCalculus calculus(m_problem);
        if (calculus.has_angle() && name.by.size() > 1) {
            syntax.fail("With an angle as a coordinate, only the first normal derivative is supported.");
        }
        std::vector<Expr> terms = calculus.gradient(expr);
        for (std::size_t i = 0; i < space.size(); ++i) {
            terms[i] = normal(space[i]) * terms[i];
        }
        return sum(terms);
    };
    Complex result = field_value(*name.of);
    for (const int by : name.by) {
        result = {expand(along(result.re, by)), expand(along(result.im, by))};
    }
    return scalar_meaning(result);
}

TypedValue FormulaReader::read_sum(const Syntax& syntax) {
    std::vector<TypedValue> terms;
    for (const Syntax& operand : syntax.operands) {
        terms.push_back(read(operand));
        WorkLimit::spend(terms.back().components.size());
        if (terms.back().rank != terms.front().rank) {
            operand.fail(terms.back().rank + terms.front().rank == 1
                             ? "A vector and a scalar cannot be added."
                             : "A tensor can be added only to a tensor. A scalar p stands in one as p*identity.");
        }
    }
    TypedValue total = terms.front();
    for (std::size_t i = 0; i < total.components.size(); ++i) {
        for (Expr Complex::* part : {&Complex::re, &Complex::im}) {
            std::vector<Expr> parts;
            parts.reserve(terms.size());
            for (const TypedValue& term : terms) {
                parts.push_back(term.components[i].*part);
            }
            total.components[i].*part = add_terms(parts, syntax.operands);
        }
    }
    return total;
}

TypedValue FormulaReader::read_product(const Syntax& syntax) {
    TypedValue product = read(syntax.operands[0]);
    for (const Syntax& operand : std::span(syntax.operands).subspan(1)) {
        const bool divides = operand.joiner == "/";
        TypedValue factor = divides || product.rank > 0 ? scalar_meaning(scalar(operand)) : read(operand);
        if (factor.rank > 0) {
            std::swap(product, factor);
        }
        WorkLimit::spend(product.components.size() - 1);
        const Complex& by = factor.components[0];
        if (divides && by.is_real() && is_constant(by.re, 0)) {
            operand.fail("This divides by zero.");
        }
        for (Complex& component : product.components) {
            component = divides ? component / by : product.rank > 0 ? by * component : component * by;
        }
    }
    return product;
}

Expr FormulaReader::read_logic(const Syntax& syntax) {
    Expr previous = real(syntax.operands[0]);
    std::optional<Expr> result;
    for (const Syntax& operand : std::span(syntax.operands).subspan(1)) {
        const Expr next = real(operand);
        if (operand.joiner == "and" || operand.joiner == "or") {
            result = call(operand.joiner == "and" ? Op::And : Op::Or, {result.value_or(previous), next});
        } else {
            const Expr comparison = compare(operand.joiner, std::exchange(previous, next), next);
            result = result ? call(Op::And, {*result, comparison}) : comparison;
        }
    }
    return *result;
}

int FormulaReader::member_index(const Syntax& syntax) {
    const Symbol* family = m_vocabulary.find(syntax.name);
    if (family == nullptr || family->kind != Symbol::Kind::Family) {
        syntax.fail(fmt::format("Expected a coordinate, but '{}' is not one with a count.", syntax.name));
    }
    if (syntax.operands.size() > 1) {
        syntax.operands[1].fail("A family of coordinates takes one index.");
    }
    return family->index + whole_number(syntax.operands[0], 1, family->count) - 1;
}

int FormulaReader::coordinate_index(const Syntax& syntax) {
    if (syntax.kind == Syntax::Kind::Member) {
        return member_index(syntax);
    }
    const std::optional<int> index = m_vocabulary.index_of(syntax.name, Symbol::Kind::Coordinate);
    if (syntax.kind != Syntax::Kind::Name || !index) {
        const std::vector<std::string> names = m_vocabulary.names(Symbol::Kind::Coordinate);
        syntax.fail(fmt::format("Expected a coordinate: {}.{}", listed(names), did_you_mean(syntax.name, names)));
    }
    return *index;
}

std::vector<int> FormulaReader::space_for(const Syntax& use) const {
    if (const std::string& name = m_vocabulary.doubtful_time; !name.empty()) {
        use.fail(fmt::format("Is '{}' time or space? {}", name,
                             name == "time" ? "Rename it: 't' is time, and other names are space."
                                            : "In [domain], write time = \"" + name +
                                                  "\", or else name the time "
                                                  "coordinate or write time = \"none\"."));
    }
    std::vector<int> space = m_problem.space();
    if (space.empty()) {
        use.fail("This needs a coordinate in space, and the problem has only time.");
    }
    WorkLimit::spend(space.size());
    return space;
}

Expr FormulaReader::expanded(const Expr& written) const {
    return substitute(expand(written), [&](const Expr& part) -> std::optional<Expr> {
        if (part->op != Op::Field) {
            return contains(part, Op::Field) ? std::nullopt : std::optional(part);
        }
        if (part->derivative.size() > highest_order) {
            throw InputError(fmt::format("This comes to {}, and derivatives above the fourth order are not supported. "
                                         "Give a lower one a field of its own.",
                                         print(m_problem, part)));
        }
        const auto varies = [&](int by) { return std::ranges::binary_search(m_problem.fields[part->index].of, by); };
        return std::ranges::all_of(part->derivative, varies) ? part : 0;
    });
}

} // namespace pinnate
