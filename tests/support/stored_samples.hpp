#pragma once

#include "base/random.hpp"
#include "expression/table.hpp"
#include "model/model.hpp"

namespace pinnate {

// A problem with a table, for sample_model().
inline ProblemSource sample_source() {
    return {.name = "rod.toml",
            .text = R"toml(title = "Rod"
fields = ["u"]
equations = ["u_t = k*u_xx"]
conditions = ["u = x at t = 0", "u = 0 at x = 0", "u = air at x = 2"]
[domain]
x = [0, 2]
t = [0, 1]
[parameters]
k = { value = 0.5, range = [0.1, 1] }
[tables]
air = { file = "../air.csv", of = ["t"] }
)toml",
            .files = {{"../air.csv", "t,air\n0,2\n1,3\n"}},
            .settings = {{"k", 0.25}}};
}

inline Network random_network(std::vector<Expr> inputs, std::vector<int> widths, Activation activation,
                              Random& random) {
    Network network{.inputs = std::move(inputs), .widths = std::move(widths), .activation = activation};
    network.weights.resize(weight_count(network.inputs.size(), network.widths));
    for (double& weight : network.weights) {
        weight = gaussian(random);
    }
    return network;
}

// Two pieces, with every activation and a table.
inline Model sample_model(std::uint64_t seed = 1) {
    Random random(seed);
    const Expr x = coordinate(0);
    const Expr t = coordinate(1);
    const auto table =
        std::make_shared<Table>(Columns{{0, 0.3, 0.5, 1}}, std::vector<double>{2, 2.1, 2.7, 3}, Table::Kind::Smooth);
    Model model;
    model.parameters = {0.25};
    model.pieces = {
        {.region = call(Op::Less, {t, 0.5}),
         .networks = {random_network({x - 1, t * parameter(0)}, {4, 3, 2}, Activation::Tanh, random),
                      random_network({x * x}, {2, 1}, Activation::Exp, random)},
         .fields = {x * lookup(table, {t}) + field({0}) * field({1}) + field({2}) / 3}},
        {.networks = {random_network({x, t}, {5, 1}, Activation::Sine, random)}, .fields = {0.1 + field({0})}}};
    return model;
}

} // namespace pinnate
