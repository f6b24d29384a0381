#pragma once

#include <vector>

namespace pinnate {

// Interpolated between the sorted values, of which any that are NaN are left out. NaN if none remains.
double quantile_of(std::vector<double> values, double share);

inline double median_of(std::vector<double> values) {
    return quantile_of(std::move(values), 0.5);
}

} // namespace pinnate
