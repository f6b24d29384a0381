#pragma once

#include "compute/aligned.hpp"

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

// Dense algebra on the dispatched kernels, threaded.
namespace pinnate {

// A matrix that lives elsewhere. Entry (i, j) is data[i*row_stride + j*column_stride].
struct MatrixView {
    double* data = nullptr;
    std::size_t rows = 0;
    std::size_t columns = 0;
    std::size_t row_stride = 1;
    std::size_t column_stride = 0;

    double& operator()(std::size_t i, std::size_t j) const { return data[i * row_stride + j * column_stride]; }
    [[nodiscard]] MatrixView transposed() const { return {data, columns, rows, column_stride, row_stride}; }
    [[nodiscard]] MatrixView block(std::size_t i, std::size_t j, std::size_t height, std::size_t width) const {
        return {data + i * row_stride + j * column_stride, height, width, row_stride, column_stride};
    }
};

// Stored by columns, and zero at first.
class Matrix {
public:
    Matrix() = default;
    Matrix(std::size_t rows, std::size_t columns) { reset(rows, columns); }

    // To zeros of this size, in the same memory if that is enough.
    void reset(std::size_t rows, std::size_t columns);

    [[nodiscard]] std::size_t rows() const { return m_rows; }
    [[nodiscard]] std::size_t columns() const { return m_columns; }
    double& operator()(std::size_t i, std::size_t j) { return m_values[i + j * m_stride]; }
    double operator()(std::size_t i, std::size_t j) const { return m_values[i + j * m_stride]; }
    [[nodiscard]] std::span<double> column(std::size_t j) { return {&m_values[j * m_stride], m_rows}; }
    [[nodiscard]] std::span<const double> column(std::size_t j) const { return {&m_values[j * m_stride], m_rows}; }
    [[nodiscard]] MatrixView view() { return {m_values.data(), m_rows, m_columns, 1, m_stride}; }

private:
    std::size_t m_rows = 0;
    std::size_t m_columns = 0;
    std::size_t m_stride = 0;
    AlignedDoubles m_values;
};

double dot(std::span<const double> a, std::span<const double> b);
// y += factor*x
void add_scaled(std::span<double> y, double factor, std::span<const double> x);

enum class Part { All, Lower };

// c += factor*a*b. With Part::Lower, entries above c's diagonal are left unspecified. c's row stride must be 1.
void multiply_add(MatrixView c, double factor, MatrixView a, MatrixView b, Part part = Part::All);

// Overwrites the lower triangle with L, where a = L Lᵀ. False if `a` is not positive definite.
bool cholesky(MatrixView a);
void cholesky_solve(const Matrix& factor, std::span<double> right_side);

// Householder QR of a matrix with at least as many rows as columns.
class LeastSquares {
public:
    // `abandon` is asked between blocks of columns; if it says so, finished() is false and nothing can be solved.
    explicit LeastSquares(Matrix a, const std::function<bool()>& abandon = {});

    [[nodiscard]] bool finished() const { return m_finished; }
    // The x that minimises |a x - b|.
    [[nodiscard]] std::vector<double> solve(std::vector<double> b) const;

private:
    Matrix m_factors;
    std::vector<double> m_scales;
    bool m_finished = false;
};

} // namespace pinnate
