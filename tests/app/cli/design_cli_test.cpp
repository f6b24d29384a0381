#include "archive/csv.hpp"
#include "shell.hpp"
#include "support/catch.hpp"

#include <pinnate/project.hpp>

#include <nlohmann/json.hpp>

#include <cmath>

using namespace pinnate;
using namespace pinnate::testing;
using nlohmann::json;

TEST_CASE("optimise reports the best design with its checked solve, and keeps both") {
    const Shell cli;
    const Outcome found = cli("optimize growth.toml --minimise c*k --subject-to 'last >= 0.8' --over k --library none "
                              "--threads 1 --out a.pinnate --json");
    REQUIRE(found.status == 0);
    const json report = json::parse(found.out);
    CHECK_THAT(report.at("parameters").at("k").get<double>(), WithinRel(std::log(4), 2e-3));
    CHECK_THAT(report.at("objective").get<double>(), WithinRel(3 * std::log(4), 2e-3));
    CHECK(report.at("evaluations") > 8);
    CHECK((report.at("verdict") == "verified" && report.at("checked_by") == "classical"));
    CHECK(report.at("quantities").at("last").at("value") >= 0.8);
    CHECK(load_project(cli.folder / "a.pinnate").runs.at(0).name == "Optimum");

    REQUIRE(cli("export a.pinnate --design 1 --out designs.csv").status == 0);
    CHECK(parse_csv(cli.read("designs.csv"), "designs.csv").columns.at(0).at(0) == report["parameters"]["k"]);
    REQUIRE(cli("export a.pinnate --design 1 --out found.json").status == 0);
    CHECK(json::parse(cli.read("found.json")).at("objective") == report["objective"]);
    CHECK(cli("export a.pinnate --design 2 --out found.json").status == 2);
    CHECK(cli("export a.pinnate --design 1 --out found.onnx").status == 2);

    const Outcome impossible = cli("optimise growth.toml --maximise k --subject-to 'last >= 0.99' --library none");
    CHECK(impossible.status == 3);
    CHECK_THAT(impossible.out,
               ContainsSubstring("no feasible design") && ContainsSubstring("greatest in the ranges is 0.93"));
    CHECK(cli("optimise growth.toml").status == 2);
    CHECK_THAT(cli("optimise growth.toml --minimise k --library burgers").err, ContainsSubstring("does not hold"));

    const json front = json::parse(cli("optimise growth.toml --minimise k --maximise last --library none --json").out);
    CHECK(front.at("verdict") == "unchecked");
    CHECK(front.at("front").size() == 17);
    CHECK(front["front"][0].at("objectives").at(0) == 1);
}

TEST_CASE("sensitivity builds a library once, and reports each quantity's spread") {
    const Shell cli;
    const std::string command =
        "sensitivity growth.toml --samples 96 --tolerance 1e-2 --iterations 200 --threads 1 --json";
    const Outcome first = cli(command);
    REQUIRE(first.status == 0);
    const json report = json::parse(first.out);
    const json& last = report.at("quantities").at("last");
    const double value = 1 / (1 + 4 * std::exp(-3));
    CHECK_THAT(last.at("mean").get<double>(), WithinAbs(std::log((std::exp(4) + 4) / (std::exp(2) + 4)) / 2, 0.01));
    CHECK_THAT(last.at("quantiles").at("0.5").get<double>(), WithinAbs(value, 0.01));
    CHECK_THAT(last.at("derivative").at("k").get<double>(), WithinRel(2 * value * (1 - value), 0.05));
    CHECK_THAT(last.at("first_order").at("k").get<double>(), WithinAbs(1, 0.15));
    CHECK_THAT(last.at("total").at("k").get<double>(), WithinAbs(1, 0.15));
    CHECK(last.at("std") > 0.05);
    CHECK(report.at("library_file").is_string());
    const json again = json::parse(cli(command).out);
    CHECK((again.at("library") == "growth" && again.at("library_file").is_null()));
    CHECK(cli("sensitivity growth.toml --vary k=1:2:3").status == 2);
}

TEST_CASE("a sweep takes samples in place of a grid") {
    const Shell cli;
    const CsvTable table = parse_csv(cli("sweep growth.toml --samples 4").out, "out");
    REQUIRE(table.columns.at(0).size() == 4);
    CHECK_THAT(table.columns[1][2], WithinAbs(1 / (1 + 4 * std::exp(-2 * table.columns[0][2])), 2e-3));
    CHECK(cli("sweep growth.toml --samples 4 --vary k=1:2:3").status == 2);
}
