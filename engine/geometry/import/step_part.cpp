#include "geometry/import/formats.hpp"
#include "geometry/import/imported_solid.hpp"
#include "geometry/import/plain_text.hpp"
#include "geometry/mesh/solid/mesher_link.hpp"

#include <fmt/core.h>

#include <map>

namespace pinnate {
namespace {

// More would seldom leave room to refine the mesh.
constexpr std::size_t most_step_faces = 3000;

std::size_t occurrences(std::string_view text, std::string_view word) {
    std::size_t count = 0;
    for (std::size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
        ++count;
    }
    return count;
}

mesher::CadFile read_with_mesher(const PartFile& file) {
    const std::string text = plain_text_of(file.bytes);
    constexpr std::string_view opening = "ISO-10303-21";
    constexpr std::size_t furthest_opening = 1000;
    if (std::string_view(text).substr(0, furthest_opening).find(opening) == std::string::npos) {
        throw InputError("This is no STEP file, which starts with 'ISO-10303-21;'.", {file.name, 1});
    }
    if (text.rfind("END-ISO-10303-21") == std::string::npos) {
        throw InputError("The file is cut short: it does not end with 'END-ISO-10303-21;'.",
                         {file.name, static_cast<int>(std::ranges::count(text, '\n')) + 1});
    }
    if (const std::size_t faces = occurrences(text, "ADVANCED_FACE"); faces > most_step_faces) {
        throw InputError(fmt::format("The file has {} faces, and the limit is {}. Leave out small features, or export "
                                     "fewer parts.",
                                     faces, most_step_faces),
                         {file.name});
    }
    try {
        return MesherLink(MesherLimits({.most_cells = 0})).read(text);
    } catch (const MeshMishap&) {
        throw InputError("OpenCASCADE fails on this file, which may be damaged. Export it again.", {file.name});
    } catch (const MeshFailure& failure) {
        throw InputError(fmt::format("The file cannot be read, because {}.", failure.what()), {file.name});
    }
}

} // namespace

ImportedPart read_step(const PartFile& file) {
    mesher::CadFile read = read_with_mesher(file);
    if (!read.refusal.empty()) {
        throw InputError(read.refusal, {file.name, read.line});
    }
    ImportedPart part{.dimensions = 3, .notes = std::move(read.notes)};
    if (read.millimetres > 0) {
        part.stated_unit = read.millimetres / 1000;
    }
    const double scale = file.scale(part.stated_unit);
    ImportedSolid solid{.part = {.brep = std::move(read.brep)},
                        .factor = scale / (read.millimetres > 0 ? read.millimetres : 1)};
    std::ranges::transform(read.bounds, solid.bounds.begin(), [&](Interval range) {
        return Interval{solid.factor * range.low, solid.factor * range.high};
    });
    part.whole = shape_of(finished(std::move(solid), file, scale));
    std::map<std::string, std::vector<int>> volumes;
    for (int volume = 0; volume < std::ssize(read.names) && read.names.size() > 1; ++volume) {
        volumes[read.names[volume].empty() ? fmt::format("body{}", volume + 1) : read.names[volume]].push_back(volume);
    }
    for (const auto& [name, own] : volumes) {
        part.regions.emplace_back(shape_of(part.whole.solid, own)).names = {name};
    }
    return part;
}

} // namespace pinnate
