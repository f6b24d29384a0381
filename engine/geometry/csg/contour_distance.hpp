#pragma once

#include "expression/table.hpp"
#include "geometry/csg/contour.hpp"

namespace pinnate {

// The signed distance to a contour, which formulas read as a table. It levels off a little way from the outline. As
// half-planes, a contour of many edges would cut the whole domain along each.
class ContourDistance final : public SpatialFunction {
public:
    explicit ContourDistance(const std::vector<double>& sizes);

    [[nodiscard]] const Contour& contour() const { return m_contour; }

    [[nodiscard]] double at(const Vector3& point, const Derivative& by) const override;
    [[nodiscard]] std::array<double, 2> range(const Vector3& centre, double radius) const override;
    [[nodiscard]] std::size_t hash() const override { return m_hash; }

private:
    Contour m_contour;
    double m_reach;
    std::size_t m_hash;
};

// Null unless the formula reads one. It lives as long as the formula does.
const ContourDistance* contour_in(const Expr& formula);

} // namespace pinnate
