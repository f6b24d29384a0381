#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace pinnate {

struct GalleryEntry {
    std::string name; // the file's, without its ending
    std::string title;
    std::filesystem::path path;
};

// The built-in problems, by name.
std::vector<GalleryEntry> gallery();

// A file, or else the built-in problem of that name. Throws InputError if there is neither.
std::filesystem::path find_problem(const std::string& name_or_file);

} // namespace pinnate
