#include "train/many/networks.hpp"

#include "train/architecture.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace pinnate {
namespace {

void add_inputs(const Setup& setup, const Box& box, int axis, double factor, std::vector<Expr>& inputs) {
    const Expr unit = unit_coordinate(setup, box, axis);
    if (setup.exactly_periodic(axis)) {
        inputs.push_back(factor * call(Op::Cos, {std::numbers::pi * unit}));
        inputs.push_back(factor * call(Op::Sin, {std::numbers::pi * unit}));
    } else {
        inputs.push_back(factor * unit);
    }
}

// The last layer starts small, since bends along directions that do not matter are slow to unlearn.
void randomise(Network& network, Random& random) {
    const NetworkShape shape = network.shape();
    for (int layer = 0; layer < shape.layers(); ++layer) {
        const int inputs = layer == 0 ? shape.inputs : shape.widths[layer - 1];
        const double deviation = (layer + 1 == shape.layers() ? 0.1 : 1) / std::sqrt(inputs + 1);
        for (int weight = 0; weight < (inputs + 1) * shape.widths[layer]; ++weight) {
            network.weights.push_back(deviation * gaussian(random));
        }
    }
}

} // namespace

Model model_of_sums(const Setup& setup, const std::vector<Expr>& sums, Random& random) {
    const TrainingOverrides& training = setup.problem.training;
    const int fields = static_cast<int>(setup.scales.size());
    // Each neuron will need a weight per coordinate.
    const int width = (setup.problem.coordinates.size() > 30 ? 8 : 16) + 4 * std::min(fields, 8);
    return model_of(setup, {setup.domain.box()}, [&](const Subdomain& subdomain) {
        Network network{.inputs = sums,
                        .widths = std::vector(training.depth.value_or(2), training.width.value_or(width)),
                        .activation = training.activation == "tanh" ? Activation::Tanh : Activation::Sine};
        network.widths.push_back(fields);
        if (setup.problem.time) {
            add_inputs(setup, subdomain.box, *setup.problem.time, 1, network.inputs);
        }
        randomise(network, random);
        return network;
    });
}

Model with_every_coordinate(const Setup& setup, Model model, bool keep_fields, Random& random) {
    const std::vector<int> space = setup.problem.space();
    // However many the inputs are, a step in their weights moves a neuron about as far.
    const double factor = std::min(1.0, 4 / std::sqrt(static_cast<double>(space.size())));
    for (std::size_t piece = 0; piece < model.pieces.size(); ++piece) {
        Network& network = model.pieces[piece].networks.front();
        const auto old_inputs = std::ssize(network.inputs);
        for (const int axis : space) {
            add_inputs(setup, setup.subdomains[piece].box, axis, factor, network.inputs);
        }
        const auto added = std::ssize(network.inputs) - old_inputs;
        const double deviation = keep_fields ? 0 : 1 / std::sqrt(static_cast<double>(added));
        std::vector<double> weights;
        auto old = network.weights.begin();
        for (int neuron = 0; neuron < network.widths.front(); ++neuron, old += old_inputs) {
            weights.insert(weights.end(), old, old + old_inputs);
            std::generate_n(std::back_inserter(weights), added, [&] { return deviation * gaussian(random); });
        }
        weights.insert(weights.end(), old, network.weights.end());
        network.weights = std::move(weights);
    }
    return model;
}

} // namespace pinnate
