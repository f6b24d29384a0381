#include "adapt/library_file.hpp"

#include "archive/files.hpp"
#include "base/suggestion.hpp"
#include "model/model_file.hpp"
#include "model/source_file.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace pinnate {
namespace {

namespace fs = std::filesystem;

constexpr Format library_format{.name = "library", .version = 1};
constexpr const char* index_entry = "library.json";
constexpr const char* ending = ".pinnlib";

std::string anchor_folder(std::size_t index) {
    return fmt::format("anchors/{}", index);
}

std::vector<JsonView> anchor_records(const JsonView& index) {
    std::vector<JsonView> records = index["anchors"].items();
    if (records.empty()) {
        throw InputError("It has no anchors.");
    }
    return records;
}

std::vector<fs::path> installed_files() {
    std::vector<fs::path> files = list_files(user_folder() / "libraries", ending);
    std::ranges::stable_sort(files, std::greater(), [](const fs::path& file) {
        std::error_code ignored;
        return fs::last_write_time(file, ignored);
    });
    std::ranges::copy(list_files(resource_folder() / "libraries", ending), std::back_inserter(files));
    return files;
}

} // namespace

void save_library(const Library& library, const fs::path& path) {
    if (library.anchors.empty()) {
        throw std::runtime_error("No anchor was finished, so there is no library to save.");
    }
    ArchiveWriter archive(library_format);
    Json index{{"family", write_source(archive, library.family)},
               {"tolerance", json_number(library.tolerance)},
               {"pretrain_seconds", json_number(library.pretrain_seconds)},
               {"seed", library.seed}};
    for (const Anchor& anchor : library.anchors) {
        write_model(archive, anchor_folder(index["anchors"].size()), anchor.model);
        index["anchors"].push_back({{"loss", json_number(anchor.loss)}, {"error", json_number(anchor.error)}});
    }
    archive.add(index_entry, json_text(index));
    archive.save(path);
}

Library load_library(const fs::path& path) {
    Library library{.name = path.stem().string()};
    ArchiveReader::open(path, library_format, [&](ArchiveReader& archive) {
        const JsonView index(archive.read(index_entry));
        library.family = read_source(archive, index["family"]);
        library.tolerance = index["tolerance"].number();
        library.pretrain_seconds = index["pretrain_seconds"].number();
        library.seed = index["seed"].count();
        ModelMatcher matcher;
        for (const JsonView& record : anchor_records(index)) {
            library.anchors.push_back({.model = read_model(archive, anchor_folder(library.anchors.size())),
                                       .loss = record["loss"].number(),
                                       .error = record.optional_number("error")});
            matcher.require_match(library.anchors.back().model, library.family);
        }
    });
    return library;
}

LibraryEntry read_library_entry(const fs::path& path) {
    LibraryEntry entry{.name = path.stem().string(), .path = path};
    ArchiveReader::open(path, library_format, [&](ArchiveReader& archive) {
        const JsonView index(archive.read(index_entry));
        entry.family = read_source(archive, index["family"]);
        entry.anchors = anchor_records(index).size();
    });
    return entry;
}

fs::path user_library_path(const std::string& name) {
    const fs::path folder = user_folder() / "libraries";
    std::error_code error;
    if (fs::create_directories(folder, error); error) {
        throw InputError(fmt::format("Cannot make this folder: {}.", error.message()), {folder.string()});
    }
    return folder / (name + ending);
}

std::vector<LibraryEntry> installed_libraries() {
    std::vector<LibraryEntry> entries;
    for (const fs::path& file : installed_files()) {
        try {
            entries.push_back(read_library_entry(file));
        } catch (const InputError&) {
            continue; // asking for it by name gives the reason
        }
    }
    return entries;
}

LibraryEntry find_library(const std::string& name_or_file) {
    if (std::error_code ignored; fs::is_regular_file(name_or_file, ignored)) {
        return read_library_entry(name_or_file);
    }
    std::vector<std::string> names;
    for (const fs::path& file : installed_files()) {
        if (names.emplace_back(file.stem().string()) == name_or_file) {
            return read_library_entry(file);
        }
    }
    throw InputError(fmt::format("'{}' is neither a file nor an installed library.{}", name_or_file,
                                 did_you_mean(name_or_file, names)));
}

} // namespace pinnate
