#include "archive/timestamp_spelling.hpp"

#include <algorithm>
#include <span>

namespace pinnate {
namespace {

constexpr std::array<std::string_view, 12> month_names{"january",   "february", "march",    "april",
                                                       "may",       "june",     "july",     "august",
                                                       "september", "october",  "november", "december"};
constexpr std::array<std::string_view, 7> weekday_names{"monday", "tuesday",  "wednesday", "thursday",
                                                        "friday", "saturday", "sunday"};

char in_lower_case(char c) {
    return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

class TimestampScanner {
public:
    explicit TimestampScanner(std::string_view text) : m_rest(text) {}

    std::optional<TimestampSpelling> scan() {
        if (name_among(weekday_names)) {
            skip(", ");
        }
        TimestampSpelling found;
        if (!is_at_clock()) {
            found.date = date();
            if (!found.date || m_rest.empty()) {
                return found.date ? std::optional(found) : std::nullopt;
            }
            if (!accept("t") && !skip(", _-")) {
                return {};
            }
        }
        found.clock = clock();
        if (!found.clock) {
            return {};
        }
        skip(" ");
        found.offset = offset();
        found.clock->is_time_of_day |= found.offset.has_value();
        return m_rest.empty() ? std::optional(found) : std::nullopt;
    }

private:
    struct Digits {
        int value = 0;
        std::size_t count = 0;
    };

    [[nodiscard]] std::size_t digits_ahead() const {
        return std::min(m_rest.find_first_not_of("0123456789"), m_rest.size());
    }

    [[nodiscard]] bool is_at_clock() const { return m_rest.substr(digits_ahead()).starts_with(':'); }

    Digits digits(std::size_t most = 9) {
        Digits found{.count = std::min(digits_ahead(), most)};
        for (const char c : m_rest.substr(0, found.count)) {
            found.value = 10 * found.value + (c - '0');
        }
        m_rest.remove_prefix(found.count);
        return found;
    }

    bool accept(std::string_view word) {
        const bool is_next = std::ranges::equal(m_rest.substr(0, word.size()), word, {}, in_lower_case);
        m_rest.remove_prefix(is_next ? word.size() : 0);
        return is_next;
    }

    bool skip(std::string_view characters) {
        const std::size_t count = std::min(m_rest.find_first_not_of(characters), m_rest.size());
        m_rest.remove_prefix(count);
        return count > 0;
    }

    // Counting from 1. Three letters will do.
    std::optional<int> name_among(std::span<const std::string_view> names) {
        for (int index = 0; digits_ahead() == 0 && index < std::ssize(names); ++index) {
            if (accept(names[index]) || accept(names[index].substr(0, 3))) {
                return index + 1;
            }
        }
        return {};
    }

    std::optional<TimestampSpelling::Date> date() {
        TimestampSpelling::Date found;
        std::array<std::string_view, 2> marks;
        std::size_t last_digits = 0;
        for (int part = 0; part < 3; ++part) {
            if (const std::string_view before = m_rest; part > 0) {
                skip("-/., ");
                marks.at(part - 1) = before.substr(0, before.size() - m_rest.size());
            }
            if (const std::optional<int> month =
                    found.named_month < 0 && part < 2 ? name_among(month_names) : std::nullopt) {
                found.parts.at(part) = *month;
                found.named_month = part;
                continue;
            }
            const Digits number = digits();
            const bool is_year = number.count == 4 && part != 1 && found.long_year < 0;
            if (!is_year && (number.count == 0 || number.count > 2)) {
                return {};
            }
            found.parts.at(part) = number.value;
            found.long_year = is_year ? part : found.long_year;
            last_digits = number.count;
        }
        const bool is_parted = marks[0] == marks[1] && (marks[0] == "-" || marks[0] == "/" || marks[0] == ".");
        const bool has_year = found.long_year >= 0 || last_digits == 2;
        return (is_parted || found.named_month >= 0) && has_year ? std::optional(found) : std::nullopt;
    }

    std::optional<TimestampSpelling::Clock> clock() {
        constexpr int sixty = 60;
        constexpr int half_day = 12;
        const Digits hours = digits(6);
        const Digits minutes = accept(":") ? digits() : Digits();
        TimestampSpelling::Clock found{.has_two_parts = !accept(":")};
        const Digits seconds = found.has_two_parts ? Digits{0, 2} : digits();
        if (hours.count == 0 || minutes.count != 2 || seconds.count != 2) {
            return {};
        }
        // Some instruments put a third colon before the milliseconds.
        const bool has_milliseconds = !found.has_two_parts && m_rest.size() == 4 && accept(":");
        found.has_fraction = has_milliseconds || accept(".") || accept(",");
        const double fraction = found.has_fraction ? decimals() : 0;
        skip(" ");
        accept("\u202f");
        const bool is_morning = accept("am") || accept("a.m.");
        const bool is_afternoon = !is_morning && (accept("pm") || accept("p.m."));
        found.is_time_of_day = is_morning || is_afternoon;
        found.is_valid =
            minutes.value < sixty && seconds.value <= sixty && (!found.is_time_of_day || hours.value <= half_day);
        const int hour = found.is_time_of_day ? hours.value % half_day + (is_afternoon ? half_day : 0) : hours.value;
        found.seconds =
            (hour * 60.0 + minutes.value) * sixty + seconds.value + (found.has_two_parts ? sixty : 1) * fraction;
        return found;
    }

    double decimals() {
        const Digits found = digits();
        skip("0123456789");
        double unit = 1;
        for (std::size_t place = 0; place < found.count; ++place) {
            unit *= 10;
        }
        return found.value / unit;
    }

    std::optional<double> offset() {
        const bool is_named = accept("z") || accept("utc") || accept("gmt");
        const bool is_behind = m_rest.starts_with('-');
        if (m_rest.size() < 2 || !(accept("+") || accept("-"))) {
            return is_named ? std::optional(0.0) : std::nullopt;
        }
        const int hours = digits(2).value;
        accept(":");
        return (is_behind ? -60.0 : 60.0) * (60 * hours + digits(2).value);
    }

    std::string_view m_rest;
};

} // namespace

std::optional<TimestampSpelling> spell_timestamp(std::string_view text) {
    return TimestampScanner(text).scan();
}

} // namespace pinnate
