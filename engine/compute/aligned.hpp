#pragma once

#include "compute/kernels.hpp"

#include <new>
#include <vector>

namespace pinnate {

// A vector that straddles two cache lines costs two loads.
template <class T>
struct VectorAligned {
    using value_type = T;

    VectorAligned() = default;
    template <class Other>
    VectorAligned(const VectorAligned<Other>& /*other*/) {}

    T* allocate(std::size_t count) {
        return static_cast<T*>(::operator new(count * sizeof(T), std::align_val_t{widest_vector_bytes}));
    }
    void deallocate(T* memory, std::size_t /*count*/) {
        ::operator delete(memory, std::align_val_t{widest_vector_bytes});
    }
    bool operator==(const VectorAligned&) const = default;
};

using AlignedDoubles = std::vector<double, VectorAligned<double>>;

} // namespace pinnate
