#pragma once

#include "galerkin/mesh_function.hpp"
#include "model/local/gated_basis.hpp"

namespace pinnate {

// A small network at each vertex v of a mesh, gated by the mesh's hat functions:
//
//     output_i(x) = sum over v and k of hat_v(x) weights_i[v][k] feature_k((x - x_v)/radius_v).
//
// They share their hidden layer. It is immutable, and copies are cheap.
class LocalNetworks {
public:
    // The function's basis must be a GatedBasis. The mesh's axes are the first coordinates other than `time_axis`.
    explicit LocalNetworks(std::shared_ptr<const galerkin::MeshFunction> function, std::optional<int> time_axis = {})
        : m_function(std::move(function)), m_time_axis(time_axis) {}
    // `weights` are by output, as weights_of() gives them.
    LocalNetworks(Mesh mesh, Network hidden, std::vector<int> degrees, const Columns& weights,
                  std::vector<Expr> curved_interfaces, std::optional<int> time_axis = {},
                  std::vector<Vector3> home = {});

    [[nodiscard]] const galerkin::MeshFunction& function() const { return *m_function; }
    [[nodiscard]] const GatedBasis& basis() const;
    [[nodiscard]] const Mesh& mesh() const { return m_function->space().mesh(); }
    [[nodiscard]] std::optional<int> time_axis() const { return m_time_axis; }
    // The coordinate that each of the mesh's axes is.
    [[nodiscard]] std::vector<int> axes() const;
    [[nodiscard]] std::size_t outputs() const { return m_function->space().fields(); }
    [[nodiscard]] std::size_t features(std::size_t output) const;
    // Vertex after vertex.
    [[nodiscard]] std::vector<double> weights_of(std::size_t output) const;
    // The points may have more coordinates than the mesh, such as time or a family's parameters, on which nothing
    // depends.
    [[nodiscard]] Columns jets(std::span<const Jet> wanted, const Points& points) const;
    // For the outputs at one point.
    [[nodiscard]] std::size_t multiply_accumulates() const;

    bool operator==(const LocalNetworks& other) const;

private:
    std::shared_ptr<const galerkin::MeshFunction> m_function;
    std::optional<int> m_time_axis;
};

// How a piece's formulas name an output of one of its sets of local networks.
struct LocalOutput {
    int set = 0;
    int output = 0;
};

Expr local_field(LocalOutput which);
// Nothing for any other part of a formula.
std::optional<LocalOutput> as_local_output(const Expr& part);

} // namespace pinnate
