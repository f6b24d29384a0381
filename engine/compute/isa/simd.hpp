#pragma once

#include <cstddef>
#include <cstdint>

// PINNATE_ISA names the instruction set being built, so that no symbol here is shared between two of them.
namespace pinnate::PINNATE_ISA {

using std::size_t;

#if defined(__AVX512F__)
inline constexpr int vector_bytes = 64;
inline constexpr int registers = 32;
#elif defined(__AVX2__)
inline constexpr int vector_bytes = 32;
inline constexpr int registers = 16;
#else
inline constexpr int vector_bytes = 16;
inline constexpr int registers = 16;
#endif

template <class Real>
struct Simd;

template <>
struct Simd<double> {
    using Vector [[gnu::vector_size(vector_bytes)]] = double;
    using Bits [[gnu::vector_size(vector_bytes)]] = std::uint64_t;
    static constexpr int mantissa_bits = 52;
};

template <>
struct Simd<float> {
    using Vector [[gnu::vector_size(vector_bytes)]] = float;
    using Bits [[gnu::vector_size(vector_bytes)]] = std::uint32_t;
    static constexpr int mantissa_bits = 23;
};

template <class Real>
using Vector = typename Simd<Real>::Vector;

template <class Real>
inline constexpr size_t lanes = vector_bytes / sizeof(Real);

template <class Real>
inline Vector<Real> load(const Real* from) {
    Vector<Real> vector;
    __builtin_memcpy(&vector, from, sizeof vector);
    return vector;
}

template <class Real>
inline void store(Real* to, Vector<Real> vector) {
    // Typed, unlike memcpy, so that the compiler need not reload every pointer and count after it.
    using Unaligned [[gnu::vector_size(vector_bytes), gnu::aligned(sizeof(Real))]] = Real;
    *reinterpret_cast<Unaligned*>(to) = vector;
}

template <class Real>
inline Vector<Real> splat(Real value) {
    return value - Vector<Real>{};
}

template <class Real>
inline Real sum_lanes(Vector<Real> vector) {
    Real sum = 0;
    for (size_t lane = 0; lane < lanes<Real>; ++lane) {
        sum += vector[lane];
    }
    return sum;
}

template <int Value>
struct Count {
    static constexpr int value = Value;
};

// Calls body(Count<size>) for a size from 1 to Most that is known only at run time.
template <int Most, class Body>
[[gnu::always_inline]] inline void with_count(size_t size, const Body& body) {
    if constexpr (Most > 1) {
        if (size < Most) {
            with_count<Most - 1>(size, body);
            return;
        }
    }
    body(Count<Most>{});
}

// Covers [0, total) with calls of body(start, Count<size>). The last two tiles share what is left, as a thin one
// would leave the multipliers waiting.
template <int Most, class Body>
inline void for_tiles(size_t total, const Body& body) {
    for (size_t start = 0; start < total;) {
        const size_t left = total - start;
        const size_t size = left >= 2 * Most ? Most : (left > Most ? (left + 1) / 2 : left);
        with_count<Most>(size, [&](auto count) { body(start, count); });
        start += size;
    }
}

} // namespace pinnate::PINNATE_ISA
