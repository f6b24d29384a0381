#pragma once

#include "geometry/domain.hpp"

#include <pinnate/model.hpp>

// Unknown numbers that are sizes: they set a bound, a shape, a place, or where a formula jumps. No residual at a fixed
// point has a slope by one, so each value takes a solve of its own.
namespace pinnate {

// Their indices among the parameters.
std::vector<int> unknown_sizes(const Problem& problem);

// Whether one of these formulas holds an unknown number.
bool holds_unknown(const Problem& problem, std::span<const Expr> formulas);

// Whether an unknown sets a bound or a size of the domain's own shape.
bool has_unknown_outline(const Problem& problem);

// Why the sizes that are part of the problem's form cannot be found, if they cannot.
std::optional<std::string> why_no_sizes(const Problem& problem);

// As misses_of(), for a solution on a trial shape. An observation beyond a bound is read at that bound.
std::vector<double> misses_within(const Problem& problem, Observations series, const Solution& solution,
                                  std::span<const double> values);

// How far a point lies outside the domain, as a share of the domain's extent. It is 0 inside.
double share_outside(const Domain& domain, std::span<const int> space, std::span<const double> point);

} // namespace pinnate
