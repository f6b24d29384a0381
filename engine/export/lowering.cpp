#include "export/lowering.hpp"

#include "export/rewriting.hpp"
#include "expression/functions.hpp"
#include "expression/table.hpp"

#include <pinnate/error.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

// A function that a format lacks becomes an identity in those that it has, or a piecewise polynomial through the
// Chebyshev points t_k = (1 - cos(pi k/n))/2 of each cell (Trefethen, Approximation Theory and Approximation Practice,
// 2013), in Newton's form:
//   p(t) = d_0 + (t - t_0) (d_1 + (t - t_1) (d_2 + ...)),   d_k = f[t_0, ..., t_k].
namespace pinnate {
namespace {

using std::numbers::pi;

// The tables' ranges and cells. Beyond these ranges, erf and erfc are constant in double precision.
constexpr int arctangent_cells = 8;
constexpr double erf_table_end = 6;
constexpr int erf_cells = 24;
constexpr double erfc_table_end = 28;
constexpr int erfc_cells = 1088;
// Bessel functions take cells of length 1 from this end down to the next. Below that, each knot is a share of the one
// above, until the argument is tiny or the value nears overflow.
constexpr double bessel_table_end = 1000;
constexpr double bessel_even_start = 8;
constexpr int bessel_even_cells = 992;
constexpr double bessel_knot_ratio = 0.875;
constexpr double least_bessel_argument = 1e-30;
constexpr double largest_bessel_value = 1e250;

Expr below(const Expr& a, const Expr& b) {
    return call(Op::Less, {a, b});
}

Expr clamped(const Expr& x, const std::vector<double>& knots) {
    return call(Op::Min, {call(Op::Max, {x, knots.front()}), knots.back()});
}

Expr is_within(const Expr& x, const std::vector<double>& knots) {
    return call(Op::Equal, {x, clamped(x, knots)});
}

Expr steps(Columns knots, std::vector<double> values, std::vector<Expr> arguments) {
    if (std::ranges::adjacent_find(values, std::not_equal_to()) == values.end()) {
        return values.front();
    }
    return lookup(std::make_shared<Table>(std::move(knots), std::move(values), Table::Kind::Step),
                  std::move(arguments));
}

// From the knot at or below x.
Expr offset(const Expr& x, const std::vector<double>& knots) {
    return clamped(x, knots) - steps({knots}, knots, {x});
}

std::vector<double> values_at_knots(const Table& table, const Derivative& by) {
    const Columns& knots = table.knots();
    const std::size_t stride = knots.size() == 2 ? knots[1].size() : 1;
    std::vector<double> values(table.values().size());
    for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = table.at(std::array{knots.front()[i / stride], knots.back()[i % stride]}, by);
    }
    return values;
}

// In each cell an interpolant is its Taylor polynomial about the lower knots, here in the arguments from `axis` on.
Expr taylor_polynomial(const Table& table, const std::vector<Expr>& arguments, const Derivative& by, int axis) {
    if (axis == std::ssize(arguments)) {
        return steps(table.knots(), values_at_knots(table, by), arguments);
    }
    const int degree = table.kind() == Table::Kind::Smooth ? 3 : table.kind() == Table::Kind::Linear ? 1 : 0;
    const auto order = static_cast<int>(std::ranges::count(by, axis));
    const Expr distance = offset(arguments[axis], table.knots()[axis]);
    Expr total;
    for (int power = degree - order; power >= 0; --power) {
        Derivative further = by;
        further.insert(further.end(), power, axis);
        total = taylor_polynomial(table, arguments, further, axis + 1) + distance * total / (power + 1);
    }
    return order == 0 ? total : if_else(is_within(arguments[axis], table.knots()[axis]), total, 0);
}

// A function by its polynomial through Chebyshev points, in Newton's form, between each knot and the next. It is
// constant beyond the ends.
Expr tabulated(const std::function<double(double)>& function, const std::vector<double>& knots, const Expr& x) {
    constexpr int count = 14;
    std::array<double, count> nodes{};
    for (int k = 0; k < count; ++k) {
        nodes[k] = (1 - std::cos(pi * k / (count - 1))) / 2;
    }
    std::vector<double> widths(knots.size(), 1);
    Columns differences(count, std::vector<double>(knots.size()));
    differences[0].back() = function(knots.back());
    for (std::size_t cell = 0; cell + 1 < knots.size(); ++cell) {
        widths[cell] = knots[cell + 1] - knots[cell];
        for (int k = 0; k < count; ++k) {
            differences[k][cell] = function(knots[cell] + nodes[k] * widths[cell]);
        }
        for (int level = 1; level < count; ++level) {
            for (int k = count - 1; k >= level; --k) {
                differences[k][cell] =
                    (differences[k][cell] - differences[k - 1][cell]) / (nodes[k] - nodes[k - level]);
            }
        }
    }
    const Expr fraction = offset(x, knots) / steps({knots}, widths, {x});
    Expr total;
    for (int k = count - 1; k >= 0; --k) {
        total = steps({knots}, differences[k], {x}) + (fraction - nodes[k]) * total;
    }
    return total;
}

std::vector<double> even_knots(double low, double high, int cells) {
    std::vector<double> knots(cells + 1);
    for (int i = 0; i <= cells; ++i) {
        knots[i] = low + (high - low) * i / cells;
    }
    return knots;
}

Expr tabulated(Op op, const std::vector<double>& knots, const Expr& x) {
    return tabulated([op](double at) { return compute_value(op, at); }, knots, x);
}

Expr arctangent(const Expr& x) {
    const Expr size = call(Op::Abs, {x});
    const Expr angle = tabulated(Op::Atan, even_knots(0, 1, arctangent_cells), call(Op::Min, {size, 1 / size}));
    return call(Op::Sign, {x}) * if_else(below(1, size), pi / 2 - angle, angle);
}

Expr arctangent(const Expr& y, const Expr& x) {
    const Expr is_south = call(Op::Or, {below(y, 0), below(1 / y, 0)}); // minus zero too
    const Expr turn = if_else(below(x, 0), if_else(is_south, -pi, pi), 0);
    return if_else(call(Op::Equal, {x, 0}), pi / 2 * call(Op::Sign, {y}), arctangent(y / x) + turn);
}

Expr bessel(Op op, const Expr& order, const Expr& x) {
    if (order->op != Op::Constant) {
        throw InputError("This model has a Bessel function whose order varies, which only safetensors can hold.");
    }
    const auto function = [&](double at) { return compute_value(op, order->value, at); };
    // Cells shrink towards zero, where the function may be singular.
    std::vector<double> knots = even_knots(bessel_table_end, bessel_even_start, bessel_even_cells);
    while (knots.back() > least_bessel_argument &&
           std::abs(function(knots.back() * bessel_knot_ratio)) < largest_bessel_value) {
        knots.push_back(knots.back() * bessel_knot_ratio);
    }
    std::ranges::reverse(knots);
    const bool mirrors = op == Op::BesselJ && order->value == std::round(order->value);
    const Expr size = mirrors ? call(Op::Abs, {x}) : x;
    const Expr sign = mirrors && std::fmod(order->value, 2) != 0 ? call(Op::Sign, {x}) : Expr(1);
    const Expr is_tiny = call(Op::And, {call(Op::LessEqual, {0, size}), below(size, 1)});
    const Expr beyond = if_else(is_tiny, function(0), std::numeric_limits<double>::quiet_NaN());
    return if_else(is_within(size, knots), sign * tabulated(function, knots, size), beyond);
}

Expr cosine(const Expr& x) {
    const Expr half = call(Op::Sin, {0.5 * x}); // adding pi/2 would round a large x
    return 1 - 2 * (half * half);
}

Expr stand_in(Op op, const std::vector<Expr>& operands) {
    const Expr& x = operands.back();
    const auto other_leg = [&] { return call(Op::Sqrt, {(1 - x) * (1 + x)}); };
    const auto hyperbolic_cosine = [&] { return 0.5 * (call(Op::Exp, {x}) + call(Op::Exp, {-x})); };
    // clang-format off
    switch (op) {
    case Op::Cos: return cosine(x);
    case Op::Tan: return call(Op::Sin, {x}) / cosine(x);
    case Op::Asin: return arctangent(x, other_leg());
    case Op::Acos: return arctangent(other_leg(), x);
    case Op::Atan: return arctangent(x);
    case Op::Atan2: return arctangent(operands.front(), x);
    case Op::Sinh: return call(Op::Tanh, {x}) * hyperbolic_cosine();
    case Op::Cosh: return hyperbolic_cosine();
    case Op::Erf:
        return call(Op::Sign, {x}) * tabulated(op, even_knots(0, erf_table_end, erf_cells), call(Op::Abs, {x}));
    case Op::Erfc: return tabulated(op, even_knots(-erf_table_end, erfc_table_end, erfc_cells), x);
    default: return bessel(op, operands.front(), x);
    }
    // clang-format on
}

} // namespace

Piece lowered(Piece piece, std::uint64_t missing) {
    return rebuilt(std::move(piece), [&](const Expr& part, std::vector<Expr> operands) {
        if (part->op == Op::Lookup && part->table->function() != nullptr) {
            throw InputError("An exported model cannot hold inside() of a solid, or of an outline of many edges. "
                             "Export the fields alone, "
                             "or a file of values such as .vtu or .csv.");
        }
        if (part->op == Op::Lookup) {
            return taylor_polynomial(*part->table, operands, part->derivative, 0);
        }
        return (missing & bit_of(part->op)) != 0 ? stand_in(part->op, operands)
                                                 : with_operands(part, std::move(operands));
    });
}

} // namespace pinnate
