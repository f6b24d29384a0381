#pragma once

#include "compute/isa/simd.hpp"

// Vector forms of the activations, each with its first derivative. NaN stays NaN.
namespace pinnate::PINNATE_ISA {

template <class Real>
struct ValueAndSlope {
    Vector<Real> value;
    Vector<Real> slope;
};

consteval double factorial(int n) {
    return n < 2 ? 1 : n * factorial(n - 1);
}

// 1/First! + x/(First + Step)! + ... + x^n/Last!
template <class Real, int First, int Last, int Step>
inline Vector<Real> factorial_series(Vector<Real> x) {
    constexpr auto coefficient = static_cast<Real>(1 / factorial(First));
    if constexpr (First >= Last) {
        return splat(coefficient);
    } else {
        return coefficient + x * factorial_series<Real, First + Step, Last, Step>(x);
    }
}

// Adding this rounds to a whole number, which then stands in the low bits.
template <class Real>
inline constexpr Real rounder = Real(3) * Real(std::uint64_t{1} << (Simd<Real>::mantissa_bits - 1));

template <class Real>
inline Vector<Real> clamp(Vector<Real> x, Real limit) {
    return x > limit ? splat(limit) : (x < -limit ? splat(-limit) : x);
}

// exp(x) = power*exp(rest), with a power of two and a rest of at most ln(2)/2.
template <class Real>
struct Exponential {
    Vector<Real> power;
    Vector<Real> rest;
};

template <class Real>
inline Exponential<Real> split_exponential(Vector<Real> x) {
    using Bits = typename Simd<Real>::Bits;
    const Vector<Real> shifted = x * Real(1.4426950408889634) + rounder<Real>;
    const Vector<Real> twos = shifted - rounder<Real>;
    // ln 2 in two parts, the first short enough for its product to be exact.
    const Vector<Real> rest = x - twos * Real(0.693359375) + twos * Real(2.1219444005469058e-4);
    return {Vector<Real>((Bits(shifted) << Simd<Real>::mantissa_bits) + Bits(splat(Real(1)))), rest};
}

template <class Real>
inline Exponential<Real> exponential_for_tanh(Vector<Real> x) {
    return split_exponential<Real>(clamp<Real>(x + x, 40));
}

// Padé's exp(rest) = (even + odd)/(even - odd) shares its division with that of tanh, and is far shorter than a series.
template <class Real>
inline ValueAndSlope<Real> tanh_from(const Exponential<Real>& exponential) {
    const auto [power, rest] = exponential;
    const Vector<Real> square = rest * rest;
    constexpr bool fine = sizeof(Real) == 8;
    const Vector<Real> even = fine ? 665280 + square * (75600 + square * (840 + square)) : 120 + 12 * square;
    const Vector<Real> odd = rest * (fine ? 332640 + square * (10080 + 42 * square) : 60 + square);
    const Vector<Real> value = ((power - 1) * even + (power + 1) * odd) / ((power + 1) * even + (power - 1) * odd);
    return {value, 1 - value * value};
}

template <class Real>
inline ValueAndSlope<Real> exp_at(Vector<Real> x) {
    // A bump's far tail is cut to zero, before its products turn denormal and slow.
    constexpr Real limit = 60;
    constexpr int degree = sizeof(Real) == 8 ? 13 : 7;
    const auto [power, rest] = split_exponential<Real>(clamp<Real>(x, limit));
    const Vector<Real> value = x < -limit ? Vector<Real>{} : power * factorial_series<Real, 0, degree, 1>(rest);
    return {value, value};
}

template <class Real>
inline ValueAndSlope<Real> sine_at(Vector<Real> x) {
    using Bits = typename Simd<Real>::Bits;
    const Vector<Real> shifted = x * Real(0.3183098861837907) + rounder<Real>;
    const Vector<Real> turns = shifted - rounder<Real>;
    // Pi in three parts, likewise.
    const Vector<Real> rest =
        x - turns * Real(3.140625) - turns * Real(9.67502593994140625e-4) - turns * Real(1.509957990978376432e-7);
    const Bits sign = Bits(shifted) << (8 * sizeof(Real) - 1);
    constexpr int degree = sizeof(Real) == 8 ? 21 : 13;
    const Vector<Real> sine = rest * factorial_series<Real, 1, degree, 2>(-rest * rest);
    const Vector<Real> cosine = factorial_series<Real, 0, degree - 1, 2>(-rest * rest);
    return {Vector<Real>(Bits(sine) ^ sign), Vector<Real>(Bits(cosine) ^ sign)};
}

} // namespace pinnate::PINNATE_ISA
