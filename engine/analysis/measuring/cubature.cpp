// Globally adaptive cubature, as in Genz and Malik, J. Comput. Appl. Math. 6 (1980) 295: the cells with the largest
// errors are halved, each along its worst axis. A cell's value is Gauss's, and its error along an axis is the change
// when Lobatto's rule of the same degree is used along that axis. Their errors have opposite signs, and Lobatto's
// reaches the cell's sides, where layers lie. In more than four dimensions it is randomised quasi-Monte Carlo.
#include "analysis/measuring/cubature.hpp"

#include "analysis/evaluation/features.hpp"
#include "analysis/measuring/level_cuts.hpp"
#include "analysis/measuring/mesh_cubature.hpp"
#include "analysis/measuring/rule_pair.hpp"
#include "base/infinity.hpp"
#include "expression/calculus.hpp"
#include "geometry/body/region_distance.hpp"
#include "geometry/boxes.hpp"
#include "geometry/narrow_peaks.hpp"
#include "geometry/nested_rule.hpp"
#include "problem/switches.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <utility>

namespace pinnate {
namespace {

constexpr std::size_t most_axes = 4;
constexpr std::size_t most_cuts = 16; // of levels, and of breakpoints in a cell; more are left to halving
constexpr double caution = 2;         // for kinks and singular ends, where the two rules err alike

class AdaptiveRule {
public:
    AdaptiveRule(std::span<const Expr> integrands, const Place& place, const Subject& subject, const IntegralGoal& goal)
        : m_subject(subject), m_geometry(subject.domain.geometry()), m_goal(goal), m_outputs(integrands.size()),
          m_integrands(integrands, subject.parameters), m_shaping(shaping_formulas(integrands[0], place)),
          m_breakpoints(find_cuts(m_shaping, m_geometry.box, subject.parameters)),
          m_features(m_shaping, m_geometry.box, {subject.parameters.begin(), subject.parameters.end()}) {
        std::vector<Expr> levels;
        for (const auto& [part, level, smoothness] : find_switches(m_shaping)) {
            const bool is_plane = !contains(level, Op::Field) && coordinates_in(level).size() < 2;
            if (smoothness <= 1 && !is_plane && !contains(level, Op::Normal) && levels.size() < most_cuts &&
                part->op != Op::Lookup && std::ranges::count(levels, level) == 0) {
                levels.push_back(level);
            }
        }
        if (!levels.empty()) {
            m_levels.emplace(levels, subject.parameters);
        }
        for (std::size_t c = 0; c < m_breakpoints.size(); ++c) {
            std::ranges::copy(m_geometry.breakpoints[c], std::back_inserter(m_breakpoints[c]));
            tidy_cuts(m_breakpoints[c], m_geometry.box[c], m_geometry.geometric_tolerances[c]);
        }
    }

    IntegralEstimate run(const std::vector<Patch>& patches) {
        // A cell may be this many times as long as the solution's own; the less the better, if that can be afforded.
        bool sees_all = false;
        for (const double coarseness : {3, 8, 24}) {
            sees_all = sees_all || make_first_cells(patches, coarseness);
        }
        sees_all = sees_all && m_features.complete();
        for (std::size_t fresh = 0;;) {
            const bool finite = evaluate(std::span(m_cells).subspan(fresh));
            compare_with_parents(std::span(m_cells).subspan(fresh));
            IntegralEstimate total = sum_of_cells();
            if (!finite) {
                return {.values = std::vector(m_outputs, std::numeric_limits<double>::quiet_NaN()), .error = infinity};
            }
            const double allowed = allowed_error(total, m_goal);
            double stuck = 0;
            for (const Cell& cell : m_cells) {
                stuck += can_halve(cell) ? 0 : cell.error;
            }
            if (total.error <= std::max(allowed, 1.1 * stuck) || m_points >= m_goal.most_points) {
                // A mere jump leaves far less than this in the shortest cells.
                constexpr double least_diverging_share = 1e-6;
                total.diverges = stuck > std::max(allowed, least_diverging_share * total.magnitude);
                total.error = sees_all ? total.error : infinity;
                return total;
            }
            fresh = halve_worst(std::max(allowed, stuck / 10) / 2);
        }
    }

private:
    struct Cell {
        const Patch* patch = nullptr;
        Box box;
        std::vector<double> values;
        double magnitude = 0;
        double error = 0;
        std::optional<int> worst; // coordinate
        std::optional<double> parent_value;
    };

    // In three dimensions a lower order is cheaper, unless the cells are cut.
    [[nodiscard]] const RulePair& rules_for(const Patch& patch) const {
        static const RulePair high(7);
        static const RulePair low(5);
        const std::size_t axes = patch.axes().size();
        return axes <= 2 || (axes == 3 && (patch.trimmed || m_levels)) ? high : low;
    }

    [[nodiscard]] std::size_t points_per_cell(const Patch& patch) const {
        const auto axes = static_cast<double>(patch.axes().size());
        return static_cast<std::size_t>((1.2 * axes + 1) * std::pow(rules_for(patch).gauss.nodes.size(), axes));
    }

    // Breadth first, so that what is left out when there are too many cells is the finest detail.
    bool make_first_cells(const std::vector<Patch>& patches, double coarseness) {
        constexpr double feature_coarseness = 2.5;
        struct Guide {
            const Box* box;
            double coarseness;
        };
        std::vector<Guide> all;
        for (const Box& box : m_subject.detail) {
            all.push_back({&box, coarseness});
        }
        for (const Box& box : m_features.boxes()) {
            all.push_back({&box, feature_coarseness});
        }
        std::deque<std::pair<Cell, std::vector<Guide>>> queue;
        for (const Patch& patch : patches) {
            queue.emplace_back(Cell{&patch, patch.cell}, all);
        }
        m_cells.clear();
        bool complete = true;
        for (; !queue.empty(); queue.pop_front()) {
            auto& [cell, guides] = queue.front();
            std::erase_if(guides, [&](const Guide& guide) { return !meets(cell, *guide.box); });
            const std::vector<int> axes = cell.patch->axes();
            double excess = 1;
            for (const int c : axes) {
                double longest = m_geometry.box[c].length() / (axes.size() == 1 ? 7.9 : axes.size() < 4 ? 1.9 : 0.9);
                for (const Guide& guide : guides) {
                    longest = std::min(longest, guide.coarseness * (*guide.box)[c].length());
                }
                if (cell.box[c].length() > excess * longest) {
                    excess = cell.box[c].length() / longest;
                    cell.worst = c;
                }
            }
            const bool room = (m_cells.size() + queue.size()) * points_per_cell(*cell.patch) < 2 * m_goal.most_points;
            if (can_halve(cell) && room) {
                auto [first, second] = halves(cell.box, *cell.worst);
                queue.emplace_back(Cell{cell.patch, std::move(first)}, guides);
                queue.emplace_back(Cell{cell.patch, std::move(second)}, guides);
            } else {
                complete = complete && !can_halve(cell);
                m_cells.push_back(std::move(cell));
            }
        }
        return complete;
    }

    // Touching is enough where the cell has no thickness.
    static bool meets(const Cell& cell, const Box& box) {
        return std::ranges::equal(cell.box, box, [](Interval a, Interval b) {
            return a.length() > 0 ? a.low < b.high && b.low < a.high : b.low <= a.low && a.low <= b.high;
        });
    }

    // Until the nodes next to its sides would round to the sides.
    [[nodiscard]] bool can_halve(const Cell& cell) const {
        if (!cell.worst) {
            return false;
        }
        const Interval side = cell.box[*cell.worst];
        return side.length() > std::max(2e-11 * std::max(std::abs(side.low), std::abs(side.high)),
                                        1e-16 * m_geometry.box[*cell.worst].length());
    }

    [[nodiscard]] IntegralEstimate sum_of_cells() const {
        IntegralEstimate total{.values = std::vector<double>(m_outputs)};
        for (const Cell& cell : m_cells) {
            std::ranges::transform(total.values, cell.values, total.values.begin(), std::plus());
            total.magnitude += cell.magnitude;
            total.error += cell.error;
        }
        return total;
    }

    // Leaves cells with no more than `spare` error in all. Returns the index of the first new one.
    std::size_t halve_worst(double spare) {
        const auto priority = [this](const Cell& cell) { return can_halve(cell) ? cell.error : 0; };
        std::ranges::stable_sort(m_cells, {}, priority);
        const double significant = priority(m_cells.back()) / 1000;
        std::size_t kept = 0;
        for (; kept + 1 < m_cells.size(); ++kept) {
            spare -= priority(m_cells[kept]);
            const std::size_t cost = 2 * (m_cells.size() - kept) * points_per_cell(*m_cells[kept].patch);
            if (spare < 0 && priority(m_cells[kept]) >= significant && cost <= m_goal.most_points / 2) {
                break;
            }
        }
        for (std::size_t index = kept, count = m_cells.size(); index < count; ++index) {
            auto [first, second] = halves(m_cells[index].box, *m_cells[index].worst);
            m_cells[index] = {
                .patch = m_cells[index].patch, .box = std::move(first), .parent_value = m_cells[index].values[0]};
            m_cells.push_back({m_cells[index].patch, std::move(second)});
        }
        return kept;
    }

    // Halving would stop just where two rules happen to agree, so a half is not believed to be far better than its
    // parent proved. The first halves come first, and the second in the same order.
    static void compare_with_parents(std::span<Cell> fresh) {
        constexpr double greatest_gain = 16;
        for (std::size_t index = 0; index < fresh.size() && fresh[index].parent_value; ++index) {
            Cell& first = fresh[index];
            Cell& second = fresh[index + fresh.size() / 2];
            const double change = std::abs(first.values[0] + second.values[0] - *first.parent_value);
            first.error = std::max(first.error, change / greatest_gain);
            second.error = std::max(second.error, change / greatest_gain);
        }
    }

    // By cell, each level on a grid. On a curved surface, jumps are left to halving.
    [[nodiscard]] std::vector<Columns> levels_in(std::span<const Cell> cells) const {
        std::vector<Columns> found(cells.size());
        if (!m_levels) {
            return found;
        }
        Points grid{.coordinates = Columns(m_geometry.box.size())};
        std::vector<std::size_t> starts{0};
        for (const Cell& cell : cells) {
            const std::vector<int> axes = cell.patch->axes();
            const std::vector<double>& nodes = rules_for(*cell.patch).lobatto.nodes;
            const auto count =
                static_cast<std::size_t>(cell.patch->across || axes.empty() ? 0 : std::pow(nodes.size(), axes.size()));
            for (std::size_t c = cell.box.size(), stride = 1; c-- > 0;) {
                for (std::size_t i = 0; i < count; ++i) {
                    grid.coordinates[c].push_back(cell.box[c].low +
                                                  nodes[i / stride % nodes.size()] * cell.box[c].length());
                }
                stride *= cell.box[c].length() > 0 ? nodes.size() : 1;
            }
            starts.push_back(grid.size());
        }
        for (const std::vector<double>& level : m_subject.values(*m_levels, grid)) {
            for (std::size_t index = 0; index < cells.size(); ++index) {
                if (starts[index] < starts[index + 1]) {
                    found[index].emplace_back(level.begin() + starts[index], level.begin() + starts[index + 1]);
                }
            }
        }
        return found;
    }

    // Gauss's rule, with Lobatto's along one coordinate if that is given. Its cuts then come from a rougher interpolant
    // too, since no node would notice a cut that is only slightly off.
    [[nodiscard]] Points points_of(const Patch& patch, const Columns& grids, std::optional<int> lobatto) const {
        const std::vector<int> axes = patch.axes();
        const RulePair& rules = rules_for(patch);
        std::vector<const Columns*> polynomials;
        polynomials.reserve(axes.size());
        for (const int c : axes) {
            polynomials.push_back(c == lobatto ? &rules.rougher : &rules.lagrange);
        }
        std::vector<LevelCuts> levels;
        for (const std::vector<double>& grid : grids) {
            if (LevelCuts cuts(grid, rules.nodes, polynomials); cuts.may_vanish()) {
                levels.push_back(std::move(cuts));
            }
        }
        const auto cuts_at = [&](std::span<const double> point, std::size_t depth) {
            const Interval range = patch.cell[axes[depth]];
            const std::vector<double>& planes = m_breakpoints[axes[depth]];
            const auto first = std::ranges::upper_bound(planes, range.low);
            const auto last = std::lower_bound(first, planes.end(), range.high);
            std::vector<double> cuts(first, std::cmp_less_equal(last - first, most_cuts) ? last : first);
            std::vector<double> before;
            for (const int c : std::span(axes).first(levels.empty() ? 0 : depth)) {
                before.push_back(2 * (point[c] - patch.cell[c].middle()) / patch.cell[c].length());
            }
            for (const LevelCuts& level : levels) {
                for (const double cut : level.along_next(before)) {
                    cuts.push_back(range.middle() + cut * range.length() / 2);
                }
            }
            return cuts;
        };
        const auto rule_of = [&](int c, double, bool) { return c == lobatto ? rules.lobatto : rules.gauss; };
        return nested_rule(m_geometry, patch, {cuts_at, rule_of, !levels.empty()});
    }

    // False if the integrand has no value over a good part of some cell.
    bool evaluate(std::span<Cell> cells) {
        constexpr std::size_t batch = 128; // cells, which bounds the memory
        bool finite = true;
        for (std::size_t first = 0; first < cells.size(); first += batch) {
            finite = evaluate_batch(cells.subspan(first, std::min(batch, cells.size() - first))) && finite;
        }
        return finite;
    }

    bool evaluate_batch(std::span<Cell> cells) {
        const std::vector<Columns> levels = levels_in(cells);
        Points points{.coordinates = Columns(m_geometry.box.size())};
        std::vector<std::size_t> starts{0};
        for (std::size_t index = 0; index < cells.size(); ++index) {
            Patch patch = *cells[index].patch;
            patch.cell = cells[index].box;
            points.append(points_of(patch, levels[index], {}));
            starts.push_back(points.size());
            for (const int c : patch.axes()) {
                points.append(points_of(patch, levels[index], c));
                starts.push_back(points.size());
            }
        }
        m_points += points.size() + cells.size();
        const Columns values = m_subject.values(m_integrands, points);
        bool finite = true;
        auto start = starts.begin();
        for (Cell& cell : cells) {
            const std::size_t rules = cell.patch->axes().size() + 1;
            finite = fill(cell, values, points.weights, {start, rules + 1}) && finite;
            start += rules;
        }
        return finite;
    }

    // A node may fall right on a pole. Halving then puts the pole on a side.
    bool fill(Cell& cell, const Columns& values, std::span<const double> weights,
              std::span<const std::size_t> starts) const {
        std::size_t undefined = 0;
        const auto sum_over = [&](std::size_t rule, const auto& value_at) {
            double total = 0;
            for (std::size_t i = starts[rule]; i < starts[rule + 1]; ++i) {
                total += std::isfinite(values[0][i]) ? weights[i] * value_at(i) : 0;
            }
            return total;
        };
        for (std::size_t i = starts[0]; i < starts[1]; ++i) {
            undefined += std::isfinite(values[0][i]) ? 0 : 1;
        }
        for (const std::vector<double>& column : values) {
            cell.values.push_back(sum_over(0, [&](std::size_t i) { return column[i]; }));
        }
        cell.magnitude = sum_over(0, [&](std::size_t i) { return std::abs(values[0][i]); });
        const std::vector<int> axes = cell.patch->axes();
        double worst = -1;
        for (std::size_t k = 0; k < axes.size(); ++k) {
            double change = std::abs(sum_over(k + 1, [&](std::size_t i) { return values[0][i]; }) - cell.values[0]);
            change += undefined > 0 ? cell.magnitude : 0;
            cell.error += caution * change;
            if (change > worst) {
                worst = change;
                cell.worst = axes[k];
            }
        }
        return 2 * undefined <= starts[1] - starts[0];
    }

    const Subject& m_subject;
    const Geometry& m_geometry;
    IntegralGoal m_goal;
    std::size_t m_outputs;
    Evaluator m_integrands;
    std::vector<Expr> m_shaping; // the formulas whose jumps and features the rule must follow
    Columns m_breakpoints;
    Features m_features;
    std::optional<Evaluator> m_levels; // of their jumps and kinks, other than planes
    std::vector<Cell> m_cells;
    std::size_t m_points = 0;
};

// On a ball's surface, points near the peaks have no weights, and can only show that even ones miss something.
bool is_far_larger_near_peaks(const Evaluator& integrand, const Place& place, const Subject& subject) {
    constexpr std::size_t count = 1024;
    constexpr double far_larger = 10;
    Random random(1);
    const auto height_at = [&](const Points& points) {
        const Columns values = subject.values(integrand, points);
        return std::accumulate(values[0].begin(), values[0].end(), 0.0,
                               [](double most, double value) { return std::max(most, std::abs(value)); });
    };
    const double even = height_at(subject.domain.sample(place, count, random));
    return height_at(sample_near_peaks(subject.domain, place, count, random)) > far_larger * even;
}

// Independent draws of evenly spread points, whose scatter gives the error.
IntegralEstimate integrate_by_sampling(std::span<const Expr> integrands, const Place& place, const Box& within,
                                       const std::vector<Patch>& patches, const Subject& subject,
                                       const IntegralGoal& goal) {
    constexpr std::size_t draws = 12;
    constexpr double deviations = 5;
    const Geometry& geometry = subject.domain.geometry();
    const Evaluator evaluator(integrands, subject.parameters);
    const bool may_jump = !find_switches(shaping_formulas(integrands[0], place)).empty();
    const bool has_peaks = !narrow_peaks(subject.domain).empty();
    const std::size_t most = std::min(goal.most_points, 20 * goal.most_points / geometry.box.size()) / draws;
    Random random(1);
    for (std::size_t count = 256;; count *= 4) {
        IntegralEstimate total{.values = std::vector<double>(integrands.size())};
        std::array<double, draws> sums{};
        double largest = 0; // of one point's contribution
        for (double& sum : sums) {
            const auto add = [&](const Points& points) {
                const Columns values = subject.values(evaluator, points);
                for (std::size_t i = 0; i < points.size(); ++i) {
                    sum += points.weights[i] * values[0][i];
                    total.magnitude += points.weights[i] * std::abs(values[0][i]) / draws;
                    for (std::size_t k = 0; k < values.size(); ++k) {
                        total.values[k] += points.weights[i] * values[k][i] / draws;
                    }
                }
            };
            if (has_peaks) {
                add(sample_with_peaks(subject.domain, place, count, random, within));
            }
            for (const Patch& patch : patches) {
                const std::size_t own = has_peaks ? 1 : std::max<std::size_t>(count / patches.size(), 16);
                const Points seeds = spread_points(patch, own, random);
                largest = std::max(largest, seeds.weights[0]);
                if (!has_peaks) {
                    add(lift_points(geometry, patch, seeds, true));
                }
            }
        }
        // The squares of a small ball's integrals would underflow.
        double scatter = 0;
        for (const double sum : sums) {
            scatter = std::hypot(scatter, sum - total.values[0]);
        }
        total.error = deviations * scatter / std::sqrt(draws * (draws - 1));
        if (has_peaks && geometry.ball && place.surface != Place::Surface::None &&
            is_far_larger_near_peaks(evaluator, place, subject)) {
            total.error = infinity;
            return total;
        }
        // A region that no point has hit may still be there.
        total.error += may_jump && total.magnitude == 0 ? largest : 0;
        if (!(total.error > allowed_error(total, goal)) || 4 * count > most) {
            return total;
        }
    }
}

} // namespace

double allowed_error(const IntegralEstimate& estimate, const IntegralGoal& goal) {
    return goal.accuracy * std::max(std::abs(estimate.values[0]), goal.least_share * estimate.magnitude);
}

std::vector<Expr> shaping_formulas(const Expr& integrand, const Place& place) {
    std::vector<Expr> formulas = tests_of(place);
    formulas.insert(formulas.begin(), integrand);
    return formulas;
}

IntegralEstimate integrate(std::span<const Expr> integrands, const Place& place, const Box& within,
                           const Subject& subject, const IntegralGoal& goal) {
    const Geometry& geometry = subject.domain.geometry();
    const std::vector<Expr> shaping = shaping_formulas(integrands[0], place);
    const bool needs_mesh = geometry.meshed || reads_regions(shaping);
    // Boxes converge slowly across many curves, and a mesh of the plane is quickly made.
    constexpr std::ptrdiff_t most_curves_in_boxes = 16;
    const auto is_curve = [](const Switch& each) {
        return each.smoothness == 0 && coordinates_in(each.level).size() == 2;
    };
    const bool prefers_mesh =
        needs_mesh ||
        (geometry.space.size() == 2 && std::ranges::count_if(find_switches(shaping), is_curve) > most_curves_in_boxes);
    if (const auto found =
            prefers_mesh && within.empty() ? integrate_over_mesh(integrands, place, subject, goal) : std::nullopt) {
        return *found;
    }
    const std::vector<Patch> patches = patches_with_measure(geometry, patches_of(geometry, place, within));
    if (needs_mesh || std::ranges::any_of(patches, [](const Patch& patch) {
            return patch.sampled || patch.axes().size() > most_axes;
        })) {
        return integrate_by_sampling(integrands, place, within, patches, subject, goal);
    }
    return AdaptiveRule(integrands, place, subject, goal).run(patches);
}

} // namespace pinnate
