#include "support/known_solution.hpp"

#include <numbers>

using namespace pinnate;
using namespace pinnate::known;

TEST_CASE("Ordinary differential equations") {
    SECTION("stiff") {
        require_solves(pose({"u"}, {"u_t = -1e6*(u - cos(t)) - sin(t)"}, {"u = 1 at t = 0"}, "t = [0, 10]"),
                       {"cos(t)"});
    }
    SECTION("third order") {
        require_solves(
            pose({"u"}, {"u_ttt = -u_t"}, {"u = 0 at t = 0", "u_t = 1 at t = 0", "u_tt = 0 at t = 0"}, "t = [0, 30]"),
            {"sin(t)"}, 1e-8);
    }
    SECTION("implicit, with an algebraic field") {
        require_solves(pose({"u", "v"}, {"exp(u_t) = exp(-v)", "v^3 + v = u^3 + u"}, {"u^3 = 8 at t = 0"},
                            "t = [0, 2]\n[guess]\nu = \"1.5\""),
                       {"2*exp(-t)", "2*exp(-t)"});
    }
    SECTION("from the end of time") {
        require_solves(pose({"u"}, {"u_t = u*(1 - u)"}, {"u = 0.5 at t = 4"}, "t = [0, 4]"), {"1/(1 + exp(4 - t))"});
    }
    SECTION("with a condition at each end of time") {
        require_solves(pose({"u"}, {"u_tt = -u"}, {"u = 0 at t = 0", "u = 1 at t = 2"}, "t = [0, 2]"),
                       {"sin(t)/sin(2)"});
    }
    SECTION("with a switch") {
        require_solves(pose({"u"}, {"u_t = if(t < 0.3, 1, -2)"}, {"u = 0 at t = 0"}, "t = [0, 1]"),
                       {"if(t < 0.3, t, 0.9 - 2*t)"});
    }
}

TEST_CASE("Two-point problems") {
    SECTION("a thin layer") {
        require_solves(pose({"u"}, {"1e-4*u_xx = u_x - 1"}, {"u = 0 on boundary"}, "x = [0, 1]"),
                       {"x - exp((x - 1)/1e-4)"});
    }
    SECTION("a nonlinear layer") {
        require_solves(pose({"u"}, {"0.001*u_xx = u*u_x"}, {"u = 1 at x = -1", "u = 0 at x = 0"}, "x = [-1, 0]"),
                       {"-tanh(x/0.002)"});
    }
    SECTION("a point load on a beam") {
        require_solves(pose({"w"}, {"w_xxxx = 6*delta(x - 0.3)"},
                            {"w = 0 at x = 0", "w_x = 0 at x = 0", "w_xx = 0 at x = 1", "w_xxx = 0 at x = 1"},
                            "x = [0, 1]"),
                       {"if(x < 0.3, x^2*(0.9 - x), 0.09*(3*x - 0.3))"});
    }
    SECTION("two materials") {
        require_solves(pose({"T"}, {"diff(if(x < 0.4, 1, 100)*T_x, x) = 0"}, {"T = 0 at x = 0", "T = 40.6 at x = 1"},
                            "x = [0, 1]"),
                       {"if(x < 0.4, 100*x, 39.6 + x)"});
    }
    SECTION("a sphere with no condition at its centre") {
        require_solves(
            pose({"T"}, {"laplacian(T) = T"}, {"T = sinh(2)/2 on boundary"}, "r = [0, 2]\nsystem = \"spherical\""),
            {"sinh(r)/r"});
    }
    SECTION("a condition inside, and an integral") {
        require_solves(pose({"u"}, {"u_xx = integral(u)*6"}, {"u = 0.25 at x = 0.5", "u_x = 0 at x = 0"}, "x = [0, 1]"),
                       {"x^2"});
    }
}

TEST_CASE("An eigenvalue is found along with the mode that the guess picks") {
    const Problem problem = pose({"u"}, {"u_xx + k*u = 0"}, {"u = 0 on boundary", "integral(u^2) = 0.5"},
                                 "x = [0, 1]\n[unknowns]\nk = { guess = 30 }\n[guess]\nu = \"10*x*(1 - x)*(1 - 2*x)\"");
    const Reference reference = require_solves(problem, {"sin(2*pi*x)"});
    CHECK_THAT(reference.parameters.back(), WithinRel(4 * std::numbers::pi * std::numbers::pi, 1e-7));
}

TEST_CASE("Transient problems on a line") {
    SECTION("a moving front, with time written first and in small units") {
        const std::string front = "5 - 5*tanh((x - 5*t - 3e-4)*5/(2*5e-5))";
        require_solves(pose({"u"}, {"u_t + u*u_x = 5e-5*u_xx"},
                            {"u = " + front + " at t = 0", "u = " + front + " on boundary"},
                            "t = [0, 8e-5]\nx = [0, 1e-3]"),
                       {front}, 1e-5);
    }
    SECTION("dispersion, periodic") {
        require_solves(pose({"u"}, {"u_t + u_xxx = 0"}, {"u = sin(x) + cos(2*x) at t = 0", "periodic in x"},
                            "x = [0, \"2*pi\"]\nt = [0, 1]"),
                       {"sin(x + t) + cos(2*x + 8*t)"});
    }
    SECTION("a mixed derivative") {
        require_solves(pose({"u"}, {"u_t - u_xxt = u_xx"}, {"u = sin(x) at t = 0", "u = 0 on boundary"},
                            "x = [0, \"pi\"]\nt = [0, 3]"),
                       {"exp(-t/2)*sin(x)"});
    }
    SECTION("a vibrating beam") {
        require_solves(
            pose({"w"}, {"w_tt + w_xxxx = 0"},
                 {"w = 0 at t = 0", "w_t = 4*sin(2*x) at t = 0", "w = 0 on boundary", "w_xx = 0 on boundary"},
                 "x = [0, \"pi\"]\nt = [0, 3]"),
            {"sin(4*t)*sin(2*x)"});
    }
    SECTION("a clashing corner, in kelvin") {
        require_solves(pose({"T"}, {"T_t = T_xx"}, {"T = 300 at t = 0", "T = 301 at x = 0", "T_x = 0 at x = 12"},
                            "x = [0, 12]\nt = [0, 1]"),
                       {"300 + erfc(x/sqrt(4*t))"}, 1e-5);
    }
    SECTION("a kink that travels") {
        const std::string waves = "(abs(x - t - 0.2) + abs(x + t - 0.2))/2";
        require_solves(pose({"u"}, {"u_tt = u_xx"},
                            {"u = abs(x - 0.2) at t = 0", "u_t = 0 at t = 0", "u_n = 1 on boundary"},
                            "x = [-1, 1]\nt = [0, 0.5]"),
                       {waves}, 1e-3);
    }
    SECTION("a cylinder") {
        require_solves(pose({"T"}, {"T_t = laplacian(T)"},
                            {"T = besselj(0, r) at t = 0", "T_n + besselj(1, 1)/besselj(0, 1)*T = 0 at r = 1"},
                            "r = [0, 1]\nt = [0, 1]\nsystem = \"cylindrical\""),
                       {"exp(-t)*besselj(0, r)"});
    }
    SECTION("a start that holds a derivative in space") {
        require_solves(pose({"u"}, {"u_tt = u_xx"}, {"u = sin(x) at t = 0", "u_t = -u_x at t = 0", "periodic in x"},
                            "x = [0, \"2*pi\"]\nt = [0, 2]"),
                       {"sin(x - t)"}, 1e-5);
    }
    SECTION("periodic in time") {
        require_solves(pose({"u"}, {"2*u_t = u_xx"}, {"u = exp(-x)*cos(t - x) on boundary", "periodic in t"},
                            "x = [0, 3]\nt = [0, \"2*pi\"]"),
                       {"exp(-x)*cos(t - x)"}, 1e-5);
    }
}

TEST_CASE("A reference gives derivatives") {
    const Problem problem =
        pose({"u"}, {"u_t + u_xx = 0"}, {"u = sin(x) at t = 1", "u = 0 on boundary"}, "x = [0, \"pi\"]\nt = [0, 1]");
    const Reference reference = require_solves(problem, {"exp(t - 1)*sin(x)"}, 1e-8);
    const std::vector<Jet> jets{{0, {0}}, {0, {1}}, {0, {0, 0, 1}}};
    const Columns values = reference.solution->jets(jets, {.coordinates = {{1.0}, {0.4}}});
    CHECK_THAT(values[0][0], WithinRel(std::exp(-0.6) * std::cos(1), 1e-6));
    CHECK_THAT(values[1][0], WithinRel(std::exp(-0.6) * std::sin(1), 1e-6));
    CHECK_THAT(values[2][0], WithinRel(-std::exp(-0.6) * std::sin(1), 1e-5));
}
