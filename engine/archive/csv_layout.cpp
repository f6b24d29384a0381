#include "archive/csv_layout.hpp"

#include "archive/csv_records.hpp"
#include "archive/text.hpp"
#include "base/error.hpp"

#include <algorithm>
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

// The last line of names, wide enough for the data, before the data begin.
std::optional<CsvLayout> find_header(const std::vector<Row>& rows, char separator) {
    const Pattern pattern(rows);
    std::optional<CsvLayout> layout;
    for (const Row& row : rows) {
        if (pattern.fits(row) && (layout || row.record.width() >= pattern.width())) {
            break;
        }
        if (row.record.misquoted || row.count(Kind::Number) > 0) {
            continue;
        }
        if (layout && continues_header(row.record)) {
            layout->header_line = row.record.line;
        } else if (auto names = header_names(row.record, separator);
                   row.count(Kind::Text) > 0 && names.size() >= pattern.width()) {
            layout = {.separator = separator, .headers = std::move(names), .header_line = row.record.line};
        }
    }
    return layout;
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

CsvLayout find_layout(std::string_view text, const std::string& file) {
    std::optional<CsvLayout> best;
    Score best_score;
    int first_data_line = 0;
    for (const char separator : {',', ';', '\t', ' ', '|'}) {
        const std::vector<Row> rows = sample_rows(text, separator);
        if (const auto data = std::ranges::find_if(rows, &Row::has_data); data != rows.end() && first_data_line == 0) {
            first_data_line = data->record.line;
        }
        if (auto layout = find_header(rows, separator)) {
            if (const Score found = score(rows, *layout); found.first > 0 && found > best_score) {
                best = std::move(layout);
                best_score = found;
            }
        }
    }
    if (best) {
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
