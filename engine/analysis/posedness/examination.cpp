#include "analysis/posedness/examination.hpp"

#include "expression/calculus.hpp"
#include "expression/tape.hpp"
#include "expression/work_limit.hpp"
#include "problem/units/named_units.hpp"

#include <pinnate/model.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace pinnate {
namespace {

// Two values of a coordinate coincide within this share of its range.
constexpr double coincidence_share = 1e-9;
// A place that gives no point is tried again with this many times as many.
constexpr std::size_t close_look_factor = 32;
// Samples in more coordinates are large, and quick to draw again.
constexpr std::size_t most_remembered_coordinates = 4;
// A field's stand-in value is raised by one of these offsets, picked by its hash, so that few terms cancel.
constexpr std::size_t field_stand_in_offsets = 101;
constexpr double field_stand_in_divisor = 400;

bool coincide(double a, double b, const Interval& range) {
    return std::abs(a - b) <= coincidence_share * range.length();
}

} // namespace

void examine(Problem& problem, const Location& conditions) {
    const WorkLimit limit;
    Examination examination(problem, conditions);
    for (const auto check : {check_fields_and_equations, check_places, check_formula_values, check_clashes,
                             check_condition_counts, check_open_boundary, check_inflow, check_direction_of_time,
                             check_uniqueness, check_point_loads, check_jumping_coefficients}) {
        check(examination);
    }
}

void examine_stored(Problem& problem, const Location& conditions) {
    try {
        examine(problem, conditions);
    } catch (const InputError& refusal) {
        examine_values(problem, conditions);
        problem.notes.push_back("This problem would now be refused. " + refusal.reason());
    }
}

void examine_values(Problem& problem, const Location& conditions) {
    const WorkLimit limit;
    Examination examination(problem, conditions);
    check_places(examination);
    check_formula_values(examination);
}

Examination::Examination(Problem& examined, Location conditions_location)
    : problem(examined), domain(examined),
      known_fields(static_cast<int>(std::ranges::count(examined.fields, false, &Field::unknown))),
      m_location(std::move(conditions_location)), m_parameters(examined.parameter_values()) {
    for (const Constraint& equation : problem.equations) {
        equations.push_back(with_values(equation.residual));
    }
    for (const Constraint& condition : problem.conditions) {
        conditions.push_back(with_values(condition.residual));
    }
}

Expr Examination::with_values(const Expr& expr) const {
    return substitute(expr, [&](const Expr& part) -> std::optional<Expr> {
        if (part->op != Op::Parameter) {
            return contains(part, Op::Parameter) ? std::nullopt : std::optional(part);
        }
        const auto sets_it = [&](const std::map<int, double>& experiment) { return experiment.contains(part->index); };
        const bool varies =
            problem.parameters[part->index].unknown || std::ranges::any_of(problem.experiments, sets_it);
        return varies ? part : m_parameters[part->index];
    });
}

std::vector<Expr> Examination::fields_in(const Expr& expr) const {
    std::vector<Expr> exprs{expr};
    for (const Expr& leaf : find_all({&expr, 1}, Op::Integral)) {
        exprs.push_back(problem.integrals[leaf->index].integrand);
    }
    return find_all(exprs, Op::Field);
}

Points Examination::sample(const Place& place, std::size_t count) const {
    const auto known =
        std::ranges::find_if(m_samples, [&](const Sample& each) { return each.count == count && each.place == place; });
    if (known != m_samples.end()) {
        return known->points;
    }
    Random random(1);
    Points points = domain.sample(place, count, random);
    if (points.size() == 0) {
        points = domain.sample(place, close_look_factor * count, random);
    }
    if (points.coordinates.size() <= most_remembered_coordinates) {
        m_samples.push_back({place, count, points});
    }
    return points;
}

Columns Examination::values(std::vector<Expr> exprs, const Points& points, double field_size) const {
    for (Expr& expr : exprs) {
        expr = substitute(expr, [&](const Expr& part) -> std::optional<Expr> {
            if (part->op == Op::Field || part->op == Op::Integral ||
                (part->op == Op::Normal && points.normals.empty())) {
                return field_size *
                       (1 + static_cast<double>(part.hash() % field_stand_in_offsets) / field_stand_in_divisor);
            }
            return {};
        });
    }
    return evaluate(exprs, points, m_parameters);
}

std::optional<double> Examination::fixed_value(const Place& place, std::optional<int> coordinate) const {
    const auto fixed = std::ranges::find(place.fixed, coordinate.value_or(-1), &Place::Fixed::coordinate);
    return fixed == place.fixed.end() ? std::nullopt : std::optional(value_of(fixed->value, m_parameters));
}

bool Examination::is_end(int coordinate, double value) const {
    const Interval& range = domain.box()[coordinate];
    return coincide(value, range.low, range) || coincide(value, range.high, range);
}

bool Examination::lies_on_surface(const Place& place, const Points& points, std::size_t index) const {
    if (!problem.shape && problem.system == CoordinateSystem::Cartesian) { // quicker, in many dimensions
        return std::ranges::any_of(problem.space(), [&](int c) {
            return !problem.coordinates[c].periodic && is_end(c, points.coordinates[c][index]);
        });
    }
    Place point{.surface = place.surface, .shape = place.shape};
    for (int c = 0; c < std::ssize(points.coordinates); ++c) {
        point.fixed.push_back({c, points.coordinates[c][index]});
    }
    Random random(1);
    return domain.sample(point, 1, random).size() > 0;
}

std::vector<bool> Examination::lie_on(const Place& place, const Points& points) const {
    std::vector<bool> result(points.size(), true);
    for (const Place::Fixed& fixed : place.fixed) {
        const double value = value_of(fixed.value, m_parameters);
        for (std::size_t i = 0; i < result.size(); ++i) {
            result[i] =
                result[i] && coincide(points.coordinates[fixed.coordinate][i], value, domain.box()[fixed.coordinate]);
        }
    }
    for (const Place& other : place.excluded) {
        const std::vector<bool> taken = lie_on(other, points);
        for (std::size_t i = 0; i < result.size(); ++i) {
            result[i] = result[i] && !taken[i];
        }
    }
    const std::vector<double> wanted = place.where ? values({*place.where}, points)[0] : std::vector<double>();
    for (std::size_t i = 0; i < result.size(); ++i) {
        result[i] = result[i] && (!place.where || wanted[i] != 0) &&
                    (place.surface == Place::Surface::None || lies_on_surface(place, points, i));
    }
    return result;
}

std::string Examination::describe(const Points& points, std::size_t index) const {
    constexpr std::size_t most = 4;
    std::string text;
    for (std::size_t c = 0; c < std::min(most, points.coordinates.size()); ++c) {
        text += fmt::format("{}{} = {}", c == 0 ? "" : ", ", problem.coordinates[c].name,
                            position_text(problem, static_cast<int>(c), points.coordinates[c][index], 4));
    }
    return text + (points.coordinates.size() > most ? " and so on" : "");
}

void Examination::note(std::string text) {
    if (std::ranges::count(problem.notes, text) == 0) {
        problem.notes.push_back(std::move(text));
    }
}

int order_in(const Expr& field, int coordinate) {
    return static_cast<int>(std::ranges::count(field->derivative, coordinate));
}

} // namespace pinnate
