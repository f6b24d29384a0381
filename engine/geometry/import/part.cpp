#include "geometry/import/part.hpp"

#include "geometry/import/formats.hpp"

#include <pinnate/parts.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <deque>
#include <filesystem>
#include <mutex>

namespace pinnate {
namespace {

struct PartFormat {
    std::string_view ending;
    ImportedPart (*read)(const PartFile&);
};

constexpr auto part_formats = std::to_array<PartFormat>({
    {".dxf", read_dxf},
    {".msh", read_msh},
    {".step", read_step},
    {".stl", read_stl},
    {".stp", read_step},
});

// A problem is read again whenever one of its sizes changes.
constexpr std::size_t most_remembered_parts = 8;

struct RememberedPart {
    std::string bytes;
    PartFile file; // without its bytes
    std::shared_ptr<const ImportedPart> part;
    std::optional<InputError> refusal;

    [[nodiscard]] std::shared_ptr<const ImportedPart> outcome() const {
        return refusal ? throw InputError(*refusal) : part;
    }
};

void set_fingerprints(Shape& shape, std::size_t fingerprint) {
    shape.fingerprint = shape.solid ? fingerprint : 0;
    std::ranges::for_each(shape.parts, [&](Shape& part) { set_fingerprints(part, fingerprint); });
}

ImportedPart read_part(const PartFile& file) {
    const auto* format = std::ranges::find(part_formats, ending_of(file.name), &PartFormat::ending);
    if (format == part_formats.end()) {
        throw InputError(fmt::format("'{}' is no geometry file: its name must end in one of {}.", file.name,
                                     fmt::join(part_endings(), ", ")));
    }
    if (file.bytes.size() > largest_part_file) {
        throw InputError(fmt::format("A geometry file is limited to {} MB.", largest_part_file >> 20), {file.name});
    }
    if (!file.layers.empty() && format->read != read_dxf) {
        throw InputError("Only a DXF drawing has layers.");
    }
    ImportedPart part = format->read(file);
    const std::size_t fingerprint =
        std::hash<std::string_view>()(file.bytes) ^ std::hash<double>()(file.scale(part.stated_unit));
    set_fingerprints(part.whole, fingerprint);
    std::ranges::for_each(part.regions, [&](Shape& region) { set_fingerprints(region, fingerprint); });
    for (NamedSide& side : part.sides) {
        std::ranges::for_each(side.pieces, [&](Shape& piece) { set_fingerprints(piece, fingerprint); });
    }
    return part;
}

} // namespace

double PartFile::scale(std::optional<double> stated_unit) const {
    if (in_metres && !unit && !stated_unit) {
        throw InputError(fmt::format("The problem has units, but '{}' does not say which its numbers are in. Add "
                                     "unit = \"mm\", or another length, beside 'file'.",
                                     name));
    }
    return in_metres ? unit.value_or(stated_unit.value_or(1)) : 1;
}

std::shared_ptr<const ImportedPart> import_part(const PartFile& file) {
    static std::mutex guard;
    static std::deque<RememberedPart> remembered;
    {
        const std::scoped_lock lock(guard);
        for (const RememberedPart& each : remembered) {
            const PartFile& known = each.file;
            if (known.name == file.name && known.in_metres == file.in_metres && known.unit == file.unit &&
                known.layers == file.layers && each.bytes == file.bytes) {
                return each.outcome();
            }
        }
    }
    RememberedPart read{std::string(file.bytes), file};
    read.file.bytes = {};
    try {
        read.part = std::make_shared<const ImportedPart>(read_part(file));
    } catch (const InputError& error) {
        read.refusal = error;
    }
    const std::scoped_lock lock(guard);
    if (remembered.size() == most_remembered_parts) {
        remembered.pop_front();
    }
    return remembered.emplace_back(std::move(read)).outcome();
}

std::string ending_of(const std::string& name) {
    std::string ending = std::filesystem::path(name).extension().string();
    std::ranges::transform(ending, ending.begin(), [](unsigned char letter) { return std::tolower(letter); });
    return ending;
}

bool is_part_file(const std::filesystem::path& path) {
    return std::ranges::count(part_formats, ending_of(path.string()), &PartFormat::ending) > 0;
}

std::vector<std::string> part_endings() {
    std::vector<std::string> endings(part_formats.size());
    std::ranges::transform(part_formats, endings.begin(), &PartFormat::ending);
    return endings;
}

} // namespace pinnate
