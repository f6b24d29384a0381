#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace pinnate {

// A date, a time or both, taken apart but not yet given a meaning.
struct TimestampSpelling {
    struct Date {
        std::array<int, 3> parts{}; // as they stand
        int long_year = -1;         // which of them has four digits
        int named_month = -1;
    };

    struct Clock {
        double seconds = 0;
        bool has_two_parts = false; // which are taken as hours and minutes here
        bool has_fraction = false;
        bool is_time_of_day = false; // by its AM, PM or zone
        bool is_valid = true;
    };

    std::optional<Date> date;
    std::optional<Clock> clock;
    std::optional<double> offset; // from UTC, in seconds
};

std::optional<TimestampSpelling> spell_timestamp(std::string_view text);

} // namespace pinnate
