#include "galerkin/stepping/allowances.hpp"

#include "base/infinity.hpp"
#include "expression/calculus.hpp"

#include <algorithm>
#include <cmath>

namespace pinnate::galerkin {
namespace {

// Of a field's automatic scale: the least that it is taken to vary by, before a pass has measured that and after.
constexpr double least_guessed_share = 0.2;
constexpr double least_measured_share = 1e-4;
// A field's scale is at most the first number times what it has reached. A seed is at least the next share of its
// level, as projection leaves ripples.
constexpr double scale_per_reached = 2;
constexpr double least_seed_share = 1e-4;
// Of the accuracy. Roughness is the error of one degree less, which is some times that of the degree in use.
constexpr double roughness_share = 2;
constexpr double storage_roughness_share = 0.25; // a storage is rougher than its field, and sets where a front is
constexpr double interpolation_share = 0.5;
// Steps' errors add up. Diffusion forgets all but the last so many, and a wave forgets none. But much of
// a wave's error is the phase of faint short waves, which costs no more than their height.
constexpr std::array remembered_steps{20.0, 5.0, 5.0}; // by the dimensions: on a line, caution is cheap
constexpr double remembered_wave_steps = 1000;
// Leniency ends at this share of the time, and grows as the root of the time's inverse before it.
constexpr double lenient_share = 0.01;
constexpr double most_leniency = 30;

} // namespace

Allowances::Allowances(const TransientForm& form, const Resolution& resolution)
    : m_form(form), m_resolution(resolution), m_integrals(2, std::vector<double>(form.orders.size())) {
    for (std::size_t field = 0; field < form.orders.size(); ++field) {
        const double spread = form.space.scales[field].spread;
        m_scales.push_back(resolution.variations.empty()
                               ? least_guessed_share * spread
                               : std::max(resolution.variations[field], least_measured_share * spread));
    }
    // A Laplacian's errors count only through its field's.
    std::fill(m_scales.begin() + form.stated_fields, m_scales.end(), infinity);
    m_reached.assign(m_scales.size(), infinity);
}

void Allowances::foresee(std::span<const double> variations) {
    std::ranges::transform(m_scales, variations, m_scales.begin(), [](double a, double b) { return std::max(a, b); });
}

void Allowances::observe(SemiDiscrete& system, std::span<const double> weights, double time) {
    if (m_levels.empty()) {
        std::ranges::transform(system.sizes(weights, 0), std::back_inserter(m_levels), &FieldSize::mean);
        m_time = time;
    }
    std::vector<double> moved(weights.begin(), weights.end());
    const std::vector<double> levels = system.space()->constants(m_levels);
    add_scaled(std::span(moved).first(levels.size()), -1, levels);
    const std::vector<FieldSize> now = system.sizes(moved, 0);
    const double half = std::abs(time - m_time) / m_form.duration() / 2;
    for (std::size_t field = 0; field < m_latest.size(); ++field) {
        m_integrals[0][field] += half * (now[field].mean + m_latest[field].mean);
        m_integrals[1][field] += half * (std::pow(now[field].size, 2) + std::pow(m_latest[field].size, 2));
    }
    // An algebraic field may be an impulse at the start.
    for (std::size_t field = 0; field < now.size() && m_resolution.variations.empty(); ++field) {
        m_scales[field] =
            std::max(m_scales[field], m_form.orders[field] > 0 || leniency(time) == 1 ? now[field].size : 0);
    }
    for (std::size_t field = 0; field < now.size(); ++field) {
        if (m_latest.empty() && m_form.orders[field] > 0) {
            const double level = std::abs(m_levels[field]);
            const bool is_even = !contains(m_form.start[0][field], Op::Coordinate);
            const double seed = is_even ? level : std::max(now[field].size, least_seed_share * level);
            m_reached[field] = seed > 0 ? seed : infinity;
        }
        m_reached[field] = std::max(m_reached[field], now[field].size);
    }
    m_latest = now;
    m_time = time;
}

std::vector<double> Allowances::variations() const {
    std::vector<double> found(m_scales.size());
    std::ranges::transform(m_integrals[0], m_integrals[1], found.begin(),
                           [](double mean, double square) { return std::sqrt(std::max(0.0, square - mean * mean)); });
    return found;
}

std::vector<double> Allowances::scales(double share) const {
    std::vector<double> found(m_scales.size());
    std::ranges::transform(m_scales, m_reached, found.begin(), [share](double scale, double reached) {
        return share * std::min(scale, scale_per_reached * reached);
    });
    return found;
}

double Allowances::leniency(double time) const {
    const double share = std::abs(time - m_form.stops.front()) / m_form.duration();
    return m_form.is_second_order() ? 1 : std::clamp(std::sqrt(lenient_share / share), 1.0, most_leniency);
}

double Allowances::of_roughness() const {
    const auto stores = [](const WeakEquation& equation) { return !is_constant(equation.storage, 0); };
    return (std::ranges::any_of(m_form.form.equations, stores) ? storage_roughness_share : roughness_share) *
           m_resolution.accuracy;
}

double Allowances::of_step(double length) const {
    const double least =
        1 / (m_form.is_second_order() ? remembered_wave_steps : remembered_steps.at(m_form.box.size() - 2));
    return m_resolution.accuracy * std::max(least, std::abs(length) / m_form.duration());
}

double Allowances::of_interpolation() const {
    return interpolation_share * m_resolution.accuracy;
}

} // namespace pinnate::galerkin
