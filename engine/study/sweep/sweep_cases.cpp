#include "archive/csv_doubts.hpp"
#include "base/suggestion.hpp"
#include "language/units/shown_units.hpp"
#include "problem/random_function.hpp"
#include "problem/vocabulary.hpp"

#include <pinnate/files.hpp>
#include <pinnate/importing.hpp>
#include <pinnate/sweep.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace pinnate {
namespace {

constexpr std::size_t most_cases = 100'000;
constexpr const char* too_many = "A sweep is limited to 100,000 cases.";

// The parameters and random functions that a case may set.
std::vector<std::string> settable_names(const Problem& problem) {
    std::vector<std::string> names;
    for (const Parameter& each : problem.parameters) {
        if (!each.function.empty() && std::ranges::count(names, each.function) == 0) {
            names.push_back(each.function);
        }
        if (!each.unknown) {
            names.push_back(each.name);
        }
    }
    return names;
}

std::string declared_name(const Problem& problem, const std::string& name) {
    const std::vector<std::string> names = settable_names(problem);
    const Symbol* symbol = problem.vocabulary->find(name);
    if (symbol == nullptr || std::ranges::count(names, symbol->name) == 0) {
        throw InputError(fmt::format("The problem has no parameter '{}' to vary{}.{}", name,
                                     names.empty() ? "" : ", only " + listed(names, "and"), did_you_mean(name, names)));
    }
    return symbol->name;
}

void add_column(SweepCases& cases, const std::string& name) {
    if (std::ranges::count(cases.parameters, name) > 0) {
        throw InputError(fmt::format("'{}' is varied twice.", name));
    }
    cases.parameters.push_back(name);
}

// So that the steps from 0.1 to 0.5 pass through 0.3 itself.
double without_rounding_noise(double value, double scale) {
    const std::string text = fmt::format("{:.14e}", value);
    std::from_chars(text.data(), text.data() + text.size(), value);
    return std::abs(value) < 1e-15 * scale ? 0 : value;
}

std::vector<double> values_of(const Problem& problem, const std::string& name, const Variation& variation) {
    const auto [asked, low, high, count] = variation;
    const auto declared = std::ranges::find(problem.parameters, name, &Parameter::name);
    const bool is_draw = declared == problem.parameters.end();
    const bool logarithmic = !is_draw && declared->logarithmic;
    if (!std::isfinite(high - low)) {
        throw InputError(fmt::format("'{}' must vary between finite numbers.", name));
    }
    if (count == 0 || (count == 1) != (low == high)) {
        throw InputError(
            fmt::format("'{}' cannot take {} value{} from {} to {}.", name, count, count == 1 ? "" : "s", low, high));
    }
    if (logarithmic && (low <= 0 || high <= 0)) {
        throw InputError(fmt::format("'{}' has a log scale, so it must vary between numbers above zero.", name));
    }
    std::vector<double> values(count, low);
    values.back() = high;
    for (std::size_t index = 1; index + 1 < count; ++index) {
        const double along = static_cast<double>(index) / static_cast<double>(count - 1);
        values[index] = logarithmic ? without_rounding_noise(low * std::pow(high / low, along), 0)
                                    : without_rounding_noise(std::lerp(low, high, along), std::abs(high - low));
    }
    for (std::size_t index = 0; is_draw && index < count; ++index) {
        require_draw(name, values[index]);
    }
    return values;
}

// A column with numbers, even such as 1/60, never counts as such, since its header may be a misspelt parameter.
bool holds_remarks(const Problem& problem, const CsvTable& table, std::size_t column) {
    const std::vector<std::string> names = settable_names(problem);
    const auto heads_it = [&](const std::string& name) {
        return find_column(table, name, names) == &table.columns[column];
    };
    return std::ranges::all_of(table.columns[column], [](double value) { return std::isnan(value); }) &&
           !table.has_spelt_numbers[column] && problem.vocabulary->find(table.headers[column]) == nullptr &&
           std::ranges::none_of(names, heads_it);
}

// The parameter that a column stands for, and its numbers.
std::pair<std::string, const std::vector<double>*> meaning_of(const Problem& problem, const CsvTable& table,
                                                              std::size_t column) {
    const std::vector<std::string> names = settable_names(problem);
    for (const std::string& name : names) {
        if (find_column(table, name, names) == &table.columns[column]) {
            return {name, &table.columns[column]};
        }
    }
    return {declared_name(problem, table.headers[column]), find_column(table, table.headers[column])};
}

} // namespace

SweepCases grid_of_cases(const Problem& problem, std::span<const Variation> variations) {
    if (variations.empty()) {
        throw InputError("A sweep needs a parameter to vary.");
    }
    SweepCases cases{.rows = Columns(1)};
    for (const Variation& variation : variations) {
        add_column(cases, declared_name(problem, variation.parameter));
        if (variation.count > most_cases / cases.rows.size()) {
            throw InputError(too_many);
        }
        const std::vector<double> values = values_of(problem, cases.parameters.back(), variation);
        Columns rows;
        for (const std::vector<double>& row : cases.rows) {
            for (const double value : values) {
                rows.emplace_back(row).push_back(value);
            }
        }
        cases.rows = std::move(rows);
    }
    return cases;
}

SweepCases read_cases(const Problem& problem, const std::filesystem::path& csv) {
    constexpr std::size_t largest_file = 20'000'000;
    const CsvTable table = parse_csv(read_table_file(csv, largest_file), csv.string(), settable_names(problem));
    if (table.lines.empty() || table.lines.size() > most_cases) {
        throw InputError(table.lines.empty() ? "The table has no cases." : too_many, {table.file});
    }
    SweepCases cases{.rows = Columns(table.lines.size())};
    Location place{table.file};
    try {
        for (std::size_t column = 0; column < table.headers.size(); ++column) {
            if (holds_remarks(problem, table, column)) {
                continue;
            }
            place.line = 0;
            const auto [name, values] = meaning_of(problem, table, column);
            add_column(cases, name);
            const bool is_draw = random_function_named(problem, name).has_value();
            const Unit unit = is_draw ? Unit{}
                                      : unit_of_column(problem, *problem.vocabulary, name, unit_in_file(table, column),
                                                       table.headers[column], place);
            if (const auto note = has_units(problem) ? std::nullopt : note_on_unit(table, column, name)) {
                cases.notes.push_back(*note);
            }
            if (const std::optional<std::size_t> row = find_missing_code(*values, true)) {
                throw InputError(
                    fmt::format("{} for '{}' looks like a code for no value. Remove the case, or if it is a "
                                "true value, alter its last digit.",
                                (*values)[*row], name),
                    {table.file, table.lines[*row]});
            }
            for (std::size_t row = 0; row < cases.rows.size(); ++row) {
                place.line = table.lines[row];
                const double value = cases.rows[row].emplace_back(unit.to_si((*values)[row]));
                if (!std::isfinite(value)) {
                    throw InputError(fmt::format("This case has no value for '{}'.", name));
                }
                if (is_draw) {
                    require_draw(name, value);
                }
            }
        }
    } catch (const InputError& error) {
        throw InputError(error.reason(), error.location().file.empty() ? place : error.location());
    }
    if (cases.parameters.empty()) {
        throw InputError("The table needs a column for a parameter.", {table.file});
    }
    return cases;
}

} // namespace pinnate
