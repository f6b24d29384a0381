#include "study/exporting/export_format.hpp"

#include "archive/csv_records.hpp"

#include <pinnate/error.hpp>
#include <pinnate/files.hpp>

namespace pinnate {

const ExportFormat& format_of(const std::filesystem::path& path, std::span<const ExportFormat> offered) {
    std::string supported;
    for (const ExportFormat& format : offered) {
        if (equal_but_for_case(path.extension().string(), format.ending)) {
            return format;
        }
        supported.append(supported.empty() ? "" : ", ").append(format.ending);
    }
    throw InputError("The file's ending chooses the format, and these are supported: " + supported, {path.string()});
}

} // namespace pinnate
