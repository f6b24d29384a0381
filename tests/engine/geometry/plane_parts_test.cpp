#include "geometry/mesh/mesher.hpp"
#include "support/catch.hpp"
#include "support/plane_files.hpp"
#include "support/problems.hpp"

#include <pinnate/parts.hpp>

#include <numeric>

using namespace pinnate;
using namespace pinnate::testing;

namespace {

constexpr double pi = std::numbers::pi;

double measure_of(const Problem& problem, const Place& place) {
    const std::vector<double> weights = Domain(problem).quadrature(place, 20'000).weights;
    return std::reduce(weights.begin(), weights.end());
}

double length_on(const Problem& problem, const std::string& side) {
    return measure_of(problem, {.surface = Place::Surface::Shape, .shape = side});
}

Problem drawn(const std::string& entities, const std::string& more = "", const std::string& shape = "p") {
    return read_problem(on_part("p.dxf", drawing_of(entities), more, shape));
}

double area_of_drawing(const std::string& entities, const std::string& blocks = "") {
    return measure_of(read_problem(on_part("p.DXF", drawing_of(entities, blocks))), {});
}

std::vector<double> quantities_of(const Problem& problem) {
    return quantity_values(problem, ZeroSolution());
}

const std::string plate = dxf_rectangle(0, 0, 10, 4);

} // namespace

TEST_CASE("Each curve of a drawing bounds its true area") {
    const std::string base = dxf_line(-1, 0, 1, 0);
    const auto [entities, area, accuracy] = GENERATE_COPY(table<std::string, double, double>({
        {base + "0 ARC 40 1 50 0 51 180 ", pi / 2, 1e-9},
        {dxf_line(0, -1, 0, 1) + "0 ARC 40 1 50 270 51 90 ", pi / 2, 1e-9},
        {plate + dxf_circle(3, 2, 1) + dxf_circle(3, 2, 0.5), 40 - 0.75 * pi, 1e-9},
        {"0 LWPOLYLINE 70 1 10 0 20 0 10 4 20 0 42 1 10 4 20 2 10 0 20 2 42 -1 ", 8, 1e-9},
        {"0 LWPOLYLINE 70 1 10 1 20 0 42 2.414213562373095 10 0 20 -1 10 0 20 0 ", 0.75 * pi, 1e-9},
        {"0 POLYLINE 70 1 0 VERTEX 10 0 20 0 0 VERTEX 10 3 20 0 0 VERTEX 10 0 20 4 0 SEQEND ", 6, 1e-9},
        {"0 ELLIPSE 10 5 20 5 11 0 21 3 40 0.5 ", 4.5 * pi, 1e-9},
        {"0 ELLIPSE 11 3 21 4 40 0.2 ", 5 * pi, 1e-5},
        {base + "0 ELLIPSE 11 1 21 0 40 0.5 41 0 42 3.141592653589793 ", pi / 4, 1e-5},
        {base + "0 SPLINE 71 2 40 0 40 0 40 0 40 1 40 1 40 1 10 -1 20 0 10 0 20 2 10 1 20 0 ", 4.0 / 3, 1e-5},
        // A quarter circle, by its weights.
        {dxf_line(0, 0, 1, 0) + dxf_line(0, 0, 0, 1) +
             "0 SPLINE 71 2 40 0 40 0 40 0 40 1 40 1 40 1 41 1 41 0.7071067811865476 41 1 10 1 20 0 10 1 20 1 10 0 20 "
             "1 ",
         pi / 4, 1e-8},
        // With corners at its knots.
        {"0 SPLINE 71 1 40 0 40 0 40 1 40 2 40 3 40 3 10 0 20 0 10 2 20 0 10 0 20 3 10 0 20 0 ", 3, 1e-9},
    }));
    CAPTURE(entities);
    CHECK_THAT(area_of_drawing(entities), WithinRel(area, accuracy));
}

TEST_CASE("An arc that is seen from below is mirrored") {
    const Problem problem = drawn(dxf_line(-3, -1, -3, 1) + "0 ARC 10 3 40 1 50 270 51 90 210 0 220 0 230 -1 ");
    CHECK_THAT(Domain(problem).box()[0].low, WithinAbs(-4, 1e-12));
    CHECK_THAT(Domain(problem).box()[0].high, WithinAbs(-3, 1e-12));
}

TEST_CASE("Blocks are moved, scaled, turned, mirrored, nested and repeated") {
    const std::string blocks = "0 BLOCK 2 Hole 10 1 20 1 " + dxf_circle(1, 1, 0.25) + "0 ENDBLK 0 BLOCK 2 dee " +
                               "0 LWPOLYLINE 70 1 10 0 20 0 42 1 10 0 20 1 0 ENDBLK 0 BLOCK 2 pair " +
                               "0 INSERT 2 HOLE 70 2 44 1 0 ENDBLK ";
    const std::string inserts =
        "0 INSERT 2 hole 10 1 20 1 41 2 42 3 0 INSERT 2 pair 8 bolts 10 3 20 1 50 90 71 2 45 -1 "
        "0 INSERT 2 dee 10 8 20 1 41 -1 ";
    const Problem problem = read_problem(on_part("p.dxf", drawing_of(plate + inserts, blocks)));
    CHECK_THAT(measure_of(problem, {}), WithinRel(40 - pi * (6 + 4 + 2) / 16, 1e-9));
    CHECK_THAT(length_on(problem, "bolts"), WithinRel(2 * pi, 1e-9));
    const Domain domain(problem);
    for (const std::array<double, 2> hole : {std::array{4.0, 2.0}, {3.0, 2.0}, {7.7, 1.5}, {1.0, 1.7}}) {
        CHECK_FALSE(domain.contains(hole));
    }
    CHECK(domain.contains(std::array{8.3, 1.5}));
}

TEST_CASE("A drawing as people save it is the clean one") {
    const std::string lines = dxf_line(10, 4, 10, 0) + dxf_line(0, 0, 10.000001, 1e-13) + dxf_line(0, 4, 10, 4) +
                              dxf_line(0, 4, 0, 0, "other");
    const std::string extra =
        GENERATE_COPY(std::string(), dxf_line(0, 4, 10, 4), dxf_line(2, 2, 2, 2), plate,
                      std::string("0 TEXT 10 3 1 note 0 HATCH 10 x "),
                      std::string("0 LINE 6 CENTER2 10 -1 20 2 11 11 21 2 "), std::string("0 CIRCLE 67 1 40 50 "),
                      dxf_line(-5, 2, 5, 2, "Defpoints"), dxf_line(-5, 2, 5, 2, "off"), dxf_line(2, 0, 5, 0, "mark"));
    CAPTURE(extra);
    std::string text = "\xef\xbb\xbf";
    for (const char letter :
         drawing_of(lines + extra, "", "999 made 0 SECTION 2 TABLES 0 LAYER 2 OFF 62 -7 0 ENDSEC ")) {
        text += letter == '\n' ? " \r\n" : std::string(1, letter);
    }
    const Problem problem = read_problem(on_part("p.dxf", text));
    CHECK_THAT(measure_of(problem, {}), WithinRel(40, 1e-9));
    CHECK(Domain(problem).corners().size() == 4);
}

TEST_CASE("A faulty drawing is refused with its place") {
    const std::string corner = dxf_line(0, 0, 1, 0) + dxf_line(1, 0, 0, 1);
    const auto [text, reason] = GENERATE_COPY(table<std::string, std::string>({
        {drawing_of(corner + dxf_line(0, 1, 0, 0.1)), "p.dxf:12: The outline is open"},
        {drawing_of(corner + dxf_line(0, 1, 0, 0.1)), "loose end at (0, 0). The nearest other loose end is 0.1 away"},
        {drawing_of(plate + dxf_circle(10, 2, 1)), "crosses the curve at line 34, on the layer '0', at (10, "},
        {drawing_of("0 LWPOLYLINE 70 1 10 0 20 0 10 2 20 2 10 2 20 0 10 0 20 2 "), "crosses itself at (1, 1)"},
        {drawing_of(plate + dxf_rectangle(9, 0, 12, 4)), "partly overlaps"},
        {drawing_of(corner + dxf_line(0, 1, 0, 0) + dxf_line(1, 0, 1, 1) + dxf_line(1, 1, 0, 1)), "forks at"},
        {drawing_of("0 LINE 10 1,5 "), "p.dxf:14: Expected a number"},
        {drawing_of("0 CIRCLE 40 1 210 1 230 0 "), "does not lie flat"},
        {drawing_of("0 SPLINE 11 0 21 0 11 1 21 1 "), "no control points"},
        {drawing_of("0 SPLINE 71 3 40 0 10 0 20 0 "), "is damaged"},
        {drawing_of("0 INSERT 2 a "), "is not in the file"},
        {drawing_of("0 INSERT 2 a ", "0 BLOCK 2 a 0 INSERT 2 a "), "holds itself"},
        {drawing_of("0 INSERT 2 a ", "0 BLOCK 2 a 70 4 1 other.dxf "), "is another file"},
        {drawing_of("0 INSERT 2 a 70 999999 71 999999 ", "0 BLOCK 2 a "), "too many entities"},
        {drawing_of("0 INSERT 2 a 70 9999 44 3 ", "0 BLOCK 2 a " + dxf_circle(0, 0, 1)), "limited to 10,000"},
        {drawing_of("0 3DSOLID "), "'3DSOLID' cannot be read"},
        {drawing_of(plate).substr(0, 80), "cut short"},
        {"AutoCAD Binary DXF\r\n", "text (ASCII) DXF"},
        {"fields = []\n", "p.dxf:1: Expected a group code"},
    }));
    CHECK_THROWS_WITH(read_problem(on_part("p.dxf", text)), ContainsSubstring(reason));
}

TEST_CASE("A drawing's layers name sides and regions, and may be chosen") {
    const std::string entities =
        plate + dxf_rectangle(10, 0, 12, 4, "Cu-1") + dxf_circle(3, 2, 1, "core") + dxf_line(2, 0, 5, 0, "heater");
    const Problem holed = drawn(entities);
    CHECK_THAT(measure_of(holed, {}), WithinRel(48 - pi, 1e-9));
    CHECK_THAT(length_on(holed, "heater"), WithinRel(3, 1e-9));
    CHECK_THAT(length_on(holed, "Cu_1"), WithinRel(8, 1e-9));
    // The ends of a side are vertices of a mesh.
    const Mesh mesh = mesh_plane(Domain(holed), {.size = 7});
    CHECK(std::ranges::count(mesh.vertices, Vector3{2, 0, 0}) == 1);
    CHECK(std::ranges::count(mesh.vertices, Vector3{5, 0, 0}) == 1);
    const Problem filled = drawn(entities, "[quantities]\na = \"integral(1 + inside(core))\"", "p + core - Cu_1");
    CHECK_THAT(quantities_of(filled)[0], WithinRel(40 + pi, 1e-7));

    const std::string cluttered = drawing_of(entities + dxf_line(-1, -1, 5, 9, "notes"));
    CHECK_THROWS_WITH(read_problem(on_part("p.dxf", cluttered)), ContainsSubstring("on the layer 'notes'"));
    CHECK_THAT(measure_of(read_problem(on_part("p.dxf", cluttered, "", "p", ", layers = [\"0\", \"CORE\"]")), {}),
               WithinRel(40 - pi, 1e-9));
    CHECK_THROWS_WITH(read_problem(on_part("p.dxf", cluttered, "", "p", ", layers = [\"cor\"]")),
                      ContainsSubstring("no curves on a layer 'cor'"));
}

TEST_CASE("A part is in metres in a problem with units, and otherwise in its own numbers") {
    const auto width = [](const std::string& head, const std::string& options, bool has_units) {
        ProblemSource source = on_part("p.dxf", drawing_of(plate, "", head), "", "p", options);
        if (has_units) {
            source.text.replace(source.text.find("= 1"), 3, "= 1[1/m^2]");
        }
        return Domain(read_problem(source)).box()[0].length();
    };
    CHECK(width(in_millimetres, "", false) == 10);
    CHECK(width("", ", unit = \"cm\"", false) == 10);
    CHECK_THAT(width(in_millimetres, "", true), WithinRel(0.01, 1e-14));
    CHECK_THAT(width("", ", unit = \"in\"", true), WithinRel(0.254, 1e-14));
    CHECK_THROWS_WITH(width("", "", true), ContainsSubstring("Add unit = \"mm\""));
}

TEST_CASE("A point names the whole edge that is nearest, and no more") {
    const std::string slot = dxf_line(0, 0, 2, 0) + dxf_line(2, 0, 4, 0) + "0 ARC 10 4 20 1 40 1 50 270 51 0 " +
                             "0 ARC 10 4 20 1 40 1 50 0 51 90 " + dxf_line(4, 2, 0, 2) +
                             "0 SPLINE 71 2 40 0 40 0 40 0 40 1 40 1 40 1 10 0 20 2 10 -2 20 1 10 0 20 0 ";
    const auto length_near = [&](const std::string& near, const std::string& shape = "p") {
        return length_on(drawn(slot, "[boundaries]\nside = { near = " + near + " }", shape), "side");
    };
    CHECK_THAT(length_near("[2, -0.1]"), WithinRel(4, 1e-9));
    CHECK_THAT(length_near("[5, 1]"), WithinRel(pi, 1e-9));
    CHECK_THAT(length_near("[-1, 1]"), WithinRel(std::sqrt(5) + std::asinh(2) / 2, 1e-5));
    CHECK_THAT(length_near("[[2, 0], [\"1 + 2\", 2]]"), WithinRel(8, 1e-9));
    CHECK_THAT(length_near("[0.5, 0]", "p - disk(2, 0, 0.5)"), WithinRel(1.5, 1e-9));
    CHECK_THAT(length_near("[2, 1]", "p - disk(2, 1, 0.5)"), WithinRel(pi, 1e-9));
    CHECK_THROWS_WITH(length_near("[2, 1]"), ContainsSubstring("equally near two edges"));
    CHECK_THROWS_WITH(length_near("[4, -1]"), ContainsSubstring("equally near two edges"));
    CHECK_THROWS_WITH(length_near("[4, 1, 0]"), ContainsSubstring("Expected a point"));
}

TEST_CASE("The sides of a plain box can be named, also for an energy") {
    const Problem problem = problem_from("fields = [\"u\"]\nenergy = \"(u_x^2 + u_y^2)/2 - u\"\n"
                                         "conditions = [\"u = 0 on held\"]\n[domain]\nx = [0, 3]\ny = [0, 1]\n"
                                         "[boundaries]\nheld = { near = [[0, 0.5], [1, 1]] }");
    CHECK_THAT(length_on(problem, "held"), WithinRel(4, 1e-9));
    const Problem holed =
        problem_from("fields = [\"u\"]\nenergy = \"(u_x^2 + u_y^2)/2 - u\"\n"
                     "conditions = [\"u = 0 on held\"]\n[domain]\nx = [0, 3]\ny = [0, 3]\n"
                     "shape = \"box - rectangle(1, 1, 2, 2)\"\n[boundaries]\nheld = { near = [1, 1.5] }");
    double covered = 0;
    std::ranges::for_each(holed.conditions, [&](const Constraint& each) { covered += measure_of(holed, each.place); });
    CHECK_THAT(covered, WithinRel(16, 1e-6));
}

TEST_CASE("A mesh gives the same regions and sides in each of its formats") {
    const bool is_old = GENERATE(false, true);
    const bool is_binary = GENERATE(false, true);
    const int order = GENERATE(1, 2);
    CAPTURE(is_old, is_binary, order);
    constexpr int sectors = 40;
    const Problem problem = read_problem(on_part(
        "p.msh", core_and_shell(sectors, order).written(is_old, is_binary),
        "[boundaries]\nrim = { near = [0.3, -2] }\n[quantities]\ncore = \"integral(inside(core))\"\n"
        "shell = \"integral(x^2 + y^2) where inside(outer_shell)\"\nedge = \"integral(inside(outer_shell)) on top\""));
    const double angle = 2 * pi / sectors;
    const double area = order == 1 ? sectors * std::sin(angle) / 2 : pi;
    const double perimeter = order == 1 ? 4 * sectors * std::sin(angle / 2) : 4 * pi;
    CHECK_THAT(measure_of(problem, {}), WithinRel(4 * area, 1e-9));
    CHECK_THAT(length_on(problem, "top"), WithinRel(perimeter / 2, 1e-9));
    CHECK_THAT(length_on(problem, "rim"), WithinRel(perimeter, 1e-9));
    const std::vector<double> values = quantities_of(problem);
    CHECK_THAT(values[0], WithinRel(area, 1e-7));
    CHECK_THAT(values[1], WithinRel(15 * area * (order == 1 ? (2 + std::cos(angle)) / 6 : 0.5), 1e-7));
    CHECK_THAT(values[2], WithinRel(perimeter / 2, 1e-7));
}

TEST_CASE("An integral over many small regions is exact") {
    const Problem problem = drawn(plate, "fibres = \"repeat(repeat(disk(0.5, 0.5, 0.3), 10, 1, 0), 3, 0.01, 1.1)\"\n"
                                         "[quantities]\na = \"integral(inside(fibres))\"");
    CHECK_THAT(quantities_of(problem)[0], WithinRel(30 * 0.09 * pi, 1e-7));
}

TEST_CASE("Regions of a mesh may touch at corners") {
    MeshFile board{.groups = {{"dark", 2, 3}, {"light", 2, 3}}};
    for (int row = 0; row <= 3; ++row) {
        for (int column = 0; column <= 3; ++column) {
            board.nodes.push_back({1.0 * column, 1.0 * row});
            if (const int first = 1 + 4 * row + column; row < 3 && column < 3) {
                board.groups[(row + column) % 2].elements.push_back({first, first + 1, first + 5, first + 4});
            }
        }
    }
    const Problem problem =
        read_problem(on_part("p.msh", board.written(true, false),
                             "[quantities]\na = \"integral(inside(dark))\"\nb = \"integral(inside(light))\""));
    CHECK_THAT(quantities_of(problem)[0], WithinRel(5, 1e-8));
    CHECK_THAT(quantities_of(problem)[1], WithinRel(4, 1e-8));
}

TEST_CASE("A faulty mesh is refused with its reason") {
    const std::string good = core_and_shell(8, 1).written(true, false);
    const auto changed = [&](const std::string& old, const std::string& to) {
        return std::string(good).replace(good.find(old), old.size(), to);
    };
    const MeshFile stacked{{{0, 0}, {9, 0}, {0, 9}, {1, 1}, {2, 1}, {1, 2}}, {{"all", 2, 2, {{1, 2, 3}, {4, 5, 6}}}}};
    const MeshFile wire{{{0, 0}, {1, 0}}, {{"edge", 1, 1, {{1, 2}}}}};
    const auto [text, reason] = GENERATE_COPY(table<std::string, std::string>({
        {"System \"touch ran\";\n", "p.msh:1: Expected $MeshFormat"},
        {changed("2.2", "4.0"), "format 4.1 or 2.2"},
        {changed("$Nodes\n65", "$Nodes\n99999999999"), "Expected a whole number"},
        {changed("1 2 2 1 1 1 ", "1 2 2 1 1 777 "), "has the node 777"},
        {changed("1 2 2 1 1 1 ", "1 21 2 1 1 1 "), "order 1 or 2"},
        {changed("\n1 0 0 0 ", "\n1 0 0 1 "), "does not lie flat"},
        {changed("\n1 0 0 0 ", "\n1 nan 0 0 "), "must be finite"},
        {changed("\n1 0 0 0 ", "\n1 1.5 0 0 "), "overlap, or fold over"},
        {core_and_shell(8, 1).written(false, true).substr(0, 900), "cut short. That is at byte"},
        {stacked.written(false, false), "overlap, or fold over, at ("},
        {wire.written(false, false), "physical group"},
    }));
    CHECK_THROWS_WITH(read_problem(on_part("p.msh", text)), ContainsSubstring(reason));
}

TEST_CASE("An outline of splines can be meshed, at any size of cell") {
    const Problem problem = drawn(dxf_line(77, 99, 76, 108) +
                                  "0 SPLINE 71 2 40 0 40 0 40 0 40 1 40 1 40 1 10 77 20 99 10 -3 20 169 10 76 20 108 " +
                                  dxf_rectangle(100, 0, 250, 50));
    const Domain domain(problem);
    for (const double size : {20.0, 30.0, 41.0}) {
        CHECK(mesh_plane(domain, {.size = size, .turn = 0.45}).cells.size() < 10'000);
    }
}

TEST_CASE("A part is summed up, and added to a problem's text") {
    const std::string bytes = drawing_of(plate + dxf_circle(3, 2, 1, "bore"), "", in_millimetres);
    const PartSummary part = summarise_part("My plate.dxf", bytes);
    CHECK(part.unit == "mm");
    CHECK(part.sides == std::vector<std::string>{"group_0", "bore"});
    ProblemText text("fields = [\"T\"]\nequations = [\"T_t = laplacian(T)\"]\n"
                     "conditions = [\"T = 0 on boundary\", \"T = 1 at t = 0\"]\n[domain]\nx = [0, 1]\nt = [0, 1]\n");
    CHECK(add_part(text, "My plate.dxf", part) == KeyPath{"shapes", "My_plate"});
    CHECK(files_named_in(text.text()) == std::vector<std::string>{"My plate.dxf"});
    const ProblemSource source{.text = text.text(), .files = {{"My plate.dxf", bytes}}};
    CHECK_THAT(measure_of(read_problem(source), {}), WithinRel(40 - pi, 1e-6));
    std::vector<std::string> places;
    std::ranges::transform(sketch_problem(source).sides, std::back_inserter(places), &Sketch::Side::place);
    CHECK(std::ranges::count(places, "on bore") == 1);
}
