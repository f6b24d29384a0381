#pragma once

#include <pinnate/reports.hpp>

#include <QString>

namespace pinnate {
class BestModel;
struct Library;
struct StudyProgress;
struct Sweep;
} // namespace pinnate

namespace pinnate::gui {

// Training that is under way.
struct Work {
    enum class Kind { Solve, Library, Sweep, Study, Design };

    Kind kind = Kind::Solve;
    std::shared_ptr<const Problem> problem;
    double tolerance = 0;
    bool from_scratch = false;
    bool refining = false;                 // a slider's value, which the next one makes pointless
    std::shared_ptr<const BestModel> best; // of a solve
    std::optional<Progress> latest;
    std::vector<HistoryEntry> history;
    bool paused = false;
    bool stopping = false;
    std::shared_ptr<const Library> library; // as far as it is built
    double seconds = 0;                     // allowed for the library
    std::shared_ptr<Sweep> sweep;           // with the rows solved so far, in the order in which they ended
    std::shared_ptr<const StudyProgress> study_progress;
    QString activity; // of a design study
    double done = 0;  // of that, from 0 to 1

    // Whether saving the project keeps it as far as it has come. Libraries and studies keep themselves as they grow.
    [[nodiscard]] bool is_saved_midway() const { return kind == Kind::Solve || kind == Kind::Sweep; }
};

// What to say about work that left no run.
struct Notice {
    bool failed = false;
    QString title;
    QString text;
};

} // namespace pinnate::gui
