#pragma once

#include "compute/dense.hpp"

#include <pinnate/data.hpp>

namespace pinnate {

// Each has an entry for each sample. A sample's misses count times its weight, and all of its values alike.
struct FitSamples {
    Columns points;
    Columns values;
    std::vector<double> weights;
};

// Polynomials on [-1, 1]^d that share a sparse set of terms, each a product of Chebyshev's polynomials.
class ChebyshevFit {
public:
    using Degrees = std::vector<int>; // by dimension

    // With the terms up to degree 1, of which the constant is first, and stays so.
    explicit ChebyshevFit(std::size_t dimensions);

    [[nodiscard]] const std::vector<Degrees>& terms() const { return m_terms; }
    // A row for each term, and a column for each polynomial.
    [[nodiscard]] const Matrix& weights() const { return m_weights; }

    // By least squares.
    void fit(const FitSamples& samples);
    // Takes the terms that promise most, until it has about `count`, and fits again. It must have been fitted before.
    void grow(std::size_t count, const FitSamples& samples);

private:
    // The terms, from that with the largest weights to that with the least; but the constant is first.
    [[nodiscard]] std::vector<Degrees> ranked_terms() const;

    std::vector<Degrees> m_terms;
    Matrix m_weights;
    std::vector<double> m_squares; // of each term, over the samples
};

} // namespace pinnate
