#pragma once

#include "export/grid.hpp"

#include <pinnate/data.hpp>

#include <string>

// In these files, numbers read back exactly.
namespace pinnate {

// A vector or a tensor, as the names of the columns that hold its 3 or 9 components. An empty name stands for 0.
struct ColumnGroup {
    std::string name;
    std::vector<std::string> columns;
};

// VTK's unstructured grid, with every column and group as point data. `axes` are the columns, three at most, that place
// a point.
std::string to_vtu(const FieldTable& table, std::span<const std::size_t> axes, std::span<const Cells> cells,
                   std::span<const ColumnGroup> groups = {});

// ParaView's list of a file for each time.
std::string to_pvd(std::span<const double> times, std::span<const std::string> files);

} // namespace pinnate
