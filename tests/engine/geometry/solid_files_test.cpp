#include "expression/calculus.hpp"
#include "geometry/body/meshed_shape.hpp"
#include "geometry/body/region_distance.hpp"
#include "geometry/import/part.hpp"
#include "geometry/import/stl_file.hpp"
#include "geometry/import/stl_part.hpp"
#include "geometry/vectors.hpp"
#include "problem/interval_evaluator.hpp"
#include "support/catch.hpp"
#include "support/problems.hpp"
#include "support/solid_files.hpp"

#include <numeric>

using namespace pinnate;
using namespace pinnate::testing;
using std::numbers::pi;

namespace {

struct PartProblem {
    std::string file;
    std::string bytes;
    std::string shape = "part";
    std::string rest; // the file goes on in [shapes]

    [[nodiscard]] Problem read() const {
        const std::string text = fmt::format(R"(fields = ["u"]
equations = ["laplacian(u) = u"]
conditions = ["u_n = 1 on boundary"]
[domain]
coordinates = ["x", "y", "z"]
shape = "{}"
[shapes]
part = {{ file = "{}" }}
{})",
                                             shape, file, rest);
        return read_problem({.name = "test.toml", .text = text, .files = {{file, bytes}}});
    }

    [[nodiscard]] std::string refusal() const {
        try {
            return "accepted " + read().title;
        } catch (const InputError& error) {
            return error.what();
        }
    }
};

// Each quantity is within its stated error of its truth, but for the rounding of a file, and that error is small.
void check_measures(PartProblem part, const std::vector<std::pair<std::string, double>>& truths) {
    constexpr double accuracy = 2e-4;
    constexpr double rounding = 5e-7;
    part.rest += "\n[quantities]\n";
    for (const auto& each : truths) {
        part.rest += fmt::format("q{} = \"{}\"\n", &each - truths.data(), each.first);
    }
    const std::vector<Measurement> found = measure_all(part.read(), ZeroSolution(), accuracy);
    for (std::size_t index = 0; index < truths.size(); ++index) {
        CAPTURE(truths[index].first, found[index].error);
        CHECK_THAT(found[index].value,
                   WithinAbs(truths[index].second, found[index].error + rounding * truths[index].second));
        CHECK(found[index].error < accuracy * std::abs(truths[index].second));
    }
}

Triangles both(Triangles one, const Triangles& other) {
    one.insert(one.end(), other.begin(), other.end());
    return one;
}

const std::string plain_tube = step_text({tube("tube", 1, 2, 0, 1)});
const std::string lagged_pipe = step_text({tube("copper", 1, 2, 0, 1), tube("foam 2", 2, 3, 0, 1)});
const Triangles unit_cube = block({0, 0, 0}, {1, 1, 1});

} // namespace

TEST_CASE("a STEP part has its curved faces, and a point picks one") {
    // A cone, a ball's band and a fillet that is tangent to the top.
    const double low = std::sqrt(16 - 1.0);
    const std::string text = step_text({{"", {{1, -1}, {low, -1, {{0, 0}}}, {4, 0, {{3, 0}}}, {3, 1}, {2, 1}}}});
    check_measures({"part.STEP", text, "part",
                    "[boundaries]\ncone = { near = [0, 1.4, 0] }\nband = { near = [0, 4, -0.5] }\n"
                    "fillet = { near = [4, 0, 1] }\nflats = { near = [[2.5, 0, 1], [0, 2, -2]] }"},
                   {{"integral(1) on cone", 3 * pi * std::sqrt(5)},
                    {"integral(1) on band", 8 * pi},
                    {"integral(1) on fillet", pi * (3 * pi + 2)},
                    {"integral(1) on flats", 19 * pi},
                    {"integral(normal[3]) on fillet", 7 * pi},
                    {"integral(1)", pi * (47.0 / 3 + 9 + 1.5 * pi + 2.0 / 3 - 14.0 / 3)}});
}

TEST_CASE("a file's solid knows its inside, and gives points and normals on its faces") {
    const Problem problem =
        PartProblem{"part.stp", plain_tube, "part", "[boundaries]\nbore = { near = [0, 1, 0.5] }"}.read();
    const Domain domain(problem);
    CHECK(domain.box()[2] == Interval{0, 1});
    Random random(1);
    for (int trial = 0; trial < 300; ++trial) {
        const Vector3 point{uniform(random, -2, 2), uniform(random, -2, 2), uniform(random)};
        const double radius = std::hypot(point[0], point[1]);
        CHECK(domain.contains(point) == (radius > 1 && radius < 2));
        if (radius > 0.5) {
            CHECK_THAT(domain.signed_distance(point),
                       WithinAbs(std::max({1 - radius, radius - 2, -point[2], point[2] - 1}), 1e-4));
        }
        CHECK(domain.contains(Vector3{2 * point[0] / radius, 2 * point[1] / radius, point[2]}));
    }
    const Place bore{.surface = Place::Surface::Shape, .shape = "bore"};
    const Points points = domain.sample(bore, 2000, random);
    CHECK_THAT(std::reduce(points.weights.begin(), points.weights.end()), WithinRel(2 * pi, 0.02));
    double worst = 0;
    for (std::size_t i = 0; i < points.size(); ++i) {
        worst = std::max(worst, std::hypot(points.coordinates[0][i] + points.normals[0][i],
                                           points.coordinates[1][i] + points.normals[1][i], points.normals[2][i]));
    }
    CHECK(worst < 1e-3);
    CHECK(std::ranges::count(domain.on_place(bore, points), false) < 3);
    CHECK(std::ranges::count(domain.on_place({.surface = Place::Surface::Boundary, .excluded = {bore}}, points), true) <
          3);
}

TEST_CASE("integrals over a file's solid follow cuts and jumps") {
    check_measures({"part.step", plain_tube}, {{"integral(z) at z = 1", 3 * pi},
                                               {"integral(1) at z = 0.3", 3 * pi},
                                               {"integral(x^2)", 15 * pi / 4},
                                               {"integral(if(z > 0.98, 1, 0))", 0.06 * pi},
                                               {"integral(1) on boundary where z > 0.75", 4.5 * pi}});
}

TEST_CASE("a STEP file's unit is known, and its numbers are kept unless the problem has units") {
    const std::string text = step_text({tube("tube", 1, 2, 0, 1)}, true);
    const auto own = import_part({.name = "part.step", .bytes = text});
    CHECK_THAT(own->stated_unit.value_or(0), WithinRel(0.0254, 1e-12));
    CHECK_THAT(own->whole.solid->bounds[2].high, WithinRel(1, 1e-12));
    const auto metric = import_part({.name = "part.step", .bytes = text, .in_metres = true});
    CHECK_THAT(metric->whole.solid->bounds[2].high, WithinRel(0.0254, 1e-12));
}

TEST_CASE("a STEP file's bodies are regions") {
    check_measures({"part.step", lagged_pipe}, {{"integral(inside(copper))", 3 * pi},
                                                {"integral(inside(foam_2))", 5 * pi},
                                                {"integral(1) on boundary", 24 * pi},
                                                {"integral(inside(copper)) on boundary", 8 * pi}});
    check_measures({"part.step", lagged_pipe, "foam_2"}, {{"integral(1)", 5 * pi}});
}

TEST_CASE("where bodies overlap, the smaller has what they share") {
    const PartProblem part{"part.step", step_text({tube("wide", 1, 3, 0, 1), tube("narrow", 2, 2.5, 0.5, 1.5)})};
    CHECK_THAT(fmt::format("{}", fmt::join(part.read().notes, " ")), ContainsSubstring("'narrow' and 'wide' overlap"));
    check_measures(part, {{"integral(inside(narrow))", 2.25 * pi}, {"integral(inside(wide))", 6.875 * pi}});
}

TEST_CASE("the distance to a region has the slopes and the bounds of its values") {
    const Problem problem = PartProblem{"part.step", lagged_pipe}.read();
    const Expr inside = parse_formula(problem, GENERATE("inside(copper)", "inside(foam_2)"));
    const Expr level = find_all({&inside, 1}, Op::Lookup).at(0);
    Random random(2);
    for (int trial = 0; trial < 50; ++trial) {
        const double angle = uniform(random, 0, 2 * pi);
        const double radius = 2 + uniform(random, -0.005, 0.005);
        const Vector3 point{radius * std::cos(angle), radius * std::sin(angle), 0.5};
        const double value = level->table->at(point);
        CHECK_THAT(std::abs(value), WithinAbs(std::abs(radius - 2), 2e-5));
        CHECK_THAT(level->table->at(point, {0}),
                   WithinAbs((level->table->at(step(point, 1e-5, {1, 0, 0})) - value) / 1e-5, 1e-3));
        const double reach = std::pow(10, uniform(random, -4, 0));
        const Interval range =
            IntervalEvaluator(level, {}).over({{point[0], point[0] + reach}, {point[1] - reach, point[1]}, {0.5, 0.5}});
        CHECK((range.low <= value && value <= range.high));
    }
}

TEST_CASE("a file's solid combines with typed shapes") {
    check_measures({"part.step", plain_tube, "part - notch", "notch = \"cuboid(0, 0, 0.5, 3, 3, 1)\""},
                   {{"integral(1)", 3 * pi * 7 / 8}, {"integral(1) on notch", 0.75 * pi + 1}});
    check_measures(
        {"part.stl", stl_bytes(block({0, 0, 0}, {1, 1, 0.1})), "part + pin",
         "pin = \"cylinder(0.5, 0.5, 0.1, 0.5, 0.5, 1, 0.25)\"\n[boundaries]\ntop = { near = [0.1, 0.1, 0.2] }"},
        {{"integral(1)", 0.1 + 0.9 * pi / 16}, {"integral(1) on top", 1 - pi / 16}});
}

TEST_CASE("a file's solid may be a region of a typed shape") {
    check_measures({"part.step", plain_tube, "cuboid(0, -3, -1, 3, 3, 2)"}, {{"integral(inside(part))", 1.5 * pi}});
}

TEST_CASE("a point picks one connected face of a typed solid") {
    const Problem problem = problem_from(R"toml(fields = ["u"]
equations = ["laplacian(u) = 0"]
conditions = ["u = 1 on tip", "u = 0 elsewhere"]
[domain]
x = [0, 4]
y = [0, 1]
z = [0, 2]
shape = "box - cuboid(1, 0, 1, 2, 1, 2)"
[boundaries]
tip = { near = [3, 0.5, 2.1] }
[quantities]
area = "integral(1) on tip")toml");
    CHECK_THAT(measure_all(problem, ZeroSolution(), 1e-4).at(0).value, WithinRel(2, 1e-4));
}

TEST_CASE("a point that is as near to two faces of a solid is refused") {
    CHECK_THAT((PartProblem{"part.step", plain_tube, "part", "[boundaries]\nrim = { near = [3, 0, 2] }"}.refusal()),
               ContainsSubstring("equally near two faces"));
}

TEST_CASE("a STEP file that gives no whole solid is refused with the place") {
    const auto refusal = [](const std::string& text) { return PartProblem{"part.step", text}.refusal(); };
    const auto with = [](std::string text, const std::string& old, const std::string& fresh) {
        return text.replace(text.find(old), old.size(), fresh);
    };
    CHECK_THAT(refusal("Point(1) = {0, 0, 0};"), ContainsSubstring("no STEP file"));
    CHECK_THAT(refusal(plain_tube.substr(0, 1000)), ContainsSubstring("cut short"));
    CHECK_THAT(refusal(with(plain_tube, "#2 = VERTEX_POINT(", "#2 = VERTEX_POINT)")), ContainsSubstring("part.step:9"));
    const std::size_t shell = plain_tube.find("CLOSED_SHELL('',(") + 17;
    const std::string open = std::string(plain_tube).erase(shell, plain_tube.find(',', shell) + 1 - shell);
    CHECK_THAT(refusal(open), ContainsSubstring("not closed") && ContainsSubstring(", 0, 0)"));
    CHECK_THAT(refusal(StepWriter({tube("tube", 1, 2, 0, 1)}, false).with_part_in("other.step").text()),
               ContainsSubstring("'other.step', which is not opened"));
    std::string many;
    for (int face = 0; face < 3001; ++face) {
        many += "ADVANCED_FACE\n";
    }
    CHECK_THAT(refusal(with(plain_tube, "DATA;", many)), ContainsSubstring("the limit is 3000"));
}

TEST_CASE("an STL file's facets are one face where they turn slightly") {
    const bool is_text = GENERATE(true, false);
    const auto side_area = [&](int sides, int picked) {
        const Triangles triangles = regular_prism(sides, 2);
        check_measures({"part.STL", is_text ? stl_text(triangles) : stl_bytes(triangles), "part",
                        "[boundaries]\nside = { near = [1, 0.1, 1] }"},
                       {{"integral(1) on side", picked * 4 * std::sin(pi / sides)},
                        {"integral(1)", sides * std::sin(2 * pi / sides)}});
    };
    side_area(12, 12);
    side_area(8, 1);
}

TEST_CASE("an STL file is read however it was saved") {
    const std::string clean = stl_text(unit_cube);
    const auto changed = [&](char old, const std::string& fresh) {
        std::string text;
        std::ranges::for_each(clean, [&](char letter) { text += letter == old ? fresh : std::string(1, letter); });
        return text;
    };
    std::string capitals = clean;
    std::string wide = "\xFF\xFE";
    for (char& letter : capitals) {
        wide += {letter, '\0'};
        letter = static_cast<char>(std::toupper(letter));
    }
    std::string uncounted = stl_bytes(unit_cube);
    uncounted[80] = 0;
    for (const std::string& bytes :
         {clean, changed('\n', "\r\n"), changed('\n', "\r"), changed('.', ","), capitals, wide, "\xEF\xBB\xBF" + clean,
          stl_bytes(unit_cube), stl_bytes(unit_cube) + "\n", uncounted}) {
        CAPTURE(bytes.substr(0, 120));
        CHECK(parse_stl({.name = "part.stl", .bytes = bytes}) == unit_cube);
    }
}

TEST_CASE("an STL surface may be turned any way, and may have voids and several bodies") {
    Triangles triangles = both(both(block({-1, -1, -1}, {2, 2, 2}), unit_cube), block({3, 0, 0}, {4, 1, 2}));
    for (std::size_t index = 0; index < triangles.size(); index += 3) {
        std::swap(triangles[index][0], triangles[index][1]);
    }
    triangles[1][0][2] += 2e-7;
    triangles.push_back({triangles[0][0], triangles[0][0], triangles[0][1]});
    const std::string bytes = stl_bytes(triangles);
    CHECK(unmeshed_stl({.name = "part.stl", .bytes = bytes}).part.polyhedron.faces.size() == 18);
    check_measures({"part.stl", bytes}, {{"integral(1)", 28}, {"integral(x*normal[1]) on boundary", 28}});
}

TEST_CASE("an STL file that bounds no solid is refused with the place") {
    const auto refusal = [](const std::string& bytes) { return PartProblem{"part.stl", bytes}.refusal(); };
    const auto beside = [&](const Triangles& other) { return refusal(stl_bytes(both(unit_cube, other))); };
    CHECK_THAT(refusal(stl_bytes({unit_cube.begin() + 1, unit_cube.end()})),
               ContainsSubstring("not closed") && ContainsSubstring("(0, 0, 0)"));
    CHECK_THAT(beside(block({1, 1, 0}, {2, 2, 1})),
               ContainsSubstring("More than two") && ContainsSubstring("(1, 1, 0)"));
    CHECK_THAT(beside(block({0.3, 0.4, 0.5}, {2, 2, 2})), ContainsSubstring("crosses itself at"));
    CHECK_THAT(beside(block({1, 0.6, 0.1}, {2, 0.9, 0.3})),
               ContainsSubstring("without being joined") && ContainsSubstring("(1, "));
    std::string text = stl_text(unit_cube);
    CHECK_THAT(refusal(text.substr(0, text.find("endloop"))), ContainsSubstring("ends where 'endloop'"));
    CHECK_THAT(refusal(text.replace(text.find("0.0"), 3, "nan")), ContainsSubstring("part.stl:4"));
    CHECK_THAT(refusal(stl_bytes(unit_cube).substr(0, 400)), ContainsSubstring("counts 12 triangles"));
    CHECK_THAT(refusal(stl_bytes(Triangles(most_stl_triangles + 1))), ContainsSubstring("limited to 200000"));
    CHECK_THAT(refusal(""), ContainsSubstring("no STL file"));
}

TEST_CASE("a mesh of tetrahedra is a solid, with its groups") {
    check_measures({"part.msh", msh_row(4, 1)},
                   {{"integral(inside(near_half))", 2}, {"integral(x) on end", 4}, {"integral(1) where x > 2.7", 1.3}});
    check_measures({"part.msh", msh_row(4, 1), "part - cylinder(1, 0.5, 0, 1, 0.5, 1, 0.25)"},
                   {{"integral(inside(near_half))", 2 - pi / 16}, {"integral(1) on start", 1}});
}

TEST_CASE("a mesh of second order keeps its curved cells") {
    const std::string text = msh_row(2, 2, [](Position point) {
        point[2] += 0.1 * point[0] * point[0];
        return point;
    });
    check_measures({"part.msh", text}, {{"integral(z)", 1 + 0.8 / 3}});
    CHECK_THAT((PartProblem{"part.msh", text, "part - ball(1, 0.5, 0.5, 0.2)"}.refusal()),
               ContainsSubstring("curved cells can only be used whole"));
}

TEST_CASE("a mesh whose cells are flat or overlap is refused with the element") {
    const auto refusal = [](double last) {
        return PartProblem{"part.msh", msh_row(2, 1,
                                               [last](Position point) {
                                                   point[0] = point[0] == 2 ? last : point[0];
                                                   return point;
                                               })}
            .refusal();
    };
    CHECK_THAT(refusal(1), ContainsSubstring("Element 9, at (1, 0, 0), has no volume"));
    CHECK_THAT(refusal(0.5), ContainsSubstring("overlaps element"));
}
