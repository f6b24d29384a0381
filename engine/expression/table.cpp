#include "expression/table.hpp"

#include <pinnate/error.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

// A cubic spline through (x_i, y_i), with h_i = x_(i+1) - x_i, has second derivatives m_i that solve
//   h_(i-1) m_(i-1) + 2 (h_(i-1) + h_i) m_i + h_i m_(i+1) = 6 ((y_(i+1) - y_i)/h_i - (y_i - y_(i-1))/h_(i-1)).
// At the fraction b = 1 - a of cell i, it is a y_i + b y_(i+1) + ((a^3 - a) m_i + (b^3 - b) m_(i+1)) h_i^2/6. Two
// arguments take the tensor product. Source: de Boor, A Practical Guide to Splines, 1978.
namespace pinnate {
namespace {

// The second derivatives at the knots of the not-a-knot spline.
std::vector<double> curvatures(const std::vector<double>& x, const std::vector<double>& y) {
    const std::size_t last = x.size() - 1;
    const auto h = [&](std::size_t i) { return x[i + 1] - x[i]; };
    std::vector<double> lower(last);
    std::vector<double> diagonal(last);
    std::vector<double> upper(last);
    std::vector<double> m(last + 1);
    for (std::size_t i = 1; i < last; ++i) {
        lower[i] = h(i - 1);
        diagonal[i] = 2 * (h(i - 1) + h(i));
        upper[i] = h(i);
        m[i] = 6 * ((y[i + 1] - y[i]) / h(i) - (y[i] - y[i - 1]) / h(i - 1));
    }
    if (last < 3) { // a line or a parabola
        m.assign(last + 1, m[1] / (3 * (x[last] - x[0])));
        return m;
    }
    const double head = h(0) / h(1);
    const double tail = h(last - 1) / h(last - 2);
    diagonal[1] += h(0) * (1 + head);
    upper[1] -= h(0) * head;
    diagonal[last - 1] += h(last - 1) * (1 + tail);
    lower[last - 1] -= h(last - 1) * tail;
    for (std::size_t i = 2; i < last; ++i) {
        const double factor = lower[i] / diagonal[i - 1];
        diagonal[i] -= factor * upper[i - 1];
        m[i] -= factor * m[i - 1];
    }
    for (std::size_t i = last - 1; i > 0; --i) {
        m[i] = (m[i] - upper[i] * m[i + 1]) / diagonal[i];
    }
    m[0] = m[1] + head * (m[1] - m[2]);
    m[last] = m[last - 1] + tail * (m[last - 1] - m[last - 2]);
    return m;
}

// The same along every line of a grid, on which neighbours lie `stride` apart.
std::vector<double> grid_curvatures(const std::vector<double>& x, std::vector<double> grid, std::size_t stride) {
    std::vector<double> line(x.size());
    for (std::size_t start = 0; start < grid.size(); ++start) {
        if (start / stride % x.size() != 0) {
            continue;
        }
        for (std::size_t i = 0; i < x.size(); ++i) {
            line[i] = grid[start + i * stride];
        }
        line = curvatures(x, line);
        for (std::size_t i = 0; i < x.size(); ++i) {
            grid[start + i * stride] = line[i];
        }
    }
    return grid;
}

// What the values, then the curvatures, at the two ends of one cell contribute.
struct Stencil {
    std::size_t cell = 0;
    std::array<double, 4> weights{};
};

Stencil stencil_at(const std::vector<double>& knots, double x, std::ptrdiff_t order, Table::Kind kind) {
    const double inside = std::clamp(x, knots.front(), knots.back());
    const std::size_t cell = std::upper_bound(knots.begin() + 1, knots.end() - 1, inside) - knots.begin() - 1;
    if (order > 0 && (inside != x || kind == Table::Kind::Step)) {
        return {};
    }
    const double h = knots[cell + 1] - knots[cell];
    const double fraction = (inside - knots[cell]) / h;
    const double b = kind == Table::Kind::Step ? std::floor(fraction) : fraction;
    const double a = 1 - b;
    switch (order) {
    case 0:
        return {cell, {a, b, (a * a - 1) * a * h * h / 6, (b * b - 1) * b * h * h / 6}};
    case 1:
        return {cell, {-1 / h, 1 / h, (1 - 3 * a * a) * h / 6, (3 * b * b - 1) * h / 6}};
    case 2:
        return {cell, {0, 0, a, b}};
    case 3:
        return {cell, {0, 0, -1 / h, 1 / h}};
    default:
        return {};
    }
}

bool all_finite(const std::vector<double>& numbers) {
    return std::ranges::all_of(numbers, [](double number) { return std::isfinite(number); });
}

} // namespace

Table::Table(std::vector<std::vector<double>> knots, std::vector<double> values, Kind kind)
    : m_knots(std::move(knots)), m_values{std::move(values)}, m_kind(kind) {
    std::size_t size = 1;
    for (const std::vector<double>& axis : m_knots) {
        if (axis.size() < 2 || !all_finite(axis) ||
            std::ranges::adjacent_find(axis, std::greater_equal()) != axis.end()) {
            throw InputError("A table needs two or more ascending values of each argument.");
        }
        size *= axis.size();
    }
    if (m_knots.empty() || m_knots.size() > 2 || size != m_values[0].size() || !all_finite(m_values[0])) {
        throw InputError("A table needs one finite value at each point of a grid of one or two arguments.");
    }
    for (const double value : m_values[0]) {
        m_hash = m_hash * 31 + std::hash<double>()(value);
    }
    if (kind == Kind::Smooth) {
        m_values[1] = grid_curvatures(m_knots[0], m_values[0], size / m_knots[0].size());
        if (m_knots.size() == 2) {
            m_values[2] = grid_curvatures(m_knots[1], m_values[0], 1);
            m_values[3] = grid_curvatures(m_knots[1], m_values[1], 1);
        }
    }
}

Table::Table(std::shared_ptr<const SpatialFunction> function)
    : m_knots(3), m_kind(Kind::Linear), m_hash(function->hash()), m_function(std::move(function)) {}

bool Table::operator==(const Table& other) const {
    return m_hash == other.m_hash && m_kind == other.m_kind && m_knots == other.m_knots && m_values == other.m_values;
}

double Table::at(std::span<const double> arguments, const Derivative& by) const {
    if (m_function) {
        return m_function->at({arguments[0], arguments[1], arguments[2]}, by);
    }
    const auto stencil = [&](int axis) {
        return stencil_at(m_knots[axis], arguments[axis], std::ranges::count(by, axis), m_kind);
    };
    const bool gridded = m_knots.size() == 2;
    const Stencil row = stencil(0);
    const Stencil column = gridded ? stencil(1) : Stencil{0, {1}};
    const std::size_t stride = gridded ? m_knots[1].size() : 1;
    const std::size_t terms = m_kind == Kind::Smooth ? 4 : 2;
    double total = 0;
    for (std::size_t i = 0; i < terms; ++i) {
        for (std::size_t j = 0; j < (gridded ? terms : 1); ++j) {
            const std::vector<double>& grid = m_values[i / 2 + 2 * (j / 2)];
            total += row.weights[i] * column.weights[j] * grid[(row.cell + i % 2) * stride + column.cell + j % 2];
        }
    }
    return total;
}

} // namespace pinnate
