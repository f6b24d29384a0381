#include "archive/csv.hpp"

#include <pinnate/sweep.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace pinnate {
namespace {

std::string number_cell(std::optional<double> number) {
    return number && std::isfinite(*number) ? fmt::format("{},", *number) : ",";
}

bool has_estimates(const Sweep& sweep) {
    return std::ranges::any_of(sweep.rows, [](const SweepRow& row) { return row.estimate.has_value(); });
}

// Scripts find the fixed columns by name, so a user's name that is taken gains an underscore.
std::string heading_of(const Sweep& sweep) {
    std::set<std::string> taken{"verdict", "error", "train_seconds", "strategy"};
    std::string line;
    const auto add = [&](std::string name) {
        while (!taken.insert(name).second) {
            name += '_';
        }
        line += csv_cell(name) + ',';
    };
    for (const std::vector<std::string>* names : {&sweep.cases.parameters, &sweep.quantities}) {
        for (const std::string& name : *names) {
            add(name);
        }
    }
    line += "verdict,error,train_seconds,";
    for (const std::string& name : sweep.quantities) {
        add(name + "_error");
    }
    line += "strategy,";
    if (has_estimates(sweep)) {
        add("estimate");
        std::ranges::for_each(sweep.quantities, [&](const std::string& name) { add(name + "_estimate"); });
    }
    line.back() = '\n';
    return line;
}

std::string estimate_cells(const SweepRow& row, std::size_t quantities) {
    std::string cells = number_cell(row.estimate ? std::optional(row.estimate->fields) : std::nullopt);
    for (std::size_t index = 0; index < quantities; ++index) {
        cells += row.estimate && index < row.estimate->quantities.size() ? number_cell(row.estimate->quantities[index])
                                                                         : ",";
    }
    return cells;
}

} // namespace

std::string to_csv(const Sweep& sweep) {
    std::string text = heading_of(sweep);
    const bool with_estimates = has_estimates(sweep);
    for (const SweepRow& row : sweep.rows) {
        for (const double value : sweep.cases.rows[row.index]) {
            text += number_cell(value);
        }
        const std::vector<QuantityResult>& results = row.assessment.quantities;
        std::string errors;
        for (std::size_t index = 0; index < sweep.quantities.size(); ++index) {
            text += index < results.size() && !results[index].diverges ? number_cell(results[index].value) : ",";
            errors += index < results.size() ? number_cell(results[index].error) : ",";
        }
        text += fmt::format("{},{}{:.6f},{}{},", describe(row.assessment.verdict), number_cell(row.assessment.error),
                            row.train_seconds, errors, csv_cell(row.strategy));
        text += with_estimates ? estimate_cells(row, sweep.quantities.size()) : "";
        text.back() = '\n';
    }
    return text;
}

} // namespace pinnate
