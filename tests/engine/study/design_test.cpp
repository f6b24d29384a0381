#include "archive/csv.hpp"
#include "study/design/search.hpp"
#include "study/design/sobol_indices.hpp"
#include "support/catch.hpp"
#include "support/problems.hpp"
#include "support/scratch_folder.hpp"

#include <pinnate/design.hpp>
#include <pinnate/files.hpp>
#include <pinnate/project.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

using namespace pinnate;
using namespace pinnate::testing;
using std::numbers::e;
using std::numbers::pi;

namespace {

// last = a exp(-k), whatever c is. Its parameters and its field are in units of `unit`.
Problem decay(double unit = 1) {
    return problem_from(fmt::format(R"toml(fields = ["u"]
equations = ["u_t = -k/{0}*u"]
conditions = ["u = a at t = 0"]
[domain]
t = [0, 1]
[parameters]
a = {{ value = "2*{0}", range = ["1*{0}", "8*{0}"] }}
k = {{ value = "0.5*{0}", range = ["0.2*{0}", "2*{0}"], scale = "log" }}
c = 3
twice = "2*a"
[quantities]
last = "u at t = 1"
)toml",
                                    unit));
}

const SolveOptions by_solves{.library = "none", .iterations = 400, .threads = 1};

double best(const DesignStudy& study, const std::string& name, std::size_t row = 0) {
    return study.best.at(std::ranges::find(study.names, name) - study.names.begin()).at(row);
}

std::string all_remarks(const DesignStudy& study) {
    return fmt::format("{}", fmt::join(remarks(study), " "));
}

// Ishigami and Homma's function, with a = 7 and b = 0.1, sampled for its indices.
std::vector<Influence> ishigami_indices(std::size_t count, std::uint64_t seed) {
    std::vector<double> values;
    for (const std::vector<double>& point : design::paired_points(count, 3, seed)) {
        const auto x = [&](std::size_t axis) { return pi * (2 * point[axis] - 1); };
        values.push_back(std::sin(x(0)) * (1 + 0.1 * std::pow(x(2), 4)) + 7 * std::pow(std::sin(x(1)), 2));
    }
    return design::sobol_indices(values, 3);
}

} // namespace

TEST_CASE("Sobol's indices match Ishigami's closed form, and their intervals hold it", "[design]") {
    const double first = std::pow(1 + 0.1 * std::pow(pi, 4) / 5, 2) / 2;
    const double second = 49.0 / 8;
    const double joint = 0.01 * std::pow(pi, 8) * (1.0 / 18 - 1.0 / 50);
    const double variance = first + second + joint;
    const std::array first_order{first / variance, second / variance, 0.0};
    const std::array total{(first + joint) / variance, second / variance, joint / variance};
    const std::vector<Influence> found = ishigami_indices(20'480, 1);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        CHECK_THAT(found[axis].first_order.value, WithinAbs(first_order[axis], 0.01));
        CHECK_THAT(found[axis].total.value, WithinAbs(total[axis], 0.01));
        CHECK(found[axis].total.uncertainty < 0.05);
    }
    int held = 0;
    for (std::uint64_t seed = 1; seed <= 20; ++seed) {
        const std::vector<Influence> rough = ishigami_indices(1000, seed);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const auto& [derivative, alone, all] = rough[axis];
            held += std::abs(alone.value - first_order[axis]) <= alone.uncertainty ? 1 : 0;
            held += std::abs(all.value - total[axis]) <= all.uncertainty ? 1 : 0;
        }
    }
    CHECK(held >= 0.95 * 120);
}

TEST_CASE("sensitivity gives the moments, derivatives and indices of a product", "[design]") {
    const DesignStudy study = sensitivity(decay(),
                                          {.limits = {"last <= 2"},
                                           .scatter = {"a = normal(4, c/6)", "k=uniform(0.5, 1)", "c=loguniform(1, 9)"},
                                           .samples = 1280},
                                          by_solves)
                                  .study;
    const double mean = 2 * (std::exp(-0.5) - std::exp(-1));
    const double square = std::exp(-1) - std::exp(-2);
    const double variance = 16.25 * square - 16 * mean * mean;
    const QuantitySpread& last = study.spreads.at(0);
    CHECK_THAT(last.mean, WithinRel(4 * mean, 0.005));
    CHECK_THAT(last.deviation, WithinRel(std::sqrt(variance), 0.03));
    CHECK(std::ranges::is_sorted(last.quantiles));
    CHECK(last.quantiles[3] < 2); // the median, and so
    CHECK(share_meeting(study, study.limits.at(0)) > 0.5);
    CHECK_THAT(last.value, WithinRel(2 * std::exp(-0.5), 1e-3));
    CHECK_THAT(last.influences[0].derivative, WithinRel(std::exp(-0.5), 1e-3));
    CHECK_THAT(last.influences[1].derivative, WithinRel(-2 * std::exp(-0.5), 1e-3));
    CHECK_THAT(last.influences[0].first_order.value, WithinAbs(0.25 * mean * mean / variance, 0.04));
    CHECK_THAT(last.influences[1].total.value, WithinAbs(16.25 * (square - mean * mean) / variance, 0.04));
    CHECK_THAT(last.influences[2].total.value, WithinAbs(0, 1e-6));
    CHECK_THAT(study.parameter_deviations[2],
               WithinRel(std::sqrt(40 / std::log(9) - 64 / std::pow(std::log(9), 2)), 1e-9));
    CHECK(is_complete(study));
    CHECK_THAT(all_remarks(study), ContainsSubstring("1287 unchecked solves"));
}

TEST_CASE("a derivative at the end of a range is taken from inside it", "[design]") {
    const Problem problem = with_parameters(decay(), {{"a", 8}, {"k", 0.2}});
    const DesignStudy study = sensitivity(problem, {.samples = 1}, by_solves).study;
    CHECK_THAT(study.spreads.at(0).influences.at(1).derivative, WithinRel(-8 * std::exp(-0.2), 1e-3));
    CHECK(std::isnan(study.spreads[0].influences[0].total.value));
    CHECK_THAT(all_remarks(study), ContainsSubstring("need at least 32 samples"));
}

TEST_CASE("samples with no answer are counted, and withhold the indices", "[design]") {
    const DesignStudy study = sensitivity(decay(), {.scatter = {"k=normal(0.5, 0.5)"}, .samples = 96}, by_solves).study;
    const auto negative = std::ranges::count_if(study.samples[0], [](double k) { return k <= 0; });
    CHECK(negative > 10);
    CHECK(std::cmp_equal(study.effort.failures, negative));
    CHECK(std::isnan(study.spreads.at(0).influences.at(0).total.value));
    CHECK(study.spreads[0].quantiles.back() < 2);
    CHECK_FALSE(is_complete(study));
    CHECK_THAT(all_remarks(study),
               ContainsSubstring("must be above zero") && ContainsSubstring("outside the range of 'k'"));
    CHECK_THROWS_WITH(sensitivity(problem_from(R"toml(fields = ["u"]
                                      equations = ["u_t = 1"]
                                      conditions = ["u = 0 at t = 0"]
                                      domain = { t = [0, "T"] }
                                      parameters = { T = 1 }
                                      quantities = { last = "u at t = T" })toml"),
                                  {.scatter = {"T=uniform(-2, -1)"}, .samples = 8}, by_solves),
                      ContainsSubstring("No sample could be solved"));
}

TEST_CASE("the optimum is the same in any units, and meets its limit as checked", "[design]") {
    // a + e/k under a exp(-k) >= 1 is least at k = 1 and a = e.
    const double unit = GENERATE(1.0, 1e-7, 1e9);
    const DesignOutcome found = optimise(decay(unit),
                                         {.objectives = {{fmt::format("twice/2 + exp(1)*{}/k", unit * unit)}},
                                          .limits = {fmt::format("{} <= last", unit)}},
                                         by_solves);
    const DesignStudy& study = found.study;
    REQUIRE(is_verified(study));
    CHECK(study.request.over == std::vector<std::string>{"a", "k"});
    CHECK_THAT(study.best[study.objectives[0]][0] / unit, WithinRel(2 * e, 5e-4));
    CHECK_THAT(best(study, "k") / unit, WithinAbs(1, 0.02));
    CHECK(best(study, "last") >= unit);
    CHECK(best(study, "last") == found.run->assessment.quantities.at(0).value);
    CHECK(found.run->problem.settings == study.settings(study.best, 0));
    CHECK(study.effort.evaluations < 400);
}

TEST_CASE("several starts find the best of many maxima, and limits on parameters hold exactly", "[design]") {
    const DesignStudy waves =
        optimise(decay(), {.objectives = {{"last*sin(3*a)", true}}, .limits = {"a <= 7.9"}, .over = {"a"}}, by_solves)
            .study;
    CHECK_THAT(best(waves, "a"), WithinAbs(6.8231, 0.005)); // where tan(3a) = -3a

    const DesignStudy corner =
        optimise(decay(), {.objectives = {{"last", true}}, .limits = {"2 <= a + k <= 5", "k >= a/10"}}, by_solves)
            .study;
    REQUIRE(is_verified(corner));
    CHECK(corner.limits.size() == 3);
    CHECK(describe(corner, corner.limits[2]) == "k - a/10 >= 0");
    CHECK_THAT(best(corner, "a"), WithinRel(50.0 / 11, 1e-3));
    CHECK(best(corner, "a") + best(corner, "k") <= 5);

    const Problem held = with_parameters(decay(), {{"k", 1}});
    const DesignStudy end = optimise(held, {.objectives = {{"last"}}, .limits = {"a >= 8"}}, by_solves).study;
    CHECK(is_verified(end));
    CHECK_THAT(best(end, "last"), WithinRel(8 / e, 1e-3));
}

TEST_CASE("the search follows a curved valley, and an objective that spans many decades", "[design]") {
    // Rosenbrock's function on the unit disk, in x = a - 3 and y = k - 1.
    const DesignStudy valley =
        optimise(decay(),
                 {.objectives = {{"100*(k - 1 - (a - 3)^2)^2 + (4 - a)^2"}}, .limits = {"(a - 3)^2 + (k - 1)^2 <= 1"}},
                 by_solves)
            .study;
    CHECK_THAT(valley.best[valley.objectives[0]][0], WithinRel(0.045675, 2e-3));
    const DesignStudy steep =
        optimise(decay(), {.objectives = {{"exp(10*(last - 1)^2 + 8*(k - 1)^2)"}}}, by_solves).study;
    CHECK_THAT(steep.best[steep.objectives[0]][0], WithinRel(1, 2e-3));
}

TEST_CASE("an infeasible request names the limit, and how near it comes", "[design]") {
    const DesignStudy alone =
        optimise(decay(), {.objectives = {{"a"}}, .limits = {"k <= 1", "last >= 7"}}, by_solves).study;
    CHECK(headline(alone) == "no feasible design");
    CHECK_FALSE(is_complete(alone));
    CHECK_FALSE(alone.limits[0].nearest_alone);
    CHECK_THAT(alone.limits[1].nearest_alone.value(), WithinRel(8 * std::exp(-0.2), 1e-3));
    CHECK_THAT(all_remarks(alone), ContainsSubstring("meet last >= 7: the greatest in the ranges is 6.5"));

    const DesignStudy together =
        optimise(decay(), {.objectives = {{"a"}}, .limits = {"k >= 1.5", "last >= 3"}}, by_solves).study;
    CHECK_FALSE(is_feasible(together));
    CHECK_THAT(all_remarks(together), ContainsSubstring("Each of k >= 1.5 and last >= 3 can be met"));
}

TEST_CASE("a front follows its closed form from end to end", "[design]") {
    const DesignStudy study =
        optimise(decay(), {.objectives = {{"a"}, {"k", true}}, .limits = {"last >= 1"}}, by_solves).study;
    const std::size_t count = row_count(study.best);
    REQUIRE(count == 17);
    CHECK_THAT(best(study, "k"), WithinRel(0.2, 0.01));
    CHECK_THAT(best(study, "k", count - 1), WithinRel(2, 1e-3));
    for (std::size_t row = 0; row < count; ++row) {
        CHECK(study.meets_limits(study.best, row));
        CHECK_THAT(best(study, "a", row), WithinRel(std::exp(best(study, "k", row)), 2e-3));
        CHECK((row == 0 || best(study, "k", row) - best(study, "k", row - 1) < 0.2));
    }
    CHECK_THAT(headline(study), ContainsSubstring("unchecked"));

    // Any k is as good for the first objective.
    const DesignStudy agreed = optimise(decay(), {.objectives = {{"a"}, {"last"}}}, by_solves).study;
    CHECK(row_count(agreed.best) == 1);
    CHECK_THAT(best(agreed, "k"), WithinRel(2, 1e-3));
}

TEST_CASE("a correction moves the search to where the checked values meet the limit", "[design]") {
    const Problem problem = decay();
    const design::Plan plan(DesignKind::Optimum, problem,
                            {.objectives = {{"a"}}, .limits = {"last >= 2"}, .over = {"a"}}, by_solves);
    design::Evaluator evaluator(problem, plan, by_solves, 1, {}, {});
    design::Search search(evaluator);
    search.explore();
    const design::Aim aim{0, false, plan.study().limits};
    const design::Visit first = search.best(aim, 1).value();
    CHECK_THAT(first.row[0], WithinRel(2 * std::exp(0.5), 1e-3));
    const bool forget = GENERATE(false, true);
    search.correct(first, std::vector{1.5}, forget);
    CHECK_THAT(search.best(aim, 1).value().row[0], WithinRel(2.5 * std::exp(0.5), 1e-3));
}

TEST_CASE("a reduced basis answers where it can, and solves do the rest", "[design]") {
    // middle = P/(k + 1)
    const Problem problem = problem_from(R"toml(fields = ["u"]
        equations = ["-k*u_xx - u_yy = P*pi^2*sin(pi*x)*sin(pi*y)"]
        conditions = ["u = 0 on boundary"]
        domain = { x = [0, 1], y = [0, 1] }
        parameters = { k = { value = 2, range = [1, 4] }, P = 3 }
        quantities = { middle = "u at x = 0.5, y = 0.5" })toml");
    SolveOptions options{.tolerance = 1e-2, .iterations = 100, .threads = 1};
    options.library_in_memory =
        std::make_shared<Library>(pretrain(problem, {.tolerance = 1e-2, .threads = 1, .iterations = 3}));

    const DesignStudy least = optimise(problem, {.objectives = {{"k"}}, .limits = {"middle <= 0.75"}}, options).study;
    CHECK((is_verified(least) && least.effort.solves == 0 && least.effort.largest_estimate > 0));
    CHECK_THAT(best(least, "k"), WithinRel(3, 0.02));

    const DesignStudy beyond = sensitivity(problem, {.scatter = {"k=uniform(2.5, 4.5)"}, .samples = 12}, options).study;
    CHECK(
        std::cmp_equal(beyond.effort.solves, std::ranges::count_if(beyond.samples[0], [](double k) { return k > 4; })));
    CHECK(beyond.effort.solves > 0);

    const DesignStudy fixed = sensitivity(problem, {.scatter = {"P=normal(3, 0.1)"}, .samples = 1}, options).study;
    CHECK_THAT(fixed.spreads.at(0).influences.at(0).derivative, WithinRel(1.0 / 3, 0.02));
    CHECK_THAT(all_remarks(fixed), ContainsSubstring("'P' has no range"));
}

TEST_CASE("a request that cannot be read says what is wrong", "[design]") {
    const Problem problem = decay();
    const auto refuses = [&](const DesignRequest& request, const std::string& words) {
        const DesignKind kind = request.scatter.empty() ? DesignKind::Optimum : DesignKind::Sensitivity;
        CHECK_THROWS_WITH(start_design_study(kind, problem, request, {}), ContainsSubstring(words));
    };
    refuses({}, "one formula to minimise");
    refuses({.objectives = {{"lasst"}}}, "Did you mean 'last'?");
    refuses({.objectives = {{"u"}}}, "only parameters and [quantities]");
    refuses({.objectives = {{"c + k"}}, .over = {"a"}}, "no parameter that is varied");
    refuses({.objectives = {{"last <= 2"}}}, "In the objective 'last <= 2'");
    refuses({.objectives = {{"a"}}, .limits = {"last = 1"}}, "narrow band");
    refuses({.objectives = {{"a"}}, .limits = {"last < 1 and k < 1"}}, "In the limit");
    refuses({.objectives = {{"a"}}, .limits = {"c <= 4"}}, "no parameter that is varied");
    refuses({.objectives = {{"a"}}, .over = {"c"}}, "'c' has no range");
    refuses({.objectives = {{"a"}}, .over = {"a", "a"}}, "varied twice");
    refuses({.objectives = {{"a"}}, .over = {"twise"}}, "Did you mean 'twice'?");
    refuses({.objectives = {{"a"}}, .samples = 0}, "from 1 to 100,000");
    refuses({.scatter = {"a=gauss(1, 2)"}}, "Write NAME=normal(MEAN, STD)");
    refuses({.scatter = {"normal(1, 2)"}}, "Write NAME=normal(MEAN, STD)");
    refuses({.scatter = {"a=normal(1, 0)"}}, "above zero");
    refuses({.scatter = {"a=uniform(2, 1)"}}, "below the high one");
    refuses({.scatter = {"k=uniform(0, 1)"}}, "log scale");
    CHECK_THROWS_WITH(optimise(problem, {.objectives = {{"sqrt(-last)"}}, .samples = 2}, by_solves),
                      ContainsSubstring("no finite value"));
}

TEST_CASE("a study that is stopped keeps what it has, and claims no optimum", "[design]") {
    const std::stop_source stop;
    const auto stop_searching = [&](const DesignProgress& progress) {
        if (progress.activity == "searching") {
            stop.request_stop();
        }
    };
    const DesignOutcome found =
        optimise(decay(), {.objectives = {{"last"}}}, by_solves, stop_searching, stop.get_token());
    CHECK((found.study.stopped && !found.run && !is_complete(found.study) && !is_verified(found.study)));
    CHECK(best(found.study, "last") == std::ranges::min(found.study.samples[2]));
    CHECK(row_count(sensitivity(decay(), {}, by_solves, {}, stop.get_token()).study.samples) == 0);
}

TEST_CASE("sampled cases fill each range evenly, in its scale", "[design]") {
    const SweepCases cases = sampled_cases(decay(), 16, 5);
    std::set<int> along_k;
    std::set<std::pair<int, int>> squares;
    for (const std::vector<double>& row : cases.rows) {
        const double share = std::log10(row.at(1) / 0.2);
        along_k.insert(static_cast<int>(16 * share));
        squares.emplace(static_cast<int>(4 * (row[0] - 1) / 7), static_cast<int>(4 * share));
    }
    CHECK((along_k.size() == 16 && squares.size() == 16));
    CHECK(cases.rows != sampled_cases(decay(), 16, 6).rows);
    CHECK(sampled_cases(with_parameters(decay(), {{"a", 3}}), 2, 1).parameters == std::vector<std::string>{"k"});
    CHECK_THROWS_AS(sampled_cases(decay(), 0, 1), InputError);
}

TEST_CASE("design studies come back from a project, beside those of version 3", "[design]") {
    const ScratchFolder folder;
    const std::filesystem::path file = folder / "a.pinnate";
    std::filesystem::copy(PINNATE_SOURCE_DIR "/tests/samples/version-3-runs.pinnate", file);
    const Project old = load_project(file);
    CHECK(old.designs.empty());
    const std::array outcomes{
        optimise(decay(), {.objectives = {{"2*a"}}, .limits = {"last >= 9"}, .samples = 3}, by_solves),
        sensitivity(decay(), {.scatter = {"k=normal(0.5, 0.5)"}, .samples = 30}, by_solves)};
    for (const DesignOutcome& outcome : outcomes) {
        add_design_study(outcome, file);
        const DesignStudy kept = load_project(file).designs.back();
        CHECK(to_json(kept) == to_json(outcome.study));
        CHECK(to_csv(kept) == to_csv(outcome.study));
        CHECK(kept.request.objectives == outcome.study.request.objectives);
    }
    Project project = load_project(file);
    CHECK(project.runs.size() == old.runs.size() + 1);
    const CsvTable table = parse_csv(to_csv(project.designs[0]), "designs.csv");
    CHECK(table.headers == std::vector<std::string>{"a", "k", "last", "2*a", "design", "meets_limits", "verdict"});
    CHECK((table.columns[0].size() == 4 && table.columns[3][0] == 16 && table.columns[5][0] == 0));

    project.designs[1].names.pop_back();
    save_project(project, file);
    CHECK_THROWS_AS(load_project(file), InputError);
}
