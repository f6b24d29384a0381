#include "support/catch.hpp"

#include "support/problems.hpp"
#include "support/written_problem.hpp"

#include <pinnate/editing.hpp>
#include <pinnate/units.hpp>

#include <numbers>

using namespace pinnate;
using testing::problem_from;

namespace {

// A fin, with `more` after its parameters.
WrittenProblem fin(const std::string& more = "") {
    return {"T", "k*T_xx = 4*h/(10[mm])*(T - T0)", "T = 100[degC] at x = 0|T_x = 0 at x = L",
            "x = [0, \"L\"]\n[parameters]\nL = \"15[cm]\"\nk = \"110[W/(m*K)]\"\nh = \"14[W/(m^2*K)]\"\n"
            "T0 = \"22[degC]\"\n" +
                more};
}

WrittenProblem fin_with(const std::string& equation, const std::string& more = "") {
    WrittenProblem written = fin(more);
    written.equations = equation;
    return written;
}

WrittenProblem fin_reporting(const std::string& formula, const std::string& unit = "") {
    return fin("[quantities]\nq = \"" + formula + "\"\n" + (unit.empty() ? "" : "[units]\nq = \"" + unit + "\""));
}

// The text that the refusal underlines.
std::string underlined(const WrittenProblem& written) {
    try {
        static_cast<void>(written.read());
    } catch (const InputError& error) {
        const Location& place = error.location();
        std::string text = written.source().text;
        for (int line = 1; line < place.line; ++line) {
            text.erase(0, text.find('\n') + 1);
        }
        CAPTURE(error.what());
        const std::string marked = text.substr(place.column - 1, place.length);
        const std::size_t end = place.excerpt.find('\n');
        CHECK(place.excerpt.substr(place.excerpt.find('^', end) - end - 1, place.length) == marked);
        return marked;
    }
    return "accepted";
}

std::string unit_reported(const WrittenProblem& written) {
    return unit_of_quantity(written.read(), "q").text;
}

} // namespace

TEST_CASE("Units are read as engineers and loggers write them") {
    const auto [text, in_si, usual] = GENERATE(table<std::string, double, std::string>({
        {"mm", 1e-3, "m"},          {"in", 0.0254, "m"},        {"µm", 1e-6, "m"},
        {"MPa", 1e6, "Pa"},         {"N/mm^2", 1e6, "Pa"},      {"psi", 6894.757293168, "Pa"},
        {"W/(m*K)", 1, "W/(m*K)"},  {"W/m/K", 1, "W/(m*K)"},    {"W m-1 K-1", 1, "W/(m*K)"},
        {"W/(m·°C)", 1, "W/(m*K)"}, {"W/cm²", 1e4, "W/m^2"},    {"kJ/(kg degF)", 1800, "J/(kg*K)"},
        {"cP", 1e-3, "Pa*s"},       {"mph", 0.44704, "m/s"},    {"1/min", 1 / 60.0, "1/s"},
        {"kWh", 3.6e6, "J"},        {"g/cm**3", 1e3, "kg/m^3"}, {"MPa*m^(1/2)", 1e6, "Pa*m^0.5"},
        {"cmH2O", 98.0665, "Pa"},   {"%", 0.01, "1"},           {"deg", std::numbers::pi / 180, "1"},
    }));
    CAPTURE(text);
    CHECK_THAT(parse_unit(text).to_si(1.0), WithinRel(in_si, 1e-9));
    CHECK(parse_unit(text).dimension == parse_unit(usual).dimension);
}

TEST_CASE("A degree is absolute alone, and a difference in a compound unit") {
    for (const char* text : {"degC", "°C", "Deg C", "℃", "celsius"}) {
        CHECK(parse_unit(text).to_si(25.0) == 298.15);
    }
    CHECK(parse_unit("degF").to_si(212.0) == 373.15);
    CHECK(parse_unit("degC").from_si(273.15) == 0);
    CHECK(parse_unit("degC/min").to_si(60.0) == 1);
    CHECK(parse_unit("delta_degF").to_si(9.0) == 5);
    CHECK(parse_unit("degC").difference().text == "K");
}

TEST_CASE("Units that could be misread are refused") {
    const auto [text, reason] = GENERATE(table<std::string, std::string>({{"rpm", "counts turns"},
                                                                          {"cycles/s", "counts turns"},
                                                                          {"W/m K", "ambiguous"},
                                                                          {"W/m*K", "ambiguous"},
                                                                          {"W/mK", "millikelvin"},
                                                                          {"gal", "ambiguous"},
                                                                          {"Mpa", "case-sensitive"},
                                                                          {"N-m", "N*m"},
                                                                          {"s since 1970", "Unknown unit"},
                                                                          {"K @ 273", "cannot be read"},
                                                                          {"m^", "power"},
                                                                          {"(m", "lacks"},
                                                                          {"mm^999", "too large or too small"},
                                                                          {"", "cannot be read"}}));
    CAPTURE(text);
    CHECK_THROWS_WITH(parse_unit(text), ContainsSubstring(reason));
}

TEST_CASE("A number with a unit is its value in SI") {
    const Problem problem = fin().read();
    CHECK(number_in(problem, "20[mm]") == 0.02);
    CHECK(number_in(problem, "2 [cm]") == 0.02);
    CHECK(number_in(problem, "-5[degC]") == 268.15);
    CHECK_THAT(number_in(problem, "T0 - 5[degC]"), WithinRel(17.0, 1e-12));
    CHECK(number_in(problem, "-2[MPa]") == -2e6);
    CHECK_THROWS_WITH(number_in(problem, "-300[degC]"), ContainsSubstring("absolute zero"));
    CHECK_THROWS_WITH(number_in(problem, "-5[degC]^4"), ContainsSubstring("brackets"));
    CHECK_THROWS_WITH(number_in(problem, "(1/3)[mm]"), ContainsSubstring("follows a plain number"));
    CHECK_THROWS_WITH(number_in(problem, "4[mm"), ContainsSubstring("lacks its ']'"));
    CHECK(typeset_unit("W/(m^2*degC)") == "W/(m²·°C)");
}

TEST_CASE("A file with no unit has none, whatever its titles and columns hold") {
    ProblemSource source = WrittenProblem{}.source();
    source.text.insert(0, "title = \"A 4[mm] plate\"\n");
    const Problem problem = read_problem(source);
    CHECK_FALSE(has_units(problem));
    CHECK(unit_of(problem, "u").text.empty());
    CHECK_THROWS_WITH(number_in(problem, "4[mm]"), ContainsSubstring("has no units"));
}

TEST_CASE("A parameter keeps the unit in which it was written") {
    const Problem problem = fin("w = { value = \"4[mm]\", range = [\"0.2[cm]\", \"0.01[m]\"] }\nwide = \"2*w\"\n"
                                "area = \"w*L\"\npower = { value = 0, range = [0, \"5[kW]\"] }")
                                .read();
    const auto named = [](const Problem& own, const std::string& name) {
        return *std::ranges::find(own.parameters, name, &Parameter::name);
    };
    CHECK(named(problem, "T0").value == 22);
    CHECK(named(problem, "w").range == Interval{2, 10});
    CHECK((named(problem, "wide").value == 8 && unit_of(problem, "wide").text == "mm"));
    CHECK(unit_of(problem, "area").text == "m^2");
    CHECK(named(problem, "power").range == Interval{0, 5});
    const Problem changed = with_parameters(problem, {{"w", 5}, {"T0", -10}});
    CHECK(named(changed, "wide").value == 10);
    CHECK_THAT(number_in(changed, "T0"), WithinRel(263.15, 1e-15));

    const Unit millimetres = unit_of(problem, "w");
    CHECK(number_in_unit(problem, "6", millimetres) == 6);
    CHECK(number_in_unit(problem, "1/2", millimetres) == 0.5);
    CHECK(number_in_unit(problem, "1[in]", millimetres) == 25.4);
    CHECK(number_in_unit(problem, "L/10", millimetres) == 15);
    CHECK_THROWS_WITH(number_in_unit(problem, "1[s]", millimetres), ContainsSubstring("units differ"));
    CHECK_THROWS_WITH(number_in_unit(problem, "50[Hz]", parse_unit("rad/s")), ContainsSubstring("2*pi"));
    check_refused(fin("[units]\nL = \"mm\""), "keeps the unit");
}

TEST_CASE("A mismatch is underlined where it stands") {
    CHECK(underlined(fin()) == "accepted");
    CHECK(underlined(fin_with("k*T_xx = h*(T - T0)")) == "h*(T - T0)");
    CHECK(underlined(fin_with("k*T_xx = h/L*(T - 22)")) == "22");
    CHECK(underlined(fin_with("k*T_xx + (T - T0)*h = 0")) == "(T - T0)*h");
    CHECK(underlined(fin_with("T_xx = 1[K/m^2]*exp(-x)")) == "-x");
    CHECK(underlined(fin_with("T_xx = if(x < 0.1, 1[K/m^2], 0)")) == "0.1");
    CHECK(underlined(fin_with("T_xx = if(x < L/2, 1[K/m^2], 2[K/m])")) == "2[K/m]");
    CHECK(underlined(fin_with("T_xx = f", "[define]\nf = \"1[K/m^2]*(x/L + x)\"")) == "x");
    CHECK(underlined(fin_reporting("T at x = 20")) == "20");
    CHECK(underlined(fin_reporting("T at x = 0", "mm")) == "mm");
    CHECK(underlined(fin("[units]\nx = \"s\"")) == "s");
    CHECK(underlined(fin("[guess]\nT = \"300*x/L\"")) == "300*x/L");
    check_refused(fin("w = { value = \"4[mm]\", range = [2, 8] }"), "2[mm], in quotation marks");
    check_refused(fin("[training]\nscales = { T = [20, 100] }"), "has no unit");
    check_refused(fin("[units]\nTT = \"K\""), "Did you mean");
    check_refused(fin_with("k*T_xx = h/L*(T - 22[C])"), "write degC");
    check_refused(fin_with("T_xx = 1[K/m^2]*(x/L)^n*x^n", "n = { value = 1, range = [1, 2] }"), "no fixed number");
}

TEST_CASE("Dimensions are inferred through any equation") {
    const Problem mode = WrittenProblem{"psi", "-psi_xx = k^2*psi", "psi = 0 on boundary|integral(psi^2) = 1",
                                        "x = [0, \"2[nm]\"]\n[unknowns]\nk = { guess = \"1.5[1/nm]\" }"}
                             .read();
    CHECK(unit_of(mode, "psi").text == "1/m^0.5");
    const Problem flow = WrittenProblem{"u|p", "1[cP]*u_xx = p_x|u_x = 1[1/s]*x/1[mm]", "u = 0 at x = 0|p = 0 at x = 0",
                                        "x = [0, \"1[mm]\"]"}
                             .read();
    CHECK((unit_of(flow, "u").text == "m/s" && unit_of(flow, "p").text == "Pa"));
    check_refused(
        {"u", "u_t = u_xx", "u = 0 on boundary|u = sin(pi*x/1[m]) at t = 0", "x = [0, \"1[m]\"]\nt = [0, \"1[s]\"]"},
        "units differ");
    // An exponent that is changed is checked again.
    const Problem power_law = fin_with("T_xx = 1[K/m^3]*x^n", "n = 1").read();
    CHECK_THROWS_WITH(with_parameters(power_law, {{"n", 2}}), ContainsSubstring("units differ"));
}

TEST_CASE("Integrals and loads carry the measure of their place and system") {
    const auto in = [](const std::string& domain, const std::string& formula) {
        return WrittenProblem{"T", "laplacian(T) = -1[K/m^2]", "T = 300[K] on boundary",
                              domain + "\n[quantities]\nq = \"" + formula + "\""};
    };
    const std::string plane = "x = [0, \"1[m]\"]\ny = [0, \"2[m]\"]";
    const std::string ring = "r = [\"1[m]\", \"2[m]\"]\nsystem = \"cylindrical\"";
    const std::string wedge = "theta = [0, \"90[deg]\"]\n" + ring;
    CHECK(unit_reported(in(plane, "integral(T)")) == "m^2*K");
    CHECK(unit_reported(in(plane, "mean(T)")) == "K");
    CHECK(unit_reported(in(plane, "integral(1[W/(m*K)]*T_n) on boundary")) == "W/m");
    CHECK(unit_reported(in(plane, "integral(T) at x = 0")) == "m*K");
    CHECK(unit_reported(in(plane, "integral(T) on boundary at x = 0")) == "m*K");
    CHECK(unit_reported(in(plane, "integral(T, y) at x = 0")) == "m*K");
    CHECK(unit_reported(in(ring, "integral(T)")) == "m^2*K");
    CHECK(unit_reported(in(ring, "integral(T) at r = 2[m]")) == "m*K");
    CHECK(unit_reported(in(wedge, "integral(T) at theta = 0")) == "m*K");
    CHECK(unit_reported(in(wedge, "integral(T) on boundary")) == "m*K");
    CHECK(unit_reported(in("r = [0, \"1[m]\"]\nsystem = \"spherical\"", "integral(T)")) == "m^3*K");

    const WrittenProblem wire{"T", "-1[W/(m*K)]*laplacian(T) = Q*delta(r)", "T = 0 on boundary",
                              "r = [0, \"1[m]\"]\nsystem = \"cylindrical\"\n[parameters]\nQ = \"1[W/m]\""};
    CHECK(unit_of(wire.read(), "T").text == "K");
    check_refused({"T", "laplacian(T) = 0", "T = x on boundary", "x = [0, \"1[m]\"]\ny = [0, 1]"}, "one dimension");
    check_refused(in(plane + "\nshape = \"box - disk(0.5[m], 1[m], 0.1)\"", "mean(T)"), "needs its own");
}

TEST_CASE("The terms of an energy, its loads and its history agree") {
    const auto bar = [](const std::string& load) {
        return outcome_of({"p.toml", "fields = [\"u\"]\nenergy = [\"2[kN]*(1 + H)*u_x^2/2\", \"-F*u at x = 1[m]\"]\n"
                                     "conditions = [\"u = 0 at x = 0\"]\n[domain]\nx = [0, \"1[m]\"]\n[steps]\nF = " +
                                         load +
                                         "\n[history]\nH = { maximum = \"u_x\", seed = 0 }\n[quantities]\n"
                                         "q = \"u_step1 at x = 1[m]\"\n[units]\nq = \"mm\""});
    };
    CHECK_THAT(bar(R"(["1[N]", "3[N]"])"), ContainsSubstring("accepted"));
    CHECK_THAT(bar(R"(["1[N]", 3])"), ContainsSubstring("units differ"));
    CHECK_THAT(bar(R"({ to = "1[N/m]", count = 2 })"), ContainsSubstring("units differ"));
}

TEST_CASE("Vectors and tensors have one dimension") {
    const auto plate = [](const std::string& load, const std::string& stress) {
        return "fields = [\"u\"]\nvectors = [\"u\"]\nequations = [\"div(s) = 0\"]\nconditions = [\"u = 0 at x = 0\", "
               "\"dot(s, normal) = " +
               load +
               " elsewhere\"]\n[domain]\nx = [0, \"1[m]\"]\ny = [0, \"1[m]\"]\n[define]\n"
               "e = \"(grad(u) + transpose(grad(u)))/2\"\ns = \"" +
               stress + "\"\n[units]\nu = \"mm\"\ns = \"MPa\"";
    };
    const std::string hooke = "70[GPa]*(e + trace(e)*identity)";
    const Problem problem = problem_from(plate("[0, -2[MPa]]", hooke));
    for (const char* formula : {"u", "u2", "u[1]", "norm(u)"}) {
        CHECK(unit_of(problem, formula).text == "mm");
    }
    CHECK(unit_of(problem, "s[1, 2]").text == "MPa");
    CHECK(unit_of(problem, "ddot(s, e)").dimension == parse_unit("J/m^3").dimension);
    CHECK(unit_of(problem, "det(s)").dimension == parse_unit("Pa^2").dimension);
    CHECK(unit_of(problem, "inverse(s)").dimension == parse_unit("1/Pa").dimension);
    CHECK(unit_of(problem, "curl(u)").text.empty());
    CHECK_THROWS_WITH(problem_from(plate("[1[N], -2[MPa]]", hooke)), ContainsSubstring("component"));
    CHECK_THROWS_WITH(problem_from(plate("[0, -2[N]]", hooke)), ContainsSubstring("left side"));
    CHECK_THROWS_WITH(problem_from(plate("0", "70[GPa]*e + identity")), ContainsSubstring("units differ"));
}

TEST_CASE("Absolute temperatures are never taken for differences") {
    const std::string more = "dT = \"5[degC]\"\nsigma = \"5.67e-8[W/(m^2*K^4)]\"\n";
    const auto starting = [&](const std::string& value) {
        WrittenProblem written = fin(more);
        written.conditions = "T = " + value + " at x = 0|T_x = 0 at x = L";
        return written;
    };
    for (const char* value :
         {"T0 + 5[K]", "300[K]", "(T0 + 30[degC])/2", "T0*(1 - x/L) + 80[degF]*x/L", "T0 + (80[degC] - T0)*cos(x/L)",
          "max(T0, 0[degC])", "T0*(x < L/2) + 5[degC]*(x >= L/2)"}) {
        check_accepted(starting(value));
    }
    CHECK(underlined(starting("T0 + 5[degC]")) == "5[degC]");
    CHECK(underlined(starting("T0 + dT")) == "dT");
    CHECK(underlined(starting("100[degC]*cos(x/L)")) == "100[degC]");
    CHECK(underlined(starting("0")) == "0");
    CHECK(underlined(fin_with("k*T_xx = h/L*dT", more)) == "dT");
    CHECK(underlined(fin_with("k*T_xx = h/L*(T + dT)", more)) == "dT");
    for (const char* equation :
         {"k*T_xx = h/L*T - h/L*T0", "k*L*T_xx = sigma*(T^4 - T0^4)", "k*L*T_xx = sigma*(T + T0)*(T^2 + T0^2)*(T - T0)",
          "k*T_xx = h/L*(T0 - 0[K])", "T_xx = 1[K/m^2]*exp(-300[K]/T)", "T_xx = (T - T0)/L^2*(T/T0)^0.5"}) {
        check_accepted(fin_with(equation, more));
    }
    check_accepted(fin_with("diff(k*(1 + 0.001[1/K]*T)*T_x, x) = 0"), "counts from absolute zero");
    check_accepted(fin_with("T_xx = 1[K^2/m^2]/dT", more), "as a divisor");
}

TEST_CASE("A result in Celsius has an offset only if it is absolute") {
    const auto offset_of = [](const std::string& formula) {
        return unit_of_quantity(fin_reporting(formula, "degC").read(), "q").offset;
    };
    CHECK(offset_of("maximum(T)") == 273.15);
    CHECK(offset_of("integral(T)/L") == 273.15);
    CHECK(offset_of("T - T0 at x = L") == 0);
    CHECK(offset_of("L*T_x at x = 0") == 0);
    check_refused(fin_reporting("T - 300[K] at x = L", "degC"), "ambiguous");
    check_refused(fin_reporting("integral(T)/L - T0", "degC"), "ambiguous");
    check_refused(fin_reporting("T + T0 at x = L"), "absolute temperature");
    CHECK(unit_reported(fin_reporting("maximum(T)")) == "K");
}

TEST_CASE("Edits and sketches keep a file's units") {
    const ProblemSource source = WrittenProblem{"T", "laplacian(T) = 0", "T = 300[K]*x/L on boundary",
                                                "x = [0, \"L\"]\ny = [\"-1[cm]\", \"1[cm]\"]\n[parameters]\n"
                                                "L = \"40[mm]\"\n[units]\nx = \"mm\""}
                                     .source();
    const Sketch sketch = sketch_problem(source);
    CHECK((sketch.units.at(0).text == "mm" && sketch.units.at(1).text == "m"));
    CHECK(std::ranges::count(sketch.sides, "at x = L", &Sketch::Side::place) == 1);
    CHECK(std::ranges::count(sketch.sides, "at y = -1[cm]", &Sketch::Side::place) == 1);
    ProblemText text(source.text);
    cut_hole(text, sketch.space, sketch.units[0]);
    set_parameter_value(text, "L", 50, "mm");
    CHECK(text.value({"shapes", "hole"}) == "disk(20[mm], 0[mm], 4[mm])");
    CHECK(problem_from(text.text()).parameters[0].value == 50);
}
