#pragma once

#include <pinnate/problem.hpp>

namespace pinnate {

// A real scalar, vector or tensor, with expanded components as TensorCalculus lists them.
struct TensorFormula {
    int rank = 0;
    std::vector<Expr> components;
};

// As parse_formula, for a formula of any rank.
TensorFormula parse_tensor(const Problem& problem, std::string_view text);

} // namespace pinnate
