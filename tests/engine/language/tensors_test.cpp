#include "expression/calculus.hpp"
#include "expression/tape.hpp"
#include "language/tensor_formula.hpp"
#include "support/written_problem.hpp"

#include <pinnate/model.hpp>

#include <fmt/core.h>

#include <cmath>

using namespace pinnate;

namespace {

ProblemSource with_vectors(const WrittenProblem& written, const std::string& keys = "vectors = ['u']\n") {
    ProblemSource source = written.source();
    source.text = keys + source.text;
    return source;
}

// Every component of a formula of the coordinates, at (1.3, 0.7, 0.4).
std::vector<double> components_of(const Problem& problem, const std::string& text) {
    Columns point{{1.3}, {0.7}, {0.4}};
    point.resize(problem.coordinates.size());
    std::vector<double> values;
    for (const std::vector<double>& column :
         evaluate(parse_tensor(problem, text).components, {point}, problem.parameter_values())) {
        values.push_back(column[0]);
    }
    return values;
}

void check_same(const Problem& problem, const std::string& left, const std::string& right) {
    CAPTURE(left, right);
    const std::vector<double> wanted = components_of(problem, right);
    CHECK_THAT(components_of(problem, left), Catch::Matchers::Approx(wanted).epsilon(1e-11).margin(1e-11));
}

Problem in_domain(const std::string& domain, const std::string& definitions = "") {
    return WrittenProblem{"w", "laplacian(w) = 1", "w = 0 on boundary", domain + "\n[define]\n" + definitions}.read();
}

const std::string plane = "x = [0, 2]\ny = [0, 1]";
const std::string cylinder = "r = [1, 2]\ntheta = [0.5, 1]\nz = [0, 1]\nsystem = 'cylindrical'";
const std::string sphere = "r = [1, 2]\ntheta = [0.5, 1]\nphi = [0, 1]\nsystem = 'spherical'";
const std::string section = "r = [1, 2]\nz = [0, 1]\nsystem = 'cylindrical'";

} // namespace

TEST_CASE("The algebra of tensors gives the numbers worked by hand") {
    const Problem problem = in_domain(plane, "A = '[[1, 2], [3, 5]]'\nB = '[[0, 1], [4, 2]]'\nv = '[2, -1]'");
    for (const auto& [text, wanted] :
         std::vector<std::pair<std::string, std::vector<double>>>{{"transpose(A)", {1, 3, 2, 5}},
                                                                  {"trace(A + 2*identity)", {10}},
                                                                  {"det(A)", {-1}},
                                                                  {"inverse(A)", {-5, 2, 3, -1}},
                                                                  {"dot(A, v)", {0, 1}},
                                                                  {"dot(v, A)", {-1, -1}},
                                                                  {"dot(A, B)", {8, 5, 20, 13}},
                                                                  {"ddot(A, B)", {24}},
                                                                  {"outer(v, [1, 3])", {2, 6, -1, -3}},
                                                                  {"cross(v, [1, 3])", {7}},
                                                                  {"cross(v, 1)", {-1, -2}},
                                                                  {"norm([3, 4]) + norm(B)^2", {26}},
                                                                  {"A[1, 2] + 10*A[y, x] + 100*v[2]", {-68}},
                                                                  {"if(x > 2, v, 0)", {0, 0}},
                                                                  {"grad([3*y, 0])", {0, 3, 0, 0}},
                                                                  {"div([[0, 3*y], [0, 0]])", {3, 0}}}) {
        CAPTURE(text);
        CHECK_THAT(components_of(problem, text), Catch::Matchers::Approx(wanted));
    }
    const Problem solid = in_domain(plane + "\nz = [0, 1]", "A = '[[x, 2, y], [3, 5, z], [1, y, 4]]'");
    check_same(solid, "dot(A, inverse(A))", "identity");
    check_same(solid, "det(A)", "dot([x, 2, y], cross([3, 5, z], [1, y, 4]))");
}

TEST_CASE("The identities of vector calculus hold in every coordinate system") {
    const auto [domain, v] = GENERATE(table<std::string, std::string>(
        {{plane, "[x^3*y^2, sin(x*y)]"},
         {cylinder, "[r^2*z*sin(theta), r*z^3*theta^2, exp(r*z)*cos(theta)]"},
         {sphere, "[r^2*phi^2*sin(theta), r*phi^3*theta^2, exp(r*phi)*cos(theta)]"},
         {section, "[r^3*z^2, sin(r*z)]"},
         {"z = [1, 2]\nr = [0.5, 1]\nsystem = 'cylindrical'", "[r^3*z^2, sin(r*z)]"},
         {"r = [1, 2]\nphi = [0, 1]\nsystem = 'cylindrical'", "[r^3*phi^2, sin(r*phi)]"},
         {"r = [1, 2]\ntheta = [0.5, 1]\nsystem = 'spherical'", "[r^3*theta^2, sin(r*theta)]"}}));
    CAPTURE(domain);
    const Problem problem = in_domain(domain, fmt::format("v = '{}'\nf = 'v[1]*v[2]'", v));
    check_same(problem, "trace(grad(v))", "div(v)");
    check_same(problem, "div(f*identity)", "grad(f)");
    check_same(problem, "div(transpose(grad(v)))", "grad(div(v))");
    check_same(problem, "laplacian(v)", "grad(div(v)) - curl(curl(v))");
    check_same(problem, "dot(grad(v), v)", "grad(dot(v, v))/2 - cross(v, curl(v))");
    check_same(problem, "div(outer(v, grad(f)))", "dot(grad(v), grad(f)) + v*laplacian(f)");
}

TEST_CASE("Frames are right-handed, and angles that are no coordinates keep their hoop terms") {
    check_same(in_domain(plane), "curl([-y, x])", "2");
    check_same(in_domain("y = [0, 2]\nx = [0, 1]"), "curl([x, -y])", "2");
    check_same(in_domain(cylinder), "curl([0, r, 0])", "[0, 0, 2]");
    check_same(in_domain(sphere), "curl([0, 0, r*sin(theta)])", "[2*cos(theta), -2*sin(theta), 0]");
    check_same(in_domain(section), "curl(r)", "[0, 2]");
    check_same(in_domain(section, "G = 'grad([r^2, 0])'"), "[G[theta, theta], G[3, 3]]", "[r, r]");
    check_same(in_domain(sphere), "grad([cos(theta), -sin(theta), 0])", "0*identity"); // a constant vector
    const Problem radial = in_domain("r = [1, 2]\nsystem = 'spherical'");
    check_same(radial, "det(grad([2*r]))", "8");
    check_same(radial, "laplacian([r^3])", "[10*r]"); // the gradient of its divergence, 5 r^2
}

TEST_CASE("A vector is a field for each component, and an equation between vectors is one for each") {
    const Problem problem = read_problem(
        with_vectors({"u\", \"T", "u_t = laplacian(u) + [1, 2]|T_t = laplacian(T) + u[2]",
                      "u = 0 at t = 0|T = 0 at t = 0|u = [y, 0] at x = 0|u_n = 0 elsewhere|T = 0 on boundary",
                      plane + "\nt = [0, 1]\n[guess]\nu = '[x, y]'"}));
    std::vector<std::string> names;
    std::ranges::transform(problem.fields, std::back_inserter(names), &Field::name);
    CHECK(names == std::vector<std::string>{"u1", "u2", "T"});
    REQUIRE(problem.equations.size() == 3);
    CHECK(problem.equations[1].residual == parse_formula(problem, "u2_t - (u2_xx + u2_yy + 2)"));
    CHECK(problem.equations[1].text == "u_t = laplacian(u) + [1, 2] (component 2)");
    CHECK(parse_formula(problem, "u_x[2] + T") == field({1, {0}}) + field({2}));
    CHECK(problem.fields[1].guess == parse_formula(problem, "y"));
}

TEST_CASE("A vector may be complex") {
    const Problem problem = read_problem(with_vectors({"u", "laplacian(u) = i*u", "u = [1, i] on boundary", plane},
                                                      "vectors = ['u']\ncomplex = ['u']\n"));
    REQUIRE(problem.fields.size() == 4);
    CHECK(problem.fields[2].name == "u2_re");
    CHECK(parse_formula(problem, "im(u[2])") == field({3}));
}

TEST_CASE("A coefficient that jumps stays under the divergence of a tensor") {
    const Problem problem =
        read_problem(with_vectors({"u", "div(if(x < 1, 1, 5)*grad(u)) = 0", "u = [x, y] on boundary", plane}));
    CHECK(contains(problem.equations[0].written, Op::Diff));
}

TEST_CASE("The words for tensors are still free as names") {
    const Problem problem =
        WrittenProblem{"trace", "trace_xx = norm*det + identity", "trace = normal on boundary",
                       "x = [0, 1]\n[parameters]\nnorm = 2\nidentity = 3\nnormal = 4\nvectors = 5\ncross = 6\n"
                       "[define]\ndet = 'x*inverse'\ninverse = 'curl'\ncurl = 7"}
            .read();
    CHECK(components_of(problem, "identity + normal + vectors + inverse") == std::vector{19.0});
}

TEST_CASE("Mistakes with vectors and tensors are named") {
    const auto outcome = [](const std::string& equation, const std::string& rest = plane) {
        return outcome_of(with_vectors({"u", equation, "u = 0 on boundary", rest}));
    };
    for (const auto& [equation, reason] : std::vector<std::pair<std::string, std::string>>{
             {"laplacian(u) = 1", "The left side is a vector, but the right side is a scalar"},
             {"grad(u) = 0", "these are tensors"},
             {"div(grad(u) + 1) = 0", "p*identity"},
             {"laplacian(u) = u*u", "Expected a scalar, but this is a vector"},
             {"laplacian(u) = [u[3], 1]", "1 to 2"},
             {"laplacian(u) = [u[1, 2], 1]", "is a vector, so write u[1]"},
             {"laplacian(u) = [trace(u), 1]", "Expected a tensor"},
             {"laplacian(u) = [sum(u[k], k), 1]", "Say how far"},
             {"div(inverse(0*identity)) = u", "no inverse"},
             {"laplacian(u) = normal", "belongs on a boundary"},
             {"laplacian(u) = [1, 0] + dot(u, grad(u))", "as in convection, is dot(grad(u), u)"}}) {
        CAPTURE(equation);
        CHECK_THAT(outcome(equation), ContainsSubstring(reason));
    }
    CHECK_THAT(outcome("laplacian(u) = [1, 0]", plane + "\n[parameters]\nu2 = 1"), ContainsSubstring("a component of"));
    CHECK_THAT(outcome("div([[1, 0], [0, 1]]) = u", section), ContainsSubstring("3 rows of 3"));
    CHECK_THAT(outcome("laplacian(u) = u_theta", cylinder), ContainsSubstring("directions turn"));
    CHECK_THAT(outcome("laplacian(u) = mean(u)", section), ContainsSubstring("integrate one component"));
    CHECK_THAT(outcome("laplacian(u) = [1, 0]", "r = [1, 2]\nz = [0, 1]"), ContainsSubstring("is ambiguous"));
    CHECK_THAT(outcome_of(with_vectors({}, "vectors = ['v']\n")), ContainsSubstring("must be listed in 'fields'"));
}
