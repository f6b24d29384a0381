#include "rescue.hpp"

#include <fmt/core.h>

#include <random>

namespace pinnate::cli {

namespace fs = std::filesystem;

bool save_or_rescue(const fs::path& path, const std::function<void(const fs::path&)>& save) {
    try {
        save(path);
        return true;
    } catch (const std::exception& error) {
        fmt::print(stderr, "{}\n", error.what());
    }
    try {
        const fs::path spare = fs::temp_directory_path() /
                               fmt::format("rescued-{:08x}{}", std::random_device()(), path.extension().string());
        save(spare);
        fmt::print(stderr, "The result is saved in {} instead.\n", spare.string());
    } catch (const std::exception& error) {
        fmt::print(stderr, "Saving in the temporary folder failed too. {}\n", error.what());
    }
    return false;
}

} // namespace pinnate::cli
