#include "library/building/field_products.hpp"

#include "base/parallel.hpp"
#include "compute/dispatch.hpp"

#include <algorithm>

namespace pinnate {

Matrix times(const BlockMatrix& matrix, const Matrix& functions) {
    constexpr std::size_t nodes_at_a_time = 64;
    const BlockPattern& pattern = matrix.pattern();
    Matrix result(functions.rows(), functions.columns());
    parallel_for((pattern.nodes() + nodes_at_a_time - 1) / nodes_at_a_time, [&](std::size_t part) {
        std::vector<double> factors;
        std::vector<const double*> columns;
        const std::size_t padded = (functions.rows() + 7) / 8 * 8;
        for (std::size_t node = part * nodes_at_a_time; node < std::min(pattern.nodes(), (part + 1) * nodes_at_a_time);
             ++node) {
            for (std::size_t row = 0; row < pattern.size_of(node); ++row) {
                factors.clear();
                columns.clear();
                for (std::size_t at = pattern.starts[node]; at < pattern.starts[node + 1]; ++at) {
                    const std::size_t other = pattern.neighbours[at];
                    const double* entries = &matrix.values()[pattern.offsets[at] + row * pattern.size_of(other)];
                    for (std::size_t column = 0; column < pattern.size_of(other); ++column) {
                        if (entries[column] != 0) {
                            factors.push_back(entries[column]);
                            columns.push_back(functions.column(pattern.firsts[other] + column).data());
                        }
                    }
                }
                active_kernels().combine_rows(result.column(pattern.firsts[node] + row).data(), factors.data(),
                                              columns.data(), factors.size(), padded);
            }
        }
    });
    return result;
}

FieldProducts::FieldProducts(const FamilyForm& form, std::shared_ptr<const galerkin::Space> space, int rule_points)
    : m_form(form), m_assembler(std::move(space), form.numbers(), rule_points, [] { return false; }),
      m_owners(m_assembler.space()->field_of_each()),
      m_mass(matrix(std::vector<double>(form.fields(), 1), std::vector<double>(form.fields()))),
      m_hats(m_assembler.space()->constants(std::vector<double>(form.fields(), 1))), m_means(m_mass.times(m_hats)) {
    m_volume = dot(m_hats, m_means) / static_cast<double>(form.fields());
    for (const std::span<double> values : {m_mass.values(), std::span(m_means)}) {
        std::ranges::for_each(values, [this](double& value) { value /= m_volume; });
    }
}

BlockMatrix FieldProducts::matrix(std::span<const double> of_values, std::span<const double> of_gradients) const {
    const galerkin::Space& space = *m_assembler.space();
    std::vector<Expr> rows = m_form.formulation().no_rows();
    for (int index = 0, row = 0; std::cmp_less(index, space.fields()); ++index) {
        rows[row++] = of_values[index] / m_volume * field({index});
        for (int c = 0; c < space.mesh().dimensions; ++c) {
            rows[row++] = of_gradients[index] / m_volume * field({index, {c}});
        }
    }
    const galerkin::Term cells{m_form.formulation().compiled(rows), galerkin::MeshPlace(Points()).sites(space)};
    return m_assembler.linearise({&cells, 1}, std::vector<double>(m_assembler.size())).matrix;
}

Matrix FieldProducts::remove_means(Matrix& functions) const {
    Matrix means(functions.rows(), m_form.fields());
    for (std::size_t weight = 0; weight < m_owners.size(); ++weight) {
        add_scaled(means.column(m_owners[weight]), m_means[weight], functions.column(weight));
    }
    for (std::size_t weight = 0; weight < m_owners.size(); ++weight) {
        add_scaled(functions.column(weight), -m_hats[weight], means.column(m_owners[weight]));
    }
    return means;
}

Matrix FieldProducts::squares(const BlockMatrix& matrix, const Matrix& functions) const {
    const Matrix duals = times(matrix, functions);
    Matrix found(functions.rows(), m_form.fields());
    for (std::size_t weight = 0; weight < m_owners.size(); ++weight) {
        for (std::size_t row = 0; row < functions.rows(); ++row) {
            found(row, m_owners[weight]) += functions(row, weight) * duals(row, weight);
        }
    }
    return found;
}

Matrix FieldProducts::only(std::span<const int> fields, Matrix functions) const {
    for (std::size_t weight = 0; weight < m_owners.size(); ++weight) {
        if (std::ranges::count(fields, m_owners[weight]) == 0) {
            std::ranges::fill(functions.column(weight), 0);
        }
    }
    return functions;
}

Matrix FieldProducts::as_rows(std::span<const std::vector<double>> weights) const {
    Matrix functions(weights.size(), m_owners.size());
    for (std::size_t weight = 0; weight < m_owners.size(); ++weight) {
        std::ranges::transform(weights, functions.column(weight).begin(),
                               [weight](const std::vector<double>& own) { return own[weight]; });
    }
    return functions;
}

} // namespace pinnate
