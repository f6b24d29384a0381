#include "study/surrogate/member_coding.hpp"

#include "base/infinity.hpp"

#include <algorithm>
#include <cmath>

// The coefficients of a member, at all its times, are compressed by the method of snapshots (Sirovich, Quarterly of
// Applied Mathematics 45, 1987) in the norm of a verdict. So an error in the outputs is as large as that in the fields.
namespace pinnate {
namespace {

constexpr double least_eigenvalue_share = 1e-14;
constexpr double truncation_share = 0.03; // of the tolerance, in the mean
// Thin parts must keep their shape, and the ends of time their place.
constexpr double position_share = 0.1; // of the tolerance
constexpr double stop_tolerance = 1e-5;
constexpr double least_tolerance = 1e-150; // of a quantity that is 0 throughout

// Each column of the vectors, times a power of its eigenvalue.
Matrix scaled_vectors(const Eigenpairs& pairs, std::size_t count, double power) {
    Matrix scaled(pairs.vectors.rows(), count);
    for (std::size_t column = 0; column < count; ++column) {
        const double value = pairs.values[column];
        add_scaled(scaled.column(column), value > 0 ? std::pow(value, power) : 0, pairs.vectors.column(column));
    }
    return scaled;
}

std::size_t count_above_rounding(const Eigenpairs& pairs) {
    const auto is_large = [&](double value) { return value > least_eigenvalue_share * pairs.values.front(); };
    return std::max<std::size_t>(1, std::ranges::count_if(pairs.values, is_large));
}

std::vector<double> knots_of(const ReducedBasis& basis) {
    std::vector<double> knots(basis.steps.empty() ? 0 : 1);
    for (double stop = 0; const std::vector<double>& shares : basis.steps) {
        std::ranges::transform(shares, std::back_inserter(knots), [stop](double share) { return stop + share; });
        ++stop;
    }
    return knots;
}

// The Bézier form of the path's cubics.
Columns controls_of(const ReducedPath& path) {
    Columns controls{path.states.front().values};
    for (auto to = path.states.begin() + 1; to != path.states.end(); ++to) {
        const ReducedState& from = to[-1];
        if (const double length = to->time - from.time; length > 0) {
            add_scaled(controls.emplace_back(from.values), length / controls_per_step, from.rates);
            add_scaled(controls.emplace_back(to->values), -length / controls_per_step, to->rates);
            controls.push_back(to->values);
        }
    }
    return controls;
}

std::vector<double> control_weights_of(const ReducedPath& path) {
    const double duration = path.states.back().time - path.states.front().time;
    std::vector<double> shares{path.states.size() == 1 ? 1.0 : 0.0};
    for (auto to = path.states.begin() + 1; to != path.states.end(); ++to) {
        if (const double share = (to->time - to[-1].time) / duration / (controls_per_step + 1); share > 0) {
            shares.back() += share;
            shares.insert(shares.end(), controls_per_step, share);
        }
    }
    std::ranges::transform(shares, shares.begin(), [](double share) { return std::sqrt(share); });
    return shares;
}

} // namespace

std::vector<double> extents_of(const Mesh& mesh) {
    std::vector<double> extents;
    for (int axis = 0; axis < mesh.dimensions; ++axis) {
        const auto [low, high] = std::ranges::minmax(mesh.vertices, {}, [axis](const Vector3& at) { return at[axis]; });
        extents.push_back(high[axis] - low[axis]);
    }
    return extents;
}

double tolerance_of_quantity(const ReducedForm& reduced, std::size_t index) {
    return reduced.family.problem().quantities[index].tolerance.value_or(reduced.basis->tolerance);
}

MemberCoding::MemberCoding(const ReducedForm& reduced, std::span<const MemberSample> members)
    : m_reduced(reduced), m_logarithmic(logarithmic_inputs(reduced.family.problem())),
      m_control_weights(control_weights_of(members.front().solution.path)) {
    const Matrix& motion = reduced.basis->motion.modes;
    const std::vector<double> extents = extents_of(reduced.basis->space->mesh());
    for (std::size_t amplitude = 0; amplitude < motion.columns(); ++amplitude) {
        double farthest = std::numeric_limits<double>::epsilon();
        for (std::size_t row = 0; row < motion.rows(); ++row) {
            farthest = std::max(farthest, std::abs(motion(row, amplitude)) / extents[row % extents.size()]);
        }
        m_amplitude_sizes.push_back(1 / farthest);
    }
    find_metric(members);
    find_patterns(members);
    find_scales(members);
}

void MemberCoding::find_metric(std::span<const MemberSample> members) {
    const ReducedBasis& basis = *m_reduced.basis;
    Matrix products(basis.modes.rows(), basis.modes.rows());
    for (std::size_t field = 0; field < members.front().solution.variations.size(); ++field) {
        std::vector<double> variations;
        std::ranges::transform(members, std::back_inserter(variations),
                               [field](const MemberSample& member) { return member.solution.variations[field]; });
        const double factor = std::pow(m_usual_variations.emplace_back(median_of(variations)), -2);
        for (std::size_t mode = 0; mode < products.columns(); ++mode) {
            add_scaled(products.column(mode), factor, basis.products[field].column(mode));
            add_scaled(products.column(mode), factor * basis.means(mode, field), basis.means.column(field));
        }
    }
    const Eigenpairs pairs = eigenpairs_of(products);
    m_metric = scaled_vectors(pairs, count_above_rounding(pairs), 0.5);
    m_modes = scaled_vectors(pairs, count_above_rounding(pairs), -0.5);
}

void MemberCoding::find_patterns(std::span<const MemberSample> members) {
    Matrix snapshots(m_control_weights.size() * m_metric.columns(), members.size());
    for (std::size_t column = 0; const MemberSample& member : members) {
        add_scaled(snapshots.column(column++), 1 / size_of_fields(member), weighted_controls(member));
    }
    const bool is_tall = snapshots.rows() > snapshots.columns();
    const MatrixView tall = is_tall ? snapshots.view() : snapshots.view().transposed();
    const Eigenpairs pairs = eigenpairs_of(product(tall.transposed(), tall));
    std::size_t count = count_above_rounding(pairs);
    double spare = std::pow(truncation_share * m_reduced.basis->tolerance, 2) * static_cast<double>(members.size());
    while (count > 1 && (spare -= pairs.values[count - 1]) > 0) {
        --count;
    }
    m_patterns = scaled_vectors(pairs, count, is_tall ? -0.5 : 0);
    if (is_tall) {
        // Small eigenvalues are rough, so their vectors are made orthonormal again.
        m_patterns = product(snapshots.view(), m_patterns.view());
        for (std::size_t column = 0; column < count; ++column) {
            const std::span<double> own = m_patterns.column(column);
            for (std::size_t earlier = 0; earlier < column; ++earlier) {
                add_scaled(own, -dot(own, m_patterns.column(earlier)), m_patterns.column(earlier));
            }
            const double length = norm_of(own);
            std::ranges::transform(own, own.begin(), [length](double each) { return length > 0 ? each / length : 0; });
        }
    }
    if (m_reduced.basis->stops.empty()) {
        m_modes = product(m_modes.view(), m_patterns.view());
    }
}

void MemberCoding::find_scales(std::span<const MemberSample> members) {
    FitSamples logarithms{.weights = std::vector<double>(members.size(), 1)};
    for (const MemberSample& member : members) {
        logarithms.points.push_back(unit_point(m_reduced.basis->ranges, m_logarithmic, member.inputs));
        std::vector<double>& own = logarithms.values.emplace_back(tolerances_of(member));
        std::ranges::transform(own, own.begin(), [](double each) { return std::log(std::max(each, least_tolerance)); });
    }
    ChebyshevFit linear(m_logarithmic.size());
    linear.fit(logarithms);
    m_log_units = linear.weights();
    // The amplitudes and stops are often linear, which growth would spoil.
    const std::size_t first = members.front().solution.quantities.size();
    const std::size_t count = 1 + m_amplitude_sizes.size() + members.front().stops.size();
    for (std::size_t output = first; output < first + count; ++output) {
        std::ranges::fill(m_log_units.column(output).subspan(1), 0);
    }
}

double MemberCoding::size_of_fields(const MemberSample& member) const {
    double size = infinity;
    for (std::size_t field = 0; field < m_usual_variations.size(); ++field) {
        size = std::min(size, member.solution.variations[field] / m_usual_variations[field]);
    }
    return size;
}

std::vector<double> MemberCoding::weighted_controls(const MemberSample& member) const {
    Matrix controls = from_columns(controls_of(member.solution.path));
    const Matrix measured = product(view_of(m_metric).transposed(), controls.view());
    std::vector<double> weighted(m_control_weights.size() * measured.rows());
    for (std::size_t control = 0; control < m_control_weights.size(); ++control) {
        add_scaled(std::span(weighted).subspan(control * measured.rows(), measured.rows()), m_control_weights[control],
                   measured.column(control));
    }
    return weighted;
}

std::vector<double> MemberCoding::outputs_of(const MemberSample& member) const {
    std::vector<double> outputs;
    const auto append = std::back_inserter(outputs);
    std::ranges::transform(member.solution.quantities, append, &ReducedSolution::Measured::value);
    if (m_system) {
        add_scaled(outputs, -1, m_system->readings_of(member));
    }
    outputs.push_back(1);
    std::ranges::copy(member.amplitudes, append);
    std::ranges::copy(member.stops, append);
    std::ranges::copy(
        m_system ? m_system->mixed_shares(member) : transposed_times(m_patterns, weighted_controls(member)), append);
    return outputs;
}

double MemberCoding::tolerance_of_rest(const MemberSample& member) const {
    return m_reduced.basis->tolerance * (m_system ? 1 : size_of_fields(member));
}

std::vector<double> MemberCoding::tolerances_of(const MemberSample& member) const {
    const double tolerance = m_reduced.basis->tolerance;
    std::vector<double> tolerances;
    tolerances.reserve(m_log_units.columns());
    for (const ReducedSolution::Measured& quantity : member.solution.quantities) {
        tolerances.push_back(tolerance_of_quantity(m_reduced, tolerances.size()) * quantity.size);
    }
    tolerances.push_back(1);
    std::ranges::transform(m_amplitude_sizes, std::back_inserter(tolerances),
                           [&](double size) { return position_share * tolerance * size; });
    std::ranges::transform(member.stops, std::back_inserter(tolerances),
                           [&](double) { return stop_tolerance * (member.stops.back() - member.stops.front()); });
    tolerances.insert(tolerances.end(), m_system ? member.shares.size() : m_patterns.columns(),
                      tolerance_of_rest(member));
    return tolerances;
}

MemberCoding MemberCoding::without_growth() const {
    MemberCoding plain = *this;
    for (std::size_t output = 0; output < m_log_units.columns(); ++output) {
        std::ranges::fill(plain.m_log_units.column(output).subspan(1), 0);
    }
    return plain;
}

MemberCoding MemberCoding::with_system(std::span<const MemberSample> members, std::vector<bool> logarithmic) const {
    std::vector<double> sizes;
    std::ranges::transform(members, std::back_inserter(sizes),
                           [this](const MemberSample& member) { return size_of_fields(member); });
    MemberCoding solved = *this;
    solved.m_system.emplace(*m_reduced.basis, m_modes, members, sizes);
    solved.m_logarithmic = std::move(logarithmic);
    solved.find_scales(members);
    return solved.without_growth();
}

// All outputs share their weights, so that one factorisation serves them. The weights are right for the fields.
void MemberCoding::encode(std::span<const MemberSample> members, FitSamples& samples) const {
    for (const MemberSample& member : members) {
        std::vector<double>& outputs = samples.values.emplace_back(outputs_of(member));
        const std::vector<double>& point =
            samples.points.emplace_back(unit_point(m_reduced.basis->ranges, m_logarithmic, member.inputs));
        double unit = 1;
        for (std::size_t output = 0; output < outputs.size(); ++output) {
            const std::span<const double> line = m_log_units.column(output);
            outputs[output] /= unit = std::exp(line.front() + dot(line.subspan(1), point));
        }
        samples.weights.push_back(unit / tolerance_of_rest(member));
    }
}

SurrogatePart MemberCoding::part_with(const ChebyshevFit& fit) const {
    const ReducedBasis& basis = *m_reduced.basis;
    const std::size_t terms = fit.terms().size();
    const std::size_t outputs = m_log_units.columns();
    SurrogatePart part{.ranges = basis.ranges,
                       .logarithmic = m_logarithmic,
                       .quantities = basis.quantities.size(),
                       .degrees = {{terms, basis.ranges.size()}},
                       .weights = {{terms, outputs}},
                       .growth = {{outputs, basis.ranges.size()}},
                       .motion = {{0, 0, m_amplitude_sizes.size() + 1}},
                       .modes = {{0, 0, m_modes.columns()}},
                       .stops = basis.stops.size(),
                       .knots = knots_of(basis)};
    for (std::size_t term = 0; term < terms; ++term) {
        std::ranges::copy(fit.terms()[term], std::back_inserter(part.degrees.values));
        for (std::size_t output = 0; output < outputs; ++output) {
            const bool is_one = output == basis.quantities.size();
            part.weights.values.push_back(is_one ? (term == 0 ? 1 : 0)
                                                 : fit.weights()(term, output) * std::exp(m_log_units(0, output)));
        }
    }
    for (std::size_t output = 0; output < outputs; ++output) {
        std::ranges::copy(m_log_units.column(output).subspan(1), std::back_inserter(part.growth.values));
    }
    if (m_system) {
        part.system = m_system->system();
        part.readings = m_system->readings();
    }
    if (part.stops > 0) {
        part.history.shape = {m_control_weights.size(), m_modes.columns(), m_patterns.columns()};
        for (std::size_t row = 0; row < m_patterns.rows(); ++row) {
            for (std::size_t column = 0; column < m_patterns.columns(); ++column) {
                part.history.values.push_back(m_patterns(row, column) / m_control_weights[row / m_modes.columns()]);
            }
        }
    }
    return part;
}

} // namespace pinnate
