#include "library/motion/surfaces.hpp"

#include "expression/calculus.hpp"
#include "geometry/csg/edge_formulas.hpp"
#include "library/motion/small_algebra.hpp"
#include "problem/shape.hpp"

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

void add_cylinder_levels(std::span<const Expr> sizes, std::vector<Expr>& levels) {
    Expr along_squared;
    Expr offset_squared;
    Expr beyond_start;
    for (int c = 0; c < 3; ++c) {
        const Expr along = sizes[3 + c] - sizes[c];
        const Expr offset = coordinate(c) - sizes[c];
        along_squared = along_squared + along * along;
        offset_squared = offset_squared + offset * offset;
        beyond_start = beyond_start + along * offset;
    }
    levels.insert(levels.end(), {beyond_start, beyond_start - along_squared,
                                 offset_squared - beyond_start * beyond_start / along_squared - sizes[6] * sizes[6]});
}

// The faces of Primitive, with their sizes as formulas.
void add_face_levels(const Shape& shape, int dimensions, std::vector<Expr>& levels) {
    using Kind = Shape::Kind;
    const std::vector<Expr>& sizes = shape.sizes;
    std::ranges::for_each(shape.parts, [&](const Shape& part) { add_face_levels(part, dimensions, levels); });
    if (shape.kind == Kind::Rectangle || shape.kind == Kind::Cuboid) {
        for (int index = 0; index < 2 * dimensions; ++index) {
            levels.push_back(coordinate(index % dimensions) - sizes[index]);
        }
    } else if (shape.kind == Kind::Polygon) {
        for (std::size_t from = 0; from < sizes.size(); from += 2) {
            const std::size_t to = (from + 2) % sizes.size();
            levels.push_back((sizes[to + 1] - sizes[from + 1]) * (coordinate(0) - sizes[from]) -
                             (sizes[to] - sizes[from]) * (coordinate(1) - sizes[from + 1]));
        }
    } else if (shape.kind == Kind::Contour) {
        for (const EdgeFormula& edge : edges_of(shape)) {
            levels.push_back(edge.level({coordinate(0), coordinate(1)}));
        }
    } else if (shape.kind == Kind::Cylinder) {
        add_cylinder_levels(sizes, levels);
    } else if (!sizes.empty() && shape.kind != Kind::Solid) {
        Expr level = -1;
        for (int c = 0; c < dimensions; ++c) {
            const Expr offset =
                (coordinate(c) - sizes[c]) / (shape.kind == Kind::Ellipse ? sizes[2 + c] : sizes.back());
            level = level + offset * offset;
        }
        levels.push_back(level);
    }
}

} // namespace

std::vector<Expr> boundary_levels(const Problem& problem) {
    const int dimensions = static_cast<int>(problem.coordinates.size());
    std::vector<Expr> levels;
    for (int c = 0; c < dimensions; ++c) {
        levels.push_back(coordinate(c) - problem.coordinates[c].low);
        levels.push_back(coordinate(c) - problem.coordinates[c].high);
    }
    if (problem.shape) {
        add_face_levels(*problem.shape, dimensions, levels);
    }
    return levels;
}

MovingSurface::MovingSurface(Expr level, int dimensions) : m_level(std::move(level)), m_dimensions(dimensions) {
    std::vector<Expr> jet{m_level};
    for (int c = 0; c < dimensions; ++c) {
        jet.push_back(differentiate(m_level, {c}));
    }
    m_is_flat = find_all(std::span(jet).subspan(1), Op::Coordinate).empty();
    for (int c = 0; c < dimensions; ++c) {
        for (int other = 0; other <= c; ++other) {
            m_is_quadric = m_is_quadric && !contains(differentiate(jet[1 + c], {other}), Op::Coordinate);
        }
    }
    m_tape = Tape(jet);
}

LevelSurface::Level MovingSurface::at(const Vector3& point, std::span<const double> parameters) const {
    thread_local std::vector<TapeInput> inputs;
    inputs.clear();
    for (const Expr& leaf : m_tape.inputs()) {
        inputs.push_back({leaf->op == Op::Coordinate ? &point[leaf->index] : &parameters[leaf->index], 0});
    }
    LevelSurface::Level found;
    const std::array outputs{&found.value, found.gradient.data(), &found.gradient[1], &found.gradient[2]};
    m_tape.run(inputs, 1, std::span(outputs).first(m_dimensions + 1));
    return found;
}

double MovingSurface::distance(const Vector3& point, std::span<const double> parameters) const {
    const auto [value, gradient] = at(point, parameters);
    return value / std::sqrt(dot(gradient, gradient));
}

// With the quadric as d . Q d = 1 about its centre, that is Q^(-1/2) at the end times Q^(1/2) at the start.
std::array<Vector3, 3> MovingSurface::stretch(const Vector3& near, double reach, std::span<const double> from,
                                              std::span<const double> to) const {
    constexpr double least_curvature_share = 1e-9;
    const auto power_of = [&](std::span<const double> parameters, double exponent) {
        const auto [value, gradient] = at(near, parameters);
        Matrix curvature(3, 3);
        for (int c = 0; c < m_dimensions; ++c) {
            Vector3 beside = near;
            beside[c] += reach;
            std::ranges::copy(step({}, 1 / reach, step(at(beside, parameters).gradient, -1, gradient)),
                              curvature.column(c).begin());
        }
        const double sign = curvature(0, 0) + curvature(1, 1) + curvature(2, 2) < 0 ? -1 : 1;
        const auto [squares, axes] = eigenpairs_of(product(curvature.view(), curvature.view()));
        const std::size_t rank = std::ranges::count_if(
            squares, [least = least_curvature_share * squares[0]](double each) { return each > least; });
        double depth = -sign * value; // of the level at the centre
        for (std::size_t axis = 0; axis < rank; ++axis) {
            depth += std::pow(dot(axes.column(axis), gradient), 2) / std::sqrt(squares[axis]) / 2;
        }
        Matrix scaled = axes;
        for (std::size_t axis = 0; axis < rank; ++axis) {
            std::ranges::for_each(scaled.column(axis),
                                  [factor = std::pow(std::sqrt(squares[axis]) / (2 * depth), exponent)](double& entry) {
                                      entry *= factor;
                                  });
        }
        // A saddle or a paraboloid has no such map.
        const double trace = sign * (curvature(0, 0) + curvature(1, 1) + curvature(2, 2));
        const bool is_closed = rank > 1 && depth > 0 &&
                               trace > (1 - 1e-6) * (std::sqrt(squares[0]) + std::sqrt(squares[1]) +
                                                     (rank > 2 ? std::sqrt(squares[2]) : 0));
        return is_closed ? std::optional(product(scaled.view(), view_of(axes).transposed())) : std::nullopt;
    };
    std::array<Vector3, 3> rows{Vector3{1, 0, 0}, Vector3{0, 1, 0}, Vector3{0, 0, 1}};
    const std::optional<Matrix> start = m_is_quadric && !m_is_flat ? power_of(from, 0.5) : std::nullopt;
    const std::optional<Matrix> end = start ? power_of(to, -0.5) : std::nullopt;
    const Matrix map = end ? product(view_of(*end), view_of(*start)) : Matrix();
    for (std::size_t row = 0; row < map.rows(); ++row) {
        rows[row] = {map(row, 0), map(row, 1), map(row, 2)};
    }
    return rows;
}

LevelSurface MovingSurface::fixed(std::span<const double> parameters) const {
    return {[this, parameters](const Vector3& point) { return at(point, parameters); }, m_is_flat};
}

} // namespace pinnate
