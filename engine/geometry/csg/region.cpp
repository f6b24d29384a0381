#include "geometry/csg/region.hpp"

#include "expression/tape.hpp"

#include <pinnate/error.hpp>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

// Constructive solid geometry (Requicha, Representations for rigid solids, ACM Computing Surveys, 1980). Signed
// distance bounds combine as min(a, b) in a union, max(a, b) in an intersection and max(a, -b) in a difference.
namespace pinnate {
namespace {

// Offsets of the probes around a point, in geometric tolerances. They differ, so that no probe stays on a seam between
// two shapes.
constexpr double probe_skew_x = 0.31;
constexpr double probe_skew_y = 0.17;
constexpr double probe_skew_z = 0.07;
// A point further outside than this many geometric tolerances is not probed.
constexpr double probe_reach_tolerances = 4;
// How far a point is moved towards a flat face's middle, as a share of the way.
constexpr double face_inset_share = 1e-7;

} // namespace

using Kind = Shape::Kind;

Region::Region(const Shape& shape, const Bounds& box, const Vector3& geometric_tolerance,
               std::span<const double> parameters)
    : m_dimensions(box[2].length() > 0 ? 3 : 2), m_geometric_tolerance(geometric_tolerance) {
    std::vector<double> corners(2 * m_dimensions);
    for (int axis = 0; axis < m_dimensions; ++axis) {
        corners[axis] = box[axis].low;
        corners[m_dimensions + axis] = box[axis].high;
    }
    const Kind block = m_dimensions == 2 ? Kind::Rectangle : Kind::Cuboid;
    add(block, Primitive(block, corners, m_dimensions));
    combine(Kind::Intersection, {0, add(shape, parameters)});
}

int Region::add(const Shape& shape, std::span<const double> parameters) {
    int node = 0;
    if (shape.kind == Kind::Union || shape.kind == Kind::Difference) {
        // A chain such as box - a - b - c is taken as box - (a + b + c).
        std::vector<const Shape*> chain;
        const Shape* first = &shape;
        do {
            for (const Shape& part : first->parts | std::views::drop(1) | std::views::reverse) {
                chain.push_back(&part);
            }
            first = &first->parts.front();
        } while (first->kind == shape.kind && first->names.empty());
        std::vector<int> parts{add(*first, parameters)};
        for (const Shape* part : std::views::reverse(chain)) {
            parts.push_back(add(*part, parameters));
        }
        node = shape.kind == Kind::Union
                   ? unite(parts)
                   : combine(Kind::Difference, {parts.front(), unite(std::span(parts).subspan(1))});
    } else if (!shape.parts.empty()) {
        std::vector<int> parts;
        parts.reserve(shape.parts.size());
        for (const Shape& part : shape.parts) {
            parts.push_back(add(part, parameters));
        }
        node = combine(shape.kind, parts);
    } else if (shape.kind != Kind::Box) {
        std::vector<double> sizes;
        sizes.reserve(shape.sizes.size());
        for (const Expr& size : shape.sizes) {
            sizes.push_back(value_of(size, parameters));
        }
        node = add(shape.kind,
                   shape.solid ? Primitive(shape, sizes, m_dimensions) : Primitive(shape.kind, sizes, m_dimensions));
    }
    for (const std::string& name : shape.names) {
        m_names.emplace(name, node);
    }
    return node;
}

int Region::add(Kind kind, const Primitive& primitive) {
    const int node = static_cast<int>(m_nodes.size());
    for (Face face : primitive.faces()) {
        face.primitive = node;
        m_faces.push_back(face);
    }
    m_nodes.push_back({.kind = kind, .primitive = primitive, .bounds = primitive.bounds()});
    return node;
}

int Region::combine(Kind kind, std::vector<int> parts) {
    Bounds bounds = m_nodes[parts.front()].bounds;
    for (const int part : parts) {
        for (int axis = 0; axis < 3; ++axis) {
            const auto [low, high] = m_nodes[part].bounds[axis];
            if (kind == Kind::Union) {
                bounds[axis] = {std::min(bounds[axis].low, low), std::max(bounds[axis].high, high)};
            } else if (kind == Kind::Intersection) {
                bounds[axis] = {std::max(bounds[axis].low, low), std::min(bounds[axis].high, high)};
            }
        }
    }
    m_nodes.push_back({.kind = kind, .parts = std::move(parts), .bounds = bounds});
    return static_cast<int>(m_nodes.size()) - 1;
}

int Region::unite(std::span<int> parts) {
    if (parts.size() == 1) {
        return parts.front();
    }
    const auto spread_along = [&](int axis) {
        const auto middle = [&](int part) { return m_nodes[part].bounds[axis].middle(); };
        const auto [low, high] = std::ranges::minmax(parts, {}, middle);
        return middle(high) - middle(low);
    };
    const int axis = std::ranges::max({0, 1, 2}, {}, spread_along);
    std::ranges::sort(parts, {}, [&](int part) { return m_nodes[part].bounds[axis].middle(); });
    const std::size_t half = parts.size() / 2;
    return combine(Kind::Union, {unite(parts.first(half)), unite(parts.subspan(half))});
}

std::vector<const ImportedSolid*> Region::solids() const {
    std::vector<const ImportedSolid*> found;
    for (const Part& each : m_nodes) {
        if (each.primitive && each.kind == Kind::Solid) {
            found.push_back(each.primitive->solid().get());
        }
    }
    return found;
}

Region::Selection Region::selection(int node) const {
    std::set<int> primitives;
    for (std::vector<int> pending{node}; !pending.empty();) {
        const int next = pending.back();
        pending.pop_back();
        pending.insert(pending.end(), m_nodes[next].parts.begin(), m_nodes[next].parts.end());
        if (m_nodes[next].primitive) {
            primitives.insert(next);
        }
    }
    return {node, {primitives.begin(), primitives.end()}};
}

Region::Selection Region::named(const std::string& name) const {
    const auto found = m_names.find(name);
    if (found == m_names.end()) {
        throw InputError("The shape '" + name + "' is no part of the domain's `shape`, so it names no boundary.");
    }
    return found->second < std::ssize(m_nodes) ? selection(found->second)
                                               : Selection{found->second, whole().primitives};
}

void Region::add_side(const std::string& name, std::function<bool(const Straddle&)> crosses) {
    m_names[name] = static_cast<int>(m_nodes.size() + m_sides.size());
    m_sides.push_back(std::move(crosses));
}

bool Region::side_ends_between(const Straddle& a, const Straddle& b) const {
    return std::ranges::any_of(m_sides, [&](const auto& crosses) { return crosses(a) != crosses(b); });
}

bool Region::holds(int node, const Vector3& point) const {
    const Part& whole = m_nodes[node];
    if (whole.primitive) {
        return whole.primitive->holds(point);
    }
    if (!pinnate::holds(whole.bounds, point)) {
        return false;
    }
    const auto in = [&](int part) { return holds(part, point); };
    if (whole.kind == Kind::Difference) {
        return in(whole.parts.front()) && std::none_of(whole.parts.begin() + 1, whole.parts.end(), in);
    }
    return whole.kind == Kind::Union ? std::ranges::any_of(whole.parts, in) : std::ranges::all_of(whole.parts, in);
}

bool Region::holds(const Vector3& point) const {
    return holds(static_cast<int>(m_nodes.size()) - 1, point);
}

bool Region::contains(const Vector3& point) const {
    const auto probe = [&](int x, int y, int z) {
        return holds({point[0] + (2 * x + probe_skew_x) * m_geometric_tolerance[0],
                      point[1] + (2 * y + probe_skew_y) * m_geometric_tolerance[1],
                      point[2] + (2 * z + probe_skew_z) * m_geometric_tolerance[2]});
    };
    if (probe(0, 0, 0)) {
        return true;
    }
    const double reach = probe_reach_tolerances * std::ranges::max(m_geometric_tolerance);
    if (distance_bound(static_cast<int>(m_nodes.size()) - 1, point, 2 * reach) > reach) {
        return false;
    }
    for (int i = 0; i < 27; ++i) {
        if (probe(i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1)) {
            return true;
        }
    }
    return false;
}

double Region::distance_bound(int node, const Vector3& point, double enough) const {
    const Part& whole = m_nodes[node];
    if (whole.primitive) {
        return whole.primitive->distance_bound(point, enough);
    }
    double distance = distance_bound(whole.parts.front(), point, enough);
    for (const int part : std::span(whole.parts).subspan(1)) {
        const double other = distance_bound(part, point, enough);
        distance = whole.kind == Kind::Union ? std::min(distance, other)
                                             : std::max(distance, whole.kind == Kind::Difference ? -other : other);
    }
    return distance;
}

double Region::distance_bound(const Vector3& point) const {
    return distance_bound(static_cast<int>(m_nodes.size()) - 1, point, INFINITY);
}

Straddle Region::straddle(const Vector3& point, const Vector3& normal) const {
    // One geometric tolerance along the surface's normal in the box scaled to a cube.
    Vector3 offset = unit({normal[0] * m_geometric_tolerance[0], normal[1] * m_geometric_tolerance[1],
                           normal[2] * m_geometric_tolerance[2]});
    for (int axis = 0; axis < 3; ++axis) {
        offset[axis] *= m_geometric_tolerance[axis];
    }
    return {step(point, -1, offset), step(point, 1, offset)};
}

bool Region::separates(int node, const Straddle& sides) const {
    return node < std::ssize(m_nodes) ? holds(node, sides[0]) != holds(node, sides[1])
                                      : m_sides[node - m_nodes.size()](sides);
}

std::optional<Vector3> Region::outward(const Face& face, const Vector3& point, const Selection& part) const {
    const Vector3 normal = unit(face.gradient(point));
    const Straddle sides = straddle(point, normal);
    const bool behind = holds(sides[0]);
    const bool whole = part.node + 1 == std::ssize(m_nodes);
    if (behind == holds(sides[1]) || !(whole || separates(part.node, sides))) {
        return {};
    }
    const auto owner = std::ranges::find_if(part.primitives, [&](int node) { return separates(node, sides); });
    if (*owner != face.primitive) {
        return {};
    }
    return step({}, behind ? 1 : -1, normal);
}

std::vector<Vector3> Region::normals_at(const Vector3& point, const Selection& part) const {
    std::vector<Vector3> normals;
    for (const Face& face : m_faces) {
        if (!pinnate::holds(face.bounds, point, m_geometric_tolerance)) {
            continue;
        }
        const Vector3 gradient = face.gradient(point);
        const Vector3 steepness{std::abs(gradient[0]), std::abs(gradient[1]), std::abs(gradient[2])};
        if (std::abs(face.level(point)) > dot(steepness, m_geometric_tolerance)) {
            continue;
        }
        // A face that ends here is probed a little way inside its edge.
        const Vector3 middle{face.bounds[0].middle(), face.bounds[1].middle(), face.bounds[2].middle()};
        const Vector3 along = face.flat() ? step(point, face_inset_share, step(middle, -1, point)) : point;
        if (const std::optional<Vector3> normal = outward(face, along, part)) {
            normals.push_back(*normal);
        }
    }
    return normals;
}

} // namespace pinnate
