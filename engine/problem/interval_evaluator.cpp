#include "problem/interval_evaluator.hpp"

#include "base/infinity.hpp"
#include "expression/calculus.hpp"
#include "expression/functions.hpp"
#include "expression/table.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <unordered_map>

// The natural interval extension of a formula: each operation is replaced by its range over its operands' intervals, as
// in [a, b] - [c, d] = [a - d, b - c] (Moore, Kearfott and Cloud, Introduction to Interval Analysis, 2009).
namespace pinnate {
namespace {

constexpr Interval anything{-infinity, infinity};

Interval hull(std::initializer_list<double> values) {
    return {std::min(values), std::max(values)};
}

Interval monotonic(Op op, Interval a) {
    return hull({compute_value(op, a.low), compute_value(op, a.high)});
}

Interval product(Interval a, Interval b) {
    const auto times = [](double x, double y) { return x == 0 || y == 0 ? 0 : x * y; };
    return hull({times(a.low, b.low), times(a.low, b.high), times(a.high, b.low), times(a.high, b.high)});
}

Interval reciprocal(Interval a) {
    if (a.low < 0 && a.high > 0) {
        return anything;
    }
    return {a.high == 0 ? -infinity : 1 / a.high, a.low == 0 ? infinity : 1 / a.low};
}

Interval power(Interval a, Interval b) {
    if (b.length() == 0 && b.low == std::round(b.low)) {
        const Interval base = std::fmod(b.low, 2) == 0 ? magnitude(a) : a;
        const Interval raised = hull({std::pow(base.low, std::abs(b.low)), std::pow(base.high, std::abs(b.low))});
        return b.low < 0 ? reciprocal(raised) : raised;
    }
    const double low = std::max(a.low, 0.0);
    return hull({std::pow(low, b.low), std::pow(low, b.high), std::pow(a.high, b.low), std::pow(a.high, b.high)});
}

Interval cosine(Interval a) {
    const auto reaches = [&](double phase) {
        const double turn = 2 * std::numbers::pi;
        return std::ceil((a.low - phase) / turn) <= (a.high - phase) / turn;
    };
    const Interval ends = monotonic(Op::Cos, a);
    return {reaches(std::numbers::pi) ? -1 : ends.low, reaches(0) ? 1 : ends.high};
}

// From the knots, which leaves out a spline's overshoot.
Interval grid_range(const Table& table, Interval a, Interval b) {
    const auto around = [&](std::size_t argument, Interval range) {
        const std::vector<double>& knots = table.knots()[argument];
        return std::pair(std::upper_bound(knots.begin() + 1, knots.end(), range.low) - knots.begin() - 1,
                         std::lower_bound(knots.begin(), knots.end() - 1, range.high) - knots.begin() + 1);
    };
    const auto [first_row, end_row] = around(0, a);
    const auto [first_column, end_column] = around(1, b);
    Interval range{anything.high, anything.low};
    for (std::ptrdiff_t row = first_row; row < end_row; ++row) {
        const auto values = table.values().begin() + row * std::ssize(table.knots()[1]);
        const auto [low, high] = std::minmax_element(values + first_column, values + end_column);
        range = {std::min(range.low, *low), std::max(range.high, *high)};
    }
    return range;
}

Interval table_range(const Node& node, Interval a, Interval b, Interval c) {
    if (const SpatialFunction* function = node.table->function()) {
        const double radius = std::hypot(a.length(), b.length(), c.length()) / 2;
        if (!node.derivative.empty() || !std::isfinite(radius)) {
            return anything;
        }
        const auto [low, high] = function->range({a.middle(), b.middle(), c.middle()}, radius);
        return {low, high};
    }
    if (node.operands.size() > 1) {
        return node.derivative.empty() && a.low <= a.high && b.low <= b.high ? grid_range(*node.table, a, b) : anything;
    }
    const auto value = [&](double at) { return node.table->at({&at, 1}, node.derivative); };
    Interval range = hull({value(a.low), value(a.high)});
    const std::vector<double>& knots = node.table->knots()[0];
    for (auto knot = std::ranges::lower_bound(knots, a.low); knot != knots.end() && *knot < a.high; ++knot) {
        range = hull({range.low, range.high, value(*knot)});
    }
    return range;
}

Interval apply(const Node& node, Interval a, Interval b, Interval c) {
    switch (node.op) {
    case Op::Add:
        return {a.low + b.low, a.high + b.high};
    case Op::Subtract:
        return {a.low - b.high, a.high - b.low};
    case Op::Multiply:
        return node.operands[0] == node.operands[1] ? power(a, {2, 2}) : product(a, b);
    case Op::Divide:
        return product(a, reciprocal(b));
    case Op::Power:
        return power(a, b);
    case Op::Sin:
        return cosine({a.low - std::numbers::pi / 2, a.high - std::numbers::pi / 2});
    case Op::Cos:
        return cosine(a);
    case Op::Cosh:
    case Op::Abs:
    case Op::Not:
        return monotonic(node.op, magnitude(a));
    case Op::Log:
    case Op::Sqrt:
        return monotonic(node.op, {std::max(a.low, 0.0), std::max(a.high, 0.0)});
    case Op::Asin:
    case Op::Acos:
        return monotonic(node.op, {std::clamp(a.low, -1.0, 1.0), std::clamp(a.high, -1.0, 1.0)});
    case Op::Negate:
    case Op::Atan:
    case Op::Sinh:
    case Op::Tanh:
    case Op::Exp:
    case Op::Sign:
    case Op::Erf:
    case Op::Erfc:
        return monotonic(node.op, a);
    case Op::And:
    case Op::Or:
        // Negative numbers are true as well.
        return {compute_value(node.op, magnitude(a).low, magnitude(b).low),
                compute_value(node.op, magnitude(a).high, magnitude(b).high)};
    case Op::Min:
    case Op::Max:
        return {compute_value(node.op, a.low, b.low), compute_value(node.op, a.high, b.high)};
    case Op::Less:
    case Op::LessEqual:
        return {compute_value(node.op, a.high, b.low), compute_value(node.op, a.low, b.high)};
    case Op::Equal:
        return {0, 1};
    case Op::Atan2:
        return {-std::numbers::pi, std::numbers::pi};
    case Op::BesselJ:
        return {-1, 1};
    case Op::If:
        return a.length() > 0 ? hull({b.low, b.high, c.low, c.high}) : a.low != 0 ? b : c;
    case Op::Lookup:
        return table_range(node, a, b, c);
    default:
        return anything;
    }
}

} // namespace

bool has_sure_ranges(const Expr& expr) {
    constexpr std::uint64_t doubtful = bit_of(Op::Lookup) | bit_of(Op::Sqrt) | bit_of(Op::Log) | bit_of(Op::Asin) |
                                       bit_of(Op::Acos) | bit_of(Op::BesselJ) | bit_of(Op::BesselY);
    const auto is_whole = [](const Expr& part) {
        const Expr& exponent = part->operands[1];
        return exponent->op == Op::Constant && exponent->value == std::round(exponent->value);
    };
    return (expr->ops & doubtful) == 0 && std::ranges::all_of(find_all({&expr, 1}, Op::Power), is_whole);
}

Interval magnitude(Interval range) {
    return {std::max({range.low, -range.high, 0.0}), std::max(-range.low, range.high)};
}

IntervalEvaluator::IntervalEvaluator(const Expr& expr, std::vector<double> parameters)
    : m_parts(parts_of({&expr, 1})), m_parameters(std::move(parameters)) {
    std::unordered_map<Expr, std::size_t> positions;
    for (const Expr& part : m_parts) {
        positions.emplace(part, m_operands.size());
        std::vector<std::size_t>& operands = m_operands.emplace_back();
        for (const Expr& operand : part->operands) {
            operands.push_back(positions.at(operand));
        }
    }
}

Interval IntervalEvaluator::over(const Box& box) const {
    std::vector<Interval> ranges(m_parts.size());
    for (std::size_t index = 0; index < m_parts.size(); ++index) {
        const Node& node = *m_parts[index];
        std::array<Interval, 3> operands;
        std::array<double, 3> values{};
        bool all_points = !node.operands.empty();
        for (std::size_t k = 0; k < node.operands.size(); ++k) {
            operands[k] = ranges[m_operands[index][k]];
            values[k] = operands[k].low;
            all_points = all_points && operands[k].length() == 0;
        }
        Interval& range = ranges[index];
        if (node.op == Op::Coordinate) {
            range = box[node.index];
        } else if (node.op == Op::Constant || node.op == Op::Parameter) {
            range.low = range.high = node.op == Op::Constant ? node.value : m_parameters[node.index];
        } else if (all_points) {
            range.low = range.high = compute_value(node, std::span(values).first(node.operands.size()));
        } else {
            range = apply(node, operands[0], operands[1], operands[2]);
        }
        if (std::isnan(range.low) || std::isnan(range.high)) {
            range = anything;
        }
    }
    return ranges.back();
}

} // namespace pinnate
