#include "archive/csv.hpp"
#include "shell.hpp"
#include "support/catch.hpp"

#include <pinnate/project.hpp>

#include <nlohmann/json.hpp>

using namespace pinnate;
using namespace pinnate::testing;
using nlohmann::json;

namespace {

// T = T0 + q x/k.
const std::string wall = R"toml(fields = ["T"]
equations = ["k*T_xx = 0"]
conditions = ["T = T0 at x = 0", "k*T_n = 2[W/cm^2] at x = L"]
[domain]
x = [0, "L"]
[parameters]
L = { value = "30[mm]", range = ["1[cm]", "5[cm]"] }
k = { value = "20[W/(m*K)]", range = ["10[W/(m*K)]", "40[W/(m*K)]"] }
T0 = "25[degC]"
half = "L/2"
[quantities]
hot = "T at x = L"
rise = "T - T0 at x = half"
[units]
x = "cm"
T = "degC"
hot = "degC"
)toml";

struct WallShell : Shell {
    WallShell() { write_file(folder / "wall.toml", wall); }

    [[nodiscard]] json report(const std::string& arguments) const {
        const Outcome outcome = (*this)(arguments + " --threads 1 --json");
        CAPTURE(outcome.err);
        REQUIRE(outcome.status == 0);
        return json::parse(outcome.out);
    }
};

void check_near(const json& found, double wanted) {
    CHECK_THAT(found.get<double>(), WithinRel(wanted, 2e-3));
}

} // namespace

TEST_CASE("solve, eval and export take and give the problem's units") {
    const WallShell cli;
    const json solved = cli.report("solve wall.toml --set L=40 --set 'T0=32[degF]' --library none --out a.pinnate");
    check_near(solved["quantities"]["hot"]["value"], 40);
    check_near(solved["quantities"]["rise"]["value"], 20);
    CHECK(solved["quantities"]["hot"]["unit"] == "degC");
    CHECK((solved["units"]["x"] == "cm" && solved["units"]["L"] == "mm" && solved["units"]["rise"] == "K"));
    CHECK_THAT(describe(load_project(cli.folder / "a.pinnate").runs[0].assessment.quantities[0]),
               ContainsSubstring("°C"));

    for (const char* points : {"x\n1\n", "x (mm)\n10\n", "x\n[m]\n0.01\n"}) {
        write_file(cli.folder / "points.csv", points);
        const Outcome found = cli("eval a.pinnate --points points.csv --also k*T_x --also 'T - 0[degC]'");
        const CsvTable table = parse_csv(found.out, "out");
        CHECK(table.columns.at(0).at(0) == 1);
        check_near(table.columns.at(1).at(0), 10);
        check_near(table.columns.at(2).at(0), 2e4);
        check_near(table.columns.at(3).at(0), 10);
        CHECK_THAT(found.err, ContainsSubstring("x in cm, T in degC, k*T_x in W/m^2"));
    }
    CHECK_THAT(cli("eval a.pinnate --points points.csv --also 'T + x'").err, ContainsSubstring("units differ"));
    write_file(cli.folder / "points.csv", "x (s)\n1\n");
    CHECK(cli("eval a.pinnate --points points.csv").status == 2);

    REQUIRE(cli("export a.pinnate --grid x=1:3:3 --out grid.csv").status == 0);
    CHECK(parse_csv(cli.read("grid.csv"), "grid.csv").columns.at(0) == std::vector{1.0, 2.0, 3.0});
    REQUIRE(cli("export a.pinnate --out grid.vtu").status == 0);
    CHECK_THAT(cli.read("grid.vtu"), ContainsSubstring(">degC</InformationKey>"));
}

TEST_CASE("A mismatch of units is underlined on the command line") {
    const WallShell cli;
    std::string text = wall;
    write_file(cli.folder / "bad.toml", text.replace(text.find("W/cm^2"), 6, "W"));
    const Outcome refused = cli("check bad.toml");
    CHECK(refused.status == 2);
    CHECK_THAT(refused.err, ContainsSubstring("bad.toml:3:") &&
                                ContainsSubstring("\n    k*T_n = 2[W] at x = L\n            ^^^^\n"));
    CHECK_THAT(cli("check wall.toml --set 'L=2[s]'").err, ContainsSubstring("is in mm"));
    CHECK_THAT(cli("check growth.toml --set 'k=2[1/s]'").err, ContainsSubstring("has no units"));
}

TEST_CASE("Sweeps and design studies work in the parameters' units") {
    const WallShell cli;
    const json swept = cli.report("sweep wall.toml --vary 'L=1[cm]:20:2' --library none");
    CHECK((swept["rows"][0]["parameters"]["L"] == 10 && swept["units"]["L"] == "mm"));
    check_near(swept["rows"][1]["quantities"]["hot"]["value"], 45);
    write_file(cli.folder / "cases.csv", "L (cm),T0 (K)\n2,273.15\n");
    const json listed = cli.report("sweep wall.toml --cases cases.csv --library none");
    check_near(listed["rows"][0]["quantities"]["hot"]["value"], 20);

    const std::string search = "optimise wall.toml --library none --over L --maximise L*L --subject-to ";
    const json best = cli.report(search + "'hot <= 338.15[K]'");
    check_near(best["parameters"]["L"], 40);
    check_near(best["objective"], 0.04 * 0.04);
    CHECK((best["limits"][0]["limit"] == "hot <= 65[degC]" && best["units"]["L*L"] == "m^2"));
    CHECK_THAT(cli(search + "'hot <= 65'").err, ContainsSubstring("units differ"));
    CHECK_THAT(cli(search + "'rise <= 5[degC]'").err, ContainsSubstring("absolute temperature"));

    const std::string scatter = "sensitivity wall.toml --library none --samples 8 --vary ";
    check_near(cli.report(scatter + "'L=normal(3[cm], 1)'")["quantities"]["hot"]["derivative"]["L"], 1);
    CHECK_THAT(cli(scatter + "'T0=normal(25, 1[degC])'").err, ContainsSubstring("difference"));
}

TEST_CASE("A library answers for its problem in other units") {
    const WallShell cli;
    REQUIRE(cli("pretrain wall.toml --out wall.pinnlib --trials 0 --threads 1").status == 0);
    write_file(cli.folder / "inches.toml", R"toml(fields = ["T"]
equations = ["k*T_xx = 0"]
conditions = ["T = 77[degF] at x = 0", "k*T_n = 20[kW/m^2] at x = L"]
[domain]
x = [0, "L"]
[parameters]
L = "1[in]"
k = "0.25[W/(cm*K)]"
[quantities]
hot = "T at x = L"
)toml");
    const json own = cli.report("solve wall.toml --library wall.pinnlib --set L=20");
    check_near(own["quantities"]["rise"]["value"], 10);
    const json other = cli.report("solve inches.toml --library wall.pinnlib");
    check_near(other["quantities"]["hot"]["value"], 298.15 + 20.32);
    for (const json& report : {own, other}) {
        CHECK((report["membership"] == "inside" && report["estimate"].is_object()));
    }
}
