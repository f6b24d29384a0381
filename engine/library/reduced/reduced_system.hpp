#pragma once

#include "library/reduced/reduced_form.hpp"

namespace pinnate {

// The coefficients of the modes at one time.
struct ReducedState {
    double time = 0;
    std::vector<double> values;
    std::vector<double> rates; // these two are empty unless the form has them
    std::vector<double> accelerations;
};

// Galerkin's equations for the coefficients of one member after another, on one thread.
class ReducedSystem {
public:
    // The form must outlive it.
    explicit ReducedSystem(const ReducedForm& reduced);

    // False if the mesh cannot follow.
    [[nodiscard]] bool set_member(std::span<const double> parameters);
    [[nodiscard]] const Mesh& mesh() const { return m_mesh; }
    [[nodiscard]] galerkin::Moment moment(double time, double slope = 0) const {
        return {time, slope, {}, m_parameters};
    }
    void set_integral(std::size_t index, double value) {
        m_parameters[m_reduced.form->first_integral() + index] = value;
    }

    [[nodiscard]] ReducedState start(double time);
    // Newton's method, from `state`, whose time it keeps. In time its values are those of `known` plus its rates over
    // `slope`, and its rates follow from its accelerations likewise. False if that fails.
    [[nodiscard]] bool solve(ReducedState& state, const ReducedState& known = {}, double slope = 0);

private:
    void sum_up(const SampledSum& sum, std::span<const double> samples, std::span<double> total);
    void linearise(double time);
    void set_loads(double time);
    void find_residual(const ReducedState& state, double slope, bool with_factors);

    const ReducedForm& m_reduced;
    const ReducedBasis& m_basis;
    std::size_t m_size;
    int m_order;
    Mesh m_mesh;
    std::vector<double> m_parameters;
    TermSampler m_load_sampler;
    std::vector<TermSampler> m_slope_samplers;
    TermSampler m_remainder_sampler;
    std::vector<TermSampler> m_start_samplers;

    bool m_is_linearised = false;
    std::vector<double> m_load;
    std::vector<Matrix> m_slopes;
    Matrix m_matrix;
    Matrix m_cholesky; // where that serves, as it is quicker
    DenseLu m_factors;
    std::optional<double> m_factored_slope;
    std::vector<double> m_residual;
    std::vector<double> m_shares;
    std::vector<double> m_flat;
    std::vector<double> m_part;
    std::vector<double> m_offset;
};

} // namespace pinnate
