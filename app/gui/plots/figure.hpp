#pragma once

#include "plots/chart.hpp"
#include "plots/heat_map.hpp"
#include "plots/radar.hpp"

#include <variant>

namespace pinnate::gui {

// A plot as plain data, which any thread may make.
struct Figure {
    QString name; // for files, such as "loss"
    std::variant<Curves, HeatMap, HeatMaps, Radar> plot;
};

// The one drawing routine, for the screen and for files.
class FigurePainter {
public:
    // Gives where the axes were drawn, if there are any.
    std::optional<Frame> draw(QPainter& painter, QSizeF size, const Figure& figure, const Zoom& zoom);

private:
    std::optional<Chart> m_chart;
};

enum class PictureFormat { Png, Svg, Pdf };

// "png", "svg" and "pdf", in the order of the formats.
QStringList picture_endings();

struct PictureOptions {
    static constexpr int shortest_side = 200;
    static constexpr int longest_side = 4000;

    PictureFormat format = PictureFormat::Png;
    QSize size{800, 500}; // in the screen's logical pixels, so that type keeps its size
    int density = 2;      // of a bitmap: its pixels to each of those

    // Throws InputError for a side that is too short or too long.
    void validate() const;
    [[nodiscard]] QString ending() const { return '.' + picture_endings().at(static_cast<int>(format)); }
};

// These draw on white paper, whatever the theme.
QImage to_image(const Figure& figure, const PictureOptions& options, const Zoom& zoom = {});
std::string encode_figure(const Figure& figure, const PictureOptions& options, const Zoom& zoom = {});

} // namespace pinnate::gui
