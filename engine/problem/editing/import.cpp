#include "problem/editing/import.hpp"

#include "problem/problem_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

Observations series_of(const std::string& name, const std::vector<double>& values, const Points& points,
                       const Problem& problem) {
    Observations series{.name = name, .expr = parse_formula(problem, name)};
    std::vector<std::size_t> whole;
    for (std::size_t row = 0; row < values.size(); ++row) {
        const auto has_gap = [&](const std::vector<double>& column) { return std::isnan(column[row]); };
        if (!has_gap(values) && std::ranges::none_of(points.coordinates, has_gap)) {
            whole.push_back(row);
            series.values.push_back(values[row]);
        }
    }
    series.points = points.select(whole);
    return series;
}

} // namespace

std::vector<std::string> guess_meanings(const CsvTable& table, const std::vector<std::string>& names) {
    std::vector<std::string> meanings(table.headers.size());
    for (const std::string& name : names) {
        try {
            if (const std::vector<double>* column = find_column(table, name, names)) {
                meanings[column - table.columns.data()] = name;
            }
        } catch (const InputError&) {
            continue; // an ambiguous header, or a column of text, is left to the user
        }
    }
    return meanings;
}

std::string chosen_columns(const CsvTable& table, const std::vector<std::string>& meanings) {
    std::vector<std::string> headers;
    Columns columns;
    for (std::size_t index = 0; index < meanings.size(); ++index) {
        if (meanings[index].empty()) {
            continue;
        }
        if (const CsvFault& fault = table.faults[index]; fault.line > 0) {
            throw InputError(fault.reason, {table.file, fault.line});
        }
        if (std::ranges::count(meanings, meanings[index]) > 1) {
            throw InputError(fmt::format("Only one column can be '{}'.", meanings[index]));
        }
        headers.push_back(meanings[index]);
        columns.push_back(table.columns[index]);
    }
    return to_csv(headers, columns);
}

bool reads_as_chosen(const CsvTable& table, const std::vector<std::string>& meanings,
                     const std::vector<std::string>& names) {
    // Columns of text are looked for too, since the reader would stumble on them.
    CsvTable headers{.file = table.file, .headers = table.headers};
    headers.columns.resize(table.headers.size());
    headers.faults.resize(table.headers.size());
    try {
        for (const std::string& name : names) {
            const std::vector<double>* column = find_column(headers, name, names);
            if (column != nullptr && meanings[column - headers.columns.data()] != name) {
                return false;
            }
        }
        for (std::size_t index = 0; index < meanings.size(); ++index) {
            const std::string& header = table.headers[index];
            const bool may_be_derivative = header.find('_') != std::string::npos;
            if (meanings[index].empty() ? may_be_derivative
                                        : header.empty() || find_column(headers, header) != &headers.columns[index]) {
                return false;
            }
        }
    } catch (const InputError&) {
        return false;
    }
    return true;
}

void refer_to_csv(ProblemText& text, const KeyPath& entry, const CsvTable& table,
                  const std::vector<std::string>& meanings) {
    text.set(entry / "file", toml_string(table.file));
    text.remove(entry / "columns");
    for (std::size_t index = 0; index < meanings.size(); ++index) {
        if (!meanings[index].empty() && meanings[index] != table.headers[index]) {
            text.set(entry / "columns" / meanings[index], toml_string(table.headers[index]));
        }
    }
}

std::vector<Observations> observations_in(const CsvTable& table, const Problem& problem) {
    Points points;
    for (const Coordinate& axis : problem.coordinates) {
        const auto header = std::ranges::find(table.headers, axis.name);
        if (header == table.headers.end()) {
            return {};
        }
        points.coordinates.push_back(table.columns[header - table.headers.begin()]);
    }
    std::vector<Observations> found;
    for (std::size_t index = 0; index < table.headers.size(); ++index) {
        try {
            if (std::ranges::count(problem.coordinates, table.headers[index], &Coordinate::name) == 0) {
                found.push_back(series_of(table.headers[index], table.columns[index], points, problem));
            }
        } catch (const InputError&) {
            continue; // of a field that this version of the problem lacks
        }
    }
    return found;
}

std::string observations_csv(const Problem& problem) {
    std::vector<std::string> headers;
    std::ranges::transform(problem.coordinates, std::back_inserter(headers), &Coordinate::name);
    Columns columns(headers.size());
    for (const Observations& series : problem.observations) {
        const std::size_t rows = columns[0].size();
        for (std::size_t axis = 0; axis < problem.coordinates.size(); ++axis) {
            std::ranges::copy(series.points.coordinates[axis], std::back_inserter(columns[axis]));
        }
        headers.push_back(series.name);
        std::ranges::copy(series.values, std::back_inserter(columns.emplace_back(rows, NAN)));
    }
    for (std::vector<double>& column : columns) {
        column.resize(columns[0].size(), NAN);
    }
    return to_csv(headers, columns);
}

} // namespace pinnate
