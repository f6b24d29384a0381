#include "geometry/domain.hpp"
#include "support/observations.hpp"
#include "support/scratch_folder.hpp"

#include <pinnate/export.hpp>
#include <pinnate/library.hpp>
#include <pinnate/project.hpp>

#include <numbers>

using namespace pinnate;
using namespace pinnate::testing;

namespace {

Run fit(const Problem& problem, const std::shared_ptr<const Library>& library = {}, double tolerance = 1e-3) {
    return solve(
        problem,
        {.library = "none", .tolerance = tolerance, .iterations = 20'000, .threads = 1, .library_in_memory = library});
}

std::string choice(const Run& run, const std::string& name) {
    const auto found = std::ranges::find(run.choices, name, &Choice::name);
    return found == run.choices.end() ? "" : found->value;
}

// The rise in a fin that is held at 100 at its root, and insulated at its tip.
double fin_rise(double x, double length, double m) {
    return 100 * std::cosh(m * (length - x)) / std::cosh(m * length);
}

std::string fin(const std::string& unknowns) {
    return "fields = ['T']\nequations = ['T_xx = m^2*T']\nconditions = ['T = 100 at x = 0', 'T_x = 0 at x = L']\n"
           "[domain]\nx = [0, 'L']\n" +
           unknowns;
}

std::string fin_readings(double reach, double length, double m, double noise, int seed = 1) {
    return "x,T\n" + readings(30, reach, [=](double x) { return fin_rise(x, length, m); }, noise, seed);
}

// The same fin with a width, which makes it a part.
std::string plate(const std::string& rest) {
    return "fields = ['T']\nequations = ['laplacian(T) = m^2*T']\n"
           "conditions = ['T = 100*P at x = 0', 'T_n = 0 elsewhere']\n[domain]\nx = [0, 'L']\ny = [0, 0.5]\n" +
           rest;
}

std::shared_ptr<const Library> plate_library() {
    return std::make_shared<const Library>(pretrain(
        read_problem({.name = "plate.toml",
                      .text = plate("[parameters]\nL = { value = 1, range = [0.8, 1.6] }\n"
                                    "m = { value = 1, range = [0.5, 2] }\nP = { value = 1, range = [0.5, 3] }")}),
        {.tolerance = 5e-3, .threads = 1, .trials = 0}));
}

// Of two experiments, with P = 1 and 2.
std::string plate_readings(double length, double m) {
    std::string rows = "P,y,x,T\n";
    for (const int power : {1, 2}) {
        rows += readings(
            20, 0.77, [=](double x) { return power * fin_rise(x, length, m); }, 0.02, power,
            fmt::format("{},0.2,", power));
    }
    return rows;
}

} // namespace

TEST_CASE("the end of a range is found in any unit, with observations beyond the guess") {
    for (const double unit : {1e-3, 1.0, 1e3}) {
        const Problem problem =
            with_data(fin(fmt::format("[unknowns]\nL = {{ guess = {} }}\nm = {{ guess = {}, range = [0, {}] }}",
                                      0.71 * unit, 3 / unit, 5 / unit)) +
                          "\n[quantities]\ntip = 'T at x = L'",
                      fin_readings(unit, 1.2 * unit, 1.5 / unit, 0.05));
        CHECK(problem.observations.front().values.size() == 30);
        const Run run = fit(problem);
        check_verdict(run, Verdict::Verified);
        check_near(run.unknowns[0], 1.2 * unit, 0.01);
        check_near(run.unknowns[1], 1.5 / unit, 0.01);
        const QuantityResult& tip = run.assessment.quantities.at(0);
        CHECK(std::abs(tip.value - fin_rise(1.2, 1.2, 1.5)) < tip.error.value());
    }
}

TEST_CASE("a size's deviation matches its scatter over noisy repeats") {
    constexpr int repeats = 16;
    double square = 0;
    for (int seed = 1; seed <= repeats; ++seed) {
        const UnknownResult length = fit(with_data(fin("[parameters]\nm = 1.5\n[unknowns]\nL = { guess = 2 }"),
                                                   fin_readings(1, 1.2, 1.5, 0.5, seed)))
                                         .unknowns[0];
        square += std::pow((length.value - 1.2) / length.deviation.value(), 2) / repeats;
    }
    CHECK(square > 0.4);
    CHECK(square < 2);
}

TEST_CASE("a length of which the data give only a bound is not determined") {
    for (const double noise : {0.0, 0.3}) {
        for (int seed = 1; seed <= (noise > 0 ? 8 : 1); ++seed) {
            CAPTURE(noise, seed);
            const Run run = fit(with_data(fin("[parameters]\nm = 3\n[unknowns]\nL = { guess = 1.3 }"),
                                          fin_readings(1, 9, 3, noise, seed)));
            CHECK(run.assessment.verdict != Verdict::Verified);
            CHECK(!run.unknowns[0].deviation);
        }
    }
}

TEST_CASE("a hole whose effect is within three deviations of the noise is not reported") {
    // In a flow of heat along x, it adds a^2 x/r^2. Alternating misses stand in for the noise.
    const auto run_with = [](double deviations) {
        constexpr int count = 16;
        constexpr double noise = 1e-3;
        const double square = deviations * noise * 0.5 / std::sqrt(count / 2.0);
        std::string rows = "x,y,T\n";
        for (int row = 0; row < count; ++row) {
            const double angle = 2 * std::numbers::pi * row / count;
            rows += fmt::format("{},{},{}\n", 0.5 * std::cos(angle), 0.5 * std::sin(angle),
                                (0.5 + square / 0.5) * std::cos(angle) + (row % 2 == 0 ? noise : -noise));
        }
        return fit(with_data("fields = ['T']\nequations = ['laplacian(T) = 0']\nconditions = ['T_n = 0 on hole', "
                             "'T = x*(1 + a^2/(x^2 + y^2)) on box']\n[domain]\nx = [-1, 1]\ny = [-1, 1]\n"
                             "shape = 'box - hole'\n[shapes]\nhole = 'disk(0, 0, a)'\n[unknowns]\na = { guess = 0.05 }",
                             rows, "std = { T = 1e-3 }"),
                   {}, 1e-4);
    };
    check_verdict(run_with(2.5), Verdict::Inaccurate, "do not determine a");
    const Run clear = run_with(8);
    check_verdict(clear, Verdict::Verified);
    check_near(clear.unknowns[0], std::sqrt(4e-3 / std::sqrt(8.0)), 0.1);
}

TEST_CASE("sizes of which the data fix only the sum are not told apart by their meshes") {
    const Run run =
        fit(with_data(plate("[parameters]\nP = 1\nm = 1.5\nL = 'a + b'\n[unknowns]\na = { guess = 0.7 }\n"
                            "b = { guess = 0.2 }"),
                      "y,x,T\n" + readings(30, 0.8, [](double x) { return fin_rise(x, 1.2, 1.5); }, 0, 1, "0.2,")));
    check_verdict(run, Verdict::Inaccurate, "cannot tell a and b apart");
    CHECK(std::abs(run.unknowns[0].value + run.unknowns[1].value - 1.2) < 1e-3);
}

TEST_CASE("a hole is found, and a stored run is evaluated on its shape") {
    Random random(1);
    std::string rows = "x,y,T\n";
    for (int x = 5; x < 100; x += 9) {
        for (int y = 4; y < 100; y += 9) {
            if (const double distance = std::hypot(x - 47, y - 52); distance > 12) {
                rows += fmt::format("{},{},{}\n", x, y, 100 * std::log(distance / 12) + 0.3 * gaussian(random));
            }
        }
    }
    const Run run = fit(with_data("fields = ['T']\nequations = ['laplacian(T) = 0']\nconditions = ['T = 0 on hole', "
                                  "'T = 50*log(((x - 47)^2 + (y - 52)^2)/144) on box']\n[domain]\nx = [0, 100]\n"
                                  "y = [0, 100]\nshape = 'box - hole'\n[shapes]\nhole = 'disk(c, 52, a)'\n[unknowns]\n"
                                  "c = { guess = 55.5 }\na = { guess = 18 }",
                                  rows));
    check_verdict(run, Verdict::Verified);
    check_near(run.unknowns[0], 47, 0.002);
    check_near(run.unknowns[1], 12, 0.003);

    const ScratchFolder folder;
    save_project({.problem = run.problem, .runs = {run}}, folder / "hole.pinnate");
    const Run stored = load_project(folder / "hole.pinnate").runs.at(0);
    const Problem solved = solved_problem(stored);
    CHECK(Domain(solved).contains(std::array{65.0, 52.0}));
    CHECK(!Domain(solved).contains(std::array{36.0, 52.0}));
    const Columns values = field_values(solved, *stored.model, {.coordinates = {{65}, {52}}});
    CHECK(std::abs(values[0][0] - 100 * std::log(1.5)) < 0.5);
}

TEST_CASE("the depth of a layer and the place of a load are found") {
    const std::string line = "fields = ['u']\n[domain]\nx = [0, 1]\n[unknowns]\nd = { guess = 0.7 }\n";
    const auto layered = [](double x) { return (std::min(x, 0.3) + std::max(x - 0.3, 0.0) / 5) / 0.44; };
    const Run layer = fit(with_data("equations = ['diff(if(x < d, 1, 5)*u_x, x) = 0']\n"
                                    "conditions = ['u = 0 at x = 0', 'u = 1 at x = 1']\n" +
                                        line,
                                    "x,u\n" + readings(30, 0.99, layered, 0.002)));
    check_verdict(layer, Verdict::Verified);
    check_near(layer.unknowns[0], 0.3, 0.01);

    const auto loaded = [](double x) { return 5 * std::min(0.7 * x, 0.3 * (1 - x)); };
    const Run load = fit(with_data("equations = ['-u_xx = q*delta(x - d)']\nconditions = ['u = 0 on boundary']\n" +
                                       line + "q = { guess = 1 }",
                                   "x,u\n" + readings(30, 0.99, loaded, 0.002)));
    check_verdict(load, Verdict::Verified);
    check_near(load.unknowns[0], 0.3, 0.01);
    check_near(load.unknowns[1], 5, 0.01);
}

TEST_CASE("sensors move with a size that scales their positions, and are never guessed to") {
    const std::string text = fin("[parameters]\nm = 1.5\n[unknowns]\nL = { guess = 2 }");
    const std::string shares = "x,T\n" + readings(20, 1, [](double s) { return fin_rise(1.2 * s, 1.2, 1.5); }, 0.05);
    const Run run = fit(with_data(text, shares, "columns = { x = { scale = 'L' } }"));
    check_verdict(run, Verdict::Verified);
    check_near(run.unknowns[0], 1.2, 0.002);
    CHECK(run.fit.sensors.at(0).misfit < 0.1);
    CHECK_THROWS_WITH(with_data(text, shares, "columns = { x = { scale = 2 } }"),
                      ContainsSubstring("lies on a face that the unknown 'L' moves"));
}

TEST_CASE("observations outside the shape that was found are an objection") {
    const Run run = fit(with_data(fin("[parameters]\nm = 1.5\n[unknowns]\nL = { guess = 2 }"),
                                  fin_readings(1, 1.2, 1.5, 0.05) + fmt::format("1.5,{}\n", fin_rise(1.2, 1.2, 1.5))));
    check_verdict(run, Verdict::Inaccurate, "outside the shape that was found: 1 in all, the first at x = 1.5");
}

TEST_CASE("a size is refused where it cannot be found") {
    const std::string rows = fin_readings(1, 1.2, 1.5, 0);
    const std::string length = "[unknowns]\nL = { guess = 2 }\n";
    CHECK_THROWS_WITH(with_data(fin(length + "m = { guess = 1, of = ['x'] }"), rows),
                      ContainsSubstring("not beside an unknown function"));
    CHECK_THROWS_WITH(with_data("fields = ['T']\nequations = ['T_xx = T']\nconditions = ['T_x = 0 at x = L']\n"
                                "[domain]\nx = [0, 'L']\n" +
                                    length,
                                rows),
                      ContainsSubstring("has all its conditions"));
    const std::string text = fin("[parameters]\nm = 1.5\n" + length);
    CHECK_THROWS_WITH(with_data(text, rows, "std = { T = 'L' }"), ContainsSubstring("stays fixed during a fit"));
    CHECK_THROWS_WITH(solve(with_data(text, rows), {.strategy = "solver-data"}), ContainsSubstring("'L' is a size"));
}

TEST_CASE("a fit of a size that is stopped at once gives an unverified run") {
    const std::stop_source source;
    source.request_stop();
    const Run run =
        solve(with_data(fin("[parameters]\nm = 1.5\n[unknowns]\nL = { guess = 2 }"), fin_readings(1, 1.2, 1.5, 0)),
              {.library = "none", .threads = 1}, {}, source.get_token());
    CHECK(run.ending == Ending::Stopped);
    CHECK(run.assessment.verdict != Verdict::Verified);
}

TEST_CASE("a library is the forward model of a fit, as far as it can be trusted") {
    const std::shared_ptr<const Library> library = plate_library();
    const std::string text = plate("[parameters]\nP = 1.5\n[unknowns]\nL = { guess = 0.9 }\n"
                                   "m = { guess = 30, range = [0.1, 50] }");
    const Problem inside = with_data(text, plate_readings(1.2, 1.5));
    const Run run = fit(inside, library, 5e-3);
    check_verdict(run, Verdict::Verified);
    CHECK(run.strategy == "reduced-basis");
    CHECK(run.library == library->name);
    CHECK(run.membership == "inside");
    check_near(run.unknowns[0], 1.2, 0.005);
    check_near(run.unknowns[1], 1.5, 0.005);
    const Columns own = field_values(inside, *run.model, {.coordinates = {{0.5}, {0.2}}});
    CHECK(std::abs(own[0][0] - 1.5 * fin_rise(0.5, 1.2, 1.5)) < 0.1);

    const Run beyond = fit(with_data(text, plate_readings(1.2, 2.3)), library, 5e-3);
    check_verdict(beyond, Verdict::Verified);
    CHECK(beyond.strategy == "fine-tune");
    CHECK_THAT(choice(beyond, "carried on without the library"), ContainsSubstring("on the edge of its range"));
    check_near(beyond.unknowns[0], 1.2, 0.02);
    check_near(beyond.unknowns[1], 2.3, 0.005);

    const Run mirrored =
        fit(with_data(plate("[parameters]\nP = 1\nL = 1.2\n[unknowns]\nm = { guess = 1 }"), plate_readings(1.2, 1.5)),
            library, 5e-3);
    CHECK(mirrored.strategy == "reduced-basis");
    check_verdict(mirrored, Verdict::Inaccurate, "matched as well with m = -1.5");

    const Run finer =
        solve(with_data(plate("[parameters]\nP = 1\nm = 1.5\n[unknowns]\nL = { guess = 1 }"), plate_readings(1.2, 1.5)),
              {.tolerance = 1e-6, .iterations = 20'000, .check = false, .threads = 1, .library_in_memory = library});
    CHECK_THAT(choice(finer, "carried on without the library"), ContainsSubstring("expects an error"));
    check_near(finer.unknowns[0], 1.2, 0.005);
}
