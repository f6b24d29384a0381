#include "analysis/conservation/cells.hpp"

#include "analysis/conservation/waves.hpp"
#include "expression/calculus.hpp"
#include "geometry/legendre.hpp"
#include "problem/units/named_units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pinnate::conservation {
namespace {

constexpr int most_recovery_steps = 40;
// Newton's method converges quadratically, so a step this small, beside the state's size, leaves only rounding.
constexpr double last_recovery_step = 1e-9;
constexpr int initial_rule_points = 3;

// The state from its density, input(k): in closed form, or else one step of Newton's method.
std::vector<Expr> recovery_of(const Law& law, bool& needs_newton) {
    std::vector<Expr> misses;
    misses.reserve(law.size());
    for (int k = 0; k < std::ssize(law.density); ++k) {
        misses.push_back(law.density[k] - input(k));
    }
    if (std::optional<std::vector<Expr>> state = solved_in_turn(misses, static_cast<int>(law.size()))) {
        return *state;
    }
    needs_newton = true;
    std::vector<Expr> state = product(law.per_density, misses);
    for (int k = 0; k < std::ssize(state); ++k) {
        state[k] = field({k}) - state[k];
    }
    return state;
}

std::vector<Expr> joined(std::vector<Expr> first, std::span<const Expr> second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

std::vector<Expr> entries_of(const FormulaMatrix& matrix) {
    return std::accumulate(matrix.begin(), matrix.end(), std::vector<Expr>(), joined);
}

StateFormulas end_state_of(const End& end) {
    return StateFormulas(joined(end.state, {&end.conditions, 1}));
}

void place_centres(Cells& cells, const Law& law) {
    const std::size_t n = cells.count();
    cells.centres.resize(n + 2);
    cells.gaps.resize(n + 1);
    for (std::size_t i = 1; i <= n; ++i) {
        cells.centres[i] = (cells.edges[i - 1] + cells.edges[i]) / 2;
        cells.gaps[i - 1] = cells.centres[i] - cells.centres[i - 1];
    }
    cells.centres[0] = law.periodic ? cells.centres[n] : law.just_inside(0);
    cells.centres[n + 1] = law.periodic ? cells.centres[1] : law.just_inside(1);
    cells.gaps[0] = (cells.width(1) + (law.periodic ? cells.width(n) : 0)) / 2;
    cells.gaps[n] = law.periodic ? cells.gaps[0] : cells.width(n) / 2;
}

} // namespace

Breakdown::Breakdown(const Problem& problem, const Law& law, double elapsed)
    : std::runtime_error(fmt::format(
          "at {} = {} the conserved quantities do not give the fields, or the waves have no real speed. A vacuum "
          "or a dry bed does that: give it a small density or depth",
          problem.coordinates[law.time].name,
          position_text(problem, law.time, law.start + law.direction * elapsed, 3))) {}

double Cells::top_speed() const {
    return std::max(-std::ranges::min(slowest), std::ranges::max(fastest));
}

// Van Leer, Towards the ultimate conservative difference scheme V, 1979. Steeper limiters than minmod can converge to a
// wrong compound wave where the flux is not convex (Kurganov, Petrova and Popov, 2007).
void limit_slopes(const Cells& cells, double steepness, Columns& slopes) {
    const std::size_t n = cells.count();
    slopes.resize(cells.state.size());
    for (std::vector<double>& column : slopes) {
        column.assign(n + 2, 0);
    }
    for (std::size_t i = 1; i <= n && steepness > 0; ++i) {
        const double reach = cells.width(i) / (cells.inflected[i] != 0 ? 1 : steepness);
        const double behind = 1 / std::min(reach, cells.gaps[i - 1]);
        const double ahead = 1 / std::min(reach, cells.gaps[i]);
        const double across = 1 / (cells.gaps[i - 1] + cells.gaps[i]);
        for (std::size_t k = 0; k < slopes.size(); ++k) {
            const double* q = &cells.state[k][i];
            const double a = (q[0] - q[-1]) * behind;
            const double b = (q[1] - q[0]) * ahead;
            const double c = (q[1] - q[-1]) * across;
            slopes[k][i] = std::max(std::min(std::min(a, b), c), 0.0) + std::min(std::max(std::max(a, b), c), 0.0);
        }
    }
}

CellPhysics::CellPhysics(const Problem& problem, const Law& law)
    : m_problem(problem), m_law(law),
      m_has_source(std::ranges::any_of(law.source, [](const Expr& each) { return !is_constant(each, 0); })),
      m_recovery(recovery_of(law, m_needs_newton)), m_density(law.density), m_carried(joined(law.density, law.flux)),
      m_source(law.source), m_waves(wave_formulas(law)), m_fields(law.fields), m_transport(entries_of(law.transport)),
      m_end_state{end_state_of(law.ends[0]), end_state_of(law.ends[1])},
      m_beyond{StateFormulas(law.ends[0].beyond), StateFormulas(law.ends[1].beyond)},
      m_one_state(law.size(), std::vector<double>(1)) {}

Cells CellPhysics::start(std::size_t count) {
    Cells cells{.density = Columns(m_law.size(), std::vector<double>(count + 2))};
    for (std::size_t j = 0; j <= count; ++j) {
        cells.edges.push_back(std::lerp(m_law.line.low, m_law.line.high, static_cast<double>(j) / count));
    }
    std::vector<double> breaks;
    std::ranges::merge(cells.edges, m_law.initial_cuts, std::back_inserter(breaks));
    const GaussRule rule = gauss_rule(initial_rule_points, {0, 1});
    std::vector<double> x;
    std::vector<std::pair<std::size_t, double>> shares; // of which cell
    for (std::size_t piece = 1, cell = 1; piece < breaks.size(); ++piece) {
        cell += breaks[piece] > cells.edges[cell] ? 1 : 0;
        const double length = breaks[piece] - breaks[piece - 1];
        for (std::size_t node = 0; length > 0 && node < rule.nodes.size(); ++node) {
            x.push_back(breaks[piece - 1] + rule.nodes[node] * length);
            shares.emplace_back(cell, rule.shares[node] * length / cells.width(cell));
        }
    }
    Columns state;
    StateFormulas(m_law.initial).run({}, x, 0, state);
    m_density.run(state, x, 0, m_values);
    cells.state = cells.density;
    for (std::size_t k = 0; k < m_law.size(); ++k) {
        for (std::size_t point = 0; point < x.size(); ++point) {
            const auto [cell, share] = shares[point];
            cells.density[k][cell] += share * m_values[k][point];
            cells.state[k][cell] += share * state[k][point];
        }
    }
    m_waves.run(state, x, 0, m_values);
    m_orientation = std::copysign(1.0, m_values[wave_determinant][0]);
    if (!settle(cells)) {
        break_down(0);
    }
    return cells;
}

const Columns& CellPhysics::at_end(const StateFormulas& formulas, const Columns& state, std::size_t entry, int end,
                                   double time) {
    for (std::size_t k = 0; k < state.size(); ++k) {
        m_one_state[k][0] = state[k][entry];
    }
    const double x = m_law.just_inside(end);
    formulas.run(m_one_state, {&x, 1}, time, m_one_value);
    return m_one_value;
}

bool CellPhysics::recover_state(Cells& cells) {
    for (int step = 0; step < most_recovery_steps; ++step) {
        m_recovery.run(cells.state, cells.centres, cells.time, m_between, cells.density);
        std::swap(cells.state, m_between);
        bool converged = true;
        for (std::size_t k = 0; m_needs_newton && k < m_law.size(); ++k) {
            const double spread = m_law.scales[m_law.state[k]].spread;
            for (std::size_t i = 1; converged && i <= cells.count(); ++i) {
                const double value = cells.state[k][i];
                converged = std::abs(value - m_between[k][i]) <= last_recovery_step * (std::abs(value) + spread);
            }
        }
        if (converged) {
            return true;
        }
    }
    return false;
}

bool CellPhysics::settle(Cells& cells) {
    const std::size_t n = cells.count();
    place_centres(cells, m_law);
    if (!recover_state(cells)) {
        return false;
    }
    for (int end = 0; end < 2; ++end) {
        const std::size_t outer = end == 0 ? 0 : n + 1;
        const std::size_t inner = (end == 0) != m_law.periodic ? 1 : n;
        const Columns& stated = at_end(m_end_state.at(end), cells.state, inner, end, cells.time);
        for (std::size_t k = 0; k < m_law.size(); ++k) {
            cells.state[k][outer] = stated[k][0];
        }
    }
    return bound_speeds(cells);
}

// Within each old cell the density is taken as linear, with the slope that the state's limited one gives it.
bool CellPhysics::try_remap(const Cells& from, double steepness, Cells& to) {
    limit_slopes(from, steepness, m_slopes);
    m_between = from.state;
    for (std::size_t k = 0; k < m_law.size(); ++k) {
        for (std::size_t i = 1; i <= from.count(); ++i) {
            m_between[k][i] += m_slopes[k][i] * from.width(i) / 2;
        }
    }
    m_density.run(m_between, from.centres, from.time, m_values);
    to.density.resize(m_law.size());
    to.state.resize(m_law.size());
    for (std::size_t k = 0; k < m_law.size(); ++k) {
        to.density[k].assign(to.count() + 2, 0);
        to.state[k].assign(to.count() + 2, 0);
    }
    double x = from.edges.front();
    for (std::size_t i = 1, j = 1; i <= from.count() && j <= to.count();) {
        const double next = std::min(from.edges[i], to.edges[j]);
        const double share = (next - x) / to.width(j);
        const double offset = ((x - from.edges[i - 1]) - (from.edges[i] - next)) / from.width(i);
        for (std::size_t k = 0; k < m_law.size(); ++k) {
            to.density[k][j] += share * (from.density[k][i] + offset * (m_values[k][i] - from.density[k][i]));
            to.state[k][j] = from.state[k][i];
        }
        i += next == from.edges[i] ? 1 : 0;
        j += next == to.edges[j] ? 1 : 0;
        x = next;
    }
    return settle(to);
}

void CellPhysics::remap(Cells& cells, const std::vector<double>& edges) {
    m_remapped.time = cells.time;
    m_remapped.edges = edges;
    if (!try_remap(cells, 2, m_remapped) && !try_remap(cells, 0, m_remapped)) {
        break_down(cells.time);
    }
    std::swap(cells, m_remapped);
}

void CellPhysics::fill_faces(const Cells& cells, const Columns& state, const Columns& slopes, double time,
                             Faces& faces) {
    const std::size_t n = cells.count();
    auto& [left, right] = faces.state;
    left.resize(m_law.size());
    right.resize(m_law.size());
    for (std::size_t k = 0; k < m_law.size(); ++k) {
        left[k].resize(n + 1);
        right[k].resize(n + 1);
        for (std::size_t i = 1; i <= n; ++i) {
            const double half = slopes[k][i] * cells.width(i) / 2;
            right[k][i - 1] = state[k][i] - half;
            left[k][i] = state[k][i] + half;
        }
    }
    for (int end = 0; end < 2; ++end) {
        const std::size_t edge = end == 0 ? 0 : n;
        const Columns& beyond = m_law.periodic ? at_end(m_beyond.at(end), faces.state.at(end), n - edge, end, time)
                                               : at_end(m_beyond.at(end), faces.state.at(1 - end), edge, end, time);
        for (std::size_t k = 0; k < m_law.size(); ++k) {
            faces.state.at(end)[k][edge] = beyond[k][0];
        }
    }
    faces.x = cells.edges;
    faces.x[0] = m_law.just_inside(0);
    faces.x[n] = m_law.just_inside(m_law.periodic ? 0 : 1);
    m_carried.run(left, faces.x, time, faces.carried[0]);
    m_carried.run(right, faces.x, time, faces.carried[1]);
}

const Columns& CellPhysics::source(const Cells& cells, const Columns& state, double time) {
    static const Columns none;
    if (!m_has_source) {
        return none;
    }
    m_source.run(state, cells.centres, time, m_values);
    return m_values;
}

const Columns& CellPhysics::carried(const Cells& cells) {
    m_carried.run(cells.state, cells.centres, cells.time, m_values);
    return m_values;
}

const Columns& CellPhysics::fields(const Cells& cells) {
    m_fields.run(cells.state, cells.centres, cells.time, m_values);
    return m_values;
}

} // namespace pinnate::conservation
