#include "library/motion/small_algebra.hpp"

#include "compute/dispatch.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/LU>

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

using StridedMatrix = Eigen::Map<const Eigen::MatrixXd, 0, Eigen::OuterStride<>>;

StridedMatrix mapped(const MatrixView& view) {
    return {view.data, static_cast<Eigen::Index>(view.rows), static_cast<Eigen::Index>(view.columns),
            Eigen::OuterStride<>(static_cast<Eigen::Index>(view.column_stride))};
}

// The kernels read and write whole columns, padding included.
double* padded(std::size_t stride) {
    thread_local AlignedDoubles room;
    room.resize(std::max(room.size(), stride));
    return room.data();
}

} // namespace

MatrixView view_of(const Matrix& matrix) {
    return const_cast<Matrix&>(matrix).view(); // NOLINT(cppcoreguidelines-pro-type-const-cast)
}

Matrix product(MatrixView a, MatrixView b) {
    Matrix result(a.rows, b.columns);
    if (a.columns > 0) {
        multiply_add(result.view(), 1, a, b);
    }
    return result;
}

Matrix from_columns(std::span<const std::vector<double>> columns) {
    Matrix matrix(columns.empty() ? 0 : columns.front().size(), columns.size());
    for (std::size_t index = 0; index < columns.size(); ++index) {
        std::ranges::copy(columns[index], matrix.column(index).begin());
    }
    return matrix;
}

void multiply(const Matrix& a, std::span<const double> x, std::span<double> y) {
    if (a.columns() == 0) {
        std::ranges::fill(y, 0);
        return;
    }
    const MatrixView view = view_of(a);
    double* sums = padded(view.column_stride);
    active_kernels().table_sums(view.data, view.column_stride, view.columns, x.data(), sums);
    std::copy_n(sums, view.rows, y.begin());
}

void multiply_transposed(const Matrix& a, std::span<const double> x, std::span<double> y) {
    const MatrixView view = view_of(a);
    double* weights = padded(view.column_stride);
    std::fill(std::copy_n(x.begin(), view.rows, weights), weights + view.column_stride, 0);
    active_kernels().table_dots(view.data, view.column_stride, view.columns, weights, y.data());
}

std::vector<double> times(const Matrix& a, std::span<const double> x) {
    std::vector<double> y(a.rows());
    multiply(a, x, y);
    return y;
}

std::vector<double> transposed_times(const Matrix& a, std::span<const double> x) {
    std::vector<double> y(a.columns());
    multiply_transposed(a, x, y);
    return y;
}

void round_to_single(Matrix& matrix) {
    constexpr double widest_range = 1e25;
    const double largest = matrix.columns() == 0 ? 0 : mapped(matrix.view()).cwiseAbs().maxCoeff();
    for (std::size_t column = 0; column < matrix.columns() && largest < widest_range && largest > 1 / widest_range;
         ++column) {
        std::ranges::for_each(matrix.column(column), [](double& value) { value = static_cast<float>(value); });
    }
}

double norm_of(std::span<const double> x) {
    return std::sqrt(dot(x, x));
}

struct DenseLu::Factors {
    Eigen::VectorXd row_scales;
    Eigen::PartialPivLU<Eigen::MatrixXd> decomposition;
};

DenseLu::DenseLu() : m_factors(std::make_unique<Factors>()) {}
DenseLu::DenseLu(DenseLu&&) noexcept = default;
DenseLu& DenseLu::operator=(DenseLu&&) noexcept = default;
DenseLu::~DenseLu() = default;

void DenseLu::factorise(MatrixView matrix) {
    const StridedMatrix entries = mapped(matrix);
    Eigen::VectorXd& scales = m_factors->row_scales;
    scales.setZero(entries.rows());
    for (Eigen::Index column = 0; column < entries.cols(); ++column) {
        scales = scales.cwiseMax(entries.col(column).cwiseAbs());
    }
    scales = scales.cwiseInverse();
    m_factors->decomposition.compute(scales.asDiagonal() * entries);
}

void DenseLu::solve(std::span<double> right_side) const {
    Eigen::Map<Eigen::VectorXd> x(right_side.data(), static_cast<Eigen::Index>(right_side.size()));
    thread_local Eigen::VectorXd scaled;
    scaled = x.cwiseProduct(m_factors->row_scales);
    x = m_factors->decomposition.solve(scaled);
}

Eigenpairs eigenpairs_of(const Matrix& symmetric) {
    const std::size_t size = symmetric.rows();
    Eigenpairs found{.vectors = Matrix(size, size)};
    if (size == 0) {
        return found;
    }
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver{Eigen::MatrixXd(mapped(view_of(symmetric)))};
    for (std::size_t index = 0; index < size; ++index) {
        const auto own = static_cast<Eigen::Index>(size - 1 - index);
        found.values.push_back(std::max(0.0, solver.eigenvalues()(own)));
        std::copy_n(&solver.eigenvectors()(0, own), size, found.vectors.column(index).begin());
    }
    return found;
}

} // namespace pinnate
