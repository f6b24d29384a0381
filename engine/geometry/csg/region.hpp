#pragma once

#include "geometry/csg/primitive.hpp"

#include <functional>
#include <map>

namespace pinnate {

// Two points, one geometric tolerance to either side of a surface.
using Straddle = std::array<Vector3, 2>;

// A shape at its parameter values, clipped to the box. Every question about its surface is asked of points to either
// side, which makes faces that coincide no special case.
class Region {
public:
    // A node of the tree.
    struct Part {
        Shape::Kind kind = Shape::Kind::Box;
        std::optional<Primitive> primitive;
        std::vector<int> parts;
        Bounds bounds{};
    };

    // The box, or a named shape, as a way to pick part of the boundary.
    struct Selection {
        int node = 0;
        std::vector<int> primitives; // as nodes, ascending
    };

    // The geometric tolerance is the distance in each coordinate below which two positions are the same.
    Region(const Shape& shape, const Bounds& box, const Vector3& geometric_tolerance,
           std::span<const double> parameters);

    [[nodiscard]] int dimensions() const { return m_dimensions; }
    [[nodiscard]] const Vector3& geometric_tolerance() const { return m_geometric_tolerance; }
    [[nodiscard]] const Bounds& bounds() const { return m_nodes.back().bounds; }
    [[nodiscard]] const Part& part(int node) const { return m_nodes[node]; }
    // Of every primitive, whether or not they are part of the boundary.
    [[nodiscard]] const std::vector<Face>& faces() const { return m_faces; }
    // Those from files, which have no faces here.
    [[nodiscard]] std::vector<const ImportedSolid*> solids() const;

    [[nodiscard]] Selection whole() const { return selection(static_cast<int>(m_nodes.size()) - 1); }
    [[nodiscard]] Selection box() const { return selection(0); }
    [[nodiscard]] bool has_names() const { return !m_names.empty(); }
    // Throws InputError if the shape is no part of the region.
    [[nodiscard]] Selection named(const std::string& name) const;
    // Names a part of the boundary. It gets a node that is no Part, and that separates what `crosses` says.
    void add_side(const std::string& name, std::function<bool(const Straddle&)> crosses);
    // Whether some such side holds just one of two places on the boundary.
    [[nodiscard]] bool side_ends_between(const Straddle& a, const Straddle& b) const;

    // May go either way on a surface.
    [[nodiscard]] bool holds(const Vector3& point) const;
    // The boundary counts as inside.
    [[nodiscard]] bool contains(const Vector3& point) const;
    // Negative inside, and never larger in size than the distance to the boundary.
    [[nodiscard]] double distance_bound(const Vector3& point) const;

    // The first point is behind the surface, seen along `normal`.
    [[nodiscard]] Straddle straddle(const Vector3& point, const Vector3& normal) const;
    [[nodiscard]] bool separates(int node, const Straddle& sides) const;
    // The outward normal, if this point of `face` is on the selected boundary and no earlier primitive has it too.
    [[nodiscard]] std::optional<Vector3> outward(const Face& face, const Vector3& point, const Selection& part) const;
    // The outward normals of the faces that make up the selected boundary at a point: none off it, more at an edge.
    [[nodiscard]] std::vector<Vector3> normals_at(const Vector3& point, const Selection& part) const;

private:
    int add(const Shape& shape, std::span<const double> parameters);
    int add(Shape::Kind kind, const Primitive& primitive);
    int combine(Shape::Kind kind, std::vector<int> parts);
    // As a tree of neighbours, so that a point is tested against few of them.
    int unite(std::span<int> parts);
    [[nodiscard]] Selection selection(int node) const;
    [[nodiscard]] bool holds(int node, const Vector3& point) const;
    [[nodiscard]] double distance_bound(int node, const Vector3& point, double enough) const;

    int m_dimensions;
    Vector3 m_geometric_tolerance;
    std::vector<Part> m_nodes; // the box first, and the whole last
    std::vector<Face> m_faces;
    std::map<std::string, int> m_names;
    std::vector<std::function<bool(const Straddle&)>> m_sides; // whose nodes follow the others
};

} // namespace pinnate
