#pragma once

#include <pinnate/reports.hpp>

#include <thread>

namespace pinnate::cli {

// While it lives, Ctrl-C or SIGTERM asks for a stop. One that comes over a second later ends the process. A closed
// terminal asks for a stop too, except under nohup, and neither that nor a broken pipe ever ends the process.
class Interruption {
public:
    Interruption();

    [[nodiscard]] std::stop_token token() const { return m_stop.get_token(); }
    [[nodiscard]] static bool terminal_is_closed();

private:
    std::stop_source m_stop;
    std::jthread m_watcher;
};

// One line on standard error, redrawn in place and wiped at the end. Nothing unless that is a terminal.
class ProgressLine {
public:
    ProgressLine() = default;
    ~ProgressLine();
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;

    [[nodiscard]] Observer observer();
    void show(const std::string& line);

private:
    bool m_shown = false;
};

// A line of a two-column summary on standard output.
void print_row(std::string_view label, std::string_view text);
void print_notes(const Problem& problem);

// A line on standard error. Unlike fmt::print it cannot throw, so the loss of a terminal loses no work.
void tell(std::string_view line);
// For a command whose standard output is a table.
void tell_notes(std::span<const std::string> notes);
// Whether all that was printed on standard output has been written.
bool output_is_delivered();

} // namespace pinnate::cli
