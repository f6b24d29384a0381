#include "geometry/csg/contour_distance.hpp"

#include "expression/calculus.hpp"

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

// Of the contour's size. Within a short reach, most points find no edge to measure their distance to.
constexpr double contour_reach_share = 0.01;

} // namespace

ContourDistance::ContourDistance(const std::vector<double>& sizes)
    : m_contour(segments_of(sizes)), m_reach(contour_reach_share * diagonal_of(m_contour.bounds())),
      m_hash(sizes.size()) {
    for (const double size : sizes) {
        m_hash = m_hash * 1'000'003 + std::hash<double>()(size);
    }
}

double ContourDistance::at(const Vector3& point, const Derivative& by) const {
    if (!holds(m_contour.bounds(), {point[0], point[1], 0}, {m_reach, m_reach, 0})) {
        return by.empty() ? m_reach : 0;
    }
    const std::optional<Contour::Nearest> nearest = by.size() > 1 ? std::nullopt : m_contour.nearest(point, m_reach);
    if (!by.empty()) {
        return nearest ? nearest->outward[by.front()] : 0;
    }
    return (m_contour.holds(point) ? -1 : 1) * (nearest ? nearest->distance : m_reach);
}

std::array<double, 2> ContourDistance::range(const Vector3& centre, double radius) const {
    const std::optional<Contour::Nearest> nearest = m_contour.nearest(centre, radius + m_reach);
    const double distance = (m_contour.holds(centre) ? -1 : 1) * (nearest ? nearest->distance : radius + m_reach);
    return {std::clamp(distance - radius, -m_reach, m_reach), std::clamp(distance + radius, -m_reach, m_reach)};
}

const ContourDistance* contour_in(const Expr& formula) {
    for (const Expr& read : find_all({&formula, 1}, Op::Lookup)) {
        if (const auto* found = dynamic_cast<const ContourDistance*>(read->table->function())) {
            return found;
        }
    }
    return nullptr;
}

} // namespace pinnate
