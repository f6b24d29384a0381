#pragma once

#include "strategies/strategy.hpp"

#include <pinnate/solve.hpp>

namespace pinnate {

class Communicator;

// Solves a sweep's cases from a library in memory, which gains those that needed training. A library is replaced only
// when it grows, since its anchors' derivatives are cached by its address.
class CaseSolver {
public:
    // `first` is any one case. Pre-trains over `ranges` if the strategy needs a library and none is installed.
    CaseSolver(const Problem& first, const std::map<std::string, Interval>& ranges, SolveOptions options,
               Observer observer, std::stop_token stop, Communicator* communicator);

    // The library that was asked for or found. Null if there is none.
    [[nodiscard]] const std::shared_ptr<const Library>& given() const { return m_given; }
    [[nodiscard]] Run solve(const Problem& problem) const;

    // Whether any run, or this one, could join a library.
    [[nodiscard]] bool may_learn() const;
    [[nodiscard]] bool would_learn(const Run& run) const;
    // Whether it did.
    bool learn(const Run& run);
    [[nodiscard]] std::size_t learned() const { return m_added; }

private:
    [[nodiscard]] bool joins_given(const Problem& problem) const;

    SolveOptions m_options;
    ChosenStrategy m_chosen;
    Observer m_observer;
    std::stop_token m_stop;
    std::shared_ptr<const Library> m_given; // named or installed; may be null
    // Of the swept ranges, for the cases that cannot join that one. Null if the cases have no use for each other.
    std::shared_ptr<const Library> m_own;
    std::size_t m_added = 0;
    std::size_t m_weights = 0;
};

} // namespace pinnate
