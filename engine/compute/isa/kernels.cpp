#include "compute/isa/dense_kernels.hpp"
#include "compute/isa/network_kernels.hpp"

namespace pinnate {

namespace isa = PINNATE_ISA;

constinit const Kernels PINNATE_KERNELS{
    .name = PINNATE_ISA_NAME,
    .doubles = {isa::forward<double>, isa::add_gradient<double>, isa::collect_gradient<double>},
    .floats = {isa::forward<float>, isa::add_gradient<float>, isa::collect_gradient<float>},
    .jacobian = isa::jacobian,
    .dot = isa::dot,
    .add_scaled = isa::add_scaled,
    .multiply_strip = isa::multiply_strip,
    .sweep_rows = isa::sweep_rows,
};

} // namespace pinnate
