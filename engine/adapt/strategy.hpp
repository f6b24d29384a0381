#pragma once

#include "adapt/catalogue.hpp"
#include "train/trainer.hpp"

namespace pinnate {

// What a strategy did. One that hands over to another reports that one.
struct Outcome {
    Fit fit;
    std::string strategy;
    bool used_library = false;
};

// A way to solve a problem, as stages of the one trainer. To add one, write its file in strategies/ and list it in
// catalogue.cpp.
struct Strategy {
    StrategyInfo info;
    // `library` is null if there is none, and otherwise holds the problem's family.
    Outcome (*run)(Session& session, const Library* library);
    bool uses_library = false;
};

// Throws InputError for an unknown name.
const Strategy& find_strategy(const std::string& name);

Outcome run_auto(Session& session, const Library* library);
Outcome run_scratch(Session& session, const Library* library);
Outcome run_collocation(Session& session, const Library* library);
Outcome run_fine_tune(Session& session, const Library* library);

} // namespace pinnate
