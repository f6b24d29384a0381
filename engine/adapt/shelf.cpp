#include "adapt/shelf.hpp"

#include "adapt/combination.hpp"
#include "problem/evaluator.hpp"
#include "problem/problem_file.hpp"

#include <algorithm>

namespace pinnate {
namespace {

std::optional<Problem> read_family(const ProblemSource& source, std::string* why_not) {
    try {
        return reread_problem(source);
    } catch (const InputError& error) {
        if (why_not != nullptr) {
            *why_not = "The library's own problem cannot be read: " + error.reason();
        }
        return {};
    }
}

// Periodicity is built into the networks and not enforced by the loss, so it cannot be borrowed or shed.
bool wraps_alike(const Problem& problem, const Problem& family, const Kinship& kinship) {
    for (std::size_t index = 0; index < family.coordinates.size(); ++index) {
        for (const int own : coordinates_in(kinship.coordinates[index])) {
            if (problem.coordinates[own].periodic != family.coordinates[index].periodic) {
                return false;
            }
        }
    }
    return true;
}

} // namespace

bool serves(const LibraryEntry& library, const ChosenStrategy& chosen) {
    return std::ranges::all_of(members_of(chosen), [&](const ChosenStrategy& member) {
        return member.needs() == Needs::OwnPart ? std::ranges::count(library.parts, member.strategy.info.name) > 0
                                                : member.needs() == Needs::Nothing || library.anchors > 0;
    });
}

std::optional<Transfer> transfer_from(const std::shared_ptr<const Library>& library, const Problem& problem,
                                      std::string* why_not) {
    std::optional<Problem> family = read_family(library->family, why_not);
    std::optional<Kinship> kinship = family ? find_kinship(problem, *family, why_not) : std::nullopt;
    if (kinship && !wraps_alike(problem, *family, *kinship)) {
        kinship.reset();
        if (why_not != nullptr) {
            *why_not = "Only one of the two is periodic in a coordinate.";
        }
    }
    return kinship ? std::optional(Transfer(library, std::move(*family), std::move(*kinship), problem)) : std::nullopt;
}

std::optional<Transfer> best_installed(const Problem& problem, const ChosenStrategy& chosen) {
    std::optional<Transfer> best;
    for (const LibraryEntry& entry : installed_libraries()) {
        std::optional<Problem> family = serves(entry, chosen) ? read_family(entry.family, nullptr) : std::nullopt;
        std::optional<Kinship> kinship = family ? find_membership(problem, *family) : std::nullopt;
        if (!kinship) {
            continue;
        }
        try {
            Transfer transfer(open_library(entry.path), std::move(*family), std::move(*kinship), problem);
            if (!transfer.outside()) {
                return transfer;
            }
            best = best ? std::move(best) : std::move(transfer);
        } catch (const InputError&) {
            continue; // damaged; asking for it by name gives the reason
        }
    }
    return best;
}

} // namespace pinnate
