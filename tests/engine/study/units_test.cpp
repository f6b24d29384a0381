#include "support/catch.hpp"

#include "problem/problem.hpp"
#include "support/problems.hpp"

#include <pinnate/solve.hpp>
#include <pinnate/units.hpp>

#include <fmt/format.h>

#include <numeric>
#include <random>

using namespace pinnate;
using testing::problem_from;

namespace {

struct Scale {
    const char* unit;
    double size;
    double zero = 0;
};

// From their definitions, and not from the library that is under test.
constexpr double inch = 0.0254;
constexpr double pound_force = 0.45359237 * 9.80665;
const std::map<std::string, std::vector<Scale>> scales{
    {"length", {{"m", 1}, {"mm", 1e-3}, {"um", 1e-6}, {"in", inch}, {"ft", 12 * inch}, {"km", 1e3}}},
    {"time", {{"s", 1}, {"ms", 1e-3}, {"min", 60}, {"h", 3600}}},
    {"temperature", {{"K", 1}, {"degC", 1, 273.15}, {"degF", 5.0 / 9, 459.67 * 5 / 9}}},
    {"difference", {{"K", 1}, {"mK", 1e-3}, {"delta_degF", 5.0 / 9}}},
    {"conductivity", {{"W/(m*K)", 1}, {"mW/(mm*degC)", 1}, {"W/in/degF", 1.8 / inch}}},
    {"film", {{"W/(m^2*K)", 1}, {"kW cm-2 K-1", 1e7}}},
    {"radiation", {{"W/(m^2*K^4)", 1}, {"nW/(mm^2*K^4)", 1e-3}}},
    {"diffusivity", {{"m^2/s", 1}, {"mm^2/min", 1e-6 / 60}, {"cSt", 1e-6}}},
    {"flux", {{"W/m^2", 1}, {"W/cm^2", 1e4}}},
    {"stress", {{"Pa", 1}, {"MPa", 1e6}, {"N/mm^2", 1e6}, {"psi", pound_force / inch / inch}}}};

// Writes each <kind value> in a unit of that kind, and each <kind> as such a unit alone. With no seed, it writes bare
// numbers in SI and leaves out [units].
std::string restated(std::string text, std::optional<unsigned> seed) {
    std::mt19937 random(seed.value_or(0));
    text.erase(seed ? text.size() : text.find("[units]"));
    for (std::size_t open = text.find('<'); open != std::string::npos; open = text.find('<', open)) {
        const std::string slot = text.substr(open + 1, text.find('>', open) - open - 1);
        const std::size_t space = slot.find(' ');
        const std::vector<Scale>& choices = scales.at(slot.substr(0, space));
        const auto [unit, size, zero] = choices[random() % choices.size()];
        text.replace(open, slot.size() + 2,
                     space == std::string::npos ? unit
                     : seed ? fmt::format("{}[{}]", (std::stod(slot.substr(space)) - zero) / size, unit)
                            : slot.substr(space + 1));
    }
    return text;
}

constexpr const char* radiating_fin = R"toml(fields = ["T"]
equations = ["k*T_xx = 4/<length 0.01>*(h*(T - T0) + <radiation 5e-8>*(T^4 - T0^4))"]
conditions = ["T = T0 + <difference 300> at x = 0", "T_x = 0 at x = <length 0.15>"]
[domain]
x = [0, "L"]
[parameters]
L = "<length 0.15>"
k = { value = "<conductivity 110>", range = ["<conductivity 50>", "<conductivity 200>"] }
h = "<film 14>"
T0 = "<temperature 263.15>"
[quantities]
tip = "T at x = L"
drawn = "k*T_n at x = 0"
[units]
x = "<length>"
T = "<temperature>"
tip = "<temperature>"
drawn = "<flux>")toml";

constexpr const char* quenched_ball = R"toml(fields = ["T"]
equations = ["T_t = a*laplacian(T)"]
conditions = ["T = <temperature 293.15> + <difference 500>*cos(pi*r/<length 0.04>) at t = 0",
              "T = <temperature 293.15> on boundary"]
[domain]
r = [0, "<length 0.02>"]
t = [0, "<time 6>"]
system = "spherical"
[parameters]
a = "<diffusivity 1.2e-5>"
[quantities]
excess = "mean(T) - <temperature 293.15> at t = <time 3>"
[units]
t = "<time>"
excess = "<difference>")toml";

constexpr const char* pulled_plate = R"toml(fields = ["u"]
vectors = ["u"]
equations = ["div(s) = 0"]
conditions = ["u = 0 on pin", "dot(s, normal) = [p, 0] at x = <length 0.1>", "dot(s, normal) = 0 elsewhere"]
[domain]
x = [0, "<length 0.1>"]
y = ["-<length 0.03>", "<length 0.03>"]
shape = "box - pin"
[shapes]
pin = "disk(<length 0.04>, 0, R)"
[parameters]
R = "<length 0.012>"
p = "<stress 2e7>"
[define]
e = "(grad(u) + transpose(grad(u)))/2"
s = "<stress 5e10>*(e + trace(e)*identity/2)"
[quantities]
stretch = "mean(u[1]) at x = <length 0.1>"
[units]
u = "<length>"
stretch = "<length>")toml";

} // namespace

TEST_CASE("Restating a problem in other units changes nothing") {
    const char* text = GENERATE(radiating_fin, quenched_ball, pulled_plate);
    SolveOptions options;
    options.library = "none";
    options.threads = 1;
    const Problem plain = problem_from(restated(text, {}));
    const Run expected = solve(plain, options);
    REQUIRE(expected.assessment.verdict == Verdict::Verified);
    Random random(1);
    const Points points = Domain(plain).sample(Place{}, 200, random);
    for (unsigned seed = 1; seed <= 4; ++seed) {
        CAPTURE(restated(text, seed));
        const Problem problem = problem_from(restated(text, seed));
        const Run run = solve(problem, options);
        CHECK(run.assessment.verdict == Verdict::Verified);
        CHECK(testing::relative_distance(field_values(problem, *run.model, points)[0],
                                         field_values(plain, *expected.model, points)[0]) < options.tolerance);
        for (std::size_t index = 0; index < plain.quantities.size(); ++index) {
            const QuantityResult& found = run.assessment.quantities[index];
            const QuantityResult& wanted = expected.assessment.quantities[index];
            const Unit unit = parse_unit(found.unit);
            CHECK_THAT(unit.to_si(found.value), WithinAbs(wanted.value, *wanted.error + unit.scale * *found.error));
        }
    }
}

TEST_CASE("A restated problem has the same residuals, to rounding") {
    const char* text = GENERATE(radiating_fin, quenched_ball, pulled_plate);
    // Any smooth field will do.
    struct Waves final : Solution {
        [[nodiscard]] Columns jets(std::span<const Jet> wanted, const Points& points) const override {
            Columns values(wanted.size());
            for (std::size_t jet = 0; jet < wanted.size(); ++jet) {
                const std::vector<int>& by = wanted[jet].derivative;
                const double phase = wanted[jet].field + std::accumulate(by.begin(), by.end(), 3.0 * std::ssize(by));
                for (const double x : points.coordinates[0]) {
                    values[jet].push_back(300 + 100 * std::sin(40 * x + phase));
                }
            }
            return values;
        }
    };
    const Problem plain = problem_from(restated(text, {}));
    Random random(2);
    const Points points = Domain(plain).sample({.surface = Place::Surface::Boundary}, 20, random);
    const auto residuals = [&](const Problem& problem) {
        return evaluate(residuals_of(problem), points, problem, Waves());
    };
    const Columns expected = residuals(plain);
    for (unsigned seed = 1; seed <= 25; ++seed) {
        CAPTURE(restated(text, seed));
        const Columns found = residuals(problem_from(restated(text, seed)));
        REQUIRE(found.size() == expected.size());
        for (std::size_t index = 0; index < found.size(); ++index) {
            CHECK(testing::relative_distance(found[index], expected[index]) < 1e-11);
        }
    }
}
