#pragma once

#include "adapt/library_file.hpp"

namespace pinnate {

struct StrategyInfo {
    std::string name;
    std::string summary; // one line on what it does
    bool needs_library = false;
};

std::vector<StrategyInfo> list_strategies();

// Why `problem` is not a member of the library's family, or nothing if it is one.
std::optional<std::string> why_not_member(const Problem& problem, const LibraryEntry& library);

} // namespace pinnate
