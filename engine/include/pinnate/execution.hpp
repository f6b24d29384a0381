#pragma once

// Threads, clocks and processes.

#include <atomic>
#include <bitset>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace pinnate {

// How many threads the calling thread's parallel loops use: every core, unless a ThreadLimit says otherwise.
int thread_count();

// Sets that count for as long as it lives.
class ThreadLimit {
public:
    explicit ThreadLimit(int threads); // 0 leaves the count as it is
    ~ThreadLimit();
    ThreadLimit(const ThreadLimit&) = delete;
    ThreadLimit& operator=(const ThreadLimit&) = delete;

private:
    int m_previous;
};

using CoreSet = std::bitset<1024>;

// The cores that this thread may run on, by their numbers.
CoreSet allowed_cores();

// Leaves out the pauses of the thread that made it.
class Stopwatch {
public:
    Stopwatch();

    [[nodiscard]] double seconds() const;

private:
    std::shared_ptr<const std::atomic<double>> m_paused;
    double m_start;
};

// The time for which one of these lives counts against no budget of its thread.
class Pause {
public:
    Pause() = default;
    ~Pause();
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;

private:
    Stopwatch m_stopwatch;
};

// A communicator: processes that run one command between them. All of them make the same calls, in the same order.
class Communicator {
public:
    // Gives a job's result, or nothing if it was stopped.
    using Work = std::function<std::optional<std::string>(std::size_t job)>;
    using Collect = std::function<void(std::size_t job, const std::string& result)>;

    virtual ~Communicator() = default;

    [[nodiscard]] virtual std::size_t size() const = 0;
    [[nodiscard]] virtual std::size_t rank() const = 0;
    // True of one process, which reads and writes the user's files.
    [[nodiscard]] bool leads() const { return rank() == 0; }
    // Gives every process the leader's bytes.
    [[nodiscard]] virtual std::string broadcast(std::string bytes) = 0;
    // Gives every process the bytes of each, by rank.
    [[nodiscard]] virtual std::vector<std::string> gather(const std::string& bytes) = 0;
    // Each job is worked by one process, and its result is collected by all. A job's name is its own within the
    // command, so that a result can outlast a process that is killed. False if any process was stopped.
    virtual bool share(std::span<const std::string> jobs, const Work& work, const Collect& collect) = 0;
};

// Throws InputError in every process unless all have the same `bytes`.
// `what` names them, as in "cases".
void require_same(Communicator& communicator, std::string_view what, const std::string& bytes);

} // namespace pinnate
