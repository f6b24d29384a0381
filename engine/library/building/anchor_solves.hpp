#pragma once

#include "library/building/family_mesh.hpp"

namespace pinnate {

// A member, solved in full in the family's space.
struct SolvedAnchor {
    Task task;
    std::array<double, 2> mesh_errors{}; // as in ReducedBasis
    std::vector<double> quantities;      // if they were asked for
    std::vector<double> magnitudes;      // of their integrals
    std::vector<double> times;           // a steady one has one
    Columns weights;                     // at each, with the numbers; none if it failed or is too inaccurate to keep

    [[nodiscard]] bool is_good() const { return !weights.empty(); }
};

// `start` gives the weights from which a steady nonlinear member sets out, or none. Those that were given up for lack
// of time are left out.
std::vector<SolvedAnchor> solve_anchors(const FamilyMesh& family, const galerkin::Space& space,
                                        std::span<const Task> tasks,
                                        const std::function<std::vector<double>(const Task&)>& start,
                                        bool with_quantities, Workers& workers);

// As Measurement has them: the values, and then the magnitudes.
Columns measure_quantities(const ProblemAnalysis& analysis, const Solution& solution,
                           std::span<const double> parameters, double tolerance);

} // namespace pinnate
