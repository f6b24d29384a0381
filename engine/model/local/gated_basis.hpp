#pragma once

#include "galerkin/basis.hpp"
#include "model/network.hpp"

namespace pinnate {

// How many features a vertex has at a degree: as many as the polynomials of one degree less, since its hat adds one.
int vertex_features(int dimensions, int degree);

// The functions hat_v(x) feature_k((x - x_v)/radius_v) of each vertex v. The first features are 1 and the scaled
// offsets themselves, and the rest are the outputs of one network that all vertices share.
//
// A mesh that follows a family's shape keeps the features that it had at home: x and x_v are then where the point's
// barycentric coordinates would put them among the `home` vertices. So one set of weights serves every member.
class GatedBasis final : public galerkin::Basis {
public:
    static constexpr int highest_degree = 6;

    // The network has an input for each dimension. Its formulas for them are not used.
    GatedBasis(std::shared_ptr<const Mesh> mesh, Network hidden, std::vector<Vector3> home = {});

    [[nodiscard]] const Network& hidden() const { return m_hidden; }
    // By vertex; empty for a mesh that does not move.
    [[nodiscard]] const std::vector<Vector3>& home() const { return m_home; }
    // By vertex and coordinate: the mesh's stretch over the length of the vertex's longest edge.
    [[nodiscard]] const std::vector<Vector3>& inverse_radii() const { return m_inverse_radii; }

    [[nodiscard]] int functions_at(std::size_t slot, int degree) const override;
    void tabulate(std::size_t cell, std::span<const Barycentric> points, std::span<const MappedPoint> mapped,
                  int degree, const galerkin::Tabulation& table) const override;

private:
    Network m_hidden;
    std::vector<Vector3> m_home;
    std::vector<Vector3> m_inverse_radii;
};

} // namespace pinnate
