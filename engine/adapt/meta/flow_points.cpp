#include "adapt/meta/flow_points.hpp"

#include "problem/solution.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pinnate {
namespace {

// Of a mixed draw. They bound the importance weights, and find what the flow has missed.
constexpr double usual_even_share = 0.25;

struct Tempered {
    std::vector<double> weights;
    double power = 1;
};

// The weights to the highest power, up to 1, at which they are still worth a twentieth as many equal ones.
Tempered temper(std::span<const double> logarithms) {
    constexpr double least_share = 0.05;
    const double largest = std::ranges::max(logarithms);
    Tempered tempered{std::vector<double>(logarithms.size())};
    while (true) {
        std::ranges::transform(logarithms, tempered.weights.begin(),
                               [&](double logarithm) { return std::exp(tempered.power * (logarithm - largest)); });
        const double sum = std::accumulate(tempered.weights.begin(), tempered.weights.end(), 0.0);
        if (sum * sum >=
            least_share * static_cast<double>(logarithms.size()) * dot(tempered.weights, tempered.weights)) {
            return tempered;
        }
        tempered.power *= 0.8;
    }
}

} // namespace

FlowPoints::FlowPoints(Equations equations, Expr subdomain, Session& session)
    : m_equations(std::move(equations)), m_subdomain(std::move(subdomain)), m_session(session),
      m_flow(m_equations.box().size(), session.random()) {}

Points FlowPoints::in_box(const Matrix& points) const {
    Points placed;
    for (std::size_t axis = 0; const Interval& range : m_equations.box()) {
        std::ranges::transform(points.column(axis++), std::back_inserter(placed.coordinates.emplace_back()),
                               [&](double unit) { return range.low + unit * range.length(); });
    }
    return placed;
}

Matrix FlowPoints::draw_inside(std::size_t count, double even_share, Random& random) const {
    constexpr int most_tries = 30;
    const Setup& setup = m_session.setup();
    const Box& box = m_equations.box();
    const std::size_t batch = count + count / 8 + 16;
    Matrix kept(count, box.size());
    std::size_t row = 0;
    for (int tries = 0; tries < most_tries && row < count; ++tries) {
        Matrix drawn = m_flow.draw(batch, random);
        for (std::size_t point = 0; point < batch; ++point) {
            const bool even = uniform(random) < even_share;
            for (std::size_t axis = 0; even && axis < box.size(); ++axis) {
                drawn(point, axis) = uniform(random);
            }
        }
        const Points placed = in_box(drawn);
        const std::vector<double> held = evaluate({&m_subdomain, 1}, placed, setup.problem.parameter_values()).front();
        for (std::size_t point = 0; point < batch && row < count; ++point) {
            bool inside = held[point] != 0;
            for (std::size_t axis = 0; axis < box.size(); ++axis) {
                kept(row, axis) = drawn(point, axis);
                inside = inside && drawn(point, axis) > 0 && drawn(point, axis) < 1;
            }
            row += inside && setup.domain.contains(placed.at(point)) ? 1 : 0;
        }
    }
    // A region that fills little of its box, and that the flow has not found yet.
    while (row < count) {
        const Points even = m_equations.draw_evenly(count - row, random).front();
        for (std::size_t point = 0; point < even.size() && row < count; ++point, ++row) {
            for (std::size_t axis = 0; axis < box.size(); ++axis) {
                kept(row, axis) = (even.coordinates[axis][point] - box[axis].low) / box[axis].length();
            }
        }
    }
    return kept;
}

std::vector<double> FlowPoints::log_density_with_even(const Matrix& points) const {
    constexpr double highest = 300;
    std::vector<double> logarithms = m_flow.log_density(points);
    for (double& logarithm : logarithms) {
        logarithm = std::log(std::lerp(std::exp(std::fmin(logarithm, highest)), 1, usual_even_share));
    }
    return logarithms;
}

bool FlowPoints::follow(const Model& model, std::size_t count, int passes, Random& random) {
    const std::size_t pool_size = std::clamp<std::size_t>(3 * count, 4000, 12000);
    for (int pass = 0; pass < passes && !m_session.interruption(); ++pass) {
        const Matrix pool = draw_inside(pool_size, usual_even_share, random);
        const std::vector<double> squares = m_equations.squares(model, {in_box(pool)}, m_session.ledger());
        const double largest = std::ranges::max(squares);
        if (largest == 0) {
            return pass > 0;
        }
        std::vector<double> logarithms = log_density_with_even(pool);
        // Without a floor, far tails would decide how much the weights are tempered.
        std::ranges::transform(squares, logarithms, logarithms.begin(), [largest](double square, double density) {
            return std::log(square / largest + 1e-30) - density;
        });
        const Tempered tempered = temper(logarithms);
        m_flow.fit(pool, tempered.weights, random);
        m_session.ledger().multiply_accumulates += m_flow.multiply_accumulates(pool_size);
        if (tempered.power == 1) {
            return pass > 0;
        }
    }
    return true;
}

void FlowPoints::keep_up(const Model& model, std::size_t count, Random& random) {
    if (++m_rounds > 1.15 * m_followed_at) {
        m_followed_at = m_rounds;
        follow(model, count, 1, random);
    }
}

Points FlowPoints::draw(std::size_t count, Random& random) const {
    return in_box(draw_inside(count, 0, random));
}

Term FlowPoints::weighted_term(std::size_t count, Random& random) const {
    const Matrix points = draw_inside(count, usual_even_share, random);
    std::vector<double> shares = log_density_with_even(points);
    std::ranges::for_each(shares, [](double& share) { share = std::exp(-share); });
    const double mean = std::accumulate(shares.begin(), shares.end(), 0.0) / static_cast<double>(count);
    Term term = m_equations.at({in_box(points)});
    for (std::vector<double>& factors : term.factors) {
        std::ranges::transform(factors, shares, factors.begin(),
                               [mean](double factor, double share) { return factor * std::sqrt(share / mean); });
    }
    return term;
}

} // namespace pinnate
