#include "archive/csv.hpp"

#include "archive/csv_layout.hpp"
#include "archive/csv_records.hpp"
#include "archive/text.hpp"
#include "base/error.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>

namespace pinnate {
namespace {

constexpr std::size_t row_limit = 5'000'000;
constexpr std::size_t cell_limit = 100'000'000;

std::string excerpt(std::string_view text) {
    std::size_t size = std::min<std::size_t>(text.size(), 40);
    while (size > 0 && size < text.size() && (text[size] & 0xc0) == 0x80) { // never within a character
        --size;
    }
    return std::string(text.substr(0, size)) + (size < text.size() ? "..." : "");
}

// What the file shows about one decimal mark. 1,234 is a decimal only if other numbers leave no doubt.
struct MarkUse {
    bool certain = false;
    std::vector<CsvFault> doubts; // per column
};

class TableBuilder {
public:
    TableBuilder(const CsvLayout& layout, const std::string& file) : m_separator(layout.separator) {
        const std::size_t width = layout.headers.size();
        m_table.file = file;
        m_table.headers = layout.headers;
        m_table.columns.resize(width);
        m_table.faults.resize(width);
        m_point.doubts.resize(width);
        m_comma.doubts.resize(width);
    }

    void add(const CsvRecord& record) {
        if (is_comment(record)) {
            return;
        }
        require_row(record);
        m_table.lines.push_back(record.line);
        for (std::size_t column = 0; column < m_table.columns.size(); ++column) {
            m_table.columns[column].push_back(value(record, column));
        }
    }

    CsvTable finish() && {
        if (!m_comma.certain || m_point.certain) {
            raise_doubts(m_comma);
        }
        if (m_comma.certain) {
            raise_doubts(m_point);
        }
        return std::move(m_table);
    }

private:
    [[nodiscard]] bool is_comment(const CsvRecord& record) const {
        if (!record.is_marked() || read_cell(record.cells.front()).kind == CsvCell::Kind::Gap) {
            return false;
        }
        if (record.last_line > record.line) {
            return false; // a quotation mark has drawn in the lines below, which may be rows
        }
        // A marked line that has a row's shape, such as "#1,0.5,20", may be one, so it stays.
        const auto is_number = [](const std::string& cell) { return read_cell(cell).kind == CsvCell::Kind::Number; };
        const std::size_t width = m_table.columns.size();
        return record.cells.size() < width || record.width() > width || std::ranges::none_of(record.cells, is_number);
    }

    void require_row(const CsvRecord& record) const {
        const auto refuse = [&](const std::string& reason) { throw InputError(reason, {m_table.file, record.line}); };
        const std::size_t width = m_table.columns.size();
        if (record.misquoted) {
            refuse("A quotation mark in this row is unmatched or out of place.");
        }
        // Where spaces separate, nothing shows which cell a short row lacks.
        if (record.width() > width || (m_separator == ' ' && record.width() < width)) {
            refuse(fmt::format("This row has {} cells, but the header names {}.", record.width(), width));
        }
        if (m_table.lines.size() == row_limit || (m_table.lines.size() + 1) * width > cell_limit) {
            refuse(fmt::format("A table is limited to {} rows and {} cells.", row_limit, cell_limit));
        }
    }

    double value(const CsvRecord& record, std::size_t column) {
        const std::string& header = m_table.headers[column];
        CsvFault& fault = m_table.faults[column];
        if (column >= record.cells.size()) {
            if (fault.line == 0) {
                fault = {record.line, fmt::format("This row ends before the column '{}'. For a gap, leave its cell "
                                                  "empty and keep the separators.",
                                                  excerpt(header))};
            }
            return std::nan("");
        }
        const std::string& text = record.cells[column];
        const CsvCell cell = read_cell(text);
        if (cell.kind == CsvCell::Kind::Text && fault.line == 0) {
            fault = {record.line, fmt::format("Expected a plain, finite number in the column '{}', but found '{}'.",
                                              excerpt(header), excerpt(text))};
        }
        if (cell.mark != 0) {
            MarkUse& use = cell.mark == ',' ? m_comma : m_point;
            use.certain = use.certain || !cell.may_be_grouped;
            if (cell.may_be_grouped && use.doubts[column].line == 0) {
                use.doubts[column] = {record.line,
                                      fmt::format("In '{}', '{}' may mark either decimals or thousands. Write all "
                                                  "numbers with decimal points, and do not group digits.",
                                                  text, cell.mark)};
            }
        }
        return cell.value;
    }

    void raise_doubts(const MarkUse& use) {
        for (std::size_t column = 0; column < m_table.faults.size(); ++column) {
            if (m_table.faults[column].line == 0) {
                m_table.faults[column] = use.doubts[column];
            }
        }
    }

    char m_separator;
    CsvTable m_table;
    MarkUse m_point;
    MarkUse m_comma;
};

std::string_view without_unit(std::string_view header) {
    return header.ends_with(')') || header.ends_with(']') ? trimmed(header.substr(0, header.find_first_of("([")))
                                                          : header;
}

// How closely a header spells a name, best first.
enum class Match { Exact, ButForUnit, ButForCase, None };

Match match(std::string_view header, std::string_view name) {
    if (header == name) {
        return Match::Exact;
    }
    const std::string_view bare = without_unit(header);
    if (bare == name) {
        return Match::ButForUnit;
    }
    return equal_but_for_case(bare, name) || equal_but_for_case(header, name) ? Match::ButForCase : Match::None;
}

// The columns that spell `name` most closely, leaving out those that spell a rival at least as well.
std::vector<std::size_t> closest_columns(const CsvTable& table, std::string_view name,
                                         const std::vector<std::string>& rivals) {
    std::vector<std::size_t> columns;
    Match best = Match::ButForCase;
    for (std::size_t column = 0; column < table.headers.size(); ++column) {
        const std::string& header = table.headers[column];
        const Match found = match(header, name);
        const auto claims = [&](const std::string& rival) { return rival != name && match(header, rival) <= found; };
        if (found > best || std::ranges::any_of(rivals, claims)) {
            continue;
        }
        if (found < best) {
            columns.clear();
            best = found;
        }
        columns.push_back(column);
    }
    return columns;
}

} // namespace

CsvTable parse_csv(std::string_view text, const std::string& file) {
    text.remove_prefix(start_of_text(text));
    if (text.find('\0') != std::string_view::npos) {
        throw InputError("This is not a text file in UTF-8. Save it as CSV.", {file});
    }
    const CsvLayout layout = find_layout(text, file);
    TableBuilder builder(layout, file);
    for_each_record(text, layout.separator, [&](const CsvRecord& record) {
        if (record.line > layout.header_line) {
            builder.add(record);
        }
        return true;
    });
    return std::move(builder).finish();
}

const std::vector<double>* find_column(const CsvTable& table, std::string_view name,
                                       const std::vector<std::string>& rivals) {
    const std::vector<std::size_t> columns = closest_columns(table, name, rivals);
    if (columns.empty()) {
        return nullptr;
    }
    if (columns.size() > 1) {
        throw InputError(fmt::format("Both column {} ('{}') and column {} ('{}') could be '{}'. Rename one.",
                                     columns[0] + 1, excerpt(table.headers[columns[0]]), columns[1] + 1,
                                     excerpt(table.headers[columns[1]]), name),
                         {table.file});
    }
    if (const CsvFault& fault = table.faults[columns.front()]; fault.line > 0) {
        throw InputError(fault.reason, {table.file, fault.line});
    }
    return &table.columns[columns.front()];
}

std::string csv_cell(std::string_view text) {
    // A spreadsheet keeps as text whatever starts with a space, and readers of tables trim it.
    const bool is_formula = text.find_first_of("=+-@\t\r") == 0;
    if (!is_formula && text.find_first_of(",;\"\n\r") == std::string_view::npos) {
        return std::string(text);
    }
    std::string cell = is_formula ? "\" " : "\"";
    for (const char c : text) {
        cell.append(c == '"' ? 2 : 1, c);
    }
    return cell + '"';
}

std::string to_csv(const std::vector<std::string>& headers, const std::vector<std::vector<double>>& columns,
                   std::string_view gap) {
    std::vector<std::string> cells;
    std::ranges::transform(headers, std::back_inserter(cells), csv_cell);
    std::string text = fmt::format("{}\n", fmt::join(cells, ","));
    for (std::size_t row = 0; !columns.empty() && row < columns.front().size(); ++row) {
        for (const std::vector<double>& column : columns) {
            if (std::isnan(column[row])) {
                text += gap;
            } else {
                fmt::format_to(std::back_inserter(text), "{}", column[row]);
            }
            text += ',';
        }
        text.back() = '\n';
    }
    return text;
}

} // namespace pinnate
