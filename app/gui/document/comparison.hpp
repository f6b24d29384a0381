#pragma once

#include "document/recorded_run.hpp"

namespace pinnate::gui {

// An adapted run and one from scratch, on the same problem and tolerance. Either may be missing.
struct Comparison {
    RunPointer adapted;
    RunPointer scratch;
};

// The latest such run, or null. One that was stopped says nothing about what training costs, so it is passed over.
RunPointer find_scratch_run(const std::vector<RunPointer>& runs, const ProblemSource& problem, double tolerance);

// `run`, which may be null, beside the latest of the other kind.
Comparison compare(const std::vector<RunPointer>& runs, const RunPointer& run);

} // namespace pinnate::gui
