#pragma once

#include "archive/zip.hpp"

#include <pinnate/design.hpp>

namespace pinnate {

// As entries in a folder of the archive.
void write_design_study(ArchiveWriter& archive, const std::string& folder, const DesignStudy& study);
// Throws InputError unless its parts fit together.
DesignStudy read_design_study(ArchiveReader& archive, const std::string& folder);

} // namespace pinnate
