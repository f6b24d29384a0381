#pragma once

// Bringing a table of measurements into a problem's text, as the window's forms do.

#include <pinnate/editing.hpp>

#include <utility>

namespace pinnate {

// What the user says of one column.
struct ColumnChoice {
    std::string meaning; // a name of the problem, or "" for a column to leave out
    std::string scale;
    std::string place; // of a sensor, such as "x = 0.02"
    std::string unit;  // in place of the file's own

    bool operator==(const ColumnChoice&) const = default;
};

// What the user says of timestamps. Either may be empty.
struct TimeChoice {
    std::string start; // the moment t = 0
    std::string order; // one of time_order_names()
};

// What the key `timestamps` may say of dates such as 03/04/26, and of times such as 12:30.
std::vector<std::string> time_order_names();

// The sheets that hold a table, if `text` is what read_table_file gives for a workbook.
std::vector<std::string> table_sheets(std::string_view text);

// From the row below a column's header, or else from the header's brackets. May be empty.
std::string unit_in_file(const CsvTable& table, std::size_t column);

// As they are written, for the first rows of a column of dates or times. None for any other column.
std::vector<std::string> first_times(const CsvTable& table, std::size_t column, std::size_t most);

// "T" and "x = 0.02" for "T at x = 0.02".
std::pair<std::string, std::string> split_sensor(std::string_view text);

// "x=20[mm]" for "T (x=20 mm)", if x is among the coordinates. Otherwise empty.
std::string place_in_header(std::string_view header, const std::vector<std::string>& coordinates);

// What each column probably means among `names`: as `entry`, which is [data] or one of [tables], now has it, or else by
// its header. A column of timestamps is `time`.
std::vector<ColumnChoice> guess_columns(const CsvTable& table, const ProblemText& text, const KeyPath& entry,
                                        const std::vector<std::string>& names, const std::string& time);

// Throws InputError if a chosen column holds text, or timestamps that are malformed or ambiguous.
void require_values(const CsvTable& table, const std::vector<ColumnChoice>& choices, const TimeChoice& times);

// The chosen columns alone, headed by their meanings. Throws InputError if two share one, or if one is not of numbers.
std::string chosen_columns(const CsvTable& table, const std::vector<ColumnChoice>& choices);

// What a project keeps of a file whose text is `whole`: the chosen columns alone. A header that would not single out
// its column gives way to another, in `table` too.
std::string keep_chosen(CsvTable& table, const std::string& whole, const std::vector<ColumnChoice>& choices);

// Makes `entry` name the table's file, and say what its headers mean. Columns with a place or a shared meaning become
// sensors.
void refer_to_csv(ProblemText& text, const KeyPath& entry, const CsvTable& table,
                  const std::vector<ColumnChoice>& choices, const TimeChoice& times = {});

} // namespace pinnate
