#pragma once

#include "library/building/anchor_solves.hpp"
#include "library/building/field_products.hpp"
#include "library/reduced/reduced_solver.hpp"

namespace pinnate {

// Marks the quantities whose samples do not give what measuring a member's model does.
void audit_quantities(ReducedBasis& basis, const std::shared_ptr<const ReducedForm>& reduced,
                      std::span<const Task> tasks, Workers& workers);

// Sets how errors go with the tail, from good anchors that the modes have not seen. False if too few were answered.
[[nodiscard]] bool calibrate_reduction(ReducedBasis& basis, const std::shared_ptr<const ReducedForm>& reduced,
                                       const FieldProducts& products, std::span<const SolvedAnchor> unseen);

// Sets how errors go with the anchors' estimates of their mesh's error, from members that are checked until the share
// `until` of the time is spent. The first `timed` are also solved from scratch and classically.
std::vector<Trial> calibrate_mesh_errors(ReducedBasis& basis, const std::shared_ptr<const ReducedForm>& reduced,
                                         std::size_t count, std::size_t timed, Workers& workers, double until);

} // namespace pinnate
