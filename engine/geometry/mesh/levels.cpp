#include "geometry/mesh/levels.hpp"

#include "expression/calculus.hpp"
#include "expression/table.hpp"
#include "geometry/geometry.hpp"
#include "problem/evaluator.hpp"
#include "problem/switches.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

// A level with corners equals, at each point, one of the formulas that come from choosing an operand of every min, max
// and if in it, and a sign for every abs. So it changes sign only at their zeros, or where it jumps between them.
namespace pinnate {
namespace {

// Each further abs in a sum doubles the branches.
constexpr std::size_t most_branches_per_level = 20'000;
// A probe steps this many geometric tolerances, which is as far as a vertex may lie from its curve.
constexpr double probe_step_tolerances = 2;
// A jump is this many times what the formula changes by over as long a step on either side, and more than rounding.
constexpr double least_jump_ratio = 8;
constexpr double least_jump_share = 1e-12;

std::vector<Expr> parts_outermost_first(const Expr& level) {
    std::vector<Expr> parts = parts_of({&level, 1});
    std::ranges::reverse(parts);
    return parts;
}

Expr with_part_as(const Expr& level, const Expr& part, const Expr& value) {
    return substitute(level, [&](const Expr& each) { return each == part ? std::optional(value) : std::nullopt; });
}

// The straight pieces of a table of one argument.
std::vector<Expr> pieces_of_table(const Expr& part) {
    const Table& table = *part->table;
    if (table.kind() == Table::Kind::Step) {
        return {table.values().begin(), table.values().end()};
    }
    const std::vector<double>& knots = table.knots()[0];
    const std::vector<double>& values = table.values();
    std::vector<Expr> pieces{values.front(), values.back()};
    for (std::size_t k = 0; k + 1 < knots.size(); ++k) {
        const double slope = (values[k + 1] - values[k]) / (knots[k + 1] - knots[k]);
        pieces.push_back(values[k] + slope * (part->operands[0] - knots[k]));
    }
    return pieces;
}

struct Alternatives {
    std::vector<Expr> values;   // none if the part is smooth
    std::vector<Expr> switches; // levels at which it jumps
};

Alternatives alternatives_of(const Expr& part) {
    const std::vector<Expr>& operands = part->operands;
    const auto switches_in = [](const Expr& formula) {
        std::vector<Expr> levels;
        for (const Switch& each : find_switches({&formula, 1})) {
            if (each.smoothness == 0) {
                levels.push_back(each.level);
            }
        }
        return levels;
    };
    switch (part->op) {
    case Op::Abs:
        return {{operands[0], -operands[0]}};
    case Op::Min:
    case Op::Max:
        return {operands};
    case Op::If:
        return {{operands[1], operands[2]}, switches_in(operands[0])};
    case Op::Sign:
        return {{-1, 1}, operands};
    case Op::Less:
    case Op::LessEqual:
    case Op::Equal:
    case Op::And:
    case Op::Or:
    case Op::Not:
        return {{0, 1}, switches_in(part)};
    case Op::Lookup:
        if (part->table->kind() == Table::Kind::Step ||
            (part->table->kind() == Table::Kind::Linear && operands.size() == 1 && part->derivative.empty())) {
            return {pieces_of_table(part), switches_in(part)};
        }
        return {};
    default:
        return {};
    }
}

// Simpler levels that have all the zeros and poles of this one, if it has any.
std::optional<std::vector<Expr>> factors_of_level(const Expr& level) {
    const std::vector<Expr>& operands = level->operands;
    const auto is_square = [](const Expr& part) {
        return (part->op == Op::Power && is_constant(part->operands[1], 2)) ||
               (part->op == Op::Multiply && part->operands[0] == part->operands[1]);
    };
    switch (level->op) {
    case Op::Multiply:
    case Op::Divide:
    case Op::Negate:
    case Op::Abs:
    case Op::Sqrt:
        return operands;
    case Op::Power:
    case Op::Atan2:
        return std::vector{operands[0]};
    case Op::Add:
    case Op::Subtract:
        if (level->op == Op::Subtract && is_square(operands[0]) && is_square(operands[1])) {
            const Expr& a = operands[0]->operands[0];
            const Expr& b = operands[1]->operands[0];
            return std::vector{a - b, a + b};
        }
        for (int i = 0; i < 2; ++i) {
            // A polar angle has one value along a ray, and jumps along another.
            if (operands[i]->op == Op::Atan2 && operands[1 - i]->op == Op::Constant) {
                const double angle = (level->op == Op::Add ? -1 : 1) * operands[1 - i]->value;
                const Expr& y = operands[i]->operands[0];
                const Expr& x = operands[i]->operands[1];
                return std::vector{std::cos(angle) * y - std::sin(angle) * x, y};
            }
        }
        return {};
    default:
        return {};
    }
}

// Nothing if the level is smooth, and cannot be factored.
std::optional<std::vector<Expr>> split_level(const Expr& level) {
    if (auto factors = factors_of_level(level)) {
        return factors;
    }
    // The outermost first, so that a minimum of many shapes gives just one branch for each.
    for (const Expr& part : parts_outermost_first(level)) {
        auto [values, levels] = alternatives_of(part);
        for (const Expr& value : values) {
            levels.push_back(with_part_as(level, part, value));
        }
        if (!levels.empty()) {
            return levels;
        }
    }
    return {};
}

} // namespace

std::vector<Expr> smooth_branches(std::span<const Expr> levels, std::span<const double> parameters) {
    std::vector<Expr> branches;
    std::unordered_set<Expr> seen;
    for (const Expr& whole : levels) {
        std::vector pending{substitute(whole, [&](const Expr& part) {
            return part->op == Op::Parameter && !parameters.empty() ? std::optional<Expr>(parameters[part->index])
                                                                    : std::nullopt;
        })};
        for (std::size_t next = 0; next < pending.size(); ++next) {
            const Expr level = pending[next];
            if (!contains(level, Op::Coordinate) || !seen.insert(level).second) {
                continue;
            }
            if (const auto simpler = split_level(level)) {
                pending.insert(pending.end(), simpler->begin(), simpler->end());
            } else {
                branches.push_back(level);
            }
            if (pending.size() > most_branches_per_level) {
                throw MeshFailure("the formula of an interface has too many cases of abs, min, max or if");
            }
        }
    }
    return branches;
}

std::vector<Expr> clear_root_or_fraction(const Expr& level) {
    for (const Expr& part : parts_outermost_first(level)) {
        const bool root = part->op == Op::Sqrt || (part->op == Op::Power && is_constant(part->operands[1], 0.5));
        if (!root && (part->op != Op::Divide || part->operands[1]->op == Op::Constant)) {
            continue;
        }
        // The level must be rest + factor part.
        const Expr factor = partial(with_part_as(level, part, input(0)), input(0));
        if (!contains(factor, Op::Input)) {
            const Expr rest = with_part_as(level, part, 0);
            const Expr& first = part->operands.front();
            const Expr& last = part->operands.back();
            return root ? std::vector{rest * rest - factor * factor * first, first}
                        : std::vector{rest * last + factor * first, last};
        }
    }
    return {};
}

SurfaceProbe probe_across(const Vector3& point, const Vector3& normal, const Vector3& geometric_tolerance) {
    // Along the normal in the box scaled to a cube.
    Vector3 across{};
    std::ranges::transform(normal, geometric_tolerance, across.begin(), std::multiplies());
    std::ranges::transform(unit(across), geometric_tolerance, across.begin(), std::multiplies());
    return {point, step({}, probe_step_tolerances, across)};
}

std::vector<bool> jumps_at(std::span<const SurfaceProbe> probes, std::span<const Expr> formulas, const Domain& domain) {
    std::vector<bool> jumps(probes.size());
    if (probes.empty()) {
        return jumps;
    }
    constexpr std::array steps{-3.0, -1.0, 1.0, 3.0};
    Points points{.coordinates = Columns(domain.box().size())};
    for (const auto& [point, across] : probes) {
        for (std::size_t axis = 0; axis < domain.box().size(); ++axis) {
            for (const double count : steps) {
                points.coordinates[axis].push_back(point[axis] + count * across[axis]);
            }
        }
    }
    for (const std::vector<double>& column : Evaluator(formulas, domain.geometry().parameters).run(points)) {
        for (std::size_t i = 0; i < probes.size(); ++i) {
            const auto values = std::span(column).subspan(i * steps.size(), steps.size());
            const double smooth = std::abs(values[1] - values[0]) + std::abs(values[3] - values[2]);
            const double least = least_jump_ratio * smooth + least_jump_share * std::abs(values[1]);
            jumps[i] = jumps[i] || std::abs(values[2] - values[1]) > least ||
                       std::isfinite(values[1]) != std::isfinite(values[2]);
        }
    }
    return jumps;
}

} // namespace pinnate
