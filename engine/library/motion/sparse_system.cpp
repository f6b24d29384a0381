#include "library/motion/sparse_system.hpp"

#include <Eigen/SparseCholesky>

#include <vector>

namespace pinnate {

struct SparseSystem::Factors {
    Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> decomposition;
};

SparseSystem::SparseSystem(int size, std::span<const Entry> entries) {
    if (size == 0) {
        return;
    }
    std::vector<Eigen::Triplet<double>> triplets;
    triplets.reserve(entries.size());
    for (const auto& [row, column, value] : entries) {
        triplets.emplace_back(row, column, value);
    }
    Eigen::SparseMatrix<double> matrix(size, size);
    matrix.setFromTriplets(triplets.begin(), triplets.end());
    auto factors = std::make_shared<Factors>();
    factors->decomposition.compute(matrix);
    m_factors = std::move(factors);
}

void SparseSystem::solve(std::span<double> right_side) const {
    if (m_factors) {
        Eigen::Map<Eigen::VectorXd> x(right_side.data(), static_cast<Eigen::Index>(right_side.size()));
        x = Eigen::VectorXd(m_factors->decomposition.solve(x));
    }
}

} // namespace pinnate
