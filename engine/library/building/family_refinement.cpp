#include "library/building/family_refinement.hpp"

#include "galerkin/failure.hpp"
#include "galerkin/stepping/remeshing.hpp"
#include "library/building/stepped_member.hpp"

#include <algorithm>
#include <cmath>

// A few members at a time are solved on the mesh, and each cell is split as often as any of them asks.
namespace pinnate {
namespace {

// A fresh member may pass that by this factor, or the mesh would grow with each.
constexpr double fresh_member_leeway = 1.3;
constexpr std::size_t members_at_a_time = 4;
constexpr int most_member_groups = 30;
// So many in a row must need nothing; fewer once this share of the time for it is gone.
constexpr int content_groups = 6;
constexpr int hurried_content_groups = 2;
constexpr double unhurried_share = 0.15;
constexpr int most_group_rounds = 8;
constexpr int idle_rounds = 3; // that fail to halve the error between them
constexpr double most_family_weights = 150'000;
constexpr double most_member_bytes = 1.8e9;
constexpr double roughness_margin = 0.6;

// What one member asks of the mesh.
struct MeshWish {
    double excess = 0; // its error, over what is allowed
    double weights = 0;
    Marks marks;
    galerkin::Layering layering{0};

    [[nodiscard]] Columns packed() const {
        return {{excess, weights, static_cast<double>(layering.count)},
                {marks.bisections.begin(), marks.bisections.end()},
                {marks.halvings.begin(), marks.halvings.end()},
                {layering.sides.begin(), layering.sides.end()}};
    }

    void merge(const Columns& other) {
        const auto raise = [](auto& own, const std::vector<double>& asked) {
            own.resize(std::max(own.size(), asked.size()));
            for (std::size_t index = 0; index < asked.size(); ++index) {
                own[index] = std::max<int>(own[index], static_cast<int>(asked[index]));
            }
        };
        excess = std::max(excess, other[0][0]);
        weights = std::max(weights, other[0][1]);
        layering.count = std::max(layering.count, static_cast<int>(other[0][2]));
        raise(marks.bisections, other[1]);
        raise(marks.halvings, other[2]);
        raise(layering.sides, other[3]);
    }
};

class MeshTrial {
public:
    MeshTrial(const FamilyMesh& family, double error_share, Workers& workers, Task task)
        : m_family(family), m_error_share(error_share), m_workers(workers), m_task(std::move(task)),
          m_control{workers.session().tolerance(), [&workers] { return workers.is_over(); }, [](double) {}} {}

    // A member that cannot be solved asks for nothing. It will be no anchor either.
    MeshWish on(const Mesh& mesh, const galerkin::Layering& layering, double leeway) {
        try {
            m_member = m_member.form ? m_member : m_family.place(m_task);
            return m_member.form->transient ? in_time(mesh, layering, leeway) : steady(mesh, layering, leeway);
        } catch (const std::runtime_error&) {
            m_solver.reset();
            return {};
        }
    }

private:
    MeshWish steady(const Mesh& mesh, const galerkin::Layering& layering, double leeway) {
        if (!m_solver) {
            m_solver = std::make_unique<galerkin::AdaptiveSolver>(
                m_member.form->whole, m_member.form->form(), m_member.first, m_family.method_on(m_member), m_control);
        }
        m_solver->take_mesh(m_family.on(m_member, mesh), layering);
        const galerkin::Level level = m_solver->solve();
        m_workers.show(std::make_shared<Model>(model_of(level)));
        MeshWish wish{std::max(level.field_error / m_control.tolerance, level.quantity_error) / m_error_share,
                      static_cast<double>(level.fields->space().size())};
        if (m_solver->mesh().cells.size() != mesh.cells.size()) { // it had no solution on this one
            wish = {2 * leeway, wish.weights, {std::vector<int>(mesh.cells.size(), 1)}};
        } else if (wish.excess > leeway) {
            wish.marks = m_solver->mark(m_error_share, m_error_share);
            wish.layering = m_solver->layering();
        }
        m_solver->take_mesh(m_member.first, layering); // which frees its factors
        return wish;
    }

    MeshWish in_time(const Mesh& mesh, const galerkin::Layering& layering, double leeway) {
        const LayeredMesh layered = m_family.layered(mesh, layering);
        SteppedMember stepped = step_member(m_family, m_member, layered.mesh, m_control);
        MeshWish wish{stepped.mesh_error() / (m_error_share * m_control.tolerance),
                      static_cast<double>(stepped.weights.front().size())};
        m_workers.show(std::make_shared<Model>(std::move(stepped.model)));
        if (wish.excess > leeway) {
            std::vector<double> roughness(mesh.cells.size());
            double total = 0;
            for (std::size_t cell = 0; cell < layered.parents.size(); ++cell) {
                roughness[layered.parents[cell]] += stepped.roughness[cell];
                total += stepped.roughness[cell];
            }
            const std::vector<double> wanted = galerkin::wanted_volumes(
                mesh, roughness, roughness_margin * std::sqrt(total) / wish.excess, m_family.method().degree);
            for (std::size_t cell = 0; cell < wanted.size(); ++cell) {
                const double parts = std::abs(CellMap(mesh, cell).straight_volume()) / wanted[cell];
                wish.marks.bisections.push_back(std::max(0, static_cast<int>(std::ceil(std::log2(parts) - 0.25))));
            }
        }
        return wish;
    }

    const FamilyMesh& m_family;
    double m_error_share;
    Workers& m_workers;
    Task m_task;
    galerkin::Control m_control;
    PlacedMember m_member;
    std::unique_ptr<galerkin::AdaptiveSolver> m_solver;
};

class FamilyRefiner {
public:
    FamilyRefiner(const FamilyMesh& family, double error_share, Workers& workers, double until)
        : m_family(family), m_error_share(error_share), m_workers(workers), m_until(until), m_mesh(family.resolved()),
          m_layering(family.first_layering()) {}

    Mesh run() {
        for (int group = 0, content = 0;
             group < most_member_groups &&
             content < (m_workers.spent() < unhurried_share * m_until ? content_groups : hurried_content_groups) &&
             !m_is_stuck;
             ++group) {
            content = refine_for_group() ? 0 : content + 1;
        }
        return m_family.layered(m_mesh, m_layering).mesh;
    }

private:
    [[nodiscard]] double bytes_for(const Mesh& mesh) const {
        return bytes_to_solve(mesh.dimensions, m_family.home()->form().equations.size(),
                              m_weights_per_cell * static_cast<double>(mesh.cells.size()));
    }

    // Whether it needed any.
    bool refine_for_group() {
        std::vector<std::unique_ptr<MeshTrial>> trials(members_at_a_time);
        std::ranges::generate(trials, [this] {
            return std::make_unique<MeshTrial>(m_family, m_error_share, m_workers,
                                               draw_outer(m_family.family(), m_workers.session().random()));
        });
        std::vector<double> excesses;
        while (!trials.empty() && excesses.size() < most_group_rounds && !m_is_stuck) {
            const double leeway = excesses.empty() ? fresh_member_leeway : 1;
            const std::vector<Columns> wishes = m_workers.map(
                trials.size(),
                [&](std::size_t index) { return trials[index]->on(m_mesh, m_layering, leeway).packed(); },
                bytes_for(m_mesh));
            MeshWish all{.layering = m_layering};
            for (std::size_t index = 0; index < wishes.size(); ++index) {
                all.merge(wishes[index]);
                if (!(wishes[index][0][0] > leeway)) {
                    trials[index].reset();
                }
            }
            std::erase(trials, nullptr);
            excesses.push_back(all.excess);
            m_workers.report("refining one mesh for the family",
                             all.excess * m_error_share * m_workers.session().tolerance());
            const bool is_idle = excesses.size() > idle_rounds && 2 * all.excess > excesses.end()[-1 - idle_rounds];
            m_is_stuck = (is_idle && all.excess > 2) || m_workers.spent() > m_until;
            Mesh finer = all.marks.bisections.empty() ? m_mesh : refined(m_mesh, all.marks);
            m_weights_per_cell = std::max(all.weights, 1.0) / static_cast<double>(m_mesh.cells.size());
            m_is_stuck = m_is_stuck ||
                         m_weights_per_cell * static_cast<double>(finer.cells.size()) > most_family_weights ||
                         bytes_for(finer) > most_member_bytes;
            if (!m_is_stuck) {
                m_mesh = std::move(finer);
                m_layering = std::move(all.layering);
            }
        }
        return excesses.size() > 1;
    }

    const FamilyMesh& m_family;
    double m_error_share;
    Workers& m_workers;
    double m_until;
    Mesh m_mesh;
    galerkin::Layering m_layering;
    double m_weights_per_cell = 0;
    bool m_is_stuck = false;
};

} // namespace

Mesh refine_for_family(const FamilyMesh& family, double error_share, Workers& workers, double until) {
    return FamilyRefiner(family, error_share, workers, until).run();
}

} // namespace pinnate
