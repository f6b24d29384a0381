#include "problem/solution.hpp"

#include "expression/calculus.hpp"
#include "problem/problem_file.hpp"
#include "support/catch.hpp"

#include <cmath>
#include <numbers>

using namespace pinnate;

namespace {

constexpr double pi = std::numbers::pi;

struct Formula final : Solution {
    explicit Formula(Expr formula) : expr(std::move(formula)) {}

    [[nodiscard]] Columns jets(std::span<const Jet> wanted, const Points& points) const override {
        std::vector<Expr> exprs;
        for (const Jet& jet : wanted) {
            exprs.push_back(differentiate(expr, jet.derivative));
        }
        return evaluate(exprs, points, {});
    }

    Expr expr;
};

Problem laplace(const std::string& tables) {
    return read_problem({.name = "test.toml", .text = R"toml(
        fields = ["u"]
        equations = ["laplacian(u) = 1"]
        conditions = ["u = 0 on boundary"]
    )toml" + tables});
}

double quantity(const std::string& domain, const std::string& field, const std::string& text) {
    const Problem problem = laplace("[domain]\n" + domain + "\n[quantities]\nq = \"" + text + "\"\n");
    return quantity_values(problem, Formula(parse_formula(problem, field))).at(0);
}

const std::string square = "x = [-1, 1]\ny = [-1, 1]";
const std::string disk = square + "\nshape = \"rim\"\n[shapes]\nrim = \"disk(0, 0, 1)\"";

} // namespace

TEST_CASE("Formulas read fields, their derivatives and parameters") {
    const Problem problem = laplace("[domain]\n" + square + "\n[parameters]\nk = 3");
    const Formula solution(parse_formula(problem, "x^2*y"));
    const Points points{.coordinates = {{0.5, 1}, {1, -1}}};
    const Expr flux = parse_formula(problem, "k*u_x + u + y");
    CHECK(evaluate({&flux, 1}, points, problem, solution) == Columns{{4.25, -8}});
    CHECK(field_values(problem, solution, points) == Columns{{0.25, -1}});
    const Expr outward = normal(0);
    CHECK_THROWS_AS(evaluate({&outward, 1}, points, problem, solution), InputError);
}

TEST_CASE("Quantities are taken at points and over places") {
    CHECK(quantity(square, "x^2*y", "u_n at x = -1, y = 0.5") == 1);
    CHECK_THAT(quantity(disk, "x^2", "integral(u_n) on rim"), WithinRel(2 * pi, 1e-10));
    CHECK_THAT(quantity(disk, "x^2", "mean(u)"), WithinRel(0.25, 1e-10));
    CHECK_THAT(quantity("r = [0, 2]\nsystem = \"spherical\"", "r", "integral(u)"), WithinRel(16 * pi, 1e-12));
}

TEST_CASE("Extremes are refined far beyond the sampling") {
    CHECK_THAT(quantity(square, "cos(9*x - 1)*cos(7*y - 2) - 0.01*((9*x - 1)^2 + (7*y - 2)^2)", "maximum(u)"),
               WithinAbs(1, 1e-10));
    CHECK_THAT(quantity(square, "x + 2*y", "minimum(u)"), WithinAbs(-3, 1e-7));
    CHECK_THAT(quantity(disk, "3*x + 4*y", "maximum(u)"), WithinAbs(5, 1e-10));
    CHECK_THAT(quantity(disk, "3*x + 4*y", "maximum(u_n) on rim"), WithinAbs(5, 1e-10));
    std::string many;
    std::string bowl = "0";
    for (int i = 1; i <= 10; ++i) {
        many += "x" + std::to_string(i) + " = [0, 1]\n";
        bowl += " + (x" + std::to_string(i) + " - 0.3)^2";
    }
    CHECK_THAT(quantity(many, bowl, "minimum(u)"), WithinAbs(0, 1e-8));
}

TEST_CASE("A side across an angle is measured by its own area") {
    const std::string sector = "r = [1, 3]\ntheta = [0, 0.5]\nsystem = \"cylindrical\"";
    CHECK_THAT(quantity(sector, "1", "integral(u) at theta = 0"), WithinRel(2, 1e-10));
    CHECK_THAT(quantity(sector, "r", "mean(u) at theta = 0"), WithinRel(2, 1e-10));
    CHECK_THAT(quantity(sector, "1", "integral(u) on boundary"), WithinRel(6, 1e-10));
    // By the divergence theorem, this is the integral of 2/r^2 over the sector.
    CHECK_THAT(quantity(sector, "theta^2", "integral(u_n) on boundary"), WithinRel(std::log(3.0), 1e-10));
}
