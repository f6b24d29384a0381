#pragma once

#include "train/session.hpp"

#include <mutex>

namespace pinnate {

// Spreads jobs over threads, and over a communicator's processes, within a session's time. All processes make the
// same calls and get the same results.
class Workers {
public:
    // The communicator may be null. Both must outlive it.
    Workers(Session& session, Communicator* communicator);

    [[nodiscard]] Session& session() const { return m_session; }
    // A job must not throw what other processes would not. If each takes so many bytes, fewer may run at once.
    [[nodiscard]] std::vector<Columns> map(std::size_t count, const std::function<Columns(std::size_t)>& job,
                                           double bytes_each = 0);
    // The share of the time that is gone, as the leader sees it. After a stop it is 1, and with no limit 0.
    [[nodiscard]] double spent();
    // For any thread of any process: whether a job should be given up.
    [[nodiscard]] bool is_over() const;
    [[nodiscard]] double seconds_left() const;

    // For any thread: what the observer is shown next.
    void show(std::shared_ptr<const Model> model);
    void report(const std::string& activity, double error);

private:
    Session& m_session;
    Communicator* m_communicator;
    double m_seconds;
    Stopwatch m_clock;
    std::vector<double> m_job_seconds; // by rank, as last timed, since machines and their loads differ
    std::mutex m_mutex;                // of what follows
    std::shared_ptr<const Model> m_shown;
};

} // namespace pinnate
