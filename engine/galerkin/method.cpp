#include "galerkin/method.hpp"

#include "expression/calculus.hpp"
#include "galerkin/failure.hpp"
#include "geometry/body/region_distance.hpp"

#include <fmt/format.h>

namespace pinnate::galerkin {

std::vector<Expr> curved_interfaces(const ProblemAnalysis& analysis, std::span<const double> parameters) {
    std::vector<Expr> levels;
    for (const Interface& interface : analysis.interfaces) {
        // A file's regions are known by a mesh too, and no better than by this one.
        if (!interface.plane && !reads_regions({&interface.level, 1})) {
            levels.push_back(substitute(interface.level, [&](const Expr& part) {
                return part->op == Op::Parameter ? std::optional<Expr>(parameters[part->index]) : std::nullopt;
            }));
        }
    }
    return levels;
}

std::shared_ptr<const Space> make_space(const Method& method, const Formulation& formulation,
                                        std::shared_ptr<const Mesh> mesh) {
    const Problem& problem = formulation.analysis().problem;
    std::vector<int> degrees;
    degrees.reserve(problem.fields.size());
    for (std::size_t field = 0; field < problem.fields.size(); ++field) {
        degrees.push_back(formulation.is_diffused(field) ? method.degree : method.lower_degree);
    }
    std::vector<Expr> interfaces = mesh->shapes.empty()
                                       ? std::vector<Expr>()
                                       : curved_interfaces(formulation.analysis(), problem.parameter_values());
    auto space = std::make_shared<const Space>(method.make_basis(std::move(mesh)), degrees, std::move(interfaces));
    if (space->size() > most_weights) {
        throw Failure(fmt::format("it would take {} weights, and the limit is {}", space->size(), most_weights));
    }
    return space;
}

} // namespace pinnate::galerkin
