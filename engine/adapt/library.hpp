#pragma once

#include "model/model.hpp"

#include <cstdint>

namespace pinnate {

// One solved member of a family.
struct Anchor {
    Model model;                 // its parameters say which member
    double loss = 0;             // on held-out points
    std::optional<double> error; // as checked, if it could be
};

// What pre-training learned about a problem's family.
struct Library {
    std::string name; // the file's, without its ending; not stored
    ProblemSource family;
    std::vector<Anchor> anchors;
    double tolerance = 0;
    double pretrain_seconds = 0;
    std::uint64_t seed = 0;
};

} // namespace pinnate
