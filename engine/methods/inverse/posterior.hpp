#pragma once

#include "analysis/fitting.hpp"
#include "compute/dense.hpp"
#include "methods/inverse/expansion.hpp"

namespace pinnate::inverse {

// What is known of an expansion's unknowns near their present values, once the fields follow them. Each matrix holds
// the products of some residuals' slopes by the unknowns and, last, of those residuals themselves. The data's are
// scaled so that a miss of their spread counts about 1 in all.
struct Information {
    Matrix data;
    Matrix conditions; // on the functions; empty if there are none
    double count = 0;  // of the observations
};

// Adds the products of the columns, each times `factor`. An empty matrix is first given its size.
void add_products(Matrix& products, const Columns& columns, double factor = 1);

// Tikhonov regularisation of the unknown functions: the loss gains (penalty × coefficient)² for each Fourier term.
struct Smoothing {
    double strength = 1e-5;
    double order = 2;  // of the derivative that is kept small
    double corner = 4; // the frequency below which the penalty hardly changes

    // `sizes` are by parameter.
    [[nodiscard]] std::vector<double> penalties(const Expansion& expansion, std::span<const double> sizes) const;
    bool operator==(const Smoothing&) const = default;
};

// The Gaussian posterior of a linearised fit. `values` and `sizes` are by parameter. The arguments must outlive it.
class Posterior {
public:
    Posterior(const Expansion& expansion, const Information& information, std::span<const double> values,
              std::span<const double> sizes)
        : m_expansion(expansion), m_information(information), m_values(values), m_sizes(sizes) {}

    // Minus twice the logarithm of the data's marginal likelihood, at the likeliest noise and up to a constant.
    [[nodiscard]] double deviance(const Smoothing& smoothing) const;
    // The one of least deviance, which adapts it to the noise.
    [[nodiscard]] Smoothing likeliest_smoothing() const;
    // The effective number of degrees of freedom that the data fix.
    [[nodiscard]] double freedom(const Smoothing& smoothing) const;

    struct Step {
        std::vector<double> change;   // by unknown; empty if there is none
        std::vector<double> downhill; // half the loss's gradient, negated
        double gain = 0;              // in the loss
        double loss = 0;              // that is left
        double variance = 0;          // that, for each observation
    };

    // To the posterior's mean, for the first `moving` unknowns. Numbers that press on their bounds stay there.
    // `damping` is the strength of a smoothing of the step itself, which shortens it.
    [[nodiscard]] Step step(const Smoothing& smoothing, std::size_t moving, double damping = 0) const;
    // Changes of the unknowns whose outer products add up to the mean square of their errors. None if there is no
    // posterior. For this and the next, the data's residuals have this noise.
    [[nodiscard]] Columns departures(double noise) const;
    [[nodiscard]] Evidence evidence(const Smoothing& smoothing, double noise) const;

private:
    // The normal equations of the prior under the conditions, and with the data too if they are wanted.
    struct System {
        Matrix matrix;
        std::vector<double> downhill;
    };

    [[nodiscard]] System system(const Smoothing& smoothing, bool with_data) const;
    [[nodiscard]] std::vector<std::pair<double, Smoothing>> deviances() const;
    // A stated number's effect, less what the functions can make up for.
    [[nodiscard]] Columns own_effects(const Smoothing& smoothing) const;
    // Each function's, relative to its variation.
    [[nodiscard]] std::vector<double> function_deviations(double noise) const;

    const Expansion& m_expansion;
    const Information& m_information;
    std::span<const double> m_values;
    std::span<const double> m_sizes;
};

} // namespace pinnate::inverse
