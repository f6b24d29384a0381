#include "library/worth.hpp"

#include "classical/reference.hpp"
#include "library/reduced/reduced_basis.hpp"
#include "methods/planner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

// A library pays if it answers this share of members, each so many times as fast as training afresh.
constexpr double least_paying_share = 0.5;
constexpr double least_paying_gain = 2;

std::string in_seconds(double seconds) {
    return seconds < 1 ? fmt::format("{:.3g} ms", std::stod(fmt::format("{:.2g}", 1e3 * seconds)))
                       : fmt::format("{:.1f} s", seconds);
}

std::optional<double> median_if_any(std::vector<double> values) {
    return values.empty() ? std::nullopt : std::optional(median_of(std::move(values)));
}

} // namespace

void time_rivals(Trial& trial, const Problem& member, double tolerance, double seconds, const std::stop_token& stop) {
    const Stopwatch training;
    const ProblemAnalysis analysis(member);
    Session session(analysis, {.tolerance = tolerance, .seconds = seconds, .paced_by_work = true, .stop = stop});
    train_from_scratch(session);
    trial.scratch_seconds = training.seconds(); // if it was cut short, the library only looks worse for it
    const Stopwatch solving;
    const Reference reference = solve_classically(member, tolerance, seconds, stop);
    trial.classical_seconds =
        reference.solution && reference.error <= tolerance ? std::optional(solving.seconds()) : std::nullopt;
}

BasisSize size_of_bases(const Library& library) {
    BasisSize size;
    for (const std::shared_ptr<const ReducedBasis>& basis : library.reduced) {
        size = {size.modes + basis->modes.rows(), size.anchors + basis->anchors.size()};
    }
    return size;
}

std::optional<LibraryWorth> worth_of(const Library& library) {
    LibraryWorth worth;
    std::array<std::vector<double>, 3> seconds;
    for (const Trial& trial : library.trials) {
        worth.members += trial.error || !trial.estimate ? 1 : 0;
        worth.within_tolerance += trial.verified ? 1 : 0;
        for (auto own = seconds.begin();
             const std::optional<double> each :
             {std::optional(trial.seconds), trial.scratch_seconds, trial.classical_seconds}) {
            own->insert(own->end(), each ? 1 : 0, each.value_or(0));
            ++own;
        }
    }
    if (std::ranges::none_of(library.trials, [](const Trial& trial) { return trial.error.has_value(); })) {
        return {};
    }
    worth.member_seconds = median_of(seconds[0]);
    worth.scratch_seconds = median_if_any(seconds[1]);
    worth.classical_seconds = median_if_any(seconds[2]);
    const double share = static_cast<double>(worth.within_tolerance) / static_cast<double>(worth.members);
    if (share >= least_paying_share && worth.scratch_seconds > least_paying_gain * worth.member_seconds) {
        worth.repaid_after = static_cast<std::size_t>(
            std::ceil(library.pretrain_seconds / (share * (*worth.scratch_seconds - worth.member_seconds))));
    }
    return worth;
}

std::string describe(const LibraryWorth& worth) {
    std::string text = fmt::format("Of {} members that it never saw, {} were within the tolerance. Each took {}",
                                   worth.members, worth.within_tolerance, in_seconds(worth.member_seconds));
    if (!worth.scratch_seconds) {
        return text + ". Training from scratch was not timed.";
    }
    text += fmt::format(", against {} from scratch", in_seconds(*worth.scratch_seconds));
    text += worth.classical_seconds
                ? fmt::format(" and {} by the classical solver.", in_seconds(*worth.classical_seconds))
                : ".";
    if (worth.pays()) {
        return text + fmt::format(" It repays its building after {} members.", *worth.repaid_after);
    }
    const bool is_accurate =
        static_cast<double>(worth.within_tolerance) >= least_paying_share * static_cast<double>(worth.members);
    return text + (is_accurate ? " It does not pay: solving afresh is about as quick."
                               : " It does not pay: too many miss in a field or a quantity, by the check or by its own "
                                 "estimate. Give it more seconds, a looser tolerance or narrower ranges.");
}

} // namespace pinnate
