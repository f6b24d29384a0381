#include "archive/timestamps.hpp"

#include "archive/csv.hpp"
#include "support/catch.hpp"

#include <algorithm>

using namespace pinnate;

namespace {

struct Log {
    std::string cells; // with a bar between each two
    std::string start;
    std::string order;

    [[nodiscard]] ElapsedTimes read() const {
        std::string text = "t;u\n";
        for (const char c : cells + '|') {
            text += c == '|' ? ";1\n" : std::string(1, c);
        }
        return elapsed_times(parse_csv(text, "log.csv"), 0,
                             start.empty() ? std::nullopt : std::optional(read_moment(start)), time_order_named(order));
    }
};

} // namespace

TEST_CASE("timestamps give the seconds since the start, however they are spelt") {
    const auto [log, seconds] = GENERATE(table<Log, std::vector<double>>({
        {{"2026-03-04 10:00:15|2026-03-04T10:01:00.25"}, {0, 45.25}},
        {{"2026-03-04 10:00:15|2026-03-04 10:01", "2026-03-04 10:00:00"}, {15, 60}},
        {{"2026/03/04 10:00:15|2026/03/05", "10:00:00"}, {15, 50400}},
        {{"2026-03-05 00:00:10|2026-03-05 00:00:20", "23:59:00"}, {70, 80}},
        {{"2024-03-01|2024-02-28"}, {172800, 0}},
        {{"2026-10-25T02:30:00+02:00|2026-10-25T02:30:00+01:00|2026-10-25 02:00:00Z"}, {0, 3600, 5400}},
        {{"2026-03-04 10:00:00+0100|2026-03-04 11:00:00+0100", "2026-03-04T08:00:00Z"}, {3600, 7200}},
        {{"12.03.2026 23:00:00,5|13.03.2026 01:00:00,5"}, {0, 7200}},
        {{"3/12/2026 11:00 PM|3/13/2026 12:30 AM"}, {0, 5400}},
        {{"03/04/2026 10:00:00|03/04/2026 10:00:30:250"}, {0, 30.25}},
        {{"03/04/26 10:00|04/04/26 10:00", "", "day-first"}, {0, 86400}},
        {{"03/04/26 10:00|04/04/26 10:00", "", "month-first"}, {0, 31 * 86400}},
        {{"04-Mar-26 10:00|05-MAR-26 10:00"}, {0, 86400}},
        {{"Wed, March 4, 2026 10:00:00|4 Mar 2026 10:00:01"}, {0, 1}},
        {{"23:58:00|23:59:30|00:01:00"}, {0, 90, 180}},
        {{"00:00:50|00:03:20", "00:00:00"}, {50, 200}},
        {{"00:00:10|00:00:20", "23:59:00"}, {70, 80}},
        {{"0:00:00|23:00:00|25:00:00"}, {0, 82800, 90000}},
        {{"10:05|10:10", "10:00:00"}, {300, 600}},
        {{"00:00|01:30", "", "minutes-first"}, {0, 90}},
        {{"00:00.0|01:30.5"}, {0, 90.5}},
    }));
    CAPTURE(log.cells);
    CHECK(log.read().seconds == seconds);
}

TEST_CASE("timestamps with two readings, or none, are refused with their line") {
    const auto [log, message] = GENERATE(table<Log, std::string>({
        {{"03/04/2026 10:00|04/04/2026 10:00"},
         "log.csv:3: In '04/04/2026 10:00', the day may come first or the month"},
        {{"03.04.2026 10:00|03.04.2026 11:00", "2026-04-03 09:00:00"}, "the day may come first"},
        {{"25/03/26|26/03/26"}, "first or the year"},
        {{"13/03/2026|03/14/2026"}, "log.csv:3: '03/14/2026' is no date"},
        {{"2026-02-28|2026-02-29"}, "log.csv:3: '2026-02-29' is no date"},
        {{"10:00:00|10:61:00"}, "log.csv:3: Expected a date or a time"},
        {{"10:00:00|paused|10:01:00"}, "log.csv:3: Expected a date or a time"},
        {{"2026-03-04 10:00:00|10:01:00"}, "only one has a date"},
        {{"12:30|12:45"}, "hours and minutes, or minutes and seconds"},
        {{"00:00:50|00:03:20"}, "the time since the start, or the time of day"},
        {{"09:00:00|12:00:00|15:00:00|09:00:00"}, "log.csv:5: The time goes back"},
        {{"08:00:00|08:10:00|22:00:00|21:50:00"}, "The time goes back"},
        {{"2026-10-25 02:40|2026-10-25 02:50|2026-10-25 02:00"}, "log.csv:4: The clock goes back by an hour"},
        {{"2026-03-04 10:00:00", "2026-03-04T08:00:00Z"}, "'start' has a time zone"},
        {{"2026-03-04 10:00:00", "03/04/2026"}, "Expected a moment"},
    }));
    CAPTURE(log.cells);
    CHECK_THROWS_WITH(log.read(), ContainsSubstring(message));
}

TEST_CASE("an hour that summer time may have skipped is pointed out, and so are lost seconds") {
    CHECK_THAT(Log{"2026-03-04 10:00|2026-03-04 10:00"}.read().note.value(), ContainsSubstring("no seconds"));
    CHECK(Log{"2026-03-29 01:40|2026-03-29 01:50|2026-03-29 03:00"}.read().note.has_value());
    CHECK(!Log{"2026-03-30 01:40|2026-03-30 01:50|2026-03-30 03:00"}.read().note.has_value());
}

TEST_CASE("dates and times in neighbouring columns go together, also once abridged") {
    const CsvTable table = parse_csv("Date Time n u\n2026-03-04 09:00:00 1 1\n2026-03-05 09:00:30 2 2\n", "log.csv");
    const CsvTable back = parse_csv(abridged(table, std::array<std::size_t, 3>{0, 1, 3}), "log.csv");
    for (const std::size_t column : {0, 1}) {
        CHECK(elapsed_times(table, column, {}, {}).seconds == std::vector{0.0, 86430.0});
        CHECK(elapsed_times(back, column, {}, {}).seconds == std::vector{0.0, 86430.0});
    }
}
