#include "analysis/limits.hpp"

#include "expression/calculus.hpp"
#include "expression/table.hpp"
#include "expression/tape.hpp"
#include "problem/evaluator.hpp"
#include "problem/shape.hpp"

#include <pinnate/model.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace pinnate {
namespace {

class Landmarks {
public:
    explicit Landmarks(const Problem& problem)
        : m_problem(problem), m_parameters(problem.parameter_values()),
          m_reach(parameter(limit_parameter(problem, Parameter::Limit::Infinite).value())) {}

    double of_ends() {
        for (int axis = 0; axis < std::ssize(m_problem.coordinates); ++axis) {
            add_position(axis, m_problem.coordinates[axis].low);
            add_position(axis, m_problem.coordinates[axis].high);
        }
        return m_farthest;
    }

    double of_all() {
        for (const std::vector<Constraint>* constraints : {&m_problem.equations, &m_problem.conditions}) {
            std::ranges::for_each(*constraints, [this](const Constraint& each) { add(each.written, each.place); });
        }
        std::ranges::for_each(m_problem.integrals, [this](const Integral& each) { add(each.integrand, each.place); });
        std::ranges::for_each(m_problem.quantities, [this](const Quantity& each) { add(each.expr, each.place); });
        for (const Observations& series : m_problem.observations) {
            for (int axis = 0; axis < std::ssize(m_problem.coordinates); ++axis) {
                std::ranges::for_each(series.points.coordinates[axis], [&](double at) { add_position(axis, at); });
            }
        }
        if (m_problem.shape) {
            add_shape(*m_problem.shape);
        }
        return of_ends();
    }

private:
    [[nodiscard]] bool is_infinite(const Expr& size) const {
        return std::ranges::count(find_all({&size, 1}, Op::Parameter), m_reach) > 0;
    }

    [[nodiscard]] bool is_unbounded(int axis) const {
        return is_infinite(m_problem.coordinates[axis].low) || is_infinite(m_problem.coordinates[axis].high);
    }

    void add_position(int axis, const Expr& position) {
        if (!is_unbounded(axis) || is_infinite(position)) {
            return;
        }
        const Coordinate& range = m_problem.coordinates[axis];
        const double at = value_of(position, m_parameters);
        if (std::isfinite(at) && (is_infinite(range.low) || at >= value_of(range.low, m_parameters)) &&
            (is_infinite(range.high) || at <= value_of(range.high, m_parameters))) {
            m_farthest = std::max(m_farthest, std::abs(at));
        }
    }

    // Where an argument such as x - c*t vanishes, with the other coordinates at their finite ends.
    void add_zeros(const Expr& argument) {
        for (const int axis : contains(argument, Op::Field) ? std::vector<int>() : coordinates_in(argument)) {
            const Expr slope = is_unbounded(axis) ? differentiate(expand(argument), {axis}) : Expr(0);
            for (const auto end : {&Coordinate::low, &Coordinate::high}) {
                const auto at_end = [&](const Expr& part) -> std::optional<Expr> {
                    if (part->op != Op::Coordinate) {
                        return {};
                    }
                    return is_unbounded(part->index) ? Expr(0) : m_problem.coordinates[part->index].*end;
                };
                const Expr zero = -substitute(expand(argument), at_end) / slope;
                if (is_number(zero) && !contains(zero, Op::Normal) && !is_constant(slope, 0)) {
                    add_position(axis, zero);
                }
            }
        }
    }

    void add(const Expr& formula, const Place& place) {
        std::ranges::for_each(place.fixed, [this](const auto& fixed) { add_position(fixed.coordinate, fixed.value); });
        for (const Expr& part : parts_of(std::array{formula, place.where.value_or(0)})) {
            const std::vector<Expr>& operands = part->operands;
            if (part->op == Op::Less || part->op == Op::LessEqual || part->op == Op::Min || part->op == Op::Max) {
                add_zeros(operands[0] - operands[1]);
            } else if (part->op == Op::Lookup) {
                for (std::size_t k = 0; k < operands.size() && k < part->table->knots().size(); ++k) {
                    add_zeros(operands[k] - part->table->knots()[k].front());
                    add_zeros(operands[k] - part->table->knots()[k].back());
                }
            } else if (part->op == Op::Multiply && operands[0] == operands[1]) {
                add_zeros(operands[0]);
            } else if (part->op == Op::Power || part->op >= Op::Sin) {
                std::ranges::for_each(operands, [this](const Expr& operand) { add_zeros(operand); });
            }
        }
    }

    // A centre and a radius reach no farther than twice the larger.
    void add_shape(const Shape& shape) {
        for (const Expr& size : shape.sizes) {
            m_farthest = std::max(m_farthest, is_infinite(size) ? 0 : 2 * std::abs(value_of(size, m_parameters)));
        }
        std::ranges::for_each(shape.parts, [this](const Shape& part) { add_shape(part); });
    }

    const Problem& m_problem;
    std::vector<double> m_parameters;
    Expr m_reach;
    double m_farthest = 0;
};

} // namespace

std::optional<int> limit_parameter(const Problem& problem, Parameter::Limit limit) {
    const auto found = std::ranges::find(problem.parameters, limit, &Parameter::limit);
    return found == problem.parameters.end() ? std::nullopt : std::optional<int>(found - problem.parameters.begin());
}

double finite_end(const Problem& problem) {
    return Landmarks(problem).of_ends();
}

double farthest_landmark(const Problem& problem) {
    return Landmarks(problem).of_all();
}

Expr confined_to_regions(const Problem& problem, const Expr& formula) {
    return substitute(formula, [&](const Expr& part) -> std::optional<Expr> {
        if (part->op != Op::Field || !problem.fields[part->index].region) {
            return {};
        }
        return if_else(*problem.fields[part->index].region, part, std::numeric_limits<double>::quiet_NaN());
    });
}

std::vector<bool> in_region(const Problem& problem, int field, const Points& points) {
    const std::optional<Expr>& region = problem.fields[field].region;
    const std::vector<double> tests =
        region ? Evaluator({&*region, 1}, problem.parameter_values()).run(points)[0] : std::vector<double>();
    return {tests.begin(), tests.end()};
}

void level_outside(const std::vector<bool>& inside, std::span<const double> weights, std::vector<double>& values) {
    double total = 0;
    double volume = 0;
    for (std::size_t point = 0; point < inside.size(); ++point) {
        total += inside[point] ? weights[point] * values[point] : 0;
        volume += inside[point] ? weights[point] : 0;
    }
    for (std::size_t point = 0; point < inside.size(); ++point) {
        values[point] = inside[point] ? values[point] : total / volume;
    }
}

} // namespace pinnate
