#pragma once

#include <pinnate/design.hpp>

#include <span>

namespace pinnate::design {

// The fewest groups from which indices are estimated.
inline constexpr std::size_t fewest_groups = 8;

// Points of the unit cube, in groups of `dimensions` + 2: one, another, and then the first with each coordinate in
// turn taken from the second. Every point is uniformly distributed.
std::vector<std::vector<double>> paired_points(std::size_t count, std::size_t dimensions, std::uint64_t seed);

// From a function's values at the first of those points. Groups with a missing value are left out. The indices are NaN
// if too few remain, or if the function is constant.
std::vector<Influence> sobol_indices(std::span<const double> values, std::size_t dimensions);

} // namespace pinnate::design
