#pragma once

#include "geometry/mesh/solid/protocol.hpp"

namespace pinnate::mesher {

// Reads the text alone, and opens no file that it names. Bodies that touch come to share their faces.
CadFile read_step_file(const std::string& text);

} // namespace pinnate::mesher
