#include "library/reduced/radial_network.hpp"

#include <algorithm>
#include <cmath>

// A polyharmonic spline: y(x) = sum of w_i |x - x_i|^3 + a . x + b, where the w_i are orthogonal to the linear
// functions (Wendland, Scattered Data Approximation, 2004, chapter 8). It has no width to choose.
namespace pinnate {
namespace {

constexpr double radial_smoothing = 1e-8;

std::vector<double> radial_features(const Matrix& centres, std::span<const double> inputs) {
    std::vector<double> features(centres.columns());
    for (std::size_t index = 0; index < features.size(); ++index) {
        double square = 0;
        for (std::size_t axis = 0; axis < inputs.size(); ++axis) {
            square += (inputs[axis] - centres(axis, index)) * (inputs[axis] - centres(axis, index));
        }
        features[index] = square * std::sqrt(square);
    }
    features.insert(features.end(), inputs.begin(), inputs.end());
    features.push_back(1);
    return features;
}

} // namespace

std::vector<double> RadialNetwork::at(std::span<const double> inputs) const {
    return times(weights, radial_features(centres, inputs));
}

RadialNetwork fit_radial_network(const Columns& inputs, const Columns& outputs) {
    RadialNetwork network{from_columns(inputs)};
    const std::size_t size = inputs.size() + inputs.front().size() + 1;
    Matrix system(size, size);
    for (std::size_t index = 0; index < inputs.size(); ++index) {
        const std::vector<double> features = radial_features(network.centres, inputs[index]);
        for (std::size_t other = 0; other < size; ++other) {
            system(index, other) = system(other, index) = features[other];
        }
    }
    for (std::size_t index = 0; index < size; ++index) {
        system(index, index) = index < inputs.size() ? radial_smoothing : -radial_smoothing;
    }
    DenseLu factors;
    factors.factorise(system.view());
    network.weights.reset(outputs.front().size(), size);
    for (std::size_t output = 0; output < network.weights.rows(); ++output) {
        std::vector<double> own(size);
        std::ranges::transform(outputs, own.begin(),
                               [output](const std::vector<double>& each) { return each[output]; });
        factors.solve(own);
        for (std::size_t index = 0; index < size; ++index) {
            network.weights(output, index) = own[index];
        }
    }
    return network;
}

} // namespace pinnate
