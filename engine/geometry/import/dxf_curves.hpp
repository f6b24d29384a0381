#pragma once

#include "geometry/import/drawing.hpp"
#include "geometry/import/dxf_records.hpp"

namespace pinnate {

// Where a block puts its points: origin + x `first` + y `second`.
struct PlaneMap {
    Vector3 origin{};
    Vector3 first{1, 0, 0};
    Vector3 second{0, 1, 0};

    [[nodiscard]] Vector3 of_direction(const Vector3& vector) const {
        return step(step({}, vector[0], first), vector[1], second);
    }
    [[nodiscard]] Vector3 of(const Vector3& point) const { return step(origin, 1, of_direction(point)); }
    [[nodiscard]] PlaneMap after(const PlaneMap& inner) const {
        return {of(inner.origin), of_direction(inner.first), of_direction(inner.second)};
    }
};

// From an entity's own coordinates, which are mirrored if it is seen from below. Throws InputError if it is tilted.
PlaneMap own_plane_of(const DxfRecord& entity);

bool is_dxf_curve(const DxfRecord& entity);

// Of an entity that is a curve. It has no stretches if it is a point. Throws InputError, with a line but no file.
DrawnCurve curve_of(const DxfRecord& entity, const PlaneMap& map);

} // namespace pinnate
