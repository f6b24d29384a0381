#include "compute/dense.hpp"
#include "compute/dispatch.hpp"
#include "compute/symmetric.hpp"
#include "support/catch.hpp"
#include "support/numbers.hpp"

using namespace pinnate;
using namespace pinnate::testing;

namespace {

Matrix random_matrix(std::size_t rows, std::size_t columns, Random& random) {
    Matrix matrix(rows, columns);
    for (std::size_t j = 0; j < columns; ++j) {
        std::ranges::copy(random_numbers(rows, random), matrix.column(j).begin());
    }
    return matrix;
}

std::vector<double> times(const MatrixView& a, const std::vector<double>& x) {
    std::vector<double> product(a.rows);
    for (std::size_t i = 0; i < a.rows; ++i) {
        for (std::size_t j = 0; j < a.columns; ++j) {
            product[i] += a(i, j) * x[j];
        }
    }
    return product;
}

} // namespace

TEST_CASE("Matrix products agree with plain loops for any sizes and strides") {
    use_kernels(*GENERATE(from_range(runnable_kernels())));
    Random random(3);
    for (int trial = 0; trial < 24; ++trial) {
        const auto size = [&] { return 1 + random() % (trial < 12 ? 20 : 330); };
        const std::size_t rows = size();
        const std::size_t depth = size();
        const std::size_t columns = size();
        const bool turn_a = trial % 2 == 0;
        const bool turn_b = trial % 4 < 2;
        Matrix a = random_matrix(turn_a ? depth : rows, turn_a ? rows : depth, random);
        Matrix b = random_matrix(turn_b ? columns : depth, turn_b ? depth : columns, random);
        const MatrixView left = turn_a ? a.view().transposed() : a.view();
        const MatrixView right = turn_b ? b.view().transposed() : b.view();
        Matrix c = random_matrix(rows, columns, random);
        const std::vector<double> x = random_numbers(columns, random);
        std::vector<double> want = times(c.view(), x);
        add_scaled(want, -0.5, times(left, times(right, x)));

        multiply_add(c.view(), -0.5, left, right);
        CHECK(relative_distance(times(c.view(), x), want) < 1e-13);
    }
}

TEST_CASE("Cholesky and QR both recover the solution of a least-squares problem") {
    use_kernels(*GENERATE(from_range(runnable_kernels())));
    const std::size_t unknowns = GENERATE(1, 13, 230);
    Random random(4);
    Matrix a = random_matrix(2 * unknowns + 3, unknowns, random);
    const std::vector<double> b = random_numbers(a.rows(), random);

    const std::vector<double> x = LeastSquares(a).solve(b);
    std::vector<double> projected = times(a.view().transposed(), b);
    CHECK(relative_distance(times(a.view().transposed(), times(a.view(), x)), projected) < 1e-12);

    Matrix gram(unknowns, unknowns);
    multiply_add(gram.view(), 1, a.view().transposed(), a.view(), Part::Lower);
    REQUIRE(cholesky(gram.view()));
    cholesky_solve(gram, projected);
    CHECK(relative_distance(projected, x) < 1e-11);
}

TEST_CASE("Factorisations report what they could not finish") {
    Matrix indefinite(2, 2);
    indefinite(0, 0) = indefinite(1, 1) = 1;
    indefinite(1, 0) = 2;
    CHECK_FALSE(cholesky(indefinite.view()));
    Random random(5);
    CHECK_FALSE(LeastSquares(random_matrix(50, 40, random), [] { return true; }).finished());
}

TEST_CASE("A symmetric matrix updates and multiplies as a full one does") {
    use_kernels(*GENERATE(from_range(runnable_kernels())));
    const std::size_t size = GENERATE(3, 333);
    Random random(6);
    SymmetricMatrix half(size);
    Matrix full(size, size);
    for (std::size_t i = 0; i < size; ++i) {
        full(i, i) = 1;
    }
    for (int step = 0; step < 2; ++step) {
        RankTwoUpdate update(size);
        update.scale = 0.7;
        update.s = update.q = random_numbers(size, random);
        update.v = update.p = random_numbers(size, random);
        for (std::size_t i = 0; i < size; ++i) {
            for (std::size_t j = 0; j < size; ++j) {
                full(i, j) = 0.7 * full(i, j) + update.s[i] * update.p[j] + update.v[i] * update.q[j];
            }
        }
        const std::vector<double> x = random_numbers(size, random);
        CHECK(relative_distance(half.update_and_multiply(update, x), times(full.view(), x)) < 1e-13);
    }
}
