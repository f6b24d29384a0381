#pragma once

#include <pinnate/export.hpp>

namespace pinnate {

// The one that the path's ending names. Throws InputError if there is none.
const ExportFormat& format_of(const std::filesystem::path& path, std::span<const ExportFormat> offered);

} // namespace pinnate
