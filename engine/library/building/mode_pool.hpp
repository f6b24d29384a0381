#pragma once

#include "library/building/field_products.hpp"

namespace pinnate {

// Orthonormal functions that span all that have been absorbed, as far as an accuracy goes.
class ModePool {
public:
    // The coefficients of each function, which is a row. Those of functions that join the pool later are 0.
    Columns absorb(Matrix functions, const BlockMatrix& metric, double accuracy);

    [[nodiscard]] std::size_t rank() const { return m_functions.rows(); }
    // A row for each column of coefficients.
    [[nodiscard]] Matrix mixtures(const Matrix& coefficients) const;

private:
    Matrix m_functions;
};

} // namespace pinnate
