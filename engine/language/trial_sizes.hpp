#pragma once

#include <pinnate/sizes.hpp>

namespace pinnate {

// Whether an unknown scales the positions of the observations, so that with_sizes() moves them.
bool has_moving_sensors(const Problem& problem);

} // namespace pinnate
