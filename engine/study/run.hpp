#pragma once

#include "train/progress.hpp"
#include "verify/check.hpp"

#include <cstdint>

namespace pinnate {

struct SolveOptions {
    std::string library = "auto"; // or "none", an installed library's name, or a file
    std::string strategy = "auto";
    double tolerance = 1e-3; // the error to reach
    // Bounds training, with set-up and library loading. With neither bound, 60 seconds.
    std::optional<double> seconds;
    // With this bound alone, no decision depends on the clock.
    std::optional<int> iterations;
    bool check = true;
    std::uint64_t seed = 1;
    int threads = 0; // 0 for every core
};

struct UnknownResult {
    std::string name;
    double value = 0;
    std::optional<double> deviation; // none if the data do not determine it
};

// One finished solve, with all that is needed to show it, evaluate it and repeat it.
struct Run {
    ProblemSource problem; // as it stood when the run began
    SolveOptions options;  // as asked for
    std::string strategy;  // as used
    std::string library;   // as used; empty for none
    std::shared_ptr<const Model> model;
    Ending ending = Ending::Converged;
    Assessment assessment;
    std::vector<UnknownResult> unknowns;
    std::vector<Choice> choices;
    std::vector<HistoryEntry> history;
    int iterations = 0;
    double loss = 0;
    std::size_t trained_weights = 0;
    std::size_t points = 0;          // collocation and condition points in one step, at most
    double multiply_accumulates = 0; // counted over the whole of training
    double train_seconds = 0;
    double check_seconds = 0;
};

} // namespace pinnate
