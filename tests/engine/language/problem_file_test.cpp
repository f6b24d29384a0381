#include "expression/calculus.hpp"
#include "expression/tape.hpp"
#include "geometry/domain.hpp"
#include "problem/shape.hpp"
#include "problem/training.hpp"
#include "support/problems.hpp"
#include "support/written_problem.hpp"

#include <pinnate/files.hpp>
#include <pinnate/model.hpp>

using namespace pinnate;

namespace {

const std::filesystem::path source_folder = PINNATE_SOURCE_DIR;

struct StatedSolution final : Solution {
    explicit StatedSolution(const Problem& stated) : problem(stated) {}

    [[nodiscard]] Columns jets(std::span<const Jet> wanted, const Points& points) const override {
        std::vector<Expr> exprs;
        for (const Jet& jet : wanted) {
            exprs.push_back(differentiate(*problem.fields[jet.field].exact, jet.derivative));
        }
        return evaluate(exprs, points, problem.parameter_values());
    }

    const Problem& problem;
};

void check_exact_solution(const Problem& problem) {
    Random random(1);
    for (const auto* constraints : {&problem.equations, &problem.conditions}) {
        for (const Constraint& constraint : *constraints) {
            const Points points = Domain(problem).sample(constraint.place, 8, random);
            const Columns residuals = evaluate({&constraint.residual, 1}, points, problem, StatedSolution(problem));
            CHECK(std::abs(std::ranges::max(residuals[0], {}, [](double value) { return std::abs(value); })) < 1e-6);
        }
    }
}

WrittenProblem heat(const std::string& more) {
    return {"u", "u_t = u_xx", "u = x at t = 0|u = x on boundary", "x = [0, 2]\nt = [0, 3]\n" + more};
}

WrittenProblem decay(const std::string& csv, const std::string& more = "") {
    return {"T", "T_t = -k*T", "T = T0 at t = 0",
            "t = [0, 2]\n[parameters]\nT0 = 1\n[define]\ntwice = '2*T'\n[unknowns]\nk = { guess = 1 }\n[data]\nfile = "
            "'a.csv'\n" +
                more,
            csv};
}

} // namespace

TEST_CASE("Every built-in problem loads, and any exact solution satisfies it") {
    int count = 0;
    for (const auto& entry : std::filesystem::directory_iterator(source_folder / "resources/problems")) {
        if (entry.path().extension() == ".toml") {
            CAPTURE(entry.path());
            const Problem problem = read_problem_file(entry.path());
            CHECK(read_problem(*problem.source).equations[0].written == problem.equations[0].written);
            if (problem.fields[0].exact) {
                check_exact_solution(problem);
            }
            ++count;
        }
    }
    CHECK(count >= 40);
}

TEST_CASE("Every example in the manual loads") {
    const std::string manual = read_file(source_folder / "docs/problem-file.md", 1 << 20);
    const std::string opening = "```toml\n";
    int count = 0;
    for (std::size_t start = manual.find(opening); start != std::string::npos; start = manual.find(opening, start)) {
        start += opening.size();
        CHECK_THAT(outcome_of({"manual", manual.substr(start, manual.find("```", start) - start)}),
                   ContainsSubstring("accepted"));
        ++count;
    }
    CHECK(count >= 5);
}

TEST_CASE("The other keys of [training] hold beside scales") {
    const Problem problem =
        WrittenProblem{"u", "u_xx = 1", "u = 0 on boundary",
                       "x = [0, 1]\n[training]\nscales = { u = [0, 2] }\nwidth = 7\nstrategy = 'experts'"}
            .read();
    CHECK(problem.training->scales.at(0).high == 2);
    CHECK(problem.training->width == 7);
    CHECK(problem.training->strategy == "experts");
}

TEST_CASE("A file's entries keep their order and their meaning") {
    const Problem problem =
        WrittenProblem{
            "u", "u_tau = laplacian(u) + 1",
            "u = 0 at tau = 0|periodic in a|u_n = 0 on hole where y > 0|u = 0 on hole where y <= 0|u = 0 on box",
            "y = [-2, 2]\ntau = [0, 1]\na = [-2, 2]\ntime = 'tau'\nshape = 'box - hole'\n[shapes]\nhole = 'disk(0, 0, "
            "1)'\n"
            "[training]\nwidth = 12\noptimiser = 'lbfgs'\nexact_conditions = false"}
            .read();
    CHECK(problem.coordinates[0].name == "y");
    CHECK(problem.time == 1);
    CHECK(problem.coordinates[2].periodic);
    REQUIRE(problem.conditions.size() == 4);
    CHECK(print(problem, problem.conditions[1].residual) == "normal(y)*u_y + normal(a)*u_a");
    CHECK(problem.conditions[1].place.shape == "hole");
    CHECK(problem.shape->parts.at(1).names == std::vector<std::string>{"hole"});
    CHECK(problem.training->width == 12);
    CHECK(problem.training->optimiser == "lbfgs");
    CHECK(problem.training->exact_conditions == false);
    CHECK_FALSE(problem.training->depth);
}

TEST_CASE("Settings reach whatever is written in terms of them") {
    const Problem problem = WrittenProblem{.equations = "u_xx = b*c",
                                           .rest = "x = [0, 'L']\n[parameters]\nb = '2*a'\na = 1\nc = 5\n"
                                                   "L = { value = 'a + 1', range = [1, 9] }"}
                                .read();
    const auto source_term = [](const Problem& p) {
        return value_of(p.equations[0].residual->operands[1], p.parameter_values());
    };
    const Problem changed = with_parameters(with_parameters(problem, {{"c", 7}}), {{"a", 3}});
    CHECK(changed.parameter_values() == std::vector<double>{6, 3, 7, 4});
    CHECK(Domain(changed).box()[0].high == 4);
    CHECK(source_term(changed) == 42);
    CHECK(source_term(with_parameters(changed, {{"b", 1}})) == 7);
    CHECK(read_problem(*changed.source).parameter_values() == changed.parameter_values());
    CHECK_THROWS_WITH(with_parameters(problem, {{"l", 1}}), ContainsSubstring("Did you mean 'L'?"));
    CHECK_THROWS_WITH(with_parameters(problem, {{"L", -1}}), ContainsSubstring("from low to high"));
}

TEST_CASE("Each integral runs over the place that its text gives") {
    const Problem problem =
        heat(
            "[exact]\nu = 'x*t'\n[quantities]\na = 'integral(u) at t = 1'\nb = 'integral(u, t) at x = 2'\n"
            "c = 'mean(u) at t = 3 where x < 1'\nd = 'integral(integral(u), t)'\ne = 'u - mean(u, x) at x = 2, t = 1'\n"
            "f = 'maximum(u) at t = 2'\ng = 'u_n at x = 0, t = 1'")
            .read();
    const std::vector<double> values = testing::quantity_values(problem, StatedSolution(problem));
    const std::vector<double> expected{2, 9, 1.5, 9, 1, 4, -1};
    for (std::size_t i = 0; i < expected.size(); ++i) {
        CHECK_THAT(values.at(i), WithinAbs(expected[i], 1e-3));
    }
    check_refused(heat("[quantities]\na = 'integral(u)'"), "still varies with 't'");
    check_refused(heat("[quantities]\na = 'u at x = 1'"), "varies with 't'");
    check_refused(heat("[quantities]\na = 'diff(integral(u), t) at t = 1'"), "cannot be differentiated");
    check_refused({.conditions = "u = 0 at x = 0|u = integral(u) at x = 1"}, "integral(u, x)");
}

TEST_CASE("An integral over time alone carries no radial measure") {
    const Problem problem = WrittenProblem{"u", "u_t = laplacian(u)", "u = 1 at t = 0|u_n = 0 on boundary",
                                           "r = [0, 2]\nt = [0, 3]\nsystem = 'cylindrical'\n[exact]\nu = "
                                           "1\n[quantities]\na = 'integral(u, t) at r = 2'\nb = 'integral(u) at t = 0'"}
                                .read();
    const std::vector<double> values = testing::quantity_values(problem, StatedSolution(problem));
    CHECK_THAT(values[0], WithinRel(3, 1e-10));
    CHECK_THAT(values[1], WithinRel(4 * M_PI, 1e-10));
}

TEST_CASE("Observations split into experiments, without their gaps") {
    const Problem problem = decay("Time (h),T,twice,T0,remark\n0.5,1,,4,a\n1,,6,4,b\n1.5,2,,8,c\n2.5,9,9,8,d\n",
                                  "columns = { t = 'Time (h)' }\nstd = { twice = 0.1 }")
                                .read();
    CHECK(problem.experiments == std::vector<std::map<int, double>>{{{0, 4}}, {{0, 8}}});
    REQUIRE(problem.observations.size() == 3);
    CHECK(problem.observations[1].expr == 2 * field({0}));
    CHECK(problem.observations[1].deviation == 0.1);
    CHECK(problem.observations[2].experiment == 1);
    CHECK(problem.observations[2].points.coordinates == Columns{{1.5}});
    CHECK(problem.observations[2].values == std::vector{2.0});
    CHECK_THAT(outcome_of(*problem.source), ContainsSubstring("units are not converted") &&
                                                ContainsSubstring("not used: 'remark'") &&
                                                ContainsSubstring("the first on line 5"));
    check_refused(decay("T,twice\n1,2\n"), "no column for 't'");
    check_refused(decay("t,y\n1,2\n"), "observes a field");
    check_refused(decay("t,T\n1,2\n,3\n"), "a.csv:3: This row has an observation");
    check_refused(decay("t,T\n60,2\n"), "no observation inside the domain");
    check_refused(decay("t,T\n0,\n1,NaN\n"), "hold only gaps");
}

TEST_CASE("An unknown function is constant along the coordinates that it lacks") {
    WrittenProblem written = heat("[unknowns]\nq = { guess = 1, of = ['x'] }\n[data]\nfile = 'a.csv'");
    written.equations = "diff(q*u, t) = u_xx";
    written.csv = "x,t,u\n1,1,1\n";
    const Problem problem = written.read();
    CHECK(problem.fields[1].of == std::vector{0});
    CHECK(print(problem, problem.equations[0].residual) == "q*u_t - u_xx");
}

TEST_CASE("A table must cover wherever it is read") {
    WrittenProblem written{.equations = "u_xx = k",
                           .rest = "x = [0, 1]\n[tables]\nk = { file = 'a.csv', of = ['x'] }",
                           .csv = "x,value\n1,5\n1.5,\n0,1\n"};
    CHECK(is_constant(parse_formula(written.read(), "k(0.25)"), 2));
    written.csv = "x,k\n0,1\n0.999,5\n";
    check_refused(written, "covers x from 0 to 0.999, but is read at 1");
    written.equations = "u_xx = if(x < 0.9, k, 0)";
    check_accepted(written);
    written.equations = "u_xx = k(a*x)";
    written.rest += "\n[parameters]\na = 0.5";
    CHECK_THROWS_WITH(with_parameters(written.read(), {{"a", 2}}), ContainsSubstring("is read at 2"));
    written.equations = "u_xx = k(u)";
    check_accepted(written, "past that is not verified");
    written.csv = "x,k\n0,1\n1,2\n1,3\n";
    check_refused(written, "a.csv:4: An earlier row");
}

TEST_CASE("A malformed file is refused with its cause") {
    const auto refused = [](const std::string& rest, const std::string& reason) {
        check_refused({.rest = rest}, reason);
    };
    refused("x = [0, 1]\n[paramters]", "p.toml:6:2: Unknown key 'paramters'. Did you mean 'parameters'?");
    refused("x\u00a0= [0, 1]", "no-break space");
    refused("x = [0, 1]\ry = [0, 1]", "line endings");
    refused("x = [0, 1]\n```", "Remove the lines");
    refused("x = [1, 0]", "from low to high");
    refused("x = [0, nan]", "finite number");
    refused("x = [0, '1 + t']\nt = [0, 1]", "that move");
    refused("x = [0, 'L']\n[unknowns]\nL = { guess = 1 }", "Such a size is found only from [data]");
    refused("x = [0, 1]\n[parameters]\nk = 'x'", "Move it to [define]");
    refused("x = [0, 1]\n[parameters]\nx = 1", "already declared on line 5");
    refused("x = [0, 1]\n[parameters]\nν = 1", "needs quotation marks");
    refused("x = [0, 1]\n[parameters]\nk = { value = 1, range = [0, 2], scale = 'log' }", "above zero");
    refused("x = [0, 1]\n[training]\nwidth = 2.5", "whole number");
    refused("x = [0, 1]\n[training]\nwidth = 4096\ndepth = 32", "600,000 weights");
    refused("x = [0, 1]\ntitle = 'a'", "before the first table");
    refused("x = [0, 1]\n[shapes]\na = 'disk(0, 0, 1)'", "does not use [shapes]");
    refused("x = [0, 1]\ny = [0, 1]\nshape = 'a'\n[shapes]\na = 'box - a'", "in terms of itself");
    refused("x = { range = [0, 1], count = 1001 }", "from 1 to 1000");
    refused("x = [0, 1] #" + std::string(1 << 20, ' '), "limited to 1 MB");
    std::string key = "x = [0, 1] # it's\n";
    std::string fields = "u";
    for (int k = 0; k < 60'000; ++k) {
        key += "'a'.";
        fields += k < 64 ? "|v" + std::to_string(k) : "";
    }
    refused(key + "a = 1", "too many parts");
    check_refused({.fields = fields}, "limited to 64");
}

TEST_CASE("A thousand coordinates take one line") {
    const Problem problem = WrittenProblem{"u", "laplacian(u) = laplacian(g)", "u = g on boundary",
                                           "x = { range = [0, 1], count = 1000 }\n[define]\ng = 'sum(x[k]^2, k)'"}
                                .read();
    CHECK(problem.coordinates.back().name == "x1000");
    CHECK(find_all({&problem.equations[0].residual, 1}, Op::Field).size() == 1000);
}
