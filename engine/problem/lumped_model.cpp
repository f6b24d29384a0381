#include "problem/lumped_model.hpp"

#include "expression/calculus.hpp"

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

// Gauss-Jordan elimination of rows that end in their right-hand side. Each pivots on its own field.
std::vector<double> solve_rows(Columns rows) {
    const std::size_t size = rows.size();
    for (std::size_t pivot = 0; pivot < size; ++pivot) {
        for (std::size_t row = 0; row < size; ++row) {
            const double factor = row == pivot ? 0 : rows[row][pivot] / rows[pivot][pivot];
            for (std::size_t column = pivot; column <= size; ++column) {
                rows[row][column] -= factor * rows[pivot][column];
            }
        }
    }
    std::vector<double> solution(size);
    for (std::size_t row = 0; row < size; ++row) {
        solution[row] = rows[row][size] / rows[row][row];
    }
    return solution;
}

Expr without_space(const Expr& residual, const FieldEstimates& fields, int time) {
    return substitute(residual, [&](const Expr& part) -> std::optional<Expr> {
        if (part->op != Op::Field || std::ranges::count(part->derivative, time) > 0 || part->derivative.empty()) {
            return {};
        }
        const FieldEstimate& estimate = fields[part->index];
        const Derivative& by = part->derivative;
        double factor = by.size() % 2 == 0 ? 1 : 0;
        for (std::size_t i = 0; i + 1 < by.size(); i += 2) {
            factor *= by[i] == by[i + 1] ? -estimate.slowest[by[i]] * estimate.slowest[by[i]] : 0;
        }
        return factor * (field({part->index}) - estimate.centre);
    });
}

// Each field's time derivative as a formula of the fields, if each equation gives just one.
std::optional<std::vector<Expr>> lumped_velocities(const Problem& problem, const FieldEstimates& fields) {
    std::map<int, Expr> by_field;
    for (const Constraint& equation : problem.equations) {
        const Expr residual = without_space(equation.residual, fields, *problem.time);
        std::vector<Expr> leaves = find_all({&residual, 1}, Op::Field);
        std::erase_if(leaves, [](const Expr& leaf) { return leaf->derivative.empty(); });
        if (leaves.size() != 1 || leaves[0]->derivative.size() != 1 || contains(residual, Op::Integral)) {
            return {};
        }
        const auto at_rest = [&](const Expr& expr) {
            return substitute(
                expr, [&](const Expr& part) { return part == leaves[0] ? std::optional(Expr(0)) : std::nullopt; });
        };
        by_field[leaves[0]->index] = -at_rest(residual) / at_rest(partial(residual, leaves[0]));
    }
    std::vector<Expr> velocities;
    velocities.reserve(by_field.size());
    for (const auto& [index, velocity] : by_field) {
        velocities.push_back(velocity);
    }
    return velocities.size() == fields.size() ? std::optional(velocities) : std::nullopt;
}

// Row after row: a velocity's slope by each field, then the velocity.
std::vector<Expr> with_slopes(const std::vector<Expr>& velocities) {
    std::vector<Expr> rows;
    for (const Expr& velocity : velocities) {
        for (int index = 0; index < std::ssize(velocities); ++index) {
            rows.push_back(partial(velocity, field({index})));
        }
        rows.push_back(velocity);
    }
    return rows;
}

// The change over one linearly implicit Euler step.
std::vector<double> implicit_change(const Columns& values, std::size_t size, double step) {
    Columns rows(size, std::vector<double>(size + 1));
    for (std::size_t row = 0; row < size; ++row) {
        for (std::size_t column = 0; column <= size; ++column) {
            rows[row][column] = (column == size ? step : -step) * values[row * (size + 1) + column][0];
        }
        rows[row][row] += 1;
    }
    return solve_rows(std::move(rows));
}

// Implicit steps damp oscillations, so the range reached counts beside the deviation over time.
Signal summarise_history(const std::vector<double>& values, const std::vector<double>& shares) {
    double shift = 0;
    double squares = 0;
    for (std::size_t i = 0; i < shares.size(); ++i) {
        const double change = values[i + 1] - values[0];
        shift += shares[i] * change;
        squares += shares[i] * change * change;
    }
    const auto [low, high] = std::ranges::minmax(values);
    return {values[0] + shift, std::max(std::sqrt(std::max(0.0, squares - shift * shift)), 0.2 * (high - low))};
}

} // namespace

std::optional<LumpedHistory> follow_lumped_model(const Problem& problem, const Box& box, const FieldEstimates& fields,
                                                 std::span<const double> point, std::vector<double> start,
                                                 double longest_step) {
    const std::optional<std::vector<Expr>> velocities = lumped_velocities(problem, fields);
    const std::size_t size = fields.size();
    if (!velocities || size > 40) {
        return {};
    }
    const Evaluator evaluator(with_slopes(*velocities), problem.parameter_values());
    const double duration = box[*problem.time].length();
    const double direction = runs_backwards(problem) ? -1 : 1;
    Points here = single_point(point);
    LumpedHistory history;
    Columns paths = single_point(start).coordinates;
    std::vector<double> shares;
    double left = 1; // of the duration
    for (double share = 1e-6; left > 1e-9; left -= shares.back()) {
        Columns state;
        for (const Jet& jet : evaluator.jets()) {
            state.push_back({start[jet.field]});
        }
        const Columns values = evaluator.run(here, state);
        share = std::min({3 * share, 1.0 / 48, longest_step / duration, left});
        for (std::size_t index = 0; index < size; ++index) {
            const double growth = direction * duration * values[index * (size + 2)][0];
            share = growth > 0 ? std::min(share, 0.4 / growth) : share;
            history.grew = history.grew || growth > 1.1;
        }
        const std::vector<double> change = implicit_change(values, size, direction * share * duration);
        for (std::size_t index = 0; index < size; ++index) {
            paths[index].push_back(start[index] += change[index]);
        }
        if (shares.size() == 600 || !std::ranges::all_of(start, [](double value) { return std::isfinite(value); })) {
            return {};
        }
        here.coordinates[*problem.time][0] += direction * share * duration;
        shares.push_back(share);
    }
    for (const std::vector<double>& path : paths) {
        history.fields.push_back(summarise_history(path, shares));
    }
    return history;
}

} // namespace pinnate
