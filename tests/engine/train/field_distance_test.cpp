#include "train/field_distance.hpp"

#include "support/catch.hpp"

#include <cmath>
#include <limits>
#include <vector>

using namespace pinnate;

TEST_CASE("Fields that are not numbers are infinitely far from any others") {
    const std::vector<FieldScale> scales(1);
    const Columns whole{{-1.0, 1.0}};
    const Columns doubled{{-2.0, 2.0}};
    const Columns broken{{-1.0, std::numeric_limits<double>::quiet_NaN()}};
    CHECK(field_distance(doubled, whole, scales) == 1);
    CHECK(std::isinf(field_distance(broken, whole, scales)));
    CHECK(std::isinf(field_distance(whole, broken, scales)));
}
