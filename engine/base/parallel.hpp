#pragma once

#include <cstddef>
#include <functional>

namespace pinnate {

// How many threads the calling thread's parallel loops use: every core, unless a ThreadLimit says otherwise.
int thread_count();

class ThreadLimit {
public:
    explicit ThreadLimit(int threads); // 0 leaves the count as it is
    ~ThreadLimit();
    ThreadLimit(const ThreadLimit&) = delete;
    ThreadLimit& operator=(const ThreadLimit&) = delete;

private:
    int m_previous;
};

// Calls body(0) to body(count - 1) on the threads, then rethrows the first exception. Loops inside it run serially.
// Which thread takes which index varies, so sum into a slot per index to get repeatable results.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body);

} // namespace pinnate
