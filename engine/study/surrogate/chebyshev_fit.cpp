#include "study/surrogate/chebyshev_fit.hpp"

#include "base/infinity.hpp"
#include "base/parallel.hpp"
#include "compute/triangular.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

// Adaptive least squares (Migliorati, Adaptive polynomial approximation by means of random discrete least squares,
// 2015): of the terms next to those in use, it takes the ones that are most correlated with the residual. For points
// with the arcsine density the terms are orthogonal, so the normal equations are well conditioned with a few points
// for each.
namespace pinnate {
namespace {

using TermList = std::vector<ChebyshevFit::Degrees>;

constexpr std::size_t points_per_block = 256;
constexpr double fit_ridge = 1e-12;
constexpr double kept_term_share = 0.9;        // the weakest must win their places again
constexpr std::size_t candidates_per_term = 3; // of those in use afterwards
constexpr int longest_stride = 2;              // a function that is even or odd has every other degree

// Calls `use` for each block of samples, with the index of its first and a row of the terms' weighted values for each.
void for_each_block(const TermList& terms, const FitSamples& samples,
                    const std::function<void(std::size_t first, MatrixView values)>& use) {
    const Columns& points = samples.points;
    const std::size_t dimensions = terms.front().size();
    int highest = 1;
    std::ranges::for_each(terms, [&](const auto& term) { highest = std::max(highest, std::ranges::max(term)); });
    Matrix factors(points_per_block, (highest + 1) * dimensions);
    Matrix values(points_per_block, terms.size());
    for (std::size_t first = 0; first < points.size(); first += points_per_block) {
        const std::size_t count = std::min(points_per_block, points.size() - first);
        for (std::size_t at = 0; at < factors.columns(); ++at) {
            for (std::size_t point = 0; point < count; ++point) {
                const double z = points[first + point][at % dimensions];
                factors(point, at) =
                    at == 0           ? samples.weights[first + point] // every term has a factor of the first axis
                    : at < dimensions ? 1
                    : at < 2 * dimensions
                        ? z * factors(point, at - dimensions)
                        : 2 * z * factors(point, at - dimensions) - factors(point, at - 2 * dimensions);
            }
        }
        parallel_for(terms.size(), [&](std::size_t term) {
            const std::span<double> own = values.column(term);
            std::ranges::copy(factors.column(terms[term][0] * dimensions), own.begin());
            for (std::size_t axis = 1; axis < dimensions; ++axis) {
                if (const int degree = terms[term][axis]; degree > 0) {
                    std::ranges::transform(own, factors.column(degree * dimensions + axis), own.begin(),
                                           std::multiplies());
                }
            }
        });
        use(first, values.view().block(0, 0, count, terms.size()));
    }
}

double squares_of_row(const Matrix& matrix, std::size_t row) {
    double squares = 0;
    for (std::size_t column = 0; column < matrix.columns(); ++column) {
        squares += matrix(row, column) * matrix(row, column);
    }
    return squares;
}

// A row for each sample.
Matrix weighted_values(const FitSamples& samples) {
    Matrix values(samples.values.size(), samples.values.front().size());
    for (std::size_t row = 0; row < values.rows(); ++row) {
        for (std::size_t column = 0; column < values.columns(); ++column) {
            values(row, column) = samples.weights[row] * samples.values[row][column];
        }
    }
    return values;
}

TermList by_descending(const TermList& terms, const std::vector<double>& merits) {
    std::vector<std::size_t> order(terms.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t index) { return merits[index]; });
    TermList sorted;
    std::ranges::transform(order, std::back_inserter(sorted), [&](std::size_t index) { return terms[index]; });
    return sorted;
}

// New terms, next to the first of `ranked`.
TermList neighbours_of(const TermList& ranked, std::size_t most) {
    std::set<ChebyshevFit::Degrees> known(ranked.begin(), ranked.end());
    TermList found;
    for (auto term = ranked.begin(); term != ranked.end() && found.size() < most; ++term) {
        for (std::size_t axis = 0; axis < term->size(); ++axis) {
            ChebyshevFit::Degrees next = *term;
            while (next[axis]++ < (*term)[axis] + longest_stride) {
                if (known.insert(next).second) {
                    found.push_back(next);
                }
            }
        }
    }
    return found;
}

// With all terms of lower degrees. The span of such a set is the same whatever the weights of the samples.
void take_with_divisors(ChebyshevFit::Degrees term, std::set<ChebyshevFit::Degrees>& taken) {
    if (!taken.insert(term).second) {
        return;
    }
    for (int& degree : term) {
        if (degree > 0) {
            --degree;
            take_with_divisors(term, taken);
            ++degree;
        }
    }
}

} // namespace

ChebyshevFit::ChebyshevFit(std::size_t dimensions) : m_terms(dimensions + 1, Degrees(dimensions)) {
    for (std::size_t axis = 0; axis < dimensions; ++axis) {
        m_terms[axis + 1][axis] = 1;
    }
}

void ChebyshevFit::fit(const FitSamples& samples) {
    Matrix wanted = weighted_values(samples);
    Matrix normal(m_terms.size(), m_terms.size());
    m_weights.reset(m_terms.size(), wanted.columns());
    for_each_block(m_terms, samples, [&](std::size_t first, MatrixView block) {
        multiply_add(normal.view(), 1, block.transposed(), block, Part::Lower);
        multiply_add(m_weights.view(), 1, block.transposed(),
                     wanted.view().block(first, 0, block.rows, wanted.columns()));
    });
    m_squares.clear();
    for (std::size_t term = 0; term < m_terms.size(); ++term) {
        m_squares.push_back(normal(term, term) *= 1 + fit_ridge);
    }
    if (!cholesky(normal.view())) {
        throw std::runtime_error("The members are too few, or too much alike, to fit polynomials to.");
    }
    solve_lower(normal.view(), m_weights.view());
    solve_lower_transposed(normal.view(), m_weights.view());
}

std::vector<ChebyshevFit::Degrees> ChebyshevFit::ranked_terms() const {
    std::vector<double> energies{infinity};
    for (std::size_t term = 1; term < m_terms.size(); ++term) {
        energies.push_back(m_squares[term] * squares_of_row(m_weights, term));
    }
    return by_descending(m_terms, energies);
}

void ChebyshevFit::grow(std::size_t count, const FitSamples& samples) {
    Matrix residuals = weighted_values(samples);
    const auto rows_of = [&](std::size_t first, const MatrixView& block) {
        return residuals.view().block(first, 0, block.rows, residuals.columns());
    };
    for_each_block(m_terms, samples, [&](std::size_t first, MatrixView block) {
        multiply_add(rows_of(first, block), -1, block, m_weights.view());
    });
    TermList ranked = ranked_terms();
    TermList candidates = neighbours_of(ranked, candidates_per_term * count);
    Matrix products(candidates.size(), residuals.columns());
    std::vector<double> gains(candidates.size());
    for_each_block(candidates, samples, [&](std::size_t first, MatrixView block) {
        multiply_add(products.view(), 1, block.transposed(), rows_of(first, block));
        for (std::size_t term = 0; term < gains.size(); ++term) {
            const std::span<const double> own(&block(0, term), block.rows);
            gains[term] += dot(own, own);
        }
    });
    for (std::size_t term = 0; term < gains.size(); ++term) {
        gains[term] = squares_of_row(products, term) / gains[term];
    }
    candidates = by_descending(candidates, gains);
    ranked.resize(static_cast<std::size_t>(std::ceil(kept_term_share * static_cast<double>(ranked.size()))));
    std::set<Degrees> taken;
    std::ranges::for_each(ranked, [&](const Degrees& term) { take_with_divisors(term, taken); });
    for (auto term = candidates.begin(); term != candidates.end() && taken.size() < count; ++term) {
        take_with_divisors(*term, taken);
    }
    m_terms.assign(taken.begin(), taken.end());
    fit(samples);
}

} // namespace pinnate
