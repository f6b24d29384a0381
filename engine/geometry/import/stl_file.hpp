#pragma once

#include "geometry/body/triangles.hpp"
#include "geometry/import/part.hpp"

namespace pinnate {

inline constexpr std::size_t most_stl_triangles = 200'000;

// Text or binary, in the file's own numbers, which are finite. Its normals are ignored. Throws InputError.
std::vector<Triangle> parse_stl(const PartFile& file);

} // namespace pinnate
