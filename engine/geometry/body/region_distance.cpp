#include "geometry/body/region_distance.hpp"

#include "expression/calculus.hpp"
#include "geometry/vectors.hpp"

namespace pinnate {
namespace {

// Of the solid's size. Within a short reach, most points find no facet to measure their distance to.
constexpr double distance_reach_share = 2e-3;
constexpr double least_reach_slacks = 20;
constexpr double over_facet_slacks = 1e-2;

} // namespace

RegionDistance::RegionDistance(const Shape& shape, double growth)
    : m_solid(shape.solid), m_volumes(shape.selected), m_margin(growth * m_solid->body->slack()),
      m_reach(std::max(distance_reach_share * longest_side(m_solid->bounds), least_reach_slacks * std::abs(m_margin))),
      m_hash(m_solid->fingerprint + (growth > 0 ? 1 : 0)) {
    for (const int volume : m_volumes) {
        m_hash = m_hash * 1'000'003 + volume + 2;
    }
}

double RegionDistance::at(const Vector3& point, const Derivative& by) const {
    const Body& body = *m_solid->body;
    const auto found = body.nearest(point, m_reach, [&](int side) { return body.bounds(side, m_volumes); });
    if (!found || by.size() > 1) {
        return by.empty() ? (body.holds(point, m_volumes) ? -m_reach : m_reach) : 0;
    }
    // An inner side's normal may point either way.
    const Body::Facet& facet = body.facets()[found->side];
    const Vector3 flat = area_vector(facet.corners);
    const Vector3& apex = body.mesh().vertices[body.mesh().cells[facet.cell].vertices[facet.opposite]];
    const bool leaves_cell =
        dot(flat, body.mesh().sides[found->side].normal) * dot(flat, arrow(apex, facet.corners[0])) > 0;
    const bool is_own = m_volumes.empty() || std::ranges::binary_search(m_volumes, body.volumes()[facet.cell]);
    const Vector3 outward = step({}, leaves_cell == is_own ? 1 : -1, found->normal);
    if (!by.empty()) {
        return outward[by.front()];
    }
    const Vector3 away = arrow(found->point, point);
    const double height = dot(away, outward);
    // Beside an edge, the normal does not tell the side.
    const bool is_over_facet = norm_of(step(away, -height, outward)) < over_facet_slacks * body.slack();
    return (is_over_facet ? height : (body.holds(point, m_volumes) ? -1 : 1) * norm_of(away)) -
           (facet.other_cell < 0 ? m_margin : 0);
}

std::array<double, 2> RegionDistance::range(const Vector3& centre, double radius) const {
    const double spread = radius + std::abs(m_margin);
    const double limit = m_reach + std::abs(m_margin);
    const double distance = m_solid->body->signed_distance(centre, m_volumes, spread + m_reach);
    return {std::clamp(distance - spread, -limit, m_reach - std::abs(m_margin)),
            std::clamp(distance + spread, std::abs(m_margin) - m_reach, limit)};
}

bool reads_regions(std::span<const Expr> formulas) {
    return std::ranges::any_of(find_all(formulas, Op::Lookup),
                               [](const Expr& read) { return read->table->function() != nullptr; });
}

std::vector<const RegionDistance*> regions_in(std::span<const Expr> formulas) {
    std::vector<const RegionDistance*> found;
    for (const Expr& read : find_all(formulas, Op::Lookup)) {
        if (const auto* region = dynamic_cast<const RegionDistance*>(read->table->function())) {
            found.push_back(region);
        }
    }
    return found;
}

} // namespace pinnate
