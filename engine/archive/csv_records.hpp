#pragma once

#include "archive/text.hpp"

#include <pinnate/data.hpp>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace pinnate {

// A line of a table that is not blank, or several lines if a quoted cell spans them.
struct CsvRecord {
    int line = 0;
    int last_line = 0;
    std::vector<std::string> cells; // trimmed
    bool misquoted = false;

    // Without the empty cells at the end.
    [[nodiscard]] std::size_t width() const;
    // Whether it starts with '#' or '%'.
    [[nodiscard]] bool is_marked() const;
};

// Calls `visit` for each record until it returns false. A space as separator stands for any run of spaces and tabs.
void for_each_record(std::string_view text, char separator, const std::function<bool(const CsvRecord&)>& visit);

struct CsvCell {
    enum class Kind { Gap, Number, Text };

    Kind kind = Kind::Text;
    double value = 0;
    char mark = 0;               // the decimal point or comma, if there is one
    bool may_be_grouped = false; // the mark could also part thousands, as in 1,234
    bool is_grouped = false;     // beyond doubt, as in 1,234.5 or 1,234,567; `mark` is then the other one
    bool is_error = false;       // a gap where a spreadsheet's formula failed, such as #DIV/0!
};

CsvCell read_cell(std::string_view text);

// The start of a cell, for a message.
std::string excerpt(std::string_view text);

// Of a column that has CsvTable::times, by row.
std::vector<std::string_view> cells_of_times(const CsvTable& table, std::size_t column);

} // namespace pinnate
