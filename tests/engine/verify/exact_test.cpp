#include "support/catch.hpp"
#include "support/problems.hpp"
#include "verify/check.hpp"

using namespace pinnate;
using namespace pinnate::testing;

namespace {

bool is_exact_trusted(const std::string& source, const std::string& exact = "x[1]") {
    const Problem problem = problem_from("fields = ['u']\nequations = ['-laplacian(u) = " + source + "']\n" + R"toml(
conditions = ["u = x[1] on boundary"]
domain = { x = { range = [-1, 1], count = 5 } }
define = { s = "sum((x[k] - 0.3)^2, k)" }
)toml" + "exact = { u = '" + exact + "' }");
    return Check(problem, 1e-3, 5).reference() != nullptr;
}

} // namespace

TEST_CASE("In many coordinates, an exact formula is not trusted beside a source that sampling would miss") {
    CHECK(is_exact_trusted("0"));
    CHECK_FALSE(is_exact_trusted("1e12*exp(-2000*s)"));
    CHECK_FALSE(is_exact_trusted("if(s < 0.001, 1e12, 0)"));
    CHECK_FALSE(is_exact_trusted("1e12*exp(-2000*s)", "x[1] + exp(-2000*s)"));
    CHECK_FALSE(is_exact_trusted("0", "x[1] + exp(-2000*s)"));
    CHECK_FALSE(is_exact_trusted("1e12*exp(-2000*x[1]^2)*exp(-2000*x[2]^2)*exp(-2000*x[3]^2)*exp(-2000*x[4]^2)"));
    CHECK_FALSE(is_exact_trusted("1e6*(tanh((x[2] - 0.3)/1e-8) - tanh((x[2] - 0.300001)/1e-8))"));
}
