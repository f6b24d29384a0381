#include "galerkin/batch.hpp"

#include "compute/dispatch.hpp"
#include "geometry/mesh/simplex_rule.hpp"

#include <algorithm>
#include <cmath>

namespace pinnate::galerkin {
namespace {

// Of the cell's height: enough to leave the sliver between a curved facet and its surface.
constexpr double inward_share = 1e-3;

const SimplexRule& rule_of(const Site& site, int dimensions, int rule_points) {
    return simplex_rule(site.facet == Site::single  ? 0
                        : site.facet == Site::whole ? dimensions
                                                    : dimensions - 1,
                        rule_points);
}

Barycentric in_cell(const Site& site, Barycentric point) {
    if (site.facet >= 0) {
        std::shift_right(point.begin() + site.facet, point.end(), 1);
        point[site.facet] = 0;
    }
    return site.facet == Site::single ? site.point : point;
}

} // namespace

std::vector<Site> points_of(const Site& site, int dimensions, int rule_points) {
    const SimplexRule& rule = rule_of(site, dimensions, rule_points);
    std::vector<Site> points(rule.points.size(), site);
    for (std::size_t i = 0; site.facet != Site::single && i < points.size(); ++i) {
        points[i].point = in_cell(site, rule.points[i]);
        points[i].weight = rule.shares[i];
    }
    return points;
}

void Batch::make_room(int dimensions, std::size_t count) {
    for (Columns* columns : {&points.coordinates, &points.normals, &inner}) {
        columns->resize(dimensions);
        std::ranges::for_each(*columns, [count](std::vector<double>& column) { column.resize(count); });
    }
    inverse_heights.resize(count);
    weights.clear();
    remembered.clear();
}

void Batch::load_points(const Mesh& mesh, std::span<const Site> sites) {
    m_sites = sites;
    m_jets = mesh.corner_count();
    make_room(mesh.dimensions, sites.size());
    m_mapped.clear();
    for (const Site& site : sites) {
        add_point(m_mapped.emplace_back(CellMap(mesh, site.cell).at(site.point)), site, site.weight);
    }
}

void Batch::add_point(const MappedPoint& mapped, const Site& site, double share) {
    const int dimensions = static_cast<int>(inner.size());
    Vector3 normal = site.normal;
    double inverse_height = 0;
    double weight = site.facet == Site::single ? site.weight : share * std::abs(mapped.volume);
    if (site.facet >= 0) {
        inverse_height = std::sqrt(dot(mapped.gradients[site.facet], mapped.gradients[site.facet]));
        normal = step({}, -1 / inverse_height, mapped.gradients[site.facet]);
        weight *= dimensions * inverse_height;
    }
    const std::size_t at = weights.size();
    for (int c = 0; c < dimensions; ++c) {
        points.coordinates[c][at] = mapped.position[c];
        points.normals[c][at] = normal[c];
        inner[c][at] = mapped.position[c] - (site.facet >= 0 ? inward_share / inverse_height * normal[c] : 0);
    }
    inverse_heights[at] = inverse_height;
    weights.push_back(weight);
}

void Batch::load(const Layout& layout, std::span<const Site> sites, int rule_points, bool with_gradients) {
    const Mesh& mesh = layout.mesh();
    m_layout = &layout;
    m_sites = sites;
    m_jets = with_gradients ? mesh.corner_count() : 1;
    m_starts.assign(1, 0);
    for (const Site& site : sites) {
        m_starts.push_back(m_starts.back() + rule_of(site, mesh.dimensions, rule_points).points.size());
    }
    make_room(mesh.dimensions, m_starts.back());
    const std::size_t stride = layout.stride();
    m_own.resize(stride);
    m_table.assign(m_starts.back() * m_jets * stride, 0);
    for (std::size_t index = 0; index < sites.size(); ++index) {
        const Site& site = sites[index];
        const SimplexRule& rule = rule_of(site, mesh.dimensions, rule_points);
        const CellMap map(mesh, site.cell);
        m_barycentric.clear();
        m_mapped.clear();
        for (std::size_t i = 0; i < rule.points.size(); ++i) {
            add_point(m_mapped.emplace_back(map.at(m_barycentric.emplace_back(in_cell(site, rule.points[i])))), site,
                      rule.shares[i]);
        }
        layout.basis().tabulate(site.cell, m_barycentric, m_mapped, layout.highest_degree(),
                                {&m_table[m_starts[index] * m_jets * stride], stride, with_gradients});
    }
}

void Batch::interpolate(std::span<const double> field_weights, Columns& variables, bool with_gradients) const {
    const Kernels& kernels = active_kernels();
    variables.resize(m_layout->fields() * m_jets);
    std::ranges::for_each(variables, [this](std::vector<double>& column) { column.resize(size()); });
    const std::size_t stride = m_layout->stride();
    for (std::size_t site = 0; site < m_sites.size(); ++site) {
        const std::size_t count = point_count(site);
        for (std::size_t field = 0; field < m_layout->fields(); ++field) {
            m_layout->gather(m_sites[site].cell, field, field_weights, m_own.data());
            for (std::size_t jet = 0; jet < (with_gradients ? m_jets : 1); ++jet) {
                kernels.table_dots(table(site) + jet * count * stride, stride, count, m_own.data(),
                                   &variables[field * m_jets + jet][m_starts[site]]);
            }
        }
    }
}

void Batch::add_tested(std::span<const double* const> rows, std::span<double> sums) const {
    const Kernels& kernels = active_kernels();
    for (std::size_t field = 0; field < m_layout->fields(); ++field) {
        const std::span<const double* const> own = rows.subspan(field * m_jets, m_jets);
        if (std::ranges::count(own, nullptr) == std::ssize(own)) {
            continue;
        }
        for (std::size_t site = 0; site < m_sites.size(); ++site) {
            const std::size_t count = point_count(site);
            m_values.resize(m_jets * count);
            for (std::size_t jet = 0; jet < m_jets; ++jet) {
                for (std::size_t i = 0, at = m_starts[site]; i < count; ++i, ++at) {
                    m_values[jet * count + i] = own[jet] == nullptr ? 0 : own[jet][at] * weights[at];
                }
            }
            kernels.table_sums(table(site), m_layout->stride(), m_values.size(), m_values.data(), m_own.data());
            const std::span<const int> nodes = m_layout->nodes_of(m_sites[site].cell);
            for (const double* value = m_own.data(); const auto [slot, offset] : m_layout->columns(field)) {
                sums[m_layout->firsts()[nodes[slot]] + offset] += *value++;
            }
        }
    }
}

} // namespace pinnate::galerkin
