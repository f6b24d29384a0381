#include "study/library_choice.hpp"

#include "strategies/bases/general_bases.hpp"
#include "strategies/combination.hpp"
#include "strategies/shelf.hpp"

#include <pinnate/library.hpp>

#include <algorithm>
#include <cmath>
#include <fmt/core.h>

namespace pinnate {
namespace {

std::optional<Transfer> from_named(Session& session, const ChosenStrategy& chosen, const SolveOptions& options) {
    std::shared_ptr<const Library> library = options.library_in_memory;
    if (!library) {
        const LibraryEntry entry = find_library(options.library);
        library = open_library(entry.path, parts_unread(entry, chosen));
    }
    std::string why_not;
    std::optional<Transfer> transfer = transfer_from(library, session.analysis().problem, &why_not);
    const std::optional<std::string> unserved = first_unserved(*library, chosen);
    if (transfer && !unserved) {
        return transfer;
    }
    if (transfer) {
        why_not = fmt::format("It holds nothing for '{0}'; 'pretrain --strategies {0}' adds that.", *unserved);
    }
    if (needs_library(chosen)) {
        throw InputError(fmt::format("The library '{}' is of no use here. {}", library->name, why_not));
    }
    session.choose("library left unused", why_not);
    return {};
}

Transfer pretrain_now(Session& session, const SolveOptions& options) {
    constexpr double share = 0.6;
    const Problem& problem = session.analysis().problem;
    const SessionOptions limits = session.share_of_rest(share);
    PretrainOptions asked{
        .strategies = {options.strategy}, .tolerance = limits.tolerance, .seed = limits.seed, .trials = 0};
    if (std::isfinite(limits.seconds)) {
        asked.seconds = std::max(limits.seconds, 1e-3);
    } else {
        asked.iterations = limits.iterations;
    }
    auto library = std::make_shared<Library>(pretrain(problem, asked, limits.observer, limits.stop));
    session.ledger().iterations += asked.iterations.value_or(0);
    session.choose("pre-training", "done first and not kept, as no library holds what the strategy needs");
    return {std::move(library), problem};
}

} // namespace

bool needs_library(const ChosenStrategy& chosen) {
    return needs_library(chosen.needs());
}

std::optional<std::string> why_not_pretrain_now(const Problem& problem, const ChosenStrategy& chosen,
                                                const std::string& library) {
    if (library != "auto") {
        return library == "none" ? "It needs a library, and the library is 'none'."
                                 : "The library holds nothing for it.";
    }
    const auto needs_anchors = [](const ChosenStrategy& member) { return member.needs() == Needs::Anchors; };
    if (std::ranges::any_of(members_of(chosen), needs_anchors) && Family(problem).dimensions() == 0) {
        return "It needs a library. None holds this problem, and no parameter has a range to pre-train one over.";
    }
    return {};
}

std::optional<Transfer> choose_library(Session& session, const ChosenStrategy& chosen, const SolveOptions& options) {
    if (chosen.needs() == Needs::Nothing) {
        return {};
    }
    const Problem& problem = session.analysis().problem;
    std::optional<Transfer> transfer;
    if (options.library_in_memory || (options.library != "auto" && options.library != "none")) {
        transfer = from_named(session, chosen, options);
    } else if (options.library == "auto") {
        transfer = best_to_answer(problem, chosen);
        if (!transfer && takes_general_library(chosen, session.analysis())) {
            return {};
        }
    }
    if (!transfer && needs_library(chosen)) {
        if (const std::optional<std::string> reason = why_not_pretrain_now(problem, chosen, options.library)) {
            throw InputError(fmt::format("The strategy '{}' does not apply. {}", name_of(chosen), *reason));
        }
        return pretrain_now(session, options);
    }
    if (transfer && !transfer->is_member()) {
        session.choose("borrowed start",
                       "the problem is not in the library's family. " + transfer->mapping().difference);
    } else if (const std::optional<std::string> beyond = transfer ? transfer->outside() : std::nullopt) {
        session.choose("outside the library", *beyond);
    }
    return transfer;
}

} // namespace pinnate
