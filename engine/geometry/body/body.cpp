#include "geometry/body/body.hpp"

#include "geometry/vectors.hpp"

#include <utility>

// On a curved facet, a nearest point or a crossing is found on the triangle that is tangent at the last estimate, which
// is Gauss-Newton's method or Newton's. For speed, the facet's map is kept apart from its cell's, in Newton's form of
// degree p, with u and v the weights of its last two corners:
//
//     x(u, v) = sum over i + j <= p of D_ij binomial(p u, i) binomial(p v, j).
namespace pinnate {
namespace {

// The error at a facet's middle is measured. Elsewhere it may be some times larger.
constexpr double slack_factor = 8;
// In barycentric coordinates.
constexpr double cell_rounding = 1e-10;
constexpr double facet_accuracy = 1e-7;
constexpr double facet_overhang = 1e-5; // so that a line along a rim meets its facets
constexpr int most_facet_steps = 12;
// A facet may bulge this much more between its nodes.
constexpr double bulge_margin = 1.3;
constexpr double wave_share = 0.15;

bool is_among(int volume, std::span<const int> volumes) {
    return volumes.empty() || std::ranges::binary_search(volumes, volume);
}

std::array<Interval, 4> overhangs_of(const Mesh& mesh, std::size_t cell) {
    static const std::vector<std::array<int, 4>> nodes = simplex_lattice(3, shape_degree);
    std::array<Interval, 4> ranges{};
    const CellMap map(mesh, cell);
    for (std::size_t node = 0; node < nodes.size() && !map.is_straight(); ++node) {
        const Barycentric straight = map.invert_straight(mesh.shapes[mesh.cells[cell].shape][node]);
        for (int i = 0; i < 4; ++i) {
            const double beyond = nodes[node][i] == 0 ? bulge_margin * straight[i] : 0;
            ranges[i] = {std::min(ranges[i].low, beyond), std::max(ranges[i].high, beyond)};
        }
    }
    // A facet that bends one way at its nodes may bend a little the other way between them.
    for (Interval& range : ranges) {
        range = {range.low - wave_share * range.length(), range.high + wave_share * range.length()};
    }
    return ranges;
}

// Appends the forward differences D_ij, with j varying fastest.
void add_differences(const CellMap& map, int opposite, std::vector<Vector3>& differences) {
    std::array<std::array<Vector3, shape_degree + 1>, shape_degree + 1> table{};
    for (int i = 0; i <= shape_degree; ++i) {
        for (int j = 0; i + j <= shape_degree; ++j) {
            const Vector3 weights = step({}, 1.0 / shape_degree, {1.0 * (shape_degree - i - j), 1.0 * i, 1.0 * j});
            table[i][j] = map.at(on_facet(opposite, weights)).position;
        }
    }
    for (const bool by_first : {true, false}) {
        for (int order = 1; order <= shape_degree; ++order) {
            for (int along = shape_degree; along >= order; --along) {
                for (int across = 0; along + across <= shape_degree; ++across) {
                    Vector3& own = by_first ? table[along][across] : table[across][along];
                    own = arrow(by_first ? table[along - 1][across] : table[across][along - 1], own);
                }
            }
        }
    }
    for (int i = 0; i <= shape_degree; ++i) {
        differences.insert(differences.end(), table[i].begin(), table[i].end() - i);
    }
}

} // namespace

Barycentric on_facet(int opposite, const Vector3& weights) {
    Barycentric point{};
    for (int i = 0; i < 3; ++i) {
        point[i < opposite ? i : i + 1] = weights[i];
    }
    return point;
}

Body::Body(Mesh mesh, std::vector<int> volumes, double rounding)
    : m_mesh(std::move(mesh)), m_volumes(std::move(volumes)), m_facets(m_mesh.sides.size()), m_slack(rounding) {
    std::vector<Bounds> boxes;
    for (int cell = 0; cell < std::ssize(m_mesh.cells); ++cell) {
        boxes.push_back(bounds_of_cell(m_mesh, cell));
        m_overhangs.push_back(overhangs_of(m_mesh, cell));
        for (int opposite = 0; opposite < 4; ++opposite) {
            if (m_mesh.cells[cell].sides[opposite] >= 0) {
                add_facet(cell, opposite);
            }
        }
    }
    m_cell_tree = BoundsTree(boxes);
    boxes.clear();
    std::ranges::transform(m_facets, std::back_inserter(boxes), &Facet::bounds);
    m_facet_tree = BoundsTree(boxes);
}

void Body::add_facet(int cell, int opposite) {
    const Simplex& own = m_mesh.cells[cell];
    Facet& facet = m_facets[own.sides[opposite]];
    if (facet.cell >= 0) {
        facet.other_cell = cell;
        return;
    }
    facet = {cell, opposite};
    for (int i = 0; i < 3; ++i) {
        facet.corners[i] = m_mesh.vertices[own.vertices[i < opposite ? i : i + 1]];
    }
    const CellMap map(m_mesh, cell);
    static const std::vector<std::array<int, 4>> nodes = simplex_lattice(2, shape_degree);
    const MeshSide& side = m_mesh.sides[own.sides[opposite]];
    facet.bounds = bounds_of_points(facet.corners);
    Vector3 margin{};
    for (std::size_t node = 0; node < nodes.size() && !map.is_straight(); ++node) {
        const Vector3 weights =
            step({}, 1.0 / shape_degree, {1.0 * nodes[node][0], 1.0 * nodes[node][1], 1.0 * nodes[node][2]});
        const Vector3 offset = arrow(point_of(facet.corners, weights), map.at(on_facet(opposite, weights)).position);
        facet.is_flat =
            facet.is_flat && std::abs(dot(offset, side.normal)) < facet_accuracy * longest_side(facet.bounds);
        for (int axis = 0; axis < 3; ++axis) {
            margin[axis] = std::max(margin[axis], bulge_margin * std::abs(offset[axis]));
        }
    }
    facet.bulge = norm_of(margin) > cell_rounding * longest_side(facet.bounds) ? norm_of(margin) : 0;
    for (int axis = 0; axis < 3 && facet.bulge > 0; ++axis) {
        facet.bounds[axis] = {facet.bounds[axis].low - margin[axis], facet.bounds[axis].high + margin[axis]};
    }
    if (facet.bulge > 0) {
        facet.first_difference = m_differences.size();
        add_differences(map, opposite, m_differences);
    }
    const Vector3 miss = arrow(map.at(middle_of_facet(3, opposite)).position, side.point);
    m_slack = std::max(m_slack, slack_factor * std::abs(dot(miss, side.normal)));
}

bool Body::holds(const Vector3& point, std::span<const int> volumes) const {
    const auto is_in = [&](int cell) {
        const CellMap map(m_mesh, cell);
        const Barycentric found = map.invert(point);
        const auto is_there = [&] {
            return norm_of(arrow(map.at(found).position, point)) < m_slack; // an inversion may fail far outside
        };
        return std::ranges::min(found) >= -cell_rounding && is_there();
    };
    // Curved cells cost many times more to try, so they wait, and those that look likeliest go first.
    thread_local std::vector<std::pair<double, int>> curved;
    curved.clear();
    const auto visit = [&](int cell) {
        if (!is_among(m_volumes[cell], volumes)) {
            return false;
        }
        const Barycentric straight = CellMap(m_mesh, cell).invert_straight(point);
        const auto is_above = [&](int end) {
            return std::ranges::equal(straight, m_overhangs[cell], [&](double own, Interval range) {
                return own >= (end == 0 ? range.low : range.high) - cell_rounding;
            });
        };
        const bool is_sure = is_above(1);
        if (!is_sure && is_above(0)) {
            curved.emplace_back(-std::ranges::min(straight), cell);
        }
        return is_sure;
    };
    if (m_cell_tree.search([&](const Bounds& box) { return pinnate::holds(box, point); }, visit)) {
        return true;
    }
    std::ranges::sort(curved);
    return std::ranges::any_of(curved, is_in, &std::pair<double, int>::second);
}

bool Body::bounds(int side, std::span<const int> volumes) const {
    const Facet& facet = m_facets[side];
    return is_among(m_volumes[facet.cell], volumes) !=
           (facet.other_cell >= 0 && is_among(m_volumes[facet.other_cell], volumes));
}

double Body::signed_distance(const Vector3& point, std::span<const int> volumes, double reach) const {
    const std::optional<Contact> found = nearest(point, reach, [&](int side) { return bounds(side, volumes); });
    return (holds(point, volumes) ? -1 : 1) * (found ? norm_of(arrow(found->point, point)) : reach);
}

Body::Contact Body::contact_at(int side, const Vector3& weights) const {
    const Facet& facet = m_facets[side];
    const Vector3& middle = m_mesh.sides[side].normal;
    if (facet.bulge == 0) {
        return {side, point_of(facet.corners, weights), middle};
    }
    const Triangle tangent = tangent_triangle(facet, weights);
    const Vector3 normal = unit(area_vector(tangent));
    const bool has_own = !facet.is_flat && std::isfinite(normal[0]);
    return {side, point_of(tangent, weights), has_own ? step({}, dot(normal, middle) > 0 ? 1 : -1, normal) : middle};
}

Triangle Body::tangent_triangle(const Facet& facet, const Vector3& weights) const {
    std::array<std::array<double, shape_degree + 1>, 2> values{{{1}, {1}}};
    std::array<std::array<double, shape_degree + 1>, 2> slopes{};
    for (int axis = 0; axis < 2; ++axis) {
        for (int k = 0; k < shape_degree; ++k) {
            const double factor = (shape_degree * weights[axis + 1] - k) * (1.0 / (k + 1));
            values[axis][k + 1] = values[axis][k] * factor;
            slopes[axis][k + 1] = slopes[axis][k] * factor + values[axis][k] * (shape_degree * (1.0 / (k + 1)));
        }
    }
    Vector3 position{};
    std::array<Vector3, 2> edges{};
    const Vector3* difference = &m_differences[facet.first_difference];
    for (int i = 0; i <= shape_degree; ++i) {
        Vector3 value{};
        Vector3 slope{};
        for (int j = 0; i + j <= shape_degree; ++j, ++difference) {
            value = step(value, values[1][j], *difference);
            slope = step(slope, slopes[1][j], *difference);
        }
        position = step(position, values[0][i], value);
        edges = {step(edges[0], slopes[0][i], value), step(edges[1], values[0][i], slope)};
    }
    const Vector3 first = step(step(position, -weights[1], edges[0]), -weights[2], edges[1]);
    return {first, step(first, 1, edges[0]), step(first, 1, edges[1])};
}

Body::Contact Body::nearest_on_side(int side, const Vector3& point) const {
    const Facet& facet = m_facets[side];
    Vector3 weights = nearest_in(facet.corners, point);
    Vector3 best = weights;
    double least = INFINITY;
    // Further off than the radius of curvature, the steps do not settle.
    for (int iteration = 0; iteration < most_facet_steps && facet.bulge > 0; ++iteration) {
        const Triangle tangent = tangent_triangle(facet, weights);
        const double gap = norm_of(arrow(point_of(tangent, weights), point));
        if (!(gap < least)) {
            break;
        }
        least = gap;
        best = std::exchange(weights, nearest_in(tangent, point));
        if (norm_of(arrow(best, weights)) < facet_accuracy) {
            best = weights;
            break;
        }
    }
    return contact_at(side, best);
}

std::optional<Body::Contact> Body::nearest(const Vector3& point, double reach, const SideTest& wanted) const {
    std::optional<Contact> best;
    const auto visit = [&](int side) {
        const Facet& facet = m_facets[side];
        const auto flat_gap = [&] {
            return norm_of(arrow(point_of(facet.corners, nearest_in(facet.corners, point)), point));
        };
        if (wanted(side) && flat_gap() - facet.bulge <= reach) {
            const Contact contact = nearest_on_side(side, point);
            if (const double gap = norm_of(arrow(contact.point, point)); gap <= reach) {
                reach = gap;
                best = contact;
            }
        }
        return false;
    };
    if (reach > longest_side(m_facets.front().bounds)) {
        visit(m_facet_tree.box_near(point));
    }
    m_facet_tree.search([&](const Bounds& box) { return squared_distance(box, point) <= reach * reach; }, visit);
    return best;
}

std::vector<Body::Contact> Body::contacts(const Vector3& point, double reach) const {
    std::vector<Contact> found;
    m_facet_tree.search([&](const Bounds& box) { return squared_distance(box, point) <= reach * reach; },
                        [&](int side) {
                            if (bounds(side)) {
                                found.push_back(nearest_on_side(side, point));
                            }
                            return false;
                        });
    std::erase_if(found, [&](const Contact& contact) { return norm_of(arrow(contact.point, point)) > reach; });
    return found;
}

std::vector<Body::Contact> Body::crossings(const Vector3& point, int axis, Interval range,
                                           const SideTest& wanted) const {
    Vector3 direction{};
    direction[axis] = 1;
    Bounds line = bounds_between(point, point);
    line[axis] = range;
    std::vector<Contact> found;
    const auto visit = [&](int side) {
        const Facet& facet = m_facets[side];
        if (!wanted(side)) {
            return false;
        }
        Vector3 weights = meeting_with(facet.corners, point, direction);
        bool settled = facet.bulge == 0;
        weights = settled || std::ranges::min(weights) > 0 ? weights : Vector3{1.0 / 3, 1.0 / 3, 1.0 / 3};
        for (int iteration = 0; iteration < most_facet_steps && !settled && std::ranges::min(weights) > -1;
             ++iteration) {
            const Vector3 next = meeting_with(tangent_triangle(facet, weights), point, direction);
            settled = norm_of(arrow(std::exchange(weights, next), next)) < facet_accuracy;
        }
        if (settled && std::ranges::all_of(weights, [](double weight) { return weight >= -facet_overhang; })) {
            const Contact contact = contact_at(side, weights);
            const double place = contact.point[axis];
            // On an edge, both facets have it.
            const auto is_same = [&](const Contact& known) { return std::abs(known.point[axis] - place) < m_slack; };
            if (place >= range.low && place <= range.high && std::ranges::none_of(found, is_same)) {
                found.push_back(contact);
            }
        }
        return false;
    };
    m_facet_tree.search([&](const Bounds& box) { return overlap(box, line, {m_slack, m_slack, m_slack}); }, visit);
    return found;
}

} // namespace pinnate
