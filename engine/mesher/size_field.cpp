#include "mesher/size_field.hpp"

#include "geometry/body/bounds_tree.hpp"
#include "geometry/vectors.hpp"

#include <algorithm>

// Curved faces, curved or short edges and the engine each ask for a size h_i at some spots x_i. Sizes grow from there
// at a limited rate g, so that a small feature refines only its surroundings:
//
//     h(x) = min(h_max, min over i of h_i + g max(0, |x - x_i| - reach_i))
//
// (Persson, Mesh size functions for implicit geometries and PDE-based gradient limiting, 2006).
namespace pinnate::mesher {
namespace {

constexpr double size_growth = 0.8;
// Cells at a short edge may be this many times as long as it is.
constexpr double short_edge_ratio = 4;
// The tip of a slender curve of intersection is resolved only down to this share of the curve's length.
constexpr double least_bend_share = 0.02;
// Gmsh's longest edges are longer than the size it is given.
constexpr double edge_share = 0.8;
// Low estimates, for a size of 1, so that no mesh that would fit is refused.
constexpr double cells_per_volume = 4;
constexpr double cells_per_area = 2;
constexpr int chart_probes = 8;
// Curvature is probed in cells of a face's parameters: as shares of their ranges, and of the size that it asks for.
constexpr double widest_bend_range = 1.0 / 16;
constexpr double narrowest_bend_range = 1.0 / 512;
constexpr double bend_cell_share = 0.7;

} // namespace

SizeField::SizeField(const Sizes& sizes)
    : m_size(edge_share * sizes.size), m_turn(sizes.turn), m_cells_left(static_cast<double>(sizes.most_cells)) {
    for (const Entity& volume : entities_of(3)) {
        expect_cells(cells_per_volume * measure_of(volume) / std::pow(m_size, 3));
    }
    for (const Entity& face : entities_of(2)) {
        add_face(face);
        if (const std::string type = type_of(face); sizes.wants_grids && type != "Plane" && type != "Cylinder") {
            add_bends(Chart(face), {Interval{0, 1}, Interval{0, 1}},
                      least_bend_share * m_turn * std::sqrt(measure_of(face)));
        }
    }
    for (const Entity& curve : entities_of(1)) {
        add_curve(curve);
    }
    for (const Sizes::Spot& spot : sizes.spots) {
        add(spot);
    }
    if (!m_spots.empty()) {
        add_branch(m_spots);
    }
}

void SizeField::expect_cells(double count) {
    m_cells_left -= count;
    if (!(m_cells_left >= 0)) {
        throw TooManyCells();
    }
}

void SizeField::add_curve(const Entity& curve) {
    const double length = measure_of(curve);
    if (length < degenerate_length) {
        return;
    }
    const Chart chart(curve);
    for (double share = 0; share <= 1;) {
        const double bend = std::max(m_turn / chart.curvature(share, 0), least_bend_share * m_turn * length);
        const double size = std::min(bend, short_edge_ratio * length);
        add({chart.position(share, 0), size, std::min(size, length) / 2});
        share += std::min(size / length / 2, 1.0 / chart_probes);
    }
}

void SizeField::add_face(const Entity& face) {
    const Chart chart(face);
    double curvature = 0;
    std::array<double, 2> lengths{};
    for (int i = 0; i < chart_probes; ++i) {
        const double from = 1.0 * i / chart_probes;
        const double to = (i + 1.0) / chart_probes;
        curvature += chart.curvature((from + to) / 2, (from + to) / 2) / chart_probes;
        lengths[0] += distance(chart.position(from, 0.5), chart.position(to, 0.5));
        lengths[1] += distance(chart.position(0.5, from), chart.position(0.5, to));
    }
    const double size = std::min(m_size, m_turn / curvature);
    if (size < m_size) {
        expect_cells(cells_per_area * measure_of(face) / (size * size));
    }
    const double columns = curvature > 0 ? std::ceil(lengths[0] / size) : 0;
    const double rows = std::ceil(lengths[1] / size);
    for (int column = 0; column < columns; ++column) {
        for (int row = 0; row < rows; ++row) {
            const double u = (column + 0.5) / columns;
            const double v = (row + 0.5) / rows;
            if (const double own = m_turn / chart.curvature(u, v); own < m_size && chart.holds(u, v)) {
                add({chart.position(u, v), own, own / 2});
            }
        }
    }
}

// A file's face may bend sharply in a narrow strip, which a grid for its mean curvature would step over.
void SizeField::add_bends(const Chart& chart, const std::array<Interval, 2>& ranges, double least) {
    const auto [u, v] = ranges;
    const Vector3 middle = chart.position(u.middle(), v.middle());
    const std::array lengths{
        distance(chart.position(u.low, v.middle()), middle) + distance(chart.position(u.high, v.middle()), middle),
        distance(chart.position(u.middle(), v.low), middle) + distance(chart.position(u.middle(), v.high), middle)};
    const double size = std::max(least, m_turn / chart.curvature(u.middle(), v.middle()));
    const bool is_wide = std::max(u.length(), v.length()) > widest_bend_range;
    const int split = (is_wide ? v.length() > u.length() : lengths[1] > lengths[0]) ? 1 : 0;
    if (is_wide ||
        (lengths[split] > bend_cell_share * std::min(size, m_size) && ranges[split].length() > narrowest_bend_range)) {
        for (const double end : {ranges[split].low, ranges[split].high}) {
            std::array<Interval, 2> half = ranges;
            half[split] = {std::min(end, ranges[split].middle()), std::max(end, ranges[split].middle())};
            add_bends(chart, half, least);
        }
    } else if (size < m_size && chart.holds(u.middle(), v.middle())) {
        expect_cells(lengths[0] * lengths[1] / (size * size));
        add({middle, size, size / 2});
    }
}

void SizeField::add(const Sizes::Spot& spot) {
    if (spot.size < m_size) {
        m_spots.push_back(spot);
    }
}

void SizeField::add_branch(std::span<Sizes::Spot> spots) {
    Branch branch{bounds_of_points({&spots[0].position, 1}), spots[0].size};
    for (const Sizes::Spot& spot : spots) {
        branch = {bounds_of_both(branch.bounds, bounds_of_points({&spot.position, 1})),
                  std::min(branch.smallest, spot.size), std::max(branch.reach, spot.reach)};
    }
    const std::size_t index = m_branches.size();
    m_branches.push_back(branch);
    if (const std::size_t half = spots.size() / 2; half > 0) {
        const int axis = std::ranges::max({0, 1, 2}, {}, [&](int c) { return branch.bounds[c].length(); });
        std::ranges::nth_element(spots, spots.begin() + half, {},
                                 [&](const auto& spot) { return spot.position[axis]; });
        add_branch(spots.first(half));
        m_branches[index].second = m_branches.size();
        add_branch(spots.subspan(half));
    }
}

// For a single spot, that is its own size there.
double SizeField::least_in(std::size_t branch, const Vector3& position) const {
    const Branch& own = m_branches[branch];
    return own.smallest + size_growth * std::max(0.0, std::sqrt(squared_distance(own.bounds, position)) - own.reach);
}

void SizeField::lower(double& size, std::size_t branch, const Vector3& position) const {
    if (m_branches[branch].second == 0) {
        size = std::min(size, least_in(branch, position));
        return;
    }
    const auto ranked = [&](std::size_t child) { return std::pair(least_in(child, position), child); };
    const auto [first, second] = std::minmax({ranked(branch + 1), ranked(m_branches[branch].second)});
    for (const auto& [least, child] : {first, second}) {
        if (least < size) {
            lower(size, child, position);
        }
    }
}

double SizeField::at(const Vector3& position) const {
    double size = m_size;
    if (!m_branches.empty()) {
        lower(size, 0, position);
    }
    return size;
}

} // namespace pinnate::mesher
