#include "galerkin/stepping/history.hpp"

#include "base/scatter.hpp"
#include "compute/dense.hpp"
#include "compute/dispatch.hpp"
#include "expression/table.hpp"

#include <Eigen/QR>

#include <algorithm>
#include <cmath>
#include <limits>

// A proper orthogonal decomposition that needs no stored snapshots: each vector is orthogonalised against the modes so
// far, and its remainder becomes one more if it matters. The coefficients' principal directions then order the modes,
// and the last are dropped (Brand, Linear Algebra and its Applications 415, 2006).
//
// Over a step of length h, at the share s of it, the coefficients are Hermite's cubic
//
//     a = (1 - s) a0 + s a1 + s (1 - s) ((1 - 2 s) (a0 - a1) + h ((1 - s) a0' - s a1')).
//
// Splines take their place, with knots added where the two differ.
namespace pinnate::galerkin {
namespace {

// Of the accuracy: what the modes may miss, what is dropped from them, and what the splines may miss.
constexpr double history_part_share = 0.5;
constexpr double largest_rate_weight = 0.15; // of s (1 - s)^2
// Of a vector's length. Below the first, a remainder is rounding; above the second, Pythagoras gives its length.
constexpr double remainder_rounding = 1e-13;
constexpr double remainder_by_pythagoras = 1e-5;
constexpr std::size_t sampled_times_per_mode = 3;
constexpr std::size_t first_steps_per_knot = 4;
constexpr int most_knot_rounds = 8;
constexpr std::size_t sketched_modes = 10;

// The cubics, in some basis. Positions count steps from the first time.
struct HermiteSteps {
    std::vector<double> times;
    Columns values;
    Columns rates;

    [[nodiscard]] std::pair<std::size_t, double> step_at(double position) const {
        const std::size_t step = std::min(static_cast<std::size_t>(position), times.size() - 2);
        return {step, position - static_cast<double>(step)};
    }

    [[nodiscard]] double time_at(double position) const {
        const auto [step, share] = step_at(position);
        return std::lerp(times[step], times[step + 1], share);
    }

    [[nodiscard]] double at(double position, std::size_t mode) const {
        const auto [step, s] = step_at(position);
        const double first = values[step][mode];
        const double last = values[step + 1][mode];
        const double bend = (times[step + 1] - times[step]) * ((1 - s) * rates[step][mode] - s * rates[step + 1][mode]);
        return std::lerp(first, last, s) + s * (1 - s) * ((1 - 2 * s) * (first - last) + bend);
    }
};

// Each row times the matrix. A short row ends in zeros.
Columns rotated(const Columns& rows, Matrix& rotation) {
    Matrix given(rotation.rows(), rows.size());
    for (std::size_t row = 0; row < rows.size(); ++row) {
        std::ranges::copy(rows[row], given.column(row).begin());
    }
    Matrix product(rotation.columns(), rows.size());
    multiply_add(product.view(), 1, rotation.view().transposed(), given.view());
    Columns found;
    for (std::size_t row = 0; row < rows.size(); ++row) {
        found.emplace_back(product.column(row).begin(), product.column(row).end());
    }
    return found;
}

// Some of the times are enough to order the modes, as all are heeded in dropping them.
Matrix principal_directions(const Columns& values, std::size_t rank) {
    const std::size_t stride = std::max<std::size_t>(1, values.size() / (sampled_times_per_mode * rank));
    Eigen::MatrixXd sample = Eigen::MatrixXd::Zero(rank, (values.size() + stride - 1) / stride);
    for (std::size_t row = 0; row * stride < values.size(); ++row) {
        for (std::size_t mode = 0; mode < values[row * stride].size(); ++mode) {
            sample(mode, row) = values[row * stride][mode];
        }
    }
    // Pivoting orders them nearly as singular vectors would, and one product with the sample closes most of the gap.
    const Eigen::MatrixXd first = sample.colPivHouseholderQr().householderQ();
    Eigen::MatrixXd rows = sample.transpose() * first;
    const Eigen::MatrixXd across = rows.householderQr().householderQ() * Eigen::MatrixXd::Identity(rows.rows(), rank);
    const Eigen::MatrixXd ordered = (sample * across).householderQr().householderQ();
    Matrix directions(rank, rank);
    for (std::size_t column = 0; column < rank; ++column) {
        std::copy_n(&ordered(0, column), rank, directions.column(column).begin());
    }
    return directions;
}

std::size_t modes_needed(const HermiteSteps& steps, double accuracy) {
    std::size_t needed = 1;
    for (std::size_t half = 0; half + 1 < 2 * steps.times.size(); ++half) {
        double dropped = 0;
        for (std::size_t count = steps.values.front().size(); count > needed; --count) {
            dropped += std::pow(steps.at(static_cast<double>(half) / 2, count - 1), 2);
            needed = dropped > accuracy * accuracy ? count : needed;
        }
    }
    return needed;
}

using Splines = std::vector<std::shared_ptr<const Table>>;

Splines splines_through(const HermiteSteps& steps, std::vector<double> positions, std::size_t count) {
    if (steps.times.front() > steps.times.back()) {
        std::ranges::reverse(positions);
    }
    std::vector<double> knots(positions.size());
    std::ranges::transform(positions, knots.begin(), [&](double position) { return steps.time_at(position); });
    Splines splines;
    for (std::size_t mode = 0; mode < count; ++mode) {
        std::vector<double> values(positions.size());
        std::ranges::transform(positions, values.begin(), [&](double position) { return steps.at(position, mode); });
        splines.push_back(std::make_shared<Table>(Columns{knots}, std::move(values), Table::Kind::Smooth));
    }
    return splines;
}

// A few mixtures of the first modes with random signs have about their length (Achlioptas, Journal of Computer and
// System Sciences 66, 2003).
HermiteSteps sketch_of(const HermiteSteps& steps, std::size_t count) {
    Matrix mixtures(steps.values.front().size(), sketched_modes);
    for (std::size_t mode = 0; mode < count; ++mode) {
        for (std::size_t mixture = 0; mixture < sketched_modes; ++mixture) {
            mixtures(mode, mixture) = (scatter(mode, mixture) < 0.5 ? -1 : 1) / std::sqrt(double{sketched_modes});
        }
    }
    return {steps.times, rotated(steps.values, mixtures), rotated(steps.rates, mixtures)};
}

std::vector<double> knots_needed(const HermiteSteps& steps, std::size_t count, double accuracy) {
    if (count > sketched_modes) {
        return knots_needed(sketch_of(steps, count), sketched_modes, accuracy);
    }
    const std::size_t last = steps.times.size() - 1;
    const std::size_t intervals = std::max<std::size_t>(3, last / first_steps_per_knot);
    std::vector<double> positions;
    for (std::size_t knot = 0; knot <= intervals; ++knot) {
        positions.push_back(static_cast<double>(last * knot) / static_cast<double>(intervals));
    }
    for (int round = 0;; ++round) {
        const Splines splines = splines_through(steps, positions, count);
        const auto misses = [&](double position) {
            const double time = steps.time_at(position);
            double squares = 0;
            for (std::size_t mode = 0; mode < count; ++mode) {
                squares += std::pow(splines[mode]->at({&time, 1}) - steps.at(position, mode), 2);
            }
            return squares > accuracy * accuracy;
        };
        std::vector<double> finer{0};
        for (const double end : std::span(positions).subspan(1)) {
            const double start = finer.back();
            const double middle = (start + end) / 2;
            if (steps.time_at(middle) != steps.time_at(start) && steps.time_at(middle) != steps.time_at(end) &&
                (misses(std::lerp(start, end, 0.35)) || misses(std::lerp(start, end, 0.7)))) {
                finer.push_back(middle);
            }
            finer.push_back(end);
        }
        if (finer.size() == positions.size() || round == most_knot_rounds) {
            return positions;
        }
        positions = std::move(finer);
    }
}

} // namespace

Expr sum_in_time(const TimeModes& modes, const Expr& time, std::span<const Expr> outputs) {
    std::vector<Expr> terms;
    terms.reserve(outputs.size());
    for (std::size_t mode = 0; mode < outputs.size(); ++mode) {
        terms.push_back(lookup(modes.coefficients[mode], {time}) * outputs[mode]);
    }
    return sum(terms);
}

std::vector<double> History::absorb(std::span<const double> vector, double accuracy) {
    const Kernels& kernels = active_kernels();
    AlignedDoubles rest(m_stride);
    std::ranges::copy(vector, rest.begin());
    AlignedDoubles dual(m_stride);
    const auto squares_of_rest = [&] {
        const std::span<const double> own = std::span(rest).first(m_length);
        std::ranges::copy(m_metric ? m_metric(own) : std::vector(own.begin(), own.end()), dual.begin());
        return dot(rest, dual);
    };
    double squares = squares_of_rest();
    accuracy = std::max(accuracy, remainder_rounding * std::sqrt(squares));
    std::vector<double> found(rank());
    std::vector<double> part(rank());
    AlignedDoubles known(m_stride);
    // A second pass restores the orthogonality that cancellation costs.
    for (int pass = 0; pass < 2 && !found.empty(); ++pass) {
        kernels.table_dots(m_basis.data(), m_stride, rank(), dual.data(), part.data());
        add_scaled(found, 1, part);
        if (accuracy > remainder_by_pythagoras * std::sqrt(squares) &&
            squares - dot(part, part) <= accuracy * accuracy) {
            return found;
        }
        kernels.table_sums(m_basis.data(), m_stride, rank(), part.data(), known.data());
        add_scaled(rest, -1, known);
        // The second pass removes so little that Pythagoras serves.
        const double removed = dot(part, part);
        squares = pass > 0 && removed < squares / 2 ? squares - removed : squares_of_rest();
    }
    if (const double length = std::sqrt(squares); length > accuracy) {
        std::ranges::transform(rest, std::back_inserter(m_basis), [length](double entry) { return entry / length; });
        found.push_back(length);
    }
    return found;
}

void History::add(double time, std::span<const double> weights, std::span<const double> rates) {
    constexpr std::size_t vector = widest_vector_bytes / sizeof(double);
    const double accuracy = history_part_share * m_accuracy;
    m_length = weights.size();
    m_stride = (m_length + vector - 1) / vector * vector;
    m_values.push_back(absorb(weights, accuracy));
    double rate_accuracy = std::numeric_limits<double>::infinity();
    if (!m_times.empty()) {
        rate_accuracy = accuracy / (largest_rate_weight * std::abs(time - m_times.back()));
        if (2 * rate_accuracy < m_last_rate_accuracy) {
            m_rates.back() = absorb(m_last_rates, rate_accuracy);
        }
    }
    m_rates.push_back(absorb(rates, rate_accuracy));
    m_last_rates.assign(rates.begin(), rates.end());
    m_last_rate_accuracy = rate_accuracy;
    m_times.push_back(time);
}

TimeModes History::finish() const {
    Matrix rotation = rank() == 0 ? Matrix(1, 1) : principal_directions(m_values, rank());
    const HermiteSteps steps{m_times, rotated(m_values, rotation), rotated(m_rates, rotation)};
    const std::size_t count = modes_needed(steps, history_part_share * m_accuracy);
    TimeModes found{Columns(count, std::vector<double>(m_length)),
                    splines_through(steps, knots_needed(steps, count, history_part_share * m_accuracy), count)};
    AlignedDoubles mode(m_stride);
    for (std::size_t index = 0; index < count && rank() > 0; ++index) {
        active_kernels().table_sums(m_basis.data(), m_stride, rank(), rotation.column(index).data(), mode.data());
        std::copy_n(mode.begin(), m_length, found.modes[index].begin());
    }
    return found;
}

} // namespace pinnate::galerkin
