#include "study/surrogate/part_errors.hpp"

#include "base/infinity.hpp"
#include "base/parallel.hpp"
#include "geometry/mesh/simplex_rule.hpp"

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

constexpr int times_per_step = 3;

std::vector<double> outputs_at(const SurrogatePart& part, std::span<const double> point) {
    const std::size_t dimensions = point.size();
    Columns factors{std::vector<double>(dimensions, 1), {point.begin(), point.end()}};
    for (std::size_t degree = 2, highest = part.highest_degree(); degree <= highest; ++degree) {
        std::vector<double>& next = factors.emplace_back(dimensions);
        for (std::size_t axis = 0; axis < dimensions; ++axis) {
            next[axis] = 2 * point[axis] * factors[degree - 1][axis] - factors[degree - 2][axis];
        }
    }
    std::vector<double> outputs(part.outputs());
    for (std::size_t term = 0; term < part.degrees.shape[0]; ++term) {
        double value = 1;
        for (std::size_t axis = 0; axis < dimensions; ++axis) {
            value *= factors[static_cast<std::size_t>(part.degrees.values[term * dimensions + axis])][axis];
        }
        add_scaled(outputs, value, std::span(part.weights.values).subspan(term * outputs.size(), outputs.size()));
    }
    for (std::size_t output = 0; output < outputs.size(); ++output) {
        outputs[output] *= std::exp(dot(std::span(part.growth.values).subspan(output * dimensions, dimensions), point));
    }
    return outputs;
}

// The part's coefficients as a path in time, at the stops that it has learned. Completes the quantities.
ReducedPath path_of(const SurrogatePart& part, const Matrix& modes, std::span<double> outputs) {
    const std::span<const double> rest = outputs.subspan(part.first_of_rest());
    if (part.has_system()) {
        const std::vector<double> solution = solve_system(part.system, rest);
        add_scaled(outputs.first(part.quantities), 1, contracted(part.readings, solution));
        return {{{.values = times(modes, solution)}}};
    }
    if (part.stops == 0) {
        return {{{.values = times(modes, rest)}}};
    }
    const std::vector<double> history = contracted(part.history, rest);
    Columns controls;
    for (std::size_t first = 0; first < history.size(); first += modes.columns()) {
        controls.push_back(times(modes, std::span(history).subspan(first, modes.columns())));
    }
    const auto time_at = [&](double clock) {
        const std::size_t stop = std::min(static_cast<std::size_t>(clock), part.stops - 2);
        const double* ends = &outputs[part.first_stop() + stop];
        return std::lerp(ends[0], ends[1], clock - static_cast<double>(stop));
    };
    ReducedPath path;
    for (std::size_t step = 0; step + 1 < part.knots.size(); ++step) {
        const Interval span{time_at(part.knots[step]), time_at(part.knots[step + 1])};
        const auto add_state = [&](double time, std::size_t control, std::size_t earlier) {
            std::vector<double> rates(modes.rows());
            add_scaled(rates, controls_per_step / span.length(), controls[earlier + 1]);
            add_scaled(rates, -1.0 * controls_per_step / span.length(), controls[earlier]);
            path.states.push_back({time, controls[control], std::move(rates)});
        };
        const std::size_t first = step * controls_per_step;
        add_state(span.low, first, first);
        add_state(span.high, first + controls_per_step, first + controls_per_step - 1);
    }
    return path;
}

// In L2 over the mesh at home and over time, as a share of each field's variation.
std::vector<double> field_errors(const ReducedBasis& basis, const ReducedSolution& wanted, const ReducedPath& found) {
    std::vector<double> squares(wanted.variations.size());
    ReducedState miss;
    ReducedState other;
    const auto add = [&](double time, double share) {
        found.read(std::clamp(time, found.states.front().time, found.states.back().time), miss);
        wanted.path.read(time, other);
        add_scaled(miss.values, -1, other.values);
        for (std::size_t field = 0; field < squares.size(); ++field) {
            squares[field] += share * (std::abs(dot(miss.values, times(basis.products[field], miss.values))) +
                                       std::pow(dot(basis.means.column(field), miss.values), 2));
        }
    };
    const std::vector<ReducedState>& states = wanted.path.states;
    if (states.size() == 1) {
        add(0, 1);
    }
    const SimplexRule& rule = simplex_rule(1, times_per_step);
    for (auto to = states.begin() + 1; to != states.end(); ++to) {
        const double share = (to->time - to[-1].time) / (states.back().time - states.front().time);
        for (std::size_t at = 0; share > 0 && at < rule.shares.size(); ++at) {
            add(std::lerp(to[-1].time, to->time, rule.points[at][1]), share * rule.shares[at]);
        }
    }
    std::ranges::transform(squares, wanted.variations, squares.begin(),
                           [](double square, double variation) { return std::sqrt(square) / variation; });
    return squares;
}

bool reaches_both_ends(std::span<const double> found, std::span<const double> wanted) {
    const double margin = time_slack * (found.back() - found.front());
    return found.front() - margin <= wanted.front() && wanted.back() <= found.back() + margin &&
           std::ranges::is_sorted(found);
}

// The farthest that a node is off, as a share of the mesh's extent along that axis.
double position_error(const Matrix& motion, std::span<const double> extents, std::span<const double> found,
                      std::vector<double> wanted) {
    add_scaled(wanted, -1, found);
    double farthest = 0;
    for (std::size_t row = 0; const double miss : times(motion, wanted)) {
        farthest = std::max(farthest, std::abs(miss) / extents[row++ % extents.size()]);
    }
    return farthest;
}

} // namespace

Columns errors_of(const SurrogatePart& part, const Matrix& modes, const ReducedForm& reduced,
                  std::span<const MemberSample> members) {
    const ReducedBasis& basis = *reduced.basis;
    const std::vector<double> extents = extents_of(basis.space->mesh());
    Columns errors(members.size());
    parallel_for(members.size(), [&](std::size_t index) {
        const MemberSample& member = members[index];
        std::vector<double> outputs = outputs_at(part, unit_point(part.ranges, part.logarithmic, member.inputs));
        std::vector<double>& own = errors[index];
        own = part.stops == 0 ||
                      reaches_both_ends(std::span(outputs).subspan(part.first_stop(), part.stops), member.stops)
                  ? field_errors(basis, member.solution, path_of(part, modes, outputs))
                  : std::vector(member.solution.variations.size(), infinity);
        for (auto found = outputs.begin(); const ReducedSolution::Measured& quantity : member.solution.quantities) {
            const double miss = std::abs(*found++ - quantity.value);
            own.push_back(miss == 0 ? 0 : miss / quantity.size);
        }
        const auto amplitudes = std::span(outputs).subspan(part.quantities + 1, member.amplitudes.size());
        own.push_back(amplitudes.empty() ? 0
                                         : position_error(basis.motion.modes, extents, amplitudes, member.amplitudes));
        std::ranges::replace_if(own, [](double error) { return std::isnan(error); }, infinity);
    });
    return errors;
}

std::vector<std::pair<std::string, double>> error_limits(const ReducedForm& reduced) {
    const Problem& problem = reduced.family.problem();
    std::vector<std::pair<std::string, double>> limits;
    limits.reserve(problem.fields.size() + problem.quantities.size() + 1);
    for (const Field& field : problem.fields) {
        limits.emplace_back(field.name, reduced.basis->tolerance);
    }
    for (std::size_t index = 0; index < problem.quantities.size(); ++index) {
        limits.emplace_back(problem.quantities[index].name, tolerance_of_quantity(reduced, index));
    }
    limits.emplace_back("positions", reduced.basis->tolerance);
    return limits;
}

} // namespace pinnate
