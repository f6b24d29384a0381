#pragma once

#include "compute/activation.hpp"

#include <cstddef>
#include <vector>

namespace pinnate {

struct NetworkShape {
    int inputs = 0;
    std::vector<int> widths; // the hidden layers, then the outputs
    Activation activation = Activation::Tanh;

    [[nodiscard]] int layers() const { return static_cast<int>(widths.size()); }
    // Where a layer's weights begin: its matrix, a row per neuron, then its biases.
    [[nodiscard]] std::size_t first_weight(int layer) const;
    // How many of the weights multiply something: all but the biases.
    [[nodiscard]] std::size_t matrix_entries() const;
    [[nodiscard]] std::size_t weight_count() const { return first_weight(layers()); }
};

} // namespace pinnate
