#include "library/reduced/reduced_system.hpp"

#include "base/infinity.hpp"
#include "compute/triangular.hpp"

#include <algorithm>
#include <cmath>

// With a the coefficients and a0 their origin, the tested residual is
//
//     f + K (a - a0) + C a' + M a'' + r(a, a', a'').
//
// Each of f, K, C, M and r is a sum over the whole mesh, and follows from a few of its terms by empirical interpolation
// (Barrault, Maday, Nguyen and Patera, Comptes Rendus Mathématique 339, 2004; for matrices, Negri, Manzoni and
// Amsallem, Journal of Computational Physics 303, 2015). That is exact for terms that are linear in the parameters.
namespace pinnate {
namespace {

// Of the tolerance, so that answers can be differenced.
constexpr double newton_accuracy_share = 1e-4;
constexpr double refactoring_contraction = 0.1;
constexpr int most_reduced_steps = 30;

} // namespace

ReducedSystem::ReducedSystem(const ReducedForm& reduced)
    : m_reduced(reduced), m_basis(*reduced.basis), m_size(m_basis.modes.rows()), m_order(reduced.form->order),
      m_mesh(m_basis.space->mesh()), m_parameters(reduced.form->first_integral() + reduced.integrals.size()),
      m_load_sampler(*reduced.form, reduced.load.samples, reduced.load.table, m_basis.origin),
      m_remainder_sampler(*reduced.form, reduced.remainder.samples, reduced.remainder.table, m_basis.origin),
      m_load(m_size), m_slopes(reduced.slopes.size(), Matrix(m_size, m_size)), m_residual(m_size),
      m_flat(m_size * m_size), m_part(m_size) {
    for (const auto& [samples, table] : reduced.slopes) {
        m_slope_samplers.emplace_back(*reduced.form, samples, table, m_basis.origin);
    }
    for (const auto& [samples, table] : reduced.start) {
        m_start_samplers.emplace_back(*reduced.form, samples, table, std::span<const double>());
    }
}

bool ReducedSystem::set_member(std::span<const double> parameters) {
    const Mesh& home = m_basis.space->mesh();
    const std::optional<std::vector<double>> amplitudes = m_basis.motion.amplitudes(home, parameters);
    if (!amplitudes) {
        return false;
    }
    std::ranges::copy(parameters, m_parameters.begin());
    m_basis.motion.displace(home, *amplitudes, m_mesh);
    if (!std::ranges::all_of(m_basis.motion.fragile_cells,
                             [&](std::size_t cell) { return kept_volume(home, m_mesh, cell) > least_kept_volume; })) {
        return false;
    }
    m_load_sampler.place(m_mesh);
    m_remainder_sampler.place(m_mesh);
    std::ranges::for_each(m_slope_samplers, [this](TermSampler& sampler) { sampler.place(m_mesh); });
    m_is_linearised = false;
    return true;
}

void ReducedSystem::sum_up(const SampledSum& sum, std::span<const double> samples, std::span<double> total) {
    m_shares.resize(sum.shares.rows());
    multiply(sum.shares, samples, m_shares);
    multiply(sum.parts, m_shares, total);
}

ReducedState ReducedSystem::start(double time) {
    ReducedState state{time, std::vector<double>(m_size), std::vector<double>(m_size),
                       std::vector<double>(m_order == 2 ? m_size : 0)};
    for (int rate = 0; rate < m_order; ++rate) {
        m_start_samplers[rate].place(m_mesh);
        sum_up(m_basis.start[rate], m_start_samplers[rate].values(moment(time)),
               rate == 0 ? state.values : state.rates);
    }
    return state;
}

void ReducedSystem::linearise(double time) {
    for (int rate = 0; rate <= m_order; ++rate) {
        sum_up(m_basis.slopes[rate], m_slope_samplers[rate].slopes(moment(time), rate), m_flat);
        const bool is_half = !m_basis.slopes[rate].empty() && m_basis.slopes[rate].parts.rows() < m_flat.size();
        const double* next = m_flat.data();
        for (std::size_t column = 0; column < m_size; ++column) {
            const std::span<double> own = m_slopes[rate].column(column).subspan(is_half ? column : 0);
            std::copy_n(std::exchange(next, next + own.size()), own.size(), own.begin());
        }
        if (is_half) {
            mirror_lower(m_slopes[rate]);
        }
    }
    m_remainder_sampler.linearise(moment(time));
    m_factored_slope.reset();
    m_is_linearised = true;
}

void ReducedSystem::set_loads(double time) {
    sum_up(m_basis.load, m_load_sampler.loads(moment(time)), m_load);
    m_remainder_sampler.loads(moment(time));
}

void ReducedSystem::find_residual(const ReducedState& state, double slope, bool with_factors) {
    const std::array parts{&state.values, &state.rates, &state.accelerations};
    m_residual = m_load;
    m_offset = state.values;
    add_scaled(m_offset, -1, m_basis.origin);
    for (int rate = 0; rate <= m_order; ++rate) {
        multiply(m_slopes[rate], rate == 0 ? m_offset : *parts[rate], m_part);
        add_scaled(m_residual, 1, m_part);
    }
    const bool is_linear = m_basis.remainder.empty();
    if (!is_linear) {
        for (int rate = 0; rate <= m_order; ++rate) {
            m_remainder_sampler.set_state(*parts[rate], rate);
        }
        multiply(m_reduced.remainder_parts, m_remainder_sampler.remainders(moment(state.time, slope), with_factors),
                 m_part);
        add_scaled(m_residual, 1, m_part);
    }
    if (!with_factors) {
        return;
    }
    m_matrix = m_slopes[0];
    for (int rate = 1; rate <= m_order; ++rate) {
        for (std::size_t column = 0; column < m_size; ++column) {
            add_scaled(m_matrix.column(column), rate == 1 ? slope : slope * slope, m_slopes[rate].column(column));
        }
    }
    if (!is_linear) {
        multiply_add(m_matrix.view(), 1, view_of(m_reduced.remainder_parts),
                     view_of(m_remainder_sampler.remainder_slopes(slope)).transposed());
    }
    const auto is_symmetric = [this](const SampledSum& sum) { return sum.empty() || sum.parts.rows() < m_flat.size(); };
    m_cholesky = is_linear && std::ranges::all_of(m_basis.slopes, is_symmetric) ? m_matrix : Matrix();
    if (m_cholesky.rows() == 0 || !cholesky(m_cholesky.view())) {
        m_cholesky = Matrix();
        m_factors.factorise(m_matrix.view());
    }
    m_factored_slope = slope;
}

bool ReducedSystem::solve(ReducedState& state, const ReducedState& known, double slope) {
    const FamilyForm& form = *m_reduced.form;
    if (!m_is_linearised || form.loads_vary) {
        set_loads(state.time);
    }
    if (!m_is_linearised || form.slopes_vary) {
        linearise(state.time);
    }
    const auto follow = [&] {
        for (std::size_t at = 0; m_order > 0 && at < m_size; ++at) {
            state.rates[at] = slope * (state.values[at] - known.values[at]);
            if (m_order > 1) {
                state.accelerations[at] = slope * (state.rates[at] - known.rates[at]);
            }
        }
    };
    follow();
    const double accuracy = newton_accuracy_share * m_basis.tolerance;
    bool with_factors = m_factored_slope != slope;
    double last = infinity;
    for (int count = 0; count < most_reduced_steps; ++count) {
        find_residual(state, slope, with_factors);
        m_cholesky.rows() > 0 ? cholesky_solve(m_cholesky, m_residual) : m_factors.solve(m_residual);
        m_part = m_residual;
        form.drop_multipliers(m_part);
        const double size = norm_of(m_part);
        const double contraction = size / last;
        if (!std::isfinite(size)) {
            break;
        }
        // Old factors that lead further off are not followed.
        if (contraction >= 1 && !with_factors && size > accuracy) {
            with_factors = true;
            continue;
        }
        add_scaled(state.values, contraction >= 1 ? -0.5 / contraction : -1, m_residual);
        follow();
        if (m_basis.remainder.empty() || size * (count == 0 ? 1 : std::min(1.0, 2 * contraction)) < accuracy) {
            return true;
        }
        with_factors = contraction > refactoring_contraction;
        last = size;
    }
    return false;
}

} // namespace pinnate
