#include "problem/patch.hpp"
#include "problem/switches.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace pinnate {
namespace {

constexpr double pi = std::numbers::pi;
constexpr int highest_order = 16;

struct Abscissa {
    double position = 0;
    double weight = 0;
};

using Rule = std::vector<Abscissa>;

// On [0, 1], by Newton's method on Legendre's recurrence.
Rule gauss_legendre(int order) {
    Rule rule;
    for (int i = 0; i < order; ++i) {
        double x = -std::cos(pi * (i + 0.75) / (order + 0.5));
        double slope = 1;
        for (int iteration = 0; iteration < 8; ++iteration) {
            double value = 1;
            double previous = 0;
            for (int n = 1; n <= order; ++n) {
                previous = std::exchange(value, ((2 * n - 1) * x * value - (n - 1) * previous) / n);
            }
            slope = order * (x * value - previous) / (x * x - 1);
            x -= value / slope;
        }
        rule.push_back({(x + 1) / 2, 1 / ((1 - x * x) * slope * slope)});
    }
    return rule;
}

// About `count` points. A graded rule crowds them at the ends, which cancels a square root's singularity there.
void add_rule(Interval range, int count, bool graded, Rule& rule) {
    static const auto rules = [] {
        std::array<Rule, highest_order + 1> all;
        for (int order = 1; order <= highest_order; ++order) {
            all[order] = gauss_legendre(order);
        }
        return all;
    }();
    const int panels = (count + highest_order - 1) / highest_order;
    for (int panel = 0; panel < panels; ++panel) {
        for (const auto [position, weight] : rules[(count + panels - 1) / panels]) {
            const double u = (panel + position) / panels;
            const double fraction = graded ? (1 - std::cos(pi * u)) / 2 : u;
            const double density = graded ? pi / 2 * std::sin(pi * u) : 1;
            rule.push_back({range.low + fraction * range.length(), weight / panels * density * range.length()});
        }
    }
}

// Gauss's rules along one coordinate after another, each cut wherever what is left to integrate stops being smooth.
class NestedRule {
public:
    NestedRule(const Geometry& geometry, const Patch& patch, double per_axis)
        : m_geometry(geometry), m_patch(patch), m_axes(patch.axes()), m_per_axis(per_axis) {
        for (const Interval& range : patch.cell) {
            m_point.push_back(range.low);
        }
        m_points.coordinates.resize(patch.cell.size());
        if (patch.trimmed) {
            gather_faces();
        }
    }

    Points make() && {
        descend(0, 1);
        return std::move(m_points);
    }

private:
    void gather_faces() {
        const Bounds cell = m_geometry.bounds_of(m_patch.cell);
        for (int axis = 0; axis < 3; ++axis) {
            m_planes[axis] = {cell[axis].low, cell[axis].high};
        }
        for (const Face& face : m_geometry.region->faces()) {
            if (!overlap(face.bounds, cell, m_geometry.region->hair())) {
                continue;
            }
            m_faces.push_back(&face);
            m_curved = m_curved || !face.flat();
            for (int axis = 0; axis < 3; ++axis) {
                if (face.bounds[axis].length() == 0 && std::ranges::count(m_planes[axis], face.bounds[axis].low) == 0) {
                    m_planes[axis].push_back(face.bounds[axis].low);
                }
            }
        }
    }

    [[nodiscard]] std::optional<int> space_axis(int coordinate) const {
        const auto found = std::ranges::find(m_geometry.space, coordinate);
        return found == m_geometry.space.end() ? std::nullopt : std::optional<int>(found - m_geometry.space.begin());
    }

    // The space coordinates that are still open once the one at `depth` is set.
    [[nodiscard]] std::vector<int> open_after(std::size_t depth) const {
        std::vector<int> open;
        for (std::size_t i = depth + 1; i < m_axes.size(); ++i) {
            if (const std::optional<int> axis = space_axis(m_axes[i])) {
                open.push_back(*axis);
            }
        }
        if (m_patch.across) {
            open.push_back(*space_axis(*m_patch.across));
        }
        return open;
    }

    // Along `axis`: where the face turns back in the open coordinates, or passes through a plane across one of them.
    void add_events(const Face& face, Vector3 point, int axis, std::span<const int> open,
                    std::vector<double>& cuts) const {
        if (open.empty()) {
            for (const double value : face.crossings(point, axis)) {
                point[axis] = value;
                if (holds(face.bounds, point, m_geometry.region->hair())) {
                    cuts.push_back(value);
                }
            }
            return;
        }
        for (const double plane : m_planes[open[0]]) {
            point[open[0]] = plane;
            add_events(face, point, axis, open.subspan(1), cuts);
        }
        if (const std::optional<Face> silhouette = face.silhouette(open[0])) {
            point[open[0]] = face.bounds[open[0]].middle();
            add_events(*silhouette, point, axis, open.subspan(1), cuts);
        }
    }

    void add_shape_cuts(int axis, std::span<const int> open, std::vector<double>& cuts) const {
        for (const Face* face : m_faces) {
            add_events(*face, m_geometry.position(m_point), axis, open, cuts);
            if (!open.empty()) {
                cuts.insert(cuts.end(), {face->bounds[axis].low, face->bounds[axis].high});
            }
        }
        for (const Corner& corner : open.empty() ? std::span<const Corner>() : m_geometry.corners) {
            cuts.push_back(corner.position[axis]);
        }
    }

    [[nodiscard]] Rule rule_at(std::size_t depth) const {
        const int c = m_axes[depth];
        const Interval range = m_patch.cell[c];
        std::vector<double> cuts = m_geometry.breakpoints[c];
        if (static_cast<double>(cuts.size()) > m_per_axis) { // a long table, whose many kinks are each slight
            cuts.clear();
        }
        bool graded = false;
        if (const std::optional<int> axis = space_axis(c); axis && m_patch.trimmed) {
            const std::vector<int> open = open_after(depth);
            add_shape_cuts(*axis, open, cuts);
            graded = m_curved && !open.empty();
        }
        tidy_cuts(cuts, range, m_geometry.hairs[c]);
        cuts.push_back(range.high);
        const double fewest = graded ? 6 : m_patch.across ? 8 : 3;
        Rule rule;
        for (std::size_t i = 0; i < cuts.size(); ++i) {
            const Interval panel{i == 0 ? range.low : cuts[i - 1], cuts[i]};
            const double count = std::max(fewest, std::round(m_per_axis * panel.length() / range.length()));
            add_rule(panel, static_cast<int>(count), graded, rule);
        }
        return rule;
    }

    void descend(std::size_t depth, double weight) {
        if (depth == m_axes.size()) {
            for (std::size_t c = 0; c < m_point.size(); ++c) {
                m_points.coordinates[c].push_back(m_point[c]);
            }
            m_points.weights.push_back(weight);
            return;
        }
        for (const Abscissa& abscissa : rule_at(depth)) {
            m_point[m_axes[depth]] = abscissa.position;
            descend(depth + 1, weight * abscissa.weight);
        }
    }

    const Geometry& m_geometry;
    const Patch& m_patch;
    std::vector<int> m_axes;
    double m_per_axis;
    std::vector<const Face*> m_faces;
    std::array<std::vector<double>, 3> m_planes; // the cell's sides and the faces parallel to them
    bool m_curved = false;
    std::vector<double> m_point;
    Points m_points;
};

Points integrate_patch(const Geometry& geometry, const Patch& patch, double count, Random& random) {
    const std::size_t dimensions = patch.axes().size();
    const double per_axis = dimensions == 0 ? 1 : std::pow(count, 1 / static_cast<double>(dimensions));
    Points seeds = dimensions <= 4 || per_axis >= 4
                       ? NestedRule(geometry, patch, per_axis).make()
                       : spread_points(patch, static_cast<std::size_t>(std::ceil(count)), random);
    return lift_points(geometry, patch, std::move(seeds), true);
}

} // namespace

Points integrate_patches(const Geometry& geometry, const std::vector<Patch>& patches, std::size_t count) {
    Random random(1);
    // A first look finds the patches that are empty or mere edges of others, and how many points of the rest count.
    std::vector<std::pair<const Patch*, double>> found;
    std::size_t dimensions = 0;
    for (const Patch& patch : patches) {
        constexpr double look = 256;
        const double yield =
            patch.full() ? 1 : static_cast<double>(integrate_patch(geometry, patch, look, random).size()) / look;
        if (yield > 0) {
            dimensions = std::max(dimensions, patch.axes().size());
        }
        found.emplace_back(&patch, std::min(1.0, yield) * patch.scaled_measure(geometry.box));
    }
    std::erase_if(found, [&](const auto& entry) { return entry.first->axes().size() < dimensions; });
    double total = 0;
    for (const auto& [patch, measure] : found) {
        total += measure;
    }
    Points all{.coordinates = Columns(geometry.box.size())};
    for (const auto& [patch, measure] : found) {
        const double share = std::min(measure > 0 ? 8.0 : 1.0, patch->scaled_measure(geometry.box) / total);
        all.append(integrate_patch(geometry, *patch, std::max(1.0, share * static_cast<double>(count)), random));
    }
    return all;
}

} // namespace pinnate
