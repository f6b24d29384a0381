#pragma once

#include "geometry/csg/face.hpp"
#include "problem/shape.hpp"

#include <cmath>

namespace pinnate {

class Contour;

// A shape that has no parts, with its sizes as numbers.
class Primitive {
public:
    // Throws InputError for sizes that make no such shape in a space of `dimensions`.
    Primitive(Shape::Kind kind, std::vector<double> sizes, int dimensions);
    // A file's solid, which has no faces.
    Primitive(const Shape& solid, std::vector<double> sizes, int dimensions);

    [[nodiscard]] const std::shared_ptr<const ImportedSolid>& solid() const { return m_solid; }
    [[nodiscard]] const std::vector<int>& volumes() const { return m_volumes; }
    [[nodiscard]] const std::vector<double>& sizes() const { return m_sizes; }
    [[nodiscard]] const Bounds& bounds() const { return m_bounds; }
    [[nodiscard]] const std::vector<Face>& faces() const { return m_faces; }
    [[nodiscard]] bool holds(const Vector3& point) const;
    // Negative inside, and never larger in size than the distance to the surface. It need be no larger than `enough`.
    [[nodiscard]] double distance_bound(const Vector3& point, double enough = INFINITY) const;

private:
    void make_block(int dimensions);
    void make_ellipsoid(int dimensions);
    void make_polygon();
    void make_contour();
    void make_cylinder();

    Shape::Kind m_kind;
    std::vector<double> m_sizes;
    Bounds m_bounds{};
    std::vector<Face> m_faces; // each one's level is negative inside, except in a polygon or a contour
    std::shared_ptr<const Contour> m_contour;
    std::shared_ptr<const ImportedSolid> m_solid;
    std::vector<int> m_volumes;
    double m_radius = 0; // the smallest of the curved face
};

double distance_to_segment(const Vector3& point, const Vector3& from, const Vector3& to);

} // namespace pinnate
