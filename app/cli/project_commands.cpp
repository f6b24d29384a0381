#include "commands.hpp"
#include "terminal.hpp"

#include <pinnate/data.hpp>
#include <pinnate/execution.hpp>
#include <pinnate/export.hpp>
#include <pinnate/files.hpp>
#include <pinnate/project.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace pinnate::cli {
namespace {

const Run& chosen_run(const Project& project, const Arguments& arguments) {
    const std::vector<Run>& runs = project.runs;
    if (runs.empty()) {
        throw InputError("This project has no run yet.", {arguments.project});
    }
    const std::size_t number = arguments.run.value_or(runs.size());
    if (number < 1 || number > runs.size()) {
        throw InputError(fmt::format("There is no run {}: this project has 1 to {}.", number, runs.size()),
                         {arguments.project});
    }
    return runs[number - 1];
}

// Whoever takes numbers from a run is told if they cannot be relied on.
void tell_verdict(const Run& run, const Arguments& arguments) {
    if (const Assessment& assessment = run.assessment; assessment.verdict != Verdict::Verified) {
        tell(fmt::format(
            "Note: {} is {}{}. {}", arguments.run ? "this run" : "the latest run", describe(assessment.verdict),
            assessment.error ? fmt::format(", with an error of {:.1e}", *assessment.error) : "", assessment.reason));
    }
}

// A run's records can be exported even if this build refuses its problem.
std::vector<std::string> notes_on(const Run& run) {
    try {
        return solved_problem(run).notes;
    } catch (const InputError& error) {
        return {error.reason()};
    }
}

const DesignStudy& chosen_design_study(const Project& project, const Arguments& arguments) {
    const std::size_t count = project.designs.size();
    if (const std::size_t number = *arguments.design_study; number >= 1 && number <= count) {
        return project.designs[number - 1];
    }
    throw InputError(count == 0 ? "This project has no design study."
                                : fmt::format("There is no design study {}: this project has 1 to {}.",
                                              *arguments.design_study, count),
                     {arguments.project});
}

// A name that is no file may be an installed library's.
bool names_library(const std::filesystem::path& name) {
    std::error_code ignored;
    return equal_but_for_case(name.extension().string(), ".pinnlib") ||
           (!std::filesystem::is_regular_file(name, ignored) &&
            std::ranges::count(installed_libraries(), name.string(), &LibraryEntry::name) > 0);
}

Status export_library_command(const Arguments& arguments) {
    if (arguments.run || arguments.points || !arguments.grid.empty() || !arguments.also.empty() || arguments.history ||
        arguments.metrics || arguments.design_study) {
        throw InputError(
            "A library exports as one model of its family, and takes only --out, --seconds and --threads.");
    }
    const std::filesystem::path path = find_library(arguments.project).path;
    require_other_file(*arguments.out, path);
    LibraryExportOptions options{.threads = arguments.solve.threads};
    options.seconds = arguments.export_seconds.value_or(options.seconds);
    const Interruption interruption;
    const SurrogateReport report = export_library(load_library(path), *arguments.out, options, interruption.token());
    fmt::print("{} nodes and {} cells; {} terms, learned from {} members\n\n", report.nodes, report.cells, report.terms,
               report.samples);
    print_row("error", "median   worst    at corners  tolerance");
    for (const SurrogateError& error : report.errors) {
        print_row(error.name,
                  fmt::format("{:<9.1e}{:<9.1e}{:<12}{:.1e}", error.median, error.worst,
                              report.corners > 0 ? fmt::format("{:.1e}", error.at_corners) : "", error.tolerance));
    }
    fmt::print("\n{}\nSaved in {}\n", describe(report), *arguments.out);
    return Status::Done;
}

} // namespace

Status eval_command(const Arguments& arguments) {
    const Project project = load_project(arguments.project);
    const Run& run = chosen_run(project, arguments);
    tell_verdict(run, arguments);
    const FieldTable values = evaluate_at_points(run, solved_problem(run), *arguments.points, arguments.also, false);
    tell_notes(values.notes);
    const std::string table = to_csv(values);
    std::fwrite(table.data(), 1, table.size(), stdout);
    return Status::Done;
}

Status export_command(const Arguments& arguments) {
    if (names_library(arguments.project)) {
        return export_library_command(arguments);
    }
    if (arguments.export_seconds) {
        throw InputError(
            "--seconds is for a library, whose model is learned as it is exported. Its file ends in .pinnlib.");
    }
    const ThreadLimit threads(arguments.solve.threads);
    const std::filesystem::path out = *arguments.out;
    const Project project = load_project(arguments.project);
    require_other_file(out, arguments.project);
    require_not_own_table(out, project, std::filesystem::path(arguments.project).parent_path());
    if (arguments.design_study) {
        const DesignStudy& study = chosen_design_study(project, arguments);
        export_design_study(study, out);
        tell_notes(remarks(study));
        return Status::Done;
    }
    const Run& run = chosen_run(project, arguments);
    if (arguments.history || arguments.metrics || arguments.laws) {
        if (!equal_but_for_case(out.extension().string(), ".csv")) {
            throw InputError("Histories, metrics and laws are tables: write a .csv.", {out.string()});
        }
        write_file(out, arguments.history ? history_csv(run)
                        : arguments.laws  ? laws_csv(run)
                                          : metrics_csv(project.runs));
        if (arguments.laws) {
            tell_verdict(run, arguments);
        }
        tell_notes(notes_on(run));
        return Status::Done;
    }
    ExportOptions options{.family = arguments.family, .points = arguments.points, .also = arguments.also};
    std::ranges::transform(arguments.grid, std::back_inserter(options.grid), parse_grid_axis);
    tell_verdict(run, arguments);
    tell_notes(export_run(run, out, options));
    return Status::Done;
}

} // namespace pinnate::cli
