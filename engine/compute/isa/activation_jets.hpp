#pragma once

#include "compute/isa/elementary.hpp"
#include "compute/kernels.hpp"

// Jets through an activation f. Going forward turns z into y = f(z) and, in z's place, the jet of the slope f'(z).
// Since dy = f'(z) dz holds for whole jets, going back needs only that slope and Leibniz's rule.
namespace pinnate::PINNATE_ISA {

// Fills f[2] to f[Highest] from f[0] and f[1].
template <int Highest, class V>
inline void higher_derivatives(Activation activation, V* f) {
    if (activation == Activation::Tanh) {
        f[2] = -2 * f[0] * f[1];
        f[3] = -2 * (f[1] * f[1] + f[0] * f[2]);
        if constexpr (Highest > 3) {
            f[4] = -2 * (3 * f[1] * f[2] + f[0] * f[3]);
            f[5] = -2 * (3 * f[2] * f[2] + 4 * f[1] * f[3] + f[0] * f[4]);
        }
        return;
    }
    for (int k = 2; k <= Highest; ++k) {
        f[k] = activation == Activation::Sine ? -f[k - 2] : f[0];
    }
}

// Faà di Bruno's formula: the channel's derivative of f(z) is the sum of f's k-th derivative times terms[k - 1].
template <int Order, class Real>
inline void partition_sums(const Channel& channel, const Real* jets, Vector<Real>* terms) {
    const auto z = [&](int mask) { return load(jets + channel.part[mask] * block_points); };
    terms[0] = z((1 << Order) - 1);
    if constexpr (Order == 2) {
        terms[1] = z(1) * z(2);
    } else if constexpr (Order == 3) {
        terms[1] = z(1) * z(6) + z(2) * z(5) + z(4) * z(3);
        terms[2] = z(1) * z(2) * z(4);
    } else if constexpr (Order == 4) {
        terms[1] = z(1) * z(14) + z(2) * z(13) + z(4) * z(11) + z(8) * z(7) + z(3) * z(12) + z(5) * z(10) + z(9) * z(6);
        terms[2] = z(1) * (z(2) * z(12) + z(4) * z(10) + z(8) * z(6)) + z(2) * (z(4) * z(9) + z(8) * z(5)) +
                   z(4) * z(8) * z(3);
        terms[3] = z(1) * z(2) * z(4) * z(8);
    }
}

// From the highest order down, so that no channel is overwritten while another still needs it.
template <int Order, bool KeepSlopes, class Real>
inline void compose(const PassData& pass, const Vector<Real>* f, Real* z, Real* y) {
    for (int c = pass.order_end[Order - 1]; c < pass.order_end[Order]; ++c) {
        Vector<Real> terms[Order];
        partition_sums<Order>(pass.channels[c], z, terms);
        Vector<Real> value = f[1] * terms[0];
        Vector<Real> slope = f[2] * terms[0];
        for (int k = 1; k < Order; ++k) {
            value += f[k + 1] * terms[k];
            slope += f[k + 2] * terms[k];
        }
        store(y + c * block_points, value);
        if constexpr (KeepSlopes) {
            store(z + c * block_points, slope);
        }
    }
    if constexpr (Order > 1) {
        compose<Order - 1, KeepSlopes>(pass, f, z, y);
    }
}

template <class Real, class Body>
inline void for_value_vectors(size_t width, size_t row, const Body& body) {
    for (size_t neuron = 0; neuron < width; ++neuron) {
        for (size_t point = 0; point < block_points; point += lanes<Real>) {
            body(neuron * row + point);
        }
    }
}

template <int Order, bool KeepSlopes, class Real>
void activate_derivatives(const PassData& pass, size_t width, size_t row, Real* z, Real* y) {
    for_value_vectors<Real>(width, row, [&](size_t at) {
        Vector<Real> f[Order + 2];
        f[0] = load(y + at);
        f[1] = load(z + at);
        higher_derivatives<Order + 1>(pass.activation, f);
        compose<Order, KeepSlopes>(pass, f, z + at, y + at);
    });
}

template <bool KeepSlopes, class Real>
void activate(const PassData& pass, size_t width, size_t row, Real* z, Real* y) {
    // A sweep of its own lets the long polynomials of many neurons overlap.
    const auto sweep = [&](auto function) {
        for_value_vectors<Real>(width, row, [&](size_t at) {
            const ValueAndSlope<Real> result = function(load(z + at));
            store(y + at, result.value);
            store(z + at, result.slope);
        });
    };
    switch (pass.activation) {
    case Activation::Tanh:
        sweep([](Vector<Real> x) { return tanh_at<Real>(x); });
        break;
    case Activation::Sine:
        sweep([](Vector<Real> x) { return sine_at<Real>(x); });
        break;
    case Activation::Exp:
        sweep([](Vector<Real> x) { return exp_at<Real>(x); });
        break;
    }
    if (pass.order_end[highest_order] > pass.order_end[2]) {
        activate_derivatives<highest_order, KeepSlopes>(pass, width, row, z, y);
    } else if (pass.order_end[2] > 1) {
        activate_derivatives<2, KeepSlopes>(pass, width, row, z, y);
    }
}

// Turns seeds on f(z) into seeds on z. A channel reads only itself and higher ones, so ascending order works in place.
template <class Real>
void pull_back(const PassData& pass, size_t width, size_t row, const Real* slopes, Real* seeds) {
    constexpr size_t vectors = block_points / lanes<Real>;
    for (size_t neuron = 0; neuron < width; ++neuron, slopes += row, seeds += row) {
        const LeibnizTerm* term = pass.leibniz;
        for (int target = 0; target < pass.order_end[highest_order]; ++target) {
            Vector<Real> sums[vectors] = {};
            for (const LeibnizTerm* end = pass.leibniz + pass.leibniz_end[target]; term != end; ++term) {
                for (size_t v = 0; v < vectors; ++v) {
                    sums[v] += Real(term->count) * load(slopes + term->slope * block_points + v * lanes<Real>) *
                               load(seeds + term->seed * block_points + v * lanes<Real>);
                }
            }
            for (size_t v = 0; v < vectors; ++v) {
                store(seeds + target * block_points + v * lanes<Real>, sums[v]);
            }
        }
    }
}

} // namespace pinnate::PINNATE_ISA
