#pragma once

#include "train/progress.hpp"

#include <thread>

namespace pinnate::cli {

// While it lives, Ctrl-C or SIGTERM asks for a stop. One that comes over a second later ends the process.
class Interruption {
public:
    Interruption();

    [[nodiscard]] std::stop_token token() const { return m_stop.get_token(); }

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

private:
    bool m_shown = false;
};

// A line of a two-column summary on standard output.
void print_row(std::string_view label, std::string_view text);
void print_notes(const Problem& problem);

} // namespace pinnate::cli
