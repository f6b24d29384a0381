#include "archive/csv_doubts.hpp"

#include "archive/csv_layout.hpp"
#include "archive/text.hpp"

#include <pinnate/importing.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>

namespace pinnate {
namespace {

constexpr const char* digits = "0123456789";
constexpr double overload = 1e30; // from here on: netCDF's fill value, SCPI's 9.9e37 and the largest float

bool is_date_or_time(std::string_view text) {
    const auto twice = [&](char mark) { return std::ranges::count(text, mark) >= 2; };
    return text.find_first_of(digits) == 0 &&
           (text.find(':') != std::string_view::npos || twice('-') || twice('/') ||
            (twice('.') && text.find('.', text.find('.') + 1) - text.find('.') <= 3));
}

bool has_unit_of_time(const CsvTable& table, std::size_t column) {
    const std::string& header = table.headers[column];
    return std::ranges::any_of(std::array{"ms", "s", "sec", "min", "h", "hr", "d", "days"}, [&](const char* unit) {
        return table.units[column] == unit || header.ends_with(fmt::format("({})", unit)) ||
               header.ends_with(fmt::format("[{}]", unit));
    });
}

bool is_missing_code(double value) {
    // Runs of nines, Campbell's 6999 and 7999, and the ends of 16-bit and 32-bit integers.
    static constexpr std::array sizes{999.0,   999.9,   999.99,   999.999,  6999.0,    7999.0,       8888.0,
                                      9999.0,  9999.9,  9999.99,  9999.999, 32767.0,   32768.0,      65535.0,
                                      99999.0, 99999.9, 99999.99, 999999.0, 9999999.0, 2147483647.0, 2147483648.0};
    static constexpr std::array negatives{-888.0, -127.0, -99.999, -99.99, -99.9, -99.0};
    const double size = std::abs(value);
    return size >= -negatives.back() && (size >= overload || std::ranges::binary_search(sizes, size) ||
                                         std::ranges::binary_search(negatives, value));
}

} // namespace

bool resembles_number(std::string_view text) {
    const bool is_formula =
        text.find_first_of("/*^") != std::string_view::npos && text.find_first_of(" #") == std::string::npos;
    const std::size_t first_digit = text.find_first_of(digits);
    return first_digit != std::string_view::npos && !is_date_or_time(text) &&
           (is_formula || first_digit == text.find_first_not_of("+-−=.,($€£<>~ "));
}

std::string advice_on_text(std::string_view text) {
    if (is_date_or_time(text)) {
        return "Dates and times are read only in a column of their own, as a coordinate in [data] or a table's "
               "argument. Elsewhere, give the time since the start as a number.";
    }
    if (text == uncalculated_formula) {
        return "Open the workbook in a spreadsheet program and save it, so that it holds its formulas' values.";
    }
    return resembles_number(text)
               ? "Write it as a decimal, with no unit and no grouped digits."
               : "For a gap, leave the cell empty. Put units in brackets, and '#' before a line of remarks.";
}

bool labels_summary(std::string_view text) {
    static constexpr std::array<std::string_view, 19> words{
        "total",  "totals", "grand total", "subtotal", "sum",     "summe", "gesamt", "ergebnis",   "somme",  "totale",
        "totaal", "suma",   "Σ",           "mean",     "average", "avg",   "median", "mittelwert", "moyenne"};
    text.remove_suffix(text.ends_with(':') ? 1 : 0);
    return std::ranges::any_of(
        words, [&](std::string_view word) { return word.size() == text.size() && equal_but_for_case(word, text); });
}

bool labels_statistic(std::string_view text) {
    static constexpr std::array<std::string_view, 10> words{"min",     "max", "minimum", "maximum", "count",
                                                            "samples", "std", "stdev",   "std dev", "sd"};
    return std::ranges::any_of(words, [&](std::string_view word) { return equal_but_for_case(word, text); });
}

std::optional<std::size_t> find_missing_code(std::span<const double> column, bool negative_only) {
    const auto is_suspect = [&](double value) { return (value < 0 || !negative_only) && is_missing_code(value); };
    if (std::ranges::none_of(column, is_suspect)) {
        return {};
    }
    std::vector<double> others;
    std::ranges::copy_if(column, std::back_inserter(others),
                         [&](double value) { return !std::isnan(value) && !is_suspect(value); });
    if (others.empty()) {
        return {};
    }
    std::ranges::sort(others);
    double widest_step = 0;
    for (std::size_t i = 1; i < others.size(); ++i) {
        widest_step = std::max(widest_step, others[i] - others[i - 1]);
    }
    // Values that grow without a break, such as a density of electrons, may truly be as large as an overload.
    constexpr double break_factor = 100;
    const double largest = std::max(-others.front(), others.back());
    const auto stands_apart = [&](double value) {
        const double distance = std::abs(value - std::clamp(value, others.front(), others.back()));
        if (std::abs(value) >= overload) {
            return largest < overload / break_factor;
        }
        return (value < 0 && others.front() >= 0) || distance > std::max(2 * widest_step, std::abs(value) / 2);
    };
    const auto found =
        std::ranges::find_if(column, [&](double each) { return is_suspect(each) && stands_apart(each); });
    return found != column.end() ? std::optional<std::size_t>(found - column.begin()) : std::nullopt;
}

std::optional<std::string> note_on_unit(const CsvTable& table, std::size_t column, std::string_view name) {
    const std::string& header = table.headers[column];
    const std::string& unit = table.units[column];
    if (unit_in_file(table, column).empty()) {
        return {};
    }
    return fmt::format("The column '{}' of '{}'{} is read as '{}' as it stands: units are not converted.", header,
                       std::filesystem::path(table.file).filename().string(),
                       unit.empty() ? "" : fmt::format(", in {},", unit), name);
}

std::optional<std::string> doubt_letter_case(const CsvTable& table, std::size_t column, std::string_view name,
                                             const std::set<std::size_t>& claimed) {
    const std::string_view letter = without_unit(table.headers[column]);
    if (letter.size() != 1 || letter == name || !equal_but_for_case(letter, name)) {
        return {};
    }
    if (name == "t" && (has_unit_of_time(table, column) || !table.times[column].empty())) {
        return {};
    }
    // X, Y and Z stand for x, y and z, unless they come last, as a table's values do.
    if (letter.find_first_of("xyzXYZ") == 0 && column + 1 < table.headers.size()) {
        return {};
    }
    for (std::size_t other = 0; other < table.headers.size(); ++other) {
        if (other != column && !claimed.contains(other) && !table.headers[other].empty()) {
            return fmt::format("No column is headed '{}'. '{}' differs from it in case, and may be something else, "
                               "since the file also has '{:.40}'.",
                               name, table.headers[column], table.headers[other]);
        }
    }
    return {};
}

} // namespace pinnate
