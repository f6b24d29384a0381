#include "study/evaluation.hpp"

#include "archive/csv.hpp"
#include "archive/files.hpp"
#include "expression/calculus.hpp"
#include "problem/domain.hpp"
#include "problem/problem_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

constexpr std::size_t file_limit = 1'000'000'000;
// Points on the boundary are written with rounded digits, so they may miss it by this share of the domain's size.
constexpr double rounding = 1e-4;

// Whether moving the coordinates from `first` on, each by no more than rounding, can bring the point inside.
bool can_nudge_inside(const Domain& domain, std::vector<double>& point, std::size_t first) {
    if (first == point.size()) {
        return domain.contains(point);
    }
    const double written = point[first];
    const bool found = std::ranges::any_of(std::array{0.0, -rounding, rounding}, [&](double shift) {
        point[first] = written + shift * domain.box()[first].length();
        return can_nudge_inside(domain, point, first + 1);
    });
    point[first] = written;
    return found;
}

void require_inside(const Problem& problem, const Domain& domain, std::vector<double> point, const Location& where) {
    for (std::size_t i = 0; i < point.size(); ++i) {
        const std::string& name = problem.coordinates[i].name;
        const Interval& range = domain.box()[i];
        if (std::isnan(point[i])) {
            throw InputError(fmt::format("This point has no value for '{}'.", name), where);
        }
        const double nearest = std::clamp(point[i], range.low, range.high);
        if (std::abs(point[i] - nearest) > rounding * range.length()) {
            throw InputError(fmt::format("{} = {} is outside the domain, where {} runs from {} to {}.", name, point[i],
                                         name, range.low, range.high),
                             where);
        }
        point[i] = nearest;
    }
    if (problem.shape && !can_nudge_inside(domain, point, 0)) {
        throw InputError(fmt::format("The point ({}) is outside the domain's shape.", fmt::join(point, ", ")), where);
    }
}

std::vector<std::string> all_names(const Problem& problem) {
    std::vector<std::string> names;
    std::ranges::transform(problem.coordinates, std::back_inserter(names), &Coordinate::name);
    std::ranges::transform(problem.fields, std::back_inserter(names), &Field::name);
    std::ranges::transform(problem.parameters, std::back_inserter(names), &Parameter::name);
    return names;
}

// Passing over a column that asks for another parameter value would answer a question that was not asked.
void require_solved_parameters(const Problem& problem, const CsvTable& table) {
    for (const Parameter& parameter : problem.parameters) {
        const auto header = std::ranges::find(table.headers, parameter.name);
        if (header == table.headers.end()) {
            continue;
        }
        const std::vector<double>& values = table.columns[header - table.headers.begin()];
        for (std::size_t row = 0; row < values.size(); ++row) {
            if (std::abs(values[row] - parameter.value) > rounding * std::abs(parameter.value)) {
                throw InputError(fmt::format("This row has {0} = {1}, but the run solved for {0} = {2}. Solve for that "
                                             "value, or remove the column.",
                                             parameter.name, values[row], parameter.value),
                                 {table.file, table.lines[row]});
            }
        }
    }
}

Points read_points(const Problem& problem, const std::filesystem::path& file) {
    const CsvTable table = parse_csv(decode_text(read_file(file, file_limit)), file.string());
    const std::vector<std::string> names = all_names(problem);
    Points points;
    for (const Coordinate& coordinate : problem.coordinates) {
        const std::vector<double>* column = find_column(table, coordinate.name, names);
        if (!column) {
            throw InputError(fmt::format("There is no column for the coordinate '{}'. The header names: {:.200}.",
                                         coordinate.name, fmt::to_string(fmt::join(table.headers, ", "))),
                             {table.file});
        }
        points.coordinates.push_back(*column);
    }
    require_solved_parameters(problem, table);
    const Domain domain(problem);
    std::vector<double> point(points.coordinates.size());
    Location where{table.file};
    for (std::size_t row = 0; row < points.size(); ++row) {
        std::ranges::transform(points.coordinates, point.begin(), [&](const auto& column) { return column[row]; });
        where.line = table.lines[row];
        require_inside(problem, domain, point, where);
    }
    return points;
}

Expr read_formula(const Problem& problem, const std::string& text) {
    try {
        Expr formula = parse_formula(problem, text);
        if (contains(formula, Op::Normal)) {
            throw InputError("Points have no normal. Differentiate by a coordinate instead.");
        }
        return formula;
    } catch (const InputError& error) {
        throw InputError(fmt::format("In '{}': {}", text, error.reason()));
    }
}

std::string to_csv(std::vector<std::string> headers, const Columns& columns) {
    std::ranges::transform(headers, headers.begin(), csv_cell);
    std::string text = fmt::format("{}\n", fmt::join(headers, ","));
    for (std::size_t row = 0; row < columns.front().size(); ++row) {
        for (const std::vector<double>& column : columns) {
            fmt::format_to(std::back_inserter(text), "{},", column[row]);
        }
        text.back() = '\n';
    }
    return text;
}

} // namespace

Problem solved_problem(const Run& run) {
    Problem problem = read_problem(run.problem);
    for (std::size_t i = 0; i < problem.parameters.size(); ++i) {
        problem.parameters[i].value = run.model->parameters.at(i);
    }
    return problem;
}

std::string evaluate_to_csv(const Run& run, const std::filesystem::path& points_file,
                            const std::vector<std::string>& also) {
    const Problem problem = solved_problem(run);
    std::vector<std::string> headers;
    std::ranges::transform(problem.coordinates, std::back_inserter(headers), &Coordinate::name);
    std::vector<Expr> formulas;
    for (const Field& solved : problem.fields) {
        headers.push_back(solved.name);
        formulas.push_back(field({.field = static_cast<int>(formulas.size())}));
    }
    for (const std::string& text : also) {
        headers.push_back(text);
        formulas.push_back(read_formula(problem, text));
    }
    Points points = read_points(problem, points_file);
    Columns values = evaluate(formulas, points, problem, *run.model);
    std::ranges::move(values, std::back_inserter(points.coordinates));
    return to_csv(headers, points.coordinates);
}

} // namespace pinnate
