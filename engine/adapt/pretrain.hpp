#pragma once

#include "adapt/library.hpp"
#include "train/progress.hpp"

#include <stop_token>

namespace pinnate {

struct PretrainOptions {
    std::vector<std::string> strategies; // those to prepare for; by default, what `auto` needs
    double tolerance = 1e-3;             // the error that each anchor aims for
    double seconds = 60;                 // for all anchors and their checks
    std::uint64_t seed = 1;
    int threads = 0; // 0 for every core
};

// Solves anchor tasks across the problem's parameter ranges. Stopping keeps the anchors finished so far.
Library pretrain(const Problem& problem, const PretrainOptions& options, const Observer& observer = {},
                 const std::stop_token& stop = {});

} // namespace pinnate
