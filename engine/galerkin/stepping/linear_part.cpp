#include "galerkin/stepping/linear_part.hpp"

#include "compute/dense.hpp"
#include "expression/calculus.hpp"
#include "expression/table.hpp"
#include "geometry/mesh/cell_map.hpp"
#include "geometry/mesh/simplex_rule.hpp"

#include <algorithm>
#include <cmath>

// R(t, w, w', w'') = K w + C w' + M w'' + the other terms. A product with a matrix costs several times less than the
// integral that it stands for, and the matrices can afford a rule that sees every value of a table.
namespace pinnate::galerkin {
namespace {

constexpr double rule_points_per_knot = 1.5;

bool is_fixed(const Expr& formula) {
    return !contains(formula, Op::Parameter) && !contains(formula, Op::Input);
}

bool is_coefficient(const Expr& formula) {
    return is_fixed(formula) && !contains(formula, Op::Field);
}

// A row as the sum of its fixed linear terms of each order in time, written with the fields' values, and the rest.
using Parts = std::array<Expr, 4>;

void sort_terms(const Expr& formula, const Expr& factor, Parts& parts) {
    const std::vector<Expr>& operands = formula->operands;
    const bool has_fields = contains(formula, Op::Field);
    if (formula->op == Op::Field) {
        parts.at(formula->site) = parts.at(formula->site) + factor * field({formula->index, formula->derivative});
    } else if (has_fields && (formula->op == Op::Add || formula->op == Op::Subtract)) {
        sort_terms(operands[0], factor, parts);
        sort_terms(operands[1], formula->op == Op::Add ? factor : -factor, parts);
    } else if (has_fields && formula->op == Op::Negate) {
        sort_terms(operands[0], -factor, parts);
    } else if (has_fields && formula->op == Op::Multiply && std::ranges::any_of(operands, is_coefficient)) {
        const int outer = is_coefficient(operands[0]) ? 0 : 1;
        sort_terms(operands[1 - outer], factor * operands[outer], parts);
    } else if (has_fields && formula->op == Op::Divide && is_coefficient(operands[1])) {
        sort_terms(operands[0], factor / operands[1], parts);
    } else {
        parts.back() = parts.back() + factor * formula;
    }
}

int rule_points_for(std::span<const Expr> rows, const Assembler& assembler) {
    const Mesh& mesh = assembler.space()->mesh();
    double knots = 0; // along a side of the domain
    for (const Expr& part : find_all(rows, Op::Lookup)) {
        if (part->operands.size() == 2 && mesh.dimensions == 2) {
            knots = std::max(knots, std::sqrt(static_cast<double>(part->table->values().size())));
        }
    }
    double largest = 0;
    double whole = 0;
    for (std::size_t cell = 0; cell < mesh.cells.size() && knots > 0; ++cell) {
        const double volume = std::abs(CellMap(mesh, cell).straight_volume());
        largest = std::max(largest, volume);
        whole += volume;
    }
    const int wanted = knots > 0 ? static_cast<int>(rule_points_per_knot * knots * std::sqrt(largest / whole)) : 0;
    return std::max(assembler.rule_points(), std::min(wanted, most_rule_points));
}

} // namespace

LinearPart::LinearPart(const Formulation& formulation, const Assembler& assembler)
    : m_others(formulation.terms(*assembler.space())) {
    std::array<std::vector<Expr>, 4> rows;
    for (const Expr& row : formulation.volume_rows()) {
        Parts parts;
        sort_terms(row, 1, parts);
        for (std::size_t kind = 0; kind < parts.size(); ++kind) {
            rows.at(kind).push_back(parts.at(kind));
        }
    }
    Term& volume = m_others.front();
    const Term rest =
        formulation.term_of(rows.back(), rows.back() == formulation.no_rows() ? std::vector<Site>() : volume.sites);
    // With gradients, the integral costs as much without the linear terms as with them.
    if (rest.has_gradients && rule_points_for(formulation.volume_rows(), assembler) == assembler.rule_points()) {
        return;
    }
    const std::vector<double> zeros(assembler.size());
    for (std::size_t order = 0; order < m_matrices.size(); ++order) {
        if (rows.at(order) != formulation.no_rows()) {
            const Term term = formulation.term_of(rows.at(order), volume.sites);
            const Assembler once = assembler.with_rule(rule_points_for(rows.at(order), assembler));
            m_matrices.at(order).emplace(once.linearise({&term, 1}, zeros).matrix);
        }
    }
    volume = rest;
}

void LinearPart::add_residual(std::span<const double> x, const Moment& moment, std::span<double> residual) const {
    for (std::size_t order = 0; order < m_matrices.size(); ++order) {
        if (const std::optional<BlockMatrix>& matrix = m_matrices.at(order)) {
            const std::size_t weights = matrix->pattern().unknowns();
            const std::span<const double> own = (order == 0 ? x : moment.rates.at(order - 1)).first(weights);
            if (std::ranges::any_of(own, [](double entry) { return entry != 0; })) {
                add_scaled(residual.first(weights), 1, matrix->times(own));
            }
        }
    }
}

void LinearPart::add_slopes(const Moment& moment, BlockMatrix& slopes) const {
    for (double factor = 1; const std::optional<BlockMatrix>& matrix : m_matrices) {
        if (matrix) {
            add_scaled(slopes.values(), factor, matrix->values());
        }
        factor *= moment.slope;
    }
}

} // namespace pinnate::galerkin
