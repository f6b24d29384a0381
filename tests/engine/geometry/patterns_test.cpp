#include "expression/tape.hpp"
#include "geometry/csg/edge_formulas.hpp"
#include "geometry/csg/indicator.hpp"
#include "support/catch.hpp"
#include "support/problems.hpp"

#include <fmt/core.h>

#include <numbers>
#include <numeric>

using namespace pinnate;
using namespace pinnate::testing;

namespace {

constexpr double pi = std::numbers::pi;
constexpr double spandrel = 1 - pi / 4; // what a fillet of radius 1 takes from a right angle

Problem shaped(const std::string& shape, const std::string& ranges = R"(coordinates = ["x", "y"])") {
    return problem_from(fmt::format("fields = [\"T\"]\nequations = [\"-laplacian(T) = 1\"]\n"
                                    "conditions = [\"T = 0 on boundary\"]\n[domain]\n{}\nshape = \"{}\"\n"
                                    "[shapes]\nhole = \"disk(1, 0, 0.1)\"\n[parameters]\nr = 0.25\nw = 4\nn = 3\n",
                                    ranges, shape));
}

double measure_of(const Problem& problem, const Place& place = {}) {
    const std::vector<double> weights = Domain(problem).quadrature(place, 50'000).weights;
    return std::reduce(weights.begin(), weights.end());
}

} // namespace

TEST_CASE("Rounded corners and patterns have their true areas") {
    const auto [shape, area] = GENERATE(table<std::string, double>({
        {"rounded(rectangle(0, 0, w, 2), r)", 8 - 4 * spandrel / 16},
        {"rounded(rectangle(0, 0, w, 2*r), r)", 1.75 + pi / 16},
        {"rounded(polygon(0, 0, 0, 3, 4, 0), 0.5)", 6 - (6 - pi) / 4},
        {"rounded(rectangle(0, 0, 2, 2) - rectangle(1, 1, 3, 3), 0.2, 0.4)", 3 + (0.16 - 5 * 0.04) * spandrel},
        {"rounded(rectangle(0, 0, 6, 1) + repeat(rectangle(0.5, 0, 1.5, 3), n, 2, 0), 0, r)", 12 + 6 * spandrel / 16},
        // The fillets' centres are at (1/sqrt(2), 1/4) and its mirror image.
        {"rounded(disk(0, 0, 1)*rectangle(-2, 0, 2, 2), r)",
         pi / 2 - std::asin(1.0 / 3) + std::sqrt(0.5) / 4 + (pi / 2 + std::asin(1.0 / 3)) / 16},
        {"disk(0, 0, 2) - around(hole, 7, 0, 0)", 4 * pi - 0.07 * pi},
        {"disk(0, 0, 2) - around(rectangle(1, 0, 1.5, 0.2), n, 0, 0)", 4 * pi - 0.3},
        {"disk(0, 0, 2) - around(ellipse(1, 0, 0.4, 0.1) + rectangle(0.5, 0.5, 0.6, 0.9), 4, 0, 0)", 3.84 * pi - 0.16},
        {"repeat(repeat(rounded(rectangle(0, 0, 1, 1), r), n, 2, 0), 2, 0.5, 2)", 6 - 24 * spandrel / 16},
    }));
    CAPTURE(shape);
    CHECK_THAT(measure_of(shaped(shape)), WithinRel(area, 1e-8));
}

TEST_CASE("Fillets meet lines and circles with no corner, and are the same region as formulas") {
    const std::string shape = GENERATE("rounded(disk(0, 0, 1) + rectangle(0, -0.3, w, 0.3) + disk(1.2, 1, 0.8), r/5)",
                                       "rounded((disk(0, 0, 1) - disk(0, 0, 0.97))*rectangle(-2, 0, 2, 2), r/25)",
                                       "rounded(polygon(0, 0, w, 1, 1, 1.5, 0.5, 3), r)");
    CAPTURE(shape);
    const Problem problem = shaped(shape);
    const Domain domain(problem);
    CHECK(domain.corners().empty());
    Random random(3);
    Points points = Domain(shaped("box", "x = [-1, 4]\ny = [-1, 3]")).sample(Place{}, 4000, random);
    const Points outline = domain.sample(Place{.surface = Place::Surface::Boundary}, 300, random);
    const std::vector<Expr> tests{indicator_of(*problem.shape, problem, problem.parameter_values()),
                                  winding_number(*problem.shape, {coordinate(0), coordinate(1)})};
    const Columns values = evaluate(tests, points, problem.parameter_values());
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < points.size(); ++i) {
        const bool inside = domain.contains(std::array{points.coordinates[0][i], points.coordinates[1][i]});
        wrong += (values[0][i] != 0) != inside || (values[1][i] != 0) != inside ? 1 : 0;
    }
    CHECK(wrong == 0);
    CHECK(std::ranges::count(evaluate(tests, outline, problem.parameter_values())[0], 0.0) == 0);
}

TEST_CASE("The sizes of a rounded shape and its ranges follow the parameters") {
    Problem problem = shaped("rounded(disk(0, 0, w/4) + rectangle(0, -0.3, w, 0.3), r)");
    const double anew = measure_of(with_parameters(problem, {{"r", 0.1}, {"w", 5}}));
    problem.parameters[0].value = 0.1;
    problem.parameters[1].value = 5;
    CHECK_THAT(measure_of(problem), WithinRel(anew, 1e-10));
    CHECK_THAT(Domain(problem).box()[0].length(), WithinRel(6.25, 1e-12));
    CHECK_THAT(Domain(problem).box()[1].length(), WithinRel(2.5, 1e-12));
}

TEST_CASE("A pattern's name covers all its copies, and rounding keeps a hole's") {
    const Place hole{.surface = Place::Surface::Shape, .shape = "hole"};
    CHECK_THAT(measure_of(shaped("disk(0, 0, 2) - around(hole, 5, 0, 0)"), hole), WithinRel(pi, 1e-9));
    CHECK_THAT(measure_of(shaped("rounded(box - hole, r)", "x = [0, 2]\ny = [-1, 1]"), hole), WithinRel(pi / 5, 1e-9));
}

TEST_CASE("Patterns turn about any axis in a solid") {
    const Problem problem = shaped(
        "around(ball(1, 0, 0, 0.2), 3, 0, 0, 0, 1, 1, 1) + around(cuboid(2, 0, 0, 3, 0.5, 1), 4, 0, 0, 0, 0, 0, 1)",
        R"(coordinates = ["x", "y", "z"])");
    const Domain domain(problem);
    for (const auto& point : {std::array{0.0, 1.0, 0.0}, {0.0, 0.0, 1.0}, {-0.25, 2.5, 0.5}, {0.25, -2.5, 0.5}}) {
        CHECK(domain.contains(point));
    }
    CHECK_FALSE(domain.contains(std::array{0.25, 2.5, 0.5}));
}

TEST_CASE("Corners and patterns that cannot be made are refused") {
    const auto [shape, reason] = GENERATE(table<std::string, std::string>({
        {"rounded(rectangle(0, 0, 4, 1), 0.6)", "too large for the edges near"},
        {"rounded(rectangle(0, 0, 4, 4) - disk(0.15, 0.15, 0.1), 1)", "too large"},
        {"rounded(rectangle(0, 0, 4, 1), -1)", "cannot be negative"},
        {"rounded(ellipse(0, 0, 2, 1), 0.1)", "with an ellipse"},
        {"around(ellipse(3, 0, 2, 1), 3, 0, 0)", "only by right angles"},
        {"repeat(hole, 2.5, 1, 0)", "whole number"},
        {"repeat(hole, 2, 1)", "repeat(shape, count, dx, dy)"},
        {"repeat(repeat(hole, 100, 1, 0), 100, 0, 1)", "1,000 parts"},
        {"box - hole", "cannot use 'box'"},
        {"rounded(box, r)", "cannot use 'box'"},
    }));
    CHECK_THROWS_WITH(shaped(shape), ContainsSubstring(reason));
}
