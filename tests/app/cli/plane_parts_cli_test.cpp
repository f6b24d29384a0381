#include "shell.hpp"
#include "support/catch.hpp"
#include "support/plane_files.hpp"

#include <nlohmann/json.hpp>

using namespace pinnate;
using namespace pinnate::testing;
using nlohmann::json;

namespace {

// A core that makes heat, in a shell that is held at 0: T(0) = q/(4 k) + q ln(2)/2.
const std::string cable = R"toml(fields = ["T"]
equations = ["-div((k*inside(core) + inside(outer_shell))*grad(T)) = q*inside(core)"]
conditions = ["T = 0 on rim"]
[domain]
coordinates = ["x", "y"]
shape = "cable"
[shapes]
cable = { file = "cable.MSH" }
[boundaries]
rim = { near = [2, 0.1] }
[parameters]
k = { value = 2, range = [1, 5] }
q = { value = 1, range = [1, 3] }
[quantities]
centre = "T at x = 0, y = 0"
)toml";

json verified(const Shell& cli, const std::string& arguments) {
    const Outcome outcome = cli(arguments + " --threads 1 --json");
    CAPTURE(outcome.out, outcome.err);
    REQUIRE(outcome.status == 0);
    return json::parse(outcome.out);
}

double quantity(const json& report, const char* name) {
    return report["quantities"][name]["value"].get<double>();
}

} // namespace

TEST_CASE("A mesh's materials are solved, and its project opens without it") {
    const Shell cli;
    write_file(cli.folder / "cable.toml", cable);
    write_file(cli.folder / "cable.MSH", core_and_shell(96, 1).written(false, true));
    const double centre = quantity(verified(cli, "solve cable.toml --library none --out cable.pinnate"), "centre");
    CHECK_THAT(centre, WithinRel(1.0 / 8 + std::log(2) / 2, 2e-3));

    std::filesystem::remove(cli.folder / "cable.MSH");
    write_file(cli.folder / "points.csv", "x,y\n0,0\n");
    const Outcome stored = cli("eval cable.pinnate --points points.csv");
    REQUIRE(stored.status == 0);
    CHECK_THAT(std::stod(stored.out.substr(stored.out.rfind(',') + 1)), WithinRel(centre, 1e-6));
}

TEST_CASE("A library serves other materials and loads on a mesh, but no other mesh") {
    const Shell cli;
    write_file(cli.folder / "cable.toml", cable);
    write_file(cli.folder / "cable.MSH", core_and_shell(12, 2).written(false, true));
    REQUIRE(cli("pretrain cable.toml --out cable.pinnlib --tolerance 1e-2 --trials 1 --threads 1").status == 0);
    const json member = verified(cli, "solve cable.toml --library cable.pinnlib --tolerance 1e-2 --set k=4 --set q=2");
    CHECK(member["membership"] == "inside");
    CHECK_THAT(quantity(member, "centre"), WithinRel(1.0 / 8 + std::log(2), 1e-2));

    MeshFile smaller = core_and_shell(12, 2);
    std::ranges::for_each(smaller.nodes, [](auto& node) { node = {0.9 * node[0], 0.9 * node[1]}; });
    write_file(cli.folder / "cable.MSH", smaller.written(true, false));
    const Outcome other = cli("solve cable.toml --library cable.pinnlib --threads 1 --json");
    CHECK_THAT(other.out, !ContainsSubstring("\"inside\""));
}

TEST_CASE("A library follows the radius of a fillet and the pitch of a pattern") {
    const Shell cli;
    write_file(cli.folder / "plate.toml", R"toml(fields = ["T"]
equations = ["-laplacian(T) = 1"]
conditions = ["T = 0 on left", "T_n = 0 elsewhere"]
[domain]
coordinates = ["x", "y"]
shape = "rounded(rectangle(0, 0, 4, 2), r) - repeat(disk(1, 1, 0.25), 2, pitch, 0)"
[boundaries]
left = { near = [0, 1] }
[parameters]
r = { value = 0.3, range = [0.25, 0.4] }
pitch = { value = 1.5, range = [1.4, 1.7] }
[quantities]
area = "integral(1)"
)toml");
    REQUIRE(cli("pretrain plate.toml --out plate.pinnlib --tolerance 1e-2 --trials 1 --threads 1").status == 0);
    const json member =
        verified(cli, "solve plate.toml --library plate.pinnlib --tolerance 1e-2 --set r=0.38 --set pitch=1.6");
    CHECK(member["membership"] == "inside");
    CHECK_THAT(quantity(member, "area"),
               WithinRel(8 - (4 - std::numbers::pi) * 0.38 * 0.38 - std::numbers::pi / 8, 1e-3));
}

TEST_CASE("A drawing in place of a problem gives a problem to start from") {
    const Shell cli;
    write_file(cli.folder / "plate.dxf", drawing_of(dxf_rectangle(0, 0, 3, 1, "edge"), "", in_millimetres));
    const Outcome outcome = cli("solve plate.dxf");
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.err, ContainsSubstring("spans [0, 3] x [0, 1] mm. Its sides: 'edge'."));
    write_file(cli.folder / "plate.toml", outcome.err.substr(outcome.err.find("fields")));
    CHECK(cli("solve plate.toml --threads 1").status == 0);
}
