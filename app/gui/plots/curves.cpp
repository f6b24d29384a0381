#include "plots/curves.hpp"

#include <algorithm>
#include <cmath>

namespace pinnate::gui {
namespace {

void collect(const std::vector<Curve>& curves, double (QPointF::*part)() const, std::vector<double>& values) {
    for (const Curve& curve : curves) {
        for (const QPointF& point : curve.points) {
            values.push_back((point.*part)());
        }
    }
}

std::vector<QPointF> thinned(const std::vector<QPointF>& line, int columns) {
    const auto column = [&](const QPointF& point) { return std::floor(point.x() * columns); };
    std::vector<QPointF> kept;
    for (auto begin = line.begin(); begin != line.end();) {
        const auto end =
            std::find_if(begin, line.end(), [&](const QPointF& point) { return column(point) != column(*begin); });
        const auto [lowest, highest] = std::ranges::minmax_element(begin, end, {}, &QPointF::y);
        kept.push_back(*std::min(lowest, highest));
        if (lowest != highest) {
            kept.push_back(*std::max(lowest, highest));
        }
        begin = end;
    }
    return kept;
}

} // namespace

void Curves::fit_across() {
    std::vector<double> values{0};
    collect(curves, &QPointF::x, values);
    across.fit(values);
    across.range.low = std::max(across.range.low, 0.0);
}

void Curves::fit_up(std::vector<double> also) {
    collect(curves, &QPointF::y, also);
    for (const Curve& curve : curves) {
        for (const auto& [low, high] : curve.spreads) {
            also.insert(also.end(), {low, high});
        }
    }
    up.fit(also);
    if (!up.logarithmic) {
        up = up.part({-0.04, 1.04});
    }
}

void Curves::add_level(LegendEntry key, double height) {
    curves.push_back({std::move(key), {{across.range.low, height}, {across.range.high, height}}});
}

std::vector<std::vector<QPointF>> visible_stretches(const std::vector<QPointF>& points, const Frame& frame,
                                                    int columns) {
    std::vector<std::vector<QPointF>> stretches;
    bool joined = false;
    for (std::size_t index = 1; index < points.size(); ++index) {
        const QLineF whole(frame.fraction_of(points[index - 1]), frame.fraction_of(points[index]));
        const std::optional<QLineF> part = inside_unit_square(whole);
        if (part) {
            if (!joined) {
                stretches.push_back({part->p1()});
            }
            stretches.back().push_back(part->p2());
        }
        joined = part && part->p2() == whole.p2();
    }
    for (std::vector<QPointF>& stretch : stretches) {
        stretch = thinned(stretch, columns);
    }
    return stretches;
}

} // namespace pinnate::gui
