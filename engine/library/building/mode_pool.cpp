#include "library/building/mode_pool.hpp"

#include <algorithm>
#include <cmath>

// Gram and Schmidt's method by blocks, twice over, and then the principal components of what is left.
namespace pinnate {
namespace {

constexpr std::size_t most_pooled = 600;
constexpr std::size_t most_pooled_numbers = 30'000'000;
// Of the largest square that is left. Smaller components would not be orthogonal, and wait for another turn.
constexpr double pool_rounding = 1e-7;

} // namespace

Columns ModePool::absorb(Matrix functions, const BlockMatrix& metric, double accuracy) {
    const std::size_t count = functions.rows();
    const std::size_t known = rank();
    Columns found(count, std::vector<double>(known));
    Matrix duals = times(metric, functions);
    for (int pass = 0; pass < 2 && known > 0; ++pass) {
        Matrix parts = product(duals.view(), m_functions.view().transposed());
        multiply_add(functions.view(), -1, parts.view(), m_functions.view());
        for (std::size_t row = 0; row < count; ++row) {
            for (std::size_t index = 0; index < known; ++index) {
                found[row][index] += parts(row, index);
            }
        }
        duals = pass == 0 ? times(metric, functions) : std::move(duals);
    }
    auto [squares, vectors] = eigenpairs_of(product(duals.view(), functions.view().transposed()));
    const double least = std::max(accuracy * accuracy, pool_rounding * squares.front());
    const std::size_t added =
        std::min<std::size_t>(std::min(most_pooled, most_pooled_numbers / functions.columns()) - known,
                              std::ranges::count_if(squares, [least](double each) { return each > least; }));
    if (added == 0) {
        return found;
    }
    for (std::size_t index = 0; index < added; ++index) {
        const double length = std::sqrt(squares[index]);
        for (std::size_t row = 0; row < count; ++row) {
            found[row].push_back(length * vectors(row, index));
            vectors(row, index) /= length;
        }
    }
    Matrix all(known + added, functions.columns());
    for (std::size_t weight = 0; known > 0 && weight < all.columns(); ++weight) {
        std::ranges::copy(m_functions.column(weight), all.column(weight).begin());
    }
    multiply_add(all.view().block(known, 0, added, all.columns()), 1,
                 vectors.view().block(0, 0, count, added).transposed(), functions.view());
    m_functions = std::move(all);
    if (added < count && squares[added] > accuracy * accuracy) {
        for (std::size_t row = 0; const std::vector<double>& again : absorb(std::move(functions), metric, accuracy)) {
            found[row].resize(known);
            found[row].resize(again.size());
            add_scaled(found[row++], 1, again);
        }
    }
    return found;
}

Matrix ModePool::mixtures(const Matrix& coefficients) const {
    return product(view_of(coefficients).transposed(), view_of(m_functions));
}

} // namespace pinnate
