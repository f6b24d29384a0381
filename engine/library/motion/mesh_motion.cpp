#include "library/motion/mesh_motion.hpp"

#include "geometry/mesh/cell_map.hpp"

#include <algorithm>
#include <cmath>

// With d the ties' distances from their surfaces and f the forecast, Gauss-Newton steps find the amplitudes a that
// minimise |d(a)|^2 + e |a - f|^2. The small e settles modes that only slide along a surface. Where sizes enter
// linearly, as in most parts, the forecast is exact and no step is taken.
namespace pinnate {
namespace {

// All are in cells' sizes.
constexpr double sliding_weight = 1e-8;
constexpr double settled_distance = 1e-10;
constexpr double settled_amplitude = 1e-7;
constexpr double largest_tie_distance = 1e-3;
constexpr int most_tie_steps = 20;

std::size_t shape_nodes(const Mesh& mesh) {
    return mesh.shapes.empty() ? 0 : mesh.shapes.size() * mesh.shapes.front().size();
}

} // namespace

std::size_t node_count(const Mesh& mesh) {
    return shape_nodes(mesh) + mesh.vertices.size();
}

const Vector3& node_of(const Mesh& mesh, std::size_t node) {
    return node < shape_nodes(mesh) ? mesh.shapes[node / mesh.shapes.front().size()][node % mesh.shapes.front().size()]
                                    : mesh.vertices[node - shape_nodes(mesh)];
}

Vector3& node_of(Mesh& mesh, std::size_t node) {
    return const_cast<Vector3&>(node_of(std::as_const(mesh), node)); // NOLINT(cppcoreguidelines-pro-type-const-cast)
}

double kept_volume(const Mesh& home, const Mesh& moved, std::size_t cell) {
    const Barycentric middle = middle_of_cell(home.dimensions);
    return CellMap(moved, cell).at(middle).volume / CellMap(home, cell).at(middle).volume;
}

std::vector<double> MeshMotion::slack(const Tie& tie, const Mesh& home, std::span<const double> amplitudes,
                                      std::span<const double> parameters) const {
    const std::size_t first = tie.node * home.dimensions;
    Vector3 position = node_of(home, tie.node);
    for (std::size_t mode = 0; mode < amplitudes.size(); ++mode) {
        for (int c = 0; c < home.dimensions; ++c) {
            position[c] += amplitudes[mode] * modes(first + c, mode);
        }
    }
    const auto [value, gradient] = surfaces[tie.surface].at(position, parameters);
    const double factor = 1 / (std::sqrt(dot(gradient, gradient)) * tie.size);
    std::vector<double> found(amplitudes.size() + 1);
    for (std::size_t mode = 0; mode < amplitudes.size(); ++mode) {
        for (int c = 0; c < home.dimensions; ++c) {
            found[mode] += factor * gradient[c] * modes(first + c, mode);
        }
    }
    found.back() = factor * value;
    return found;
}

std::optional<std::vector<double>> MeshMotion::amplitudes(const Mesh& home, std::span<const double> parameters) const {
    const std::size_t count = modes.columns();
    if (count == 0) {
        return std::vector<double>();
    }
    std::vector<double> inputs(parameters.begin(), parameters.begin() + forecast.columns() - 1);
    inputs.push_back(1);
    const std::vector<double> expected = times(forecast, inputs);
    std::vector<double> found = expected;
    Matrix slacks(count + 1, ties.size());
    for (int iteration = 0; iteration < most_tie_steps; ++iteration) {
        double farthest = 0;
        for (std::size_t index = 0; index < ties.size(); ++index) {
            std::ranges::copy(slack(ties[index], home, found, parameters), slacks.column(index).begin());
            farthest = std::max(farthest, std::abs(slacks(count, index)));
        }
        if (farthest < settled_distance) {
            return found;
        }
        Matrix normal = product(slacks.view().block(0, 0, count, ties.size()), slacks.view().transposed());
        std::vector<double> change(count);
        Matrix factor(count, count);
        for (std::size_t mode = 0; mode < count; ++mode) {
            std::ranges::copy(normal.column(mode), factor.column(mode).begin());
            factor(mode, mode) += sliding_weight;
            change[mode] = normal(mode, count) + sliding_weight * (found[mode] - expected[mode]);
        }
        if (!cholesky(factor.view())) {
            break;
        }
        cholesky_solve(factor, change);
        add_scaled(found, -1, change);
        if (norm_of(change) < settled_amplitude) {
            return farthest < largest_tie_distance ? std::optional(found) : std::nullopt;
        }
    }
    return {};
}

void MeshMotion::displace(const Mesh& home, std::span<const double> amplitudes, Mesh& moved) const {
    if (amplitudes.empty()) {
        return;
    }
    thread_local std::vector<double> displacements;
    displacements.resize(modes.rows());
    multiply(modes, amplitudes, displacements);
    const double* next = displacements.data();
    const auto move = [&](const std::vector<Vector3>& from, std::vector<Vector3>& to) {
        for (std::size_t node = 0; node < from.size(); ++node) {
            for (int c = 0; c < home.dimensions; ++c) {
                to[node][c] = from[node][c] + *next++;
            }
        }
    };
    for (std::size_t shape = 0; shape < home.shapes.size(); ++shape) {
        move(home.shapes[shape], moved.shapes[shape]);
    }
    move(home.vertices, moved.vertices);
}

} // namespace pinnate
