#pragma once

// Numbers as they pass in and out: columns, points, arrays and CSV tables.

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pinnate {

// Values by quantity, then by point.
using Columns = std::vector<std::vector<double>>;

struct Interval {
    double low = 0;
    double high = 0;

    [[nodiscard]] double length() const { return high - low; }
    [[nodiscard]] double middle() const { return (low + high) / 2; }
    bool operator==(const Interval&) const = default;
};

// An interval per coordinate, time included.
using Box = std::vector<Interval>;

// Places in a domain, with a column per coordinate in the problem's order.
struct Points {
    Columns coordinates;
    Columns normals;             // outward, a column per coordinate; empty away from boundaries
    std::vector<double> weights; // each point's share of the measure; may be empty

    [[nodiscard]] std::size_t size() const { return coordinates.empty() ? 0 : coordinates.front().size(); }
    [[nodiscard]] Points select(std::span<const std::size_t> indices) const;
    // Normals and weights last only if both sets have them.
    void append(const Points& more);
    // The coordinates of one point.
    [[nodiscard]] std::vector<double> at(std::size_t index) const;
};

Points single_point(std::span<const double> point);

// An array of any number of dimensions, as a library stores it.
struct Tensor {
    std::vector<std::size_t> shape;
    std::vector<double> values; // the last index varies fastest

    bool operator==(const Tensor&) const = default;
};

using Tensors = std::map<std::string, Tensor>;

// Interpolated between the sorted values, of which any that are NaN are left out. NaN if none remains.
double quantile_of(std::vector<double> values, double share);

inline double median_of(std::vector<double> values) {
    return quantile_of(std::move(values), 0.5);
}

// The first cell of a column that is neither a number nor a gap, or else the first that may mislead.
struct CsvFault {
    int line = 0; // 0 when there is none
    std::string reason;
    bool is_doubt = false; // the cell has a value all the same, which a stored problem goes on using
};

// A CSV file as it was read, whatever its separator and decimal mark.
struct CsvTable {
    std::string file;
    std::vector<std::string> headers;
    std::vector<std::vector<double>> columns; // NaN for an empty cell
    std::vector<int> lines;                   // each row's line in the file
    std::vector<CsvFault> faults;             // per column; raised only when that column is asked for
    std::vector<std::string> units;           // per column, from a row under the header; may be empty
    std::vector<bool> has_spelt_numbers; // per column: it has text, all of which was meant as numbers, such as 1/60
    bool is_abridged = false;            // abridged() wrote it
    // Per column of dates or times of day, its cells as written, each ended by a line break. Otherwise empty.
    std::vector<std::string> times;
    std::vector<std::string> remarks; // per column, on how it was read; may be empty
    int footer_line = 0;              // the first of those after the rows that were passed over, if any
    std::string sheet;                // of a workbook
};

// Throws InputError, naming `file` and the line, for anything malformed or ambiguous.
// `names` are those that will be looked for. They tell the header from a row of units under it.
// Of a workbook it reads `sheet`, by default the only one with a table.
CsvTable parse_csv(std::string_view text, const std::string& file, const std::vector<std::string>& names = {},
                   const std::string& sheet = {});

// In bytes, for observations, tables and points: room for the most rows that a table may have.
constexpr std::size_t largest_table_file = 400'000'000;

// Values at points, as named columns.
struct FieldTable {
    std::vector<std::string> names;
    Columns columns;
    std::vector<std::string> notes;           // for whoever takes the values; in no file
    std::map<std::string, std::string> units; // by name, for the columns that have one
};

// Its numbers read back exactly.
std::string to_csv(const FieldTable& table);

} // namespace pinnate
