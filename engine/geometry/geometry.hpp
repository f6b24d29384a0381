#pragma once

#include "geometry/ball.hpp"
#include "geometry/csg/outline.hpp"
#include "geometry/domain.hpp"

namespace pinnate {

class MeshedShape;
struct MeshesAcross;
struct PeaksOfData;

// What a Domain knows, for the files that implement it.
struct Geometry {
    // One end of a space coordinate's range that is a boundary: neither periodic nor the axis.
    struct Side {
        int coordinate = 0;
        double value = 0;
        double outward = 1;
    };

    Box box;
    std::vector<double> geometric_tolerances; // per coordinate, the geometric tolerance
    std::vector<double> parameters;
    std::vector<int> space; // the coordinates other than time
    std::vector<Side> sides;
    Columns breakpoints;
    Expr measure = 1;
    std::optional<Region> region; // of a shape in two or three dimensions
    std::optional<Ball> ball;     // of one in more
    std::vector<Curve> outline;   // of a plane region
    std::vector<Corner> corners;
    std::shared_ptr<PeaksOfData> peaks;        // null where they are not sought
    std::shared_ptr<const MeshedShape> meshed; // of a region that holds a file's solid
    std::shared_ptr<MeshesAcross> meshes;      // never null

    // These need a region.
    [[nodiscard]] Vector3 position(std::span<const double> point) const;
    [[nodiscard]] Vector3 position(const Points& points, std::size_t index) const;
    [[nodiscard]] Bounds bounds_of(const Box& cell) const;
    // Whether a point just outside the region has left it through a periodic side or the axis.
    [[nodiscard]] bool through_open_side(const Vector3& outside) const;
    // As Region::normals_at, also if the shape is meshed.
    [[nodiscard]] std::vector<Vector3> normals_at(const Vector3& point, const Region::Selection& part) const;
};

} // namespace pinnate
