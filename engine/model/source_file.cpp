#include "model/source_file.hpp"

#include "geometry/import/part.hpp"
#include "language/editing/file_names.hpp"

#include <pinnate/parts.hpp>

#include <nlohmann/json.hpp>

namespace pinnate {

Json write_source(ArchiveWriter& archive, const ProblemSource& own) {
    // Files are passed on, and the folders are nobody else's business.
    const ProblemSource source = without_folders(own);
    Json record{{"name", source.name},
                {"text", archive.share("sources", ".toml", source.text)},
                {"files", Json::object()},
                {"settings", Json::object()}};
    // The user's file names stay out of entry names, where "../" would mislead a program that unpacks the archive.
    for (const auto& [name, text] : source.files) {
        record["files"][name] = archive.share("sources", is_part_file(name) ? ending_of(name) : ".csv", text);
    }
    for (const auto& [name, value] : source.settings) {
        record["settings"][name] = json_number(value);
    }
    return record;
}

ProblemSource read_source(ArchiveReader& archive, const JsonView& record) {
    ProblemSource source{.name = record["name"].text(), .text = archive.read(record["text"].text())};
    for (const std::string& name : record["files"].keys()) {
        source.files[name] = archive.read(record["files"][name].text());
    }
    for (const std::string& name : record["settings"].keys()) {
        source.settings[name] = record["settings"][name].number();
    }
    return source;
}

} // namespace pinnate
