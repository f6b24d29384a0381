#include "library/anchors/blend.hpp"
#include "library/anchors/calibration.hpp"
#include "library/reduced/reduced_members.hpp"
#include "strategies/shelf.hpp"

#include <pinnate/library.hpp>
#include <pinnate/problem.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace pinnate {

struct Preview::State {
    Problem problem;
    Transfer transfer;
    std::shared_ptr<const ReducedMembers> members; // null if anchors are blended
};

std::optional<Preview> Preview::open(const Problem& problem, const std::string& library) {
    if (library == "none") {
        return {};
    }
    std::optional<Transfer> transfer = library == "auto"
                                           ? best_installed(problem, ChosenStrategy("auto"))
                                           : transfer_from(open_library(find_library(library).path), problem);
    if (!transfer || !transfer->is_member()) {
        return {};
    }
    std::shared_ptr<const ReducedMembers> members = ReducedMembers::open(*transfer, problem);
    // A picture of quite another solution would mislead, whatever its label.
    if (constexpr double recognisable = 0.2;
        !members && (transfer->library().anchors.empty() || forecast_blend(*transfer).error > recognisable)) {
        return {};
    }
    Preview preview;
    preview.m_state = std::make_shared<State>(State{problem, std::move(*transfer), std::move(members)});
    return preview;
}

const std::string& Preview::library() const {
    return m_state->transfer.library().name;
}

std::string Preview::caution() const {
    const std::optional<LibraryWorth> worth = worth_of(m_state->transfer.library());
    if (!worth || 2 * worth->within_tolerance >= worth->members) {
        return worth && worth->scratch_seconds && !worth->pays()
                   ? "This library does not pay: solving afresh is about as quick."
                   : "";
    }
    return fmt::format("This library does not pay: only {} of {} members that it never saw were within its tolerance.",
                       worth->within_tolerance, worth->members);
}

Model Preview::at(const std::map<std::string, double>& settings) const {
    const Transfer& opened = m_state->transfer;
    const Problem member = with_parameters(m_state->problem, settings);
    if (std::optional<ReducedMembers::Solved> solved =
            m_state->members ? m_state->members->solve(member.parameter_values(), true) : std::nullopt) {
        return std::move(*solved->model);
    }
    if (opened.library().anchors.empty() ||
        (m_state->members && !opened.library().anchors.front().model.pieces.front().local.empty())) {
        throw InputError("The library has no answer for these values.");
    }
    const Problem& family = opened.family().problem();
    const Transfer moved(opened.shared_library(), family, find_membership(member, family).value_or(opened.mapping()),
                         member);
    // Anchors that share their hidden layer cost no more than one does.
    const std::vector<Anchor>& anchors = opened.library().anchors;
    const bool shallow = std::ranges::all_of(anchors, [](const Anchor& anchor) {
        const std::vector<Network>& networks = anchor.model.pieces.front().networks;
        return networks.size() == 1 && networks.front().activation == Activation::Sine &&
               networks.front().widths.size() == 2;
    });
    return interpolate_nearest(moved, shallow ? anchors.size()
                                              : std::min<std::size_t>(2 + 2 * opened.family().dimensions(), 8));
}

} // namespace pinnate
