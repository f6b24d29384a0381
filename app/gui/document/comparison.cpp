#include "document/comparison.hpp"

#include <algorithm>

namespace pinnate::gui {
namespace {

RunPointer find_latest(const std::vector<RunPointer>& runs, const ProblemSource& problem, double tolerance,
                       bool from_scratch) {
    const auto found = std::find_if(runs.rbegin(), runs.rend(), [&](const RunPointer& recorded) {
        const Run& run = recorded->run;
        return is_from_scratch(run) == from_scratch && run.ending != Ending::Stopped &&
               run.options.tolerance == tolerance && same_problem(run.problem, problem);
    });
    return found == runs.rend() ? nullptr : *found;
}

} // namespace

RunPointer find_scratch_run(const std::vector<RunPointer>& runs, const ProblemSource& problem, double tolerance) {
    return find_latest(runs, problem, tolerance, true);
}

Comparison compare(const std::vector<RunPointer>& runs, const RunPointer& run) {
    if (!run) {
        return {};
    }
    const bool from_scratch = is_from_scratch(run->run);
    const RunPointer other = find_latest(runs, run->run.problem, run->run.options.tolerance, !from_scratch);
    return from_scratch ? Comparison{other, run} : Comparison{run, other};
}

} // namespace pinnate::gui
