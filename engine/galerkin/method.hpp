#pragma once

#include "galerkin/formulation.hpp"

#include <functional>

namespace pinnate::galerkin {

// What tells one Galerkin method from another.
struct Method {
    std::function<std::shared_ptr<const Basis>(std::shared_ptr<const Mesh>)> make_basis;
    int degree = 4;       // of the fields that diffuse; 3 or more
    int lower_degree = 3; // of the others, such as a pressure; 2 or more, and less than that
    int rule_points = 4;
    double shift = 0; // as for a FactoredSystem
    // The least share of the gap between the two degrees that the higher one's error is taken to be.
    double least_error_share = 1;
    double least_quantity_share = 1; // likewise
};

struct Control {
    double tolerance = 1e-3;
    std::function<bool()> abandon;                               // asked often, from any thread
    std::function<void(double multiply_accumulates)> count_step; // told of each Newton step, or each step in time
};

inline constexpr std::size_t most_weights = 1'000'000;

// Their levels, as a Space takes them.
std::vector<Expr> curved_interfaces(const ProblemAnalysis& analysis, std::span<const double> parameters);

// Throws Failure past that limit.
std::shared_ptr<const Space> make_space(const Method& method, const Formulation& formulation,
                                        std::shared_ptr<const Mesh> mesh);

} // namespace pinnate::galerkin
