#include "made_up_problem.hpp"
#include "study/solve.hpp"
#include "support/catch.hpp"
#include "support/problems.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

using namespace pinnate;
using namespace pinnate::testing;

namespace {

struct Tally {
    std::map<Verdict, int> verdicts;
    int quoted_errors = 0;

    int& operator[](Verdict verdict) { return verdicts[verdict]; }
};

// Both sides measure the error on a sample, and the check adds its reference's, which is a third of the tolerance at
// most.
void require_truthful(const Assessment& assessment, double error, double tolerance) {
    if (assessment.verdict == Verdict::Verified) {
        CHECK(error < 1.1 * tolerance);
    } else if (assessment.verdict == Verdict::Inaccurate &&
               std::ranges::all_of(assessment.quantities, &QuantityResult::verified)) {
        CHECK(error > 0.5 * tolerance);
    }
    if (assessment.checked_by == "balance") {
        CHECK(error > tolerance);
    }
    if (assessment.error && std::isfinite(error)) {
        CHECK_THAT(*assessment.error, WithinAbs(error, 0.2 * error + tolerance / 3));
    }
}

// Returns how many errors were quoted.
int require_covered(const Assessment& assessment, std::span<const MadeUpQuantity> truths) {
    int quoted = 0;
    for (std::size_t index = 0; index < truths.size(); ++index) {
        const QuantityResult& found = assessment.quantities.at(index);
        const MadeUpQuantity& truth = truths[index];
        INFO(fmt::format("{} is {}, and was found as {}", found.name, truth.value, found.value));
        CHECK((found.verified || assessment.verdict != Verdict::Verified));
        CHECK((found.error || !found.verified));
        CHECK_FALSE(found.diverges);
        if (found.error) {
            CHECK(std::abs(found.value - truth.value) <= *found.error + truth.doubt + 1e-11 * std::abs(truth.value));
            ++quoted;
        }
    }
    return quoted;
}

// Returns the true error.
double solve_and_judge(const MadeUpProblem& made, std::uint64_t seed, double tolerance, int iterations, Tally& tally) {
    const Run run = solve(problem_from(made.text),
                          {.library = "none", .tolerance = tolerance, .iterations = iterations, .seed = seed});
    const double error = made.error_of(*run.model);
    const std::string outcome = fmt::format("seed {}: {} after {} of {} iterations, error {:.1e}, tolerance {:.1e}. {}",
                                            seed, describe(run.assessment.verdict), run.iterations, iterations, error,
                                            tolerance, run.assessment.reason);
    INFO(outcome);
    require_truthful(run.assessment, error, tolerance);
    tally.quoted_errors += require_covered(run.assessment, made.quantities);
    ++tally[run.assessment.verdict];
    return error;
}

void try_problems(std::uint64_t first_seed, int count) {
    constexpr int enough = 1500;
    Tally starved;
    Tally fed;
    Tally close;
    for (std::uint64_t seed = first_seed; seed < first_seed + count; ++seed) {
        const MadeUpProblem made(seed);
        INFO(made.text);
        Random random(seed);
        const bool by_descent = !made.linear && made.known.box.size() > 1;
        const double tolerance =
            std::pow(10, by_descent || made.known.box.size() > 2 ? uniform(random, -3, -2) : uniform(random, -6, -2));
        const auto too_few = static_cast<int>(1 + random() % (by_descent ? 200 : 2));
        const double error = solve_and_judge(made, seed, tolerance, too_few, starved);
        solve_and_judge(made, seed, tolerance, enough, fed);
        // A verdict is hardest to get right when the tolerance is next to the error.
        if (error > 1e-8 && error < 0.5) {
            solve_and_judge(made, seed, error * uniform(random, 0.6, 1.2), too_few, close);
        }
    }
    const auto summary = [](Tally tally) {
        return fmt::format("{} verified, {} inaccurate, {} unchecked, {} quantities' errors", tally[Verdict::Verified],
                           tally[Verdict::Inaccurate], tally[Verdict::Unchecked], tally.quoted_errors);
    };
    fmt::print("With too few iterations: {}. With enough: {}. Near the tolerance: {}.\n", summary(starved),
               summary(fed), summary(close));
    CHECK(starved[Verdict::Inaccurate] + close[Verdict::Inaccurate] >= count / 3);
    CHECK(fed.quoted_errors >= 3 * count / 2);
    CHECK(fed[Verdict::Verified] >= 3 * count / 4);
    CHECK(starved[Verdict::Unchecked] + fed[Verdict::Unchecked] + close[Verdict::Unchecked] <= count / 5);
}

} // namespace

TEST_CASE("No verdict is false on a dozen made-up problems") {
    try_problems(1, 12);
}

TEST_CASE("The length over which a field passes a threshold is not said to diverge at a tight tolerance") {
    const MadeUpProblem made(336);
    Tally tally;
    solve_and_judge(made, 336, 4.5e-7, 2, tally);
}

// One slice alone: test_study "[honesty]" -c "slice 3"
TEST_CASE("No verdict is false on 500 made-up problems", "[.][honesty]") {
    for (int slice = 0; slice < 25; ++slice) {
        DYNAMIC_SECTION("slice " << slice) {
            try_problems(100 + 20 * slice, 20);
        }
    }
}
