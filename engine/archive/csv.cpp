#include "archive/csv.hpp"

#include "archive/csv_layout.hpp"
#include "archive/csv_records.hpp"
#include "archive/csv_rows.hpp"
#include "archive/text.hpp"
#include "archive/workbook.hpp"

#include <pinnate/data.hpp>
#include <pinnate/error.hpp>
#include <pinnate/importing.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

namespace pinnate {
namespace {

constexpr std::string_view abridgement = "# Columns that were not in use are left out.\n";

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

std::string text_row(const std::vector<std::string>& texts) {
    std::vector<std::string> cells;
    std::ranges::transform(texts, std::back_inserter(cells), csv_cell);
    return fmt::format("{}\n", fmt::join(cells, ","));
}

void append_number(std::string& text, double value, std::string_view gap) {
    if (std::isnan(value)) {
        text += gap;
    } else {
        fmt::format_to(std::back_inserter(text), "{}", value);
    }
    text += ',';
}

std::string quoted_names(const std::vector<std::string>& names) {
    return fmt::format("'{:.300}'", fmt::to_string(fmt::join(names, "', '")));
}

const Sheet& choose_sheet(const std::vector<Sheet>& sheets, std::string_view text, const std::string& file,
                          std::string wanted) {
    if (wanted.empty()) {
        const std::vector<std::string> tables = table_sheets(text);
        if (tables.size() > 1) {
            throw InputError(
                fmt::format("Several sheets hold tables: {}. In a problem, choose one beside 'file', as in "
                            "sheet = \"{}\". Elsewhere, save it by itself.",
                            quoted_names(tables), excerpt(tables.front())),
                {file});
        }
        wanted = tables.empty() ? sheets.front().name : tables.front();
    }
    const auto found = std::ranges::find(sheets, wanted, &Sheet::name);
    if (found == sheets.end()) {
        std::vector<std::string> names;
        std::ranges::transform(sheets, std::back_inserter(names), &Sheet::name);
        throw InputError(sheets.empty()
                             ? "This is no workbook, so it has no sheets."
                             : fmt::format("There is no visible sheet '{}', only {}.", wanted, quoted_names(names)),
                         {file});
    }
    return *found;
}

// "P" for "P.1" and "P...3".
std::string_view without_count(std::string_view header) {
    const std::string_view stem = header.substr(0, header.find_last_not_of("0123456789") + 1);
    const std::size_t points = stem.ends_with("...") ? 3 : stem.ends_with('.') ? 1 : 0;
    return stem.size() < header.size() && points > 0 ? stem.substr(0, stem.size() - points) : header;
}

} // namespace

std::vector<std::string> table_sheets(std::string_view text) {
    std::vector<std::string> names;
    for (const Sheet& sheet : sheets_in(text)) {
        try {
            find_layout(sheet.rows, "", {});
            names.push_back(sheet.name);
        } catch (const InputError&) {
            continue; // it is empty, or holds remarks
        }
    }
    return names;
}

CsvTable parse_csv(std::string_view text, const std::string& file, const std::vector<std::string>& names,
                   const std::string& sheet) {
    text.remove_prefix(start_of_text(text));
    if (text.find('\0') != std::string_view::npos) {
        throw InputError("This is not a text file in UTF-8. Save it as CSV.", {file});
    }
    const std::vector<Sheet> sheets = sheets_in(text);
    const Sheet chosen = sheets.empty() && sheet.empty() ? Sheet{"", text} : choose_sheet(sheets, text, file, sheet);
    CsvTable table = read_csv_rows(chosen.rows, find_layout(chosen.rows, file, names), file);
    table.is_abridged = chosen.rows.ends_with(abridgement);
    table.sheet = chosen.name;
    return table;
}

std::string_view brackets_of(std::string_view header) {
    const std::size_t open = header.find_first_of("([");
    return without_unit(header) == header || open == std::string_view::npos
               ? std::string_view()
               : trimmed(header.substr(open + 1, header.size() - open - 2));
}

std::string unit_in_file(const CsvTable& table, std::size_t column) {
    const std::string_view brackets = brackets_of(without_count(table.headers[column]));
    const bool is_unit = brackets.find('=') == std::string_view::npos && brackets != "-";
    return table.units[column].empty() && is_unit ? std::string(brackets) : table.units[column];
}

std::vector<std::size_t> replicates_of(const CsvTable& table, std::size_t column) {
    std::vector<std::size_t> found;
    const std::string& header = table.headers[column];
    for (std::size_t other = column + 1; other < table.headers.size(); ++other) {
        if ((table.headers[other] == header || without_count(table.headers[other]) == header) &&
            table.units[other] == table.units[column]) {
            found.push_back(other);
        }
    }
    return found;
}

std::optional<std::size_t> find_header(const CsvTable& table, std::string_view name,
                                       const std::vector<std::string>& rivals, bool may_repeat) {
    std::vector<std::size_t> columns = closest_columns(table, name, rivals);
    if (columns.empty()) {
        return {};
    }
    if (may_repeat) {
        const std::vector<std::size_t> replicates = replicates_of(table, columns.front());
        std::erase_if(columns, [&](std::size_t column) { return std::ranges::binary_search(replicates, column); });
    }
    if (columns.size() > 1) {
        throw InputError(fmt::format("Both column {} ('{}') and column {} ('{}') could be '{}'. Rename one.",
                                     columns[0] + 1, excerpt(table.headers[columns[0]]), columns[1] + 1,
                                     excerpt(table.headers[columns[1]]), name),
                         {table.file});
    }
    return columns.front();
}

const std::vector<double>* find_column(const CsvTable& table, std::string_view name,
                                       const std::vector<std::string>& rivals) {
    const std::optional<std::size_t> column = find_header(table, name, rivals);
    if (!column) {
        return nullptr;
    }
    if (const CsvFault& fault = table.faults[*column]; fault.line > 0) {
        throw InputError(fault.reason, {table.file, fault.line});
    }
    return &table.columns[*column];
}

std::string abridged(const CsvTable& table, std::span<const std::size_t> columns) {
    std::vector<std::string> headers;
    std::vector<std::string> units;
    std::vector<std::vector<std::string_view>> times;
    for (const std::size_t column : columns) {
        headers.push_back(table.headers[column]);
        units.push_back(table.units[column].empty() ? "" : "[" + table.units[column] + "]");
        times.push_back(cells_of_times(table, column));
    }
    // The reader takes one such mark off a header, as that of a comment.
    if (!headers.empty() && headers.front().find_first_of("#%") == 0) {
        headers.front().insert(0, "#");
    }
    const bool has_units = std::ranges::count(units, "") < std::ssize(units);
    std::string text = text_row(headers) + (has_units ? text_row(units) : "");
    int line = has_units ? 3 : 2;
    for (std::size_t row = 0; row < table.lines.size(); ++row, ++line) {
        for (; line < table.lines[row]; ++line) {
            text += '\n';
        }
        for (std::size_t index = 0; index < columns.size(); ++index) {
            if (times[index].empty()) {
                append_number(text, table.columns[columns[index]][row], "");
            } else {
                text += csv_cell(times[index][row]) + ',';
            }
        }
        text.back() = '\n';
    }
    return text += abridgement;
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
    std::string text = text_row(headers);
    for (std::size_t row = 0; !columns.empty() && row < columns.front().size(); ++row) {
        for (const std::vector<double>& column : columns) {
            append_number(text, column[row], gap);
        }
        text.back() = '\n';
    }
    return text;
}

} // namespace pinnate
