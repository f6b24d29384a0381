#pragma once

#include <random>

namespace pinnate {

using Random = std::mt19937_64;

inline double uniform(Random& random, double low = 0, double high = 1) {
    return std::uniform_real_distribution<double>(low, high)(random);
}

inline double gaussian(Random& random) {
    return std::normal_distribution<double>()(random);
}

} // namespace pinnate
