#include "expression/calculus.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace pinnate {
namespace {

using Replacement = std::function<std::optional<Expr>(const Expr&)>;
using Memo = std::unordered_map<Expr, Expr>;

Expr rewrite(const Expr& expr, const Replacement& replacement, Memo& memo) {
    if (const auto known = memo.find(expr); known != memo.end()) {
        return known->second;
    }
    std::optional<Expr> result = replacement(expr);
    if (!result) {
        std::vector<Expr> operands;
        operands.reserve(expr->operands.size());
        for (const Expr& operand : expr->operands) {
            operands.push_back(rewrite(operand, replacement, memo));
        }
        result = with_operands(expr, std::move(operands));
    }
    memo.emplace(expr, *result);
    return *result;
}

using Seen = std::unordered_set<const Node*>;

void collect(const Expr& expr, Op op, Seen& seen, std::vector<Expr>& found) {
    if (!contains(expr, op) || !seen.insert(&*expr).second) {
        return;
    }
    if (expr->op == op) {
        found.push_back(expr);
    }
    for (const Expr& operand : expr->operands) {
        collect(operand, op, seen, found);
    }
}

void collect_parts(const Expr& expr, Seen& seen, std::vector<Expr>& parts) {
    if (seen.insert(&*expr).second) {
        for (const Expr& operand : expr->operands) {
            collect_parts(operand, seen, parts);
        }
        parts.push_back(expr);
    }
}

bool holds_fields(const Expr& expr) {
    return contains(expr, Op::Field) || contains(expr, Op::Integral);
}

bool keeps_linearity(const Expr& part) {
    switch (part->op) {
    case Op::Add:
    case Op::Subtract:
    case Op::Negate:
    case Op::Diff:
        return true;
    case Op::Multiply:
        return !std::ranges::all_of(part->operands, holds_fields);
    case Op::Divide:
        return !holds_fields(part->operands[1]);
    case Op::If:
        return !holds_fields(part->operands[0]);
    default:
        return std::ranges::none_of(part->operands, holds_fields);
    }
}

} // namespace

Expr expand(const Expr& expr) {
    Memo memo;
    const Replacement carry_out = [&](const Expr& part) -> std::optional<Expr> {
        if (part->op == Op::Diff) {
            return differentiate(rewrite(part->operands[0], carry_out, memo), {part->index});
        }
        if (part->op == Op::Delta) {
            return 0;
        }
        return contains(part, Op::Diff) || contains(part, Op::Delta) ? std::nullopt : std::optional(part);
    };
    return rewrite(expr, carry_out, memo);
}

Expr substitute(const Expr& expr, const Replacement& replacement) {
    Memo memo;
    return rewrite(expr, replacement, memo);
}

Expr at_site(const Expr& expr, int site) {
    return substitute(expr, [site](const Expr& part) -> std::optional<Expr> {
        if (part->op != Op::Coordinate && part->op != Op::Field) {
            return {};
        }
        Node moved = *part;
        moved.site = site;
        return Expr(std::move(moved));
    });
}

std::vector<Expr> find_all(std::span<const Expr> exprs, Op op) {
    Seen seen;
    std::vector<Expr> found;
    for (const Expr& expr : exprs) {
        collect(expr, op, seen, found);
    }
    return found;
}

bool contains(const Expr& expr, Op op) {
    return (expr->ops & bit_of(op)) != 0;
}

bool is_number(const Expr& expr) {
    return !contains(expr, Op::Field) && !contains(expr, Op::Coordinate) && !contains(expr, Op::Integral);
}

std::vector<Expr> parts_of(std::span<const Expr> exprs) {
    Seen seen;
    std::vector<Expr> parts;
    for (const Expr& expr : exprs) {
        collect_parts(expr, seen, parts);
    }
    return parts;
}

bool is_linear_in_fields(const Expr& expr) {
    return std::ranges::all_of(parts_of({&expr, 1}), keeps_linearity);
}

} // namespace pinnate
