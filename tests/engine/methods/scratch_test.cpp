#include "support/catch.hpp"
#include "support/training.hpp"

#include <fmt/core.h>
#include <numbers>
#include <rapidcheck.h>

using namespace pinnate;
using namespace pinnate::testing;

namespace {

// The time that heat takes to cross the rod is 1, in units of `second`.
std::string warming_rod(double metre, double second, double kelvin, const std::string& more = "") {
    return fmt::format(R"toml(
fields = ["T"]
equations = ["T_t = L^2/S*T_xx"]
conditions = ["T = K*(300 + sin(pi*x/L)) at t = 0", "T = 300*K on boundary"]
[domain]
t = [0, "0.2*S"]
x = [0, "L"]
[parameters]
L = {:e}
S = {:e}
K = {:e}
{})toml",
                       metre, second, kelvin, more);
}

double rod_error(const Trained& run) {
    return run.error("T - 300*K", "K*sin(pi*x/L)*exp(-pi^2*t/S)");
}

} // namespace

TEST_CASE("Restating a problem in other units does not change the accuracy reached") {
    const std::string training = GENERATE("", "[training]\nmethod = 'least-squares'",
                                          "[training]\nwidth = 8\ndepth = 2\noptimiser = \"levenberg-marquardt\"");
    const double plain = rod_error(Trained(warming_rod(1, 1, 1, training), 1e-4, 125));
    REQUIRE(plain < 1e-3);
    int trials = 0;
    REQUIRE(rc::check([&] {
        const auto unit = [] { return std::pow(10.0, *rc::gen::resize(100, rc::gen::inRange(-9, 10))); };
        if (++trials <= 4) {
            const double restated = rod_error(Trained(warming_rod(unit(), unit(), unit(), training), 1e-4, 125));
            RC_ASSERT(std::abs(std::log(restated / plain)) < std::log(1.5));
        }
    }));
}

TEST_CASE("A smooth linear problem is solved to many digits, by steps in time and by least squares") {
    const Trained run(warming_rod(1, 1, 1, GENERATE("", "[training]\nmethod = 'least-squares'")), 1e-8, 60);
    CHECK(run.fit.ending == Ending::Converged);
    CHECK(rod_error(run) < 1e-8);
}

TEST_CASE("Bumps resolve a corner at which the conditions clash") {
    const Trained run(R"toml(
fields = ["u"]
equations = ["u_t = u_xx"]
conditions = ["u = 1 at t = 0", "u = 0 at x = 0", "u = 1 at x = 8"]
[domain]
x = [0, 8]
t = [0, 1]
[training]
method = "least-squares"
)toml",
                      3e-3, 150);
    CHECK(run.fit.model.pieces.at(0).networks.at(0).activation == Activation::Exp);
    CHECK(run.error("1 - u", "erfc(x/(2*sqrt(t)))") < 3e-3);
}

TEST_CASE("A long oscillation is marched through in windows, in either direction") {
    const std::string start = GENERATE("0", "100");
    const Trained run(fmt::format(R"toml(
fields = ["u", "v"]
equations = ["u_t = v*(u^2 + v^2)", "v_t = -u*(u^2 + v^2)"]
conditions = ["u = sin(t) at t = {0}", "v = cos(t) at t = {0}"]
[domain]
t = [0, 100]
)toml",
                                  start),
                      1e-6);
    CHECK(run.fit.model.pieces.size() > 4);
    CHECK(run.error("u", "sin(t)") < 1e-6);
}

TEST_CASE("No window of time is built on one that failed") {
    const bool by_descent = GENERATE(false, true);
    const double way = GENERATE(1.0, -1.0);
    // The solution, sqrt(1 - 2 |t|), ends at |t| = 1/2. Descent's second window holds that.
    Trained run(fmt::format("fields = ['u']\nequations = ['u*u_t = {}']\nconditions = ['u = 1 at t = 0']\n"
                            "[domain]\nt = [{}, {}]\n[training]\nwindows = 5\nmethod = '{}'\n{}",
                            -way, std::min(0.0, 2 * way), std::max(0.0, 2 * way),
                            by_descent ? "descent" : "least-squares", by_descent ? "width = 6" : ""),
                1e-4, 1500);
    CHECK(run.fit.ending != Ending::Converged);
    CHECK(run.fit.model.pieces.size() == 1);
    const auto at = [&](double time) {
        return field_values(run.analysis.problem, run.fit.model, single_point(std::vector{way * time}))[0][0];
    };
    CHECK_THAT(at(0.3), WithinAbs(std::sqrt(0.4), 1e-2));
    CHECK_THAT(at(2), WithinAbs(at(0.4), 1e-12));
    CHECK(std::ranges::count(run.session.ledger().choices, fmt::format("got only as far as t = {}", 0.4 * way),
                             &Choice::value) == 1);
}

TEST_CASE("Deep networks hand value and velocity from window to window") {
    const Trained run(R"toml(
fields = ["u"]
equations = ["u_tt = -u"]
conditions = ["u = 1 at t = 0", "u_t = 0 at t = 0"]
[domain]
t = [0, 9]
[training]
windows = 3
width = 8
)toml");
    CHECK(run.fit.model.pieces.size() == 3);
    CHECK(run.error("u", "cos(t)") < 1e-4);
}

TEST_CASE("Flux, and not slope, is continuous where materials meet") {
    const Trained run(R"toml(
fields = ["T"]
equations = ["diff(if(x < 1, 1, 9)*T_x, x) = 0"]
conditions = ["T = 0 at x = 0", "T = 10 at x = 2"]
[domain]
x = [0, 2]
)toml",
                      1e-7);
    CHECK(run.error("T", "if(x < 1, 9*x, 8 + x)") < 1e-7);
}

TEST_CASE("Periodicity, and fixed values on request, hold before any training") {
    const Trained run(R"toml(
fields = ["u"]
equations = ["u_t + u*u_x = laplacian(u)"]
conditions = ["u = y + sin(x)*y*(1 - y) at t = 0", "u = y*exp(t) on boundary", "periodic in x"]
[domain]
x = [0, "2*pi"]
y = [0, 1]
t = [0, 1]
[training]
exact_conditions = true
)toml",
                      1e-3, 0);
    const Points points{{{0, 2 * std::numbers::pi, 1, 2, 1}, {0.3, 0.3, 1, 0.5, 0}, {0.7, 0.7, 0.5, 0, 0.2}}};
    const Columns jets = run.fit.model.jets(std::vector<Jet>{{0}, {0, {0}}}, points);
    CHECK_THAT(jets[0][0], WithinAbs(jets[0][1], 1e-13));
    CHECK_THAT(jets[1][0], WithinAbs(jets[1][1], 1e-13));
    CHECK_THAT(jets[0][2], WithinAbs(std::exp(0.5), 1e-13));
    CHECK_THAT(jets[0][3], WithinAbs(0.5 + std::sin(2) / 4, 1e-13));
    CHECK_THAT(jets[0][4], WithinAbs(0, 1e-13));
}

TEST_CASE("The guess picks which eigenvalue is found") {
    const auto [guess, mode] = GENERATE(table<std::string, int>({{"x*(1 - x)", 1}, {"x*(1 - x)*(0.5 - x)", 2}}));
    const Trained run(fmt::format(R"toml(
fields = ["u"]
equations = ["-u_xx = k*u"]
conditions = ["u = 0 on boundary", "integral(u^2) = 1"]
[domain]
x = [0, 1]
[unknowns]
k = {{ guess = 20 }}
[guess]
u = "{}"
)toml",
                                  guess),
                      1e-5);
    CHECK_THAT(run.fit.model.parameters[0], WithinRel(std::pow(mode * std::numbers::pi, 2), 1e-5));
}

TEST_CASE("A complex field is solved from one equation") {
    const Trained run(R"toml(
complex = ["psi"]
fields = ["psi"]
equations = ["i*psi_t = -psi_xx"]
conditions = ["psi = exp(2*i*x) at t = 0", "periodic in x"]
[domain]
x = [0, "2*pi"]
t = [0, 1]
)toml",
                      1e-6);
    CHECK(run.error("psi_im", "sin(2*x - 4*t)") < 1e-6);
}

TEST_CASE("A shape's size may be a parameter") {
    const double radius = GENERATE(0.5, 0.9);
    const Trained run(fmt::format(R"toml(
fields = ["u"]
equations = ["laplacian(u) = -4"]
conditions = ["u = 0 on boundary"]
[domain]
x = [-1, 1]
y = [-1, 1]
shape = "pipe"
[shapes]
pipe = "disk(0, 0, R)"
[parameters]
R = {}
)toml",
                                  radius),
                      1e-6);
    CHECK(run.error("u", "R^2 - x^2 - y^2") < 1e-6);
}
