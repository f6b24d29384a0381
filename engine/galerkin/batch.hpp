#pragma once

#include "compute/aligned.hpp"
#include "galerkin/mesh_function.hpp"

namespace pinnate::galerkin {

// Where a term is integrated: over a cell, over one of its facets, or at one weighted point of it.
struct Site {
    static constexpr int whole = -1;
    static constexpr int single = -2;

    std::size_t cell = 0;
    int facet = whole; // or the vertex that it lies opposite
    Barycentric point{};
    Vector3 normal{};
    double weight = 1;

    bool operator==(const Site&) const = default;
};

// The points of its rule, each as Batch::load_points() takes it.
std::vector<Site> points_of(const Site& site, int dimensions, int rule_points);

// The points of some sites, with the basis tabulated there. One thread reuses it for one set of sites after another.
//
// Its variables are, field by field, the value and then the gradient; and after those any numbers that are solved for.
class Batch {
public:
    // Cells and facets get `rule_points` along each of their dimensions.
    void load(const Layout& layout, std::span<const Site> sites, int rule_points, bool with_gradients = true);
    // With no basis, and just one point of each site: its `point`, whose share of a cell or facet is its `weight`.
    void load_points(const Mesh& mesh, std::span<const Site> sites);

    [[nodiscard]] std::size_t size() const { return weights.size(); }
    [[nodiscard]] std::size_t jets() const { return m_jets; }
    [[nodiscard]] std::span<const Site> sites() const { return m_sites; }
    [[nodiscard]] std::size_t first_point(std::size_t site) const { return m_starts[site]; }
    [[nodiscard]] std::size_t point_count(std::size_t site) const { return m_starts[site + 1] - m_starts[site]; }
    // After load_points(), by point.
    [[nodiscard]] std::span<const MappedPoint> mapped() const { return m_mapped; }
    [[nodiscard]] const double* table(std::size_t site) const {
        return &m_table[m_starts[site] * m_jets * m_layout->stride()];
    }

    // A column for each variable of the fields with these weights. Without gradients, those columns hold anything.
    void interpolate(std::span<const double> field_weights, Columns& variables, bool with_gradients = true) const;
    // Adds to `sums`, by weight, the integrals of each row times the variable of that function. Rows may be null.
    void add_tested(std::span<const double* const> rows, std::span<double> sums) const;

    Points points;                       // with normals
    Columns inner;                       // their coordinates, moved a little off any facet into the cell
    std::vector<double> weights;         // of the rule
    std::vector<double> inverse_heights; // of the cell over its facet
    // What an integrand has computed from the points alone, under its address. load() forgets it.
    mutable std::vector<std::pair<const void*, Columns>> remembered;

private:
    void make_room(int dimensions, std::size_t count);
    void add_point(const MappedPoint& mapped, const Site& site, double share);

    const Layout* m_layout = nullptr;
    std::span<const Site> m_sites;
    std::size_t m_jets = 1;
    std::vector<std::size_t> m_starts;
    AlignedDoubles m_table;
    std::vector<Barycentric> m_barycentric;
    std::vector<MappedPoint> m_mapped;
    mutable AlignedDoubles m_own;
    mutable std::vector<double> m_values;
};

} // namespace pinnate::galerkin
