#pragma once

#include "analysis/weak/weak_form.hpp"
#include "geometry/mesh/mesher.hpp"

namespace pinnate {

// How coarse a problem's first mesh may be.
struct Coarseness {
    double cells_across = 4; // along the longest side of the box
    double accuracy = 1e-3;  // that its curved cells must leave within reach
    double turn_share = 1;   // of the turn along a curved edge that this accuracy allows
};

// A mesh that follows the problem's boundary, its materials, its loads and the ends of its conditions, and that is fine
// enough to see the narrow features of its formulas. Throws MeshFailure.
Mesh first_mesh(const ProblemAnalysis& analysis, const WeakForm& form, const Coarseness& coarseness,
                const std::stop_token& stop);

// The steps of that. The mesh follows the jumps of the formulas in `followed` as well.
Mesh following_mesh(const ProblemAnalysis& analysis, const WeakForm& form, std::span<const Expr> followed,
                    const Coarseness& coarseness, const std::stop_token& stop);
Mesh with_features(Mesh mesh, const ProblemAnalysis& analysis, const std::stop_token& stop);
// The problem's formulas, with the comparisons taken out.
std::vector<Expr> without_steps(const Problem& problem);
// Bisects cells until the box around each is short enough along every axis.
Mesh resolve_features(Mesh mesh, const std::function<bool(const Box& cell, int axis)>& is_too_long,
                      const std::stop_token& stop);

// Whether a mesh serves the problem better than smooth functions over the whole box do: it has a shape, materials with
// corners or curves, conditions that change along a side, or several fields that are coupled through their derivatives.
bool is_part(const ProblemAnalysis& analysis);

} // namespace pinnate
