#pragma once

// Reading and writing files safely, and where Pinnate keeps its own.

#include <cstddef>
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

// The text of a table: a text file's own, or an .xlsx workbook's sheets, which parse_csv reads. Throws InputError.
std::string read_table_file(const std::filesystem::path& path, std::size_t limit);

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

// What Pinnate keeps unasked, or in places of its own choosing, is for the user alone to read.

// Makes the folder and any that it lies in with mode 0700, or closes it to others if it is there. Throws InputError.
void make_private_folder(const std::filesystem::path& folder);

// A new, empty file of mode 0600, which write_file keeps. Its name is `like`, with random letters before the ending.
std::filesystem::path make_private_file(const std::filesystem::path& like);

// UTF-8 text without the spaces around it, including the invisible ones that come along when text is pasted.
std::string_view trimmed(std::string_view text);

bool equal_but_for_case(std::string_view a, std::string_view b);

// What a file calls one value of an enumeration. Files hold these names, so the enumeration is free to change.
template <typename Enum>
struct StoredName {
    Enum value;
    const char* name;
};

} // namespace pinnate
