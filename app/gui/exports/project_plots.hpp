#pragma once

#include "plots/figure.hpp"

#include <filesystem>

namespace pinnate::gui {

class Document;

// Writes each plot of each run, sweep and study, and gives the files. Throws InputError if there is none.
std::vector<std::filesystem::path> export_all_plots(const Document& document, const std::filesystem::path& folder,
                                                    const PictureOptions& options);

} // namespace pinnate::gui
