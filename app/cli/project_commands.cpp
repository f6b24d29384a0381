#include "commands.hpp"
#include "study/evaluation.hpp"
#include "study/project.hpp"

#include <fmt/core.h>

namespace pinnate::cli {
namespace {

// Whoever takes numbers from a run is told if they cannot be relied on.
Run latest_run(const std::string& path) {
    Project project = load_project(path);
    if (project.runs.empty()) {
        throw InputError("This project has no run yet.", {path});
    }
    if (const Assessment& assessment = project.runs.back().assessment; assessment.verdict != Verdict::Verified) {
        fmt::print(stderr, "Note: the latest run is {}{}. {}\n", describe(assessment.verdict),
                   assessment.error ? fmt::format(", with an error of {:.1e}", *assessment.error) : "",
                   assessment.reason);
    }
    return std::move(project.runs.back());
}

} // namespace

Status eval_command(const Arguments& arguments) {
    fmt::print("{}", evaluate_to_csv(latest_run(arguments.project), arguments.points, arguments.also));
    return Status::Done;
}

Status export_command(const Arguments& arguments) {
    export_run(latest_run(arguments.project), *arguments.out);
    return Status::Done;
}

} // namespace pinnate::cli
