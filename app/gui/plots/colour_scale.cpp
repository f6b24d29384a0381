#include "plots/colour_scale.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace pinnate::gui {
namespace {

using Stops = std::array<QRgb, 17>;

// Van der Walt and Smith's viridis, which is in the public domain.
constexpr Stops sequential{0x440154, 0x48186a, 0x472d7b, 0x424086, 0x3b528b, 0x33638d, 0x2c728e, 0x26828e, 0x21918c,
                           0x1fa088, 0x28ae80, 0x3fbc73, 0x5ec962, 0x84d44b, 0xaddc30, 0xd8e219, 0xfde725};

// Oklab lightness falls in equal steps from the middle to either end.
constexpr Stops diverging{0x214495, 0x2759b0, 0x3270c6, 0x4387d8, 0x5c9fe5, 0x7bb6ed, 0xa0ccf1, 0xc8e0f3, 0xf3f3f3,
                          0xf2d6c8, 0xeeb8a1, 0xe79a7f, 0xdc7d63, 0xcc614d, 0xb8473d, 0xa03031, 0x861d29};

} // namespace

ColourScale::ColourScale(std::span<const double> values, bool about_zero) {
    m_axis.fit(values);
    // An end that falls just short of a round number is taken to it, so that the bar is labelled there.
    const Axis wider = m_axis.part({-0.01, 1.01});
    const double rounding = 1e-9 * wider.range.length();
    for (const Tick& tick : wider.ticks(7)) {
        const double value = wider.value_at(tick.fraction);
        m_axis.range.low = value < m_axis.range.low - rounding ? value : m_axis.range.low;
        m_axis.range.high = value > m_axis.range.high + rounding ? value : m_axis.range.high;
    }
    // A slight undershoot does not make a positive field a signed one.
    const auto [low, high] = m_axis.range;
    m_diverging = about_zero || std::min(-low, high) > 0.05 * (high - low);
    if (m_diverging) {
        m_axis.range = {-std::max(-low, high), std::max(-low, high)};
    }
}

QRgb ColourScale::colour(double value) const {
    if (!m_axis.can_show(value)) {
        return qRgba(0, 0, 0, 0);
    }
    const Stops& stops = m_diverging ? diverging : sequential;
    const double position = std::clamp(m_axis.fraction_of(value), 0.0, 1.0) * (stops.size() - 1);
    const std::size_t below = std::min(static_cast<std::size_t>(position), stops.size() - 2);
    const auto blend = [&](int (*channel)(QRgb)) {
        const int from = channel(stops[below]);
        return from + static_cast<int>((channel(stops[below + 1]) - from) * (position - below));
    };
    return qRgb(blend(qRed), blend(qGreen), blend(qBlue));
}

} // namespace pinnate::gui
