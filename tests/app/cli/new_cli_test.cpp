#include "shell.hpp"
#include "support/catch.hpp"

#include <nlohmann/json.hpp>

using namespace pinnate;
using namespace pinnate::testing;

TEST_CASE("new writes a problem that solve verifies, and replaces no file") {
    const Shell cli;
    const std::string command =
        "new heat-conduction --material copper --set W=20 --out bar.toml "
        "--condition 'temperature at x = 0: temperature = 70' --condition 'temperature at x = L'";
    const Outcome written = cli(command);
    REQUIRE(written.status == 0);
    CHECK(written.err.empty());
    const Outcome solved = cli("solve bar.toml --library none --json");
    REQUIRE(solved.status == 0);
    CHECK_THAT(nlohmann::json::parse(solved.out)["quantities"]["heat_out_right"]["value"].get<double>(),
               Catch::Matchers::WithinRel(401 * 50 * 0.2, 1e-3));
    const Outcome again = cli(command);
    CHECK(again.status == 2);
    CHECK_THAT(again.err, ContainsSubstring("exists already"));
}

TEST_CASE("new says what a problem still lacks, and which condition is at fault") {
    const Shell cli;
    const Outcome bare = cli("new plane-stress");
    CHECK(bare.status == 0);
    CHECK_THAT(bare.out, ContainsSubstring("von_mises"));
    CHECK_THAT(bare.err, ContainsSubstring("not ready to solve"));
    const Outcome wrong = cli("new plane-stress --condition 'fixd at x = 0'");
    CHECK(wrong.status == 2);
    CHECK_THAT(wrong.err, ContainsSubstring("In 'fixd at x = 0'") && ContainsSubstring("Did you mean 'fixed'"));
    CHECK(wrong.out.empty());
}

TEST_CASE("list gives the templates, and the materials with their sources") {
    const Shell cli;
    CHECK_THAT(cli("list templates").out, ContainsSubstring("--condition 'convection SIDE: h = "));
    const nlohmann::json materials = nlohmann::json::parse(cli("list materials --json").out);
    REQUIRE(!materials.empty());
    for (const nlohmann::json& material : materials) {
        CHECK(!material["source"].get<std::string>().empty());
    }
}
