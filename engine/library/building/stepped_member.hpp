#pragma once

#include "library/building/family_mesh.hpp"

namespace pinnate {

inline constexpr std::size_t most_kept_states = 48;

// A member in time, solved on one mesh throughout.
struct SteppedMember {
    std::vector<double> times;     // some of its steps' ends
    Columns weights;               // at each
    std::vector<double> roughness; // by cell, as SemiDiscrete gives it, over the time and beside the fields' variations
    Model model;

    [[nodiscard]] double mesh_error() const;
};

// For each of some ascending times, its share of the whole by the trapezoidal rule. A lone one has all.
std::vector<double> time_shares(std::span<const double> times);

// `mesh` is at home. Throws galerkin::Failure.
SteppedMember step_member(const FamilyMesh& family, const PlacedMember& member, const Mesh& mesh,
                          const galerkin::Control& control);

} // namespace pinnate
