#include "library/motion/pivots.hpp"

#include "library/motion/small_algebra.hpp"

#include <algorithm>
#include <cmath>

// Pivoted Cholesky (Harbrecht, Peters and Schneider, Applied Numerical Mathematics 62, 2012). On the rows of an
// orthonormal basis it picks the points of the empirical interpolation of Drmač and Gugercin (SIAM Journal on
// Scientific Computing 38, 2016).
namespace pinnate {

Pivots choose_pivots(std::vector<double> squares, const std::function<std::vector<double>(std::size_t)>& products_with,
                     std::size_t most) {
    constexpr double rounding = 1e-14;
    const double least = squares.empty() ? 0 : rounding * std::ranges::max(squares);
    std::vector<std::size_t> chosen;
    std::vector<std::vector<double>> columns;
    while (chosen.size() < std::min(most, squares.size())) {
        const std::size_t next = std::ranges::max_element(squares) - squares.begin();
        if (!(squares[next] > least)) {
            break;
        }
        std::vector<double> column = products_with(next);
        std::ranges::for_each(columns,
                              [&](const std::vector<double>& earlier) { add_scaled(column, -earlier[next], earlier); });
        const double length = std::sqrt(squares[next]);
        for (std::size_t index = 0; index < column.size(); ++index) {
            column[index] = index == next ? length : column[index] / length;
            squares[index] -= column[index] * column[index];
        }
        squares[next] = 0;
        chosen.push_back(next);
        columns.push_back(std::move(column));
    }
    Matrix lower(chosen.size(), chosen.size());
    for (std::size_t column = 0; column < chosen.size(); ++column) {
        for (std::size_t row = column; row < chosen.size(); ++row) {
            lower(row, column) = columns[column][chosen[row]];
        }
    }
    return {std::move(chosen), std::move(lower)};
}

std::vector<std::size_t> spanning_columns(const Matrix& vectors, int rounds) {
    std::vector<double> squares(vectors.columns());
    for (std::size_t index = 0; index < squares.size(); ++index) {
        squares[index] = dot(vectors.column(index), vectors.column(index));
    }
    const auto products_with = [&](std::size_t index) { return transposed_times(vectors, vectors.column(index)); };
    std::vector<std::size_t> all;
    for (int round = 0; round < rounds; ++round) {
        for (const std::size_t index : choose_pivots(squares, products_with, vectors.rows()).chosen) {
            all.push_back(index);
            squares[index] = 0;
        }
    }
    std::ranges::sort(all);
    return all;
}

} // namespace pinnate
