#include "support/known_solution.hpp"

using namespace pinnate;
using namespace pinnate::known;

namespace {

const std::string square = "x = [-1, 1]\ny = [-1, 1]\n";

std::string shaped(const std::string& shape) {
    return square + "shape = \"body\"\n[shapes]\nbody = \"" + shape + "\"\n";
}

} // namespace

TEST_CASE("Boxes") {
    SECTION("to nine digits") {
        require_solves(pose({"u"}, {"laplacian(u) + 5*u = 0"}, {"u = sin(2*x + y) on boundary"}, square),
                       {"sin(2*x + y)"}, 1e-9);
    }
    SECTION("a plate") {
        require_solves(pose({"w"}, {"w_xxxx + 2*w_xxyy + w_yyyy = 4*sin(x)*sin(y)"},
                            {"w = 0 on boundary", "laplacian(w) = 0 on boundary"}, "x = [0, \"pi\"]\ny = [0, \"pi\"]"),
                       {"sin(x)*sin(y)"}, 1e-5);
    }
    SECTION("incompressible flow, with the pressure fixed by its mean") {
        require_solves(pose({"u", "v", "p"},
                            {"u*u_x + v*u_y + p_x = 0.2*laplacian(u) + 0.4*sin(x)*cos(y)",
                             "u*v_x + v*v_y + p_y = 0.2*laplacian(v) - 0.4*cos(x)*sin(y)", "u_x + v_y = 0"},
                            {"u = sin(x)*cos(y) on boundary", "v = -cos(x)*sin(y) on boundary", "mean(p) = 0"},
                            "x = [0, \"pi\"]\ny = [0, \"pi\"]"),
                       {"sin(x)*cos(y)", "-cos(x)*sin(y)", "(cos(2*x) + cos(2*y))/4"}, 1e-4);
    }
    SECTION("transient and nonlinear") {
        const std::string front = "1/(1 + exp((x + y - t)/0.8))";
        require_solves(pose({"u"}, {"u_t + u*(u_x + u_y) = 0.4*laplacian(u)"},
                            {"u = " + front + " at t = 0", "u = " + front + " on boundary"}, square + "t = [0, 1]"),
                       {front}, 1e-4);
    }
    SECTION("in three dimensions, with a periodic one") {
        require_solves(pose({"u"}, {"laplacian(u) = 0"}, {"u = exp(0.6*x + 0.8*y)*sin(z) on boundary", "periodic in z"},
                            square + "z = [0, \"2*pi\"]"),
                       {"exp(0.6*x + 0.8*y)*sin(z)"}, 1e-3);
    }
    SECTION("around an axis") {
        require_solves(pose({"u"}, {"laplacian(u) = 0"}, {"u = besselj(0, r)*exp(z) on boundary"},
                            "r = [0, 2]\nz = [0, 1]\nsystem = \"cylindrical\""),
                       {"besselj(0, r)*exp(z)"});
    }
}

TEST_CASE("Shapes") {
    SECTION("an ellipse with a Robin condition") {
        require_solves(pose({"u"}, {"laplacian(u) = 0"},
                            {"u_n + u = exp(x)*((1 + normal(x))*cos(y) - normal(y)*sin(y)) on boundary"},
                            shaped("ellipse(0.1, 0, 0.8, 0.5)")),
                       {"exp(x)*cos(y)"});
    }
    SECTION("a re-entrant corner") {
        const std::string corner = "(x^2 + y^2)^(1/3)*cos(2/3*atan2(x - y, -x - y))";
        require_solves(pose({"u"}, {"laplacian(u) = 0"}, {"u = " + corner + " on boundary"},
                            shaped("polygon(-1, -1, 1, -1, 1, 0, 0, 0, 0, 1, -1, 1)")),
                       {corner}, 1e-4);
    }
    SECTION("a round inclusion") {
        const std::string around = "if(x^2 + y^2 < 0.16, 0.4*x, x - 0.096*x/(x^2 + y^2))";
        require_solves(
            pose({"u"}, {"div(if(x^2 + y^2 < 0.16, 4, 1)*grad(u)) = 0"}, {"u = " + around + " on boundary"}, square),
            {around}, 1e-4);
    }
    SECTION("a cooling disk") {
        const std::string mode = "exp(-4*t)*besselj(0, 2*sqrt(x^2 + y^2))";
        require_solves(pose({"u"}, {"u_t = laplacian(u)"},
                            {"u = " + mode + " at t = 0", "u = " + mode + " on boundary"},
                            "t = [0, 0.3]\n" + shaped("disk(0, 0, 1)")),
                       {mode}, 1e-3);
    }
    SECTION("a ball") {
        require_solves(pose({"u"}, {"laplacian(u) = 0"}, {"u = exp(x)*cos(y) + z on boundary"},
                            "z = [-1, 1]\n" + shaped("ball(0, 0, 0, 1)")),
                       {"exp(x)*cos(y) + z"}, 1e-3);
    }
}

TEST_CASE("A drum's lowest note") {
    const Problem problem =
        pose({"u"}, {"laplacian(u) + k*u = 0"}, {"u = 0 on boundary", "u = 1 at x = 0, y = 0"},
             shaped("disk(0, 0, 1)") + "[unknowns]\nk = { guess = 5 }\n[guess]\nu = \"1 - x^2 - y^2\"");
    const Reference reference = require_solves(problem, {"besselj(0, 2.404825557695773*sqrt(x^2 + y^2))"}, 1e-5);
    CHECK_THAT(reference.parameters.back(), WithinRel(5.783185962946785, 1e-5));
}
