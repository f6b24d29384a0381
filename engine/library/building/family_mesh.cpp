#include "library/building/family_mesh.hpp"

#include "base/parallel.hpp"
#include "base/scatter.hpp"
#include "galerkin/stepping/start.hpp"

#include <pinnate/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace pinnate {
namespace {

constexpr double end_share = 0.25; // of outer draws, in each parameter
// Home lies this near the middle of each range, but not in it, where faces may be in line by chance.
constexpr double home_offset = 0.04;
constexpr std::size_t least_shape_members = 48;
constexpr std::size_t shape_members_per_parameter = 4;
constexpr std::size_t fitted_members = 40;
// Of the tolerance, as the modes have errors too.
constexpr double method_accuracy_share = 0.25;
// Likewise. A high degree needs fewer weights in each mode, and suits cells that stretch.
constexpr double degree_accuracy_share = 0.02;
constexpr double stepped_shift = 1e-11;
constexpr std::array clash_layers{5, 2, 1}; // by the dimensions

} // namespace

Task draw_outer(const Family& family, Random& random) {
    Task task = family.draw(random);
    for (std::size_t index = 0; index < task.size(); ++index) {
        if (family.problem().parameters[family.varied()[index]].function.empty()) {
            task[index] = uniform(random) < end_share ? std::round(task[index])
                                                      : (1 - std::cos(std::numbers::pi * task[index])) / 2;
        }
    }
    return task;
}

double bytes_to_solve(int dimensions, std::size_t fields, double weights) {
    constexpr std::array bytes_per_weight{500.0, 3000.0, 5000.0}; // for each field
    return bytes_per_weight.at(dimensions - 1) * static_cast<double>(fields + (dimensions == 3 ? 1 : 0)) * weights;
}

FamilyMesh::FamilyMesh(const Family& family, Workers& workers, const HiddenLayerSource& source) : m_family(family) {
    Session& session = workers.session();
    Task home = family.centre();
    std::ranges::for_each(home,
                          [next = 0](double& along) mutable { along += home_offset * (2 * scatter(next++) - 1); });
    m_home = std::make_shared<const MemberForm>(family.member(home));
    const ProblemAnalysis& space = m_home->space();
    const int dimensions = static_cast<int>(space.domain.box().size());
    const double accuracy = method_accuracy_share * session.tolerance();
    std::vector<Task> tasks(least_shape_members + shape_members_per_parameter * family.dimensions());
    std::ranges::generate(tasks, [&] { return draw_outer(family, session.random()); });
    Columns members;
    for (const Task& task : tasks) {
        std::vector<double>& values = members.emplace_back(m_home->whole.problem.parameter_values());
        family.set_values(task, values);
    }
    const std::vector<Expr> followed = m_home->start_formulas();
    m_shape.emplace(space, m_home->form(), followed,
                    following_mesh(space, m_home->form(), followed,
                                   {.cells_across = dimensions == 3 ? 2.5 : 4, .accuracy = accuracy}, session.stop()),
                    members);
    const HiddenLayerSource kept = [&](int own, int degree) { return m_hidden = source(own, degree); };
    m_method =
        local_method(dimensions, dimensions < 3 ? degree_accuracy_share * session.tolerance() : session.tolerance(),
                     kept, m_shape->first().vertices.size() * m_home->form().equations.size());
    if (m_home->transient) {
        m_method.rule_points = m_method.degree + (dimensions == 1 ? 2 : 1);
        m_method.shift = stepped_shift;
    }
    m_formulation.emplace(space, m_home->form(), m_shape->first(), m_method.degree);

    tasks.resize(fitted_members);
    std::ranges::generate(tasks, [&] { return draw_outer(family, session.random()); });
    std::vector<PlacedMember> placed(tasks.size());
    std::vector<std::exception_ptr> failures(tasks.size());
    parallel_for(tasks.size(), [&](std::size_t index) {
        try {
            placed[index] = place(tasks[index]);
        } catch (const std::runtime_error&) {
            failures[index] = std::current_exception();
        }
    });
    m_resolved = m_shape->first();
    for (std::size_t index = 0; index < placed.size(); ++index) {
        if (failures[index]) {
            std::rethrow_exception(failures[index]);
        }
        const MemberForm& own = *placed[index].form;
        Mesh mesh = on(placed[index], m_resolved);
        mesh = own.transient ? own.transient->with_features(std::move(mesh), session.stop())
                             : with_features(std::move(mesh), own.whole, session.stop());
        if (mesh.cells.size() > m_resolved.cells.size()) {
            m_resolved = carried(std::move(mesh), placed[index].first, m_shape->first());
        }
    }
}

PlacedMember FamilyMesh::place(const Task& task) const {
    std::vector<double> values = m_home->whole.problem.parameter_values();
    m_family.set_values(task, values);
    try {
        PlacedMember member{std::make_shared<const MemberForm>(m_family.member(task)), m_shape->first_at(values)};
        m_shape->require_fit(member.first, member.form->space());
        return member;
    } catch (const ShapeChange& change) {
        throw ShapeChange(fmt::format("with {}, {}", m_family.describe(values), change.what()));
    }
}

Mesh FamilyMesh::on(const PlacedMember& member, const Mesh& mesh) const {
    return carried(mesh, m_shape->first(), member.first);
}

galerkin::Method FamilyMesh::method_on(const PlacedMember& member) const {
    galerkin::Method method = m_method;
    method.make_basis = [this, &member](const std::shared_ptr<const Mesh>& mesh) {
        return std::make_shared<GatedBasis>(mesh, m_hidden, carried(*mesh, member.first, m_shape->first()).vertices);
    };
    return method;
}

galerkin::Layering FamilyMesh::first_layering() const {
    galerkin::Layering layering{.sides = std::vector<bool>(m_resolved.sides.size())};
    const auto is_singular = [this](const Ridge& ridge) {
        return m_formulation->sides().is_singular(ridge, m_resolved);
    };
    if (m_home->transient && find_ridges(m_resolved, is_singular).empty()) {
        layering = {clash_layers.at(m_resolved.dimensions - 1),
                    galerkin::clashing_sides(*m_home->transient, m_formulation->sides(), m_resolved)};
    }
    return layering;
}

LayeredMesh FamilyMesh::layered(const Mesh& mesh, const galerkin::Layering& layering) const {
    const auto is_singular = [&](const Ridge& ridge) { return m_formulation->sides().is_singular(ridge, mesh); };
    return with_layers(mesh, find_ridges(mesh, is_singular), layering.sides, layering.count);
}

std::shared_ptr<const galerkin::Space> FamilyMesh::space_on(Mesh mesh) const {
    const PlacedMember at_home{m_home, m_shape->first()};
    return galerkin::make_space(method_on(at_home), *m_formulation, std::make_shared<const Mesh>(std::move(mesh)));
}

} // namespace pinnate
