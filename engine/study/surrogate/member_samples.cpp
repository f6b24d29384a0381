#include "study/surrogate/member_samples.hpp"

#include "base/parallel.hpp"
#include "expression/calculus.hpp"
#include "library/reduced/reduced_members.hpp"
#include "study/surrogate/small_system.hpp"

#include <pinnate/error.hpp>
#include <pinnate/problem.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

namespace pinnate {
namespace {

constexpr std::size_t members_per_solver = 32;
constexpr std::uint64_t sampling_seed = 1;
// Whoever gave a wider range a linear scale does not care for its lowest decades.
constexpr double widest_logarithmic_ratio = 20;
constexpr double linearity_rounding = 1e-6;

Family on_input_scales(const Family& family) {
    Problem problem = family.problem();
    const std::vector<bool> logarithmic = logarithmic_inputs(problem);
    for (auto each = logarithmic.begin(); const int index : family.varied()) {
        problem.parameters[index].logarithmic = *each++;
    }
    return Family(std::move(problem));
}

} // namespace

std::vector<bool> logarithmic_inputs(const Problem& family) {
    std::vector<bool> logarithmic;
    for (const int index : varied_parameters(family)) {
        const auto [low, high] = *family.parameters[index].range;
        logarithmic.push_back(family.parameters[index].logarithmic ||
                              (low > 0 && high <= widest_logarithmic_ratio * low));
    }
    return logarithmic;
}

std::vector<double> unit_point(const Box& ranges, const std::vector<bool>& logarithmic, std::vector<double> inputs) {
    for (std::size_t axis = 0; axis < inputs.size(); ++axis) {
        const auto [low, high] = ranges[axis];
        double& value = inputs[axis];
        value =
            2 * (logarithmic[axis] ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low)) - 1;
    }
    return inputs;
}

MemberSampler::MemberSampler(std::shared_ptr<const ReducedForm> reduced)
    : m_reduced(std::move(reduced)), m_inputs(on_input_scales(m_reduced->family)),
      m_formulas(parameter_formulas(m_inputs.problem())), m_random(sampling_seed) {}

std::vector<double> MemberSampler::completed(std::span<const double> parameters) const {
    std::vector<double> values;
    std::ranges::transform(m_formulas, std::back_inserter(values),
                           [&](const Expr& formula) { return value_of(formula, parameters); });
    return values;
}

std::vector<bool> MemberSampler::logarithmic_for_shares() const {
    ShareReader reader(*m_reduced);
    std::vector<bool> logarithmic = logarithmic_inputs(m_inputs.problem());
    for (std::size_t axis = 0; axis < logarithmic.size(); ++axis) {
        const auto shares_at = [&](double value) {
            std::vector<double> free = m_reduced->basis->home;
            free[m_inputs.varied()[axis]] = value;
            return reader.read(completed(free));
        };
        const Interval range = m_reduced->basis->ranges[axis];
        const Columns shares{shares_at(range.low), shares_at(range.middle()), shares_at(range.high)};
        bool is_linear = std::ranges::none_of(shares, &std::vector<double>::empty);
        for (std::size_t part = 0; is_linear && part < shares[0].size(); ++part) {
            is_linear = std::abs(shares[0][part] - 2 * shares[1][part] + shares[2][part]) <=
                        linearity_rounding * (std::abs(shares[0][part]) + std::abs(shares[2][part])) +
                            linearity_rounding * linearity_rounding * norm_of(shares[1]);
        }
        logarithmic[axis] = logarithmic[axis] && !is_linear;
    }
    return logarithmic;
}

Columns MemberSampler::draw_parameters(TaskDensity density, std::size_t count) {
    const bool at_corners = density == TaskDensity::Corners;
    const double corners = std::ldexp(1.0, static_cast<int>(m_inputs.dimensions()));
    std::set<Task> seen;
    Columns drawn;
    while (drawn.size() < count && (!at_corners || static_cast<double>(drawn.size()) < corners)) {
        std::vector<double> free = m_reduced->basis->home;
        if (density == TaskDensity::Family) {
            m_reduced->family.set_values(m_reduced->family.draw(m_random), free);
        } else {
            Task task = m_inputs.centre();
            std::ranges::generate(task, [&] {
                const double along = (1 - std::cos(std::numbers::pi * uniform(m_random))) / 2;
                return at_corners ? std::round(along) : along;
            });
            if (at_corners && !seen.insert(task).second) {
                continue;
            }
            m_inputs.set_values(task, free);
        }
        drawn.push_back(completed(free));
    }
    return drawn;
}

std::optional<MemberSample> MemberSampler::solve(ReducedSolver& solver, std::span<const double> parameters) const {
    const ReducedBasis& basis = *m_reduced->basis;
    std::optional<ReducedSolution> solution = solver.solve(parameters);
    const auto is_finite = [](const ReducedSolution::Measured& each) { return std::isfinite(each.value + each.size); };
    if (!solution || !std::ranges::all_of(solution->quantities, is_finite)) {
        return {};
    }
    MemberSample sample{{}, std::move(*solution), basis.motion.amplitudes(basis.space->mesh(), parameters).value()};
    std::ranges::transform(m_inputs.varied(), std::back_inserter(sample.inputs),
                           [&](int index) { return parameters[index]; });
    std::ranges::transform(basis.stops, std::back_inserter(sample.stops),
                           [&](const Expr& stop) { return value_of(stop, parameters); });
    return sample;
}

std::vector<MemberSample> MemberSampler::draw(TaskDensity density, std::size_t count) {
    const Columns drawn = draw_parameters(density, count);
    std::vector<std::vector<MemberSample>> groups((drawn.size() + members_per_solver - 1) / members_per_solver);
    parallel_for(groups.size(), [&](std::size_t group) {
        ReducedSolver solver(m_reduced);
        std::optional<ShareReader> reader;
        if (is_one_system(*m_reduced->basis)) {
            reader.emplace(*m_reduced);
        }
        const auto left = std::span(drawn).subspan(group * members_per_solver);
        for (const std::vector<double>& parameters : left.first(std::min(members_per_solver, left.size()))) {
            if (std::optional<MemberSample> sample = solve(solver, parameters)) {
                sample->shares = reader ? reader->read(parameters) : std::vector<double>();
                groups[group].push_back(std::move(*sample));
            }
        }
    });
    std::vector<MemberSample> samples;
    std::ranges::for_each(groups, [&](auto& group) { std::ranges::move(group, std::back_inserter(samples)); });
    if (density != TaskDensity::Corners && 2 * samples.size() < count) {
        throw InputError("The library cannot solve most members of its family. Build it for narrower ranges.");
    }
    m_unanswered += drawn.size() - samples.size();
    return samples;
}

} // namespace pinnate
