#include "library/library_file.hpp"
#include "library/reduced/reduced_members.hpp"
#include "support/catch.hpp"
#include "support/problems.hpp"
#include "support/scratch_folder.hpp"

#include <pinnate/members.hpp>
#include <pinnate/project.hpp>
#include <pinnate/sweep.hpp>

#include <cmath>
#include <numbers>

using namespace pinnate;
using namespace pinnate::testing;

namespace {

constexpr double tolerance = 1e-3;

// A fin of any length. Its half length follows.
const std::string fin = R"toml(fields = ["T"]
equations = ["T_xx = m^2*(T - 300)"]
conditions = ["T = 350 at x = 0", "T_x = 0 at x = L"]
[domain]
x = [0, "L"]
[parameters]
L = { value = 0.1, range = [0.02, 0.2] }
m = { value = 10, range = [3, 60], scale = "log" }
half = "L/2"
k = 200
[quantities]
heat = "-k*T_x at x = 0"
middle = "T - 300 at x = half"
)toml";

std::vector<double> fin_truths(std::span<const double> p) {
    return {200 * 50 * p[1] * std::tanh(p[0] * p[1]), 50 * std::cosh(p[0] * p[1] / 2) / std::cosh(p[0] * p[1])};
}

std::shared_ptr<const Library> library_of(const Problem& problem, int anchors = 100) {
    return std::make_shared<const Library>(
        pretrain(problem, {.tolerance = tolerance, .threads = 1, .iterations = anchors}));
}

// Over random members, nearly all are expected within the tolerance, and no error is over three times its estimate.
void require_truths(const std::string& text,
                    const std::function<std::vector<double>(std::span<const double>)>& truths_of) {
    const Family family(problem_from(text));
    const std::shared_ptr<const Library> library = library_of(family.problem());
    const Members members = Members::open(family.problem(), library).value();
    Random random(7);
    int trusted = 0;
    for (int count = 0; count < 40; ++count) {
        const Problem member = family.member(family.draw(random));
        INFO(family.describe(member.parameter_values()));
        const MemberAnswer answer = members.answer(member.parameter_values());
        trusted += answer.least_tolerance <= tolerance ? 1 : 0;
        for (std::size_t index = 0; const double truth : truths_of(member.parameter_values())) {
            CHECK_THAT(answer.quantities.at(index), WithinAbs(truth, 3 * answer.estimate.quantities.at(index)));
            ++index;
        }
        if (count < 2) {
            const Run run =
                solve(member, {.tolerance = tolerance, .iterations = 50, .threads = 1, .library_in_memory = library});
            CHECK(run.strategy == reduced_strategy);
            CHECK(run.assessment.verdict == Verdict::Verified);
            CHECK(run.assessment.error.value() < 3 * run.estimate.value().fields);
        }
    }
    CHECK(trusted >= 36);
}

} // namespace

TEST_CASE("a reduced basis follows the length of a line", "[reduced]") {
    require_truths(fin, fin_truths);
}

TEST_CASE("a reduced basis follows curved walls, with a nonlinear law", "[reduced]") {
    // T + b T^2/2 is harmonic.
    require_truths(R"toml(fields = ["T"]
        equations = ["div((1 + b*T)*grad(T)) = 0"]
        conditions = ["T = 1 on bore", "T = 0 on skin", "T_n = 0 elsewhere"]
        domain = { x = [0, 3], y = [0, 3], shape = "skin - bore" }
        shapes = { skin = "disk(0, 0, R)", bore = "disk(0, 0, r)" }
        parameters = { r = { value = 1, range = [0.6, 1.2] }, R = { value = 2, range = [1.8, 2.8] }, b = { value = 1, range = [0, 3] } }
        [quantities]
        heat = "integral(-T_n) on skin"
        between = "T at x = 1.2, y = 0.9"
        area = "integral(1)"
        hump = "maximum(x*y*(T + b*T^2/2))")toml",
                   [](std::span<const double> p) {
                       const double drop = 1 + p[2] / 2;
                       const double crest = std::max(p[0], p[1] * std::exp(-0.5));
                       const double potential = drop * std::log(p[1] / 1.5) / std::log(p[1] / p[0]);
                       return std::vector{std::numbers::pi / 2 * drop / std::log(p[1] / p[0]),
                                          2 * potential / (1 + std::sqrt(1 + 2 * p[2] * potential)),
                                          std::numbers::pi / 4 * (p[1] * p[1] - p[0] * p[0]),
                                          crest * crest / 2 * drop * std::log(p[1] / crest) / std::log(p[1] / p[0])};
                   });
}

TEST_CASE("a reduced basis finds a flow's pressure", "[reduced]") {
    require_truths(R"toml(fields = ["u", "v", "p"]
        equations = ["u*u_x + v*u_y + p_x = nu*laplacian(u)", "u*v_x + v*v_y + p_y = nu*laplacian(v)", "u_x + v_y = 0"]
        conditions = ["u = 1 - exp(l*x)*cos(2*pi*y) on boundary", "v = l/(2*pi)*exp(l*x)*sin(2*pi*y) on boundary", "p = 0 at x = 0, y = 0"]
        domain = { x = [0, "L"], y = [0, 0.5] }
        parameters = { nu = { value = 0.03, range = [0.025, 0.06] }, L = { value = 0.5, range = [0.4, 0.7] } }
        define = { l = "1/(2*nu) - sqrt(1/(4*nu^2) + 4*pi^2)" }
        quantities = { rise = "p at x = L/2, y = 0.25" })toml",
                   [](std::span<const double> p) {
                       const double rate =
                           1 / (2 * p[0]) - std::sqrt(1 / (4 * p[0] * p[0]) + 4 * std::numbers::pi * std::numbers::pi);
                       return std::vector{(1 - std::exp(rate * p[1])) / 2};
                   });
}

TEST_CASE("a reduced basis steps through a source that is switched off", "[reduced]") {
    // u = a(t) sin(pi x/L), where a' = -r a + 1 until the switch.
    require_truths(R"toml(fields = ["u"]
        equations = ["u_t = D*u_xx + if(t < off, sin(pi*x/L), 0)"]
        conditions = ["u = 0 at t = 0", "u = 0 on boundary"]
        domain = { x = [0, "L"], t = [0, "end"] }
        [parameters]
        D = { value = 0.1, range = [0.05, 0.2] }
        L = { value = 1, range = [1, 2] }
        off = { value = 0.5, range = [0.3, 0.9] }
        end = { value = 1.5, range = [1, 2] }
        [quantities]
        peak = "maximum(u)"
        left = "integral(u) at t = end")toml",
                   [](std::span<const double> p) {
                       const double rate = p[0] * std::pow(std::numbers::pi / p[1], 2);
                       const double peak = (1 - std::exp(-rate * p[2])) / rate;
                       return std::vector{peak, peak * std::exp(-rate * (p[3] - p[2])) * 2 * p[1] / std::numbers::pi};
                   });
}

TEST_CASE("a reduced basis steps a wave", "[reduced]") {
    require_truths(R"toml(fields = ["u"]
        equations = ["u_tt = c^2*u_xx"]
        conditions = ["u = a*sin(pi*x) at t = 0", "u_t = v*sin(2*pi*x) at t = 0", "u = 0 on boundary"]
        domain = { x = [0, 1], t = [0, 1] }
        parameters = { c = { value = 1, range = [0.1, 0.3] }, a = { value = 1, range = [1, 2] }, v = { value = 1, range = [0, 1] } }
        quantities = { last = "u at x = 0.25, t = 1" })toml",
                   [](std::span<const double> p) {
                       const double turn = std::numbers::pi * p[0];
                       return std::vector{p[1] * std::cos(turn) * std::sqrt(0.5) +
                                          p[2] * std::sin(2 * turn) / (2 * turn)};
                   });
}

TEST_CASE("the sampled remainder has the slopes of its values", "[reduced]") {
    const Problem problem = problem_from(R"toml(fields = ["T"]
        equations = ["diff((1 + T^2)*T_x, x) = s*T^4"]
        conditions = ["T = 1 at x = 0", "T_x = -T^3 at x = L"]
        domain = { x = [0, "L"] }
        parameters = { s = { value = 1, range = [1, 9] }, L = { value = 1, range = [0.5, 2] } })toml");
    const std::shared_ptr<const ReducedForm> reduced = open_reduced_form(problem, library_of(problem)->reduced.at(0));
    TermSampler sampler(*reduced->form, reduced->remainder.samples, reduced->remainder.table, reduced->basis->origin);
    const galerkin::Moment moment{.parameters = reduced->basis->home};
    sampler.place(reduced->basis->space->mesh());
    sampler.loads(moment);
    sampler.linearise(moment);
    const std::vector<double> state = reduced->basis->guess.at(Task{0.1, 0.9});
    const auto remainders = [&](std::size_t mode, double change) {
        std::vector<double> moved = state;
        moved[mode] += change;
        sampler.set_state(moved);
        const std::span<const double> found = sampler.remainders(moment, true);
        return std::vector(found.begin(), found.end());
    };
    remainders(0, 0);
    const Matrix slopes = sampler.remainder_slopes(0);
    REQUIRE(slopes.columns() > 3);
    for (std::size_t mode = 0; mode < state.size(); ++mode) {
        const std::vector<double> ahead = remainders(mode, 1e-5);
        const std::vector<double> behind = remainders(mode, -1e-5);
        // A wall's factors are not differentiated.
        for (std::size_t entry = 0;
             entry < ahead.size() &&
             reduced->remainder.samples.integrands[reduced->remainder.samples.entries[entry].point] == 0;
             ++entry) {
            CHECK_THAT(slopes(mode, entry), WithinAbs((ahead[entry] - behind[entry]) / 2e-5, 1e-6));
        }
    }
}

TEST_CASE("a reduced basis answers only for its own members and quantities", "[reduced]") {
    const Problem problem = problem_from(fin);
    const std::shared_ptr<const Library> library = library_of(problem);
    const SolveOptions options{
        .tolerance = tolerance, .iterations = 400, .check = false, .threads = 1, .library_in_memory = library};
    const auto edited = [](const std::string& old_text, const std::string& new_text) {
        return problem_from(std::string(fin).replace(fin.find(old_text), old_text.size(), new_text));
    };
    CHECK(solve(problem, options).strategy == reduced_strategy);

    const Run longer = solve(with_parameters(problem, {{"L", 0.22}}), options);
    CHECK(longer.strategy == "scratch");
    CHECK_FALSE(longer.estimate);
    CHECK_THAT(longer.assessment.quantities[0].value, WithinRel(fin_truths(std::array{0.22, 10.0})[0], tolerance));

    const Run copper = solve(with_parameters(problem, {{"k", 400}}), options);
    CHECK_THAT(copper.assessment.quantities[0].value, WithinRel(2 * fin_truths(std::array{0.1, 10.0})[0], tolerance));

    const Run tip = solve(edited("at x = half", "at x = L"), options);
    CHECK(tip.strategy == "scratch");
    CHECK_THAT(tip.assessment.quantities[1].value, WithinRel(50 / std::cosh(1), tolerance));

    SolveOptions finer = options;
    finer.tolerance = 1e-7;
    CHECK(solve(problem, finer).strategy == "scratch");
}

TEST_CASE("a sweep's answers from a reduced basis are those of solve, and are kept", "[reduced]") {
    const ScratchFolder folder;
    const Problem problem = problem_from(fin);
    save_library(*library_of(problem), folder / "fin.pinnlib");
    CHECK(read_library_entry(folder / "fin.pinnlib").modes > 2);
    const SolveOptions options{
        .library = (folder / "fin.pinnlib").string(), .tolerance = tolerance, .iterations = 400, .check = false};
    const SweepCases cases{{"m", "L"}, {{5, 0.03}, {100, 0.05}, {20, 0.15}}};
    std::vector<Run> runs;
    const Sweep done = sweep(problem, cases, options, [&](const SweepRow& row, const Run& run) {
        runs.insert(runs.end(), row.index == 2 ? 1 : 0, run);
    });
    REQUIRE(done.rows.size() == 3);
    CHECK(done.rows[1].strategy == "scratch");
    const Run alone = solve(with_parameters(problem, {{"m", 20}, {"L", 0.15}}), options);
    CHECK(done.rows[2].assessment.quantities[0].value == alone.assessment.quantities[0].value);
    CHECK(done.rows[2].estimate.value() == alone.estimate.value());
    CHECK(runs.at(0).model->pieces == alone.model->pieces);

    add_sweep(done, runs, folder / "fin.pinnate");
    const Project project = load_project(folder / "fin.pinnate");
    CHECK(project.sweeps.at(0).rows[0].estimate == done.rows[0].estimate);
    CHECK(project.runs.at(0).estimate == alone.estimate);
    CHECK(project.runs.at(0).model->pieces == alone.model->pieces);
}

TEST_CASE("a reduced basis that samples another form is left unused", "[reduced]") {
    const Problem problem = problem_from(fin);
    Library library = *library_of(problem);
    CHECK(Members::open(problem, std::make_shared<const Library>(library)));
    library.family.text.replace(library.family.text.find("T = 350"), 7, "T = 360");
    CHECK_FALSE(Members::open(reread_problem(library.family), std::make_shared<const Library>(library)));
}

TEST_CASE("a checked run that disagrees makes the library doubt its neighbours", "[reduced]") {
    const Problem problem = problem_from(fin);
    Library library = *library_of(problem);
    Run run = solve(problem, {.library = "none", .tolerance = 1e-5, .threads = 1});
    const auto least_tolerance = [&] {
        return Members::open(problem, std::make_shared<const Library>(library))
            ->answer(problem.parameter_values())
            .least_tolerance;
    };
    REQUIRE(least_tolerance() < tolerance);
    run.assessment.quantities[0].value *= 1.01;
    add_to_library(library, run);
    CHECK(least_tolerance() > 0.005);
}

TEST_CASE("a change of topology within the ranges is refused with its place", "[reduced]") {
    const Problem problem = problem_from(R"toml(fields = ["T"]
        equations = ["laplacian(T) = -1"]
        conditions = ["T = 0 on boundary"]
        domain = { x = [0, 10], y = [0, 4], shape = "box - disk(7, 1.5, r)" }
        parameters = { r = { value = 1, range = [0.5, 1.8] } })toml");
    CHECK_THROWS_WITH(library_of(problem), ContainsSubstring("changes in kind") &&
                                               Catch::Matchers::Matches(R"(.*with r = 1\.[4-8].* near \([678].*)"));
}

TEST_CASE("a library states what it is worth", "[reduced]") {
    Library library{.pretrain_seconds = 9};
    CHECK_FALSE(worth_of(library));
    library.trials.assign(
        4, {.error = 1e-4, .seconds = 0.001, .verified = true, .scratch_seconds = 0.101, .classical_seconds = 0.25});
    library.trials[0].verified = false;
    CHECK(describe(worth_of(library).value()) ==
          "Of 4 members that it never saw, 3 were within the tolerance. Each took 1 ms, against 100 ms from scratch "
          "and 250 ms by the classical solver. It repays its building after 120 members.");
    library.trials[1].verified = library.trials[2].verified = false;
    CHECK_THAT(describe(worth_of(library).value()), ContainsSubstring("does not pay"));
}
