#include "problem/linearisation.hpp"

#include "expression/calculus.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pinnate {
namespace {

double gain(const Derivative& derivative, const Rates& rates) {
    double product = 1;
    for (const int c : derivative) {
        product *= rates[c];
    }
    return product;
}

std::vector<Expr> slopes_of(const Expr& residual) {
    std::vector<Expr> slopes = find_all({&residual, 1}, Op::Field);
    for (Expr& slope : slopes) {
        slope = partial(residual, slope);
    }
    return slopes;
}

} // namespace

Expr at_centres(const Expr& formula, const FieldEstimates& fields, const Problem& problem, const Domain& domain) {
    return substitute(formula, [&](const Expr& part) -> std::optional<Expr> {
        if (part->op == Op::Field) {
            return part->derivative.empty() ? fields[part->index].centre : 0;
        }
        if (part->op != Op::Integral) {
            return {};
        }
        const auto& [integrand, place] = problem.integrals[part->index];
        const Expr level = at_centres(integrand, fields, problem, domain);
        const Points points = domain.quadrature(place, 128);
        const Columns values = Evaluator({&level, 1}, problem.parameter_values()).run(points);
        return std::inner_product(points.weights.begin(), points.weights.end(), values[0].begin(), 0.0);
    });
}

double Sensitivity::stiffness(int field, const Rates& rates) const {
    double total = 0;
    for (const auto& [jet, size] : sizes) {
        total += jet.field == field ? size * gain(jet.derivative, rates) : 0;
    }
    return total;
}

double Sensitivity::natural_rate(int field, int coordinate, Rates rates) const {
    std::ptrdiff_t order = 0;
    double leading = 0;
    for (const auto& [jet, size] : sizes) {
        const std::ptrdiff_t count = std::ranges::count(jet.derivative, coordinate);
        if (jet.field == field && size > 0 && count > order && count == std::ssize(jet.derivative)) {
            order = count;
            leading = size;
        }
    }
    rates[coordinate] = 0;
    return order == 0 ? 0 : std::pow(stiffness(field, rates) / leading, 1 / static_cast<double>(order));
}

double Sensitivity::size_of(const Jet& jet) const {
    const auto found = std::ranges::find(sizes, jet, &std::pair<Jet, double>::first);
    return found == sizes.end() ? 0 : found->second;
}

Linearisation::Linearisation(const Expr& residual, const Place& place, const Domain& domain,
                             std::span<const double> parameters)
    : m_slopes(slopes_of(residual), parameters) {
    for (const Expr& leaf : find_all({&residual, 1}, Op::Field)) {
        m_jets.push_back(jet_of(leaf));
    }
    Random random(1);
    m_points = domain.sample(place, 48, random);
    if (linear()) {
        m_constant = about({});
    }
}

Sensitivity Linearisation::about(const FieldEstimates& fields) const {
    if (m_constant) {
        return *m_constant;
    }
    Columns states;
    for (const Jet& jet : m_slopes.jets()) {
        const FieldEstimate& estimate = fields[jet.field];
        // Seeded by the jet, so that the order in which a formula names them does not matter.
        std::minstd_rand random(std::accumulate(jet.derivative.begin(), jet.derivative.end(), 7919U * (jet.field + 1),
                                                [](unsigned seed, int c) { return 104729 * seed + c + 1; }));
        std::vector<double>& column = states.emplace_back(m_points.size());
        for (double& value : column) {
            value = (jet.derivative.empty() ? estimate.centre : 0) + estimate.spread *
                                                                         gain(jet.derivative, estimate.rates) *
                                                                         std::uniform_real_distribution(-1.0)(random);
        }
    }
    Columns slopes = m_slopes.run(m_points, states);
    Sensitivity sensitivity;
    for (std::size_t j = 0; j < m_jets.size(); ++j) {
        sensitivity.sizes.emplace_back(m_jets[j], typical_size(std::move(slopes[j])));
    }
    return sensitivity;
}

} // namespace pinnate
