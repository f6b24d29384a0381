#pragma once

#include "base/random.hpp"
#include "expression/expr.hpp"

// A formula of parameters 0 to 2, with any operation from Add to If.
inline pinnate::Expr random_formula(pinnate::Random& random, int depth) {
    using namespace pinnate;
    if (depth == 0) {
        return random() % 3 == 0 ? std::round(uniform(random, -6, 6)) / 2 : parameter(static_cast<int>(random() % 3));
    }
    const int choices = static_cast<int>(random() % 2 == 0 ? Op::Negate : Op::If) - static_cast<int>(Op::Add) + 1;
    const auto op = static_cast<Op>(static_cast<int>(Op::Add) + random() % choices);
    const bool is_binary =
        op < Op::Negate || op == Op::Atan2 || op == Op::Min || op == Op::Max || (op >= Op::BesselJ && op <= Op::Or);
    std::vector<Expr> operands(op == Op::If ? 3 : is_binary ? 2 : 1);
    for (Expr& operand : operands) {
        operand = random_formula(random, static_cast<int>(random() % depth));
    }
    return call(op, operands);
}
