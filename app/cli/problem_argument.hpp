#pragma once

#include "problem/problem.hpp"

namespace pinnate::cli {

struct ProblemArgument {
    std::string name_or_file;
    std::vector<std::string> settings; // each NAME=VALUE; a parameter in a value reflects the settings before it
};

Problem open_problem(const ProblemArgument& argument);

} // namespace pinnate::cli
