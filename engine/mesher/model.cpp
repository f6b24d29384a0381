#include "mesher/model.hpp"

#include <algorithm>

namespace pinnate::mesher {
namespace {

constexpr std::size_t samples_per_face = 16;
constexpr int most_sample_trials = 200;
// Interpolation errs by about a fortieth of the differences of the stencil's order. A grid is refined until they are
// below the first of these, and is of no use above the second.
constexpr double fine_grid_difference = 1e-6;
constexpr double usable_grid_difference = 1e-3;
constexpr double straight_grid_difference = 1e-12;
constexpr int first_grid_count = 17;
constexpr std::size_t most_grid_points = 40'000;
constexpr int most_grid_count = 2049;

// The largest difference of some order between neighbours along one parameter.
double largest_difference(Grid grid, int parameter, int order) {
    const int stride = parameter == 0 ? grid.counts[1] : 1;
    double largest = 0;
    for (int pass = 1; pass <= order; ++pass) {
        for (int i = 0; i < std::ssize(grid.points); ++i) {
            if (i / stride % grid.counts[parameter] + pass < grid.counts[parameter]) {
                grid.points[i] = step(grid.points[i + stride], -1, grid.points[i]);
                largest = pass < order ? 0 : std::max(largest, distance(grid.points[i], {}));
            }
        }
    }
    return largest;
}

// A Kronecker sequence, whose steps are the inverse powers of the plastic number.
std::array<double, 2> spread_point(int index) {
    constexpr double ratio = 0.7548776662466927;
    return {std::fmod(0.5 + (index + 1) * ratio, 1), std::fmod(0.5 + (index + 1) * ratio * ratio, 1)};
}

} // namespace

std::string last_error() {
    std::string error;
    gmsh::logger::getLastError(error);
    return error;
}

void check_gmsh() {
    if (const std::string error = last_error(); !error.empty()) {
        throw std::runtime_error(error);
    }
}

std::string type_of(const Entity& entity) {
    std::string type;
    gmsh::model::getType(entity.first, entity.second, type);
    return type;
}

Entities entities_of(int dimension) {
    Entities entities;
    gmsh::model::getEntities(entities, dimension);
    return entities;
}

Entities boundary_of(const Entity& entity) {
    Entities boundary;
    gmsh::model::getBoundary({entity}, boundary, false, false);
    return boundary;
}

std::vector<int> bounded_by(const Entity& entity) {
    std::vector<int> upward;
    std::vector<int> downward;
    gmsh::model::getAdjacencies(entity.first, entity.second, upward, downward);
    return upward;
}

double measure_of(const Entity& entity) {
    double measure = 0;
    gmsh::model::occ::getMass(entity.first, entity.second, measure);
    return measure;
}

Chart::Chart(const Entity& entity) : m_entity(entity) {
    gmsh::model::getParametrizationBounds(entity.first, entity.second, m_low, m_high);
}

std::vector<double> Chart::parameters(double u, double v) const {
    std::vector<double> values(m_low.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = std::lerp(m_low[i], m_high[i], i == 0 ? u : v);
    }
    return values;
}

Vector3 Chart::position(double u, double v) const {
    std::vector<double> values;
    gmsh::model::getValue(m_entity.first, m_entity.second, parameters(u, v), values);
    return {values.at(0), values.at(1), values.at(2)};
}

double Chart::curvature(double u, double v) const {
    std::vector<double> values;
    gmsh::model::getCurvature(m_entity.first, m_entity.second, parameters(u, v), values);
    return std::abs(values.at(0));
}

bool Chart::holds(double u, double v) const {
    return gmsh::model::isInside(m_entity.first, m_entity.second, parameters(u, v)) > 0;
}

SurfaceMarks Chart::marks() const {
    SurfaceMarks marks{};
    for (int i = 0; i < std::ssize(marks); ++i) {
        const auto [u, v] = spread_point(i);
        marks[i] = position(u, v);
    }
    return marks;
}

std::vector<Vector3> Chart::samples() const {
    std::vector<Vector3> found;
    for (int trial = 0; trial < most_sample_trials && found.size() < samples_per_face; ++trial) {
        if (const auto [u, v] = spread_point(trial); holds(u, v)) {
            found.push_back(position(u, v));
        }
    }
    return found;
}

Grid Chart::grid_with(const std::array<int, 2>& counts) const {
    Grid grid{counts};
    for (int i = 0; i < counts[0]; ++i) {
        for (int j = 0; j < counts[1]; ++j) {
            grid.points.push_back(position(i / (counts[0] - 1.0), j / std::max(1.0, counts[1] - 1.0)));
        }
    }
    return grid;
}

Grid Chart::grid() const {
    std::array counts{2, m_entity.first};
    if (const std::string type = type_of(m_entity); type == "Plane" || type == "Line") {
        return grid_with(counts);
    }
    const Grid first = grid_with({first_grid_count, m_entity.first == 2 ? first_grid_count : 1});
    for (int parameter = 0; parameter < m_entity.first; ++parameter) {
        counts[parameter] = largest_difference(first, parameter, 2) > straight_grid_difference ? first_grid_count : 2;
    }
    for (;;) {
        Grid found = grid_with(counts);
        const std::array misses{largest_difference(found, 0, Grid::stencil),
                                largest_difference(found, 1, Grid::stencil)};
        const int worse = misses[1] > misses[0] ? 1 : 0;
        if (misses[worse] < fine_grid_difference || found.points.size() > most_grid_points ||
            counts[worse] >= most_grid_count) {
            if (!(misses[worse] < usable_grid_difference)) {
                throw std::runtime_error("a face or an edge has too much detail to follow");
            }
            return found;
        }
        counts[worse] = 2 * counts[worse] - 1;
    }
}

} // namespace pinnate::mesher
