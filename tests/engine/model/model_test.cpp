#include "model/model.hpp"
#include "support/catch.hpp"
#include "support/numbers.hpp"

using namespace pinnate;
using namespace pinnate::testing;

namespace {

Network random_network(std::vector<Expr> inputs, std::vector<int> widths, Activation activation, Random& random) {
    Network network{std::move(inputs), std::move(widths), activation};
    network.weights = random_numbers(network.shape().weight_count(), random);
    return network;
}

} // namespace

TEST_CASE("A model's value is its formulas of its networks, piece by piece") {
    const Expr x = coordinate(0);
    Model model;
    model.parameters = {3};
    model.pieces = {{call(Op::Less, {x, 0}), {{{x}, {1, 1}, Activation::Tanh, {2, 1, 5, -1}}}, {x * field({0})}},
                    {1, {{{parameter(0) * x}, {1}, Activation::Tanh, {2, 1}}}, {10 + field({0})}}};
    const std::vector<Jet> value{{0}};
    const std::vector<double> got = model.jets(value, {{{2, -0.25}}}).front();
    CHECK_THAT(got[0], WithinRel(10 + 2 * 3 * 2 + 1.0, 1e-15));
    CHECK_THAT(got[1], WithinRel(-0.25 * (5 * std::tanh(0.5) - 1), 1e-15));
    CHECK(model.weight_count() == 6);
    CHECK(model.multiply_accumulates() == 2);
}

TEST_CASE("The jets of a composed model meet finite differences") {
    const Expr x = coordinate(0);
    const Expr y = coordinate(1);
    Random random(1);
    Model model;
    model.pieces = {{1,
                     {random_network({call(Op::Cos, {2 * x}), x * y}, {6, 5, 2}, Activation::Tanh, random),
                      random_network({y}, {4, 1}, Activation::Sine, random)},
                     {(1 - x * x) * field({1}) * field({2}) + call(Op::Exp, {field({0})})}}};
    const std::vector<double> point{0.3, -0.6};
    const auto jet_at = [&](const Derivative& derivative, const std::vector<double>& at) {
        return model.jets(std::vector<Jet>{{0, derivative}}, {{{at[0]}, {at[1]}}})[0][0];
    };
    const Derivative derivative =
        GENERATE(Derivative{1}, Derivative{0, 1}, Derivative{0, 0, 0}, Derivative{0, 0, 1, 1});
    const Derivative lower(derivative.begin(), derivative.end() - 1);
    const std::vector<double> slopes = difference_gradient(point, [&](const auto& at) { return jet_at(lower, at); });
    CHECK_THAT(jet_at(derivative, point), WithinRel(slopes[derivative.back()], 1e-6));
}
