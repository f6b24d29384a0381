#include "strategies/trials.hpp"

#include "library/anchors/calibration.hpp"
#include "library/anchors/greedy.hpp"
#include "library/lazy_check.hpp"
#include "library/worth.hpp"
#include "strategies/strategy.hpp"

#include <algorithm>
#include <fmt/core.h>

namespace pinnate {
namespace {

constexpr int records_per_parameter = 8;   // members that are checked, for each of up to three parameters
constexpr int reference_margin = 3;        // the reference is this much finer than the blend's expected error
constexpr double coarsest_reference = 0.1; // its tolerance, at most
constexpr int least_blend_records = 3;     // fewer do not replace the earlier ones
constexpr double trial_check_share = 0.9;  // of the remaining budget
constexpr double rival_share = 0.3;        // likewise
constexpr std::size_t timed_trials = 3;

} // namespace

void calibrate_blend(Session& session, const Family& family, Library& library) {
    const auto known = std::make_shared<const Library>(library);
    std::vector<BlendRecord> records;
    for (std::size_t count = 0; count < records_per_parameter * std::min<std::size_t>(family.dimensions(), 3);
         ++count) {
        if (session.interruption()) {
            break;
        }
        const GreedySearch::Pick blended = GreedySearch::assess(session, family, known, family.draw(session.random()));
        const Problem member = family.member(blended.task);
        const SessionOptions limits = session.share_of_rest(0.5);
        // The reference need only be finer than the blend.
        const Check check(member,
                          std::clamp(blended.error / reference_margin,
                                     std::min(session.tolerance() / 2, coarsest_reference), coarsest_reference),
                          limits.seconds, limits.stop);
        if (const std::optional<double> error = check.rough_error(*blended.blend)) {
            records.push_back({member.parameter_values(), blended.loss, *error});
        }
    }
    if (records.size() >= least_blend_records) {
        set_blend_records(library, records);
    }
}

std::vector<Trial> run_trials(Session& session, const Family& family, const Library& library,
                              const std::string& strategy, int count) {
    const ChosenStrategy chosen(strategy);
    std::vector<Trial> trials;
    while (std::ssize(trials) < count && !session.interruption()) {
        const Problem member = family.member(family.draw(session.random()));
        // A copy for each, so that none gains from the derivatives that another has worked out.
        const Transfer transfer(std::make_shared<const Library>(library), member);
        SessionOptions limits = session.share_of_rest(0.5);
        if (limits.observer) {
            limits.observer = [show = limits.observer, number = trials.size() + 1](Progress progress) {
                progress.activity = fmt::format("trial {}: {}", number, progress.activity);
                show(progress);
            };
        }
        const ProblemAnalysis analysis(member);
        Session own(analysis, limits);
        const Outcome outcome = chosen.run(own, &transfer);
        const double seconds = own.seconds();
        // A trial that the budget cut off says nothing about the library, unless it ran for a second or more.
        if (outcome.fit.ending == Ending::Stopped || (own.interruption() && seconds < 1)) {
            break;
        }
        LazyCheck lazy_check(member, limits.tolerance, session.share_of_rest(trial_check_share).seconds, limits.stop);
        const Assessment assessment = lazy_check.assess(outcome.fit.model);
        trials.push_back({member.parameter_values(),
                          assessment.error,
                          seconds,
                          outcome.strategy,
                          {},
                          assessment.verdict == Verdict::Verified});
    }
    for (std::size_t index = 0; index < std::min(timed_trials, trials.size()) && !session.interruption(); ++index) {
        time_rivals(trials[index], family.member(family.task_at(trials[index].parameters)), session.tolerance(),
                    session.share_of_rest(rival_share).seconds, session.stop());
    }
    return trials;
}

} // namespace pinnate
