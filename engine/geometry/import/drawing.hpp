#pragma once

#include "geometry/import/plane_paths.hpp"

namespace pinnate {

// One entity of a drawing, where its blocks put it.
struct DrawnCurve {
    std::vector<SegmentPath> stretches;           // end to end
    bool is_fitted = false;                       // each stretch is then one smooth curve, followed by arcs
    std::optional<std::array<double, 4>> ellipse; // its exact sizes, if it is a whole one along the axes
    std::string layer;
    int line = 0;
};

// The region that the curves enclose, with each layer as a side, and as a region if it has loops of its own. Throws
// InputError unless they form loops that do not cross.
ImportedPart part_of_drawing(std::vector<DrawnCurve> curves, const PartFile& file, std::optional<double> stated_unit);

} // namespace pinnate
