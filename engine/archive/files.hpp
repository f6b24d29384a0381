#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace pinnate {

// A file's bytes. Throws InputError when it cannot be read or is longer than `limit`.
std::string read_file(const std::filesystem::path& path, std::size_t limit);

// UTF-8 from UTF-8 or UTF-16, with or without a byte-order mark.
std::string decode_text(std::string_view bytes);

// Writes beside `path`, flushes, then renames: any failure leaves the old file whole.
void write_file(const std::filesystem::path& path, std::string_view bytes);

} // namespace pinnate
