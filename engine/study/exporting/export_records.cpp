#include "archive/csv.hpp"
#include "study/records/run_record.hpp"

#include <pinnate/export.hpp>
#include <pinnate/problem.hpp>
#include <pinnate/units.hpp>

#include <fmt/format.h>

#include <cmath>

namespace pinnate {
namespace {

// A table whose rows need not have the same columns. Those that a row lacks are left empty.
class Records {
public:
    void begin_row() {
        m_rows.emplace_back();
        m_uses.clear();
    }

    void add(const std::string& header, std::string_view text) { cell(header) = csv_cell(text); }
    void add(const std::string& header, std::optional<double> number) {
        cell(header) = number ? fmt::format("{}", *number) : "";
    }

    std::string csv() && {
        std::string text = fmt::format("{}\n", fmt::join(m_headers, ","));
        for (std::vector<std::string>& row : m_rows) {
            row.resize(m_headers.size());
            text += fmt::format("{}\n", fmt::join(row, ","));
        }
        return text;
    }

private:
    // A header that a row uses twice gets two columns.
    std::string& cell(const std::string& header) {
        const auto [column, is_new] = m_columns.try_emplace({header, m_uses[header]++}, m_headers.size());
        if (is_new) {
            m_headers.push_back(csv_cell(header));
        }
        m_rows.back().resize(m_headers.size());
        return m_rows.back()[column->second];
    }

    std::vector<std::string> m_headers;
    std::map<std::pair<std::string, int>, std::size_t> m_columns;
    std::map<std::string, int> m_uses;
    std::vector<std::vector<std::string>> m_rows;
};

void add_metrics(Records& records, const Run& run) {
    const Assessment& assessment = run.assessment;
    records.add("name", run.name);
    records.add("strategy", run.strategy);
    records.add("library", run.library);
    records.add("membership", run.membership);
    records.add("verdict", describe(assessment.verdict));
    records.add("error", assessment.error);
    records.add("plain_error", assessment.plain_error);
    records.add("norm", assessment.has_shocks ? "L1" : "L2");
    records.add("verified_until",
                assessment.verified_part ? std::optional(assessment.verified_part->until) : std::nullopt);
    records.add("tolerance", run.options.tolerance);
    records.add("checked_by", assessment.checked_by);
    records.add("ending", ending_name(run.ending));
    records.add("iterations", run.iterations);
    records.add("loss", run.loss);
    records.add("train_seconds", run.train_seconds);
    records.add("check_seconds", run.check_seconds);
    records.add("seed", std::to_string(run.options.seed));
    records.add("trained_weights", run.trained_weights);
    records.add("points", run.points);
    records.add("multiply_accumulates", run.multiply_accumulates);
}

void add_results(Records& records, const Run& run) {
    const Problem problem = reread_problem(run.problem);
    for (std::size_t i = 0; i < problem.parameters.size(); ++i) {
        if (!problem.parameters[i].unknown) {
            records.add(problem.parameters[i].name, run.model->parameters.at(i));
        }
    }
    for (const auto& [name, value, deviation, unit] : run.unknowns) {
        records.add(name, value);
        records.add(name + " std", deviation);
    }
    for (const QuantityResult& quantity : run.assessment.quantities) {
        records.add(quantity.name, quantity.diverges ? std::nullopt : std::optional(quantity.value));
        records.add(quantity.name + " error", quantity.error);
    }
    for (const auto& [name, unit] : unit_names(problem)) {
        records.add(name + " unit", unit);
    }
}

} // namespace

std::string history_csv(const Run& run) {
    if (run.history.empty()) {
        return "iteration,seconds,loss,error\n";
    }
    Records records;
    for (const HistoryEntry& entry : run.history) {
        records.begin_row();
        records.add("iteration", entry.iteration);
        records.add("seconds", entry.seconds);
        records.add("loss", entry.loss);
        records.add("error", entry.error);
        for (std::size_t i = 0; i < std::min(entry.unknowns.size(), run.unknowns.size()); ++i) {
            records.add(run.unknowns[i].name, entry.unknowns[i]);
        }
        for (const TermLoss& term : entry.terms) {
            records.add("loss of " + term.name, term.loss);
        }
    }
    return std::move(records).csv();
}

std::string laws_csv(const Run& run) {
    if (run.fit.laws.empty()) {
        throw InputError("This run found no law, which is an unknown such as k = { guess = 1, of = [\"T\"] }.");
    }
    const auto headed = [](const std::string& name, const std::string& unit) {
        return unit.empty() ? name : fmt::format("{} [{}]", name, unit);
    };
    FieldTable table;
    for (LawResult law : run.fit.laws) {
        law.deviations.resize(law.values.size(), std::nan(""));
        // Two laws of one field have different ranges.
        const std::string argument = run.fit.laws.size() > 1 ? law.argument + " of " + law.name : law.argument;
        table.names.insert(table.names.end(), {headed(argument, law.argument_unit), headed(law.name, law.unit),
                                               headed(law.name + " std", law.unit)});
        table.columns.insert(table.columns.end(), {law.arguments, law.values, law.deviations});
    }
    for (std::vector<double>& column : table.columns) {
        column.resize(table.columns.front().size(), std::nan(""));
    }
    return to_csv(table.names, table.columns);
}

std::string metrics_csv(std::span<const Run> runs) {
    Records records;
    for (std::size_t i = 0; i < runs.size(); ++i) {
        records.begin_row();
        records.add("run", i + 1);
        add_metrics(records, runs[i]);
        add_results(records, runs[i]);
    }
    return std::move(records).csv();
}

} // namespace pinnate
