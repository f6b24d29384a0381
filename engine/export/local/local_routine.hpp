#pragma once

#include "export/routine.hpp"
#include "model/local/local_networks.hpp"

namespace pinnate {

// From the leading coordinates to the outputs, without the `missing` operations of lowering.hpp. A coordinate beyond
// its range is taken at that end, as confined() has it for formulas. With a `margin`, the outputs are NaN further than
// that outside the mesh.
Routine local_routine(const LocalNetworks& local, const Box& ranges, std::uint64_t missing,
                      std::optional<double> margin = {});

} // namespace pinnate
