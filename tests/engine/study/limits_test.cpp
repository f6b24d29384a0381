#include "support/catch.hpp"
#include "support/problems.hpp"

#include <pinnate/export.hpp>
#include <pinnate/library.hpp>
#include <pinnate/plotting.hpp>
#include <pinnate/solve.hpp>

#include <fmt/core.h>

#include <cmath>
#include <numbers>

namespace pinnate::testing {
namespace {

Run solved(const std::string& text, const std::map<std::string, double>& settings = {}, double tolerance = 1e-3) {
    return solve(read_problem({.name = "test.toml", .text = text, .settings = settings}),
                 {.library = "none", .tolerance = tolerance});
}

// Each quantity is verified, and its true value is within the error that it quotes.
void check_verified(const Run& run, const std::vector<double>& truths) {
    INFO(run.assessment.reason);
    CHECK(run.assessment.verdict == Verdict::Verified);
    REQUIRE(run.assessment.quantities.size() == truths.size());
    for (std::size_t index = 0; const QuantityResult& quantity : run.assessment.quantities) {
        INFO(quantity.name);
        CHECK(std::abs(quantity.value - truths[index++]) <= quantity.error.value());
    }
}

std::string replaced(std::string text, const std::string& part, const std::string& by) {
    return text.replace(text.find(part), part.size(), by);
}

const std::string charged_ball = R"toml(
fields = ["u"]
equations = ["laplacian(u) = 0"]
conditions = ["-u_r = 1 at r = 1", "u = 0 at r = inf"]
domain = { r = [1, inf], system = "spherical" }
quantities = { surface = "u at r = 1" }
)toml";

const std::string two_slabs = R"toml(
fields = ["a where x < 1", "b where x > 1"]
equations = ["a_xx = 0 where x < 1", "b_xx = 0 where x > 1"]
conditions = ["a = 300 at x = 0", "b = 400 at x = 3", "2*a_x = 5*b_x at x = 1", "2*a_x = 10*(b - a) at x = 1"]
domain = { x = [0, 3] }
quantities = { flux = "2*a_x at x = 1", jump = "b - a at x = 1", mean = "mean(b)" }
)toml";

} // namespace

TEST_CASE("A half-space is cut off where its layer ends, however thin that is", "[limits]") {
    const Run run = solved(R"toml(
fields = ["T"]
equations = ["T_t = 1e-7*T_xx"]
conditions = ["T = 0 at t = 0", "-T_x = 1000 at x = 0", "T = 0 at x = inf"]
domain = { x = [0, inf], t = [0, 10] }
quantities = { wall = "T at x = 0, t = 10", heat = "integral(T) at t = 10" }
)toml");
    check_verified(run, {2 / std::sqrt(std::numbers::pi), 1e-3});
    const Box box = outline_domain(solved_problem(run)).box;
    CHECK(box[0].high < 0.1);
    CHECK(run.problem.settings.empty());
}

TEST_CASE("A source far along an infinite line is taken in", "[limits]") {
    check_verified(solved(R"toml(
fields = ["u"]
equations = ["-u_xx + u = exp(-(x + 50)^2)"]
conditions = ["u = 0 on boundary"]
domain = { x = [-inf, inf] }
quantities = { total = "integral(u)" }
)toml"),
                   {std::sqrt(std::numbers::pi)});
}

TEST_CASE("What the cut costs is part of every error", "[limits]") {
    check_verified(solved(charged_ball, {}, 2e-2), {1});
    const Run short_cut = solved(charged_ball, {{"inf", 20}});
    CHECK(short_cut.assessment.verdict == Verdict::Inaccurate);
    CHECK(std::abs(short_cut.assessment.quantities[0].value - 1) <= short_cut.assessment.quantities[0].error.value());
}

TEST_CASE("An answer that never settles as the domain grows is not verified", "[limits]") {
    const Run run = solved(replaced(charged_ball, "spherical", "cylindrical"), {{"inf", 50}});
    CHECK(run.assessment.verdict == Verdict::Unchecked);
    CHECK_FALSE(run.assessment.quantities[0].error);
}

TEST_CASE("Flow past a disk in an infinite plane doubles its speed at the top", "[limits]") {
    check_verified(solved(R"toml(
fields = ["p"]
equations = ["laplacian(p) = 0"]
conditions = ["p_n = 0 on c", "p_n = normal(x) on box", "p = 0 at x = 0, y = 1"]
domain = { x = [-inf, inf], y = [-inf, inf], shape = "box - c" }
shapes = { c = "disk(0, 0, 1)" }
quantities = { top = "p_x at x = 0, y = 1" }
)toml"),
                   {2});
}

TEST_CASE("Blasius' layer has its known shear", "[limits]") {
    check_verified(solved(R"toml(
fields = ["f"]
equations = ["f_xxx + f*f_xx = 0"]
conditions = ["f = 0 at x = 0", "f_x = 0 at x = 0", "f_x = 1 at x = inf"]
domain = { x = [0, inf] }
quantities = { shear = "f_xx at x = 0" }
)toml"),
                   {0.4695999884});
}

TEST_CASE("A fit on an infinite range keeps its farthest rows", "[limits]") {
    std::string table = "x,u\n";
    for (int x = 1; x <= 30; ++x) {
        table += fmt::format("{},{}\n", x, std::exp(-x / 7.0));
    }
    const Problem problem = read_problem({.name = "test.toml",
                                          .text = R"toml(
fields = ["u"]
equations = ["L^2*u_xx = u"]
conditions = ["u = 1 at x = 0", "u = 0 at x = inf"]
domain = { x = [0, inf] }
unknowns = { L = { guess = 9, range = [1, 20] } }
data = { file = "u.csv" }
)toml",
                                          .files = {{"u.csv", table}}});
    CHECK(problem.observations[0].values.size() == 30);
    const Run run = solve(problem, {.library = "none"});
    CHECK(run.assessment.verdict == Verdict::Verified);
    CHECK(run.unknowns[0].value == Approx(7).epsilon(1e-3));
}

TEST_CASE("Infinity is refused where it has no meaning", "[limits]") {
    CHECK_THROWS_WITH(problem_from(replaced(charged_ball, "u = 0 at", "u = inf at")),
                      ContainsSubstring("not as a value"));
    CHECK_THROWS_WITH(problem_from("fields = ['u']\nequations = ['u_t = -u']\nconditions = ['u = 1 at t = 0']\n"
                                   "domain = { t = [0, inf] }"),
                      ContainsSubstring("Time cannot"));
    CHECK_THROWS_WITH(pretrain(problem_from(charged_ball), {}), ContainsSubstring("infinite range"));
}

TEST_CASE("Two regions meet through a contact resistance", "[limits]") {
    const Run run = solved(two_slabs);
    check_verified(run, {100, 10, 380});
    const Problem problem = solved_problem(run);
    const Expr plotted = find_plottable(problem, "a").expr;
    const std::vector<double> values = evaluate({&plotted, 1}, {{{0.5, 2}}}, problem, *run.model)[0];
    CHECK(values[0] == Approx(325).epsilon(1e-4));
    CHECK(std::isnan(values[1]));
}

TEST_CASE("What a slack costs is part of every error", "[limits]") {
    const std::string held = replaced(two_slabs, "2*a_x = 10*(b - a)", "a = b");
    check_verified(solved(held), {1000.0 / 9, 0, 3400.0 / 9});
    CHECK(solved(held, {{"slack", 3e-3}}).assessment.verdict != Verdict::Verified);
}

TEST_CASE("A field on a disk takes a condition with the disk's own normal", "[limits]") {
    check_verified(solved(R"toml(
fields = ["u", "v where inside(d)"]
equations = ["laplacian(u) + if(inside(d), v, 0) = 0", "laplacian(v) + 4 = 0 where inside(d)"]
conditions = ["u = 0 on boundary", "v_n = -2*v on boundary"]
domain = { x = [-1, 1], y = [-1, 1] }
shapes = { d = "disk(0, 0, 0.5)" }
quantities = { centre = "v at x = 0, y = 0", mean = "mean(v)" }
)toml"),
                   {0.75, 0.625});
}

TEST_CASE("A region in a corner has sides of the domain and borders within it", "[limits]") {
    check_verified(solved(R"toml(
fields = ["T", "c where x < 1 and y < 0.5"]
equations = ["laplacian(T) = 0", "div((1 + T)*grad(c)) = 0 where x < 1 and y < 0.5"]
conditions = ["T = x on boundary", "c = 0 at x = 0", "c = 1 at x = 1", "c_n = 0 elsewhere"]
domain = { x = [0, 2], y = [0, 1] }
quantities = { flow = "integral((1 + T)*c_x) at x = 1" }
)toml"),
                   {0.5 / std::numbers::ln2});
}

TEST_CASE("An elastic region takes tractions on its border", "[limits]") {
    const std::string text = R"toml(
fields = ["T", "u where x < 1"]
vectors = ["u"]
equations = ["laplacian(T) = 0", "div(s) = 0 where x < 1"]
conditions = ["T = x on boundary", "u[1] = 0 at x = 0", "s[1, 2] = 0 at x = 0", "u[2] = 0 at y = 0", "s[1, 2] = 0 at y = 0",
              "dot(s, normal) = [1, 0] at x = 1", "dot(s, normal) = 0 at y = 1"]
domain = { x = [0, 2], y = [0, 1] }
define = { e = "(grad(u) + transpose(grad(u)))/2", s = "2*e + trace(e)*identity" }
quantities = { tip = "u[1] at x = 1, y = 0.5" }
)toml";
    check_verified(solved(text), {0.375});
    CHECK_THROWS_WITH(problem_from(replaced(text, "dot(s, normal) = [1, 0]", "u_x = [1, 0]")),
                      ContainsSubstring("the flux as it stands"));
}

TEST_CASE("What leaves a doubt about a region is refused", "[limits]") {
    const auto refused = [](const std::string& part, const std::string& by, const std::string& reason) {
        CHECK_THROWS_WITH(problem_from(replaced(two_slabs, part, by)), ContainsSubstring(reason));
    };
    refused("a_xx = 0", "a_xx = b", "no value outside");
    refused("a_xx = 0 where x < 1", "a_xx = 0 where x < 2", "no value outside");
    refused("a_xx = 0 where x < 1", "a_xx = 0 where x < 0.5", "No field lives");
    refused("a_xx = 0", "a_x = 0", "second order");
    refused(R"("2*a_x = 5*b_x at x = 1", )", "", "conditions there number 1");
    refused("2*a_x = 5*b_x", "2*a_n = 5*b_n", "joins two sides");
    refused("b - a at x = 1", "a at x = 2", "no value outside");
    refused("a = 300 at x = 0", "a = 300 at x = 3", "selects no point");
    refused(R"("a where x < 1")", R"("a where x < -1")", "holds no point");
}

} // namespace pinnate::testing
