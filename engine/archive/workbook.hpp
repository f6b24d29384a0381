#pragma once

#include <string>
#include <string_view>
#include <vector>

// A workbook is kept as text: for each sheet, a line that names it, and then its rows as comma-separated lines.
namespace pinnate {

struct Sheet {
    std::string name;
    std::string_view rows;
};

// None unless the text is a workbook's.
std::vector<Sheet> sheets_in(std::string_view text);

std::string sheet_heading(std::string_view name);

// A text file's own text, or the visible sheets of an .xlsx file, with each row on the line of its number. Formulas
// give the values that were last calculated, and dates and times are spelt as in ISO 8601. Throws InputError, also if a
// workbook's text would exceed `limit`.
std::string table_text(std::string_view bytes, std::size_t limit);

} // namespace pinnate
