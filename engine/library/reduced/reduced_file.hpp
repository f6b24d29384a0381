#pragma once

#include "archive/zip.hpp"
#include "library/reduced/reduced_basis.hpp"

namespace pinnate {

// As entries in a folder of the archive; docs/formats.md describes them.
void write_reduced_basis(ArchiveWriter& archive, const std::string& folder, const ReducedBasis& basis);
// Throws InputError for sizes or indices that do not fit together.
ReducedBasis read_reduced_basis(ArchiveReader& archive, const std::string& folder);

} // namespace pinnate
