#include "plots/mesh_layer.hpp"

#include <QObject>

#include <algorithm>
#include <cmath>

namespace pinnate::gui {
namespace {

// The view is divided this finely each way, which is about a pixel.
constexpr int mesh_grains = 1000;

int grain_of(double fraction) {
    return std::clamp(static_cast<int>(fraction * mesh_grains), 0, mesh_grains - 1);
}

} // namespace

QString describe_mesh(const Model& model) {
    const std::size_t cells = cell_count(model);
    return cells == 0 ? QString() : (cells == 1 ? QObject::tr("%1 cell") : QObject::tr("%1 cells")).arg(cells);
}

std::vector<QLineF> mesh_segments(const Sampler& sampler, const Zoom& zoom) {
    const Slice& slice = sampler.slice();
    const Frame frame{.across = sampler.axis(slice.across).part(zoom.across),
                      .up = sampler.axis(*slice.up).part(zoom.up)};
    std::vector<bool> inked(std::size_t{mesh_grains} * mesh_grains);
    std::vector<QLineF> segments;
    for (MeshLine& line : mesh_lines(*sampler.scene().model, slice.across, *slice.up, sampler.origin())) {
        for (std::array<double, 2>& corner : line) {
            corner = {sampler.unit(slice.across).from_si(corner[0]), sampler.unit(*slice.up).from_si(corner[1])};
        }
        for (std::size_t index = 1; index < line.size(); ++index) {
            const QLineF segment(line[index - 1][0], line[index - 1][1], line[index][0], line[index][1]);
            const std::optional<QLineF> part =
                inside_unit_square({frame.fraction_of(segment.p1()), frame.fraction_of(segment.p2())});
            if (!part) {
                continue;
            }
            if (std::max(std::abs(part->dx()), std::abs(part->dy())) * mesh_grains < 1) {
                const int grain = grain_of(part->y1()) * mesh_grains + grain_of(part->x1());
                if (inked[grain]) {
                    continue;
                }
                inked[grain] = true;
            }
            segments.push_back(segment);
        }
    }
    return segments;
}

std::vector<double> mesh_marks(const Sampler& sampler, const Zoom& zoom) {
    const Axis shown = sampler.axis(sampler.slice().across).part(zoom.across);
    std::vector<double> marks =
        sampler.unit(sampler.slice().across)
            .from_si(mesh_crossings(*sampler.scene().model, sampler.slice().across, sampler.origin()));
    const auto grain = [&](double mark) { return std::floor(shown.fraction_of(mark) * mesh_grains); };
    marks.erase(std::ranges::unique(marks, {}, grain).begin(), marks.end());
    return marks;
}

} // namespace pinnate::gui
