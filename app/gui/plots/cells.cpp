#include "plots/cells.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace pinnate::gui {
namespace {

// `corners` run round a square of neighbouring cells.
void add_crossings(const Cells& cells, const std::array<std::size_t, 4>& corners, double level,
                   std::vector<QLineF>& segments) {
    std::array<QPointF, 4> crossings;
    std::size_t count = 0;
    for (std::size_t side = 0; side < 4; ++side) {
        const std::size_t from = corners[side];
        const std::size_t to = corners[(side + 1) % 4];
        if ((cells.values[from] < level) != (cells.values[to] < level)) {
            const double along = (level - cells.values[from]) / (cells.values[to] - cells.values[from]);
            crossings[count++] = QLineF(cells.centre(from), cells.centre(to)).pointAt(along);
        }
    }
    for (std::size_t first = 0; first < count; first += 2) {
        segments.emplace_back(crossings[first], crossings[first + 1]);
    }
}

} // namespace

QPointF Cells::centre(std::size_t index) const {
    const auto [row, column] = std::div(static_cast<int>(index), size.width());
    return {across.low + across.length() * (column + 0.5) / size.width(),
            up.low + up.length() * (row + 0.5) / size.height()};
}

std::vector<QPointF> Cells::centres() const {
    std::vector<QPointF> places(static_cast<std::size_t>(size.width()) * size.height());
    for (std::size_t index = 0; index < places.size(); ++index) {
        places[index] = centre(index);
    }
    return places;
}

QImage Cells::coloured(const ColourScale& colours) const {
    QImage image(size, QImage::Format_ARGB32_Premultiplied);
    auto value = values.begin();
    for (int row = size.height() - 1; row >= 0; --row) {
        auto* pixels = reinterpret_cast<QRgb*>(image.scanLine(row));
        for (int column = 0; column < size.width(); ++column) {
            pixels[column] = colours.colour(*value++);
        }
    }
    return image;
}

std::vector<QLineF> Cells::contours(std::span<const double> levels) const {
    std::vector<QLineF> segments;
    const std::size_t width = size.width();
    for (std::size_t index = 0; index + width + 1 < values.size(); ++index) {
        const std::array corners{index, index + 1, index + width + 1, index + width};
        const auto heights = {values[corners[0]], values[corners[1]], values[corners[2]], values[corners[3]]};
        if ((index + 1) % width == 0 || !std::ranges::all_of(heights, [](double v) { return std::isfinite(v); })) {
            continue;
        }
        const auto [lowest, highest] = std::minmax(heights);
        for (const double level : levels) {
            if (lowest < level && level <= highest) {
                add_crossings(*this, corners, level, segments);
            }
        }
    }
    return segments;
}

} // namespace pinnate::gui
