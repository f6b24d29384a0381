#include "export/surrogate/surrogate.hpp"

#include "archive/safetensors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace pinnate {
namespace {

// By this share a parameter may miss its range, as single precision may.
constexpr double parameter_slack = 1e-6;

Expr clamped(const Expr& value, double low, double high) {
    return call(Op::Min, {call(Op::Max, {value, low}), high});
}

Expr is_between(const Expr& value, const Expr& low, const Expr& high, double slack) {
    const Expr margin = slack * (high - low);
    return call(Op::And, {call(Op::LessEqual, {low - margin, value}), call(Op::LessEqual, {value, high + margin})});
}

// It is i at mark i, and linear in between.
Expr place_among(const Expr& value, const std::vector<Expr>& marks) {
    std::vector<Expr> shares;
    for (std::size_t i = 0; i + 1 < marks.size(); ++i) {
        shares.push_back(clamped((value - marks[i]) / (marks[i + 1] - marks[i]), 0, 1));
    }
    return sum(shares);
}

} // namespace

std::size_t SurrogatePart::highest_degree() const {
    return static_cast<std::size_t>(std::max(1.0, std::ranges::max(degrees.values)));
}

std::size_t Surrogate::nodes() const {
    std::size_t count = 0;
    for (const SurrogatePart& part : parts) {
        count += part.nodes();
    }
    return count;
}

std::vector<std::size_t> Surrogate::cells() const {
    std::vector<std::size_t> all;
    for (std::size_t first = 0; const SurrogatePart& part : parts) {
        std::ranges::transform(part.cells, std::back_inserter(all), [first](std::size_t node) { return first + node; });
        first += part.nodes();
    }
    return all;
}

Expr part_holds(const SurrogatePart& part) {
    Expr holds = 1;
    for (int index = 0; const auto& [low, high] : part.ranges) {
        const Expr own = is_between(coordinate(index), low, high, parameter_slack);
        holds = index++ == 0 ? own : call(Op::And, {holds, own});
    }
    return holds;
}

std::vector<Expr> unit_parameters(const SurrogatePart& part) {
    std::vector<Expr> units;
    for (int index = 0; const auto& [low, high] : part.ranges) {
        const Expr value = clamped(coordinate(index), low, high);
        units.push_back(part.logarithmic[index++] ? call(Op::Log, {value / low}) * (2 / std::log(high / low)) - 1
                                                  : (value - low) * (2 / (high - low)) - 1);
    }
    return units;
}

BezierWeights bezier_weights(const SurrogatePart& part) {
    const Expr time = coordinate(static_cast<int>(part.ranges.size()));
    std::vector<Expr> stops;
    while (stops.size() < part.stops) {
        stops.push_back(field({static_cast<int>(part.first_stop() + stops.size())}));
    }
    const Expr clock = place_among(time, stops);
    std::vector<Expr> passed{0};
    for (std::size_t knot = 1; knot + 1 < part.knots.size(); ++knot) {
        passed.push_back(call(Op::LessEqual, {part.knots[knot], clock}));
    }
    const Expr step = sum(passed);
    const Expr s = if_else(is_between(time, stops.front(), stops.back(), time_slack),
                           place_among(clock, {part.knots.begin(), part.knots.end()}) - step,
                           std::numeric_limits<double>::quiet_NaN());
    const Expr r = 1 - s;
    return {double{controls_per_step} * step, {r * r * r, 3 * r * r * s, 3 * r * s * s, s * s * s}};
}

std::string to_safetensors(const Surrogate& surrogate) {
    const std::vector<std::size_t> cells = surrogate.cells();
    const std::size_t corners = surrogate.coordinates.size() + 1;
    Tensors tensors{{"cells", {{cells.size() / corners, corners}, {cells.begin(), cells.end()}}}};
    for (std::size_t index = 0; const SurrogatePart& part : surrogate.parts) {
        const std::string name = fmt::format("parts.{}.", index++);
        Tensor& ranges = tensors[name + "ranges"] = {{part.ranges.size(), 2}};
        for (const auto& [low, high] : part.ranges) {
            ranges.values.insert(ranges.values.end(), {low, high});
        }
        tensors[name + "logarithmic"] = {{part.ranges.size()}, {part.logarithmic.begin(), part.logarithmic.end()}};
        tensors[name + "degrees"] = part.degrees;
        tensors[name + "weights"] = part.weights;
        tensors[name + "growth"] = part.growth;
        tensors[name + "motion"] = part.motion;
        tensors[name + "modes"] = part.modes;
        if (part.stops > 0) {
            tensors[name + "knots"] = {{part.knots.size()}, part.knots};
            tensors[name + "history"] = part.history;
        }
        if (part.has_system()) {
            tensors[name + "system"] = part.system;
            tensors[name + "readings"] = part.readings;
        }
    }
    std::map<std::string, std::string> metadata = surrogate.metadata;
    metadata.insert({{"format", "pinnate-family"}, {"version", surrogate.field_offsets.empty() ? "1" : "2"}});
    if (!surrogate.field_offsets.empty()) {
        tensors["field_offsets"] = {{surrogate.field_offsets.size()}, surrogate.field_offsets};
    }
    return encode_safetensors(tensors, metadata);
}

} // namespace pinnate
