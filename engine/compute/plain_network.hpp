#pragma once

#include "compute/network_pass.hpp"

// A network at one point, written for clarity with Eigen. It is the reference to which tests hold the kernels.
namespace pinnate {

// Jets are laid out [neuron][channel].
struct PlainPass {
    std::vector<double> outputs;
    std::vector<double> gradient; // of the sum of seeds times outputs
};

PlainPass plain_pass(const NetworkShape& shape, const JetPlan& plan, std::span<const double> weights,
                     std::span<const double> inputs, std::span<const double> seeds);

} // namespace pinnate
