#pragma once

#include "library/motion/small_algebra.hpp"

#include <pinnate/data.hpp>

namespace pinnate {

// One hidden layer of cubic radial functions, with a linear part.
struct RadialNetwork {
    Matrix centres; // a column for each
    Matrix weights; // of the radial functions, then of the inputs, then of 1

    [[nodiscard]] std::vector<double> at(std::span<const double> inputs) const;
};

// It passes through the outputs, or as near as close inputs allow.
RadialNetwork fit_radial_network(const Columns& inputs, const Columns& outputs);

} // namespace pinnate
