#include "study/design/study_library.hpp"

#include <pinnate/execution.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace pinnate::design {
namespace {

bool holds(const ProblemSource& family, const Problem& problem) {
    return belongs_to(problem, reread_problem(family));
}

// How many of a few of the study's members lie in the library's ranges.
std::size_t coverage(const Members& members, std::span<const Distribution> varied) {
    constexpr std::size_t probes = 8;
    std::vector<int> indices;
    std::ranges::transform(varied, std::back_inserter(indices), &Distribution::parameter);
    return std::ranges::count_if(even_points(probes, varied.size(), 0), [&](const std::vector<double>& point) {
        try {
            return std::isfinite(
                members.answer(members.parameters_with(indices, values_at(varied, point))).least_tolerance);
        } catch (const InputError&) {
            return false;
        }
    });
}

} // namespace

StudyLibrary::StudyLibrary(const Problem& problem, std::span<const Distribution> varied, const SolveOptions& options,
                           const DesignObserver& observer, const std::stop_token& stop)
    : m_problem(problem) {
    const Stopwatch clock;
    const auto fixed = std::ranges::find_if(
        varied, [&](const Distribution& each) { return !problem.parameters[each.parameter].range; });
    if (options.library_in_memory) {
        use(options.library_in_memory);
    } else if (options.library != "auto" && options.library != "none") {
        take(find_library(options.library));
    } else if (options.library == "auto") {
        m_notes = unreadable_libraries();
        take_installed(varied);
        if (!m_library && fixed == varied.end()) {
            build(options, observer, stop);
        }
    }
    if (fixed != varied.end() && options.library != "none" && (!m_members || coverage(*m_members, varied) == 0)) {
        m_notes.push_back(fmt::format("'{}' has no range, so no library can answer for it. With one, a study may "
                                      "take far less time.",
                                      problem.parameters[fixed->parameter].name));
    }
    if (m_library && !m_members && !holds(m_library->family, problem)) {
        throw InputError(fmt::format("The library '{}' does not hold this problem's family.", m_library->name));
    }
    m_seconds = clock.seconds();
}

void StudyLibrary::use(std::shared_ptr<const Library> library) {
    m_library = std::move(library);
    const bool has_unknowns = std::ranges::any_of(m_problem.parameters, &Parameter::unknown);
    m_members = has_unknowns ? std::nullopt : Members::open(m_problem, m_library);
}

void StudyLibrary::take(const LibraryEntry& entry) {
    use(open_library(entry.path));
    m_writer = entry.shipped ? std::nullopt : std::optional(LibraryWriter(entry.path, m_library.get()));
}

// The one whose reduced basis covers most, or else the first that has none.
void StudyLibrary::take_installed(std::span<const Distribution> varied) {
    std::optional<LibraryEntry> best;
    std::size_t most_covered = 0;
    for (const LibraryEntry& entry : installed_libraries()) {
        try {
            if ((entry.modes == 0 && (best || entry.anchors == 0)) || !holds(entry.family, m_problem)) {
                continue;
            }
            const auto members = entry.modes > 0 ? Members::open(m_problem, open_library(entry.path)) : std::nullopt;
            const std::size_t covered = members ? coverage(*members, varied) : 0;
            if (covered > most_covered ||
                (!best && (entry.modes == 0 || same_problem(entry.family, *m_problem.source)))) {
                best = entry;
                most_covered = covered;
            }
        } catch (const InputError&) {
            continue; // damaged; asking for it by name gives the reason
        }
    }
    if (best) {
        take(*best);
    }
}

void StudyLibrary::build(const SolveOptions& options, const DesignObserver& observer, const std::stop_token& stop) {
    PretrainOptions asked{.tolerance = options.tolerance, .seed = options.seed, .threads = options.threads};
    asked.seconds = options.seconds.value_or(asked.seconds);
    asked.iterations = options.seconds ? std::nullopt : options.iterations;
    const Stopwatch clock;
    const auto tell = [&](const Progress& /*progress*/) {
        if (observer) {
            observer({"building the library", std::min(clock.seconds() / asked.seconds, 1.0)});
        }
    };
    tell({});
    Library library;
    try {
        library = pretrain(m_problem, asked, tell, stop);
    } catch (const InputError& error) {
        m_notes.push_back("No library could be built. " + error.reason());
        return;
    }
    // One that is cut short would be found by every later study, and serve it badly.
    if (stop.stop_requested() || (library.anchors.empty() && library.reduced.empty())) {
        return;
    }
    const std::string name = std::filesystem::path(m_problem.source->name).stem().string();
    library.name = name.empty() ? "untitled" : name;
    use(std::make_shared<const Library>(std::move(library)));
    m_notes.push_back(fmt::format("Its library was built first, in {:.1f} s.", clock.seconds()));
    save();
}

void StudyLibrary::save() {
    try {
        if (!m_writer) {
            m_writer = LibraryWriter::installing(m_library->name);
        }
        m_writer->save(*m_library);
        m_is_saved = true;
    } catch (const std::runtime_error& error) {
        m_notes.push_back(fmt::format("The library could not be saved. {}", error.what()));
    }
}

bool StudyLibrary::add(const Run& run) {
    if (!m_members || why_not_add(*m_library, run)) {
        return false;
    }
    auto grown = std::make_shared<Library>(*m_library);
    try {
        add_to_library(*grown, run);
    } catch (const InputError&) {
        return false; // the search is corrected all the same
    }
    use(std::move(grown));
    m_has_gained = true;
    return true;
}

void StudyLibrary::conclude(DesignOutcome& outcome) {
    DesignStudy& study = outcome.study;
    if (m_has_gained) {
        m_notes.emplace_back(m_writer ? "A checked design disagreed with the library, and has joined it."
                                      : "A checked design disagreed with the library, and joined it for this study.");
        if (m_writer) {
            save();
        }
    }
    if (m_members && 2 * study.effort.solves > study.effort.evaluations) {
        m_notes.push_back(
            fmt::format("Most members were solved, since the library '{}' expects to miss the tolerance on them "
                        "or does not cover them. Pre-train it for longer, or loosen the tolerance.",
                        m_library->name));
    }
    study.library = m_is_saved ? m_writer->path().stem().string() : m_library ? m_library->name : "";
    study.effort.library_seconds = m_seconds;
    outcome.saved = m_is_saved ? std::optional(m_writer->path()) : std::nullopt;
    std::ranges::copy(m_notes, std::back_inserter(study.notes));
}

} // namespace pinnate::design
