#include "terminal.hpp"

#include <fmt/core.h>

#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <csignal>
#include <mutex>

namespace pinnate::cli {
namespace {

using namespace std::chrono_literals;

std::atomic<bool> interrupted = false;
std::atomic<bool> hung_up = false;

void handle_signals(void (*handler)(int)) {
    std::signal(SIGINT, handler);
    std::signal(SIGTERM, handler);
}

// A signal handler may not request a stop itself, so this thread watches its flag.
void watch(const std::stop_token& finished, const std::stop_source& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any alarm;
    const auto pause = [&](std::chrono::milliseconds time) {
        alarm.wait_for(lock, finished, time, [] { return false; });
    };
    while (!interrupted && !hung_up && !finished.stop_requested()) {
        pause(25ms);
    }
    stop.request_stop();
    pause(1s); // programs that pass a signal on, such as timeout, may deliver it twice
    handle_signals(SIG_DFL);
}

constexpr const char* wipe_line = "\r\033[K";

} // namespace

Interruption::Interruption() : m_watcher(watch, m_stop) {
    handle_signals([](int) { interrupted = true; });
    std::signal(SIGPIPE, SIG_IGN);
    if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) {
        std::signal(SIGHUP, [](int) { hung_up = true; });
    }
}

bool Interruption::terminal_is_closed() {
    return hung_up;
}

ProgressLine::~ProgressLine() {
    if (m_shown) {
        std::fputs(wipe_line, stderr);
    }
}

Observer ProgressLine::observer() {
    if (isatty(STDERR_FILENO) == 0) {
        return {};
    }
    return [this](const Progress& progress) {
        const HistoryEntry& now = progress.now;
        show(fmt::format("{:5.1f} s  iteration {}  loss {:.1e}{}  {}", now.seconds, now.iteration, now.loss,
                         now.error ? fmt::format("  error {:.1e}", *now.error) : "", progress.activity));
    };
}

void ProgressLine::show(const std::string& line) {
    if (isatty(STDERR_FILENO) != 0) {
        std::fprintf(stderr, "%s%.79s", wipe_line, line.c_str()); // a line that wraps cannot be redrawn
        m_shown = true;
    }
}

void print_row(std::string_view label, std::string_view text) {
    fmt::print("  {:<20} {}\n", label, text);
}

void print_notes(const Problem& problem) {
    for (const std::string& note : problem.notes) {
        fmt::print("Note: {}\n", note);
    }
}

void tell(std::string_view line) {
    std::fprintf(stderr, "%s%.*s\n", isatty(STDERR_FILENO) != 0 ? wipe_line : "", static_cast<int>(line.size()),
                 line.data());
}

void tell_notes(std::span<const std::string> notes) {
    for (const std::string& note : notes) {
        tell("Note: " + note);
    }
}

bool output_is_delivered() {
    return std::fflush(stdout) == 0 && std::ferror(stdout) == 0;
}

} // namespace pinnate::cli
