#pragma once

#include <filesystem>
#include <functional>

namespace pinnate::cli {

// Calls save(path). If that fails, says so on standard error and saves to the temporary folder instead, so that the
// work is not lost. Returns whether `path` itself was written.
bool save_or_rescue(const std::filesystem::path& path, const std::function<void(const std::filesystem::path&)>& save);

} // namespace pinnate::cli
