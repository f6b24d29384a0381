#include "library/reduced/reduced_model.hpp"

#include "galerkin/method.hpp"
#include "methods/local/local_stepping.hpp"

#include <algorithm>

namespace pinnate {
namespace {

constexpr double compression_share = 0.03; // of the tolerance
// Of the mean square of a field's modes, so that those of other fields count for something.
constexpr double idle_mode_share = 1e-12;

galerkin::TimeWindow window_of(const ReducedForm& reduced, const galerkin::Space& space,
                               std::span<const ReducedState> states, std::span<const double> variations) {
    const ReducedBasis& basis = *reduced.basis;
    galerkin::TimeWindow window{states.back().time};
    std::vector<int> degrees;
    Columns weights;
    for (std::size_t field = 0; field < variations.size(); ++field) {
        galerkin::History history(
            compression_share * basis.tolerance * variations[field], [&](std::span<const double> values) {
                std::vector<double> products = times(basis.products[field], values);
                add_scaled(products, dot(basis.means.column(field), values), basis.means.column(field));
                add_scaled(products, idle_mode_share * variations[field] * variations[field], values);
                return products;
            });
        std::ranges::for_each(states,
                              [&](const ReducedState& state) { history.add(state.time, state.values, state.rates); });
        const std::vector<std::size_t> places = space.places_of(field);
        for (const std::vector<double>& mixture :
             std::exchange(window.fields.emplace_back(history.finish()).modes, {})) {
            degrees.push_back(space.degrees()[field]);
            weights.push_back(galerkin::selected(transposed_times(basis.modes, mixture), places));
        }
    }
    window.modes = std::make_shared<galerkin::MeshFunction>(galerkin::stacked(
        std::make_shared<const galerkin::Space>(space.shared_basis(), degrees, space.finder.curved_interfaces()),
        weights));
    return window;
}

} // namespace

Model reduced_model(const ReducedForm& reduced, Mesh mesh, std::span<const double> parameters, const ReducedPath& path,
                    std::span<const double> variations) {
    const galerkin::Space& home = *reduced.basis->space;
    const auto& gated = dynamic_cast<const GatedBasis&>(home.basis());
    std::vector<Expr> interfaces = mesh.shapes.empty()
                                       ? std::vector<Expr>()
                                       : galerkin::curved_interfaces(reduced.form->home().space(), parameters);
    // Straight cells that are at home have the plain features, which more readers of an export know.
    const bool is_plain = mesh.shapes.empty() && mesh.vertices == gated.home();
    const auto space = std::make_shared<const galerkin::Space>(
        std::make_shared<GatedBasis>(std::make_shared<const Mesh>(std::move(mesh)), gated.hidden(),
                                     is_plain ? std::vector<Vector3>() : gated.home()),
        home.degrees(), std::move(interfaces));
    const std::vector<ReducedState>& states = path.states;
    if (states.size() == 1) {
        return model_of({std::make_shared<galerkin::MeshFunction>(
                             space, transposed_times(reduced.basis->modes, states.front().values)),
                         {parameters.begin(), parameters.end()}});
    }
    galerkin::Trajectory trajectory;
    trajectory.time_axis = *reduced.form->problem().time;
    for (std::size_t first = 0; const std::vector<double>& steps : reduced.basis->steps) {
        trajectory.windows.push_back(
            window_of(reduced, *space, std::span(states).subspan(first, steps.size() + 1), variations));
        first += steps.size() + 1;
    }
    return stepped_model(trajectory, {parameters.begin(), parameters.end()});
}

} // namespace pinnate
