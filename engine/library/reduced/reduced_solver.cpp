#include "library/reduced/reduced_solver.hpp"

#include "analysis/measuring/quantities.hpp"
#include "base/infinity.hpp"
#include "library/reduced/reduced_model.hpp"

#include <pinnate/execution.hpp>

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

constexpr std::size_t nearest_anchors = 3;
constexpr double least_mesh_error = 0.1; // of the tolerance: the check could not calibrate less
// As in the verdict.
constexpr double least_range_share = 0.01;
// Of its usual size: where an integral passes through zero, its error does not.
constexpr double least_integral_scale = 0.3;

std::array<double, 2> mesh_errors_near(const ReducedBasis& basis, const Task& task) {
    std::vector<std::pair<double, std::size_t>> by_distance;
    by_distance.reserve(basis.anchors.size());
    for (const Task& anchor : basis.anchors) {
        by_distance.emplace_back(distance(task, anchor), by_distance.size());
    }
    const auto end = by_distance.begin() + std::min(nearest_anchors, by_distance.size());
    std::ranges::partial_sort(by_distance, end);
    std::array errors{least_mesh_error * basis.tolerance, least_mesh_error * basis.tolerance};
    std::for_each(by_distance.begin(), end, [&](const auto& near) {
        errors = {std::max(errors[0], basis.mesh_errors[near.second][0]),
                  std::max(errors[1], basis.mesh_errors[near.second][1])};
    });
    return errors;
}

} // namespace

ReducedSolver::ReducedSolver(std::shared_ptr<const ReducedForm> reduced)
    : m_reduced(std::move(reduced)), m_system(*m_reduced), m_reader(*m_reduced, m_system) {}

std::optional<ReducedSolution> ReducedSolver::solve(std::span<const double> parameters, bool with_quantities) {
    const ThreadLimit threads(1);
    const ReducedBasis& basis = *m_reduced->basis;
    const Task task = m_reduced->family.task_at(parameters);
    m_parameters.assign(parameters.begin(), parameters.end());
    if (!m_system.set_member(parameters)) {
        return {};
    }
    ReducedSolution solution;
    if (basis.stops.empty()) {
        solution.path.states.push_back({.values = basis.remainder.empty() ? basis.origin : basis.guess.at(task)});
    }
    if (!(basis.stops.empty() ? m_system.solve(solution.path.states.front())
                              : step_through(m_system, basis, solution.path))) {
        return {};
    }
    measure_tail(solution);
    solution.mesh_errors = mesh_errors_near(basis, task);
    if (with_quantities) {
        measure_quantities(solution);
    }
    return solution;
}

void ReducedSolver::measure_tail(ReducedSolution& solution) const {
    const ReducedBasis& basis = *m_reduced->basis;
    const std::vector<ReducedState>& states = solution.path.states;
    std::vector<double> tail(basis.tail.size());
    std::vector<double> product(tail.size());
    for (std::size_t field = 0; field < m_reduced->form->problem().fields.size(); ++field) {
        const auto squares_of = [&](std::span<const double> values) {
            multiply(basis.products[field], values, product);
            return std::max(0.0, dot(values, product));
        };
        const double level = dot(basis.means.column(field), states.back().values);
        double mean = 0;
        double squares = 0;
        double tail_squares = 0;
        for (std::size_t index = 0; index < states.size(); ++index) {
            const double span =
                states[std::min(index + 1, states.size() - 1)].time - states[index - (index > 0 ? 1 : 0)].time;
            const double share = states.size() == 1 ? 1 : span / 2 / (states.back().time - states.front().time);
            const double own = dot(basis.means.column(field), states[index].values) - level;
            std::ranges::transform(states[index].values, basis.tail, tail.begin(), std::multiplies());
            mean += share * own;
            squares += share * (squares_of(states[index].values) + own * own);
            tail_squares += share * squares_of(tail);
        }
        solution.variations.push_back(
            std::max(std::sqrt(std::max(0.0, squares - mean * mean)), basis.least_variations[field]));
        solution.tail = std::max(solution.tail, std::sqrt(tail_squares) / solution.variations.back());
    }
}

void ReducedSolver::measure_quantities(ReducedSolution& solution) {
    const std::vector<ReducedQuantity>& stored = m_reduced->basis->quantities;
    std::vector<QuantityReading> readings = m_reader.read(solution.path);
    if (!std::ranges::all_of(stored, &ReducedQuantity::is_sampled)) {
        const Problem problem = m_reduced->family.member(m_reduced->family.task_at(m_parameters));
        const Domain domain(problem);
        const Model own = model(solution);
        const std::vector<Box> detail = detail_of_data(problem, domain);
        const Subject subject{domain, own, own.parameters, detail};
        for (std::size_t index = 0; index < stored.size(); ++index) {
            if (!stored[index].is_sampled) {
                const Measurement found =
                    measure(problem.quantities[index], problem, subject, m_reduced->basis->tolerance);
                const double size = size_of(problem.quantities[index], found, subject, nullptr);
                readings[index] = {found.value, size < std::abs(found.value) ? size : 0};
            }
        }
    }
    for (std::size_t index = 0; index < stored.size(); ++index) {
        const auto [value, range] = readings[index];
        const double size = range > 0 ? std::clamp(std::abs(value), least_range_share * range, range) : std::abs(value);
        solution.quantities.push_back(
            {value, std::max(size, stored[index].least_size),
             range > 0 ? range : std::max(size, least_integral_scale * stored[index].usual_size)});
    }
}

Model ReducedSolver::model(const ReducedSolution& solution) const {
    return reduced_model(*m_reduced, m_system.mesh(), m_parameters, solution.path, solution.variations);
}

std::vector<double> ReducedSolver::fingerprint() {
    const std::optional<ReducedSolution> solution = solve(m_reduced->basis->home, false);
    if (!solution) {
        return {};
    }
    std::vector<double> found = solution->path.states.back().values;
    m_reduced->form->drop_multipliers(found);
    for (std::size_t index = 0; const QuantityReading& reading : m_reader.read(solution->path)) {
        const double size = m_reduced->basis->quantities[index++].usual_size;
        found.push_back(size > 0 && std::isfinite(reading.value) ? reading.value / size : 0);
    }
    return found;
}

MemberAnswer answer_of(const ReducedSolution& solution, const ReducedBasis& basis, const Problem& family) {
    const auto reduction = [&](const ErrorRule& rule) { return rule.per_tail * solution.tail + rule.constant; };
    MemberAnswer answer{.estimate = {reduction(basis.rule) + basis.rule.per_mesh_error * solution.mesh_errors[0]}};
    answer.least_tolerance = answer.estimate.fields;
    for (std::size_t index = 0; const auto& [value, size, scale] : solution.quantities) {
        const ErrorRule& rule = basis.quantities[index].rule;
        const std::optional<double> own = family.quantities[index++].tolerance;
        const double error = reduction(rule) * scale + rule.per_mesh_error * solution.mesh_errors[1] * size *
                                                           own.value_or(basis.tolerance) / basis.tolerance;
        answer.quantities.push_back(value);
        answer.estimate.quantities.push_back(error);
        const double share = error == 0 ? 0 : error / size;
        answer.least_tolerance = !std::isfinite(value + share) || share > own.value_or(infinity)
                                     ? infinity
                                     : std::max(answer.least_tolerance, own ? 0 : share);
    }
    return answer;
}

} // namespace pinnate
