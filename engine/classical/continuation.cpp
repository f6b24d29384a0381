#include "classical/continuation.hpp"

#include "expression/calculus.hpp"

namespace pinnate::classical {
namespace {

Expr linearised(const Expr& residual, const std::vector<FieldScale>& scales) {
    const auto at_rest = [&](const Expr& expr) {
        return substitute(expr, [&](const Expr& part) -> std::optional<Expr> {
            if (part->op != Op::Field) {
                return std::nullopt;
            }
            return part->derivative.empty() ? scales[part->index].centre : 0;
        });
    };
    Expr result = at_rest(residual);
    for (const Expr& leaf : find_all({&residual, 1}, Op::Field)) {
        result = result + at_rest(partial(residual, leaf)) * (leaf - at_rest(leaf));
    }
    return result;
}

} // namespace

Attempt solve_by_continuation(Method method, const Setting& setting, Level level, Budget& budget) {
    Setting blended = setting;
    const Expr share = parameter(static_cast<int>(blended.parameters.size()));
    blended.parameters.push_back(0);
    for (auto* constraints : {&blended.problem.equations, &blended.problem.conditions}) {
        for (Constraint& constraint : *constraints) {
            constraint.residual =
                share * constraint.residual + (1 - share) * linearised(constraint.residual, setting.scales);
        }
    }
    // The steps on the way need only be good starts.
    Level rough = level;
    rough.accuracy = std::max(level.accuracy, 1e-4);
    rough.tolerance = level.tolerance * rough.accuracy / level.accuracy;
    const auto advance = [&](double to) {
        blended.parameters.back() = to;
        const Attempt attempt = method(blended, rough, budget);
        level.start = rough.start = attempt.solution;
        level.scalars = rough.scalars = attempt.scalars;
        level.boxes = rough.boxes = attempt.boxes;
    };
    advance(0);
    for (double reached = 0, stride = 0.25; reached < 1;) {
        try {
            advance(std::min(reached + stride, 1.0));
            reached += stride;
            stride *= 2;
        } catch (const Diverged&) {
            stride = std::min(stride, 1 - reached) / 4;
            if (stride < 1e-7 + 1e-3 * std::min(reached, 1 - reached)) {
                throw;
            }
        }
    }
    return method(setting, level, budget);
}

} // namespace pinnate::classical
