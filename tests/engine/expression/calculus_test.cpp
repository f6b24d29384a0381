#include "expression/calculus.hpp"
#include "expression/functions.hpp"
#include "expression/tape.hpp"
#include "support/catch.hpp"

#include <cmath>
#include <thread>

using namespace pinnate;

namespace {

const Expr x = coordinate(0);
const Expr u = field({0});

double at(const Expr& expr, double position, double parameter_value = 0) {
    const Expr placed =
        substitute(expr, [&](const Expr& part) { return part == x ? std::optional<Expr>(position) : std::nullopt; });
    return value_of(placed, {&parameter_value, 1});
}

bool matches_differences(const Expr& expr, const Expr& derivative, double position) {
    constexpr double step = 1e-5;
    const double estimate = (at(expr, position + step) - at(expr, position - step)) / (2 * step);
    return std::abs(at(derivative, position) - estimate) < 1e-6 * (1 + std::abs(estimate));
}

Expr doubling_chain(int length) {
    Expr chain = x;
    for (int i = 0; i < length; ++i) {
        chain = call(Op::Sin, {chain}) + call(Op::Cos, {chain});
    }
    return chain;
}

} // namespace

TEST_CASE("Every function's first four derivatives meet finite differences") {
    const Expr a = 0.3 + 0.5 * x * x;
    const Expr b = 1.2 - 0.4 * x;
    std::vector<Expr> formulas{a * b,
                               a / b,
                               a - b,
                               -a,
                               call(Op::Power, {a, b}),
                               call(Op::Power, {a, -2.5}),
                               b / call(Op::Cosh, {a}),
                               call(Op::If, {call(Op::Less, {a, b}), a * a, b})};
    for (const NamedFunction& function : named_functions()) {
        if (function.op == Op::BesselJ || function.op == Op::BesselY) {
            for (const double order : {0.0, 2.0, 0.5}) {
                formulas.push_back(call(function.op, {order, 1 + a}));
            }
        } else if (function.operands == 2) {
            formulas.insert(formulas.end(), {call(function.op, {a, b}), call(function.op, {b, a})});
        } else if (function.operands == 1 && function.op != Op::Delta) {
            formulas.push_back(call(function.op, {a}));
        }
    }
    for (Expr formula : formulas) {
        for (int order = 1; order <= 4; ++order) {
            CAPTURE(formula->op, order);
            const Expr derivative = differentiate(formula, {0});
            CHECK(matches_differences(formula, derivative, 0.6));
            CHECK(partial(formula, x) == derivative);
            formula = derivative;
        }
    }
    const Expr by_order = call(Op::BesselJ, {x, 2});
    CHECK(matches_differences(by_order, differentiate(by_order, {0}), 0.6));
    CHECK_FALSE(matches_differences(call(Op::Cos, {x}), call(Op::Sin, {x}), 0.6));
}

TEST_CASE("Bessel functions take negative and fractional orders") {
    const double size = std::sqrt(2 / (M_PI * 1.3));
    CHECK_THAT(at(call(Op::BesselJ, {-0.5, x}), 1.3), WithinRel(size * std::cos(1.3), 1e-12));
    CHECK_THAT(at(call(Op::BesselY, {-0.5, x}), 1.3), WithinRel(size * std::sin(1.3), 1e-12));
    CHECK(at(call(Op::BesselY, {-0.5, x}), 0) == 0);
    CHECK_THAT(at(call(Op::BesselJ, {1, x}), -1), WithinRel(-0.44005058574493355, 1e-12));
}

TEST_CASE("Derivatives stay finite wherever the function is smooth") {
    CHECK(at(differentiate(call(Op::Power, {x, 2}), {0, 0, 0}), 0) == 0);
    CHECK(at(differentiate(call(Op::Power, {x, 3}), {0}), -2) == 12);
    CHECK(at(differentiate(call(Op::Power, {x, parameter(0)}), {0, 0}), 0, 1) == 0);
    CHECK(at(partial(call(Op::Power, {x, parameter(0)}), parameter(0)), 0, 2) == 0);
    CHECK(at(differentiate(call(Op::If, {call(Op::Less, {0, x}), call(Op::Sqrt, {x}), 3 * x}), {0}), -1) == 3);
    CHECK(at(differentiate(call(Op::Power, {call(Op::Max, {x, 0}), 1.5}), {0, 0}), -1) == 0);
    CHECK(at(differentiate(1 / call(Op::Cosh, {x}), {0, 0}), 1000) == 0);
}

TEST_CASE("Expanding carries out derivatives and drops point loads") {
    const Expr written = diff(x * u, 0) + call(Op::Delta, {x - 1});
    CHECK(contains(written, Op::Diff));
    CHECK(expand(written) == u + x * field({0, {0}}));
    CHECK(differentiate(at_site(x * u, 1), {0}) == at_site(expand(written), 1));
    CHECK(differentiate(u, {1, 0}) == field({0, {0, 1}}));
}

TEST_CASE("Linearity looks at the fields alone") {
    CHECK(is_linear_in_fields(call(Op::Sin, {x}) * u / x - call(Op::If, {x, u, 1})));
    for (const Expr& nonlinear : {u * field({1}), x / u, call(Op::Abs, {u}), call(Op::If, {u, x, 1})}) {
        CHECK_FALSE(is_linear_in_fields(nonlinear));
    }
}

TEST_CASE("Shared parts are visited once") {
    const Expr chain = doubling_chain(100);
    CHECK(chain == doubling_chain(100));
    CHECK(parts_of({&chain, 1}).size() == 301);
    CHECK(find_all({&chain, 1}, Op::Sin).size() == 100);
    CHECK(matches_differences(chain, differentiate(chain, {0}), 0.6));
}

TEST_CASE("Threads that build the same formula get the same one") {
    std::array<Expr, 4> results;
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (Expr& result : results) {
        threads.emplace_back([&result] {
            for (int round = 0; round < 20; ++round) {
                result = 0;
                result = differentiate(doubling_chain(20), {0});
            }
        });
    }
    threads.clear();
    CHECK(std::ranges::count(results, differentiate(doubling_chain(20), {0})) == 4);
}
