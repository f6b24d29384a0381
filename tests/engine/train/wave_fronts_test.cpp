#include "expression/calculus.hpp"
#include "support/catch.hpp"
#include "support/training.hpp"
#include "train/wave_fronts.hpp"

#include <fmt/core.h>
#include <numbers>

using namespace pinnate;
using namespace pinnate::testing;

namespace {

std::string string_under(const std::string& load, const std::string& far_end) {
    return fmt::format(R"toml(
fields = ["w"]
equations = ["w_tt = 4*w_ss + {}"]
conditions = ["w = 0 at t = 0", "w_t = 0 at t = 0", "w = 0 at s = 0", "{} = 0 at s = 1"]
[domain]
t = [0, 1.2]
s = [0, 1]
)toml",
                       load, far_end);
}

// The sum over the modes of a string of this length, under a load of 1.
std::string modal_sum(double length) {
    std::string total = "0";
    for (int mode = 1; mode < 160; mode += 2) {
        const double wavenumber = mode * std::numbers::pi / length;
        total += fmt::format(" + {0}*sin({1}*s)*(1 - cos(2*{1}*t))",
                             1 / (mode * std::numbers::pi * wavenumber * wavenumber), wavenumber);
    }
    return total;
}

} // namespace

TEST_CASE("A suddenly loaded string's acceleration jumps as d'Alembert's solution has it") {
    const bool held = GENERATE(true, false);
    const Setup setup(problem_from(string_under("1", held ? "w" : "w_s")));
    const int time = *setup.problem.time;
    const Expr acceleration = differentiate(wave_fronts(setup, 0), {time, time});
    const auto jump_at = [&](double moment) {
        Points points{Columns(2, {0.3, 0.3})};
        points.coordinates[time] = {moment - 1e-7, moment + 1e-7};
        const std::vector<double> values = evaluate({&acceleration, 1}, points, {}).front();
        return values[1] - values[0];
    };
    CHECK_THAT(jump_at(0.15), WithinAbs(-1, 1e-4));
    CHECK_THAT(jump_at(0.35), WithinAbs(held ? -1 : 0, 1e-4));
    CHECK_THAT(jump_at(0.65), WithinAbs(held ? 1 : 0, 1e-4));
    CHECK_THAT(jump_at(0.85), WithinAbs(held ? 1 : -1, 1e-4));
}

TEST_CASE("A string with a free end is solved under a sudden load") {
    CHECK(Trained(string_under("1", "w_s"), 1e-4, 40).error("w", modal_sum(2)) < 3e-4);
}

TEST_CASE("A load that vanishes at the ends sends out no front") {
    CHECK(wave_fronts(Setup(problem_from(string_under("sin(pi*s)", "w"))), 0) == Expr(0));
}
