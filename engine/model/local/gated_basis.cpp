#include "model/local/gated_basis.hpp"

#include "compute/dispatch.hpp"
#include "compute/network_pass.hpp"

#include <algorithm>
#include <optional>

// A partition of unity times local approximations (Melenk and Babuška, Computer Methods in Applied Mechanics and
// Engineering 139, 1996). With y = (x - x_v)/radius_v,
//
//     grad(hat f(y)) = f(y) grad(hat) + hat f'(y)/radius_v.
namespace pinnate {
namespace {

constexpr int most_features = 56; // in a solid, at the highest degree

// One thread's pass through a network, kept for as long as the shape stays the same.
NetworkPass& pass_through(const Network& network, bool with_gradients) {
    struct Kept {
        NetworkShape shape;
        std::optional<JetPlan> plan;
        std::optional<NetworkPass> pass;
        const Kernels* kernels = nullptr;
    };
    thread_local std::array<Kept, 2> both;
    Kept& kept = both[with_gradients ? 1 : 0];
    const int inputs = static_cast<int>(network.inputs.size());
    if (kept.shape.inputs != inputs || kept.shape.widths != network.widths ||
        kept.shape.activation != network.activation || kept.kernels != &active_kernels()) {
        std::vector<std::vector<int>> wanted{{}};
        for (int c = 0; with_gradients && c < inputs; ++c) {
            wanted.push_back({c});
        }
        kept.pass.reset();
        kept.shape = network.shape();
        kept.kernels = &active_kernels();
        kept.pass.emplace(kept.shape, kept.plan.emplace(wanted));
        for (int c = 0; with_gradients && c < inputs; ++c) {
            std::fill_n(kept.pass->input(c, 1 + c), block_points, 1);
        }
    }
    kept.pass->set_weights(network.weights);
    return *kept.pass;
}

// Where a vertex's features stand among a cell's functions.
struct FeatureColumns {
    FeatureColumns(int dimensions, int degree) {
        for (int own = 1, column = 0; own <= degree; ++own) {
            const int first = count;
            for (; count < vertex_features(dimensions, own); ++count) {
                firsts[count] = column + count - first;
                spacings[count] = vertex_features(dimensions, own) - first;
            }
            column += (dimensions + 1) * (count - first);
        }
    }

    int count = 0;
    std::array<int, most_features> firsts;   // the column of each, for the first vertex
    std::array<int, most_features> spacings; // from one vertex to the next
};

template <int Dimensions, bool WithGradients, bool Moves>
void tabulate_gated(const GatedBasis& basis, const Simplex& cell, std::span<const Barycentric> points,
                    std::span<const MappedPoint> mapped, int degree, const galerkin::Tabulation& table) {
    constexpr std::size_t corners = Dimensions + 1;
    const FeatureColumns columns(Dimensions, degree);
    NetworkPass& pass = pass_through(basis.hidden(), WithGradients);
    const std::size_t jet_stride = points.size() * table.stride;
    const std::size_t pairs = corners * points.size();
    std::array<double*, Dimensions> inputs{};
    for (int c = 0; c < Dimensions; ++c) {
        inputs[c] = pass.input(c, 0);
    }
    for (std::size_t first = 0; first < pairs; first += block_points) {
        const std::size_t lanes = std::min(block_points, pairs - first);
        for (std::size_t lane = 0; lane < lanes; ++lane) {
            const int vertex = cell.vertices[(first + lane) % corners];
            const std::size_t point = (first + lane) / corners;
            Vector3 offset = Moves ? Vector3{} : step(mapped[point].position, -1, basis.mesh().vertices[vertex]);
            for (std::size_t i = 0; Moves && i < corners; ++i) {
                offset = step(offset, points[point][i], step(basis.home()[cell.vertices[i]], -1, basis.home()[vertex]));
            }
            for (int c = 0; c < Dimensions; ++c) {
                inputs[c][lane] = offset[c] * basis.inverse_radii()[vertex][c];
            }
        }
        pass.forward(false);
        const double* outputs = pass.output(0, 0);
        for (std::size_t lane = 0; lane < lanes; ++lane) {
            const std::size_t point = (first + lane) / corners;
            const int corner = static_cast<int>((first + lane) % corners);
            const double hat = points[point][corner];
            const Vector3 hat_gradient = mapped[point].gradients[corner];
            const Vector3 slope_factors = step({}, hat, basis.inverse_radii()[cell.vertices[corner]]);
            // Of each offset at home, times its slope's factor.
            std::array<Vector3, Dimensions> home_gradients{};
            for (std::size_t i = 1; Moves && WithGradients && i < corners; ++i) {
                const Vector3 edge = step(basis.home()[cell.vertices[i]], -1, basis.home()[cell.vertices[0]]);
                for (int c = 0; c < Dimensions; ++c) {
                    home_gradients[c] = step(home_gradients[c], slope_factors[c] * edge[c], mapped[point].gradients[i]);
                }
            }
            double* row = table.values + point * table.stride;
            const auto write = [&](int feature, double value, const auto& slope) {
                double* entry = row + columns.firsts[feature] + corner * columns.spacings[feature];
                *entry = hat * value;
                for (int c = 0; WithGradients && c < Dimensions; ++c) {
                    double gradient = value * hat_gradient[c] + (Moves ? 0 : slope_factors[c] * slope(c));
                    for (int along = 0; Moves && along < Dimensions; ++along) {
                        gradient += home_gradients[along][c] * slope(along);
                    }
                    entry[(c + 1) * jet_stride] = gradient;
                }
            };
            write(0, 1, [](int) { return 0; });
            for (int along = 0; along < Dimensions; ++along) {
                write(1 + along, inputs[along][lane], [along](int c) { return c == along ? 1 : 0; });
            }
            const double* jets = outputs + lane;
            for (int feature = corners; feature < columns.count;
                 ++feature, jets += (WithGradients ? corners : 1) * block_points) {
                write(feature, jets[0], [jets](int c) { return jets[(c + 1) * block_points]; });
            }
        }
    }
}

template <bool Moves>
constexpr std::array gated_tabulators{tabulate_gated<1, false, Moves>, tabulate_gated<1, true, Moves>,
                                      tabulate_gated<2, false, Moves>, tabulate_gated<2, true, Moves>,
                                      tabulate_gated<3, false, Moves>, tabulate_gated<3, true, Moves>};

} // namespace

int vertex_features(int dimensions, int degree) {
    int count = degree > 0 ? 1 : 0;
    for (int k = 1; k <= dimensions; ++k) {
        count = count * (degree - 1 + k) / k;
    }
    return count;
}

GatedBasis::GatedBasis(std::shared_ptr<const Mesh> mesh, Network hidden, std::vector<Vector3> home)
    : Basis(std::move(mesh)), m_hidden(std::move(hidden)), m_home(std::move(home)) {
    const std::vector<Vector3>& positions = m_home.empty() ? m_mesh->vertices : m_home;
    m_node_count = m_mesh->vertices.size();
    std::vector<double> radii(m_node_count);
    for (const Simplex& cell : m_mesh->cells) {
        const std::span<const int> vertices = std::span(cell.vertices).first(m_mesh->corner_count());
        m_cell_nodes.insert(m_cell_nodes.end(), vertices.begin(), vertices.end());
        for (std::size_t i = 0; i < vertices.size(); ++i) {
            for (const int other : vertices.first(i)) {
                const double length = stretched_distance(*m_mesh, positions[vertices[i]], positions[other]);
                radii[vertices[i]] = std::max(radii[vertices[i]], length);
                radii[other] = std::max(radii[other], length);
            }
        }
    }
    for (const double radius : radii) {
        m_inverse_radii.push_back(step({}, 1 / radius, m_mesh->stretch));
    }
}

int GatedBasis::functions_at(std::size_t /*slot*/, int degree) const {
    return vertex_features(m_mesh->dimensions, degree);
}

void GatedBasis::tabulate(std::size_t cell, std::span<const Barycentric> points, std::span<const MappedPoint> mapped,
                          int degree, const galerkin::Tabulation& table) const {
    const auto& versions = m_home.empty() ? gated_tabulators<false> : gated_tabulators<true>;
    versions[2 * (m_mesh->dimensions - 1) + (table.with_gradients ? 1 : 0)](*this, m_mesh->cells[cell], points, mapped,
                                                                            degree, table);
}

} // namespace pinnate
