#include "archive/csv_records.hpp"

#include <pinnate/data.hpp>

#include <csv.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>

namespace pinnate {
namespace {

// libcsv knows no line numbers, so it is fed a line at a time.
class RecordParser {
public:
    explicit RecordParser(char separator) : m_separator(separator) { start(); }
    ~RecordParser() { csv_free(&m_parser); }
    RecordParser(const RecordParser&) = delete;
    RecordParser& operator=(const RecordParser&) = delete;

    // The record that this line ends, or null.
    const CsvRecord* feed(std::string_view line, int number) {
        if (m_ended) {
            m_record.line = number;
            m_record.cells.clear();
            m_record.misquoted = m_ended = false;
        }
        m_record.last_line = number;
        m_line.assign(m_separator == ' ' ? trimmed(line) : line).push_back('\n');
        if (m_separator == ' ') {
            std::ranges::replace(m_line, '\t', ' ');
        }
        if (csv_parse(&m_parser, m_line.data(), m_line.size(), end_cell, end_record, this) != m_line.size()) {
            csv_free(&m_parser);
            start();
            m_record.misquoted = m_ended = true;
        }
        return m_ended && (m_record.misquoted || m_record.width() > 0) ? &m_record : nullptr;
    }

    // The record whose quote is still open, or null.
    const CsvRecord* finish() {
        m_record.misquoted = true;
        return m_ended ? nullptr : &m_record;
    }

private:
    void start() {
        csv_init(&m_parser, CSV_STRICT | CSV_REPALL_NL);
        csv_set_delim(&m_parser, m_separator);
        csv_set_blk_size(&m_parser, 65536); // its buffer grows by this much at a time
    }

    static void end_cell(void* text, std::size_t size, void* parser) {
        auto& self = *static_cast<RecordParser*>(parser);
        if (size > 0 || self.m_separator != ' ') {
            self.m_record.cells.emplace_back(trimmed({static_cast<const char*>(text), size}));
        }
    }

    static void end_record(int /*terminator*/, void* parser) { static_cast<RecordParser*>(parser)->m_ended = true; }

    csv_parser m_parser{};
    char m_separator;
    std::string m_line;
    CsvRecord m_record;
    bool m_ended = true;
};

std::string_view take_line(std::string_view& text) {
    const std::string_view line(text.begin(),
                                std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }));
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
    return line;
}

bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

bool is_gap(std::string_view text) {
    static constexpr std::array words = {"",    "-",    "–",   "—",    "NaN",  "nan",  "NAN", "-nan", "NA",
                                         "N/A", "#N/A", "n/a", "null", "NULL", "None", "\\N", "<NA>"};
    return std::ranges::find(words, text) != words.end();
}

// As Excel spells them in several languages, and LibreOffice.
bool is_spreadsheet_error(std::string_view text) {
    static constexpr std::array words = {"#NV", "#N/D", "#N/B", "#DIV/0", "#GETTING_DATA"};
    const bool is_marked = text.size() > 2 && text.starts_with('#') && (text.ends_with('!') || text.ends_with('?')) &&
                           text.find_first_of(" abcdefghijklmnopqrstuvwxyz") == std::string_view::npos;
    return is_marked || (text.starts_with("Err:5") && text.size() == 7) ||
           std::ranges::find(words, text) != words.end();
}

// A number such as 1,234.5 or 1.234.567, which has no other reading.
std::optional<CsvCell> read_grouped(std::string_view text) {
    const std::size_t first_digit = text.find_first_of("0123456789");
    std::size_t at = text.find_first_of(".,");
    if (at == std::string_view::npos || first_digit >= at || at - first_digit > 3 || text[first_digit] == '0') {
        return {};
    }
    const char group = text[at];
    std::string plain(text.substr(0, at));
    int groups = 0;
    for (; at + 4 <= text.size() && text[at] == group && std::ranges::all_of(text.substr(at + 1, 3), is_digit);
         at += 4) {
        plain += text.substr(at + 1, 3);
        ++groups;
    }
    const char mark = group == ',' ? '.' : ',';
    const std::string_view rest = text.substr(at);
    const bool has_decimals = rest.size() > 1 && rest[0] == mark && std::ranges::all_of(rest.substr(1), is_digit);
    if (groups == 0 || (!has_decimals && (!rest.empty() || groups == 1))) {
        return {};
    }
    const CsvCell cell = read_cell(plain.append(rest));
    return cell.kind == CsvCell::Kind::Number
               ? std::optional(CsvCell{.kind = cell.kind, .value = cell.value, .mark = mark, .is_grouped = true})
               : std::nullopt;
}

// The length of the space or apostrophe that starts `text`, if just three digits follow it, as in 1 500. Otherwise 0.
std::size_t group_mark_in(std::string_view text) {
    for (const std::string_view mark : {" ", "\u00a0", "\u202f", "\u2009", "'"}) {
        if (text.starts_with(mark)) {
            const std::string_view rest = text.substr(mark.size());
            return std::ranges::find_if_not(rest, is_digit) - rest.begin() == 3 ? mark.size() : 0;
        }
    }
    return 0;
}

// In the spelling that from_chars takes.
std::string without_spelling(std::string_view text) {
    constexpr std::string_view minus = "−";
    std::string plain;
    int group = 0; // the digits since the start or the last group mark, or -1 once past the whole part
    for (; !text.empty(); text.remove_prefix(1)) {
        const char c = text.front();
        if (const std::size_t mark = group >= 1 && group <= 3 ? group_mark_in(text) : 0; mark > 0) {
            text.remove_prefix(mark - 1);
            group = 0;
            continue;
        }
        group = group >= 0 && is_digit(c) ? group + 1 : plain.empty() && c != '.' && c != ',' ? 0 : -1;
        if (text.starts_with(minus)) {
            plain += '-';
            text.remove_prefix(minus.size() - 1);
        } else if (c == 'D' || c == 'd') { // Fortran's exponent
            plain += 'e';
        } else {
            plain += c == ',' ? '.' : c;
        }
    }
    return plain.starts_with('+') && !plain.starts_with("+-") ? plain.substr(1) : plain;
}

bool may_be_grouped(std::string_view plain) {
    plain.remove_prefix(plain.starts_with('-') ? 1 : 0);
    return plain.size() >= 5 && plain.size() <= 7 && plain[plain.size() - 4] == '.' && plain.front() != '0' &&
           std::ranges::count_if(plain, is_digit) == std::ssize(plain) - 1;
}

} // namespace

std::size_t CsvRecord::width() const {
    std::size_t count = cells.size();
    while (count > 0 && cells[count - 1].empty()) {
        --count;
    }
    return count;
}

bool CsvRecord::is_marked() const {
    return !cells.empty() && (cells.front().starts_with('#') || cells.front().starts_with('%'));
}

void for_each_record(std::string_view text, char separator, const std::function<bool(const CsvRecord&)>& visit) {
    RecordParser parser(separator);
    for (int line = 1; !text.empty(); ++line) {
        if (const CsvRecord* record = parser.feed(take_line(text), line); record && !visit(*record)) {
            return;
        }
    }
    if (const CsvRecord* record = parser.finish()) {
        visit(*record);
    }
}

CsvCell read_cell(std::string_view text) {
    CsvCell cell{.kind = CsvCell::Kind::Number};
    const auto reads = [&](std::string_view plain) {
        const char* start = plain.data();
        const auto [stop, error] = std::from_chars(start, start + plain.size(), cell.value);
        cell.may_be_grouped = may_be_grouped(plain);
        return error == std::errc() && stop == start + plain.size() && std::isfinite(cell.value);
    };
    // Most numbers need no respelling.
    if (!reads(text) && (!reads(without_spelling(text)) || text.ends_with(','))) {
        const bool is_error = is_spreadsheet_error(text);
        return read_grouped(text).value_or(
            CsvCell{.kind = is_error || is_gap(text) ? CsvCell::Kind::Gap : CsvCell::Kind::Text,
                    .value = std::nan(""),
                    .is_error = is_error});
    }
    if (const auto mark = std::ranges::find_if(text, [](char c) { return c == '.' || c == ','; }); mark != text.end()) {
        cell.mark = *mark;
    }
    return cell;
}

std::string excerpt(std::string_view text) {
    std::size_t size = std::min<std::size_t>(text.size(), 40);
    while (size > 0 && size < text.size() && (text[size] & 0xc0) == 0x80) { // never within a character
        --size;
    }
    return std::string(text.substr(0, size)) + (size < text.size() ? "..." : "");
}

std::vector<std::string_view> cells_of_times(const CsvTable& table, std::size_t column) {
    std::vector<std::string_view> cells;
    for (std::string_view rest = table.times[column]; !rest.empty();) {
        cells.push_back(take_line(rest));
    }
    return cells;
}

} // namespace pinnate
