#pragma once

#include "compute/kernels.hpp"

#include <vector>

namespace pinnate {

// The builds that this processor can run, fastest first.
std::vector<const Kernels*> runnable_kernels();

// The fastest build, or the one that PINNATE_ISA names. Throws InputError if that cannot run here.
const Kernels& active_kernels();

// Makes another build active for every thread, so that builds can be compared.
void use_kernels(const Kernels& kernels);

} // namespace pinnate
