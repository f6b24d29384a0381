#include "geometry/mesh/cell_map.hpp"
#include "study/surrogate/chebyshev_fit.hpp"
#include "study/surrogate/node_mesh.hpp"
#include "support/catch.hpp"
#include "support/problems.hpp"
#include "support/scratch_folder.hpp"

#include <pinnate/export.hpp>
#include <pinnate/files.hpp>
#include <pinnate/library.hpp>

#include <cmath>
#include <numbers>

using namespace pinnate;
using namespace pinnate::testing;

namespace {

// Nonlinear, so that its coefficients are learned as they are.
const Library& fin_library() {
    static const Library library = pretrain(problem_from(R"toml(fields = ["u"]
equations = ["u_xx = m*u^2"]
conditions = ["u = a at x = 0", "u_n = 0 at x = L"]
[domain]
x = [0, "L"]
[parameters]
m = { value = 1, range = [0.1, 30], scale = "log" }
a = { value = 1, range = [0.2, 4] }
L = { value = 1, range = [0.5, 2] }
b = { value = 1, range = [-6, 6] }
[quantities]
tip = "(2 + sin(b*a))*u at x = L"
)toml"),
                                            {.tolerance = 5e-3, .threads = 1, .trials = 0});
    return library;
}

} // namespace

TEST_CASE("polynomials find the few terms that a function of many variables has") {
    constexpr std::size_t dimensions = 8;
    Random random(1);
    FitSamples samples;
    while (samples.points.size() < 600) {
        std::vector<double>& z = samples.points.emplace_back(dimensions);
        std::ranges::generate(z, [&] { return std::cos(uniform(random, 0, std::numbers::pi)); });
        samples.values.push_back({std::pow(z[2], 6), z[0] + z[0] * z[7] * z[7]});
        samples.weights.push_back(uniform(random, 0.5, 2));
    }
    ChebyshevFit fit(dimensions);
    fit.fit(samples);
    for (const std::size_t count : {15, 22, 32, 45}) {
        fit.grow(count, samples);
    }
    const auto weight = [&](const ChebyshevFit::Degrees& term, std::size_t column) {
        const auto found = std::ranges::find(fit.terms(), term);
        return found == fit.terms().end() ? 0 : fit.weights()(found - fit.terms().begin(), column);
    };
    CHECK(fit.terms().front() == ChebyshevFit::Degrees(dimensions));
    CHECK_THAT(weight({0, 0, 6, 0, 0, 0, 0, 0}, 0), WithinAbs(1.0 / 32, 1e-9));
    CHECK_THAT(weight({1, 0, 0, 0, 0, 0, 0, 2}, 1), WithinAbs(0.5, 1e-9));
}

TEST_CASE("cut cells fill their mesh, share their nodes, and are the right way round") {
    const int dimensions = GENERATE(1, 2, 3);
    const int cuts = GENERATE(1, 2, 3);
    // Two simplices, mirrored in the facet that they share.
    Mesh mesh{dimensions, {Vector3{}}, {Simplex{{0, -1, -1, -1}}}};
    for (int axis = 0; axis < dimensions; ++axis) {
        mesh.vertices.emplace_back()[axis] = 1;
        mesh.cells.front().vertices[axis + 1] = axis + 1;
    }
    mesh.vertices.emplace_back()[dimensions - 1] = -1;
    mesh.cells.emplace_back(Simplex(mesh.cells.front())).vertices[dimensions] = dimensions + 1;

    const NodeMesh cut = cut_mesh(mesh, cuts);
    const std::size_t shared = dimensions == 1 ? 1 : simplex_lattice(dimensions - 1, cuts).size();
    CHECK(cut.nodes.size() == 2 * simplex_lattice(dimensions, cuts).size() - shared);
    REQUIRE(cut.cells.size() == 2 * std::pow(cuts, dimensions) * (dimensions + 1));
    Mesh small{dimensions};
    for (const galerkin::Site& node : cut.nodes) {
        small.vertices.push_back(CellMap(mesh, node.cell).at(node.point).position);
    }
    for (auto first = cut.cells.begin(); first != cut.cells.end(); first += dimensions + 1) {
        Simplex cell;
        std::copy_n(first, dimensions + 1, cell.vertices.begin());
        CHECK_THAT(CellMap(small, cell).straight_volume(),
                   WithinRel(1 / std::tgamma(dimensions + 1) / std::pow(cuts, dimensions), 1e-12));
    }
}

TEST_CASE("an exported family says so if it was stopped short of the tolerance") {
    const ScratchFolder folder;
    std::stop_source stop;
    stop.request_stop();
    const SurrogateReport early = export_library(fin_library(), folder / "fin.c", {.threads = 1}, stop.get_token());
    CHECK((!early.meets_tolerance() && early.within_tolerance < early.members));
    CHECK_THAT(describe(early), ContainsSubstring("above the tolerance") && ContainsSubstring("tip"));
    CHECK_THAT(read_file(folder / "fin.c", 100'000'000), ContainsSubstring("verdict    inaccurate"));
    REQUIRE(early.errors.size() == 3);
    CHECK(early.errors[2].name == "positions");
}

TEST_CASE("a library is exported only as a model, and only if it has a reduced basis") {
    const ScratchFolder folder;
    CHECK_THROWS_WITH(export_library(fin_library(), folder / "fin.csv"), ContainsSubstring(".onnx, .c"));
    CHECK_THROWS_WITH(export_library(fin_library(), folder / "fin.c", {.seconds = 0}), ContainsSubstring("positive"));
    CHECK_THROWS_WITH(export_library({.family = fin_library().family}, folder / "fin.c"),
                      ContainsSubstring("--strategies parametric") && ContainsSubstring("export --family"));
    CHECK(std::filesystem::is_empty(folder.path()));
}
