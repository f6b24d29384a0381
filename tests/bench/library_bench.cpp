// Tries the reduced basis of each library that is named, or else of each that is installed, on members that it never
// saw: their time beside training from scratch, and their estimated errors beside the true ones. "harmful" names one
// more measurement.
#include "base/parallel.hpp"
#include "library/building/anchor_solves.hpp"
#include "library/reduced/reduced_basis.hpp"
#include "library/worth.hpp"
#include "methods/ansatz/architecture.hpp"
#include "verify/check.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>

namespace pinnate {
namespace {

constexpr double most_seconds = 20;
constexpr double never = std::numeric_limits<double>::infinity();
constexpr std::size_t unseen_members = 200;
constexpr std::size_t scratch_members = 8;
constexpr double reference_share = 0.3; // of the tolerance, which the check refines further

struct Judgement {
    bool trusted = false;
    std::optional<double> error;
    double field_ratio = 0; // these two are true errors over their estimates
    double quantity_ratio = 0;
};

void judge(Judgement& outcome, const Members& members, const Problem& member, double tolerance) {
    const std::vector<double> parameters = member.parameter_values();
    const MemberAnswer answer = members.answer(parameters);
    outcome.trusted = answer.least_tolerance <= tolerance;
    if (!std::isfinite(answer.estimate.fields)) {
        return;
    }
    const Check check(member, reference_share * tolerance, most_seconds);
    outcome.error = check.assess(members.model(parameters)).error;
    if (outcome.error) {
        outcome.field_ratio = *outcome.error / answer.estimate.fields;
        const std::vector<double> truths =
            measure_quantities(ProblemAnalysis(member), *check.reference(), parameters, reference_share * tolerance)[0];
        for (std::size_t index = 0; index < truths.size(); ++index) {
            outcome.quantity_ratio =
                std::max(outcome.quantity_ratio,
                         std::abs(answer.quantities[index] - truths[index]) / answer.estimate.quantities[index]);
        }
    }
}

void try_library(const LibraryEntry& entry) {
    const std::shared_ptr<const Library> library = open_library(entry.path);
    const Family family(reread_problem(library->family));
    const Members members = Members::open(family.problem(), library).value();
    Random random(2026);
    std::vector<Problem> problems;
    std::vector<Judgement> outcomes(unseen_members);
    std::vector<double> seconds;
    std::vector<double> fresh;
    while (problems.size() < unseen_members) {
        problems.push_back(family.member(family.draw(random)));
    }
    for (const ThreadLimit threads(1); const Problem& member : problems) {
        const std::vector<double> parameters = member.parameter_values();
        const Stopwatch clock;
        std::ignore = members.answer(parameters);
        seconds.push_back(clock.seconds());
    }
    for (const ThreadLimit threads(1); const Problem& member : std::span(problems).first(scratch_members)) {
        Trial trial;
        time_rivals(trial, member, library->tolerance, most_seconds, {});
        fresh.push_back(trial.scratch_seconds.value());
    }
    parallel_for(unseen_members,
                 [&](std::size_t index) { judge(outcomes[index], members, problems[index], library->tolerance); });
    const auto is_wrongly_trusted = [&](const Judgement& each) {
        return each.trusted && each.error > library->tolerance;
    };
    fmt::print("{:14} to {:.0e}: {:.3f} ms, scratch {:.0f} ms ({:.0f} times); {} of {} trusted, {} checked, {} trusted "
               "beyond the tolerance; "
               "true error over estimate at most {:.2f} in the fields and {:.2f} in the quantities\n",
               entry.name, library->tolerance, 1e3 * median_of(seconds), 1e3 * median_of(fresh),
               median_of(fresh) / median_of(seconds), std::ranges::count_if(outcomes, &Judgement::trusted),
               unseen_members,
               std::ranges::count_if(outcomes, [](const Judgement& each) { return each.error.has_value(); }),
               std::ranges::count_if(outcomes, is_wrongly_trusted),
               std::ranges::max(outcomes, {}, &Judgement::field_ratio).field_ratio,
               std::ranges::max(outcomes, {}, &Judgement::quantity_ratio).quantity_ratio);
}

double seconds_to_verify(const Run& run) {
    return run.assessment.verdict == Verdict::Verified ? run.train_seconds : never;
}

// The shipped anchors and their records, with the weights of a saturated random network.
std::shared_ptr<const Library> harmful_library(Random& random) {
    auto library = std::make_shared<Library>(load_library(find_library("burgers").path));
    library->reduced.clear();
    for (Anchor& anchor : library->anchors) {
        for (Network& network : anchor.model.pieces.front().networks) {
            network.weights = random_weights(network.shape(), random);
            std::ranges::transform(network.weights, network.weights.begin(), [](double weight) { return 3 * weight; });
        }
    }
    return library;
}

void time_harmful_library() {
    const Problem problem = read_problem_file(find_problem("burgers"));
    std::vector<double> ratios;
    for (std::uint64_t seed = 1; seed <= 5; ++seed) {
        Random random(seed);
        const SolveOptions plain{.strategy = "scratch", .tolerance = 1e-4, .seconds = most_seconds, .seed = seed};
        SolveOptions misled = plain;
        misled.strategy = "auto";
        misled.library_in_memory = harmful_library(random);
        ratios.push_back(seconds_to_verify(solve(problem, misled)) / seconds_to_verify(solve(problem, plain)));
    }
    fmt::print("auto with a harmful library: {:.2f} times as long as scratch\n", median_of(ratios));
}

} // namespace
} // namespace pinnate

int main(int count, char** words) try {
    const std::vector<std::string> names(words + 1, words + count);
    for (const std::string& name : names) {
        name == "harmful" ? pinnate::time_harmful_library() : pinnate::try_library(pinnate::find_library(name));
    }
    for (const pinnate::LibraryEntry& entry :
         names.empty() ? pinnate::installed_libraries() : std::vector<pinnate::LibraryEntry>()) {
        if (entry.modes > 0) {
            pinnate::try_library(entry);
        }
    }
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
