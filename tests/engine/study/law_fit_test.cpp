#include "study/records/run_record.hpp"
#include "support/observations.hpp"

#include <pinnate/export.hpp>

#include <nlohmann/json.hpp>

using namespace pinnate;
using namespace pinnate::testing;

namespace {

// With k = 2 exp(T/50) and a flux of 400 through a unit slab, 100 exp(T/50) = 100 + 400 x.
double true_conductivity(double temperature) {
    return 2 * std::exp(temperature / 50);
}

double slab_temperature(double x) {
    return 50 * std::log(1 + 4 * x);
}

std::string slab(const std::string& far_side = "k*T_n = 400",
                 const std::string& unknowns = "k = { guess = 300, of = ['T'] }") {
    return fmt::format(
        "fields = ['T']\nequations = ['div(k(T)*grad(T)) = 0']\nconditions = ['T = 0 at x = 0', '{} at x = 1']\n"
        "[domain]\nx = [0, 1]\n[unknowns]\n{}\n",
        far_side, unknowns);
}

Run fit_law(const Problem& problem, double tolerance) {
    return solve(problem, {.library = "none", .tolerance = tolerance, .iterations = 1'000'000, .threads = 1});
}

void check_band(const LawResult& law, const std::function<double(double)>& truth, double widest) {
    REQUIRE(law.deviations.size() == law.values.size());
    for (std::size_t index = 0; index < law.values.size(); index += 10) {
        CAPTURE(law.arguments[index], law.values[index]);
        CHECK(std::abs(law.values[index] - truth(law.arguments[index])) < 3.5 * law.deviations[index]);
        CHECK(law.deviations[index] < widest * std::abs(truth(law.arguments[index])));
    }
}

} // namespace

TEST_CASE("a law is found within its band, and is stored, exported and evaluated") {
    const Problem problem =
        with_data(slab() + "[quantities]\nhot = 'k at x = 1'", "x,T\n" + readings(60, 1, slab_temperature, 0.02));
    const Run run = fit_law(problem, 0.02);
    check_verdict(run, Verdict::Verified, "The law k is for T from");
    const LawResult& law = run.fit.laws.at(0);
    CHECK(law.arguments.front() == Approx(slab_temperature(1.0 / 60)).margin(0.1));
    CHECK(law.arguments.back() == Approx(slab_temperature(1)).margin(0.1));
    check_band(law, true_conductivity, 0.01);
    const QuantityResult& hot = run.assessment.quantities.at(0);
    CHECK(std::abs(hot.value - 10) < hot.error.value());
    CHECK(hot.deviation.value() == Approx(law.deviations.back()).epsilon(0.3));
    CHECK(field_values(problem, *run.model, Points{{{0.5}}}).at(1)[0] == Approx(6).epsilon(0.005));
    CHECK(parse_csv(laws_csv(run), "k.csv").columns == Columns{law.arguments, law.values, law.deviations});
    CHECK(read_run_record(JsonView(write_run_record(run).dump())).fit.laws == run.fit.laws);
    CHECK(summarise_fit(run).at(1).rows.size() == 6);
}

TEST_CASE("a law that the data leave open is not verified") {
    const std::string exact = "x,T\n" + readings(40, 1, slab_temperature, 0);
    SECTION("in its scale, where no flux is known") {
        check_verdict(fit_law(with_data(slab("T = 50*log(5)"), exact), 0.5), Verdict::Inaccurate, "do not determine k");
    }
    SECTION("against a number that can make up for it") {
        const std::string unknowns = "k = { guess = 1, of = ['T'] }\nq = { guess = 100 }";
        CHECK(fit_law(with_data(slab("k*T_n = q", unknowns), exact), 0.5).assessment.verdict == Verdict::Inaccurate);
    }
    SECTION("beyond the data, where the problem still reads it") {
        const Run run = fit_law(with_data(slab(), "x,T\n" + readings(40, 0.15, slab_temperature, 0.02)), 0.02);
        check_verdict(run, Verdict::Inaccurate, "The data determine k");
        CHECK(run.fit.laws.at(0).arguments.back() == Approx(slab_temperature(0.15)).margin(0.1));
        check_band(run.fit.laws.at(0), true_conductivity, 0.05);
    }
}

TEST_CASE("a law does not hide a wrong equation behind a loose tolerance") {
    const auto fit_with = [](double true_flux) {
        const auto weaker = [true_flux](double x) { return slab_temperature(x * true_flux / 400); };
        const std::string rows =
            readings(30, 1, slab_temperature, 0.05, 1, "400,") + readings(30, 1, weaker, 0.05, 2, "200,");
        return fit_law(with_data(slab("k*T_n = q") + "[parameters]\nq = 300", "q,x,T\n" + rows), 0.2);
    };
    const Run run = fit_with(200);
    check_verdict(run, Verdict::Verified);
    check_band(run.fit.laws.at(0), true_conductivity, 0.05);
    check_verdict(fit_with(210), Verdict::Inaccurate, "pattern");
}

TEST_CASE("a rate is found as a law from a guess of zero") {
    const std::string text =
        "fields = ['u']\nequations = ['u_t = R']\nconditions = ['u = 1 at t = 0']\n[domain]\nt = [0, 3]\n"
        "[unknowns]\nR = { guess = 0, of = ['u'] }";
    const Run run =
        fit_law(with_data(text, "t,u\n" + readings(40, 3, [](double t) { return 1 / (1 + t); }, 1e-3)), 0.1);
    check_verdict(run, Verdict::Verified);
    check_band(run.fit.laws.at(0), [](double u) { return -u * u; }, 0.1);
}

TEST_CASE("laws that cannot be found are refused") {
    const std::string rows = "x,T\n0.5,1\n1,2\n";
    CHECK_THROWS_WITH(problem_from(slab()), ContainsSubstring("only from [data]"));
    CHECK_THROWS_WITH(with_data(slab("k = 3"), rows), ContainsSubstring("condition on it alone"));
    CHECK_THROWS_WITH(with_data(slab("k(2*T)*T_n = 1"), rows), ContainsSubstring("only at its own argument"));
    CHECK_THROWS_WITH(with_data(slab("T = 1", "k = { guess = 1, of = ['T', 'x'] }"), rows),
                      ContainsSubstring("of one real field"));
    CHECK_THROWS_WITH(with_data(slab("T = q", "k = { guess = 1, of = ['T'] }\nq = { guess = 1, of = ['x'] }"), rows),
                      ContainsSubstring("function of coordinates"));
    CHECK_THROWS_WITH(solve(with_data(slab(), rows), {.strategy = "gradient-enhanced"}),
                      ContainsSubstring("unknown law"));
}
