#include "language/reading/parts.hpp"
#include "geometry/csg/patterns.hpp"

#include <pinnate/files.hpp>
#include <pinnate/parts.hpp>
#include <pinnate/units.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

constexpr std::size_t most_part_files = 16;

const std::string& load_part_file(Draft& draft, const Entry& name) {
    const std::string& path = name.text().text;
    if (!draft.source->files.contains(path)) {
        if (!draft.folder) {
            name.fail(
                fmt::format("The file '{}' is not among those kept with this problem. Add it to the project.", path));
        }
        try {
            draft.source->files[path] = read_file(*draft.folder / path, largest_part_file);
        } catch (const InputError& error) {
            name.fail(error.what());
        }
    }
    return draft.source->files.at(path);
}

std::shared_ptr<const ImportedPart> import_entry(Draft& draft, const Entry& entry) {
    entry.allow_keys({"file", "unit", "layers"});
    const Entry& name = entry.require("file");
    if (!is_part_file(name.text().text)) {
        name.fail(fmt::format("Expected a geometry file, whose name ends in {}.", listed(part_endings())));
    }
    PartFile file{.name = name.text().text, .in_metres = draft.vocabulary.has_units};
    if (const Entry* unit = entry.find("unit")) {
        file.unit = located(unit->location, [&] { return metres_in(unit->text().text); });
    }
    if (const Entry* layers = entry.find("layers")) {
        std::ranges::for_each(layers->list(), [&](const Entry& layer) { file.layers.push_back(layer.text().text); });
    }
    file.bytes = load_part_file(draft, name);
    std::shared_ptr<const ImportedPart> part = located(name.location, [&] { return import_part(file); });
    std::ranges::for_each(part->notes, [&](const std::string& note) { draft.note(note); });
    constexpr double rounding = 1e-9;
    if (file.unit && !file.in_metres) {
        draft.note(fmt::format("The problem has no units, so '{}' is taken in its own numbers.", file.name));
    } else if (file.unit && part->stated_unit && std::abs(*file.unit / *part->stated_unit - 1) > rounding) {
        draft.note(fmt::format("'{}' says that its unit is {:g} m, but is taken in {}.", file.name, *part->stated_unit,
                               entry.require("unit").text().text));
    }
    return part;
}

// Regions of one name in several files are one region, but a name that the problem gives comes first.
void declare_regions(Draft& draft, const Entry& entry, const std::shared_ptr<const ImportedPart>& part) {
    for (Shape region : part->regions) {
        const std::string name = usable_name(std::exchange(region.names, {}).front());
        const auto [named, is_new] = draft.vocabulary.shapes.try_emplace(name, NamedShape{entry});
        NamedShape& own = named->second;
        if (!is_new && own.entry.key == name) {
            if (entry.key != name) {
                draft.note(fmt::format("'{}' is the entry of [shapes], and not the region of that name in '{}'.", name,
                                       entry.require("file").text().text));
            }
            continue;
        }
        own.imported = std::make_shared<const Shape>(is_new ? region : union_of({*own.imported, region}));
        own.parts.push_back(part);
    }
}

} // namespace

std::string usable_name(std::string_view written) {
    std::string name;
    while (!written.empty()) {
        std::size_t length = 1; // of a character in UTF-8
        while (length < written.size() && (written[length] & 0xC0) == 0x80) {
            ++length;
        }
        const std::string character(written.substr(0, length));
        written.remove_prefix(length);
        if (is_name("a" + character)) {
            name += character;
        } else if (!name.empty() && name.back() != '_' && !written.empty()) {
            name += '_';
        }
    }
    return is_name(name) && name != "box" && name != "boundary" ? name : "group_" + name;
}

void import_parts(Draft& draft) {
    std::size_t count = 0;
    for (const Entry& entry : draft.file.section("shapes")) {
        if (entry.kind != Entry::Kind::Table) {
            continue;
        }
        if (++count > most_part_files) {
            entry.fail_at_key(fmt::format("A problem is limited to {} geometry files.", most_part_files));
        }
        const std::shared_ptr<const ImportedPart> part = import_entry(draft, entry);
        NamedShape& named = draft.vocabulary.shapes.at(entry.key);
        named.imported = {part, &part->whole};
        named.parts = {part};
        declare_regions(draft, entry, part);
    }
}

} // namespace pinnate
