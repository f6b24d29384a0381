#pragma once

#include "study/run.hpp"

#include <filesystem>

namespace pinnate {

// The problem that a run solved, with its unknown numbers at the values found.
Problem solved_problem(const Run& run);

// CSV with a row for each row of the file of points: the coordinates, the fields, then the formulas in `also`. Numbers
// read back exactly. Throws InputError, naming the line, for a point that is incomplete or outside the domain.
std::string evaluate_to_csv(const Run& run, const std::filesystem::path& points_file,
                            const std::vector<std::string>& also = {});

} // namespace pinnate
