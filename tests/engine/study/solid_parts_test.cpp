#include "support/catch.hpp"
#include "support/scratch_folder.hpp"
#include "support/solid_files.hpp"

#include <pinnate/export.hpp>
#include <pinnate/library.hpp>
#include <pinnate/members.hpp>
#include <pinnate/model.hpp>
#include <pinnate/project.hpp>
#include <pinnate/solve.hpp>

using namespace pinnate;
using namespace pinnate::testing;
using std::numbers::pi;

namespace {

// A pipe of two materials, from r = 1 to 2 and on to 3, whose resistances add up.
Problem lagged_pipe() {
    const std::string text = R"toml(fields = ["T"]
equations = ["div(k*grad(T)) = 0"]
conditions = ["T = 1 on bore", "k*T_n = -T on skin", "T_n = 0 elsewhere"]
[domain]
coordinates = ["x", "y", "z"]
shape = "pipe"
[shapes]
pipe = { file = "pipe.step" }
[boundaries]
bore = { near = [0, 1, 0.5] }
skin = { near = [0, 3, 0.5] }
[define]
k = "if(inside(copper), 5, 1)"
[quantities]
loss = "integral(T) on skin"
)toml";
    return read_problem({.name = "pipe.toml",
                         .text = text,
                         .files = {{"pipe.step", step_text({tube("copper", 1, 2, 0, 1), tube("foam", 2, 3, 0, 1)})}}});
}

double pipe_loss(double conductivity) {
    return 2 * pi / (std::log(2) / conductivity + std::log(1.5) + 1.0 / 3);
}

// A bar of length 4, whose far half conducts k times as well.
Problem two_halves() {
    const std::string text = R"toml(fields = ["T"]
equations = ["div(if(inside(far), k, 1)*grad(T)) = 0"]
conditions = ["T = 0 on start", "k*T_n = q on end", "T_n = 0 elsewhere"]
[domain]
coordinates = ["x", "y", "z"]
shape = "row"
[shapes]
row = { file = "row.msh" }
[parameters]
k = { value = 2, range = [1, 10] }
q = { value = 1, range = [0.5, 3] }
[quantities]
top = "mean(T) on end"
)toml";
    return read_problem({.name = "row.toml", .text = text, .files = {{"row.msh", msh_row(4, 1)}}});
}

void check_verified(const Run& run, double truth) {
    CAPTURE(run.assessment.reason);
    CHECK(run.assessment.verdict == Verdict::Verified);
    CHECK_THAT(run.assessment.quantities.at(0).value, WithinRel(truth, run.options.tolerance));
}

} // namespace

TEST_CASE("heat through a curved STEP assembly meets its closed form, and the run opens from a project") {
    const Run run = solve(lagged_pipe(), {.library = "none", .tolerance = 1e-2, .threads = 1});
    check_verified(run, pipe_loss(5));

    const ScratchFolder folder;
    add_run(run, folder / "pipe.pinnate");
    const Run stored = load_project(folder / "pipe.pinnate").runs.at(0);
    const Problem problem = solved_problem(stored);
    const Columns values = evaluate(std::array{parse_formula(problem, "T")}, single_point(std::array{0.0, 1.5, 0.3}),
                                    problem, *stored.model);
    CHECK_THAT(values[0][0], WithinAbs(1 - pipe_loss(5) * std::log(1.5) / (10 * pi), 2e-3));
    CHECK_NOTHROW(export_run(stored, folder / "pipe.h", {}));
}

TEST_CASE("a mesh's groups take conditions and materials") {
    check_verified(solve(two_halves(), {.library = "none", .tolerance = 1e-3, .threads = 1}), 3);
}

TEST_CASE("a library of a file's solid answers for other materials and loads") {
    const Problem problem = two_halves();
    const auto library =
        std::make_shared<const Library>(pretrain(problem, {.tolerance = 1e-2, .threads = 1, .iterations = 100}));
    const std::optional<Members> members = Members::open(problem, library);
    REQUIRE(members);
    for (const auto& [k, q] : {std::pair(1.3, 2.0), std::pair(8.0, 0.7)}) {
        CHECK_THAT(members->answer(std::vector{k, q}).quantities.at(0), WithinRel(q * (2 + 2 / k), 1e-2));
    }
}
