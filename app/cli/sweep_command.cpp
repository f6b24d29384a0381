#include "commands.hpp"
#include "json_output.hpp"
#include "ranks.hpp"
#include "rescue.hpp"
#include "study/project.hpp"
#include "study/solve.hpp"
#include "terminal.hpp"

#include <algorithm>

namespace pinnate::cli {
namespace {

SweepCases cases_of(const Problem& problem, const Arguments& arguments) {
    if (arguments.cases.has_value() != arguments.variations.empty()) {
        throw InputError("A sweep needs either --cases FILE.csv or --vary NAME=LOW:HIGH:COUNT.");
    }
    std::vector<Variation> variations;
    variations.reserve(arguments.variations.size());
    for (const std::string& text : arguments.variations) {
        variations.push_back(read_variation(problem, text));
    }
    SweepCases cases = arguments.cases ? read_cases(problem, *arguments.cases) : grid_of_cases(problem, variations);
    for (const std::string& name : cases.parameters) {
        if (problem.source->settings.contains(name)) {
            throw InputError(fmt::format("'{}' is both set and varied. Leave out its --set.", name));
        }
    }
    return cases;
}

Report report(const Problem& problem, const Sweep& done) {
    Report rows = Report::array();
    for (const SweepRow& row : done.rows) {
        Report parameters = Report::object();
        for (std::size_t column = 0; column < done.cases.parameters.size(); ++column) {
            parameters[done.cases.parameters[column]] = done.cases.rows[row.index][column];
        }
        rows.push_back({{"parameters", parameters},
                        {"quantities", report_quantities(row.assessment)},
                        {"verdict", describe(row.assessment.verdict)},
                        {"error", or_null(row.assessment.error)},
                        {"checked_by", or_null(row.assessment.checked_by)},
                        {"reason", row.assessment.reason},
                        {"strategy", or_null(row.strategy)},
                        {"train_seconds", row.train_seconds},
                        {"check_seconds", row.check_seconds}});
    }
    return {{"cases", done.cases.rows.size()},
            {"tolerance", done.options.tolerance},
            {"rows", rows},
            {"notes", problem.notes}};
}

// Says on standard error what the table cannot, and returns whether all is well.
bool account_for(const Sweep& done) {
    bool all_well = done.rows.size() == done.cases.rows.size();
    if (!all_well) {
        fmt::print(stderr, "Stopped after {} of {} cases.\n", done.rows.size(), done.cases.rows.size());
    }
    for (const SweepRow& row : done.rows) {
        const Verdict verdict = row.assessment.verdict;
        if (row.strategy.empty() || (done.options.check && verdict != Verdict::Verified)) {
            fmt::print(stderr, "Case {} is {}. {}\n", row.index + 1,
                       row.strategy.empty() ? "not solved" : describe(verdict), row.assessment.reason);
            all_well = false;
        }
    }
    return all_well;
}

} // namespace

Status sweep_command(const Arguments& arguments) {
    validate(arguments.solve);
    const Problem problem = open_problem(arguments.problem);
    const SweepCases cases = cases_of(problem, arguments);
    const std::unique_ptr<Ranks> ranks = join_ranks(arguments.words, problem);
    const bool leads = is_leader(ranks.get());
    SolveOptions options = arguments.solve;
    options.threads = threads_of(ranks.get(), options.threads);
    if (leads && arguments.out) {
        require_room_for_run(*arguments.out);
    }
    const Interruption interruption;
    std::vector<Run> kept; // that of the last case, so that the project has something to show
    const Sweep done = [&] {
        ProgressLine line;
        Observer observer = line.observer();
        std::size_t finished = 0;
        std::size_t last = 0;
        if (observer) {
            observer = [&, show = observer](Progress progress) {
                progress.activity = fmt::format("case {} of {}", finished + 1, cases.rows.size());
                show(progress);
            };
        }
        const auto on_row = [&](const SweepRow& row, const Run& run) {
            ++finished;
            if (arguments.out && run.model && row.index >= last) {
                last = row.index;
                kept = {run};
            }
        };
        return sweep(problem, cases, options, on_row, observer, interruption.token(), ranks.get());
    }();
    if (!leads) {
        return Status::Done;
    }
    const bool lost =
        arguments.out && !save_or_rescue(*arguments.out, [&](const auto& path) { add_sweep(done, kept, path); });

    if (arguments.json) {
        print_json(report(problem, done));
    } else {
        fmt::print("{}", to_csv(done));
    }
    if (ranks && !lost && done.rows.size() == cases.rows.size()) {
        ranks->finish();
    }
    const bool all_well = account_for(done);
    return lost ? Status::Failed : all_well ? Status::Done : Status::NotVerified;
}

} // namespace pinnate::cli
