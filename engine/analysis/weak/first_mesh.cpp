#include "analysis/weak/first_mesh.hpp"

#include "analysis/evaluation/features.hpp"
#include "expression/calculus.hpp"
#include "geometry/mesh/cell_map.hpp"
#include "geometry/mesh/refinement.hpp"
#include "problem/evaluator.hpp"
#include "problem/problem.hpp"
#include "problem/switches.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

namespace pinnate {
namespace {

// Diffusion that differs between coordinates by less than this factor leaves the cells unstretched.
constexpr double slight_anisotropy = 16;
// A box is stretched until it is no more slender than this.
constexpr double most_slenderness = 200;
// The normal of a curved cell errs by about the fifth power of its turn over this, and the turn stays within the
// limits.
constexpr double normal_error_divisor = 400;
constexpr double least_turn = 0.1;
constexpr double most_turn = 0.75;
// A stress at a wall errs by some tens of times the normal's error.
constexpr double normal_error_share = 0.03;
constexpr std::size_t most_feature_cells = 100'000;
constexpr const char* too_much_detail = "the problem's formulas have too much fine detail to resolve";

void add_once(std::vector<Expr>& list, const Expr& formula) {
    if (std::ranges::count(list, formula) == 0) {
        list.push_back(formula);
    }
}

// The largest parts of a formula that hold no field.
void add_data(std::vector<Expr>& list, const Expr& formula) {
    substitute(formula, [&](const Expr& part) -> std::optional<Expr> {
        if (is_data(part)) {
            add_once(list, part);
        }
        return is_data(part) || !contains(part, Op::Coordinate) ? std::optional(part) : std::nullopt;
    });
}

void follow_whole(MeshRequest& request, const Expr& level) {
    add_once(request.interfaces, level);
    add_once(request.materials, call(Op::Less, {level, 0}));
}

void add_interfaces(const ProblemAnalysis& analysis, const WeakForm& form, std::vector<Expr> formulas,
                    MeshRequest& request) {
    for (const WeakEquation& equation : form.equations) {
        formulas.insert(formulas.end(), {equation.source, equation.storage});
        formulas.insert(formulas.end(), equation.flux.begin(), equation.flux.end());
        for (const WeakEquation::SurfaceLoad& load : equation.surface_loads) {
            follow_whole(request, load.level);
            formulas.push_back(load.strength);
        }
        for (const WeakEquation::PointSource& source : equation.point_sources) {
            std::ranges::copy(source.position, request.points.emplace_back().begin());
        }
    }
    for (const Expr& leaf : find_all(residuals_of(analysis.problem), Op::Integral)) {
        const Integral& integral = analysis.problem.integrals[leaf->index];
        formulas.push_back(integral.integrand * integral.place.where.value_or(1));
    }
    for (const Interface& interface : analysis.interfaces) {
        add_once(request.interfaces, interface.level);
    }
    for (const Switch& each : find_switches(formulas)) {
        if (each.smoothness == 1 && is_fine_grid(each.part) && std::ranges::all_of(each.part->operands, is_data)) {
            continue;
        }
        // A kink along a curve costs the rules of integration little, and is left to refinement.
        if (is_data(each.level) && each.smoothness == 1 && coordinates_in(each.level).size() == 1) {
            follow_whole(request, each.level);
        } else if (is_data(each.level) && each.smoothness == 0) {
            add_once(request.interfaces, each.level);
        }
    }
    if (!request.interfaces.empty()) {
        std::ranges::for_each(formulas, [&](const Expr& formula) { add_data(request.materials, formula); });
    }
}

void add_cuts(const Problem& problem, MeshRequest& request) {
    std::vector<Expr> formulas;
    for (const Constraint& condition : problem.conditions) {
        formulas.push_back(condition.residual);
        std::ranges::copy(tests_of(condition.place), std::back_inserter(formulas));
    }
    for (const Switch& each : find_switches(formulas)) {
        if (is_data(each.level) && each.smoothness <= 1) {
            add_once(request.cuts, each.level);
        }
    }
}

Vector3 stretch_for(const ProblemAnalysis& analysis, const WeakForm& form, const MeshRequest& request) {
    Vector3 stretch{1, 1, 1};
    const auto is_plane = [](const Expr& level) { return coordinates_in(level).size() == 1; };
    if (analysis.domain.has_shape() || !std::ranges::all_of(request.interfaces, is_plane) ||
        !std::ranges::all_of(request.cuts, is_plane)) {
        return stretch;
    }
    const Box& box = analysis.domain.box();
    const bool anisotropic = std::ranges::min(form.diffusion) * slight_anisotropy < 1;
    double longest = 0;
    for (std::size_t c = 0; c < box.size(); ++c) {
        stretch[c] = anisotropic ? 1 / std::sqrt(form.diffusion[c]) : 1;
        longest = std::max(longest, stretch[c] * box[c].length());
    }
    // In a solid, two long sides multiply the cells.
    const double limit = box.size() == 3 ? std::sqrt(most_slenderness) * 2 : most_slenderness;
    for (std::size_t c = 0; c < box.size(); ++c) {
        stretch[c] = std::max(stretch[c], longest / (limit * box[c].length()));
    }
    return stretch;
}

} // namespace

std::vector<Expr> without_steps(const Problem& problem) {
    std::vector<Expr> formulas = residuals_of(problem);
    for (const Expr& leaf : find_all(formulas, Op::Integral)) {
        formulas.push_back(problem.integrals[leaf->index].integrand);
    }
    for (Expr& formula : formulas) {
        formula = substitute(formula, [](const Expr& part) {
            return part->op == Op::Less || part->op == Op::LessEqual ? std::optional(field({})) : std::nullopt;
        });
    }
    return formulas;
}

Mesh resolve_features(Mesh mesh, const std::function<bool(const Box&, int)>& is_too_long, const std::stop_token& stop) {
    for (std::size_t before = 0; before != mesh.cells.size();) {
        if (mesh.cells.size() > most_feature_cells) {
            throw MeshFailure(too_much_detail);
        }
        before = mesh.cells.size();
        Marks marks{.bisections = std::vector<int>(before)};
        for (std::size_t cell = 0; cell < before; ++cell) {
            if (stop.stop_requested()) {
                throw MeshFailure("it was stopped");
            }
            const Bounds bounds = bounds_of_cell(mesh, cell);
            const Box box(bounds.begin(), bounds.begin() + mesh.dimensions);
            for (int c = 0; c < mesh.dimensions && marks.bisections[cell] == 0; ++c) {
                marks.bisections[cell] = is_too_long(box, c) ? 1 : 0;
            }
        }
        mesh = refined(mesh, marks);
    }
    return mesh;
}

Mesh following_mesh(const ProblemAnalysis& analysis, const WeakForm& form, std::span<const Expr> followed,
                    const Coarseness& coarseness, const std::stop_token& stop) {
    MeshRequest request{
        .turn = std::clamp(std::pow(normal_error_divisor * coarseness.accuracy, 0.2), least_turn, most_turn) *
                coarseness.turn_share,
        .normal_error = normal_error_share * coarseness.accuracy,
        .stop = stop};
    add_interfaces(analysis, form, {followed.begin(), followed.end()}, request);
    add_cuts(analysis.problem, request);
    request.stretch = stretch_for(analysis, form, request);
    const Box& box = analysis.domain.box();
    for (std::size_t c = 0; c < box.size(); ++c) {
        request.size = std::max(request.size, request.stretch[c] * box[c].length() / coarseness.cells_across);
    }
    Mesh mesh = std::array{mesh_line, mesh_plane, mesh_solid}.at(box.size() - 1)(analysis.domain, request);
    order_cells(mesh);
    return mesh;
}

Mesh first_mesh(const ProblemAnalysis& analysis, const WeakForm& form, const Coarseness& coarseness,
                const std::stop_token& stop) {
    return with_features(following_mesh(analysis, form, {}, coarseness, stop), analysis, stop);
}

Mesh with_features(Mesh mesh, const ProblemAnalysis& analysis, const std::stop_token& stop) {
    // The mesh already follows the jumps.
    const Features features(without_steps(analysis.problem), analysis.domain.box(),
                            analysis.problem.parameter_values());
    if (features.boxes().empty()) {
        return mesh;
    }
    if (!features.complete()) {
        throw MeshFailure(too_much_detail);
    }
    return resolve_features(mesh, [&](const Box& cell, int axis) { return features.too_long(cell, axis); }, stop);
}

bool is_part(const ProblemAnalysis& analysis) {
    const Problem& problem = analysis.problem;
    const auto changes_along_side = [](const Constraint& condition) {
        return condition.place.where || !find_switches({&condition.residual, 1}).empty();
    };
    const auto couples = [](const Constraint& equation) {
        std::unordered_set<int> differentiated;
        for (const Expr& leaf : find_all({&equation.residual, 1}, Op::Field)) {
            if (!leaf->derivative.empty()) {
                differentiated.insert(leaf->index);
            }
        }
        return differentiated.size() > 1;
    };
    // Parallel layers have no corners, and each is a box of its own.
    const auto is_layer = [&](const Interface& each) {
        return each.plane && each.plane->coordinate == analysis.interfaces.front().plane->coordinate;
    };
    return problem.coordinates.size() > 1 &&
           (analysis.domain.has_shape() || !std::ranges::all_of(analysis.interfaces, is_layer) ||
            std::ranges::any_of(problem.conditions, changes_along_side) ||
            std::ranges::any_of(problem.equations, couples));
}

} // namespace pinnate
