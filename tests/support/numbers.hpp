#pragma once

#include "base/random.hpp"

#include <cmath>
#include <span>
#include <vector>

namespace pinnate::testing {

inline std::vector<double> random_numbers(std::size_t count, Random& random, double size = 1) {
    std::vector<double> numbers(count);
    for (double& number : numbers) {
        number = uniform(random, -size, size);
    }
    return numbers;
}

// |got - want| / |want|, which is NaN if the sizes differ.
inline double relative_distance(std::span<const double> got, std::span<const double> want) {
    if (got.size() != want.size()) {
        return NAN;
    }
    double miss = 0;
    double size = 0;
    for (std::size_t i = 0; i < want.size(); ++i) {
        miss += (got[i] - want[i]) * (got[i] - want[i]);
        size += want[i] * want[i];
    }
    return std::sqrt(miss / size);
}

// The gradient of function(x) by central differences.
template <class Function>
std::vector<double> difference_gradient(std::vector<double> x, const Function& function) {
    constexpr double step = 1e-5;
    std::vector<double> gradient;
    for (double& entry : x) {
        const double centre = entry;
        entry = centre + step;
        const double above = function(x);
        entry = centre - step;
        gradient.push_back((above - function(x)) / (2 * step));
        entry = centre;
    }
    return gradient;
}

} // namespace pinnate::testing
