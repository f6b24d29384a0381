#include "library/library_file.hpp"

#include "base/suggestion.hpp"
#include "library/reduced/reduced_file.hpp"
#include "model/model_file.hpp"
#include "model/source_file.hpp"

#include <pinnate/files.hpp>
#include <pinnate/library.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <deque>
#include <mutex>

namespace pinnate {
namespace {

namespace fs = std::filesystem;

constexpr Format library_format{.name = "library", .version = 3, .oldest = 2};
constexpr const char* index_entry = "library.json";
constexpr const char* ending = ".pinnlib";

std::string anchor_folder(std::size_t index) {
    return fmt::format("anchors/{}", index);
}

std::string part_folder(std::size_t index) {
    return fmt::format("parts/{}", index);
}

std::string reduced_folder(std::size_t index) {
    return fmt::format("reduced/{}", index);
}

// For each reduced basis, how many it has.
std::vector<JsonView> mode_counts(const JsonView& index) {
    const std::optional<JsonView> counts = index.find("reduced");
    return counts ? counts->items() : std::vector<JsonView>();
}

Trial read_trial(const JsonView& record, double tolerance) {
    const std::optional<double> error = record.optional_number("error");
    const std::optional<JsonView> verified = record.find("verified");
    return {record["parameters"].numbers(),
            error,
            record["seconds"].number(),
            record["strategy"].text(),
            record.optional_number("estimate"),
            verified ? verified->flag() : error && *error <= tolerance,
            record.optional_number("scratch_seconds"),
            record.optional_number("classical_seconds")};
}

void require_contents(const JsonView& index) {
    if (index["anchors"].items().empty() && index["parts"].items().empty() && mode_counts(index).empty()) {
        throw InputError("It has no stored solutions and no pre-trained parts.");
    }
}

Json write_part(ArchiveWriter& archive, const std::string& folder, const std::string& name, const LibraryPart& part) {
    for (std::size_t index = 0; index < part.models.size(); ++index) {
        write_model(archive, fmt::format("{}/models/{}", folder, index), part.models[index]);
    }
    archive.add(folder + "/tensors.safetensors", encode_safetensors(part.tensors));
    return {{"strategy", name}, {"models", part.models.size()}, {"seconds", json_number(part.seconds)}};
}

LibraryPart read_part(ArchiveReader& archive, const std::string& folder, const JsonView& record) {
    LibraryPart part{.tensors = decode_safetensors(archive.read(folder + "/tensors.safetensors")),
                     .seconds = record["seconds"].number()};
    for (std::size_t index = 0; index < record["models"].count(); ++index) {
        part.models.push_back(read_model(archive, fmt::format("{}/models/{}", folder, index)));
    }
    return part;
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

void write_library(ArchiveWriter& archive, const std::string& prefix, const Library& library) {
    Json index{{"family", write_source(archive, library.family)},
               {"tolerance", json_number(library.tolerance)},
               {"pretrain_seconds", json_number(library.pretrain_seconds)},
               {"seed", library.seed},
               {"anchors", Json::array()},
               {"parts", Json::array()},
               {"reduced", Json::array()},
               {"trials", Json::array()}};
    for (const std::shared_ptr<const ReducedBasis>& basis : library.reduced) {
        write_reduced_basis(archive, prefix + reduced_folder(index["reduced"].size()), *basis);
        index["reduced"].push_back(basis->modes.rows());
    }
    for (const Anchor& anchor : library.anchors) {
        write_model(archive, prefix + anchor_folder(index["anchors"].size()), anchor.model);
        index["anchors"].push_back({{"loss", json_number(anchor.loss)}, {"error", json_number(anchor.error)}});
    }
    for (const auto& [name, part] : library.parts) {
        index["parts"].push_back(write_part(archive, prefix + part_folder(index["parts"].size()), name, part));
    }
    for (const Trial& trial : library.trials) {
        index["trials"].push_back({{"parameters", json_numbers(trial.parameters)},
                                   {"error", json_number(trial.error)},
                                   {"seconds", json_number(trial.seconds)},
                                   {"strategy", trial.strategy},
                                   {"estimate", json_number(trial.estimate)},
                                   {"verified", trial.verified},
                                   {"scratch_seconds", json_number(trial.scratch_seconds)},
                                   {"classical_seconds", json_number(trial.classical_seconds)}});
    }
    archive.add(prefix + index_entry, json_text(index));
}

Library read_library(ArchiveReader& archive, const std::string& prefix, const std::vector<std::string>& left_out) {
    Library library;
    const JsonView index(archive.read(prefix + index_entry));
    library.family = read_source(archive, index["family"]);
    library.tolerance = index["tolerance"].number();
    library.pretrain_seconds = index["pretrain_seconds"].number();
    library.seed = index["seed"].count();
    ModelMatcher matcher;
    require_contents(index);
    for (const JsonView& record : index["anchors"].items()) {
        library.anchors.push_back({.model = read_model(archive, prefix + anchor_folder(library.anchors.size())),
                                   .loss = record["loss"].number(),
                                   .error = record.optional_number("error")});
        matcher.require_match(library.anchors.back().model, library.family);
    }
    for (std::size_t number = 0; const JsonView& record : index["parts"].items()) {
        const std::string folder = prefix + part_folder(number++);
        if (std::ranges::count(left_out, record["strategy"].text()) > 0) {
            library.pretrain_seconds -= record["seconds"].number();
            continue;
        }
        LibraryPart part = read_part(archive, folder, record);
        for (const Model& model : part.models) {
            matcher.require_inputs(model, library.family);
        }
        library.parts[record["strategy"].text()] = std::move(part);
    }
    for (const std::size_t count = mode_counts(index).size(); library.reduced.size() < count;) {
        library.reduced.push_back(std::make_shared<const ReducedBasis>(
            read_reduced_basis(archive, prefix + reduced_folder(library.reduced.size()))));
    }
    for (const JsonView& record : index["trials"].items()) {
        library.trials.push_back(read_trial(record, library.tolerance));
        matcher.require_parameters(library.trials.back().parameters, library.family);
    }
    return library;
}

void save_library(const Library& library, const fs::path& path) {
    if (library.anchors.empty() && library.parts.empty() && library.reduced.empty()) {
        throw std::runtime_error("Nothing was finished, so there is no library to save.");
    }
    ArchiveWriter archive(library_format);
    write_library(archive, "", library);
    archive.save(path);
}

Library load_library(const fs::path& path, const std::vector<std::string>& left_out) {
    Library library;
    ArchiveReader::open(path, library_format,
                        [&](ArchiveReader& archive) { library = read_library(archive, "", left_out); });
    library.name = path.stem().string();
    return library;
}

std::shared_ptr<const Library> open_library(const fs::path& path, const std::vector<std::string>& left_out) {
    struct Opened {
        fs::path path;
        fs::file_time_type written;
        std::uintmax_t size;
        std::vector<std::string> left_out;
        std::shared_ptr<const Library> library;
    };
    constexpr std::size_t most_kept = 4;
    static std::mutex mutex;
    static std::deque<Opened> kept;
    std::error_code ignored; // loading gives the reason
    Opened wanted{fs::absolute(path, ignored), fs::last_write_time(path, ignored), fs::file_size(path, ignored),
                  left_out};
    const std::scoped_lock lock(mutex);
    for (const Opened& each : kept) {
        if (each.path == wanted.path && each.written == wanted.written && each.size == wanted.size &&
            each.left_out == left_out) {
            return each.library;
        }
    }
    wanted.library = std::make_shared<const Library>(load_library(path, left_out));
    kept.push_front(std::move(wanted));
    kept.resize(std::min(kept.size(), most_kept));
    return kept.front().library;
}

LibraryEntry read_library_entry(const fs::path& path) {
    LibraryEntry entry{.name = path.stem().string(), .path = path};
    ArchiveReader::open(path, library_format, [&](ArchiveReader& archive) {
        const JsonView index(archive.read(index_entry));
        entry.family = read_source(archive, index["family"]);
        require_contents(index);
        entry.anchors = index["anchors"].items().size();
        std::ranges::for_each(mode_counts(index), [&](const JsonView& count) { entry.modes += count.small_count(); });
        for (const JsonView& record : index["parts"].items()) {
            entry.parts.push_back(record["strategy"].text());
        }
    });
    entry.shipped = path.parent_path() == resource_folder() / "libraries";
    return entry;
}

fs::path user_library_path(const std::string& name) {
    const fs::path folder = user_folder() / "libraries";
    if (std::error_code ignored; !fs::is_directory(folder, ignored)) { // one that is there may be shared on purpose
        make_private_folder(folder);
    }
    return folder / (name + ending);
}

fs::path unused_library_path(const std::string& name) {
    const std::vector<fs::path> installed = installed_files();
    for (int number = 1;; ++number) {
        const std::string numbered = number == 1 ? name : fmt::format("{}-{}", name, number);
        if (std::ranges::none_of(installed, [&](const fs::path& file) { return file.stem() == numbered; })) {
            return user_library_path(numbered);
        }
    }
}

std::vector<LibraryEntry> installed_libraries() {
    std::vector<LibraryEntry> entries;
    for (const fs::path& file : installed_files()) {
        try {
            entries.push_back(read_library_entry(file));
        } catch (const InputError&) {
            continue; // unreadable_libraries() gives the reason
        }
    }
    return entries;
}

std::vector<std::string> unreadable_libraries() {
    std::vector<std::string> notes;
    for (const fs::path& file : installed_files()) {
        try {
            if (file.parent_path() != resource_folder() / "libraries") {
                read_library_entry(file);
            }
        } catch (const InputError& error) {
            notes.push_back(
                fmt::format("The installed library '{}' is passed over. {}", file.stem().string(), error.what()));
        }
    }
    return notes;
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
