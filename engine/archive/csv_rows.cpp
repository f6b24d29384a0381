#include "archive/csv_rows.hpp"

#include "archive/csv_doubts.hpp"
#include "archive/csv_records.hpp"
#include "archive/timestamps.hpp"

#include <pinnate/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace pinnate {
namespace {

constexpr std::size_t row_limit = 5'000'000;
constexpr std::size_t cell_limit = 100'000'000;
constexpr std::size_t longest_footer = 30; // lines
constexpr double thousand = 1000;

// What the file shows about one decimal mark. 1,234 is a decimal only if other numbers leave no doubt.
struct MarkUse {
    bool certain = false;
    bool groups = false;                    // somewhere, beyond doubt
    std::vector<CsvFault> doubts;           // per column
    std::vector<std::vector<bool>> doubted; // per column, then per row up to the last such
};

// What one column shows of how its numbers were formatted.
struct Formatting {
    bool has_whole_number = false;
    bool pads_with_zero = false; // as in 1.500
    bool has_words = false;
    bool has_plain = false;     // a number with one reading
    bool has_ungrouped = false; // as 1500 is
    bool has_value = false;     // anything but a gap
    std::size_t errors = 0;     // a spreadsheet's, such as #DIV/0!
};

// A row labelled "Total" or "Mean".
struct Summary {
    std::size_t row = 0;
    std::string label;
};

class TableBuilder {
public:
    TableBuilder(const CsvLayout& layout, const std::string& file) : m_separator(layout.separator) {
        const std::size_t width = layout.headers.size();
        m_table.file = file;
        m_table.headers = layout.headers;
        m_table.columns.resize(width);
        m_table.faults.resize(width);
        m_table.units = layout.units;
        m_table.units.resize(width);
        m_table.has_spelt_numbers.resize(width);
        m_formatting.resize(width);
        m_table.times.resize(width);
        m_table.remarks.resize(width);
        for (MarkUse* use : {&m_point, &m_comma}) {
            use->doubts.resize(width);
            use->doubted.resize(width);
        }
    }

    void add(const CsvRecord& record) {
        if (is_comment(record)) {
            return;
        }
        if (m_footer.size() < longest_footer && (is_remark(record) || is_labelled_footer(record))) {
            m_footer.push_back(record);
            return;
        }
        for (const CsvRecord& earlier : std::exchange(m_footer, {})) {
            add_row(earlier);
        }
        add_row(record);
    }

    CsvTable finish() && {
        m_table.footer_line = m_footer.empty() ? 0 : m_footer.front().line;
        for (std::size_t column = 0; column < m_formatting.size(); ++column) {
            regroup(column, ',', m_comma, m_point);
            regroup(column, '.', m_point, m_comma);
            if (const std::size_t errors = m_formatting[column].errors; errors > 0) {
                remark(column, fmt::format("a spreadsheet's error cells are taken as gaps, {} in all", errors));
            }
        }
        if (!m_comma.certain || m_point.certain) {
            raise_doubts(m_comma);
        }
        if (!m_comma.certain) {
            settle_points();
        }
        raise_doubts(m_point);
        doubt_summary();
        return std::move(m_table);
    }

private:
    // Such as "End of data", if no row follows.
    [[nodiscard]] bool is_remark(const CsvRecord& record) const {
        const auto has_digit = [](const std::string& cell) {
            return cell.find_first_of("0123456789") != std::string::npos;
        };
        // In a column of labels, "B," is a row that lacks its numbers.
        const bool may_be_label = m_table.faults.front().line > 0 && record.cells.size() == m_table.columns.size();
        return m_table.columns.size() > 1 && !may_be_label && !record.misquoted && record.last_line == record.line &&
               (record.width() == 1 || (m_separator == ' ' && record.width() != m_table.columns.size())) &&
               std::ranges::none_of(record.cells, has_digit);
    }

    // Such as "Samples: 60" or "Mean,3.2", where the rows above start with numbers or times.
    [[nodiscard]] bool is_labelled_footer(const CsvRecord& record) const {
        constexpr std::size_t fewest_rows = 2;
        // A sheet's table need not start in its first column.
        const auto first = static_cast<std::size_t>(std::ranges::find(m_formatting, true, &Formatting::has_value) -
                                                    m_formatting.begin());
        if (first + 1 >= m_table.columns.size() || m_table.lines.size() < fewest_rows || record.misquoted ||
            record.last_line > record.line || (m_table.faults[first].line > 0 && m_table.times[first].empty())) {
            return false;
        }
        const std::span<const std::string> leading =
            std::span(record.cells).first(std::min(first + 1, record.cells.size()));
        const auto found = std::ranges::find_if_not(leading, &std::string::empty);
        const std::string label = found != leading.end() ? *found : "";
        if (read_cell(label).kind != CsvCell::Kind::Text || resembles_number(label) ||
            label.find_first_of("0123456789") == 0 || is_timestamp(label)) {
            return false;
        }
        return !m_footer.empty() || record.width() != m_table.columns.size() || label.ends_with(':') ||
               labels_summary(label) || labels_statistic(label) || std::ranges::any_of(record.cells, is_timestamp);
    }

    void remark(std::size_t column, const std::string& text) {
        m_table.remarks[column] += (m_table.remarks[column].empty() ? "" : ", and ") + text;
    }

    // 1,234 is a thousand and more where only the other mark is seen to part decimals, and the column bears that out.
    void regroup(std::size_t column, char mark, MarkUse& use, const MarkUse& other) {
        const Formatting& seen = m_formatting[column];
        const bool is_borne_out = (use.groups || seen.has_plain) && (m_separator != ',' || mark == ',');
        if (use.doubts[column].line == 0 || use.certain || !other.certain || seen.has_ungrouped || !is_borne_out) {
            return;
        }
        for (std::size_t row = 0; row < use.doubted[column].size(); ++row) {
            double& value = m_table.columns[column][row];
            value = use.doubted[column][row] ? std::round(thousand * value) : value;
        }
        use.doubts[column] = {};
        remark(column, fmt::format("'{}' is taken to group thousands", mark));
    }

    // A column is one of times if its first value is one.
    void keep_time(const std::string& text, const CsvCell& cell, std::size_t column) {
        std::string& times = m_table.times[column];
        const bool is_gap = cell.kind == CsvCell::Kind::Gap;
        const bool is_first = !is_gap && !std::exchange(m_formatting[column].has_value, true);
        if (is_first ? cell.kind != CsvCell::Kind::Text || !is_timestamp(text) : times.empty()) {
            return;
        }
        times.append(is_first ? m_table.lines.size() - 1 : 0, '\n');
        times.append(is_gap ? "" : text.substr(0, text.find_first_of("\r\n"))).push_back('\n');
    }

    void add_row(const CsvRecord& record) {
        require_row(record);
        m_table.lines.push_back(record.line);
        for (std::size_t column = 0; column < m_table.columns.size(); ++column) {
            m_table.columns[column].push_back(value(record, column));
        }
    }

    // Semicolons and tabs are what spreadsheets write where 1.500 means 1500. Other separators go with decimal points,
    // unless a column is formatted in a way that decimals are not: 500 beside 1.500.
    void settle_points() {
        const bool may_group = m_separator == ';' || m_separator == '\t';
        for (std::size_t column = 0; column < m_formatting.size(); ++column) {
            const Formatting& seen = m_formatting[column];
            const bool is_odd = seen.pads_with_zero && (seen.has_whole_number || m_formatting.size() == 1);
            if (m_point.certain || !(may_group || is_odd)) {
                m_point.doubts[column] = {};
            }
        }
    }

    // Where half of the rows have such a label, as with total and static pressures, it is a kind of row.
    void doubt_summary() {
        constexpr std::size_t fewest_summed = 2;
        if (!m_summary || m_summary->row < fewest_summed || 2 * m_summaries > m_table.lines.size()) {
            return;
        }
        for (std::size_t column = 0; column < m_table.faults.size(); ++column) {
            if (m_table.faults[column].line == 0 && !std::isnan(m_table.columns[column][m_summary->row])) {
                m_table.faults[column] = {m_table.lines[m_summary->row],
                                          fmt::format("This row is labelled '{}', so it probably sums up the others. "
                                                      "Remove it, or relabel it if it is a row like them.",
                                                      m_summary->label),
                                          true};
            }
        }
    }

    void read_text(const std::string& text, int line, std::size_t column) {
        if (CsvFault& fault = m_table.faults[column]; fault.line == 0) {
            fault = {line, fmt::format("Expected a plain, finite number in the column '{}', but found '{}'. {}",
                                       excerpt(m_table.headers[column]), excerpt(text), advice_on_text(text))};
        }
        bool& has_words = m_formatting[column].has_words;
        has_words = has_words || !resembles_number(text);
        m_table.has_spelt_numbers[column] = !has_words;
        if (labels_summary(text)) {
            m_summary = m_summary ? m_summary : Summary{m_table.lines.size() - 1, text};
            ++m_summaries;
        }
    }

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
            keep_time("", {.kind = CsvCell::Kind::Gap}, column);
            return std::nan("");
        }
        const std::string& text = record.cells[column];
        const CsvCell cell = read_cell(text);
        keep_time(text, cell, column);
        m_formatting[column].has_plain |= cell.kind == CsvCell::Kind::Number && !cell.may_be_grouped;
        m_formatting[column].errors += cell.is_error ? 1 : 0;
        m_formatting[column].has_ungrouped |= std::abs(cell.value) >= thousand && !cell.is_grouped;
        (cell.mark == ',' ? m_point : m_comma).groups |= cell.is_grouped;
        if (cell.kind == CsvCell::Kind::Text) {
            read_text(text, record.line, column);
        } else if (cell.kind == CsvCell::Kind::Number && cell.mark == 0) {
            m_formatting[column].has_whole_number = true;
        } else if (cell.mark != 0) {
            m_formatting[column].pads_with_zero |= cell.may_be_grouped && text.ends_with('0');
            MarkUse& use = cell.mark == ',' ? m_comma : m_point;
            use.certain = use.certain || !cell.may_be_grouped;
            if (cell.may_be_grouped) {
                use.doubted[column].resize(m_table.lines.size());
                use.doubted[column].back() = true;
            }
            if (cell.may_be_grouped && use.doubts[column].line == 0) {
                use.doubts[column] = {record.line,
                                      fmt::format("In '{}', '{}' may mark either decimals or thousands. Write all "
                                                  "numbers with decimal points, and do not group digits. For a "
                                                  "decimal, add a zero: {}0.",
                                                  text, cell.mark, text),
                                      true};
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
    std::vector<Formatting> m_formatting;
    std::optional<Summary> m_summary; // the first
    std::size_t m_summaries = 0;
    std::vector<CsvRecord> m_footer; // unless a row follows
};

} // namespace

CsvTable read_csv_rows(std::string_view text, const CsvLayout& layout, const std::string& file) {
    TableBuilder builder(layout, file);
    for_each_record(text, layout.separator, [&](const CsvRecord& record) {
        if (record.line > layout.header_line) {
            builder.add(record);
        }
        return true;
    });
    return std::move(builder).finish();
}

} // namespace pinnate
