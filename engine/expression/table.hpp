#pragma once

#include "expression/expr.hpp"

#include <array>

namespace pinnate {

// A function of position that has no formula.
class SpatialFunction {
public:
    SpatialFunction() = default;
    SpatialFunction(const SpatialFunction&) = delete;
    SpatialFunction& operator=(const SpatialFunction&) = delete;
    virtual ~SpatialFunction() = default;

    // Its value, or its derivative by the arguments listed.
    [[nodiscard]] virtual double at(const std::array<double, 3>& point, const Derivative& by) const = 0;
    // Bounds below and above on its values in a ball.
    [[nodiscard]] virtual std::array<double, 2> range(const std::array<double, 3>& centre, double radius) const = 0;
    // Functions with the same hash are taken to be the same.
    [[nodiscard]] virtual std::size_t hash() const = 0;
};

// Values on a grid of one or two arguments, and their interpolant. Beyond the grid's ends it is constant.
class Table {
public:
    // Smooth is the not-a-knot cubic spline. Step holds each value until the next knot.
    enum class Kind { Linear, Smooth, Step };

    // `knots` has two or more ascending values per argument; in `values` the last argument varies fastest.
    // Throws InputError if they do not fit together or are not finite.
    Table(std::vector<std::vector<double>> knots, std::vector<double> values, Kind kind);
    // Stands for a function of three arguments. It has no knots, and cannot be stored or exported.
    explicit Table(std::shared_ptr<const SpatialFunction> function);

    [[nodiscard]] const std::vector<std::vector<double>>& knots() const { return m_knots; }
    [[nodiscard]] const std::vector<double>& values() const { return m_values[0]; }
    [[nodiscard]] Kind kind() const { return m_kind; }
    [[nodiscard]] std::size_t hash() const { return m_hash; }
    [[nodiscard]] const SpatialFunction* function() const { return m_function.get(); }

    // The interpolant, or its derivative by the arguments listed.
    [[nodiscard]] double at(std::span<const double> arguments, const Derivative& by = {}) const;

    bool operator==(const Table& other) const;

private:
    std::vector<std::vector<double>> m_knots;
    // For a spline, entry k has been differentiated twice by each argument whose bit is set in k.
    std::array<std::vector<double>, 4> m_values;
    Kind m_kind;
    std::size_t m_hash = 0;
    std::shared_ptr<const SpatialFunction> m_function;
};

} // namespace pinnate
