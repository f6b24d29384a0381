#pragma once

#include <pinnate/data.hpp>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pinnate {

// The numbers in the column that `name` denotes, or null. Letter case and a unit, as in "T (K)", may differ where that
// is unambiguous. Throws InputError if the column holds text.
// `rivals` are all the names that a header might mean, so that a column "T" is not taken for a missing "t".
const std::vector<double>* find_column(const CsvTable& table, std::string_view name,
                                       const std::vector<std::string>& rivals = {});

// The position of that column, whatever it holds. If it `may_repeat`, the first of several with one header and unit.
std::optional<std::size_t> find_header(const CsvTable& table, std::string_view name,
                                       const std::vector<std::string>& rivals = {}, bool may_repeat = false);

// What the brackets that end a header hold, as "K" for "T (K)". Empty if there are none.
std::string_view brackets_of(std::string_view header);

// The later columns that repeat this one's header, as it stands or as pandas and R rename it: "P.1" or "P...3".
std::vector<std::size_t> replicates_of(const CsvTable& table, std::size_t column);

// Stands for a workbook's cell that has a formula and no value.
inline constexpr std::string_view uncalculated_formula = "(formula with no value)";

// A file of the given columns alone, which reads back to the same headers, units and cells, on the same lines.
std::string abridged(const CsvTable& table, std::span<const std::size_t> columns);

// `text` as one cell of a comma-separated file, which a spreadsheet will not take for a formula.
std::string csv_cell(std::string_view text);

// Numbers read back exactly. `gap` is written in place of NaN.
std::string to_csv(const std::vector<std::string>& headers, const std::vector<std::vector<double>>& columns,
                   std::string_view gap = "");

} // namespace pinnate
