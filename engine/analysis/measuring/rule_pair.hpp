#pragma once

#include "analysis/measuring/polynomial.hpp"
#include "geometry/legendre.hpp"

namespace pinnate {

// Gauss's rule and Lobatto's of the same degree, whose errors have opposite signs.
// On [0, 1], but for `nodes` and their polynomials, which are Lobatto's on [-1, 1].
struct RulePair {
    explicit RulePair(int order) : gauss(gauss_rule(order, {0, 1})) {
        // The ends stand a little inside, clear of a jump or a pole on the side itself.
        constexpr double end = 1 - 2e-4;
        nodes = polynomial_roots(polynomial_derivative(polynomial_with_roots(gauss_rule(order, {-1, 1}).nodes)));
        nodes.insert(nodes.begin(), -end);
        nodes.push_back(end);
        lagrange = lagrange_polynomials(nodes);
        std::vector<double> fewer = nodes;
        fewer.erase(fewer.begin() + 2);
        rougher = lagrange_polynomials(fewer);
        rougher.emplace(rougher.begin() + 2);
        for (std::vector<double>& polynomial : rougher) {
            polynomial.resize(nodes.size());
        }
        for (std::size_t i = 0; i < nodes.size(); ++i) {
            lobatto.nodes.push_back((nodes[i] + 1) / 2);
            double& share = lobatto.shares.emplace_back();
            for (std::size_t power = 0; power < nodes.size(); power += 2) {
                share += lagrange[i][power] / static_cast<double>(power + 1);
            }
        }
    }

    GaussRule gauss;
    GaussRule lobatto;
    std::vector<double> nodes;
    Columns lagrange;
    Columns rougher; // the same without one node
};

} // namespace pinnate
