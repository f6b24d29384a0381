#pragma once

#include <string>

namespace pinnate {

struct BenchOptions {
    int width = 32;
    int depth = 4; // hidden layers
    int points = 8192;
    bool single_precision = false;
    int threads = 0; // 0 for every core
};

struct BenchResult {
    double step_ms = 0; // the median pass
    double gflops = 0;
    std::string isa;
};

// Times loss-and-gradient passes on the built-in Burgers problem, parsed and run as any other is.
BenchResult bench(const BenchOptions& options);

} // namespace pinnate
