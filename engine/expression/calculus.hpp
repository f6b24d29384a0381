#pragma once

#include "expression/expr.hpp"

#include <optional>

namespace pinnate {

// The total derivative by coordinates, at every site: fields gain a derivative, and a jump contributes nothing.
Expr differentiate(const Expr& expr, const Derivative& by);

// The partial derivative by one leaf, with every other leaf held fixed. `expr` must be expanded.
Expr partial(const Expr& expr, const Expr& leaf);

// Carries out each Diff and drops each Delta, which gives the formula that holds away from jumps and point loads.
Expr expand(const Expr& expr);

// Replaces, from the top down, each part for which `replacement` gives a value. Replacements are not searched again.
Expr substitute(const Expr& expr, const std::function<std::optional<Expr>(const Expr&)>& replacement);

// The same formula with its coordinates and fields read at `site`.
Expr at_site(const Expr& expr, int site);

// The distinct parts with the given operation, in order of first appearance.
std::vector<Expr> find_all(std::span<const Expr> exprs, Op op);
bool contains(const Expr& expr, Op op);
// Whether the formula holds no field, coordinate or integral. Parameters count as numbers.
bool is_number(const Expr& expr);

// Every distinct part, each after its operands.
std::vector<Expr> parts_of(std::span<const Expr> exprs);

// Whether the expanded formula is affine in the fields, their derivatives and the integrals.
bool is_linear_in_fields(const Expr& expr);

} // namespace pinnate
