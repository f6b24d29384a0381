#include "classical/initial_state.hpp"
#include "classical/radau_step.hpp"

#include <fmt/core.h>

namespace pinnate::classical {
namespace {

constexpr int time_degree = RadauTableau::stages;
constexpr std::size_t most_stored = 40'000'000; // coefficients
constexpr std::size_t most_steps = 200'000;

// Steps through time. The last Legendre coefficient in time sets each step's length, and the last ones in space halve
// cells, which loses nothing of the state.
class Stepper {
public:
    Stepper(const Setting& setting, const Level& level, Budget& budget)
        : m_setting(setting), m_level(level), m_budget(budget), m_time(*setting.problem.time),
          m_mesh(setting, setting.space.empty() ? std::nullopt : std::optional(setting.space[0]), level),
          m_longest(setting.box[m_time].length() / (6 * std::pow(1.5, level.index))),
          m_shortest(std::max(m_longest * std::pow(0.2, level.index) * (m_mesh.axis() ? 1e-7 : 1e-11),
                              10 * setting.hair(m_time))),
          m_length(m_longest / 4) {
        start();
    }

    Attempt run() {
        const std::vector<double> stops = m_setting.time_stops();
        for (std::size_t index = 0; index + 1 < stops.size(); ++index) {
            cross(stops[index], stops[index + 1]);
        }
        std::string description = fmt::format("Radau IIA in {} steps", m_slabs.size());
        if (m_mesh.axis()) {
            description +=
                fmt::format(", with {} Gauss points in each of {} cells", m_mesh.gauss_points(), m_mesh.cells());
        }
        return {std::make_shared<Piecewise>(m_setting, std::move(m_slabs)), m_level.scalars, description,
                m_level.tolerance / 10};
    }

private:
    void start() {
        const InitialState initial(m_setting);
        const auto values = [&](int order) {
            return [&initial, order](const Points& points) { return initial.values(points, order); };
        };
        for (const std::vector<int>& of_field : m_setting.orders) {
            m_time_order = std::max(m_time_order, of_field[m_time]);
        }
        m_mesh.refine_for(values(0), m_level.tolerance, m_budget);
        for (int order = 0; order < m_time_order; ++order) {
            m_state.push_back(m_mesh.project(values(order)));
        }
        m_layout = m_mesh.layout(time_degree);
        for (int f = 0; f < std::ssize(m_setting.scales); ++f) {
            m_first_means.push_back(m_mesh.mean(m_state[0], f));
        }
        m_scales = m_mesh.scales_of(m_state[0], m_mesh.axis() ? 1e-3 : 1e-6);
    }

    // How far each field has varied so far. Errors are judged against that, and not against what is to come, because
    // what grows from a small seed carries the seed's errors along.
    [[nodiscard]] Vector scales_with(const Vector& state) const {
        Vector scales = m_scales;
        for (int f = 0; f < std::ssize(scales); ++f) {
            scales[f] = std::max({scales[f], m_mesh.distance(state, f, m_first_means[f]) / 3,
                                  1e-14 * std::abs(m_first_means[f]) / m_level.tolerance});
        }
        return scales;
    }

    // No further than the data's features allow, and without leaving a sliver before `to`.
    [[nodiscard]] double next_time(double now, double to) {
        const double left = std::abs(to - now);
        for (Box box = m_setting.box;; m_length /= 2) {
            const double length = left < 1.001 * m_length ? left : std::min(m_length, left / 2);
            const double next = length == left ? to : now + std::copysign(length, to - now);
            box[m_time] = {std::min(now, next), std::max(now, next)};
            if (!m_setting.features.too_long(box, m_time)) {
                return next;
            }
        }
    }

    // A stretch of time in which the data are smooth.
    void cross(double from, double to) {
        const Interval stretch{std::min(from, to), std::max(from, to)};
        std::optional<RadauStep> step(std::in_place, m_setting, m_mesh, stretch, m_budget);
        // A jump in the first step leaves slopes that only this mesh's Gauss points are blind to, until one more is
        // taken.
        int taken = 0;
        for (double now = from; now != to;) {
            const double next = next_time(now, to);
            const double length = std::abs(next - now);
            // A state that breaks a condition, or an algebraic equation, jumps however short the step is.
            const bool jump =
                length <= m_shortest && (now == from || m_mesh.axis() || length <= 20 * m_setting.hair(m_time));
            // Such a jump leaves a layer too thin to resolve, and too brief to matter unless waves carry it on.
            const double early =
                m_mesh.axis() && m_time_order == 1 ? std::sqrt(0.01 * stretch.length() / std::abs(next - from)) : 1;
            const double tolerance = m_level.tolerance * std::clamp(early, 1.0, 100.0);
            if (!step->solve(m_state, now, next - now,
                             jump ? m_mesh.scales_of(m_state[0], 1) : scales_with(predicted(next - now)),
                             {.tolerance = std::max(3e-4 * tolerance, 1e-14), .linearisations = jump ? 40 : 2})) {
                if (jump) {
                    throw Unsolved(
                        fmt::format("time stepping broke down at {:.6g}, as it does where a solution blows up", now));
                }
                shorten(length / 4);
                continue;
            }
            Columns end = step->end();
            const Vector scales = scales_with(end[0]);
            const double excess = m_mesh.relative_size(step->coefficient(time_degree), scales) / tolerance;
            const double factor = std::clamp(0.8 * std::pow(excess, -1.0 / time_degree), 0.1, 5.0);
            if (excess > 1 && !jump) {
                shorten(length * (now == from ? std::min(factor, 0.2) : factor));
            } else if (taken != 1 && refine(end[0], scales, tolerance)) {
                step.emplace(m_setting, m_mesh, stretch, m_budget);
            } else {
                accept(*step, {std::min(now, next), std::max(now, next)}, excess > 1);
                m_state = std::move(end);
                m_scales = scales;
                if (excess > 1) {
                    std::ranges::fill(m_state.back(), 0);
                }
                // The same length keeps the factors.
                if (jump || factor > 1.3 || factor < 0.95) {
                    m_length = std::min(length * std::max(factor, jump ? 1.5 : 0), m_longest);
                }
                now = next;
                ++taken;
            }
        }
    }

    [[nodiscard]] Vector predicted(double length) const {
        Vector state = m_state[0];
        add_scaled(state, length, m_state.size() > 1 ? m_state[1] : Vector(state.size()));
        return state;
    }

    void shorten(double length) { m_length = std::max(length, 8 * m_setting.hair(m_time)); }

    bool refine(const Vector& state, const Vector& scales, double tolerance) {
        const LineMesh coarser = m_mesh;
        if (!m_mesh.refine(state, scales, tolerance)) {
            return false;
        }
        for (Vector& derivative : m_state) {
            derivative = m_mesh.transfer(coarser, derivative);
        }
        m_layout = m_mesh.layout(time_degree);
        return true;
    }

    void accept(const RadauStep& step, Interval times, bool jumped) {
        m_jumps += jumped ? 1 : 0;
        m_stored += m_layout->size();
        if (m_jumps > 200 + 20 * m_setting.breakpoints[m_time].size() || m_stored > most_stored ||
            m_slabs.size() > most_steps) {
            throw Unsolved("the solution changes too abruptly or too often to follow");
        }
        Vector coefficients(m_layout->size());
        for (int degree = 0; degree <= time_degree; ++degree) {
            // The polynomial through a jump means nothing, so the state before it stands for that instant.
            const Vector part = !jumped ? step.coefficient(degree) : degree == 0 ? m_state[0] : Vector(m_mesh.size());
            for (std::size_t cell = 0; cell < m_mesh.cells(); ++cell) {
                for (int f = 0; f < std::ssize(m_scales); ++f) {
                    for (int n = 0; n < m_mesh.count(f); ++n) {
                        const int offset = m_time == 0 ? degree * m_mesh.count(f) + n : n * (time_degree + 1) + degree;
                        coefficients[m_layout->start(cell, f) + offset] = part[m_mesh.start(cell, f) + n];
                    }
                }
            }
        }
        m_slabs.push_back({m_layout, std::move(coefficients), times});
    }

    const Setting& m_setting;
    const Level& m_level;
    Budget& m_budget;
    int m_time;
    LineMesh m_mesh;
    double m_longest;
    double m_shortest;
    double m_length;
    int m_time_order = 1;
    std::shared_ptr<const Layout> m_layout;
    Columns m_state; // by order in time
    Vector m_first_means;
    Vector m_scales;
    std::vector<Slab> m_slabs;
    std::size_t m_stored = 0;
    std::size_t m_jumps = 0;
};

} // namespace

Attempt solve_by_stepping(const Setting& setting, const Level& level, Budget& budget) {
    return Stepper(setting, level, budget).run();
}

} // namespace pinnate::classical
