#include "checkpoint.hpp"
#include "json_output.hpp"
#include "ranks.hpp"
#include "terminal.hpp"

#include <pinnate/project.hpp>
#include <pinnate/solve.hpp>

#include <algorithm>

namespace pinnate::cli {
namespace {

SweepCases cases_of(const Problem& problem, const Arguments& arguments) {
    if (std::ranges::count(std::array{!!arguments.cases, !arguments.variations.empty(), !!arguments.samples}, true) !=
        1) {
        throw InputError("A sweep needs either --cases FILE.csv, --vary NAME=LOW:HIGH:COUNT or --samples N.");
    }
    if (arguments.samples) {
        return sampled_cases(problem, *arguments.samples, arguments.solve.seed);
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

Report report_sweep(const Problem& problem, const Sweep& done) {
    Report rows = Report::array();
    for (const SweepRow& row : done.rows) {
        Report parameters = Report::object();
        parameters.get_ref<Report::object_t&>().reserve(done.cases.parameters.size());
        for (std::size_t column = 0; column < done.cases.parameters.size(); ++column) {
            parameters[done.cases.parameters[column]] = done.cases.rows[row.index][column];
        }
        // Key by key, as a list would be copied, and there may be 100,000 rows.
        Report& own = rows.emplace_back(Report::object());
        constexpr std::size_t keys = 11;
        own.get_ref<Report::object_t&>().reserve(keys);
        own["parameters"] = std::move(parameters);
        own["quantities"] = report_quantities(row.assessment);
        own["estimate"] = report_estimate(row.estimate, row.assessment);
        own["verdict"] = describe(row.assessment.verdict);
        own["error"] = or_null(row.assessment.error);
        own["verified_until"] = verified_until(row.assessment);
        own["checked_by"] = or_null(row.assessment.checked_by);
        own["reason"] = row.assessment.reason;
        own["strategy"] = or_null(row.strategy);
        own["train_seconds"] = row.train_seconds;
        own["check_seconds"] = row.check_seconds;
    }
    Report all{{"cases", done.cases.rows.size()},
               {"tolerance", done.options.tolerance},
               {"units", report_units(problem)},
               {"rows", nullptr},
               {"notes", problem.notes}};
    all["rows"] = std::move(rows);
    return all;
}

// Says on standard error what the table cannot, and returns whether all is well.
bool account_for(const Sweep& done) {
    bool all_well = done.rows.size() == done.cases.rows.size();
    if (!all_well) {
        tell(fmt::format("Stopped after {} of {} cases.", done.rows.size(), done.cases.rows.size()));
    }
    for (const SweepRow& row : done.rows) {
        const Verdict verdict = row.assessment.verdict;
        if (row.strategy.empty() || (done.options.check && verdict != Verdict::Verified)) {
            tell(fmt::format("Case {} is {}. {}", row.index + 1,
                             row.strategy.empty() ? "not solved" : describe(verdict), row.assessment.reason));
            all_well = false;
        }
    }
    return all_well;
}

// A sweep as far as it has come. The run of its last case goes into a project with it, so that there is one to show.
class GrowingSweep {
public:
    GrowingSweep(Sweep start, bool keeps_run) : m_sweep(std::move(start)), m_keeps_run(keeps_run) {}

    [[nodiscard]] const std::vector<SweepRow>& rows() const { return m_sweep.rows; }
    // Not while every case has been refused, which may yet end as a mistake in the command.
    [[nodiscard]] bool is_worth_resuming() const { return m_last && rows().size() < m_sweep.cases.rows.size(); }

    void resume(const std::filesystem::path& path) {
        for (const SweepRow& row : find_unfinished_rows(m_sweep, path)) {
            add(row, {});
        }
        if (!rows().empty()) {
            tell(fmt::format("Carrying on after the {} of {} cases that are kept in {}.", rows().size(),
                             m_sweep.cases.rows.size(), path.string()));
        }
    }

    void add(const SweepRow& row, const Run& run) {
        m_sweep.rows.push_back(row);
        if (!row.strategy.empty() && row.index >= m_last) {
            m_last = row.index;
            m_unsaved = m_keeps_run && run.model ? std::vector{run} : std::vector<Run>();
        }
    }

    void end() { m_ended = true; }

    void save(const std::filesystem::path& path) {
        const bool is_last = m_ended || m_last == m_sweep.cases.rows.size() - 1;
        add_sweep(m_sweep, is_last ? m_unsaved : std::span<const Run>(), path);
        if (is_last) {
            m_unsaved.clear();
        }
    }

private:
    Sweep m_sweep;
    bool m_keeps_run;
    bool m_ended = false;
    std::optional<std::size_t> m_last; // of the cases that are solved
    std::vector<Run> m_unsaved;        // its run, until the project has it
};

} // namespace

Status sweep_command(const Arguments& arguments) {
    validate(arguments.solve);
    const Problem problem = open_problem(arguments.problem);
    const SweepCases cases = cases_of(problem, arguments);
    const std::unique_ptr<Ranks> ranks = join_ranks(arguments.words, problem);
    const bool leads = is_leader(ranks.get());
    SolveOptions options = arguments.solve;
    options.threads = threads_of(ranks.get(), options.threads);
    Checkpoint checkpoint(arguments, problem, ranks.get());
    GrowingSweep growing(start_sweep(problem, cases, options), arguments.out.has_value());
    checkpoint.resume([&](const auto& path) { growing.resume(path); });
    const std::vector<SweepRow> earlier = growing.rows();
    const Save save = [&](const auto& path) { growing.save(path); };
    if (leads && !arguments.json) {
        tell_notes(problem.notes);
        tell_notes(cases.notes);
        const Sweep outline = start_sweep(problem, {cases.parameters}, arguments.solve);
        std::vector<std::string> columns = cases.parameters;
        columns.insert(columns.end(), outline.quantities.begin(), outline.quantities.end());
        if (const std::optional<std::string> note = note_on_units(outline.units, columns)) {
            tell(*note);
        }
    }
    const Interruption interruption;
    const Sweep done = [&] {
        ProgressLine line;
        Observer observer = line.observer();
        if (observer) {
            observer = [&, show = observer](Progress progress) {
                progress.activity = fmt::format("case {} of {}", growing.rows().size() + 1, cases.rows.size());
                show(progress);
            };
        }
        const auto on_row = [&](const SweepRow& row, const Run& run) {
            growing.add(row, run);
            if (growing.is_worth_resuming()) {
                checkpoint.offer(save);
            }
        };
        return sweep(problem, cases, options, on_row, observer, interruption.token(), ranks.get(), earlier);
    }();
    if (!leads) {
        return Status::Done;
    }
    const bool finished = done.rows.size() == cases.rows.size();
    growing.end();
    const bool lost = !checkpoint.close(finished, save);

    if (arguments.json) {
        print_json(report_sweep(problem, done));
    } else {
        fmt::print("{}", to_csv(done));
    }
    const bool all_well = account_for(done);
    checkpoint.conclude(finished);
    return lost ? Status::Failed : all_well ? Status::Done : Status::NotVerified;
}

} // namespace pinnate::cli
