#include "analysis/weak/first_mesh.hpp"
#include "geometry/mesh/refinement.hpp"
#include "geometry/mesh/simplex_rule.hpp"
#include "library/building/family_mesh.hpp"
#include "methods/local/hidden_layer.hpp"
#include "support/catch.hpp"
#include "support/problems.hpp"

#include <cmath>
#include <fmt/core.h>
#include <numbers>

using namespace pinnate;
using namespace pinnate::testing;

namespace {

Family shaped(const std::string& box, const std::string& shape, const std::string& parameters) {
    return Family(problem_from(fmt::format(R"toml(fields = ["u"]
        equations = ["laplacian(u) = 1"]
        conditions = ["u = 0 on boundary"]
        domain = {{ {}, shape = "{}" }}
        parameters = {{ {} }})toml",
                                           box, shape, parameters)));
}

FollowedShape followed(const Family& family, Random& random) {
    const ProblemAnalysis home(family.member(Task(family.dimensions(), 0.49)));
    const WeakForm form = derive_weak_form(home);
    Columns members;
    while (members.size() < 48) {
        members.push_back(family.member(draw_outer(family, random)).parameter_values());
    }
    return {home, form, {}, following_mesh(home, form, {}, {}, {}), members};
}

// Each cell counts with its sign at home, so a fold would show.
double volume_of(const Mesh& mesh, const Mesh& home) {
    const SimplexRule& rule = simplex_rule(mesh.dimensions, 5);
    double total = 0;
    double least = 1;
    for (std::size_t cell = 0; cell < mesh.cells.size(); ++cell) {
        for (std::size_t point = 0; point < rule.points.size(); ++point) {
            const double volume = CellMap(mesh, cell).at(rule.points[point]).volume *
                                  std::copysign(1, CellMap(home, cell).straight_volume());
            least = std::min(least, volume);
            total += rule.shares[point] * volume;
        }
    }
    CHECK(least > 0);
    return total;
}

struct ShapeCase {
    const char* name;
    Family family;
    double (*volume)(std::span<const double> parameters);
};

constexpr double pi = std::numbers::pi;

} // namespace

TEST_CASE("a refined mesh follows a family's shape without folding", "[motion]") {
    const std::vector<ShapeCase> cases{
        {"an ellipse in a corner",
         shaped(R"(x = [0, 4], y = [0, "W"])", "box - ellipse(0, 0, a, b)",
                "a = { value = 1, range = [0.5, 2] }, b = { value = 1, range = [0.5, 1.5] }, W = { value = 3, range = "
                "[2, 4] }"),
         [](std::span<const double> p) { return 4 * p[2] - pi * p[0] * p[1] / 4; }},
        {"a hole that travels along a wall",
         shaped("x = [0, 80], y = [0, 20]", "box - disk(c, 9, r)",
                "c = { value = 40, range = [20, 60] }, r = { value = 4, range = [2, 7] }"),
         [](std::span<const double> p) { return 1600 - pi * p[1] * p[1]; }},
        {"a slot with a round end",
         shaped("x = [0, 5], y = [0, 6]", "box - (rectangle(-1, -1, a, r) + disk(a, 0, r))",
                "a = { value = 1, range = [1, 2] }, r = { value = 0.5, range = [0.3, 0.9] }"),
         [](std::span<const double> p) { return 30 - p[0] * p[1] - pi * p[1] * p[1] / 4; }},
        {"a wedge that opens",
         shaped("x = [0, 2], y = [0, 2]", "polygon(0, 0, 1, 0, cos(a), sin(a))",
                "a = { value = 1, range = [0.5, 1.4] }"),
         [](std::span<const double> p) { return std::sin(p[0]) / 2; }},
        {"a disk that a wall cuts",
         shaped("x = [-2, 2], y = [0, 2]", "disk(0, h, 1)", "h = { value = 0, range = [-0.4, 0.4] }"),
         [](std::span<const double> p) { return std::acos(-p[0]) + p[0] * std::sqrt(1 - p[0] * p[0]); }},
        {"a drilled block",
         shaped(R"(x = [0, "L"], y = [0, 1], z = [0, 0.5])", "box - cylinder(L/2, 0.5, -1, L/2, 0.5, 1, r)",
                "L = { value = 2, range = [1.5, 2.5] }, r = { value = 0.2, range = [0.18, 0.28] }"),
         [](std::span<const double> p) { return (p[0] - pi * p[1] * p[1]) / 2; }}};
    for (const auto& [name, family, volume] : cases) {
        INFO(name);
        Random random(1);
        const FollowedShape shape = followed(family, random);
        const Mesh home = refined(shape.first(), {std::vector<int>(shape.first().cells.size(), 1)});
        const MeshMotion motion = shape.motion_of(home);
        for (int count = 0; count < 4; ++count) {
            const Problem member = family.member(family.draw(random));
            const std::vector<double> parameters = member.parameter_values();
            const Mesh first = shape.first_at(parameters);
            CHECK_NOTHROW(shape.require_fit(first, ProblemAnalysis(member)));
            Mesh moved = home;
            motion.displace(home, motion.amplitudes(home, parameters).value(), moved);
            CHECK_THAT(volume_of(moved, home), WithinRel(volume(parameters), 2e-5));
            CHECK_THAT(volume_of(carried(home, shape.first(), first), home), WithinRel(volume(parameters), 2e-5));
        }
    }
}

TEST_CASE("sizes that enter linearly move the mesh linearly", "[motion]") {
    Random random(1);
    const Family family = shaped("x = [0, 4], y = [0, 3]", "box - ellipse(c, 1.5, a, b)",
                                 "a = { value = 1, range = [0.5, 1] }, b = { value = 1, range = [0.4, 1] }, c = { "
                                 "value = 2, range = [1.5, 2.5] }");
    const FollowedShape shape = followed(family, random);
    CHECK(shape.motion_of(shape.first()).modes.columns() == 3);
}

TEST_CASE("the end of a condition holds no node on the sides where nothing ends", "[motion]") {
    Random random(1);
    const Family family(problem_from(R"toml(fields = ["u"]
        equations = ["laplacian(u) = 0"]
        conditions = ["u = 1 at y = 0 where x < c", "u_n = -u elsewhere"]
        domain = { x = [0, 4], y = [0, 3], shape = "rectangle(0, 0, 4, 1) + rectangle(2, 0, 2.5, 3)" }
        parameters = { c = { value = 1, range = [0.5, 3] } })toml"));
    CHECK_NOTHROW(followed(family, random).first_at(std::array{2.9}));
}

TEST_CASE("a part of the boundary that appears is found", "[motion]") {
    Random random(1);
    const Family family =
        shaped("x = [0, 4], y = [0, 3]", "box - disk(2, h, 0.5)", "h = { value = 5, range = [3.6, 6] }");
    const FollowedShape shape = followed(family, random);
    const Problem notched = with_parameters(family.problem(), {{"h", 3.1}});
    CHECK_THROWS_WITH(shape.require_fit(shape.first_at(notched.parameter_values()), ProblemAnalysis(notched)),
                      ContainsSubstring("boundary"));
}

TEST_CASE("features that stay at home have the gradients of their values", "[motion]") {
    Random random(1);
    const Family family =
        shaped("x = [0, 4], y = [0, 3]", "box - ellipse(2, 1.5, a, 0.6)", "a = { value = 1, range = [0.4, 1.4] }");
    const FollowedShape shape = followed(family, random);
    const auto mesh = std::make_shared<const Mesh>(shape.first_at(std::array{1.35}));
    const auto space = std::make_shared<const galerkin::Space>(
        std::make_shared<GatedBasis>(mesh, random_hidden_layer(2, 4, random), shape.first().vertices), std::vector{4},
        std::vector<Expr>());
    std::vector<double> weights(space->size());
    std::ranges::generate(weights, [&] { return gaussian(random); });
    const galerkin::MeshFunction function(space, weights);
    constexpr double stride = 1e-5;
    for (std::size_t cell = 0; cell < mesh->cells.size(); cell += 5) {
        const Vector3 at = CellMap(*mesh, cell).at({0.2, 0.3, 0.5}).position;
        const Points points{{{at[0], at[0] + stride, at[0] - stride, at[0], at[0]},
                             {at[1], at[1], at[1], at[1] + stride, at[1] - stride}}};
        const Columns jets = function.jets(std::vector<Jet>{{0}, {0, {0}}, {0, {1}}}, points);
        CHECK_THAT(jets[1][0], WithinAbs((jets[0][1] - jets[0][2]) / (2 * stride), 1e-4));
        CHECK_THAT(jets[2][0], WithinAbs((jets[0][3] - jets[0][4]) / (2 * stride), 1e-4));
    }
}
