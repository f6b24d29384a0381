#pragma once

#include "compute/dense.hpp"

#include <memory>

// Dense algebra on matrices so small that threads would only cost time.
namespace pinnate {

// For products that only read it.
MatrixView view_of(const Matrix& matrix);
Matrix product(MatrixView a, MatrixView b);
Matrix from_columns(std::span<const std::vector<double>> columns);

// y = a x, and y = aᵀ x.
void multiply(const Matrix& a, std::span<const double> x, std::span<double> y);
void multiply_transposed(const Matrix& a, std::span<const double> x, std::span<double> y);
std::vector<double> times(const Matrix& a, std::span<const double> x);
std::vector<double> transposed_times(const Matrix& a, std::span<const double> x);

// So that a file need hold no more digits. Numbers too large or too small for that stay as they are.
void round_to_single(Matrix& matrix);

double norm_of(std::span<const double> x);

// The factors of a square matrix whose rows may be in any units. A singular one gives solutions that are not finite.
class DenseLu {
public:
    DenseLu();
    DenseLu(DenseLu&& other) noexcept;
    DenseLu& operator=(DenseLu&& other) noexcept;
    ~DenseLu();

    void factorise(MatrixView matrix);
    void solve(std::span<double> right_side) const;

private:
    struct Factors;
    std::unique_ptr<Factors> m_factors;
};

// Of a symmetric matrix that has no negative eigenvalues.
struct Eigenpairs {
    std::vector<double> values; // descending
    Matrix vectors;
};

Eigenpairs eigenpairs_of(const Matrix& symmetric);

} // namespace pinnate
