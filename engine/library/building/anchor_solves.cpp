#include "library/building/anchor_solves.hpp"

#include "analysis/measuring/quantities.hpp"
#include "base/infinity.hpp"
#include "galerkin/failure.hpp"
#include "library/building/stepped_member.hpp"

#include <algorithm>

namespace pinnate {
namespace {

// An anchor whose fields seem this many tolerances wrong is not kept.
constexpr double most_anchor_error = 10;

struct AnchorSolve {
    Model model;
    std::vector<double> mesh_errors;
    std::vector<double> times;
    Columns weights;
};

AnchorSolve solve_steady(const FamilyMesh& family, const PlacedMember& member, const galerkin::Space& space,
                         std::vector<double> start, const galerkin::Control& control) {
    const galerkin::Method method = family.method_on(member);
    const auto mesh = std::make_shared<const Mesh>(family.on(member, space.mesh()));
    std::shared_ptr<const Solution> from;
    if (!start.empty()) {
        from = std::make_shared<galerkin::MeshFunction>(
            std::make_shared<const galerkin::Space>(method.make_basis(mesh), space.degrees(), std::vector<Expr>()),
            std::move(start));
    }
    galerkin::AdaptiveSolver solver(member.form->whole, member.form->form(), member.first, method, control, from);
    solver.take_mesh(*mesh, {0});
    const galerkin::Level level = solver.solve();
    if (level.fields->space().size() != space.size()) {
        throw galerkin::Failure("it has no solution on the family's mesh");
    }
    return {model_of(level), {level.field_error, level.quantity_error * control.tolerance}, {0}, {solver.solution()}};
}

Columns solve_anchor(const FamilyMesh& family, const galerkin::Space& space, const Task& task,
                     std::vector<double> start, bool with_quantities, Workers& workers) {
    const galerkin::Control control{workers.session().tolerance(), [&workers] { return workers.is_over(); },
                                    [](double) {}};
    try {
        const PlacedMember member = family.place(task);
        AnchorSolve found;
        if (member.form->transient) {
            SteppedMember stepped = step_member(family, member, space.mesh(), control);
            found = {std::move(stepped.model),
                     {stepped.mesh_error(), stepped.mesh_error()},
                     std::move(stepped.times),
                     std::move(stepped.weights)};
        } else {
            found = solve_steady(family, member, space, std::move(start), control);
        }
        Columns packed = with_quantities ? measure_quantities(member.form->whole, found.model, found.model.parameters,
                                                              control.tolerance)
                                         : Columns(2);
        packed.insert(packed.begin(), found.mesh_errors);
        packed.push_back(std::move(found.times));
        if (found.mesh_errors[0] < most_anchor_error * control.tolerance) {
            std::ranges::move(found.weights, std::back_inserter(packed));
        }
        workers.show(std::make_shared<Model>(std::move(found.model)));
        return packed;
    } catch (const galerkin::Abandoned&) {
        return {};
    } catch (const std::runtime_error&) {
        return {{infinity, infinity}, {}, {}, {}};
    }
}

} // namespace

Columns measure_quantities(const ProblemAnalysis& analysis, const Solution& solution,
                           std::span<const double> parameters, double tolerance) {
    const Problem& problem = analysis.problem;
    const std::vector<Box> detail =
        problem.quantities.empty() ? std::vector<Box>() : detail_of_data(problem, analysis.domain);
    Columns found(2);
    for (const Quantity& quantity : problem.quantities) {
        const Measurement own = measure(quantity, problem, {analysis.domain, solution, parameters, detail}, tolerance);
        found[0].push_back(own.value);
        found[1].push_back(own.magnitude);
    }
    return found;
}

std::vector<SolvedAnchor> solve_anchors(const FamilyMesh& family, const galerkin::Space& space,
                                        std::span<const Task> tasks,
                                        const std::function<std::vector<double>(const Task&)>& start,
                                        bool with_quantities, Workers& workers) {
    std::vector<Columns> results = workers.map(
        tasks.size(),
        [&](std::size_t index) {
            return solve_anchor(family, space, tasks[index], start ? start(tasks[index]) : std::vector<double>(),
                                with_quantities, workers);
        },
        bytes_to_solve(space.mesh().dimensions, space.fields(), static_cast<double>(space.size())));
    std::vector<SolvedAnchor> anchors;
    for (std::size_t index = 0; index < results.size(); ++index) {
        if (Columns& own = results[index]; !own.empty()) {
            anchors.push_back({tasks[index],
                               {own[0][0], own[0][1]},
                               own[1],
                               own[2],
                               own[3],
                               {std::make_move_iterator(own.begin() + 4), std::make_move_iterator(own.end())}});
        }
    }
    return anchors;
}

} // namespace pinnate
