#include "model/model.hpp"
#include "support/known_solution.hpp"
#include "support/problems.hpp"
#include "verify/check.hpp"

#include <pinnate/solve.hpp>

#include <fmt/format.h>

using namespace pinnate;
using known::pose;
using known::Texts;

namespace {

const std::string on_a_mesh = "\n[training]\nmethod = 'local'";
const std::string rod = "x = [0, 1]\nt = [0, 1]";
const std::string plate = "y = [0, 1]\n" + rod;

Run stepped(const Problem& problem, double tolerance) {
    return solve(problem, {.library = "none", .tolerance = tolerance, .iterations = 8, .check = false});
}

// Local networks and finite elements, each on its own.
void require_both_step(const Problem& problem, const Texts& truth, double tolerance) {
    const Run run = stepped(problem, tolerance);
    CHECK(run.ending == Ending::Converged);
    CHECK(known::error_of(problem, *run.model, truth) < tolerance);

    const Reference reference =
        solve_classically(problem, tolerance, known::no_limit, {}, {}, {.elements = Elements::Finite});
    INFO(reference.description << reference.shortfall);
    REQUIRE(reference.solution);
    CHECK_THAT(reference.description, ContainsSubstring("steps in time"));
    CHECK(reference.error <= tolerance);
    CHECK(known::error_of(problem, *reference.solution, truth) <= std::max(reference.error, tolerance / 100));
}

const std::string viscous_front = "1 - tanh((x - 0.2 - t/2)/0.02)";

Problem burgers_front() {
    return pose({"u"}, {"u_t + u*u_x/2 = 0.005*u_xx"},
                {"u = " + viscous_front + " at t = 0", "u = " + viscous_front + " on boundary"}, rod + on_a_mesh);
}

} // namespace

TEST_CASE("weights that step in time follow a travelling front", "[stepping]") {
    require_both_step(burgers_front(), {viscous_front}, 1e-5);
}

TEST_CASE("steps reach eight digits through a viscous shock", "[stepping]") {
    const Problem problem = pose({"u"}, {"u_t + u*u_x = 0.004*u_xx"}, {"u = -sin(pi*x) at t = 0", "u = 0 on boundary"},
                                 "x = [-1, 1]\nt = [0, 0.8]");
    const Run run = solve(problem, {.library = "none", .tolerance = 1e-8, .iterations = 4});
    CHECK(run.assessment.verdict == Verdict::Verified);
}

TEST_CASE("steps take the second order in time, on a shape", "[stepping]") {
    const std::string mode = "besselj(0, 2.404825557695773*sqrt(x^2 + y^2))";
    require_both_step(pose({"u"}, {"u_tt = laplacian(u)"},
                           {"u = " + mode + " at t = 0", "u_t = 0 at t = 0", "u = 0 on boundary"},
                           "x = [-1, 1]\ny = [-1, 1]\nt = [0, 3]\nshape = 'disk(0, 0, 1)'" + on_a_mesh),
                      {mode + "*cos(2.404825557695773*t)"}, 1e-3);
}

TEST_CASE("steps take a solid that cools through its faces", "[stepping]") {
    const std::string mode = "300 + exp(-1.92*t)*cos(0.8*x)*cos(0.8*y)*cos(0.8*z)";
    require_both_step(pose({"u"}, {"u_t = laplacian(u)"},
                           {"u = " + mode + " at t = 0", "u_n = 0 at x = 0", "u_n = 0 at y = 0", "u_n = 0 at z = 0",
                            "-u_n = 0.8*tan(0.8)*(u - 300) elsewhere"},
                           "z = [0, 1]\n" + plate + on_a_mesh),
                      {mode}, 5e-3);
}

TEST_CASE("steps take a radial divergence that is typed by hand, as far as the axis", "[stepping]") {
    const auto [equation, mode] = GENERATE(
        table<std::string, std::string>({{"u_t = diff(r^2*u_r, r)/r^2", "exp(-4*t)*sin(2*r + 1e-12)/(2*r + 1e-12)"},
                                         {"u_t = 3/r*diff(r*u_r/3, r)", "exp(-4*t)*besselj(0, 2*r)"}}));
    require_both_step(pose({"u"}, {equation},
                           {"u = " + mode + " at t = 0", "u_r = 0 at r = 0", "u = " + mode + " at r = 1"},
                           "r = [0, 1]\nt = [0, 0.3]" + on_a_mesh),
                      {mode}, 1e-5);
}

TEST_CASE("steps take the fourth order in space, with each kind of end", "[stepping]") {
    SECTION("a cantilever, in other units") {
        const std::string mode = "1e-3*(cosh(b*x) - cos(b*x) - 0.734095513758913*(sinh(b*x) - sin(b*x)))";
        require_both_step(pose({"w"}, {"2*w_tt + 800*w_xxxx = 0"},
                               {"w = " + mode + " at t = 0", "w_t = 0 at t = 0", "w = 0 at x = 0", "w_x = 0 at x = 0",
                                "w_xx = 0 at x = 2", "w_xxx = 0 at x = 2"},
                               "x = [0, 2]\nt = [0, 0.5]\n[parameters]\nb = 0.937552034355981" + on_a_mesh),
                          {mode + "*cos(20*b^2*t)"}, 1e-4);
    }
    SECTION("a simply supported plate") {
        require_both_step(pose({"w"}, {"w_t + (w_xxxx + 2*w_xxyy + w_yyyy)/pi^4 = 0"},
                               {"w = sin(pi*x)*sin(pi*y) at t = 0", "w = 0 on boundary", "w_xx = 0 at x = 0",
                                "w_xx = 0 at x = 1", "w_yy = 0 at y = 0", "w_yy = 0 at y = 1"},
                               plate + on_a_mesh),
                          {"sin(pi*x)*sin(pi*y)*exp(-4*t)"}, 1e-3);
    }
    SECTION("a pair that is typed in mixed form") {
        require_both_step(pose({"c", "m"}, {"c_t = m_xx", "m = c - c_xx/pi^2"},
                               {"c = cos(pi*x) at t = 0", "c_x = 0 on boundary", "m_x = 0 on boundary"},
                               "x = [0, 1]\nt = [0, 0.1]" + on_a_mesh),
                          {"cos(pi*x)*exp(-2*pi^2*t)", "2*cos(pi*x)*exp(-2*pi^2*t)"}, 1e-4);
    }
    SECTION("but not where it is no Laplacian's") {
        CHECK_THROWS_WITH(
            stepped(pose({"w"}, {"w_t + w_xxxx + w_yyyy = 0"},
                         {"w = (x*y*(1 - x)*(1 - y))^2 at t = 0", "w = 0 on boundary", "w_n = 0 on boundary"},
                         plate + on_a_mesh),
                    1e-3),
            ContainsSubstring("not the Laplacian's"));
    }
}

TEST_CASE("a pressure follows a flow that is driven to and fro", "[stepping]") {
    const Texts truth{"sin(6*t)*(1 + y^2)", "sin(6*t)*x^2", "6*cos(6*t)*(1 - x)"};
    require_both_step(pose({"u", "v", "p"},
                           {"u_t + p_x = laplacian(u) + 6*cos(6*t)*y^2 - 2*sin(6*t)",
                            "v_t + p_y = laplacian(v) + 6*cos(6*t)*x^2 - 2*sin(6*t)", "u_x + v_y = 0"},
                           {"u = 0 at t = 0", "v = 0 at t = 0", "u = " + truth[0] + " on boundary",
                            "v = " + truth[1] + " on boundary", "p = 0 at x = 1, y = 0"},
                           plate + on_a_mesh),
                      truth, 1e-3);
}

TEST_CASE("a source that moves is not stepped over", "[stepping]") {
    const std::string spot = "exp(-((x - 0.2 - 0.6*t)^2 + (y - 0.5)^2)/0.02)";
    const std::string definitions = "\n[define]\nspot = '" + spot + "'";
    require_both_step(pose({"u"}, {"u_t - 0.01*laplacian(u) = diff(t*spot, t) - 0.01*t*laplacian(spot)"},
                           {"u = 0 at t = 0", "u = t*spot on boundary"}, plate + definitions + on_a_mesh),
                      {"t*spot"}, 1e-2);
}

TEST_CASE("diffusion that vanishes spreads at a finite speed", "[stepping]") {
    SECTION("Barenblatt's solution") {
        const Problem problem =
            pose({"u"}, {"u_t = diff(2*u*u_x, x)"}, {"u = max(0, 1 - x^2/12) at t = 1", "u_x = 0 on boundary"},
                 "x = [0, 8]\nt = [1, 6]" + on_a_mesh);
        CHECK(known::error_of(problem, *stepped(problem, 2e-3).model, {"max(0, 1 - x^2/(12*t^(2/3)))/t^(1/3)"}) < 2e-3);
    }
    SECTION("from a wall, where there is none at first") {
        const Problem problem =
            pose({"u"}, {"u_t = diff(u*u_x, x)"}, {"u = 0 at t = 0", "u = t at x = 0", "u_x = 0 at x = 2"},
                 "x = [0, 2]\nt = [0, 1]" + on_a_mesh);
        CHECK(known::error_of(problem, *stepped(problem, 2e-3).model, {"max(0, t - x)"}) < 2e-3);
    }
}

TEST_CASE("latent heat is not lost in a narrow melting range", "[stepping]") {
    // All that enters is stored: 2 of latent heat, and the rest warms the slab evenly in the end.
    const Problem problem = pose({"T"}, {"(1 + if(abs(T) < 0.01, 100, 0))*T_t = T_xx"},
                                 {"T = -0.5 at t = 0", "T_x = if(t < 1, -3, 0) at x = 0", "T_x = 0 at x = 1"},
                                 "x = [0, 1]\nt = [0, 6]" + on_a_mesh);
    CHECK_THAT(field_values(problem, *stepped(problem, 1e-2).model, Points{{{0.5}, {6}}})[0][0], WithinRel(0.5, 1e-2));
}

TEST_CASE("a soil keeps the water that is poured in", "[stepping]") {
    const Problem problem =
        pose({"h"}, {"diff(theta, t) = diff(K*(h_z + 1), z)"},
             {"h = -200 at t = 0", "K*(h_z + 1) = 2e-4 at z = 60", "h_z = -1 at z = 0"},
             "z = [0, 60]\nt = [0, 10000]\n[define]\nSe = 'if(h < 0, (1 + (0.0335*h)^2)^(-0.5), 1)'\n"
             "theta = '0.102 + 0.266*Se'\nK = '0.00922*sqrt(Se)*(1 - sqrt(1 - Se^2))^2'\n"
             "[quantities]\nwater = 'integral(theta - 0.102 - 0.266/sqrt(1 + 6.7^2)) at t = 10000'" +
                 on_a_mesh);
    CHECK_THAT(stepped(problem, 5e-3).assessment.quantities.at(0).value, WithinRel(2, 5e-3));
}

TEST_CASE("a table on a fine grid is not meshed knot by knot, and its one spike is found", "[stepping]") {
    std::string rows = "x,y,q\n";
    constexpr int knots = 128;
    for (int i = 0; i <= knots; ++i) {
        for (int j = 0; j <= knots; ++j) {
            rows += fmt::format("{},{},{}\n", 1.0 * i / knots, 1.0 * j / knots, i == 41 && j == 87 ? knots * knots : 0);
        }
    }
    const Problem problem = read_problem({.name = "test.toml",
                                          .text = "fields = ['u']\nequations = ['u_t = laplacian(u) + q']\nconditions "
                                                  "= ['u = 0 at t = 0', 'u_n = 0 on boundary']\n[domain]\n" +
                                                  plate +
                                                  "\n[tables]\nq = { file = 'q.csv', of = ['x', 'y'], missing = [] "
                                                  "}\n[quantities]\nheat = 'integral(u) at t = 1'" +
                                                  on_a_mesh,
                                          .files = {{"q.csv", rows}}});
    const Run run = stepped(problem, 1e-2);
    CHECK_THAT(run.assessment.quantities.at(0).value, WithinRel(1, 1e-2));
    CHECK(run.model->pieces.back().local.at(0).mesh().cells.size() < knots * knots / 4);
}

TEST_CASE("what grows from a tiny seed is stepped to the seed's own size", "[stepping]") {
    require_both_step(pose({"u"}, {"u_t = u_xx + 25*u"}, {"u = 1e-9*sin(x) at t = 0", "u = 0 on boundary"},
                           "x = [0, 'pi']\nt = [0, 1]" + on_a_mesh),
                      {"1e-9*sin(x)*exp(24*t)"}, 1e-3);
    require_both_step(
        pose({"u"}, {"u_t = u_xx + 30*u*(1 - u)"}, {"u = 1e-7 at t = 0", "u_x = 0 on boundary"}, rod + on_a_mesh),
        {"1/(1 + (1e7 - 1)*exp(-30*t))"}, 1e-3);
}

TEST_CASE("steps run backwards, with time as the first coordinate", "[stepping]") {
    require_both_step(pose({"u"}, {"u_t + u_xx/pi^2 = 0"}, {"u = sin(pi*x) at t = 1", "u = 0 on boundary"},
                           "t = [0, 1]\nx = [0, 1]" + on_a_mesh),
                      {"sin(pi*x)*exp(t - 1)"}, 1e-6);
}

TEST_CASE("a stepped model has derivatives, and is continued", "[stepping]") {
    const Problem problem = burgers_front();
    const Run rough = stepped(problem, 1e-2);
    const Run fine = solve(problem, {.tolerance = 1e-6, .iterations = 8, .check = false, .carry_on_from = rough.model});
    CHECK(known::error_of(problem, *fine.model, {viscous_front}) < 1e-6);
    for (const std::string by : {"t", "x"}) {
        CHECK(testing::error_of(problem, *fine.model, fmt::format("diff(u, {})", by),
                                fmt::format("diff({}, {})", viscous_front, by)) < 1e-3);
    }
    const Run cut = solve(problem, {.tolerance = 1e-3, .iterations = 1, .check = false, .carry_on_from = fine.model});
    CHECK(known::error_of(problem, *cut.model, {viscous_front}) < 1e-3);
}

TEST_CASE("the work of steps grows no faster than the time", "[stepping]") {
    const auto work_until = [](const std::string& end) {
        return stepped(pose({"u"}, {"u_t + u*u_x = 0.05*u_xx + sin(3*x - 2*t)"},
                            {"u = 0 at t = 0", "u = 0 on boundary"}, "x = [0, 2]\nt = [0, " + end + "]" + on_a_mesh),
                       1e-3)
            .multiply_accumulates;
    };
    CHECK(work_until("200") < 12 * work_until("20"));
}

TEST_CASE("steps that are stopped or blow up leave nothing verified", "[stepping]") {
    std::stop_source source;
    const Run run = solve(
        burgers_front(), {.library = "none", .tolerance = 1e-9},
        [&](const Progress& /*progress*/) { source.request_stop(); }, source.get_token());
    CHECK(run.ending == Ending::Stopped);
    CHECK(run.assessment.verdict != Verdict::Verified);

    const Problem exploding =
        pose({"u"}, {"u_t = u_xx + u^2"}, {"u = 2 + cos(pi*x)/10 at t = 0", "u_x = 0 on boundary"}, rod + on_a_mesh);
    CHECK(stepped(exploding, 1e-3).ending != Ending::Converged);
    CHECK_FALSE(solve_classically(exploding, 1e-3, known::no_limit, {}, {}, {.elements = Elements::Finite}).solution);
}

TEST_CASE("a wrong transient in the plane is not verified", "[stepping]") {
    const Problem problem =
        pose({"u"}, {"u_t = laplacian(u)/pi^2"}, {"u = sin(pi*x)*sin(pi*y) at t = 0", "u = 0 on boundary"}, plate);
    const Check check(problem, 1e-3, known::no_limit);
    CHECK(check.assess(known::formulas(problem, {"sin(pi*x)*sin(pi*y)*exp(-2*t)"})).verdict == Verdict::Verified);
    CHECK(check.assess(known::formulas(problem, {"sin(pi*x)*sin(pi*y)*exp(-2.01*t)"})).verdict == Verdict::Inaccurate);
}
