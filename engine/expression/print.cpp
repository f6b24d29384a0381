#include "expression/print.hpp"

#include "expression/functions.hpp"

#include <fmt/core.h>

namespace pinnate {
namespace {

// A higher binding holds its operands more tightly.
enum Binding { Or, And, Not, Comparison, Sum, Product, Signed, Power, Atom };

struct Notation {
    Binding binding = Atom;
    std::string_view symbol;
};

Notation notation_of(const Expr& expr) {
    // clang-format off
    switch (expr->op) {
    case Op::Or: return {Or, " or "};
    case Op::And: return {And, " and "};
    case Op::Not: return {Not, "not "};
    case Op::Less: return {Comparison, " < "};
    case Op::LessEqual: return {Comparison, " <= "};
    case Op::Equal: return {Comparison, " == "};
    case Op::Add: return {Sum, " + "};
    case Op::Subtract: return {Sum, " - "};
    case Op::Multiply: return {Product, "*"};
    case Op::Divide: return {Product, "/"};
    case Op::Negate: return {Signed, "-"};
    case Op::Power: return {Power, "^"};
    case Op::Constant: return {expr->value < 0 ? Signed : Atom};
    default: return {};
    }
    // clang-format on
}

struct Printer {
    const std::function<std::string(const Expr&)>& name_of;
    std::size_t limit;
    std::string text;

    void write(const Expr& expr, int loosest) {
        if (text.size() > limit) {
            return;
        }
        const auto [binding, symbol] = notation_of(expr);
        text += binding < loosest ? "(" : "";
        if (expr->operands.empty()) {
            text += expr->op == Op::Constant ? fmt::format("{}", expr->value) : name_of(expr);
        } else if (symbol.empty()) {
            write_call(expr);
        } else {
            if (expr->operands.size() == 2) {
                write(expr->operands[0], binding + (binding == Power || binding == Comparison ? 1 : 0));
            }
            text += symbol;
            write(expr->operands.back(), binding + (binding == Power ? 0 : 1));
        }
        text += binding < loosest ? ")" : "";
    }

    void write_call(const Expr& expr) {
        if (expr->op == Op::Lookup) {
            text += name_of(expr);
        } else {
            text += expr->op == Op::Diff ? "diff" : function_name(expr->op);
        }
        for (std::size_t i = 0; i < expr->operands.size(); ++i) {
            text += i == 0 ? "(" : ", ";
            write(expr->operands[i], Or);
        }
        text += expr->op == Op::Diff ? ", " + name_of(coordinate(expr->index)) + ")" : ")";
    }
};

} // namespace

std::string print(const Expr& expr, const std::function<std::string(const Expr&)>& name_of, std::size_t limit) {
    Printer printer{name_of, limit};
    printer.write(expr, Or);
    return printer.text.size() > limit ? printer.text + "..." : printer.text;
}

} // namespace pinnate
