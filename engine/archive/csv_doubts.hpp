#pragma once

#include "archive/csv.hpp"

#include <set>

// What can be read from a table, but probably does not mean what it says.
namespace pinnate {

// Whether a cell that is no plain number was meant as one, such as "1/60", "5%" or "3 mm". A date was not.
bool resembles_number(std::string_view text);

// The way out for a cell of text where a number is wanted.
std::string advice_on_text(std::string_view text);

// Whether a cell is the label of a spreadsheet's row of totals or means.
bool labels_summary(std::string_view text);

// Likewise for their least, greatest, count or deviation.
bool labels_statistic(std::string_view text);

// The first row that holds a logger's code for no reading, such as -9999, far from all of the column's other values.
// Where numbers are typed rather than measured, 9999 means "large", so `negative_only` passes over it.
std::optional<std::size_t> find_missing_code(std::span<const double> column, bool negative_only);

// A note that the column, which is read as `name`, states a unit that is not converted. Nothing if it states none.
std::optional<std::string> note_on_unit(const CsvTable& table, std::size_t column, std::string_view name);

// Why a header of one letter, which spells `name` in the other case, may mean something else: in "time,T" the column
// "T" is not t. `claimed` are the columns whose meanings are known.
std::optional<std::string> doubt_letter_case(const CsvTable& table, std::size_t column, std::string_view name,
                                             const std::set<std::size_t>& claimed);

} // namespace pinnate
