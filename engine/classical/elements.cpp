#include "classical/box_mesh.hpp"
#include "classical/cell_points.hpp"
#include "classical/element_system.hpp"
#include "classical/methods.hpp"

#include <fmt/core.h>

namespace pinnate::classical {
namespace {

int degree_for(const Setting& setting, const Level& level) {
    const auto digits = static_cast<int>(std::lround(-std::log10(level.accuracy)));
    const std::size_t dimensions = setting.box.size();
    int order = 0;
    for (const std::vector<int>& orders : setting.orders) {
        order = std::max(order, std::ranges::max(orders));
    }
    const int first = dimensions <= 2 ? std::min(digits + 2, 12) : dimensions == 3 ? std::min(digits + 1, 8) : 4;
    const int last = dimensions <= 2 ? 18 : dimensions == 3 ? 12 : 8;
    // In twos, since a symmetric solution has no use for every other degree.
    return std::min(std::max(first, order + 3) + 2 * level.index, last);
}

// Solves on a mesh of boxes, and halves those whose rows fit worst until all fit. A problem that marches is solved one
// slab of time after another, each one cell thick.
class Refiner {
public:
    Refiner(const Setting& setting, const Level& level, Budget& budget)
        : m_setting(setting), m_level(level), m_budget(budget), m_degree(degree_for(setting, level)),
          m_boxes(level.boxes), m_start(level.start), m_scalars(level.scalars) {
        if (m_boxes.empty()) {
            m_boxes = first_boxes(setting);
        }
    }

    Attempt run() {
        if (m_setting.marches) {
            march();
        } else {
            while (solve(std::nullopt) != Outcome::Accepted) {
            }
        }
        const std::size_t cells = m_slabs.back().layout->cells().size();
        std::string description = fmt::format("{} spectral elements of degree {}", cells, m_degree);
        if (m_setting.marches) {
            description += fmt::format(" in {} steps", m_slabs.size());
        }
        return {std::make_shared<Piecewise>(m_setting, std::move(m_slabs)), m_scalars, description, next_tolerance(),
                m_first_boxes};
    }

private:
    enum class Outcome { Accepted, Refined, TooLong };

    // Where a higher degree was not enough, there is a singularity, and its few cells are cheap to halve further.
    [[nodiscard]] double next_tolerance() const {
        const bool singular = m_level.index > 0 && m_first_boxes.size() > m_level.boxes.size();
        const double gap = singular ? m_level.difference / m_level.accuracy : 0;
        const double factor =
            m_setting.space.size() > 2 ? 2.5 : std::clamp(gap, 4.0, m_setting.box.size() > 2 ? 6.0 : 40.0);
        return std::min(std::max(m_worst, 1e-3 * m_level.accuracy), m_level.tolerance) / factor;
    }

    void march() {
        const int time = *m_setting.problem.time;
        const double whole = m_setting.box[time].length();
        const std::vector<double> stops = m_setting.time_stops();
        double length = m_level.boxes.empty() ? whole / 4 : m_level.boxes[0][time].length();
        int successes = 1;
        for (std::size_t index = 0; index + 1 < stops.size(); ++index) {
            for (double now = stops[index], to = stops[index + 1]; now != to;) {
                const double steps = std::ceil(std::abs(to - now) / length - 0.3);
                const double next = steps <= 1 ? to : now + (to - now) / steps;
                const Outcome outcome = try_slab({std::min(now, next), std::max(now, next)});
                if (outcome == Outcome::TooLong) {
                    length = std::abs(next - now) / 2;
                    successes = 0;
                } else if (outcome == Outcome::Accepted) {
                    const double growth = std::ranges::max(m_errors) < 0.01 * m_level.tolerance ? 4
                                          : ++successes > 1                                     ? 2
                                                                                                : 1;
                    length = std::min(growth * length, whole / (2 + m_level.index));
                    join_spare_boxes();
                    now = next;
                }
                if (length < 1e-9 * whole) {
                    throw Unsolved(fmt::format("time stepping broke down at {:.6g}", now));
                }
            }
        }
    }

    Outcome try_slab(Interval slab) {
        const int time = *m_setting.problem.time;
        Box box = m_setting.box;
        box[time] = slab;
        if (m_setting.features.too_long(box, time)) {
            return Outcome::TooLong;
        }
        for (Box& each : m_boxes) {
            each[time] = slab;
        }
        try {
            return solve(slab);
        } catch (const Diverged&) {
            m_start = m_level.start;
            m_start_is_earlier = m_earlier != nullptr;
            if (m_setting.linear || ++m_failures > 30) {
                throw;
            }
            return Outcome::TooLong;
        }
    }

    [[nodiscard]] std::shared_ptr<const Layout> make_layout() const {
        if (m_boxes.size() > most_boxes) {
            throw Unsolved("the solution has finer detail than the finest mesh");
        }
        std::vector<Cell> cells;
        for (const Box& box : m_boxes) {
            m_budget.check();
            std::ranges::copy(CellPoints(m_setting, m_degree).cells_in(box), std::back_inserter(cells));
        }
        const Basis basis(std::vector(m_setting.box.size(), m_degree), m_degree);
        return std::make_shared<Layout>(std::move(cells), std::vector(m_setting.scales.size(), basis));
    }

    [[nodiscard]] Columns start_at(Points points, std::optional<Interval> slab) const {
        if (m_start_is_earlier) {
            std::ranges::fill(points.coordinates[*m_setting.problem.time],
                              m_setting.backwards ? slab->high : slab->low);
        }
        return field_values(m_setting.problem, m_start_is_earlier ? *m_earlier : *m_start, points);
    }

    Outcome solve(std::optional<Interval> slab) {
        const std::shared_ptr<const Layout> layout = make_layout();
        ElementSystem system(m_setting, *layout, m_earlier.get(), m_budget);
        Vector x =
            system.fit([&](const Points& points) { return start_at(points, slab); }, m_scalars, !m_setting.linear);
        const int linearisations = m_setting.linear ? 1 : slab ? 8 : 25;
        const bool converged = solve_by_newton(system, x, {0.02 * m_level.accuracy, linearisations});
        // Large misfits bring large rounding errors, so a linear problem may settle only on a finer mesh.
        if (!converged && (!m_setting.linear || !std::isfinite(system.size_of(system.correction(x))))) {
            throw Diverged();
        }
        std::copy_n(x.data() + layout->size(), m_scalars.size(), m_scalars.begin());
        const Slab solved{layout, x, slab};
        m_start = std::make_shared<Piecewise>(m_setting, std::vector{solved});
        m_start_is_earlier = false;
        const Outcome outcome = refine(*layout, system, x);
        if (outcome != Outcome::Accepted) {
            return outcome;
        }
        if (!converged) {
            throw Diverged();
        }
        if (m_slabs.empty()) {
            const std::shared_ptr<const Solution> nudge = nudge_of(m_setting);
            const auto values = [&](const Points& points) { return field_values(m_setting.problem, *nudge, points); };
            require_isolated(system, x, system.fit(values, {}, false));
            m_first_boxes = m_boxes;
        }
        m_slabs.push_back(solved);
        if (slab) {
            m_earlier = m_start;
            m_start = m_level.start;
            m_start_is_earlier = m_level.index == 0;
        }
        return outcome;
    }

    // A misfit counts for less in a small cell, though by more than its volume: a singular corner spoils the rest too.
    [[nodiscard]] double importance(const Cell& cell) const {
        double result = 1;
        for (int c = 0; c < std::ssize(cell.box); ++c) {
            const double share = cell.frame[c].length() / m_setting.box[c].length();
            result *= m_setting.marches && c == m_setting.problem.time ? std::sqrt(share) : std::cbrt(share);
        }
        return result;
    }

    Outcome refine(const Layout& layout, ElementSystem& system, const Vector& x) {
        Vector errors = system.misfits(x);
        for (std::size_t cell = 0; cell < errors.size(); ++cell) {
            errors[cell] *= importance(layout.cells()[cell]);
        }
        const double worst = std::ranges::max(errors);
        if (worst <= m_level.tolerance) {
            m_worst = std::max(m_worst, worst);
            m_errors = std::move(errors);
            return Outcome::Accepted;
        }
        bool too_long = false;
        const std::size_t before = m_boxes.size();
        for (std::size_t index = 0; index < errors.size(); ++index) {
            if (errors[index] <= std::max(m_level.tolerance, 0.2 * worst)) {
                continue;
            }
            const Cell& cell = layout.cells()[index];
            std::set<int> chosen = coordinates_to_halve(m_setting, layout, index, x, system.scales());
            if (m_setting.marches && chosen.erase(*m_setting.problem.time) > 0) {
                too_long = too_long || errors[index] == worst;
            }
            halve(m_boxes, cell.box, chosen);
        }
        if (!too_long && m_boxes.size() == before) {
            throw Unsolved("refinement did not make the equations and conditions hold together");
        }
        return too_long ? Outcome::TooLong : Outcome::Refined;
    }

    // A layer that needed small cells at first soon spreads.
    void join_spare_boxes() {
        std::vector<Box> spare = m_boxes;
        for (std::size_t cell = 0; cell < m_errors.size(); ++cell) {
            if (m_errors[cell] > 1e-3 * m_level.tolerance) {
                std::erase(spare, m_slabs.back().layout->cells()[cell].box);
            }
        }
        join(m_boxes, std::move(spare), m_setting);
    }

    const Setting& m_setting;
    const Level& m_level;
    Budget& m_budget;
    int m_degree;
    std::vector<Box> m_boxes;
    std::vector<Box> m_first_boxes; // those of the first slab
    std::shared_ptr<const Solution> m_start;
    std::shared_ptr<const Solution> m_earlier; // the last slab
    bool m_start_is_earlier = false;           // Newton's method starts from that slab's end, held still
    Vector m_scalars;
    std::vector<Slab> m_slabs;
    Vector m_errors; // of the last slab's cells
    double m_worst = 0;
    int m_failures = 0;
};

} // namespace

Attempt solve_by_elements(const Setting& setting, const Level& level, Budget& budget) {
    return Refiner(setting, level, budget).run();
}

} // namespace pinnate::classical
