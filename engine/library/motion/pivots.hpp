#pragma once

#include "compute/dense.hpp"

namespace pinnate {

// Cholesky's factor of the products of some vectors, when each next is the one that those before it leave most of.
struct Pivots {
    std::vector<std::size_t> chosen;
    Matrix lower; // a row and a column for each of those
};

// Until `most` are chosen, or all that is left is rounding. `squares` are those of the vectors' lengths, and
// `products_with` gives the products of all with one.
Pivots choose_pivots(std::vector<double> squares, const std::function<std::vector<double>(std::size_t)>& products_with,
                     std::size_t most);

// Columns that span the others well, `rounds` times over with no column taken twice. Ascending.
std::vector<std::size_t> spanning_columns(const Matrix& vectors, int rounds);

} // namespace pinnate
