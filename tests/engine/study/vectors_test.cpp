#include "export/field_files.hpp"
#include "model/model.hpp"
#include "support/catch.hpp"
#include "support/problems.hpp"
#include "support/scratch_folder.hpp"

#include <pinnate/export.hpp>
#include <pinnate/files.hpp>
#include <pinnate/plotting.hpp>
#include <pinnate/solve.hpp>

#include <cmath>

using namespace pinnate;
using namespace pinnate::testing;

namespace {

// Hooke's law, with E and nu to follow among the definitions.
Problem elastic(const std::string& statement, const std::string& domain, const std::string& rest) {
    return problem_from("fields = ['u']\nvectors = ['u']\n" + statement + "\n[domain]\n" + domain + R"toml(
[define]
strain = "(grad(u) + transpose(grad(u)))/2"
stress = "E/(1 + nu)*(strain + nu/(1 - 2*nu)*trace(strain)*identity)"
f = "dot(stress, normal)"
)toml" + rest);
}

void check_quantities(const Problem& problem, const std::vector<double>& figures) {
    const Run run = solve(problem, {.library = "none"});
    CAPTURE(run.assessment.reason);
    REQUIRE(run.assessment.verdict == Verdict::Verified);
    REQUIRE(run.assessment.quantities.size() == figures.size());
    for (std::size_t k = 0; k < figures.size(); ++k) {
        CAPTURE(run.assessment.quantities[k].name);
        CHECK_THAT(run.assessment.quantities[k].value, Catch::Matchers::WithinRel(figures[k], 1e-3));
    }
}

// The line of a .vtu that holds just these numbers.
std::string encoded(const std::vector<double>& values) {
    const std::string text = to_vtu({{"a"}, {values}}, {}, {});
    const std::size_t first = text.find('\n', text.find("Name=\"a\""));
    return text.substr(first, text.find('\n', first + 1) - first + 1);
}

} // namespace

TEST_CASE("a hollow sphere under pressure has Lamé's stress, in the radius alone and with its polar angle") {
    const std::string law = "E = 1\nnu = 0.3\n[quantities]\n";
    const std::string loaded = "equations = ['div(stress) = 0']\nconditions = ['f = -normal at r = 1', ";
    check_quantities(elastic(loaded + "'f = 0 elsewhere']", "r = [1, 2]\nsystem = 'spherical'",
                             law + "hoop = 'stress[phi, phi] at r = 1'"),
                     {5.0 / 7});
    check_quantities(elastic(loaded + "'f = 0 at r = 2', 'u[theta] = 0 at theta = 0.5', 'f[r] = 0 at theta = 0.5', "
                                      "'u[theta] = 0 at theta = 1.5', 'f[r] = 0 at theta = 1.5']",
                             "r = [1, 2]\ntheta = [0.5, 1.5]\nsystem = 'spherical'",
                             law + "hoop = 'stress[phi, phi] at r = 1, theta = 1'"),
                     {5.0 / 7});
}

TEST_CASE("a spinning shaft has its hoop stress on the axis too") {
    const double centre = (3 - 2 * 0.3) / (8 * (1 - 0.3)); // Timoshenko and Goodier's long rotating cylinder
    check_quantities(elastic("equations = ['div(stress) + [r, 0] = 0']\nconditions = ['f = 0 at r = 1', "
                             "'u[z] = 0 at z = 0', 'f[r] = 0 at z = 0', 'u[z] = 0 at z = 1', 'f[r] = 0 at z = 1']",
                             "r = [0, 1]\nz = [0, 1]\nsystem = 'cylindrical'",
                             "E = 1\nnu = 0.3\n[quantities]\ncentre = 'stress[3, 3] at r = 0, z = 0.5'\n"
                             "peak = 'maximum(stress[3, 3])'"),
                     {centre, centre});
}

TEST_CASE("a stiff core in a tube keeps the traction continuous, by its equations and by its energy") {
    // With nu = 0, u = a r in the core and b r + c/r outside, where E u_r is the radial stress.
    const double b = 1 / (1 + (4.0 / 6) / 4);
    const double a = b * (1 - 4.0 / 6);
    const std::string statement = GENERATE("equations = ['div(stress) = 0']\nconditions = ['f = normal at r = 2', "
                                           "'u[z] = 0 at z = 0', 'f[r] = 0 at z = 0', 'f = 0 at z = 1']",
                                           "energy = ['ddot(stress, strain)/2', '-u[r] at r = 2']\n"
                                           "conditions = ['u[z] = 0 at z = 0']");
    check_quantities(elastic(statement, "r = [0, 2]\nz = [0, 1]\nsystem = 'cylindrical'",
                             "E = 'if(r < 1, 5, 1)'\nnu = 0\n[quantities]\ncore = 'stress[r, r] at r = 0.5, z = 0.5'"),
                     {5 * a});
}

TEST_CASE("creeping flow round a sphere has Stokes's drag") {
    check_quantities(problem_from(R"toml(fields = ["u", "p"]
vectors = ["u"]
equations = ["div(stress) = 0", "div(u) = 0"]
conditions = ["u = 0 on ball", "u = stokes elsewhere", "mean(p) = 0"]
[domain]
r = [0, 3]
z = [-3, 3]
system = "cylindrical"
shape = "box - ball"
[shapes]
ball = "disk(0, 0, 1)"
[define]
s = "norm([r, z])"
stokes = "curl(r/2*(1 - 3/(2*s) + 1/(2*s^3)))"
stress = "grad(u) + transpose(grad(u)) - p*identity"
f = "dot(stress, normal)"
[quantities]
drag = "-integral(f[z])/pi on ball"
)toml"),
                     {6});
}

TEST_CASE("vectors and tensors are plotted, and exported by columns and whole") {
    const Problem problem = problem_from("fields = ['u']\nvectors = ['u']\nequations = ['laplacian(u) = 0']\n"
                                         "conditions = ['u = [r, z] on boundary']\n[domain]\nr = [1, 4]\nz = [0, 4]\n"
                                         "system = 'cylindrical'\n[define]\nG = 'grad(u)'");
    CHECK(list_plottables(problem) ==
          std::vector<std::string>{"u", "u1", "u2", "G[1, 1]", "G[1, 2]", "G[2, 2]", "G[3, 3]"});
    CHECK(find_plottable(problem, "u").components == std::vector{field({0}), field({1})});

    Model model;
    model.pieces = {{.fields = {coordinate(0) * coordinate(0) * coordinate(1), 7 * coordinate(0) + coordinate(1)}}};
    const Run run{.problem = *problem.source, .model = std::make_shared<Model>(model)};
    const ScratchFolder folder;
    write_file(folder / "points.csv", "r,z\n2,3\n");
    CHECK(evaluate_to_csv(run, folder / "points.csv", {"G", "2*u"}) ==
          "r,z,u1,u2,G11,G12,G13,G21,G22,G23,G31,G32,G33,(2*u)1,(2*u)2\n2,3,12,17,12,4,0,7,1,0,0,0,6,24,34\n");
    export_run(run, folder / "a.vtu", {.points = folder / "points.csv", .also = {"G"}});
    const std::string file = read_file(folder / "a.vtu", 100'000);
    CHECK_THAT(file, ContainsSubstring(R"(Name="u" NumberOfComponents="3" format="binary">)" + encoded({12, 17, 0})));
    CHECK_THAT(file, ContainsSubstring(R"(Name="G" NumberOfComponents="9" format="binary">)" +
                                       encoded({12, 4, 0, 7, 1, 0, 0, 0, 6})));
}
