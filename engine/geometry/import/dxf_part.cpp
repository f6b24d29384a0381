#include "geometry/import/dxf_curves.hpp"
#include "geometry/import/formats.hpp"
#include "problem/entry.hpp"

#include <pinnate/files.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

namespace pinnate {
namespace {

constexpr int deepest_blocks = 32;
// Groups that are read, with blocks written out.
constexpr std::size_t most_dxf_visits = 20'000'000;

// Entities that hold geometry which is not read. Text, dimensions and hatches go without saying.
constexpr auto unread_dxf_types = std::to_array<std::string_view>(
    {"3DFACE", "3DSOLID", "ACAD_PROXY_ENTITY", "BODY", "HELIX", "MESH", "MLINE", "REGION", "SURFACE"});
// Line types with these words draw axes and hidden edges.
constexpr auto broken_line_words = std::to_array<std::string_view>({"center", "dash", "dot", "hidden", "phantom"});

// Gathers the curves that a drawing shows, with its blocks written out.
class DxfWalker {
public:
    DxfWalker(const DxfFile& dxf, const PartFile& file) : m_dxf(dxf), m_file(file) {
        std::ranges::transform(file.layers, std::inserter(m_wanted, m_wanted.end()), dxf_key);
    }

    ImportedPart run() && {
        walk(m_dxf.entities, {}, {"0", ""}, 0);
        require_wanted_layers();
        if (m_curves.empty()) {
            throw InputError("The drawing shows no lines, arcs, circles, ellipses, polylines or splines." +
                                 (m_unread.empty() ? "" : fmt::format(" Its {} cannot be read.", unread_types())),
                             {m_file.name});
        }
        const bool has_fitted =
            std::ranges::any_of(m_curves, [](const DrawnCurve& curve) { return curve.is_fitted && !curve.ellipse; });
        ImportedPart part = part_of_drawing(std::move(m_curves), m_file, m_dxf.unit);
        const std::string name = std::filesystem::path(m_file.name).filename().string(); // notes are passed on
        if (has_fitted) {
            part.notes.push_back(
                fmt::format("The splines and elliptic arcs of '{}' are followed by circular arcs, to a "
                            "millionth of their size. Errors are those on that shape.",
                            name));
        }
        if (!m_unread.empty()) {
            part.notes.push_back(fmt::format("The {} of '{}' are left out.", unread_types(), name));
        }
        if (m_has_broken_lines) {
            part.notes.push_back(fmt::format("The dashed and dotted lines of '{}' are left out.", name));
        }
        return part;
    }

private:
    // What a block's entities may take from the one that inserts it.
    struct Style {
        std::string_view layer;
        std::string_view line_type;
    };

    [[nodiscard]] std::string unread_types() const {
        return "entities of the type " + listed({m_unread.begin(), m_unread.end()}, "and");
    }

    void require_wanted_layers() const {
        std::vector<std::string> known;
        std::ranges::transform(m_layers, std::back_inserter(known), [](const auto& layer) { return layer.second; });
        for (const std::string& wanted : m_file.layers) {
            if (!m_layers.contains(dxf_key(wanted)) && !known.empty()) {
                throw InputError(
                    fmt::format("The drawing has no curves on a layer '{}': expected {}.", wanted, listed(known)),
                    {m_file.name});
            }
        }
    }

    [[nodiscard]] const DxfRecord& layer_record(std::string_view layer) const {
        static const DxfRecord plain;
        const auto found = m_dxf.layers.find(dxf_key(layer));
        return found != m_dxf.layers.end() ? found->second : plain;
    }

    [[nodiscard]] bool is_frozen(std::string_view layer) const {
        return (layer_record(layer).whole_number(70) & 1) != 0;
    }

    // A negative colour switches a layer off.
    [[nodiscard]] bool is_read(std::string_view layer) const {
        return m_wanted.empty()
                   ? !is_frozen(layer) && layer_record(layer).number(62) >= 0 && dxf_key(layer) != "defpoints"
                   : m_wanted.contains(dxf_key(layer));
    }

    [[nodiscard]] Style style_of(const DxfRecord& entity, const Style& outer) const {
        Style style{entity.text(8, "0"), entity.text(6, "BYLAYER")};
        style.layer = style.layer == "0" || style.layer.empty() ? outer.layer : style.layer;
        if (equal_but_for_case(style.line_type, "BYLAYER")) {
            style.line_type = layer_record(style.layer).text(6);
        } else if (equal_but_for_case(style.line_type, "BYBLOCK")) {
            style.line_type = outer.line_type;
        }
        return style;
    }

    void count_visit(const DxfRecord& entity) {
        constexpr std::size_t least_cost = 16;
        m_visits += least_cost * (1 + entity.vertices.size()) + entity.groups.size();
        if (m_visits > most_dxf_visits) {
            entity.fail("The drawing has too many entities, with its blocks written out.");
        }
    }

    void walk(std::span<const DxfRecord> entities, const PlaneMap& map, const Style& outer, int depth) {
        for (const DxfRecord& entity : entities) {
            count_visit(entity);
            const bool is_insert = entity.type == "INSERT";
            const bool is_unread = std::ranges::count(unread_dxf_types, entity.type) > 0;
            // 60 hides an entity, and 67 puts it on a sheet of paper.
            if ((!is_insert && !is_unread && !is_dxf_curve(entity)) || entity.number(60) != 0 ||
                entity.number(67) != 0) {
                continue;
            }
            const Style style = style_of(entity, outer);
            if (is_insert) {
                if (!m_wanted.empty() || !is_frozen(style.layer)) {
                    insert(entity, map, style, depth);
                }
            } else if (!is_unread) {
                add(entity, map, style);
            } else if (is_read(style.layer)) {
                m_unread.emplace(entity.type);
            }
        }
    }

    void add(const DxfRecord& entity, const PlaneMap& map, const Style& style) {
        const std::string& layer = m_layers.try_emplace(dxf_key(style.layer), style.layer).first->second;
        if (!is_read(layer)) {
            return;
        }
        const auto is_in_type = [type = dxf_key(style.line_type)](std::string_view word) {
            return type.find(word) != std::string::npos;
        };
        if (std::ranges::any_of(broken_line_words, is_in_type)) {
            m_has_broken_lines = true;
            return;
        }
        DrawnCurve curve = curve_of(entity, map);
        curve.layer = layer;
        std::ranges::for_each(curve.stretches, [this](const SegmentPath& stretch) { m_edges += stretch.size(); });
        require_few_edges(m_edges, m_file);
        if (!curve.stretches.empty()) {
            m_curves.push_back(std::move(curve));
        }
    }

    // 41 and 42 scale a block, 50 turns it, and 70 and 71 count columns and rows, which 44 and 45 space.
    void insert(const DxfRecord& entity, const PlaneMap& map, const Style& style, int depth) {
        const auto found = m_dxf.blocks.find(dxf_key(entity.text(2)));
        if (found == m_dxf.blocks.end()) {
            entity.fail(fmt::format("The block '{}' is not in the file.", entity.text(2)));
        }
        const auto& [head, entities] = found->second;
        if (constexpr int external = 4; (head.whole_number(70) & external) != 0) {
            entity.fail(fmt::format("The block '{}' is another file, which is not opened. Bind it into the drawing.",
                                    entity.text(2)));
        }
        if (depth == deepest_blocks) {
            entity.fail(fmt::format("The block '{}' holds itself, or blocks are nested over {} deep.", entity.text(2),
                                    deepest_blocks));
        }
        const double angle = entity.number(50) * std::numbers::pi / 180;
        const PlaneMap turned = map.after(own_plane_of(entity))
                                    .after({{entity.number(10), entity.number(20), 0},
                                            {std::cos(angle), std::sin(angle), 0},
                                            {-std::sin(angle), std::cos(angle), 0}});
        const PlaneMap scaled = PlaneMap{{}, {entity.number(41, 1), 0, 0}, {0, entity.number(42, 1), 0}}.after(
            {{-head.number(10), -head.number(20), 0}});
        for (int row = 0; row < std::max(1, entity.whole_number(71)); ++row) {
            for (int column = 0; column < std::max(1, entity.whole_number(70)); ++column) {
                count_visit(entity);
                const PlaneMap cell{{column * entity.number(44), row * entity.number(45), 0}};
                walk(entities, turned.after(cell).after(scaled), style, depth + 1);
            }
        }
    }

    const DxfFile& m_dxf;
    const PartFile& m_file;
    std::set<std::string> m_wanted;
    std::map<std::string, std::string> m_layers; // that have curves, as first spelt
    std::set<std::string> m_unread;
    bool m_has_broken_lines = false;
    std::vector<DrawnCurve> m_curves;
    std::size_t m_edges = 0;
    std::size_t m_visits = 0;
};

} // namespace

ImportedPart read_dxf(const PartFile& file) {
    if (file.bytes.starts_with("AutoCAD Binary DXF") || file.bytes.starts_with("AC10")) {
        throw InputError("This is a binary DXF or a DWG file. Save the drawing as a text (ASCII) DXF.", {file.name});
    }
    const std::string text = decode_text(file.bytes);
    try {
        const DxfFile dxf = parse_dxf(text);
        return DxfWalker(dxf, file).run();
    } catch (const InputError& error) {
        if (error.location().line > 0) {
            throw InputError(error.reason(), {file.name, error.location().line});
        }
        throw;
    }
}

} // namespace pinnate
