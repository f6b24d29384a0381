#pragma once

#include "problem/entry.hpp"
#include "problem/units/dimension_solver.hpp"
#include "problem/units/temperature_level.hpp"

#include <set>

namespace pinnate {

// What the check of dimensions knows of a formula.
struct Measure {
    std::optional<Powers> powers; // none for a bare zero, which fits any, and for what the reader will refuse
    TemperatureLevel level;
    // Its value in SI if it is constant, and otherwise one at some arbitrary point, so that s*a + (1 - s)*b is seen to
    // be a mean of a and b.
    double sample = 0;
    bool is_constant = false;
    bool holds_radius = false;
    std::optional<Unit> unit; // if all of it is written in one
    std::string inferred;     // if it is just a name whose dimension is inferred, such as a field
    std::string multiple_of;  // if it is a constant times a field that is an absolute temperature
};

// The dimensions and units of one problem file's names, which are held in plain spelling.
struct Dimensions {
    struct TableColumns {
        std::optional<Unit> values; // none where the file states no unit
        std::map<std::size_t, Unit> arguments;
    };

    DimensionSolver solver;
    std::map<std::string, Powers> inferred;
    std::map<std::string, std::string> wholes; // of each component, complex part and member of a family
    std::map<std::string, Measure> measures;   // of parameters and definitions
    std::map<std::string, Unit> stated;        // in [units]
    std::map<std::string, Unit> shown;         // of coordinates, fields, parameters, definitions and tables
    std::map<std::string, Unit> quantities;
    std::map<std::string, Measure> quantity_measures;
    // The formulas that end the coordinates' ranges, by name and by whether it is the high end.
    std::map<std::pair<std::string, bool>, std::string> written_ends;
    std::map<std::string, TableColumns> tables;
    std::map<std::string, Entry> ranges; // of parameters
    std::set<std::string> absolute;      // names that are set or compared to a temperature in Celsius
    std::set<std::string> zeroed;        // names that are set to a bare zero
    bool has_shape = false;
};

} // namespace pinnate
