#include "export/c_body.hpp"

#include "expression/functions.hpp"
#include "expression/table.hpp"

#include <fmt/format.h>

#include <cmath>

namespace pinnate {
namespace {

std::string literal(double value) {
    if (!std::isfinite(value)) {
        return std::isnan(value) ? "NAN" : value > 0 ? "HUGE_VAL" : "-HUGE_VAL";
    }
    const std::string digits = fmt::format("{}", value);
    return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

std::string_view pattern_of(Op op) {
    // clang-format off
    switch (op) {
    case Op::Add: return "{} + {}";
    case Op::Subtract: return "{} - {}";
    case Op::Multiply: return "{} * {}";
    case Op::Divide: return "{} / {}";
    case Op::Power: return "pow({}, {})";
    case Op::Negate: return "-{}";
    case Op::Abs: return "fabs({})";
    case Op::Sign: return "{0} > 0 ? 1 : {0} < 0 ? -1 : {0}";
    case Op::Min: return "{0} < {1} || {0} != {0} ? {0} : {1}";
    case Op::Max: return "{0} > {1} || {0} != {0} ? {0} : {1}";
    case Op::Less: return "{} < {}";
    case Op::LessEqual: return "{} <= {}";
    case Op::Equal: return "{} == {}";
    case Op::And: return "{} != 0 && {} != 0";
    case Op::Or: return "{} != 0 || {} != 0";
    case Op::Not: return "{} == 0";
    case Op::If: return "{} != 0 ? {} : {}";
    default: return {}; // a function of math.h
    }
    // clang-format on
}

std::string_view function_of(Activation activation) {
    return activation == Activation::Tanh ? "tanh" : activation == Activation::Sine ? "sin" : "exp";
}

} // namespace

std::string to_identifier(std::string_view name) {
    const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
    std::string identifier = !name.empty() && is_letter(name.front()) ? "" : "model_";
    for (const char c : name) {
        if (is_letter(c) || (c >= '0' && c <= '9')) {
            identifier += c;
        } else if (!identifier.ends_with('_')) {
            identifier += '_';
        }
    }
    return identifier.substr(0, identifier.find_last_not_of('_') + 1);
}

std::string to_comment(std::string_view text) {
    std::string safe;
    for (const char c : text) {
        const std::string pair{safe.empty() ? ' ' : safe.back(), c};
        safe += pair == "*/" || pair == "/*" || pair == "??" ? " " : "";
        safe += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    }
    return safe;
}

std::string with_prefix(std::string_view text, const std::string& prefix) {
    std::string result;
    for (std::size_t mark = 0; (mark = text.find('@')) != std::string_view::npos; text.remove_prefix(mark + 1)) {
        result.append(text.substr(0, mark)).append(prefix);
    }
    return result.append(text);
}

std::string c_array(const std::string& name, std::span<const std::vector<double>> rows) {
    std::string text = fmt::format("\nstatic const double {}[] = {{", name);
    std::size_t count = 0;
    for (const std::vector<double>& row : rows) {
        for (const double value : row) {
            text.append(count++ % 4 == 0 ? "\n    " : " ").append(literal(value)).push_back(',');
        }
    }
    return text + (count == 0 ? "0" : "") + "\n};\n";
}

void CBody::add(const std::string& statement) {
    m_text.append(4 * m_depth, ' ').append(statement).push_back('\n');
}

void CBody::open(const std::string& head) {
    add(head.empty() ? "{" : head + " {");
    ++m_depth;
}

void CBody::close() {
    --m_depth;
    add("}");
}

std::string CBody::value(const Expr& formula) {
    if (formula->operands.empty()) {
        return formula->op == Op::Constant ? literal(formula->value) : m_leaves(formula);
    }
    if (!m_values.contains(formula)) {
        const std::string name = declare("double", operation(formula));
        m_values[formula] = name;
    }
    return m_values.at(formula);
}

std::vector<std::string> CBody::values(std::span<const Expr> formulas) {
    std::vector<std::string> operands;
    for (const Expr& formula : formulas) {
        operands.push_back(value(formula));
    }
    return operands;
}

void CBody::forget_values() {
    m_values.clear();
    m_cells.clear();
}

void CBody::add_network(const Network& network, std::span<const Expr> inputs, const std::string& weights,
                        const std::string& outputs) {
    const std::vector<std::string> operands = values(inputs);
    open("");
    add(fmt::format("static const int widths[] = {{{}, {}}};", operands.size(), fmt::join(network.widths, ", ")));
    add(fmt::format("const double in[] = {{{}}};", fmt::join(operands, ", ")));
    add(fmt::format("@_network({}, widths, {}, {}, in, {});", weights, network.widths.size(),
                    function_of(network.activation), outputs));
    close();
}

std::string CBody::declare(std::string_view type, const std::string& initial) {
    std::string name = fmt::format("v{}", m_declared++);
    add(fmt::format("const {} {} = {};", type, name, initial));
    return name;
}

std::string CBody::operation(const Expr& formula) {
    std::vector<std::string> operands = values(formula->operands);
    if (formula->op == Op::Lookup) {
        const Columns& knots = formula->table->knots();
        std::string index = cell(knots[0], operands[0]);
        if (knots.size() == 2) {
            index += fmt::format(" * {} + {}", knots[1].size(), cell(knots[1], operands[1]));
        }
        return fmt::format("{}[{}]", array(formula->table->values()), index);
    }
    if (const std::string_view pattern = pattern_of(formula->op); !pattern.empty()) {
        operands.resize(3);
        return fmt::format(fmt::runtime(pattern), operands[0], operands[1], operands[2]);
    }
    return fmt::format("{}({})", function_name(formula->op), fmt::join(operands, ", "));
}

std::string CBody::cell(const std::vector<double>& knots, const std::string& argument) {
    const std::string search = fmt::format("@_cell({}, {}, {})", array(knots), knots.size(), argument);
    if (!m_cells.contains(search)) {
        m_cells[search] = declare("long", search);
    }
    return m_cells.at(search);
}

std::string CBody::array(const std::vector<double>& numbers) {
    return m_arrays.try_emplace(numbers, fmt::format("@_table{}", m_arrays.size())).first->second;
}

} // namespace pinnate
