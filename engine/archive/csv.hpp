#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pinnate {

struct CsvTable {
    std::string file;
    std::vector<std::string> headers;
    std::vector<std::vector<double>> columns; // NaN for an empty cell
    std::vector<int> lines;                   // each row's line in the file
};

// Throws InputError, naming `file` and the line, for anything malformed or ambiguous.
CsvTable parse_csv(std::string_view text, const std::string& file);

// The numbers in the column that `name` denotes, or null. Letter case and a unit, as in "T (K)", may differ where that
// is unambiguous. Throws InputError if the column holds text.
const std::vector<double>* find_column(const CsvTable& table, std::string_view name);

} // namespace pinnate
