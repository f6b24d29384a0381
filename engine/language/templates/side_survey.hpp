#pragma once

#include <pinnate/problem.hpp>

namespace pinnate {

// What a template may need to know of a side.
struct SideSurvey {
    // If the side is flat and faces along a coordinate: that one, the others, and a word such as "left".
    std::string across;
    std::vector<std::string> along;
    std::string word;
    // If it is also a whole segment or rectangle: a parabola that vanishes at its edges, and has a mean of 1.
    std::string profile;
};

// `place` is as a condition writes it. Throws InputError unless it holds a part of the boundary.
SideSurvey survey_side(ProblemSource source, const std::optional<std::filesystem::path>& folder,
                       const std::string& place);

} // namespace pinnate
