#include "geometry/mesh/solid/grid_surface.hpp"

#include "geometry/vectors.hpp"

#include <memory>

// Local Lagrange interpolation gives x(u, v), with u and v counted in steps of the grid. The point nearest to p comes
// from Gauss-Newton steps (J^T J) d = J^T (p - x), started at the nearest of some seeds.
namespace pinnate {
namespace {

constexpr int most_grid_seeds = 48;     // each way
constexpr int straight_grid_seeds = 4;  // along a parameter that has just two points
constexpr double grid_overhang = 2;     // in steps: how far beyond its rim a surface goes on
constexpr int most_foot_steps = 20;     // each gains the ratio of the distance to the radius of curvature
constexpr double foot_accuracy = 1e-7;  // in steps. The distance errs by its square
constexpr double pole_damping = 1e-12;  // where one tangent vanishes
constexpr double pole_clearance = 1e-4; // in steps: the normal at a pole is taken this far from it
// A foot that is not this much nearer than its seed may be on the wrong fold, and other seeds are tried.
constexpr double sure_foot_share = 0.25;
constexpr std::size_t most_foot_trials = 3;
// As shares of a grid's size.
constexpr double flat_grid_share = 1e-9;
// A smaller component of a plane's normal comes from the rounding of a file's numbers.
constexpr double least_plane_tilt = 1e-6;

using GridPlace = std::array<double, 2>;

struct GridStencil {
    int first = 0;
    int count = 0;
    std::array<double, mesher::Grid::stencil> values{};
    std::array<double, mesher::Grid::stencil> slopes{};
};

GridStencil grid_stencil(double place, int points) {
    GridStencil found{.count = std::min(points, mesher::Grid::stencil)};
    found.first = std::clamp(static_cast<int>(std::floor(place)) + 1 - found.count / 2, 0, points - found.count);
    for (int i = 0; i < found.count; ++i) {
        double value = 1;
        double slope = 0;
        double divisor = 1;
        for (int j = 0; j < found.count; ++j) {
            if (j != i) {
                const double factor = place - found.first - j;
                slope = slope * factor + value;
                value *= factor;
                divisor *= i - j;
            }
        }
        found.values[i] = value / divisor;
        found.slopes[i] = slope / divisor;
    }
    return found;
}

class GridSurface {
public:
    explicit GridSurface(mesher::Grid grid) : m_grid(std::move(grid)) {
        std::array<int, 2> seeds{};
        std::ranges::transform(m_grid.counts, seeds.begin(), [](int count) {
            return count == 2 ? straight_grid_seeds : std::clamp(count - 1, 1, most_grid_seeds);
        });
        for (int i = 0; i < seeds[0]; ++i) {
            for (int j = 0; j < seeds[1]; ++j) {
                const GridPlace place{(i + 0.5) / seeds[0] * (m_grid.counts[0] - 1),
                                      (j + 0.5) / seeds[1] * (m_grid.counts[1] - 1)};
                m_seeds.push_back(at(place));
            }
        }
    }

    [[nodiscard]] LevelSurface::Level level(const Vector3& point) const {
        Foot foot = nearest(point);
        const Vector3 away = arrow(foot.position, point);
        if (m_grid.counts[1] == 1) {
            return {norm_of(away), norm_of(away) > 0 ? unit(away) : Vector3{1, 0, 0}};
        }
        const auto [along, across] = foot.tangents;
        if (norm_of(normal_to(along, across)) <
            pole_clearance * pole_clearance * (dot(along, along) + dot(across, across))) {
            for (const int k : {0, 1}) {
                foot.place[k] = std::clamp(foot.place[k], pole_clearance, m_grid.counts[k] - 1 - pole_clearance);
            }
            foot = at(foot.place);
        }
        const Vector3 normal = unit(normal_to(foot.tangents[0], foot.tangents[1]));
        return {dot(normal, away), normal};
    }

private:
    struct Foot {
        GridPlace place{};
        Vector3 position{};
        std::array<Vector3, 2> tangents{};
    };

    [[nodiscard]] Foot at(const GridPlace& place) const {
        const GridStencil rows = grid_stencil(place[0], m_grid.counts[0]);
        const GridStencil columns = grid_stencil(place[1], m_grid.counts[1]);
        const Vector3& origin = m_grid.points[rows.first * m_grid.counts[1] + columns.first];
        Foot foot{place, origin};
        for (int i = 0; i < rows.count; ++i) {
            Vector3 value{};
            Vector3 slope{};
            for (int j = 0; j < columns.count; ++j) {
                const Vector3 arm =
                    arrow(origin, m_grid.points[(rows.first + i) * m_grid.counts[1] + columns.first + j]);
                value = step(value, columns.values[j], arm);
                slope = step(slope, columns.slopes[j], arm);
            }
            foot.position = step(foot.position, rows.values[i], value);
            foot.tangents = {step(foot.tangents[0], rows.slopes[i], value),
                             step(foot.tangents[1], rows.values[i], slope)};
        }
        return foot;
    }

    [[nodiscard]] Foot descend(Foot foot, const Vector3& point) const {
        for (int iteration = 0; iteration < most_foot_steps; ++iteration) {
            const auto& [along, across] = foot.tangents;
            const Vector3 miss = arrow(foot.position, point);
            const double damping = pole_damping * (dot(along, along) + dot(across, across));
            const double a = dot(along, along) + damping;
            const double b = dot(along, across);
            const double c = dot(across, across) + damping;
            const GridPlace change{(c * dot(along, miss) - b * dot(across, miss)) / (a * c - b * b),
                                   (a * dot(across, miss) - b * dot(along, miss)) / (a * c - b * b)};
            if (!std::isfinite(change[0] + change[1])) {
                break;
            }
            GridPlace next{};
            double moved = 0;
            for (const int k : {0, 1}) {
                const double last = m_grid.counts[k] - 1;
                const double stride = std::max(1.0, last / most_grid_seeds);
                next[k] = std::clamp(foot.place[k] + std::clamp(change[k], -stride, stride), -grid_overhang,
                                     last + grid_overhang);
                moved = std::max(moved, std::abs(next[k] - foot.place[k]));
            }
            foot = at(next);
            if (moved < foot_accuracy) {
                break;
            }
        }
        return foot;
    }

    [[nodiscard]] Foot nearest(const Vector3& point) const {
        const auto gap = [&](const Foot& foot) {
            return dot(arrow(foot.position, point), arrow(foot.position, point));
        };
        std::array<const Foot*, most_foot_trials> starts{};
        std::array<double, most_foot_trials> gaps{};
        gaps.fill(INFINITY);
        for (const Foot& seed : m_seeds) {
            std::pair own(gap(seed), &seed);
            for (std::size_t rank = 0; rank < starts.size() && own.first < gaps.back(); ++rank) {
                if (own.first < gaps[rank]) {
                    std::swap(own.first, gaps[rank]);
                    std::swap(own.second, starts[rank]);
                }
            }
        }
        Foot best = m_seeds.front();
        for (const Foot* start : starts) {
            if (start != nullptr) {
                best = std::ranges::min(best, descend(*start, point), {}, gap);
            }
            if (gap(best) <= sure_foot_share * sure_foot_share * gaps.front()) {
                break;
            }
        }
        return best;
    }

    mesher::Grid m_grid;
    std::vector<Foot> m_seeds;
};

// If all of the points lie on one.
std::optional<Face> plane_through(std::span<const Vector3> points) {
    const auto arm = [&](const Vector3& point) { return arrow(points.front(), point); };
    const Vector3 along = arm(std::ranges::max(points, {}, [&](const Vector3& each) { return norm_of(arm(each)); }));
    const auto area = [&](const Vector3& each) { return norm_of(normal_to(along, arm(each))); };
    Vector3 normal = unit(normal_to(along, arm(std::ranges::max(points, {}, area))));
    if (!std::ranges::all_of(points, [&](const Vector3& point) {
            return std::abs(dot(normal, arm(point))) <= flat_grid_share * norm_of(along);
        })) {
        return {};
    }
    std::ranges::replace_if(normal, [](double part) { return std::abs(part) < least_plane_tilt; }, 0.0);
    return Face{.centre = step(points.front(), 0.5, along), .slope = unit(normal)};
}

} // namespace

LevelSurface surface_through(mesher::Grid grid) {
    const bool is_curve = grid.counts[1] == 1;
    if (is_curve && grid.counts[0] == 2) {
        // An edge along a line is left as it is.
        return {[](const Vector3&) { return LevelSurface::Level{0, {1, 0, 0}}; }, true, true};
    }
    if (const std::optional<Face> plane = is_curve ? std::nullopt : plane_through(grid.points)) {
        return surface_of(*plane);
    }
    const auto surface = std::make_shared<const GridSurface>(std::move(grid));
    return {[surface](const Vector3& point) { return surface->level(point); }, false, is_curve};
}

} // namespace pinnate
