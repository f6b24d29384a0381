#pragma once

#include <pinnate/solve.hpp>

namespace pinnate {

// For each quantity of a fit, the standard deviation that the unknowns' own give it, or NaN if that cannot be found.
// `forward` is the problem at the values found, and `reference` its classical solution, or null.
std::vector<double> quantity_deviations(const Problem& fitted, const Problem& forward, const Solution* reference,
                                        double seconds, const std::stop_token& stop, const Run& run);

// Adds three of those to each quantity's error. One that has none is left unchecked.
void allow_for_noise(std::span<const double> deviations, std::vector<QuantityResult>& results);

} // namespace pinnate
