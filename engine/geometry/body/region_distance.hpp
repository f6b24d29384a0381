#pragma once

#include "expression/table.hpp"
#include "geometry/import/imported_solid.hpp"

namespace pinnate {

// The signed distance to some volumes of a file, which formulas read as a table. It levels off a little way from them.
class RegionDistance final : public SpatialFunction {
public:
    // With a `growth` of 1 the file's outer surface is surely inside, and with -1 surely outside.
    RegionDistance(const Shape& shape, double growth);

    [[nodiscard]] const ImportedSolid& solid() const { return *m_solid; }
    [[nodiscard]] const std::vector<int>& volumes() const { return m_volumes; }

    [[nodiscard]] double at(const Vector3& point, const Derivative& by) const override;
    [[nodiscard]] std::array<double, 2> range(const Vector3& centre, double radius) const override;
    [[nodiscard]] std::size_t hash() const override { return m_hash; }

private:
    std::shared_ptr<const ImportedSolid> m_solid;
    std::vector<int> m_volumes;
    double m_margin;
    double m_reach;
    std::size_t m_hash;
};

// Whether the formulas read the distance to any region, of a solid or in the plane.
bool reads_regions(std::span<const Expr> formulas);

// Those that the formulas read. They live as long as the formulas do.
std::vector<const RegionDistance*> regions_in(std::span<const Expr> formulas);

} // namespace pinnate
