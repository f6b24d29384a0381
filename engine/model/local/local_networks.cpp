#include "model/local/local_networks.hpp"

#include <algorithm>
#include <utility>

namespace pinnate {
namespace {

// Each set has this many indices of fields to itself, after as many for the other networks' outputs.
constexpr int indices_per_set = 1 << 20;

} // namespace

LocalNetworks::LocalNetworks(Mesh mesh, Network hidden, std::vector<int> degrees, const Columns& weights,
                             std::vector<Expr> curved_interfaces, std::optional<int> time_axis,
                             std::vector<Vector3> home)
    : m_time_axis(time_axis) {
    const auto space = std::make_shared<const galerkin::Space>(
        std::make_shared<GatedBasis>(std::make_shared<Mesh>(std::move(mesh)), std::move(hidden), std::move(home)),
        std::move(degrees), std::move(curved_interfaces));
    m_function = std::make_shared<galerkin::MeshFunction>(galerkin::stacked(space, weights));
}

std::vector<int> LocalNetworks::axes() const {
    std::vector<int> found(mesh().dimensions);
    std::ranges::generate(found, [this, next = 0]() mutable {
        next += next == m_time_axis ? 1 : 0;
        return next++;
    });
    return found;
}

const GatedBasis& LocalNetworks::basis() const {
    return dynamic_cast<const GatedBasis&>(m_function->space().basis());
}

std::size_t LocalNetworks::features(std::size_t output) const {
    return vertex_features(mesh().dimensions, m_function->space().degrees()[output]);
}

std::vector<double> LocalNetworks::weights_of(std::size_t output) const {
    return galerkin::selected(m_function->weights(), m_function->space().places_of(output));
}

Columns LocalNetworks::jets(std::span<const Jet> wanted, const Points& points) const {
    const int dimensions = mesh().dimensions;
    if (std::cmp_less_equal(points.coordinates.size(), dimensions)) {
        return m_function->jets(wanted, points);
    }
    const std::vector<int> own = axes();
    Points in_space;
    std::ranges::transform(own, std::back_inserter(in_space.coordinates), [&](int c) { return points.coordinates[c]; });
    const auto axis_of = [&](int c) { return static_cast<int>(std::ranges::find(own, c) - own.begin()); };
    const auto varies = [&](const Jet& jet) {
        return std::ranges::all_of(jet.derivative, [&](int c) { return axis_of(c) < dimensions; });
    };
    std::vector<Jet> varying;
    for (const Jet& jet : wanted) {
        if (varies(jet)) {
            std::ranges::transform(jet.derivative, varying.emplace_back(jet).derivative.begin(), axis_of);
        }
    }
    Columns found = m_function->jets(varying, in_space);
    Columns columns;
    for (std::size_t next = 0; const Jet& jet : wanted) {
        columns.push_back(varies(jet) ? std::move(found[next++]) : std::vector<double>(points.size()));
    }
    return columns;
}

std::size_t LocalNetworks::multiply_accumulates() const {
    return mesh().corner_count() * (basis().hidden().shape().matrix_entries() + m_function->space().sizes().front());
}

bool LocalNetworks::operator==(const LocalNetworks& other) const {
    const galerkin::Space& own = m_function->space();
    const galerkin::Space& others = other.m_function->space();
    if (m_time_axis != other.m_time_axis) {
        return false;
    }
    return m_function == other.m_function ||
           (m_function->weights() == other.m_function->weights() && mesh() == other.mesh() &&
            own.degrees() == others.degrees() && basis().hidden() == other.basis().hidden() &&
            basis().home() == other.basis().home() &&
            own.finder.curved_interfaces() == others.finder.curved_interfaces());
}

Expr local_field(LocalOutput which) {
    return field({(which.set + 1) * indices_per_set + which.output});
}

std::optional<LocalOutput> as_local_output(const Expr& part) {
    return part->op == Op::Field && part->index >= indices_per_set
               ? std::optional(LocalOutput{part->index / indices_per_set - 1, part->index % indices_per_set})
               : std::nullopt;
}

} // namespace pinnate
