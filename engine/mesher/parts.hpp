#pragma once

#include "geometry/mesh/solid/protocol.hpp"

#include <TopoDS_Shape.hxx>

namespace pinnate::mesher {

// Each once, in the order in which OpenCASCADE meets them.
std::vector<TopoDS_Shape> shapes_in(const TopoDS_Shape& shape, TopAbs_ShapeEnum type);
TopoDS_Shape compound_of(const std::vector<TopoDS_Shape>& shapes);

// A compound of solids.
TopoDS_Shape shape_of(const PlacedPart& placed);

} // namespace pinnate::mesher
