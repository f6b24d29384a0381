#pragma once

#include "language/reading/draft.hpp"

namespace pinnate {

// A column that observes one formula at one place, as in TC1 = "T at x = 0.02".
struct Sensor {
    std::string header;
    std::string formula;
    std::vector<Place::Fixed> fixed; // columns give the other coordinates
    Location location;
};

// Those that `sensors` in [data] names, and then the columns whose headers give a place, as "T (x = 0.02)" does.
std::vector<Sensor> read_sensors(Draft& draft, const Entry& data, const CsvTable& table);

} // namespace pinnate
