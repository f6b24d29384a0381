#pragma once

#include "galerkin/stepping/semi_discrete.hpp"

namespace pinnate::galerkin {

// The weights and numbers at one time.
struct State {
    double time = 0;
    std::vector<double> weights;
    std::vector<double> rates;
    std::vector<double> accelerations; // empty unless the form is of second order in time
    std::vector<double> stored;        // these two are empty unless it has storage
    std::vector<double> stored_rates;
};

// x + factor y
std::vector<double> sum_of(std::vector<double> x, double factor, std::span<const double> y);
// (x - y) factor
std::vector<double> scaled_gap(std::vector<double> x, std::span<const double> y, double factor);

// Newton's method for one implicit stage after another.
class StageSolver {
public:
    // The form and the system must outlive it.
    StageSolver(const TransientForm& form, SemiDiscrete& system);

    // By field, the size of an error that ends the iterations.
    void set_allowances(std::vector<double> allowances) { m_allowances = std::move(allowances); }
    // The data are read strictly between these two times, and may have jumped at the first.
    void set_stretch(double start, double end);

    // The state that is `known` plus its own rates over `slope`, if it can be found. The rates in `guess` are the first
    // try. The first stage of a step measures afresh how well old factors serve.
    [[nodiscard]] std::optional<State> solve(const State& known, double slope, std::vector<double> guess,
                                             bool is_first);

    // Since it was last asked.
    double take_work() { return std::exchange(m_work, 0); }

private:
    struct Stage {
        const State& known;
        double slope = 0;
        State state;

        void correct(double share, std::span<const double> correction);
    };

    [[nodiscard]] Moment moment_of(Stage& stage) const;
    // It makes factors if there are none. Throws NotConverged.
    [[nodiscard]] std::vector<double> residual_of(Stage& stage);
    [[nodiscard]] double excess_of(std::span<const double> correction);
    [[nodiscard]] bool iterate_with_old_factors(Stage& stage, bool must_measure);
    [[nodiscard]] bool iterate_with_line_search(Stage& stage);

    SemiDiscrete& m_system;
    std::vector<int> m_orders; // in time, by weight
    bool m_is_second_order;
    bool m_has_fixed_slopes; // linear, with coefficients that do not change in time
    bool m_has_kinks;        // in the fields, past which one iteration says nothing of the next
    std::vector<double> m_allowances;
    Interval m_readable;
    std::optional<FactoredSystem> m_factors;
    double m_factored_slope = 0;
    double m_contraction = 1; // of the corrections, as last measured
    bool m_is_direct = false; // whether one solve is plainly enough
    double m_work = 0;
};

} // namespace pinnate::galerkin
