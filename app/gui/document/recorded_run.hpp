#pragma once

#include "study/run.hpp"

namespace pinnate::gui {

// A run of the project, with what the window needs to draw it.
struct RecordedRun {
    Run run;
    std::shared_ptr<const Problem> problem; // run.problem, read; null if this version of Pinnate refuses it
    std::shared_ptr<const Points> points;   // the last collocation points, which projects do not store
};

using RunPointer = std::shared_ptr<const RecordedRun>;

// Whether two sources state the same problem, under whatever names.
inline bool same_problem(const ProblemSource& a, const ProblemSource& b) {
    return a.text == b.text && a.files == b.files && a.settings == b.settings;
}

inline bool is_from_scratch(const Run& run) {
    return run.strategy == "scratch";
}

} // namespace pinnate::gui
