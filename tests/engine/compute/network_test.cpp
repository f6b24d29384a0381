#include "compute/dense.hpp"
#include "compute/dispatch.hpp"
#include "compute/plain_network.hpp"
#include "support/catch.hpp"
#include "support/numbers.hpp"

#include <algorithm>

using namespace pinnate;
using namespace pinnate::testing;

namespace {

// The jets of the inputs x, y and x*y.
std::vector<double> input_jets(const JetPlan& plan, double x, double y) {
    const std::vector<std::vector<int>> present{{}, {0}, {1}, {0, 1}};
    const std::vector<std::vector<double>> values{{x, 1, 0, 0}, {y, 0, 1, 0}, {x * y, y, x, 1}};
    std::vector<double> jets(values.size() * plan.size());
    for (std::size_t input = 0; input < values.size(); ++input) {
        for (std::size_t k = 0; k < present.size(); ++k) {
            jets[input * plan.size() + plan.channel_of(present[k])] = values[input][k];
        }
    }
    return jets;
}

JetPlan random_plan(Random& random) {
    std::vector<std::vector<int>> wanted(random() % 4);
    for (std::vector<int>& derivative : wanted) {
        derivative.resize(1 + random() % highest_order);
        std::ranges::generate(derivative, [&] { return static_cast<int>(random() % 4); });
        std::ranges::sort(derivative);
    }
    return JetPlan(wanted);
}

void require_agreement(const NetworkShape& shape, const JetPlan& plan, Precision precision, Random& random,
                       bool sparse) {
    const int channels = static_cast<int>(plan.size());
    const int first_layer = static_cast<int>(random() % shape.layers());
    const std::size_t skipped = shape.first_weight(first_layer);
    const std::vector<double> weights = random_numbers(shape.weight_count(), random, 0.5);
    std::vector<InputRow> present;
    for (int i = 0; i < shape.inputs * channels; ++i) {
        if (!sparse || i % channels == 0 || random() % 3 == 0) {
            present.push_back({i / channels, i % channels});
        }
    }
    NetworkPass pass(shape, plan, precision, sparse ? present : std::vector<InputRow>());
    pass.set_weights(weights);
    std::vector<PlainPass> plain;
    for (std::size_t point = 0; point < block_points; ++point) {
        std::vector<double> inputs(shape.inputs * plan.size());
        const std::vector<double> seeds = random_numbers(shape.widths.back() * plan.size(), random);
        for (const auto [input, channel] : present) {
            pass.input(input, channel)[point] = inputs[input * channels + channel] = uniform(random, -1, 1);
        }
        for (int i = 0; i < std::ssize(seeds); ++i) {
            pass.seed(i / channels, i % channels)[point] = seeds[i];
        }
        plain.push_back(plain_pass(shape, plan, weights, inputs, seeds));
    }

    const double tolerance = precision == Precision::Double ? 1e-12 : 1e-4;
    for (const bool for_backward : {false, true}) {
        pass.forward(for_backward);
        std::vector<double> got;
        std::vector<double> want;
        for (std::size_t point = 0; point < block_points; ++point) {
            for (int i = 0; i < std::ssize(plain[point].outputs); ++i) {
                got.push_back(pass.output(i / channels, i % channels)[point]);
                want.push_back(plain[point].outputs[i]);
            }
        }
        REQUIRE(relative_distance(got, want) < tolerance);
    }

    std::vector<double> total(weights.size() - skipped);
    std::vector<double> rows(total.size() * block_points);
    for (std::size_t i = 0; i < rows.size(); ++i) {
        rows[i] = plain[i % block_points].gradient[skipped + i / block_points];
        total[i / block_points] += rows[i];
    }
    for (int repeat = 0; repeat < 2; ++repeat) {
        std::vector<double> gradient(total.size());
        pass.add_gradient(first_layer);
        pass.collect_gradient(gradient);
        REQUIRE(relative_distance(gradient, total) < tolerance);
    }
    if (precision == Precision::Double) {
        REQUIRE(relative_distance(pass.jacobian(first_layer), rows) < tolerance);
    }
}

} // namespace

TEST_CASE("The plain network's jets and gradient meet finite differences") {
    const NetworkShape shape{3, {5, 4, 1}, GENERATE(Activation::Tanh, Activation::Sine, Activation::Exp)};
    const JetPlan plan({{0, 0, 0, 0}, {0, 0, 1, 1}, {0, 1, 1, 1}});
    Random random(1);
    const std::vector<double> weights = random_numbers(shape.weight_count(), random, 0.7);
    const std::vector<double> seeds = random_numbers(plan.size(), random);
    const std::vector<double> point{0.3, -0.4};
    const auto run = [&](const std::vector<double>& theta, const std::vector<double>& at) {
        return plain_pass(shape, plan, theta, input_jets(plan, at[0], at[1]), seeds);
    };
    const PlainPass pass = run(weights, point);

    for (std::size_t channel = 1; channel < plan.size(); ++channel) {
        std::vector<int> lower = plan.derivatives[channel];
        const int by = lower.back();
        lower.pop_back();
        const auto lower_jet = [&](const auto& at) { return run(weights, at).outputs[plan.channel_of(lower)]; };
        CHECK_THAT(pass.outputs[channel], WithinRel(difference_gradient(point, lower_jet)[by], 1e-6));
    }
    const std::vector<double> differences =
        difference_gradient(weights, [&](const auto& theta) { return dot(run(theta, point).outputs, seeds); });
    CHECK(relative_distance(pass.gradient, differences) < 1e-7);

    std::vector<double> wrong = pass.gradient;
    wrong[2] *= 1.01;
    CHECK(relative_distance(wrong, differences) > 1e-7);
}

TEST_CASE("Every build of the kernels agrees with the plain network on random shapes") {
    const Kernels* kernels = GENERATE(from_range(runnable_kernels()));
    use_kernels(*kernels);
    Random random(2);
    for (int trial = 0; trial < 30; ++trial) {
        NetworkShape shape{1 + static_cast<int>(random() % 7), {}, static_cast<Activation>(trial % 3)};
        shape.widths.resize(1 + random() % (shape.activation == Activation::Exp ? 2 : 4));
        std::ranges::generate(shape.widths, [&] { return 1 + static_cast<int>(random() % 21); });
        CAPTURE(kernels->name, trial, shape.widths);
        require_agreement(shape, random_plan(random), trial % 2 == 0 ? Precision::Double : Precision::Single, random,
                          trial % 5 > 2);
    }
}

TEST_CASE("tanh is right to rounding all the way to where it is flat") {
    use_kernels(*GENERATE(from_range(runnable_kernels())));
    const Precision precision = GENERATE(Precision::Double, Precision::Single);
    const JetPlan plan({});
    const std::vector<double> identity{1, 0, 1, 0};
    NetworkPass pass({1, {1, 1}, Activation::Tanh}, plan, precision);
    pass.set_weights(identity);
    Random random(1);
    double worst = 0;
    for (int block = 0; block < 1000; ++block) {
        std::generate_n(pass.input(0, 0), block_points, [&] { return std::pow(uniform(random, -3, 3), 3); });
        pass.forward(false);
        for (std::size_t i = 0; i < block_points; ++i) {
            worst = std::max(worst, std::abs(pass.output(0, 0)[i] / std::tanh(pass.input(0, 0)[i]) - 1));
        }
    }
    CHECK(worst < (precision == Precision::Double ? 2e-15 : 1e-6));
}

TEST_CASE("Activations are accurate near zero and far out, and keep NaN") {
    use_kernels(*GENERATE(from_range(runnable_kernels())));
    const std::vector<double> at{0,  1e-300, -1e-12, 1e-5, 0.1733, -0.35, 1, 1.5707,
                                 -3, 18,     -25,    710,  1e4,    -9e4,  2, NAN};
    const JetPlan plan({});
    const std::vector<double> identity{1, 0, 1, 0};
    for (const Activation activation : {Activation::Tanh, Activation::Sine}) {
        NetworkPass pass({1, {1, 1}, activation}, plan);
        pass.set_weights(identity);
        std::ranges::copy(at, pass.input(0, 0));
        pass.forward(false);
        for (std::size_t i = 0; i + 1 < at.size(); ++i) {
            const double want = activation == Activation::Tanh ? std::tanh(at[i]) : std::sin(at[i]);
            CHECK_THAT(pass.output(0, 0)[i], WithinRel(want, 4e-15));
        }
        CHECK(std::isnan(pass.output(0, 0)[at.size() - 1]));
    }
}
