#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace pinnate {

// h = scale*h + s pᵀ + v qᵀ, where the last two terms add up to a symmetric matrix.
struct RankTwoUpdate {
    double scale = 1;
    std::vector<double> s, p, v, q;

    explicit RankTwoUpdate(std::size_t size) : s(size), p(size), v(size), q(size) {}
};

// A quasi-Newton matrix. It outgrows the cache, so half is stored, and one pass both updates and applies it.
class SymmetricMatrix {
public:
    explicit SymmetricMatrix(std::size_t size);

    void set_identity();
    [[nodiscard]] std::vector<double> update_and_multiply(const RankTwoUpdate& update, std::span<const double> x);

private:
    std::size_t m_size;
    std::vector<double> m_lower_rows;
};

} // namespace pinnate
