#pragma once

#include <pinnate/units.hpp>

namespace pinnate {

// One name or symbol, with any prefix, such as "kPa" or "inches". Throws InputError if it is unknown or misleading.
Unit named_unit(const std::string& name);

} // namespace pinnate
