#include "classical/finite_volumes/finite_volumes.hpp"

#include "classical/balance_guard.hpp"
#include "classical/error_norm.hpp"
#include "classical/finite_volumes/hancock.hpp"
#include "expression/calculus.hpp"
#include "problem/units/named_units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace pinnate::classical {
namespace {

using namespace conservation;

// The estimate of the error is multiplied by this, as in Roache's grid convergence index.
constexpr double volume_safety_factor = 1.25;
// Coarse levels can agree by chance, so even a loose tolerance gets this much.
constexpr double loosest_volume_accuracy = 5e-3;
// Refinement that is cut short still gives a reference if its error is no more than this.
constexpr double largest_volume_error = 0.03;
// In the seconds of a small computer: what may go into finding out whether there are shocks.
constexpr double probing_work = 4;
// Integrals across shocks converge slowly, and the guard seeks mistakes, which are large.
constexpr std::size_t volume_balance_points = 1500;
constexpr double volume_balance_share = 0.01;

constexpr std::size_t condition_points = 1024;
constexpr std::size_t condition_norm_points = 1000;
// A miss that keeps this share of its size from one level to the next is no error of the cells.
constexpr double persistent_miss = 0.8;
// Slopes are less accurate than values, so this much of their natural size is always allowed.
constexpr double allowed_slope_miss = 0.02;

// The mean of a condition's residual, as a share of what the fields' variations could make it, and at most 1 at any
// point. It reads the condition as typed, and so shares nothing with the way in which the schemes impose it.
double miss_of(const Constraint& condition, const Subject& subject) {
    Random random(1);
    const Points points = subject.domain.sample(condition.place, condition_points, random);
    const std::array formulas{condition.residual, subject.sensitivity(condition.residual, subject.domain.box())};
    const Columns values = subject.values(Evaluator(formulas, subject.parameters), points);
    double total = 0;
    for (std::size_t point = 0; point < points.size(); ++point) {
        total += values[0][point] == 0 ? 0 : std::fmin(std::abs(values[0][point]) / values[1][point], 1);
    }
    return total / static_cast<double>(std::max<std::size_t>(points.size(), 1));
}

class VolumeRefinement {
public:
    VolumeRefinement(const ClassicalAnalysis& analysis, const Law& law, double accuracy)
        : m_analysis(analysis), m_law(law), m_accuracy(std::min(accuracy, loosest_volume_accuracy)),
          m_physics(analysis.problem, law), m_passes(law) {}

    bool finds_shocks(Budget& budget) {
        while (!m_passes.has_shocks()) {
            take_level(budget);
        }
        return *m_passes.has_shocks();
    }

    Reference run(Budget& budget, const Demands& demands) {
        // A gross fault is plain long before the cells are fine.
        do {
            if (const std::optional<std::string> fault = fault_at_conditions()) {
                throw Unsolved(*fault);
            }
        } while (m_reference.error > m_accuracy && refines(budget));
        if (m_reference.error > largest_volume_error) {
            throw Unsolved(m_reference.shortfall);
        }
        require_balance(m_analysis, m_reference, std::max(m_reference.error, volume_balance_share), budget,
                        volume_balance_points);
        while (m_reference.shortfall.empty() && demands.wants_finer && demands.wants_finer(m_reference) &&
               refines(budget)) {
        }
        return m_reference;
    }

private:
    // A level that cannot be had leaves the last one standing.
    bool refines(Budget& budget) {
        try {
            take_level(budget);
        } catch (const std::runtime_error& failure) {
            m_reference.shortfall = failure.what();
        }
        return m_reference.shortfall.empty();
    }

    void take_level(Budget& budget) {
        const std::optional<Resolution> resolution = m_passes.next();
        if (!resolution) {
            throw Unsolved("the cells are as fine as they may be");
        }
        const VolumePass pass = solve_by_hancock(m_physics, *resolution, budget);
        m_passes.add([&](double elapsed) { return pass.solution->at(elapsed); }, pass.steepness);
        m_undetermined = {m_undetermined[1], pass.undetermined};
        m_reference = {
            .solution = pass.solution,
            .error = volume_safety_factor * m_passes.error(),
            .description = fmt::format("finite volumes on up to {} cells, the finest 1/{} of the line", pass.most_cells,
                                       resolution->cells),
            .parameters = m_analysis.parameters,
            .coarser = m_reference.solution,
            .boxes = pass.solution->boxes(),
            .coarser_parameters = m_analysis.parameters,
            .least_shrinkage = 0.5,
            .has_shocks = true,
            .points = [solution = pass.solution](std::size_t count) { return solution->measuring_points(count); }};
    }

    // Why the solution is not the one that the conditions ask for, as far as its accuracy can show.
    [[nodiscard]] std::optional<std::string> fault_at_conditions() const {
        const auto persists = [&](double now, double before, double allowed) {
            return now > std::max(m_reference.error, allowed) && now > persistent_miss * before;
        };
        const Problem& problem = m_analysis.problem;
        for (std::size_t end = 0; end < 2; ++end) {
            if (persists(m_undetermined[1].at(end), m_undetermined[0].at(end), m_accuracy)) {
                return fmt::format("more waves enter at {0} = {1} than conditions stand there, so the problem has many "
                                   "solutions. Give the values that flow in, or a slope of zero for an open end, as in "
                                   "'{2}_{0} = 0 at {0} = {1}'",
                                   problem.coordinates[m_law.space].name,
                                   position_text(problem, m_law.space, end == 0 ? m_law.line.low : m_law.line.high, 6),
                                   problem.fields[0].name);
            }
        }
        const std::vector<double> variations = ErrorNorm(m_analysis, m_reference, condition_norm_points).variations();
        const Subject fine{m_analysis.domain, *m_reference.solution, m_analysis.parameters, {}, variations};
        const Subject coarse{m_analysis.domain, *m_reference.coarser, m_analysis.parameters, {}, variations};
        for (const Constraint& condition : problem.conditions) {
            const bool is_slope = std::ranges::any_of(find_all({&condition.residual, 1}, Op::Field),
                                                      [](const Expr& leaf) { return !leaf->derivative.empty(); });
            // One point that falls in a shock is no evidence.
            const double allowed = is_slope ? allowed_slope_miss : 2.0 / condition_points;
            if (persists(miss_of(condition, fine), miss_of(condition, coarse), allowed)) {
                return fmt::format("the solution cannot meet '{}': the waves that arrive there bring other values. An "
                                   "end takes one condition for each wave that enters",
                                   condition.text);
            }
        }
        return {};
    }

    const ClassicalAnalysis& m_analysis;
    const Law& m_law;
    double m_accuracy;
    CellPhysics m_physics;
    Passes m_passes;
    Reference m_reference;
    std::array<std::array<double, 2>, 2> m_undetermined{}; // at the last two levels
};

} // namespace

ShockReference solve_by_finite_volumes(const ClassicalAnalysis& analysis, double accuracy, double seconds,
                                       const std::stop_token& stop, const Demands& demands) {
    Budget budget(seconds, stop, demands.work);
    bool has_shocks = false;
    try {
        const Law law = derive_law(analysis);
        if (!may_jump(law)) {
            return {};
        }
        VolumeRefinement refinement(analysis, law, accuracy);
        Budget probe(seconds, stop, probing_work);
        has_shocks = refinement.finds_shocks(probe);
        return {has_shocks ? std::optional(refinement.run(budget, demands)) : std::nullopt};
    } catch (const OtherProblem&) {
        return {};
    } catch (const std::runtime_error& failure) {
        if (has_shocks) {
            return {Reference{.description = failure.what(), .has_shocks = true}};
        }
        return {.obstacle = failure.what()};
    }
}

} // namespace pinnate::classical
