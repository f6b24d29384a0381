#include "analysis/table_reads.hpp"
#include "base/suggestion.hpp"
#include "expression/calculus.hpp"
#include "expression/functions.hpp"
#include "language/reading/formula_reader.hpp"
#include "language/reading/queries.hpp"
#include "language/reading/tensors.hpp"
#include "problem/continuity.hpp"
#include "problem/coordinate_system.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace pinnate {
namespace {

constexpr std::size_t any_number = 100'000;

std::string hint_for_function(const std::string& name, const std::vector<std::string>& known) {
    const std::string_view step = " Write if(x < a, 0, 1).";
    const std::string_view noise = " Noise terms are not supported yet.";
    const std::string_view fractional = " Fractional derivatives are not supported yet.";
    const std::map<std::string_view, std::string_view> hints{{"ln", " Write log(x)."},
                                                             {"log10", " Write log(x)/log(10)."},
                                                             {"pow", " Write x^n."},
                                                             {"heaviside", step},
                                                             {"Heaviside", step},
                                                             {"step", step},
                                                             {"where", step},
                                                             {"arctan", " Write atan(x)."},
                                                             {"arcsin", " Write asin(x)."},
                                                             {"arccos", " Write acos(x)."},
                                                             {"noise", noise},
                                                             {"rand", noise},
                                                             {"randn", noise},
                                                             {"random", noise},
                                                             {"caputo", fractional},
                                                             {"Caputo", fractional},
                                                             {"d", " Write diff(e, x)."}};
    const auto hint = hints.find(name);
    return hint != hints.end() ? std::string(hint->second) : did_you_mean(name, known);
}

[[noreturn]] void refuse_call(const Syntax& call, const Vocabulary& vocabulary, const std::vector<std::string>& known) {
    if (call.name == "maximum" || call.name == "minimum") {
        call.fail(fmt::format("{}() can only be a whole entry of [quantities]. To compare values, write {}(a, b).",
                              call.name, call.name.substr(0, 3)));
    }
    if (vocabulary.index_of(call.name, Symbol::Kind::Field) || vocabulary.index_of(call.name, Symbol::Kind::Vector) ||
        vocabulary.as_derivative(call.name)) {
        call.fail(fmt::format("'{0}' takes no arguments: write {0}*(...) for a product, or '{0} = 1 at t = 0' for a "
                              "condition. Delays and values from elsewhere are not supported yet.",
                              call.name));
    }
    if (vocabulary.find(call.name) != nullptr || plain_spelling(call.name) == "pi") {
        call.fail(fmt::format("'{0}' takes no arguments. Write {0} alone, or {0}*(...) for a product.", call.name));
    }
    call.fail(fmt::format("Unknown function '{}'.{}", call.name, hint_for_function(call.name, known)));
}

// With a parameter 're', re(u*u_x) may well be a product that lacks its '*'.
void refuse_possible_product(const Syntax& call, const Vocabulary& vocabulary) {
    const Symbol* symbol = vocabulary.find(call.name);
    if (symbol != nullptr && !symbol->being_read && call.operands.size() == 1) {
        call.fail(fmt::format("'{0}' is declared here, and is a function too. Write {0}*(...) for a product, or "
                              "rename yours to call the function.",
                              call.name));
    }
}

Complex multiply_all(std::span<const Complex> factors) {
    if (factors.size() < 2) {
        return factors.empty() ? Complex{1} : factors.front();
    }
    return multiply_all(factors.first(factors.size() / 2)) * multiply_all(factors.subspan(factors.size() / 2));
}

// The sizes of the families that `syntax` indexes with `index`.
void find_family_sizes(const Syntax& syntax, const std::string& index, const Vocabulary& vocabulary,
                       std::set<int>& sizes) {
    if (syntax.kind == Syntax::Kind::Member && syntax.operands[0].name == index) {
        if (const Symbol* family = vocabulary.find(syntax.name); family && family->kind == Symbol::Kind::Family) {
            sizes.insert(family->count);
        }
    }
    for (const Syntax& operand : syntax.operands) {
        find_family_sizes(operand, index, vocabulary, sizes);
    }
}

} // namespace

void require_operands(const Syntax& call, std::size_t least, std::size_t most, std::string_view example) {
    const std::size_t count = call.operands.size();
    if (count < least || count > most) {
        const std::string wanted = fmt::format("{} argument{}", least, least == 1 ? "" : "s");
        call.fail(fmt::format("'{}' takes {}, but has {}.", call.name,
                              example.empty() ? wanted : fmt::format("the form {}", example),
                              count == 1 ? "1 argument" : fmt::format("{} arguments", count)));
    }
}

TypedValue FormulaReader::read_call(const Syntax& call) {
    using Reader = TypedValue (FormulaReader::*)(const Syntax&);
    static const std::map<std::string, Reader> forms{{"if", &FormulaReader::read_if},
                                                     {"inside", &FormulaReader::read_inside},
                                                     {"delta", &FormulaReader::read_delta},
                                                     {"sech", &FormulaReader::read_sech},
                                                     {"re", &FormulaReader::read_complex_part},
                                                     {"im", &FormulaReader::read_complex_part},
                                                     {"conj", &FormulaReader::read_complex_part},
                                                     {"arg", &FormulaReader::read_complex_part},
                                                     {"diff", &FormulaReader::read_diff},
                                                     {"grad", &FormulaReader::read_gradient},
                                                     {"div", &FormulaReader::read_divergence},
                                                     {"laplacian", &FormulaReader::read_divergence},
                                                     {"curl", &FormulaReader::read_curl},
                                                     {"dot", &FormulaReader::read_dot},
                                                     {"ddot", &FormulaReader::read_dot},
                                                     {"outer", &FormulaReader::read_dot},
                                                     {"cross", &FormulaReader::read_cross},
                                                     {"norm", &FormulaReader::read_norm},
                                                     {"transpose", &FormulaReader::read_tensor_function},
                                                     {"trace", &FormulaReader::read_tensor_function},
                                                     {"det", &FormulaReader::read_tensor_function},
                                                     {"inverse", &FormulaReader::read_tensor_function},
                                                     {"normal", &FormulaReader::read_normal},
                                                     {"integral", &FormulaReader::read_integral},
                                                     {"mean", &FormulaReader::read_integral},
                                                     {"sum", &FormulaReader::read_series},
                                                     {"product", &FormulaReader::read_series}};
    if (const Symbol* symbol = m_vocabulary.find(call.name); symbol != nullptr && symbol->table) {
        require_operands(call, symbol->texts.size(), symbol->texts.size());
        return read_table(*symbol, call.operands);
    }
    if (const std::optional<int> index = m_vocabulary.index_of(call.name, Symbol::Kind::Field);
        index && m_problem.fields[*index].argument) {
        const int argument = *m_problem.fields[*index].argument;
        if (call.operands.size() != 1 || real(call.operands[0]) != field({argument})) {
            call.fail(fmt::format("An unknown law is read only at its own argument, as {0} or {0}({1}).", call.name,
                                  m_problem.fields[argument].name));
        }
        return meaning_of(call.name);
    }
    if (const auto form = forms.find(plain_spelling(call.name)); form != forms.end()) {
        refuse_possible_product(call, m_vocabulary);
        return (this->*form->second)(call);
    }
    std::vector<std::string> known;
    for (const NamedFunction& function : named_functions()) {
        if (function.name == call.name) {
            refuse_possible_product(call, m_vocabulary);
            const bool takes_more = function.op == Op::Min || function.op == Op::Max;
            require_operands(call, function.operands, takes_more ? any_number : function.operands);
            return read_function(call, function.op);
        }
        known.emplace_back(function.name);
    }
    for (const auto& [name, reader] : forms) {
        known.push_back(name);
    }
    refuse_call(call, m_vocabulary, known);
}

TypedValue FormulaReader::read_function(const Syntax& call, Op op) {
    if (call.operands.size() > 1) {
        Expr result = real(call.operands[0]);
        for (const Syntax& operand : std::span(call.operands).subspan(1)) {
            result = pinnate::call(op, {result, real(operand)});
        }
        return scalar_meaning({result});
    }
    const Complex argument = scalar(call.operands[0]);
    const std::optional<Complex> result =
        argument.is_real() ? Complex{pinnate::call(op, {argument.re})} : complex_function(op, argument);
    if (!result) {
        call.fail(fmt::format("'{}' takes a real argument, but this one is complex.", call.name));
    }
    return scalar_meaning(*result);
}

TypedValue FormulaReader::read_if(const Syntax& call) {
    require_operands(call, 3, 3, "if(condition, a, b)");
    const Expr condition = real(call.operands[0]);
    TypedValue result = read(call.operands[1]);
    TypedValue otherwise = read(call.operands[2]);
    if (!match_kinds(result, otherwise)) {
        call.operands[2].fail(fmt::format("Expected {}, as in the other branch, but this is {}.", rank_in_words(result),
                                          rank_in_words(otherwise)));
    }
    for (std::size_t i = 0; i < result.components.size(); ++i) {
        for (Expr Complex::* part : {&Complex::re, &Complex::im}) {
            Expr& chosen = result.components[i].*part;
            chosen = piecewise_law(condition, chosen, otherwise.components[i].*part, m_problem,
                                   m_vocabulary.parameter_values);
        }
    }
    return result;
}

TypedValue FormulaReader::read_delta(const Syntax& call) {
    require_operands(call, 1, 1, "delta(x - a)");
    const Expr position = real(call.operands[0]);
    if (!contains(position, Op::Coordinate) || contains(position, Op::Field) || contains(position, Op::Integral) ||
        contains(position, Op::Delta)) {
        call.fail("A point load needs a position in coordinates and parameters, as in delta(x - a).");
    }
    for (const Expr& leaf : find_all({&position, 1}, Op::Parameter)) {
        if (m_problem.parameters[leaf->index].unknown) {
            m_vocabulary.built_in.insert(leaf->index);
        }
    }
    const VectorCalculus calculus(m_problem);
    Expr load = pinnate::call(Op::Delta, {expand(position)});
    for (const Expr& leaf : find_all({&position, 1}, Op::Coordinate)) {
        load = load / calculus.measure_along(leaf->index);
    }
    return scalar_meaning({load});
}

TypedValue FormulaReader::read_sech(const Syntax& call) {
    require_operands(call, 1, 1);
    return scalar_meaning(Complex{1} / read_function(call, Op::Cosh).components[0]);
}

TypedValue FormulaReader::read_complex_part(const Syntax& call) {
    require_operands(call, 1, 1);
    TypedValue typed_value = read(call.operands[0]);
    for (Complex& z : typed_value.components) {
        if (call.name == "conj") {
            z.im = -z.im;
        } else {
            z = {call.name == "re" ? z.re : call.name == "im" ? z.im : pinnate::call(Op::Atan2, {z.im, z.re})};
        }
    }
    return typed_value;
}

TypedValue FormulaReader::read_table(const Symbol& table, std::span<const Syntax> arguments) {
    std::vector<Expr> operands;
    operands.reserve(arguments.size());
    for (const Syntax& argument : arguments) {
        operands.push_back(real(argument));
    }
    link_parameters(operands);
    return scalar_meaning(
        {table.beyond == Symbol::Beyond::Linear ? extrapolated(table.table, operands) : lookup(table.table, operands)});
}

void FormulaReader::require_differentiable(const TypedValue& typed_value, std::span<const int> by,
                                           const Syntax& call) const {
    for (Expr Complex::* part : {&Complex::re, &Complex::im}) {
        const std::vector<Expr> exprs = parts(typed_value, part);
        if (!find_all(exprs, Op::Normal).empty()) {
            call.fail("A normal cannot be differentiated. Write the derivative by coordinates, or as u_nn.");
        }
        for (const Expr& leaf : find_all(exprs, Op::Integral)) {
            const OpenIntegral& integral = m_vocabulary.integrals[leaf->index];
            for (const int index : by) {
                if (!integral.over.contains(index) && (!integral.over_space || index == m_problem.time)) {
                    call.fail("An integral cannot be differentiated. Put the derivative inside it.");
                }
            }
        }
    }
}

void FormulaReader::require_system(const Syntax& call) const {
    if (const std::optional<std::string> radius = doubtful_radius(m_problem, m_vocabulary)) {
        call.fail(ask_for_system(*radius, "'" + call.name + "'"));
    }
}

void FormulaReader::require_system_for_angles(const Syntax& use) const {
    if (m_vocabulary.index_of("theta", Symbol::Kind::Coordinate) ||
        m_vocabulary.index_of("phi", Symbol::Kind::Coordinate)) {
        require_system(use);
    }
}

TypedValue FormulaReader::read_diff(const Syntax& call) {
    require_operands(call, 2, 3, "diff(e, x) or diff(e, x, 2)");
    TypedValue typed_value = read(call.operands[0]);
    const int by = coordinate_index(call.operands[1]);
    const double order = call.operands.size() == 3 ? number(call.operands[2]) : 1;
    if (order != 0 && order != 1 && order != 2 && order != 3 && order != 4) {
        call.operands[2].fail(
            "Expected an order from 1 to 4. Higher and fractional derivatives are not supported yet.");
    }
    require_steady_frame(typed_value, by, call);
    require_differentiable(typed_value, {&by, 1}, call);
    for (Complex& z : typed_value.components) {
        for (int i = 0; i < order; ++i) {
            z = {diff(z.re, by), diff(z.im, by)};
        }
    }
    return typed_value;
}

TypedValue FormulaReader::read_normal(const Syntax& call) {
    require_operands(call, 1, 1, "normal(x)");
    const int index = coordinate_index(call.operands[0]);
    if (index == m_problem.time) {
        call.operands[0].fail("A normal has components in space alone.");
    }
    return scalar_meaning({normal(index)});
}

TypedValue FormulaReader::read_integral(const Syntax& call) {
    require_operands(call, 1, any_number, "integral(e) or integral(e, t)");
    TypedValue result = read(call.operands[0]);
    if (result.rank > 0 && m_problem.system != CoordinateSystem::Cartesian) {
        call.fail("The directions of this system turn, so integrate one component, such as the one along the axis.");
    }
    OpenIntegral integral{.is_mean = call.name == "mean"};
    for (const Syntax& name : std::span(call.operands).subspan(1)) {
        if (name.kind == Syntax::Kind::Number) {
            name.fail("An integral takes no limits. Narrow it with 'where', as in integral(u) where x < 0.5.");
        }
        integral.over.insert(coordinate_index(name));
    }
    if (integral.over.empty() && m_problem.coordinates.size() == 1) {
        integral.over_space = !m_problem.time;
        integral.over = m_problem.time ? std::set{0} : std::set<int>();
    } else if (integral.over.empty()) {
        integral.over_space = !space_for(call).empty();
    }
    for (Complex& component : result.components) {
        for (Expr Complex::* part : {&Complex::re, &Complex::im}) {
            integral.integrand = component.*part;
            component.*part = is_constant(integral.integrand, 0) ? 0 : open_integral(integral, call);
        }
    }
    return result;
}

Expr FormulaReader::open_integral(OpenIntegral integral, const Syntax& call) {
    if (integral.integrand->op == Op::Integral) {
        // An integral of an integral is one over both sets of coordinates.
        const OpenIntegral& inner = m_vocabulary.integrals[integral.integrand->index];
        const bool outer_is_time =
            !integral.over_space && integral.over.size() == 1 && m_problem.time == *integral.over.begin();
        if (inner.is_mean == integral.is_mean && outer_is_time && !inner.over.contains(*m_problem.time)) {
            integral.over.insert(inner.over.begin(), inner.over.end());
            integral.over_space = inner.over_space;
            integral.integrand = inner.integrand;
        }
    }
    if (contains(integral.integrand, Op::Integral)) {
        call.fail("An integral inside another is not supported yet, but for integral(integral(e), t). Multiply the "
                  "integrand out, so that the inner one stands outside.");
    }
    if (contains(integral.integrand, Op::Delta)) {
        call.fail("delta() cannot stand in an integral. Take the value at its position instead.");
    }
    integral.integrand = expanded(integral.integrand);
    m_vocabulary.integrals.push_back(std::move(integral));
    return Expr(Node{.op = Op::Integral, .index = static_cast<int>(m_vocabulary.integrals.size()) - 1});
}

TypedValue FormulaReader::read_series(const Syntax& call) {
    constexpr int farthest = 100'000;
    const std::string form = fmt::format("{0}(x[k]^2, k) or {0}(e, k, 1, 10)", call.name);
    require_operands(call, call.operands.size() > 2 ? 4 : 2, 4, form);
    const Syntax& index = call.operands[1];
    const std::string spelling = plain_spelling(index.name);
    if (index.kind != Syntax::Kind::Name || m_vocabulary.find(spelling) != nullptr || m_indices.contains(spelling) ||
        spelling == "pi" || (spelling == "i" && m_vocabulary.has_complex_fields)) {
        index.fail("Expected a name for the index that means nothing else here.");
    }
    std::set<int> sizes;
    find_family_sizes(call.operands[0], index.name, m_vocabulary, sizes);
    if (call.operands.size() == 2 && sizes.size() != 1) {
        index.fail(fmt::format("Say how far '{1}' runs, as in {0}(e, {1}, 1, 10).", call.name, index.name));
    }
    const int first = call.operands.size() == 2 ? 1 : whole_number(call.operands[2], -farthest, farthest);
    const int last = call.operands.size() == 2 ? *sizes.begin() : whole_number(call.operands[3], -farthest, farthest);
    if (last < first - 1) { // one less is the usual empty series
        index.fail(fmt::format("'{}' runs upwards, but its limits are {} and {}.", index.name, first, last));
    }
    TypedValue terms;
    for (int k = first; k <= last; ++k) {
        m_indices[spelling] = k;
        terms.components.push_back(scalar(call.operands[0]));
    }
    m_indices.erase(spelling);
    return scalar_meaning(call.name == "sum" ? add_all(terms) : multiply_all(terms.components));
}

} // namespace pinnate
