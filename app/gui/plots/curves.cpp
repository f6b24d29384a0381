#include "plots/curves.hpp"

#include <algorithm>
#include <cmath>

namespace pinnate::gui {
namespace {

std::vector<double> collect(const std::vector<Curve>& curves, double (QPointF::*part)() const) {
    std::vector<double> values;
    for (const Curve& curve : curves) {
        for (const QPointF& point : curve.points) {
            values.push_back((point.*part)());
        }
    }
    return values;
}

} // namespace

void Curves::fit_across() {
    std::vector<double> values = collect(curves, &QPointF::x);
    values.push_back(0);
    across.fit(values);
    across.range.low = std::max(across.range.low, 0.0);
}

void Curves::fit_up() {
    up.fit(collect(curves, &QPointF::y));
    if (!up.logarithmic) {
        up.range = {up.value_at(-0.04), up.value_at(1.04)};
    }
}

std::vector<QPointF> thinned_fractions(const std::vector<QPointF>& points, const Axis& across, const Axis& up,
                                       int columns) {
    std::vector<QPointF> shown;
    for (const QPointF& point : points) {
        if (across.can_show(point.x()) && up.can_show(point.y())) {
            shown.emplace_back(across.fraction_of(point.x()), up.fraction_of(point.y()));
        }
    }
    const auto column = [&](const QPointF& point) { return std::floor(point.x() * columns); };
    std::vector<QPointF> kept;
    for (auto begin = shown.begin(); begin != shown.end();) {
        const auto end =
            std::find_if(begin, shown.end(), [&](const QPointF& point) { return column(point) != column(*begin); });
        const auto [lowest, highest] = std::ranges::minmax_element(begin, end, {}, &QPointF::y);
        kept.push_back(*std::min(lowest, highest));
        if (lowest != highest) {
            kept.push_back(*std::max(lowest, highest));
        }
        begin = end;
    }
    return kept;
}

} // namespace pinnate::gui
