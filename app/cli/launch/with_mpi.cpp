#include "../checkpoint.hpp"
#include "../ranks.hpp"
#include "job_board.hpp"

#include <pinnate/execution.hpp>

#include <mpi.h>

#include <algorithm>
#include <future>
#include <thread>

// MPI's default is to end the whole job on an error, so no call's result needs testing.
namespace pinnate::cli {
namespace {

using namespace std::chrono_literals;

// What a follower tells the leader, who answers with its next job.
enum Message : int { Ready, Finished, Stopped };
constexpr std::int64_t no_job = -1;

// A rank's cores, divided among the ranks of its machine that may run on them. The least of all ranks.
int unshared_cores() {
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    int neighbours = 0;
    MPI_Comm_size(machine, &neighbours);
    const CoreSet own = allowed_cores();
    std::vector<CoreSet> all(neighbours);
    MPI_Allgather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, machine);
    MPI_Comm_free(&machine);
    const auto sharers = std::ranges::count_if(all, [&](const CoreSet& other) { return (other & own).any(); });
    int cores = static_cast<int>(own.count()) / std::max(static_cast<int>(sharers), 1);
    MPI_Allreduce(MPI_IN_PLACE, &cores, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    return cores;
}

// MPI's own waiting spins, on a core that a run is being timed on.
MPI_Status await_message() {
    MPI_Status status{};
    for (int arrived = 0;; std::this_thread::sleep_for(2ms)) {
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &arrived, &status);
        if (arrived != 0) {
            return status;
        }
    }
}

// Until every follower has been told that no job is left.
void serve(JobBoard& board, std::size_t ranks) {
    std::vector<std::size_t> in_hand(ranks);
    for (std::size_t busy = ranks - 1; busy > 0;) {
        const MPI_Status status = await_message();
        const int rank = status.MPI_SOURCE;
        int size = 0;
        MPI_Get_count(&status, MPI_BYTE, &size);
        std::string result(size, '\0');
        MPI_Recv(result.data(), size, MPI_BYTE, rank, status.MPI_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (status.MPI_TAG == Stopped) {
            board.close();
        }
        const std::optional<std::size_t> next = board.take();
        const std::int64_t answer = next ? static_cast<std::int64_t>(*next) : no_job;
        MPI_Send(&answer, 1, MPI_INT64_T, rank, 0, MPI_COMM_WORLD);
        if (status.MPI_TAG == Finished) {
            board.post(in_hand[rank], std::move(result));
        }
        in_hand[rank] = next.value_or(0);
        busy -= next ? 0 : 1;
    }
}

void follow(const Communicator::Work& work) {
    Message message = Ready;
    std::string result;
    while (true) {
        std::int64_t job = no_job;
        MPI_Sendrecv(result.data(), static_cast<int>(result.size()), MPI_BYTE, 0, message, &job, 1, MPI_INT64_T, 0, 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (job == no_job) {
            return;
        }
        result = work(job).value_or("");
        message = result.empty() ? Stopped : Finished;
    }
}

// Its own jobs are worked on this thread, while another hands out the rest.
void lead(JobBoard& board, std::size_t ranks, const Communicator::Work& work, const Communicator::Collect& collect) {
    std::future<void> serving = std::async(std::launch::async, serve, std::ref(board), ranks);
    try {
        board.collect(collect);
        while (const std::optional<std::size_t> job = board.take()) {
            if (std::optional<std::string> result = work(*job)) {
                board.post(*job, std::move(*result));
            } else {
                board.close();
            }
            board.collect(collect);
        }
    } catch (...) {
        board.close();
        throw;
    }
    serving.get();
    board.collect(collect);
}

std::string from_rank(int rank, std::string bytes) {
    auto size = static_cast<int>(bytes.size());
    MPI_Bcast(&size, 1, MPI_INT, rank, MPI_COMM_WORLD);
    bytes.resize(size);
    MPI_Bcast(bytes.data(), size, MPI_BYTE, rank, MPI_COMM_WORLD);
    return bytes;
}

class MpiRanks final : public Ranks {
public:
    explicit MpiRanks(std::filesystem::path folder) : m_folder(std::move(folder)) {
        int threading = 0;
        MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &threading);
        MPI_Comm_rank(MPI_COMM_WORLD, &m_rank);
        MPI_Comm_size(MPI_COMM_WORLD, &m_size);
        m_threads = unshared_cores();
    }

    // After a failure the others may be waiting for this rank. Leaving without a word makes the launcher end them.
    ~MpiRanks() override {
        if (std::uncaught_exceptions() == 0) {
            MPI_Finalize();
        }
    }

    MpiRanks(const MpiRanks&) = delete;
    MpiRanks& operator=(const MpiRanks&) = delete;

    [[nodiscard]] std::size_t size() const override { return m_size; }
    [[nodiscard]] std::size_t rank() const override { return m_rank; }
    [[nodiscard]] int threads_each() const override { return m_threads; }

    std::string broadcast(std::string bytes) override { return from_rank(0, std::move(bytes)); }

    std::vector<std::string> gather(const std::string& bytes) override {
        std::vector<std::string> all(m_size);
        for (int rank = 0; rank < m_size; ++rank) {
            all[rank] = from_rank(rank, rank == m_rank ? bytes : "");
        }
        return all;
    }

    bool share(std::span<const std::string> jobs, const Work& work, const Collect& collect) override {
        std::vector<std::string> results(jobs.size());
        if (leads()) {
            JobBoard board(jobs, m_folder);
            lead(board, size(), work, collect);
            results = board.release_results();
        } else {
            follow(work);
        }
        bool whole = true;
        for (std::size_t job = 0; job < jobs.size(); ++job) {
            const std::string result = broadcast(std::move(results[job]));
            whole = whole && !result.empty();
            if (!leads() && !result.empty()) {
                collect(job, result);
            }
        }
        return whole;
    }

    void finish() override {
        if (leads()) {
            std::error_code ignored; // the results are safe, whatever is left behind
            std::filesystem::remove_all(m_folder, ignored);
        }
    }

private:
    std::filesystem::path m_folder;
    int m_rank = 0;
    int m_size = 1;
    int m_threads = 1;
};

// Machines of different sizes may be given different numbers of threads.
std::string shared_words(std::span<const std::string> words) {
    std::string all = PINNATE_VERSION;
    for (std::size_t index = 0; index < words.size(); ++index) {
        if (!words[index].starts_with("--threads") && (index == 0 || words[index - 1] != "--threads")) {
            all.append(1, '\0').append(words[index]);
        }
    }
    return all;
}

} // namespace

std::unique_ptr<Ranks> join_ranks(std::span<const std::string> words, const Problem& problem) {
    if (!is_launched_as_many()) {
        return nullptr;
    }
    auto ranks = std::make_unique<MpiRanks>(unfinished_path(words, problem));
    require_same(*ranks, "command or version of Pinnate", shared_words(words));
    require_same(*ranks, "problem or its data", contents_of(problem));
    return ranks;
}

} // namespace pinnate::cli
