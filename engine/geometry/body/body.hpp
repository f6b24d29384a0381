#pragma once

#include "geometry/body/bounds_tree.hpp"
#include "geometry/body/triangles.hpp"
#include "geometry/mesh/cell_map.hpp"

#include <functional>
#include <optional>

namespace pinnate {

// A solid that is known by a mesh of curved tetrahedra, since its surfaces have no formulas. Threads may share it.
class Body {
public:
    // The facet of one of the mesh's sides.
    struct Facet {
        int cell = -1;
        int opposite = 0;
        int other_cell = -1; // of an inner one
        Triangle corners{};
        Bounds bounds{};
        double bulge = 0;                 // at most, from the flat triangle
        bool is_flat = true;              // though its edges may be curved
        std::size_t first_difference = 0; // of its map, if it bulges
    };

    struct Contact {
        int side = 0;
        Vector3 point{};
        Vector3 normal{}; // to the same side as its side's
    };

    using SideTest = std::function<bool(int side)>;

    // The mesh has not been refined, and `volumes` are by cell. The surface is taken to be known to within `rounding`
    // at best.
    Body(Mesh mesh, std::vector<int> volumes, double rounding);

    [[nodiscard]] const Mesh& mesh() const { return m_mesh; }
    [[nodiscard]] const std::vector<int>& volumes() const { return m_volumes; }
    [[nodiscard]] const std::vector<Facet>& facets() const { return m_facets; }
    [[nodiscard]] bool is_flat(std::size_t side) const { return m_facets[side].is_flat; }
    // The true surface is well within this distance of the mesh's.
    [[nodiscard]] double slack() const { return m_slack; }

    // Whether a point is in one of these volumes, which ascend, or in any if there are none.
    [[nodiscard]] bool holds(const Vector3& point, std::span<const int> volumes = {}) const;
    // Whether a side lies between those and the rest of space.
    [[nodiscard]] bool bounds(int side, std::span<const int> volumes = {}) const;
    // To the boundary of those, negative inside, and cut off at `reach` either way.
    [[nodiscard]] double signed_distance(const Vector3& point, std::span<const int> volumes, double reach) const;

    // Among the sides that pass the test and are within reach.
    [[nodiscard]] std::optional<Contact> nearest(const Vector3& point, double reach, const SideTest& wanted) const;
    // One for each side of the boundary that is within reach.
    [[nodiscard]] std::vector<Contact> contacts(const Vector3& point, double reach) const;
    // Where a stretch of the line through a point along an axis meets the sides that pass the test.
    [[nodiscard]] std::vector<Contact> crossings(const Vector3& point, int axis, Interval range,
                                                 const SideTest& wanted) const;
    // The point of a side with these weights of its corners.
    [[nodiscard]] Contact contact_at(int side, const Vector3& weights) const;

private:
    [[nodiscard]] Contact nearest_on_side(int side, const Vector3& point) const;
    // The flat triangle that touches a facet at a point, and has the same weights near it.
    [[nodiscard]] Triangle tangent_triangle(const Facet& facet, const Vector3& weights) const;
    void add_facet(int cell, int opposite);

    Mesh m_mesh;
    std::vector<int> m_volumes;
    std::vector<Facet> m_facets;
    // By cell and facet, the range of the straight cell's barycentric coordinate over that facet.
    std::vector<std::array<Interval, 4>> m_overhangs;
    std::vector<Vector3> m_differences;
    BoundsTree m_cell_tree;
    BoundsTree m_facet_tree;
    double m_slack;
};

// The point of a cell that has these weights of the corners of one of its facets.
Barycentric on_facet(int opposite, const Vector3& weights);

} // namespace pinnate
