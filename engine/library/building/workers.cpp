#include "library/building/workers.hpp"

#include "base/parallel.hpp"
#include "compute/dispatch.hpp"

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

constexpr double most_job_bytes = 1.6e9; // of one process
// With fewer jobs each, their own differences would hide how quick the processes are.
constexpr std::size_t least_timed_jobs = 6;

// A job that runs alone has the threads to itself.
void run_within_memory(std::size_t count, double bytes_each, const std::function<void(std::size_t)>& job) {
    const int at_once = static_cast<int>(std::min<double>(thread_count(), most_job_bytes / std::max(bytes_each, 1.0)));
    const ThreadLimit threads(at_once > 1 ? at_once : 0);
    for (std::size_t index = 0; at_once <= 1 && index < count; ++index) {
        job(index);
    }
    parallel_for(at_once > 1 ? count : 0, job);
}

template <class Value>
void append_bytes(std::string& bytes, std::span<const Value> values) {
    bytes.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

template <class Value>
void take_bytes(std::string_view& bytes, std::span<Value> values) {
    bytes.copy(reinterpret_cast<char*>(values.data()), values.size_bytes());
    bytes.remove_prefix(values.size_bytes());
}

void append_size(std::string& bytes, std::size_t size) {
    append_bytes<std::size_t>(bytes, {&size, 1});
}

std::size_t take_size(std::string_view& bytes) {
    std::size_t size = 0;
    take_bytes<std::size_t>(bytes, {&size, 1});
    return size;
}

void append_columns(std::string& bytes, const Columns& columns) {
    append_size(bytes, columns.size());
    for (const std::vector<double>& column : columns) {
        append_size(bytes, column.size());
        append_bytes<double>(bytes, column);
    }
}

Columns take_columns(std::string_view& bytes) {
    Columns columns(take_size(bytes));
    for (std::vector<double>& column : columns) {
        column.resize(take_size(bytes));
        take_bytes<double>(bytes, column);
    }
    return columns;
}

// The jobs of each process. Each goes to the one that would finish it first.
std::vector<std::vector<std::size_t>> deal(std::size_t count, std::span<const double> job_seconds) {
    std::vector<std::vector<std::size_t>> dealt(job_seconds.size());
    std::vector<double> ends(job_seconds.begin(), job_seconds.end());
    for (std::size_t job = 0; job < count; ++job) {
        const auto rank = std::ranges::min_element(ends) - ends.begin();
        dealt[rank].push_back(job);
        ends[rank] += job_seconds[rank];
    }
    return dealt;
}

} // namespace

Workers::Workers(Session& session, Communicator* communicator)
    : m_session(session), m_communicator(communicator), m_seconds(session.share_of_rest(1).seconds) {
    if (communicator != nullptr) {
        // Each process takes the same decisions from the same numbers, so they must round alike.
        require_same(*communicator, "instruction set, which PINNATE_ISA can choose", active_kernels().name);
        m_job_seconds.assign(communicator->size(), 1);
    }
}

std::vector<Columns> Workers::map(std::size_t count, const std::function<Columns(std::size_t)>& job,
                                  double bytes_each) {
    std::vector<Columns> results(count);
    if (m_communicator == nullptr) {
        run_within_memory(count, bytes_each, [&](std::size_t index) { results[index] = job(index); });
        return results;
    }
    const std::vector<std::vector<std::size_t>> dealt = deal(count, m_job_seconds);
    const std::vector<std::size_t>& own = dealt[m_communicator->rank()];
    const Stopwatch clock;
    run_within_memory(own.size(), bytes_each, [&](std::size_t index) { results[own[index]] = job(own[index]); });
    std::string bytes;
    append_columns(bytes, {{clock.seconds()}});
    std::ranges::for_each(own, [&](std::size_t index) { append_columns(bytes, results[index]); });
    std::vector<double> job_seconds;
    for (const std::string& theirs : m_communicator->gather(bytes)) {
        std::string_view rest = theirs;
        const std::vector<std::size_t>& jobs = dealt[job_seconds.size()];
        job_seconds.push_back(take_columns(rest)[0][0] / static_cast<double>(jobs.size()));
        std::ranges::for_each(jobs, [&](std::size_t index) { results[index] = take_columns(rest); });
    }
    if (std::ranges::all_of(dealt, [](const auto& jobs) { return jobs.size() >= least_timed_jobs; })) {
        m_job_seconds = std::move(job_seconds);
    }
    return results;
}

double Workers::spent() {
    const double share = m_session.stop().stop_requested() ? 1 : m_clock.seconds() / m_seconds;
    return m_communicator == nullptr
               ? share
               : static_cast<double>(std::stoll(m_communicator->broadcast(std::to_string(std::llround(1e6 * share))))) /
                     1e6;
}

bool Workers::is_over() const {
    return m_session.stop().stop_requested() || seconds_left() < 0;
}

double Workers::seconds_left() const {
    return m_seconds - m_clock.seconds();
}

void Workers::show(std::shared_ptr<const Model> model) {
    const std::scoped_lock lock(m_mutex);
    m_shown = std::move(model);
}

void Workers::report(const std::string& activity, double error) {
    if (m_shown) {
        const double loss = std::min(error * error, 1.0);
        ++m_session.ledger().iterations;
        m_session.report(
            [&] { return Progress{activity, {.loss = loss, .terms = {{"estimated error, squared", loss}}}, m_shown}; },
            true);
    }
}

} // namespace pinnate
