#pragma once

#include <filesystem>
#include <random>
#include <string>

// An empty folder that lasts as long as this object.
class ScratchFolder {
public:
    ScratchFolder() { std::filesystem::create_directory(m_path); }
    ~ScratchFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(m_path, ignored);
    }
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;

    [[nodiscard]] const std::filesystem::path& path() const { return m_path; }
    std::filesystem::path operator/(const std::string& name) const { return m_path / name; }

private:
    std::filesystem::path m_path =
        std::filesystem::temp_directory_path() / ("pinnate-test-" + std::to_string(std::random_device()()));
};
