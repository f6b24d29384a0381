#pragma once

#include "problem/shape.hpp"

#include <optional>
#include <string_view>

namespace pinnate {

inline constexpr std::size_t largest_part_file = std::size_t{64} << 20;
// Of a plane part's outline, and of its regions' together.
inline constexpr std::size_t most_part_edges = 10'000;

// A geometry file, and how to take it.
struct PartFile {
    std::string name; // whose ending, in any case, tells the format
    std::string_view bytes;
    bool in_metres = false;          // or else in the file's own numbers
    std::optional<double> unit;      // the metres in one of the file's numbers, if the user says
    std::vector<std::string> layers; // of a drawing: those to read, or all if there are none

    // The factor for the file's numbers, given the metres in the unit that it states. Throws InputError if one is
    // needed and nothing says which.
    [[nodiscard]] double scale(std::optional<double> stated_unit) const;
};

// What a geometry file holds, scaled. Names are as the file has them.
struct ImportedPart {
    int dimensions = 0;
    std::optional<double> stated_unit; // in metres
    Shape whole;
    std::vector<Shape> regions; // each with one name
    std::vector<NamedSide> sides;
    std::vector<std::string> notes;
};

// Throws InputError, with the place in the file if there is one. The last few files are remembered.
std::shared_ptr<const ImportedPart> import_part(const PartFile& file);

// In lower case, such as ".dxf".
std::string ending_of(const std::string& name);

} // namespace pinnate
