#pragma once

#include <numeric>
#include <vector>

namespace pinnate {

// Numbers from 0 on, in sets that can be joined.
class DisjointSets {
public:
    explicit DisjointSets(std::size_t count) : m_parents(count) { std::iota(m_parents.begin(), m_parents.end(), 0); }

    // The least member of its set.
    int root_of(int member) {
        while (m_parents[member] != member) {
            member = m_parents[member] = m_parents[m_parents[member]];
        }
        return member;
    }

    void join(int one, int other) {
        one = root_of(one);
        other = root_of(other);
        m_parents[std::max(one, other)] = std::min(one, other);
    }

    // By member, its set, counted from 0 in the order of their least members.
    std::vector<int> numbers() {
        std::vector<int> found(m_parents.size());
        for (int member = 0, count = 0; member < std::ssize(found); ++member) {
            found[member] = root_of(member) == member ? count++ : found[root_of(member)];
        }
        return found;
    }

private:
    std::vector<int> m_parents;
};

} // namespace pinnate
