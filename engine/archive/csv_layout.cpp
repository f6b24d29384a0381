#include "archive/csv_layout.hpp"

#include "archive/csv_records.hpp"
#include "archive/text.hpp"
#include "archive/timestamps.hpp"

#include <pinnate/error.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <optional>

namespace pinnate {
namespace {

using Kind = CsvCell::Kind;

constexpr std::size_t sampled_records = 500;
constexpr std::size_t sampled_cells = 1'000'000;

struct Row {
    CsvRecord record;
    std::vector<Kind> kinds;

    [[nodiscard]] std::ptrdiff_t count(Kind kind) const { return std::ranges::count(kinds, kind); }
    [[nodiscard]] bool has_data() const { return !record.is_marked() && count(Kind::Number) > 0; }
};

std::vector<Row> sample_rows(std::string_view text, char separator) {
    std::vector<Row> rows;
    std::size_t cells = 0;
    for_each_record(text, separator, [&](const CsvRecord& record) {
        Row& row = rows.emplace_back(Row{.record = record});
        for (const std::string& cell : record.cells) {
            row.kinds.push_back(read_cell(cell).kind);
        }
        cells += record.cells.size();
        return rows.size() < sampled_records && cells < sampled_cells;
    });
    return rows;
}

// What most of the rows that hold numbers look like.
class Pattern {
public:
    explicit Pattern(const std::vector<Row>& rows) {
        std::map<std::size_t, int> widths;
        for (const Row& row : rows) {
            if (!row.has_data()) {
                continue;
            }
            if (const std::size_t width = row.record.width(); ++widths[width] >= widths[m_width]) {
                m_width = width;
            }
            m_votes.resize(std::max(m_votes.size(), row.kinds.size()));
            for (std::size_t i = 0; i < row.kinds.size(); ++i) {
                m_votes[i] += (row.kinds[i] == Kind::Number ? 1 : 0) - (row.kinds[i] == Kind::Text ? 1 : 0);
            }
        }
    }

    [[nodiscard]] std::size_t width() const { return m_width; }

    // Tells a row of the table from a line above it such as "Rate,100".
    [[nodiscard]] bool fits(const Row& row) const {
        if (!row.has_data()) {
            return false;
        }
        for (std::size_t i = 0; i < row.kinds.size(); ++i) {
            if (row.kinds[i] == Kind::Text && m_votes[i] > 0) {
                return false;
            }
        }
        return true;
    }

private:
    std::size_t m_width = 0;
    std::vector<int> m_votes; // per column, its numbers less its texts
};

bool opens_unit(const std::string& cell) {
    return cell.starts_with('(') || cell.starts_with('[');
}

// COMSOL and NumPy write the header as a comment. Where spaces separate, "T (K)" is still one name.
std::vector<std::string> header_names(const CsvRecord& record, char separator) {
    std::vector<std::string> cells = record.cells;
    if (record.is_marked()) {
        cells.front() = std::string(trimmed(std::string_view(cells.front()).substr(1)));
    }
    if (separator != ' ') {
        cells.resize(record.width());
        return cells;
    }
    std::vector<std::string> names;
    std::ptrdiff_t open = 0;
    for (const std::string& cell : cells) {
        if (!names.empty() && (open > 0 || opens_unit(cell))) {
            names.back() += " " + cell;
        } else if (!cell.empty()) {
            names.push_back(cell);
        }
        open += std::ranges::count_if(cell, [](char c) { return c == '(' || c == '['; }) -
                std::ranges::count_if(cell, [](char c) { return c == ')' || c == ']'; });
    }
    return names;
}

// A line of units in brackets, or a ruled line, belongs to the header above it.
bool continues_header(const CsvRecord& record) {
    return std::ranges::all_of(record.cells, [](const std::string& cell) {
        return opens_unit(cell) || cell.find_first_not_of("-=") == std::string::npos;
    });
}

std::vector<std::string> units_in(const CsvRecord& record, const CsvLayout& layout) {
    std::vector<std::string> units = record.cells;
    for (std::string& unit : units) {
        unit = opens_unit(unit) && without_unit(unit).empty() ? unit.substr(1, unit.size() - 2) : unit;
        unit = unit == "-" ? "" : unit;
    }
    units.resize(layout.headers.size());
    return units;
}

// The last line of names, wide enough for the data, before the data begin.
std::optional<CsvLayout> find_last_names(const std::vector<Row>& rows, char separator) {
    const Pattern pattern(rows);
    std::optional<CsvLayout> layout;
    for (const Row& row : rows) {
        if (layout && is_timestamp(row.record.cells.empty() ? "" : row.record.cells.front()) &&
            row.count(Kind::Text) == 1 && row.count(Kind::Number) == 0 && row.record.cells.size() >= pattern.width()) {
            continue; // a row whose readings are all missing
        }
        if (pattern.fits(row) && (layout || row.record.width() >= pattern.width())) {
            break;
        }
        if (row.record.misquoted || row.count(Kind::Number) > 0) {
            continue;
        }
        if (layout && continues_header(row.record)) {
            if (layout->units.empty() && std::ranges::any_of(row.record.cells, opens_unit)) {
                layout->units = units_in(row.record, *layout);
            }
            layout->header_line = row.record.line;
        } else if (auto names = header_names(row.record, separator);
                   row.count(Kind::Text) > 0 && names.size() >= pattern.width()) {
            layout = {.separator = separator, .headers = std::move(names), .header_line = row.record.line};
        }
    }
    return layout;
}

// Whether a cell is a common unit. No list could be whole, but one such cell shows what its row is.
bool is_unit(const std::string& cell) {
    static constexpr std::array common{"s",  "ms",  "sec", "min", "h",    "hr",   "d",   "day", "days", "years",
                                       "m",  "cm",  "mm",  "µm",  "um",   "nm",   "km",  "ft",  "in",   "g",
                                       "kg", "mol", "K",   "C",   "degC", "degF", "Pa",  "kPa", "MPa",  "GPa",
                                       "Hz", "bar", "psi", "N",   "kN",   "V",    "mV",  "mA",  "W",    "kW",
                                       "J",  "kJ",  "%",   "ppm", "rad",  "deg",  "rpm", "mM",  "ml",   "mL"};
    static constexpr std::array loggers{"TS", "RN", "Deg C", "deg C", "DegC", "Deg F", "Volts", "mm:ss", "hh:mm:ss"};
    const std::size_t slash = cell.find('/');
    const bool is_ratio = slash != std::string::npos && cell.find_first_of("0123456789", slash) != slash + 1 &&
                          cell.find_first_of("[ #") == std::string::npos && read_cell(cell).kind == Kind::Text &&
                          (cell.find('(') == std::string::npos || cell.find('(') > slash);
    return is_ratio || cell.starts_with("°") || cell.starts_with("\ufffd") ||
           std::ranges::find(common, cell) != common.end() || std::ranges::find(loggers, cell) != loggers.end();
}

// A row of "1/60" or of timestamps is a row of data, with a fault to report.
bool holds_no_value(const Row& row) {
    const auto is_value = [](const std::string& cell) {
        return cell.find_first_of("0123456789") == 0 && !is_unit(cell);
    };
    return !row.record.misquoted && row.count(Kind::Number) == 0 && std::ranges::none_of(row.record.cells, is_value);
}

bool holds_units(const Row& row) {
    return holds_no_value(row) && std::ranges::any_of(row.record.cells, is_unit);
}

int names_spelt(const std::vector<std::string>& headers, const std::vector<std::string>& names) {
    int total = 0;
    for (const std::string& header : headers) {
        const std::string_view bare = without_unit(header);
        const auto is_exact = [&](const std::string& name) { return name == header || name == bare; };
        const auto is_alike = [&](const std::string& name) { return equal_but_for_case(name, bare); };
        total += std::ranges::any_of(names, is_exact) ? 2 : std::ranges::any_of(names, is_alike) ? 1 : 0;
    }
    return total;
}

// Units without brackets look like names, and some loggers add further lines, so the header may be higher up.
void look_past_units(CsvLayout& layout, const std::vector<Row>& rows, const std::vector<std::string>& names) {
    constexpr std::ptrdiff_t most_lines_below = 3;
    const auto last = std::ranges::find(rows, layout.header_line, [](const Row& row) { return row.record.line; });
    const std::size_t width = layout.headers.size();
    // A row of units is narrower than the data if the last column has none.
    if (const auto next = last + 1; next != rows.end() && layout.units.empty() && !next->record.is_marked() &&
                                    next->record.width() < width && holds_units(*next)) {
        layout.units = units_in(next->record, layout);
        layout.header_line = next->record.line;
    }
    std::optional<int> best;
    for (auto below = last; below != rows.begin() && last - below < most_lines_below; --below) {
        const Row& row = *(below - 1);
        if (row.record.misquoted || row.count(Kind::Number) > 0 ||
            (row.record.is_marked() && !below->record.is_marked())) {
            return;
        }
        std::vector<std::string> headers = header_names(row.record, layout.separator);
        if (headers.size() < width || (layout.separator == ' ' && headers.size() > width)) {
            return;
        }
        best = best ? best : names_spelt(layout.headers, names);
        const int spelt = names_spelt(headers, names);
        const bool is_above_units =
            holds_units(*below) && 2 * std::ranges::count_if(below->record.cells, is_unit) > below->count(Kind::Text);
        if (spelt > *best || (*best == 0 && is_above_units && layout.units.empty())) {
            best = spelt;
            layout.headers = std::move(headers);
            const bool has_units = (holds_units(*below) || continues_header(below->record)) &&
                                   std::all_of(below, last + 1, holds_no_value);
            layout.units = has_units ? units_in(below->record, layout) : std::vector<std::string>();
            layout.header_line = has_units ? std::max(layout.header_line, last->record.line) : row.record.line;
        }
    }
}

// Numbers in the rows that fit the header, then the fewest texts.
using Score = std::pair<std::ptrdiff_t, std::ptrdiff_t>;

Score score(const std::vector<Row>& rows, const CsvLayout& layout) {
    Score total;
    for (const Row& row : rows) {
        if (row.record.line > layout.header_line && row.record.width() <= layout.headers.size()) {
            total.first += row.count(Kind::Number);
            total.second -= row.count(Kind::Text);
        }
    }
    return total;
}

} // namespace

std::string_view without_unit(std::string_view header) {
    return header.ends_with(')') || header.ends_with(']') ? trimmed(header.substr(0, header.find_first_of("([")))
                                                          : header;
}

CsvLayout find_layout(std::string_view text, const std::string& file, const std::vector<std::string>& names) {
    std::optional<CsvLayout> best;
    std::vector<Row> best_rows;
    Score best_score;
    int first_data_line = 0;
    for (const char separator : {',', ';', '\t', ' ', '|'}) {
        std::vector<Row> rows = sample_rows(text, separator);
        if (const auto data = std::ranges::find_if(rows, &Row::has_data); data != rows.end() && first_data_line == 0) {
            first_data_line = data->record.line;
        }
        if (auto layout = find_last_names(rows, separator)) {
            if (const Score found = score(rows, *layout); found.first > 0 && found > best_score) {
                best = std::move(layout);
                best_score = found;
                best_rows = std::move(rows);
            }
        }
    }
    if (best) {
        look_past_units(*best, best_rows, names);
        return *best;
    }
    if (first_data_line == 0) {
        throw InputError("Expected a header that names the columns, then rows of numbers, but found no numbers.",
                         {file});
    }
    throw InputError("Expected a header above this line, with a name for each column, as in \"x,t,u\". If commas "
                     "separate the columns, numbers need decimal points.",
                     {file, first_data_line});
}

} // namespace pinnate
