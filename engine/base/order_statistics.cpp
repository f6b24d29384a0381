#include <pinnate/data.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

// The sample quantile by linear interpolation: for n sorted values counted from 0, the value at the place share (n -
// 1).
namespace pinnate {

double quantile_of(std::vector<double> values, double share) {
    std::erase_if(values, [](double value) { return std::isnan(value); });
    if (values.empty()) {
        return std::numeric_limits<double>::quiet_NaN();
    }
    std::ranges::sort(values);
    const double place = share * static_cast<double>(values.size() - 1);
    const double below = values[static_cast<std::size_t>(std::floor(place))];
    const double above = values[static_cast<std::size_t>(std::ceil(place))];
    if (std::isinf(below) || std::isinf(above)) {
        return std::isinf(below) ? below : above;
    }
    return std::lerp(below, above, place - std::floor(place));
}

} // namespace pinnate
