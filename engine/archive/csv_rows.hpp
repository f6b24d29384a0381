#pragma once

#include "archive/csv_layout.hpp"

#include <pinnate/data.hpp>

namespace pinnate {

// The rows below the header. Throws InputError for one that is malformed.
CsvTable read_csv_rows(std::string_view text, const CsvLayout& layout, const std::string& file);

} // namespace pinnate
