#include "adapt/pretrain.hpp"
#include "adapt/strategy.hpp"
#include "support/catch.hpp"
#include "support/problems.hpp"

using namespace pinnate;
using namespace pinnate::testing;

namespace {

// Its solution is 1/(1 + k*x).
const std::string family_text = R"toml(
fields = ["u"]
equations = ["u_xx = 2*k^2*u^3"]
conditions = ["u = 1 at x = 0", "u = 1/(1 + k) at x = 1"]
[domain]
x = [0, 1]
[parameters]
k = { value = 2, range = [1, 16], scale = "log" }
[training]
width = 6
)toml";

const Library& shared_library() {
    static const Library library = pretrain(problem_from(family_text), {.tolerance = 1e-4, .seconds = 600});
    return library;
}

struct Adapted {
    Adapted(const std::string& strategy, const Library* library, double k, int iterations)
        : setup(with_parameters(problem_from(family_text), {{"k", k}})),
          session(setup, {.tolerance = 1e-4, .iterations = iterations}),
          outcome(find_strategy(strategy).run(session, library)) {}

    [[nodiscard]] double error() const { return error_of(setup.problem, outcome.fit.model, "u", "1/(1 + k*x)"); }

    Setup setup;
    Session session;
    Outcome outcome;
};

std::string replaced(std::string text, const std::string& from, const std::string& to) {
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
        text.replace(at, from.size(), to);
    }
    return text;
}

} // namespace

TEST_CASE("Pre-training solves anchors from one end of the range to the other") {
    std::vector<double> members;
    for (const Anchor& anchor : shared_library().anchors) {
        const double k = members.emplace_back(anchor.model.parameters[0]);
        const Problem member = with_parameters(problem_from(family_text), {{"k", k}});
        CHECK(error_of(member, anchor.model, "u", "1/(1 + k*x)") < 1e-4);
    }
    std::ranges::sort(members);
    REQUIRE(members.size() == 17);
    for (std::size_t index = 0; index < members.size(); ++index) {
        CHECK_THAT(members[index], WithinRel(std::pow(2, index / 4.0), 1e-12));
    }
}

TEST_CASE("Fine-tuning starts from the nearest anchor, moves every layer, and beats a fresh start") {
    const Library& library = shared_library();
    const auto nearest = std::ranges::min_element(
        library.anchors, {}, [](const Anchor& anchor) { return std::abs(anchor.model.parameters[0] - 8); });
    CHECK(Adapted("fine-tune", &library, 8.1, 0).outcome.fit.model.pieces == nearest->model.pieces);

    Adapted tuned("fine-tune", &library, 8.1, 200);
    const Network& before = nearest->model.pieces[0].networks[0];
    for (int layer = 0; layer < before.shape().layers(); ++layer) {
        const std::size_t first = before.shape().first_weight(layer);
        CHECK(tuned.outcome.fit.model.pieces[0].networks[0].weights[first] != before.weights[first]);
    }
    CHECK(tuned.error() < 2e-4);
    CHECK(Adapted("scratch", nullptr, 8.1, tuned.session.ledger().iterations).error() > 10 * tuned.error());
}

TEST_CASE("Auto fine-tunes from a library, says when it is outside it, and otherwise starts afresh") {
    Adapted outside("auto", &shared_library(), 0.7, 400);
    CHECK(outside.outcome.strategy == "fine-tune");
    CHECK(outside.error() < 2e-4);
    CHECK(std::ranges::count(outside.session.ledger().choices, "outside the library", &Choice::name) == 1);
    CHECK(Adapted("auto", nullptr, 3, 1).outcome.strategy == "scratch");
}

TEST_CASE("A problem is a family's member under other names, and not under other mathematics") {
    const LibraryEntry entry{.family = *problem_from(family_text).source};
    const auto reason = [&](const std::string& from, const std::string& to) {
        return why_not_member(problem_from(replaced(family_text, from, to)), entry).value_or("member");
    };
    CHECK(reason("k", "rate") == "member");
    CHECK(reason("value = 2", "value = 30") == "member");
    CHECK_THAT(reason("u^3", "u^2"), ContainsSubstring("equations"));
    CHECK_THAT(reason("u = 1 at", "u_x = 1 at"), ContainsSubstring("conditions"));
    CHECK_THAT(reason("[0, 1]", "[0, 2]"), ContainsSubstring("domain"));
}

TEST_CASE("Pre-training refuses a problem with no family") {
    const Problem single = problem_from(replaced(family_text, R"({ value = 2, range = [1, 16], scale = "log" })", "2"));
    CHECK_THROWS_WITH(pretrain(single, {}), ContainsSubstring("no parameter has a range"));
}

TEST_CASE("Collocation reproduces a polynomial, and converges geometrically on other solutions") {
    const Setup setup(problem_from(R"toml(
fields = ["u"]
equations = ["laplacian(u) = 6*x*y^2 + 2*x^3"]
conditions = ["u = x^3*y^2 on boundary"]
[domain]
x = [0, 2]
y = [-1, 1]
)toml"));
    Session session(setup, {.iterations = 1});
    CHECK(error_of(setup.problem, run_collocation(session, nullptr).fit.model, "u", "x^3*y^2") < 1e-11);

    const Setup wavy(problem_from(R"toml(
fields = ["u"]
equations = ["-u_xx = pi^2*sin(pi*x)"]
conditions = ["u = 0 on boundary"]
[domain]
x = [-1, 1]
)toml"));
    double earlier = 1;
    for (int degrees = 2; degrees <= 5; ++degrees) {
        Session rising(wavy, {.tolerance = 1e-15, .iterations = degrees});
        const double error = error_of(wavy.problem, run_collocation(rising, nullptr).fit.model, "u", "sin(pi*x)");
        CHECK(error < earlier / 10);
        earlier = error;
    }
    CHECK(earlier < 1e-9);
}
