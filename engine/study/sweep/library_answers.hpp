#pragma once

#include <pinnate/library.hpp>
#include <pinnate/sweep.hpp>

namespace pinnate {

// Answers those of the cases at `indices` that a reduced basis expects to be within the tolerance, on the threads.
// Only the last case's run has a model.
void answer_from_library(const Problem& problem, const std::shared_ptr<const Library>& library, const SweepCases& cases,
                         std::span<const std::size_t> indices, const SolveOptions& options, const std::stop_token& stop,
                         const std::function<void(std::size_t, Run&)>& finish);

} // namespace pinnate
