#pragma once

#include "train/objective.hpp"

namespace pinnate {

// Asked during long factorisations; true gives the step up.
using Abandon = std::function<bool()>;

class Optimiser {
public:
    virtual ~Optimiser() = default;

    // Moves `free`, and returns the loss. If it finds no step, it returns nothing and leaves `free` as it was.
    virtual std::optional<double> step(Objective& objective, std::vector<double>& free, const Abandon& abandon) = 0;
    // The points have been drawn afresh. What was learned about curvature still holds.
    virtual void points_changed() {}
};

struct OptimiserKind {
    std::string name; // as in [training]
    std::string title;
    int steps_per_review; // about equal work for each kind
    int reviews_per_draw; // of points
    int most_failures;    // in a row, each followed by fresh points
    std::size_t most_weights;
    std::unique_ptr<Optimiser> (*make)();
};

// Throws InputError for an unknown name.
const OptimiserKind& optimiser_kind(const std::string& name);

std::unique_ptr<Optimiser> make_adam();
std::unique_ptr<Optimiser> make_lbfgs();
std::unique_ptr<Optimiser> make_broyden();
std::unique_ptr<Optimiser> make_levenberg_marquardt();
std::unique_ptr<Optimiser> make_least_squares();

} // namespace pinnate
