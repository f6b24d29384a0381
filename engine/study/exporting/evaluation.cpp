#include "archive/csv_doubts.hpp"
#include "archive/csv_layout.hpp"
#include "archive/csv_records.hpp"
#include "geometry/geometry.hpp"
#include "language/units/shown_units.hpp"
#include "problem/units/named_units.hpp"
#include "study/exporting/run_function.hpp"

#include <pinnate/export.hpp>
#include <pinnate/files.hpp>
#include <pinnate/importing.hpp>
#include <pinnate/problem.hpp>
#include <pinnate/sizes.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pinnate {
namespace {

// Points on the boundary are written with rounded digits, so they may miss it by this share of the domain's size.
constexpr double rounding = 1e-4;

// Where the segment from a point outside the domain to one inside it crosses the boundary.
std::vector<double> crossing(const Domain& domain, std::vector<double> outside, std::vector<double> inside) {
    constexpr int halvings = 30; // from rounding to well below the geometry's own tolerance
    std::vector<double> middle(inside.size());
    for (int halving = 0; halving < halvings; ++halving) {
        std::ranges::transform(outside, inside, middle.begin(), [](double a, double b) { return std::midpoint(a, b); });
        (domain.contains(middle) ? inside : outside) = middle;
    }
    return inside;
}

// The nearest place on the boundary that moving each coordinate of space by no more than rounding can reach.
std::optional<std::vector<double>> onto_shape(const Domain& domain, std::span<const int> space,
                                              const std::vector<double>& point) {
    if (const std::optional<Ball>& ball = domain.geometry().ball) {
        const bool is_near = domain.signed_distance(point) <= 2 * rounding * ball->radius;
        return is_near ? std::optional(ball->onto_surface(point)) : std::nullopt;
    }
    std::optional<std::vector<double>> nearest;
    double least = std::numeric_limits<double>::infinity();
    for (int direction = 0; direction < (space.size() == 2 ? 9 : 27); ++direction) {
        std::vector<double> moved = point;
        for (int rest = direction; const int axis : space) {
            const Interval& range = domain.box()[axis];
            moved[axis] = std::clamp(point[axis] + (rest % 3 - 1) * rounding * range.length(), range.low, range.high);
            rest /= 3;
        }
        if (!domain.contains(moved)) {
            continue;
        }
        moved = crossing(domain, point, moved);
        double distance = 0;
        for (const int axis : space) {
            distance = std::hypot(distance, (moved[axis] - point[axis]) / domain.box()[axis].length());
        }
        if (distance < least) {
            least = distance;
            nearest = std::move(moved);
        }
    }
    return nearest;
}

double nearest_within(const Interval& range, double value, const Caption& caption, std::size_t input,
                      std::string_view whole) {
    const std::string& name = caption.inputs[input];
    if (std::isnan(value)) {
        throw InputError(fmt::format("This point has no value for '{}'.", name));
    }
    const double nearest = std::clamp(value, range.low, range.high);
    if (std::abs(value - nearest) > rounding * range.length()) {
        const Unit& unit = caption.input_units[input];
        const auto text = [&](double along) { return as_typed(unit.from_si(along), unit); };
        throw InputError(fmt::format("{0} = {1} is outside the {2}, where {0} runs from {3} to {4}.", name, text(value),
                                     whole, text(range.low), text(range.high)));
    }
    return nearest;
}

// A steep field leaves its range within a rounding error of the boundary, so a model is never asked outside.
std::vector<double> nearest_inside(RunFunction& function, std::vector<double> point) {
    const Caption& caption = function.caption();
    const std::size_t coordinates = function.problem().coordinates.size();
    for (std::size_t i = coordinates; i < point.size(); ++i) {
        point[i] = nearest_within(caption.ranges[i], point[i], caption, i, "family");
    }
    const Domain& domain = function.domain_at(point);
    for (std::size_t i = 0; i < coordinates; ++i) {
        point[i] = nearest_within(domain.box()[i], point[i], caption, i, "domain");
    }
    if (!function.problem().shape || domain.contains(point)) {
        return point;
    }
    if (std::optional<std::vector<double>> moved = onto_shape(domain, function.problem().space(), point)) {
        return std::move(*moved);
    }
    point.resize(coordinates);
    std::ranges::transform(point, caption.input_units, point.begin(),
                           [](double value, const Unit& unit) { return unit.from_si(value); });
    throw InputError(fmt::format("The point ({}) is outside the domain's shape.", fmt::join(point, ", ")));
}

std::vector<std::string> all_names(const Problem& problem) {
    std::vector<std::string> names;
    std::ranges::transform(problem.coordinates, std::back_inserter(names), &Coordinate::name);
    std::ranges::transform(problem.fields, std::back_inserter(names), &Field::name);
    std::ranges::transform(problem.parameters, std::back_inserter(names), &Parameter::name);
    return names;
}

// The numbers of a column, as the model holds them. Without a unit of its own, it is in the problem's.
std::optional<std::vector<double>> converted_column(const Problem& problem, const CsvTable& table,
                                                    const std::string& name) {
    const std::vector<std::string> names = all_names(problem);
    const std::vector<double>* values = find_column(table, name, names);
    if (values == nullptr) {
        return {};
    }
    const std::size_t column = values - table.columns.data();
    return unit_of_column(problem, *problem.vocabulary, name, unit_in_file(table, column), table.headers[column],
                          {table.file})
        .to_si(*values);
}

// Passing over a column that asks for another parameter value would answer a question that was not asked.
void require_solved_value(const Parameter& parameter, const std::vector<double>& values, const CsvTable& table) {
    for (std::size_t row = 0; row < values.size(); ++row) {
        if (std::abs(values[row] - parameter.value) > rounding * std::abs(parameter.value)) {
            throw InputError(fmt::format("This row has {0} = {1}, but the run solved for {0} = {2}. Solve for that "
                                         "value, or remove the column.",
                                         parameter.name, values[row], parameter.value),
                             {table.file, table.lines[row]});
        }
    }
}

// Whether the table picks among the members of a family that the run covers.
bool picks_members(const Run& run, const Problem& problem, const CsvTable& table) {
    bool picks = false;
    for (const Parameter& parameter : problem.parameters) {
        const std::optional<std::vector<double>> values = converted_column(problem, table, parameter.name);
        if (values && run.covers_family && parameter.range && !parameter.unknown) {
            picks = true;
        } else if (values) {
            require_solved_value(parameter, *values, table);
        }
    }
    return picks;
}

void refuse_doubtful_headers(const CsvTable& table, const std::vector<std::string>& inputs,
                             const std::vector<std::string>& names) {
    std::set<std::size_t> claimed;
    for (std::size_t column = 0; column < table.headers.size(); ++column) {
        const auto heads_it = [&](const std::string& name) {
            return equal_but_for_case(without_unit(table.headers[column]), name);
        };
        if (std::ranges::any_of(names, heads_it)) {
            claimed.insert(column);
        }
    }
    for (const std::string& name : inputs) {
        const std::optional<std::size_t> column = find_header(table, name, names);
        if (const auto doubt = column ? doubt_letter_case(table, *column, name, claimed) : std::nullopt) {
            throw InputError(fmt::format("{} Head the right one '{}'.", *doubt, name), {table.file});
        }
    }
}

Points read_inputs(RunFunction& function, const CsvTable& table) {
    const std::vector<std::string> names = all_names(function.problem());
    refuse_doubtful_headers(table, function.caption().inputs, names);
    Points points;
    for (const std::string& name : function.caption().inputs) {
        if (std::optional<std::vector<double>> column = converted_column(function.problem(), table, name)) {
            points.coordinates.push_back(std::move(*column));
        } else if (const Parameter* parameter = function.parameter_of(points.coordinates.size())) {
            points.coordinates.emplace_back(table.lines.size(), parameter->value);
        } else {
            throw InputError(fmt::format("There is no column for the coordinate '{}'. The header names: {:.200}.", name,
                                         fmt::to_string(fmt::join(table.headers, ", "))),
                             {table.file});
        }
    }
    return points;
}

Points moved_inside(RunFunction& function, Points points, const CsvTable& table) {
    for (std::size_t row = 0; row < points.size(); ++row) {
        try {
            const std::vector<double> point = nearest_inside(function, points.at(row));
            for (std::size_t input = 0; input < point.size(); ++input) {
                points.coordinates[input][row] = point[input];
            }
        } catch (const InputError& error) {
            throw InputError(error.reason(), {table.file, table.lines[row]});
        }
    }
    return points;
}

} // namespace

Problem solved_problem(const Run& run) {
    Problem problem = with_sizes(read_stored_problem(run.problem), run.model->parameters);
    for (std::size_t i = 0; i < problem.parameters.size(); ++i) {
        problem.parameters[i].value = run.model->parameters.at(i);
    }
    return problem;
}

FieldTable evaluate_at_points(const Run& run, const Problem& problem, const std::filesystem::path& points_file,
                              std::span<const std::string> also, bool family) {
    const CsvTable table =
        parse_csv(read_table_file(points_file, largest_table_file), points_file.string(), all_names(problem));
    RunFunction function(run, problem, picks_members(run, problem, table) || family);
    Points written = read_inputs(function, table);
    FieldTable values = function.table(moved_inside(function, written, table), also);
    std::ranges::transform(
        written.coordinates, function.caption().input_units, values.columns.begin(),
        [](std::vector<double>& column, const Unit& unit) { return unit.from_si(std::move(column)); });
    for (const std::string& name : function.caption().inputs) {
        const std::optional<std::size_t> column = find_header(table, name, all_names(problem));
        if (const auto note = column && !has_units(problem) ? note_on_unit(table, *column, name) : std::nullopt) {
            values.notes.push_back(*note);
        }
    }
    return values;
}

std::string evaluate_to_csv(const Run& run, const std::filesystem::path& points_file,
                            const std::vector<std::string>& also) {
    return to_csv(evaluate_at_points(run, solved_problem(run), points_file, also, false));
}

} // namespace pinnate
