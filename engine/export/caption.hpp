#pragma once

#include <pinnate/data.hpp>
#include <pinnate/units.hpp>

#include <map>
#include <optional>
#include <string>

namespace pinnate {

// What an exported model says about itself. All of it may be the user's own text.
struct Caption {
    std::string title;
    std::vector<std::string> inputs; // the coordinates, then any parameters of a family
    Box ranges;                      // of the inputs
    std::vector<std::string> fields;
    std::vector<std::string> parameters; // all of the problem's
    std::vector<double> values;          // of those, in the run
    std::vector<std::string> varying;    // the parameters that change with the inputs; none but in a family
    // The run's. They hold at its values alone.
    std::string verdict;
    double tolerance = 0;
    std::optional<double> error;
    // The model takes its inputs as it holds them, and `ranges` are so too. A file's user gives them in these units.
    std::vector<Unit> input_units;
    UnitNames units; // of inputs, fields and parameters
    // For a shape that has no formula: further than this outside their mesh, local networks give NaN.
    std::optional<double> mesh_margin;

    [[nodiscard]] Interval shown_range(std::size_t input) const;
    [[nodiscard]] bool converts_inputs() const;
};

// The metadata of docs/formats.md. A family is never called verified, and has no error.
std::map<std::string, std::string> metadata_of(const Caption& caption);

} // namespace pinnate
