#pragma once

#include "study/design/distribution.hpp"

#include <pinnate/design.hpp>
#include <pinnate/members.hpp>

namespace pinnate::design {

// The library of a design study: named, installed, or else built and installed now.
class StudyLibrary {
public:
    // Throws InputError if the library that is named does not hold the problem.
    StudyLibrary(const Problem& problem, std::span<const Distribution> varied, const SolveOptions& options,
                 const DesignObserver& observer, const std::stop_token& stop);

    [[nodiscard]] const std::shared_ptr<const Library>& library() const { return m_library; } // may be null
    [[nodiscard]] const std::optional<Members>& members() const { return m_members; }

    // Enriches the reduced basis with a checked run. False if there is no basis, or if it refuses the run.
    bool add(const Run& run);

    // Saves what was added, unless the library is shipped, and says in the outcome what became of it.
    void conclude(DesignOutcome& outcome);

private:
    void take(const LibraryEntry& entry);
    void take_installed(std::span<const Distribution> varied);
    void build(const SolveOptions& options, const DesignObserver& observer, const std::stop_token& stop);
    void use(std::shared_ptr<const Library> library);
    void save();

    const Problem& m_problem;
    std::shared_ptr<const Library> m_library;
    std::optional<Members> m_members;
    std::optional<LibraryWriter> m_writer; // none if it is not ours to change
    bool m_has_gained = false;
    bool m_is_saved = false;
    double m_seconds = 0;
    std::vector<std::string> m_notes;
};

} // namespace pinnate::design
