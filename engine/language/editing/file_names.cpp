#include "language/editing/file_names.hpp"

#include <pinnate/editing.hpp>

#include <algorithm>
#include <filesystem>
#include <set>

namespace pinnate {
namespace {

std::vector<KeyPath> file_entries(const ProblemText& text) {
    std::vector<KeyPath> entries{{"data", "file"}};
    for (const char* section : {"tables", "shapes"}) {
        for (const KeyPath& entry : text.entries({section})) {
            entries.push_back(entry / "file");
        }
    }
    return entries;
}

// A name of its own for each absolute path among `names`.
std::map<std::string, std::string> short_names(const std::set<std::string>& names) {
    std::set<std::string> taken = names;
    std::map<std::string, std::string> shortened;
    for (const std::string& name : names) {
        if (const std::filesystem::path path = name; path.is_absolute()) {
            std::string wish = path.filename().string();
            for (int number = 2; !taken.insert(wish).second; ++number) {
                wish = path.stem().string() + '-' + std::to_string(number) + path.extension().string();
            }
            shortened[name] = wish;
        }
    }
    return shortened;
}

} // namespace

std::optional<std::vector<std::string>> files_named_in(const std::string& problem) {
    try {
        const ProblemText text(problem);
        std::vector<std::string> names;
        for (const KeyPath& entry : file_entries(text)) {
            names.push_back(text.value(entry));
        }
        std::erase(names, "");
        return names;
    } catch (const InputError&) {
        return {};
    }
}

ProblemSource without_folders(ProblemSource source) {
    source.name = std::filesystem::path(source.name).filename().string();
    const bool may_name_files = !source.files.empty() || source.text.find("file") != std::string::npos;
    const auto named = may_name_files ? files_named_in(source.text) : std::nullopt;
    std::set<std::string> names;
    if (named) {
        names.insert(named->begin(), named->end());
    }
    for (const auto& [name, contents] : source.files) {
        names.insert(name);
    }
    const std::map<std::string, std::string> shortened = short_names(names);
    if (named && !shortened.empty()) {
        ProblemText text(source.text);
        for (const KeyPath& entry : file_entries(text)) {
            if (const auto found = shortened.find(text.value(entry)); found != shortened.end()) {
                text.set(entry, toml_string(found->second));
            }
        }
        source.text = text.text();
    }
    for (const auto& [path, name] : shortened) {
        // In a text that is being edited and is not yet TOML, this is all that can be done.
        for (const char quote : {'"', '\''}) {
            const std::string quoted = quote + path + quote;
            const std::string plain = toml_string(name);
            for (auto at = source.text.find(quoted); at != std::string::npos; at = source.text.find(quoted, at + 1)) {
                source.text.replace(at, quoted.size(), plain);
            }
        }
        if (auto file = source.files.extract(path)) {
            file.key() = name;
            source.files.insert(std::move(file));
        }
    }
    return source;
}

} // namespace pinnate
