#include "problem/shape.hpp"

namespace pinnate {

bool Shape::operator==(const Shape& other) const {
    return kind == other.kind && sizes == other.sizes && parts == other.parts && names == other.names &&
           selected == other.selected && fingerprint == other.fingerprint && sides == other.sides;
}

} // namespace pinnate
