#include "strategies/shelf.hpp"
#include "study/library_choice.hpp"

#include <pinnate/problem.hpp>
#include <pinnate/strategies.hpp>

#include <algorithm>
#include <fmt/core.h>

namespace pinnate {
namespace {

Offer offer_library(const Problem& problem, const LibraryEntry& entry) {
    Offer offer{.name = entry.name};
    try {
        const Problem family = reread_problem(entry.family);
        offer.summary = entry.modes > 0 ? fmt::format("{}: {} modes", family.title, entry.modes)
                                        : fmt::format("{}: {} stored solutions", family.title, entry.anchors);
        if (const std::optional<ProblemMapping> mapping = usable_mapping(problem, family, &offer.remark)) {
            offer.applies = mapping->difference.empty();
            offer.remark = offer.applies ? "" : mapping->difference + " It could still supply starting weights.";
        }
    } catch (const InputError& error) {
        offer.remark = "The library's own problem cannot be read: " + error.reason();
    }
    return offer;
}

bool has_as_member(const LibraryEntry& entry, const Problem& problem) {
    try {
        return find_membership(problem, reread_problem(entry.family)).has_value();
    } catch (const InputError&) {
        return false; // its offer gives the reason
    }
}

// Those that the choice allows.
std::vector<LibraryEntry> usable_libraries(const Problem& problem, const std::string& library) {
    if (library != "auto") {
        return library == "none" ? std::vector<LibraryEntry>{} : std::vector{find_library(library)};
    }
    std::vector<LibraryEntry> members = installed_libraries();
    std::erase_if(members, [&](const LibraryEntry& entry) { return !has_as_member(entry, problem); });
    return members;
}

} // namespace

std::vector<Offer> offer_libraries(const Problem& problem) {
    std::vector<Offer> offers;
    for (const LibraryEntry& entry : installed_libraries()) {
        offers.push_back(offer_library(problem, entry));
    }
    std::ranges::stable_partition(offers, &Offer::applies);
    return offers;
}

std::vector<Offer> offer_strategies(const Problem& problem, const std::string& library) {
    const std::vector<LibraryEntry> libraries = usable_libraries(problem, library);
    std::vector<Offer> offers;
    for (const StrategyInfo& info : list_strategies()) {
        const ChosenStrategy chosen(info.name);
        std::optional<std::string> why_not = chosen.why_not(problem);
        const bool lacking = needs_library(chosen) &&
                             std::ranges::none_of(libraries, [&](const auto& each) { return serves(each, chosen); });
        if (!why_not && lacking) {
            why_not = why_not_pretrain_now(problem, chosen, library);
        }
        offers.push_back({info.name, info.summary, !why_not,
                          why_not.value_or(lacking ? "No library holds what it needs, so it pre-trains first." : "")});
    }
    std::ranges::stable_partition(offers, &Offer::applies);
    return offers;
}

std::vector<Offer> offer_pretraining(const Problem& problem) {
    std::vector<Offer> offers;
    for (const StrategyInfo& info : list_strategies()) {
        if (const ChosenStrategy chosen(info.name); chosen.needs() != Needs::Nothing) {
            const std::optional<std::string> why_not = chosen.why_not(problem);
            offers.push_back({info.name, info.summary, !why_not, why_not.value_or("")});
        }
    }
    std::ranges::stable_partition(offers, [](const Offer& offer) { return offer.name == "auto"; });
    return offers;
}

} // namespace pinnate
