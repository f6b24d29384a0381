#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace pinnate {

// A file's bytes. Throws InputError when it cannot be read or is longer than `limit`.
std::string read_file(const std::filesystem::path& path, std::size_t limit);

// UTF-8 from UTF-8 or UTF-16, with or without a byte-order mark.
std::string decode_text(std::string_view bytes);

// Writes beside `path`, flushes, then renames: any failure leaves the old file whole. A link is written through.
void write_file(const std::filesystem::path& path, std::string_view bytes);

// Throws InputError unless write_file could begin now, so that long work need not end in that discovery.
void require_writable(const std::filesystem::path& path);

// Whether writing to `path` would replace anything.
bool has_contents(const std::filesystem::path& path);

// Calls `update` while no other process does so for `path`, so that reading, changing and writing it loses nothing.
void update_exclusively(const std::filesystem::path& path, const std::function<void()>& update);

// The files in `folder` with an ending such as ".toml", by name. None if there is no such folder.
std::vector<std::filesystem::path> list_files(const std::filesystem::path& folder, std::string_view ending);

// Where shipped files are, found from the running program: it holds "problems" and "libraries".
std::filesystem::path resource_folder();

// Where the user's own files are kept, which need not exist yet.
std::filesystem::path user_folder();

} // namespace pinnate
