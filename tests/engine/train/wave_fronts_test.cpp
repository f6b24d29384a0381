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

TEST_CASE("A string under a sudden load is solved to four digits, whether its far end is held or free") {
    const bool held = GENERATE(true, false);
    const Trained run(string_under("1", held ? "w" : "w_s"), 1e-4, 120);
    CHECK(run.error("w", modal_sum(held ? 1 : 2)) < 1e-4);
}

TEST_CASE("A load that vanishes at the ends sends out no front") {
    CHECK(wave_fronts(Setup(problem_from(string_under("sin(pi*s)", "w"))), 0) == Expr(0));
}
