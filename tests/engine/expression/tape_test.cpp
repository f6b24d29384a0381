#include "expression/tape.hpp"
#include "support/catch.hpp"
#include "support/random_formula.hpp"

#include <cmath>

using namespace pinnate;

TEST_CASE("A tape gives what folding constants gives") {
    Random random(1);
    const std::size_t count = GENERATE(1, 16, 37);
    // Parameter p is read with stride p.
    std::vector<double> numbers(2 * count + 2);
    for (int round = 0; round < 100; ++round) {
        std::ranges::generate(numbers, [&] { return uniform(random, -2, 2); });
        std::vector<Expr> formulas{random_formula(random, 5), random_formula(random, 5), parameter(1), 2.5};
        formulas.push_back(formulas[0]);
        formulas.push_back(formulas[0] * formulas[1]);
        const Tape tape(formulas);
        std::vector<TapeInput> inputs;
        for (const Expr& leaf : tape.inputs()) {
            inputs.push_back({&numbers[leaf->index], static_cast<std::size_t>(leaf->index)});
        }
        std::vector<std::vector<double>> results(formulas.size(), std::vector<double>(count));
        std::vector<double*> outputs;
        std::ranges::transform(results, std::back_inserter(outputs), [](auto& column) { return column.data(); });
        tape.run(inputs, count, outputs);
        for (std::size_t k = 0; k < formulas.size(); ++k) {
            for (std::size_t i = 0; i < count; ++i) {
                const double plain = value_of(formulas[k], std::array{numbers[0], numbers[1 + i], numbers[2 + 2 * i]});
                if (std::isfinite(plain)) {
                    REQUIRE_THAT(results[k][i], WithinAbs(plain, 1e-9 * (1 + std::abs(plain))));
                }
            }
        }
    }
}

TEST_CASE("A tape keeps the branch not taken out of its result") {
    const Expr formula = call(Op::If, {call(Op::Less, {0, input(0)}), call(Op::Log, {input(0)}), 7});
    const std::array values{-1.0, 1.0};
    std::array<double, 2> results{};
    Tape({&formula, 1}).run(std::array{TapeInput{values.data()}}, 2, std::array{results.data()});
    CHECK(results == std::array{7.0, 0.0});
}

TEST_CASE("A tape takes a sum of thousands of terms") {
    Expr total;
    for (int k = 0; k < 3000; ++k) {
        total = total + k * call(Op::Power, {input(k), 3});
    }
    const Tape tape({&total, 1});
    const double two = 2;
    double result = 0;
    tape.run(std::vector(tape.inputs().size(), TapeInput{&two, 0}), 1, std::array{&result});
    CHECK(result == 8 * 2999 * 1500);
}
