#include "geometry/csg/primitive.hpp"

#include "geometry/csg/contour.hpp"
#include "geometry/import/imported_solid.hpp"

#include <pinnate/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pinnate {
namespace {

using Kind = Shape::Kind;

// A message lists this many of a shape's sizes.
constexpr std::size_t most_sizes_quoted = 8;
// An area below this share of a polygon's bounding box is rounding.
constexpr double negligible_area_share = 1e-12;

struct Form {
    Kind kind;
    const char* name;
    int dimensions;
    std::size_t sizes; // the fewest, for a polygon
};

constexpr auto forms = std::to_array<Form>({
    {Kind::Disk, "disk", 2, 3},
    {Kind::Ellipse, "ellipse", 2, 4},
    {Kind::Rectangle, "rectangle", 2, 4},
    {Kind::Polygon, "polygon", 2, 6},
    {Kind::Ball, "ball", 3, 4},
    {Kind::Cuboid, "cuboid", 3, 6},
    {Kind::Cylinder, "cylinder", 3, 7},
    {Kind::Contour, "contour", 2, 6},
});

const Form& form_of(Kind kind) {
    return *std::ranges::find(forms, kind, &Form::kind);
}

[[noreturn]] void refuse(Kind kind, const std::vector<double>& sizes, const std::string& fault) {
    std::string listed;
    for (std::size_t i = 0; i < std::min<std::size_t>(sizes.size(), most_sizes_quoted); ++i) {
        listed += fmt::format("{}{:g}", i > 0 ? ", " : "", sizes[i]);
    }
    throw InputError(fmt::format("The shape {}({}{}) {}.", form_of(kind).name, listed,
                                 sizes.size() > most_sizes_quoted ? ", ..." : "", fault));
}

Vector3 vertex(const std::vector<double>& sizes, std::size_t index) {
    return {sizes[2 * index % sizes.size()], sizes[(2 * index + 1) % sizes.size()], 0};
}

// The even-odd rule, on a ray towards larger x.
bool in_polygon(const std::vector<double>& sizes, const Vector3& point) {
    bool inside = false;
    for (std::size_t i = 0, j = sizes.size() - 2; i < sizes.size(); j = i, i += 2) {
        if ((sizes[i + 1] > point[1]) != (sizes[j + 1] > point[1])) {
            const double along = (point[1] - sizes[i + 1]) / (sizes[j + 1] - sizes[i + 1]);
            inside = inside != (point[0] < sizes[i] + along * (sizes[j] - sizes[i]));
        }
    }
    return inside;
}

// Edges that only touch, or run along one another, do not count.
bool crosses_itself(const std::vector<double>& sizes, double margin) {
    const auto straddles = [&](std::size_t edge, std::size_t line) {
        const Vector3 from = vertex(sizes, line);
        const Vector3 to = vertex(sizes, line + 1);
        const Vector3 across{to[1] - from[1], from[0] - to[0], 0};
        const double first = dot(across, step(vertex(sizes, edge), -1, from));
        const double second = dot(across, step(vertex(sizes, edge + 1), -1, from));
        return std::min(first, second) < -margin && std::max(first, second) > margin;
    };
    // From left to right, so that each edge meets only those beside it.
    const auto left_end = [&](std::size_t edge) {
        return std::min(vertex(sizes, edge)[0], vertex(sizes, edge + 1)[0]);
    };
    std::vector<std::size_t> edges(sizes.size() / 2);
    std::iota(edges.begin(), edges.end(), 0);
    std::ranges::sort(edges, {}, left_end);
    for (auto edge = edges.begin(); edge != edges.end(); ++edge) {
        const double right_end = std::max(vertex(sizes, *edge)[0], vertex(sizes, *edge + 1)[0]);
        for (auto other = edge + 1; other != edges.end() && left_end(*other) <= right_end; ++other) {
            if (straddles(*edge, *other) && straddles(*other, *edge)) {
                return true;
            }
        }
    }
    return false;
}

Bounds hull(const Bounds& a, const Bounds& b) {
    Bounds both;
    for (int axis = 0; axis < 3; ++axis) {
        both[axis] = {std::min(a[axis].low, b[axis].low), std::max(a[axis].high, b[axis].high)};
    }
    return both;
}

} // namespace

Primitive::Primitive(Kind kind, std::vector<double> sizes, int dimensions) : m_kind(kind), m_sizes(std::move(sizes)) {
    const Form& form = form_of(kind);
    if (form.dimensions != dimensions) {
        refuse(kind, m_sizes,
               fmt::format("needs {} space coordinates, but [domain] has {}", form.dimensions, dimensions));
    }
    const std::size_t per_corner = kind == Kind::Polygon ? 2 : kind == Kind::Contour ? 3 : 0;
    if (per_corner > 0 ? m_sizes.size() < form.sizes || m_sizes.size() % per_corner != 0
                       : m_sizes.size() != form.sizes) {
        refuse(kind, m_sizes,
               kind == Kind::Polygon ? "needs three or more pairs of numbers"
                                     : fmt::format("needs {} numbers", form.sizes));
    }
    if (!std::ranges::all_of(m_sizes, [](double size) { return std::isfinite(size); })) {
        refuse(kind, m_sizes, "needs finite sizes");
    }
    if (kind == Kind::Rectangle || kind == Kind::Cuboid) {
        make_block(dimensions);
    } else if (kind == Kind::Polygon) {
        make_polygon();
    } else if (kind == Kind::Contour) {
        make_contour();
    } else if (kind == Kind::Cylinder) {
        make_cylinder();
    } else {
        make_ellipsoid(dimensions);
    }
}

Primitive::Primitive(const Shape& solid, std::vector<double> sizes, int dimensions)
    : Primitive(Kind::Cuboid, std::move(sizes), dimensions) {
    m_kind = Kind::Solid;
    m_faces.clear();
    m_solid = solid.solid;
    m_volumes = solid.selected;
}

void Primitive::make_block(int dimensions) {
    for (int axis = 0; axis < dimensions; ++axis) {
        m_bounds[axis] = {m_sizes[axis], m_sizes[dimensions + axis]};
        // Swapping them would turn a width and a height, given by mistake, into some other shape.
        if (m_bounds[axis].length() <= 0) {
            refuse(m_kind, m_sizes, "needs its lowest corner first, then its highest");
        }
    }
    for (int axis = 0; axis < dimensions; ++axis) {
        for (const double side : {-1.0, 1.0}) {
            Face face{.bounds = m_bounds};
            face.centre[axis] = side < 0 ? m_bounds[axis].low : m_bounds[axis].high;
            face.slope[axis] = side;
            face.bounds[axis] = {face.centre[axis], face.centre[axis]};
            m_faces.push_back(face);
        }
    }
}

void Primitive::make_ellipsoid(int dimensions) {
    Face face;
    m_radius = m_sizes.back();
    for (int axis = 0; axis < dimensions; ++axis) {
        const double radius = m_kind == Kind::Ellipse ? m_sizes[2 + axis] : m_sizes.back();
        if (radius <= 0) {
            refuse(m_kind, m_sizes, "needs a positive radius");
        }
        m_radius = std::min(m_radius, radius);
        face.centre[axis] = m_sizes[axis];
        face.quadric[axis][axis] = 1 / (radius * radius);
        m_bounds[axis] = {m_sizes[axis] - radius, m_sizes[axis] + radius};
    }
    face.bounds = m_bounds;
    m_faces.push_back(face);
}

void Primitive::make_polygon() {
    const Vector3 first = vertex(m_sizes, 0);
    m_bounds = bounds_between(first, first);
    double swept = 0;
    for (std::size_t i = 0; i < m_sizes.size() / 2; ++i) {
        const Vector3 from = vertex(m_sizes, i);
        const Vector3 to = vertex(m_sizes, i + 1);
        if (from != to) {
            const Vector3 across{to[1] - from[1], from[0] - to[0], 0};
            m_faces.push_back({.centre = from, .slope = unit(across), .bounds = bounds_between(from, to)});
            m_bounds = hull(m_bounds, m_faces.back().bounds);
            swept += std::abs(dot(across, step(from, -1, first)));
        }
    }
    const double negligible_area = negligible_area_share * m_bounds[0].length() * m_bounds[1].length();
    if (swept <= negligible_area) {
        refuse(m_kind, m_sizes, "encloses no area");
    }
    if (crosses_itself(m_sizes, negligible_area)) {
        refuse(m_kind, m_sizes, "crosses itself. List its corners in order around it");
    }
}

void Primitive::make_contour() {
    const std::vector<Segment> loop = segments_of(m_sizes);
    m_contour = std::make_shared<const Contour>(loop);
    m_bounds = m_contour->bounds();
    m_faces = m_contour->faces();
    if (!(std::abs(area_within(loop)) > negligible_area_share * m_bounds[0].length() * m_bounds[1].length())) {
        refuse(m_kind, m_sizes, "encloses no area");
    }
}

void Primitive::make_cylinder() {
    const Vector3 from{m_sizes[0], m_sizes[1], m_sizes[2]};
    const Vector3 to{m_sizes[3], m_sizes[4], m_sizes[5]};
    m_radius = m_sizes[6];
    if (m_radius <= 0 || from == to) {
        refuse(m_kind, m_sizes, "needs two different ends and a positive radius");
    }
    const Vector3 along = unit(step(to, -1, from));
    Face side{.centre = from};
    Vector3 rim{};
    for (int row = 0; row < 3; ++row) {
        Vector3 direction{};
        direction[row] = 1;
        const Vector3 across = step(direction, -along[row], along);
        side.quadric[row] = step({}, 1 / (m_radius * m_radius), across);
        rim[row] = m_radius * std::sqrt(std::max(0.0, across[row]));
    }
    for (const auto& [end, outward] : {std::pair(from, -1.0), std::pair(to, 1.0)}) {
        m_faces.push_back({.centre = end,
                           .slope = step({}, outward, along),
                           .bounds = bounds_between(step(end, -1, rim), step(end, 1, rim))});
    }
    m_bounds = side.bounds = hull(m_faces[0].bounds, m_faces[1].bounds);
    m_faces.push_back(side);
}

bool Primitive::holds(const Vector3& point) const {
    if (!pinnate::holds(m_bounds, point)) {
        return false;
    }
    if (m_solid) {
        return m_solid->body->holds(point, m_volumes);
    }
    if (m_contour) {
        return m_contour->holds(point);
    }
    if (m_kind == Kind::Polygon) {
        return in_polygon(m_sizes, point);
    }
    return m_kind == Kind::Rectangle || m_kind == Kind::Cuboid ||
           std::ranges::all_of(m_faces, [&](const Face& face) { return face.level(point) <= 0; });
}

double Primitive::distance_bound(const Vector3& point, double enough) const {
    if (m_solid) {
        return m_solid->body->signed_distance(point, m_volumes, enough);
    }
    if (m_contour) {
        return (holds(point) ? -1 : 1) * m_contour->nearest(point, INFINITY).value_or(Contour::Nearest{NAN}).distance;
    }
    if (m_kind == Kind::Polygon) {
        double nearest = INFINITY;
        for (std::size_t i = 0; i < m_sizes.size() / 2; ++i) {
            nearest = std::min(nearest, distance_to_segment(point, vertex(m_sizes, i), vertex(m_sizes, i + 1)));
        }
        return holds(point) ? -nearest : nearest;
    }
    double farthest = -std::numeric_limits<double>::infinity();
    for (const Face& face : m_faces) {
        const double level = face.level(point);
        farthest = std::max(farthest, face.flat() ? level : m_radius * (std::sqrt(std::max(0.0, level + 1)) - 1));
    }
    return farthest;
}

double distance_to_segment(const Vector3& point, const Vector3& from, const Vector3& to) {
    const Vector3 along = step(to, -1, from);
    const Vector3 offset = step(point, -1, from);
    const double fraction = from == to ? 0 : std::clamp(dot(offset, along) / dot(along, along), 0.0, 1.0);
    const Vector3 gap = step(offset, -fraction, along);
    return std::sqrt(dot(gap, gap));
}

} // namespace pinnate
