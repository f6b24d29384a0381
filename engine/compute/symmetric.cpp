#include "compute/symmetric.hpp"

#include "base/parallel.hpp"
#include "compute/dense.hpp"
#include "compute/dispatch.hpp"

#include <algorithm>
#include <cmath>

namespace pinnate {

SymmetricMatrix::SymmetricMatrix(std::size_t size) : m_size(size), m_lower_rows(size * (size + 1) / 2) {
    set_identity();
}

void SymmetricMatrix::set_identity() {
    std::ranges::fill(m_lower_rows, 0);
    for (std::size_t i = 0; i < m_size; ++i) {
        m_lower_rows[i * (i + 1) / 2 + i] = 1;
    }
}

std::vector<double> SymmetricMatrix::update_and_multiply(const RankTwoUpdate& update, std::span<const double> x) {
    constexpr std::size_t worth_threading = 300;
    const std::size_t shares = m_size < worth_threading ? 1 : thread_count();
    const auto first_row = [&](std::size_t share) { // of shares with equal areas
        return static_cast<std::size_t>(m_size * std::sqrt(static_cast<double>(share) / shares));
    };
    const SymmetricSweep sweep{m_lower_rows.data(), update.scale,    update.s.data(), update.p.data(),
                               update.v.data(),     update.q.data(), x.data()};
    std::vector<std::vector<double>> products(shares);
    parallel_for(shares, [&](std::size_t share) {
        products[share].resize(m_size);
        active_kernels().sweep_rows(sweep, first_row(share), first_row(share + 1), products[share].data());
    });
    for (std::size_t share = 1; share < shares; ++share) {
        add_scaled(products[0], 1, products[share]);
    }
    return std::move(products[0]);
}

} // namespace pinnate
