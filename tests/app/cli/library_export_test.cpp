#include "shell.hpp"
#include "support/catch.hpp"

using namespace pinnate;
using namespace pinnate::testing;

TEST_CASE("a library exports as one model, by its file or its installed name") {
    const Shell cli;
    write_file(cli.folder / "strut.toml", R"toml(fields = ["u"]
equations = ["k*u_xx = -1"]
conditions = ["u = 0 on boundary"]
[domain]
x = [0, "L"]
[parameters]
k = { value = 1, range = [0.5, 2] }
L = { value = 1, range = [1, 2] }
[quantities]
sag = "maximum(u)"
)toml");
    REQUIRE(cli("pretrain strut.toml --tolerance 5e-3 --trials 0 --threads 1").status == 0);
    const Outcome named = cli("export strut --out named.onnx --threads 1");
    REQUIRE(named.status == 0);
    CHECK_THAT(named.out, ContainsSubstring("sag") && ContainsSubstring("never saw, all were within the tolerance"));
    REQUIRE(cli("export pinnate/libraries/strut.pinnlib --out filed.onnx --threads 1").status == 0);
    CHECK((cli.read("filed.onnx") == cli.read("named.onnx")));

    CHECK_THAT(cli("export strut --out a.onnx --grid 5").err, ContainsSubstring("takes only"));
    CHECK(cli("export strut --out a.vtu").status == 2);
    CHECK(cli("export absent.pinnlib --out a.onnx").status == 2);
    CHECK_THAT(cli("export absent.pinnate --out a.onnx --seconds 1").err, ContainsSubstring("is for a library"));
}
