#include "classical/collocation.hpp"

#include <fmt/core.h>

namespace pinnate::classical {
namespace {

class TwoPointSystem : public NonlinearSystem {
public:
    TwoPointSystem(const Setting& setting, const LineMesh& mesh, Budget& budget)
        : m_setting(setting), m_mesh(mesh), m_rows(setting, mesh, 0), m_budget(budget) {}

    bool linearise(const Vector& x) override {
        m_budget.spend(5e-6 * x.size());
        m_scales = m_mesh.scales_of(x, 0.1);
        m_rows.linearise({&x, 1}, 0);
        return m_rows.factorise(m_factors, 0, m_scales);
    }

    Vector correction(const Vector& x) override {
        m_budget.spend(5e-7 * x.size());
        Vector step = m_rows.residuals({&x, 1}, 0);
        std::ranges::transform(m_factors.solve({step.begin(), step.end()}), step.begin(),
                               [](Complex value) { return -value.real(); });
        return step;
    }

    [[nodiscard]] double size_of(const Vector& step) const override {
        double size = m_mesh.relative_size(step, m_scales);
        for (std::size_t index = 0; index < m_setting.scalars.size(); ++index) {
            size += 0.01 * std::abs(step[m_mesh.first_scalar() + index]) / m_setting.scalars[index].scale;
        }
        return size;
    }

private:
    const Setting& m_setting;
    const LineMesh& m_mesh;
    Collocation m_rows;
    Budget& m_budget;
    SparseLu m_factors;
    Vector m_scales;
};

} // namespace

Attempt solve_two_point(const Setting& setting, const Level& level, Budget& budget) {
    const auto values_of = [&](const Solution& solution) {
        return [&](const Points& points) { return field_values(setting.problem, solution, points); };
    };
    LineMesh mesh(setting, 0, level);
    mesh.refine_for(values_of(*level.start), level.index > 0 ? 10 * level.tolerance : level.tolerance, budget);
    Vector state = mesh.project(values_of(*level.start));
    std::ranges::copy(level.scalars, state.data() + mesh.first_scalar());
    for (;;) {
        TwoPointSystem system(setting, mesh, budget);
        if (!solve_by_newton(system, state, {.tolerance = 3e-3 * level.accuracy})) {
            throw Diverged();
        }
        LineMesh finer = mesh;
        if (finer.refine(state, mesh.scales_of(state, 1e-3), level.tolerance)) {
            state = finer.transfer(mesh, state);
            mesh = finer;
            continue;
        }
        require_isolated(system, state, mesh.project(values_of(*nudge_of(setting))));
        const Vector scalars(state.data() + mesh.first_scalar(), state.data() + state.size());
        return {std::make_shared<Piecewise>(setting, std::vector{Slab{mesh.layout(0), state}}), scalars,
                fmt::format("collocation at {} Gauss points in each of {} cells", mesh.gauss_points(), mesh.cells()),
                level.tolerance / 10};
    }
}

} // namespace pinnate::classical
