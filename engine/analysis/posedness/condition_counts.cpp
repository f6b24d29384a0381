#include "analysis/evaluation/integration.hpp"
#include "analysis/fitting.hpp"
#include "analysis/posedness/examination.hpp"
#include "expression/calculus.hpp"
#include "problem/units/named_units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pinnate {
namespace {

// Points for testing that conditions at one time cover space, and that an end is singular.
constexpr std::size_t time_coverage_points = 128;
constexpr std::size_t singular_end_points = 8;
// A coefficient is infinite at an end if it is this many times its largest value inside.
constexpr double singular_coefficient_ratio = 1e8;

// What a condition throughout a region counts for: more than any equation needs.
constexpr int plenty = 1000;

// The highest derivative of one field in one coordinate, in the equation that can be solved for it.
struct Leader {
    Expr equation;
    Expr leaf;
};

// How many conditions the equations need along one coordinate, and how many there are.
class Count {
public:
    Count(Examination& examination, int coordinate, const std::vector<Expr>& leaves)
        : m_examination(examination), m_problem(examination.problem), m_coordinate(coordinate),
          m_is_time(coordinate == m_problem.time), m_is_alone(m_problem.coordinates.size() == 1),
          m_orders(m_problem.fields.size()) {
        for (const Expr& leaf : leaves) {
            const int order = order_in(leaf, coordinate);
            // Whether a first derivative in space needs a condition depends on which way things flow.
            if (leaf->index < examination.known_fields && (order > 1 || m_is_time || m_is_alone)) {
                m_orders[leaf->index] = std::max(m_orders[leaf->index], order);
            }
            m_is_mixed = m_is_mixed || (order > 0 && order < std::ssize(leaf->derivative));
        }
    }

    void check() {
        const int unknowns = static_cast<int>(std::ranges::count(m_problem.parameters, true, &Parameter::unknown));
        const int extra = m_is_alone && !m_examination.has_data() ? unknowns : 0;
        const int needed = std::accumulate(m_orders.begin(), m_orders.end(), extra);
        const int given = count_given();
        if (given < needed) {
            report_shortage(needed, given, extra);
        } else if (given > needed - extra + unknowns && given < plenty && needed > 0 && (m_is_time || m_is_alone) &&
                   std::ssize(m_problem.fields) == m_examination.known_fields) {
            m_examination.note(fmt::format("There are {} conditions in '{}', where the equations take {}. All are "
                                           "fitted together, which leaves an error unless they agree.",
                                           given, name(), needed));
        }
    }

private:
    [[nodiscard]] const std::string& name() const { return m_problem.coordinates[m_coordinate].name; }

    // In doubt, a condition counts for more rather than less.
    [[nodiscard]] int worth(std::size_t index) const {
        const Place& place = m_problem.conditions[index].place;
        if (is_on_functions(m_problem, m_problem.conditions[index])) {
            return 0;
        }
        if (!contains(m_examination.conditions[index], Op::Field)) {
            if (const auto varying = varying_integrals(m_problem, m_examination.conditions[index]); !varying.empty()) {
                const bool along = std::ranges::all_of(varying, [&](const Expr& leaf) {
                    return std::ranges::binary_search(m_problem.integrals[leaf->index].kept, m_coordinate);
                });
                return along ? 0 : 1;
            }
            return m_is_alone || (!m_is_time && !m_examination.fixed_value(place, m_problem.time)) ? 1 : 0;
        }
        if (place.surface != Place::Surface::None) {
            const bool counts = !m_is_time && place.fixed.empty();
            return !counts ? 0 : m_is_alone ? static_cast<int>(m_examination.sample(place).size()) : 2;
        }
        return place.fixed.empty()                                                    ? plenty
               : place.fixed.size() == 1 && place.fixed[0].coordinate == m_coordinate ? 1
                                                                                      : 0;
    }

    // Conditions at one time that each hold on a part of space count only as far as they cover it.
    [[nodiscard]] int count_given() const {
        int whole = 0;
        std::vector<int> partial_counts;
        for (std::size_t index = 0; index < m_problem.conditions.size(); ++index) {
            const Constraint& condition = m_problem.conditions[index];
            if (!m_is_time || !condition.place.where || worth(index) != 1 || !contains(condition.residual, Op::Field)) {
                whole += worth(index);
                continue;
            }
            Points points = m_examination.sample({}, time_coverage_points);
            std::ranges::fill(points.coordinates[m_coordinate],
                              *m_examination.fixed_value(condition.place, m_coordinate));
            partial_counts.resize(points.size());
            std::ranges::transform(partial_counts, m_examination.lie_on(condition.place, points),
                                   partial_counts.begin(), std::plus());
        }
        return whole + (partial_counts.empty() ? 0 : std::ranges::min(partial_counts));
    }

    // One per field, if the equations can be solved for the highest derivatives one after another.
    [[nodiscard]] std::vector<Leader> find_leaders() const {
        std::vector<Leader> leaders;
        std::vector<bool> solved(m_examination.known_fields);
        for (int round = 0; round < m_examination.known_fields && std::ssize(leaders) < m_examination.known_fields;
             ++round) {
            for (const Expr& equation : m_examination.equations) {
                std::vector<Expr> open = find_all({&equation, 1}, Op::Field);
                std::erase_if(open, [&](const Expr& leaf) {
                    return leaf->index >= m_examination.known_fields || solved[leaf->index] ||
                           order_in(leaf, m_coordinate) < m_orders[leaf->index];
                });
                if (!open.empty() &&
                    std::ranges::all_of(open, [&](const Expr& leaf) { return leaf->index == open[0]->index; })) {
                    solved[open[0]->index] = true;
                    leaders.push_back({equation, open[0]});
                }
            }
        }
        return std::ssize(leaders) == m_examination.known_fields ? leaders : std::vector<Leader>();
    }

    // Where the leading coefficient vanishes, or another is infinite, boundedness takes the place of a condition.
    [[nodiscard]] bool is_singular_at(double end, const Leader& leader) const {
        std::vector<Expr> coefficients;
        for (const Expr& leaf : find_all({&leader.equation, 1}, Op::Field)) {
            if (leaf->derivative.empty() || order_in(leaf, m_coordinate) > 0 || leaf->derivative[0] == m_problem.time) {
                coefficients.push_back(partial(leader.equation, leaf));
            }
        }
        coefficients.push_back(1 / partial(leader.equation, leader.leaf));
        Points points = m_examination.sample({}, singular_end_points);
        const Columns inside = m_examination.values(coefficients, points);
        std::ranges::fill(points.coordinates[m_coordinate], end);
        const Columns there = m_examination.values(coefficients, points);
        for (std::size_t k = 0; k < coefficients.size(); ++k) {
            const double usual =
                std::abs(std::ranges::max(inside[k], {}, [](double value) { return std::abs(value); }));
            if (std::isfinite(usual) && std::ranges::any_of(there[k], [&](double value) {
                    return !(std::abs(value) <= singular_coefficient_ratio * usual);
                })) {
                return true;
            }
        }
        return false;
    }

    // How many conditions such ends stand for.
    [[nodiscard]] int singular_ends() const {
        int total = 0;
        const Interval& range = m_examination.domain.box()[m_coordinate];
        for (const Leader& leader : find_leaders()) {
            for (const double end : {range.low, range.high}) {
                total += is_singular_at(end, leader) ? (m_orders[leader.leaf->index] + 1) / 2 : 0;
            }
        }
        return total;
    }

    [[nodiscard]] bool keeps_its_sign(const Leader& leader) const {
        const Expr coefficient = partial(leader.equation, leader.leaf);
        const Points points = m_examination.sample({});
        std::vector<double> values = m_examination.values({coefficient}, points)[0];
        if (!m_is_time) { // diffusion that stops where the field is zero may never reach a side
            std::ranges::copy(m_examination.values({coefficient}, points, 0)[0], std::back_inserter(values));
        }
        return std::ranges::all_of(values, [&](double value) { return value * std::copysign(1.0, values[0]) > 0; });
    }

    [[nodiscard]] bool is_certain() const {
        const std::vector<Leader> leaders = find_leaders();
        const bool in_plain_space =
            !m_is_mixed && std::ranges::count(std::span(m_orders).first(leaders.size()), 0) == 0;
        return !leaders.empty() && std::ssize(m_problem.equations) == m_examination.known_fields &&
               (m_is_time || m_is_alone || in_plain_space) &&
               std::ranges::all_of(leaders, [&](const Leader& leader) { return keeps_its_sign(leader); });
    }

    // The lowest derivative that no condition along this coordinate holds.
    [[nodiscard]] std::optional<Expr> first_missing() const {
        std::vector<Expr> held;
        for (std::size_t index = 0; index < m_problem.conditions.size(); ++index) {
            if (worth(index) > 0) {
                held.push_back(m_examination.conditions[index]);
            }
        }
        held = find_all(held, Op::Field);
        for (int index = 0; index < m_examination.known_fields; ++index) {
            for (Jet jet{index}; std::ssize(jet.derivative) < m_orders[index]; jet.derivative.push_back(m_coordinate)) {
                if (std::ranges::count(held, field(jet)) == 0) {
                    return field(jet);
                }
            }
        }
        return {};
    }

    [[nodiscard]] std::string advice(int extra) const {
        const Interval& range = m_examination.domain.box()[m_coordinate];
        const std::string low = position_text(m_problem, m_coordinate, range.low);
        const std::string high = position_text(m_problem, m_coordinate, range.high);
        if (const std::optional<Expr> missing = first_missing(); m_is_time && missing) {
            return fmt::format("Add {}'{} = ... at {} = {}'.",
                               (*missing)->derivative.size() == 1 ? "the initial velocity, " : "",
                               print(m_problem, *missing), name(), runs_backwards(m_problem) ? high : low);
        }
        if (m_is_time && !m_is_alone) {
            return "Each must cover all of space.";
        }
        if (extra > 0) {
            return fmt::format("With no [data], each unknown needs one, such as 'integral({}^2) = 1'.",
                               m_problem.fields[0].name);
        }
        return fmt::format("Add conditions 'at {0} = {1}' or 'at {0} = {2}', or write 'periodic in {0}'.", name(), low,
                           high);
    }

    void report_shortage(int needed, int given, int extra) {
        const int implied = singular_ends();
        const std::string shortage =
            fmt::format("Too few conditions in '{}': the equations' order calls for {}, and {} given.", name(), needed,
                        given == 1 ? "1 is" : fmt::format("{} are", given));
        if (given + implied >= needed) {
            const std::string which = m_problem.coordinates.size() > 4 ? "some coordinates" : "'" + name() + "'";
            m_examination.note(fmt::format(
                "The equations are singular at an end of {}. The solution that stays finite there is taken.", which));
        } else if (m_examination.has_data()) {
            m_examination.problem.data_replace_conditions = true;
            m_examination.note(shortage +
                               " The observations stand in for the rest, so far from them the answer is uncertain.");
        } else if (implied == 0 && is_certain()) {
            m_examination.refuse(shortage + " " + advice(extra));
        } else {
            m_examination.note(shortage + " That may be enough here; if not, training finds one of many solutions.");
        }
    }

    Examination& m_examination;
    const Problem& m_problem;
    int m_coordinate;
    bool m_is_time;
    bool m_is_alone; // the problem has no other coordinate
    bool m_is_mixed = false;
    std::vector<int> m_orders; // per field
};

} // namespace

void check_condition_counts(Examination& examination) {
    const Problem& problem = examination.problem;
    const std::vector<Expr> leaves = find_all(examination.equations, Op::Field);
    for (int index = 0; index < std::ssize(problem.coordinates); ++index) {
        if (!problem.coordinates[index].periodic && (!problem.shape || index == problem.time)) {
            Count(examination, index, leaves).check();
        }
    }
    const auto is_open = [&](int index) { return !problem.coordinates[index].periodic; };
    if (examination.known_fields > 1 && problem.coordinates.size() > 1 &&
        std::ranges::any_of(problem.space(), is_open)) {
        examination.note("For a system, the conditions are only counted, which does not prove that they fix one "
                         "solution. All equations and conditions are fitted together.");
    }
}

} // namespace pinnate
