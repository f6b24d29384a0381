#pragma once

#include "analysis/sizes.hpp"
#include "expression/calculus.hpp"
#include "problem/vocabulary.hpp"

#include <algorithm>

// Small questions that several steps of reading ask.
namespace pinnate {

inline bool is_fixed_by(const Place& place, int coordinate) {
    return std::ranges::count(place.fixed, coordinate, &Place::Fixed::coordinate) > 0;
}

// Not so for a point, an edge or a moment in time.
inline bool may_hold_boundary(const Problem& problem, const Place& place) {
    return place.fixed.empty() || (place.fixed.size() == 1 && place.fixed[0].coordinate != problem.time);
}

inline bool holds_unknown_number(const Problem& problem, const Expr& formula) {
    return holds_unknown(problem, {&formula, 1});
}

// A coordinate that is named like a radius, in a file that declares no system.
inline std::optional<std::string> doubtful_radius(const Problem& problem, const Vocabulary& vocabulary) {
    for (const char* name : {"r", "R", "rho", "radius"}) {
        const std::optional<int> index = vocabulary.index_of(name, Symbol::Kind::Coordinate);
        if (index && index != problem.time && !vocabulary.declares_system) {
            return problem.coordinates[*index].name;
        }
    }
    return {};
}

inline std::string ask_for_system(const std::string& radius, const std::string& subject) {
    return "With a coordinate '" + radius + "', " + subject +
           R"( is ambiguous. In [domain], write system = "cylindrical", "spherical" or "cartesian".)";
}

} // namespace pinnate
