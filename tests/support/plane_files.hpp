#pragma once

#include <pinnate/problem.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

// Small DXF drawings and Gmsh meshes.
namespace pinnate::testing {

// Each argument is group codes and values, with spaces between them.
inline std::string drawing_of(const std::string& entities, const std::string& blocks = "",
                              const std::string& head = "") {
    std::string text =
        fmt::format("{}0 SECTION 2 BLOCKS {}0 ENDSEC 0 SECTION 2 ENTITIES {}0 ENDSEC 0 EOF ", head, blocks, entities);
    std::ranges::replace(text, ' ', '\n');
    return text;
}

inline const std::string in_millimetres = "0 SECTION 2 HEADER 9 $INSUNITS 70 4 0 ENDSEC ";

inline std::string dxf_line(double x0, double y0, double x1, double y1, const std::string& layer = "0") {
    return fmt::format("0 LINE 8 {} 10 {} 20 {} 11 {} 21 {} ", layer, x0, y0, x1, y1);
}

inline std::string dxf_circle(double x, double y, double radius, const std::string& layer = "0") {
    return fmt::format("0 CIRCLE 8 {} 10 {} 20 {} 40 {} ", layer, x, y, radius);
}

inline std::string dxf_rectangle(double x0, double y0, double x1, double y1, const std::string& layer = "0") {
    return fmt::format("0 LWPOLYLINE 8 {4} 70 1 10 {0} 20 {1} 10 {2} 20 {1} 10 {2} 20 {3} 10 {0} 20 {3} ", x0, y0, x1,
                       y1, layer);
}

// One group of elements, which is also one entity.
struct MeshGroup {
    std::string name;
    int dimension = 0;
    int type = 0;
    std::vector<std::vector<int>> elements; // by nodes from 1
};

struct MeshFile {
    std::vector<std::array<double, 2>> nodes;
    std::vector<MeshGroup> groups;

    [[nodiscard]] std::string written(bool is_old, bool is_binary) const {
        Writer out{is_binary, fmt::format("$MeshFormat\n{} {:d} 8\n", is_old ? "2.2" : "4.1", is_binary)};
        is_binary ? out.put(1) : void();
        out.text += fmt::format("\n$EndMeshFormat\n$PhysicalNames\n{}\n", groups.size());
        for (int tag = 1; const MeshGroup& group : groups) {
            out.text += fmt::format("{} {} \"{}\"\n", group.dimension, tag++, group.name);
        }
        out.text += "$EndPhysicalNames\n";
        is_old ? write_old(out) : write_new(out);
        return out.text + "\n$EndElements\n";
    }

private:
    struct Writer {
        bool is_binary;
        std::string text;

        template <typename... Numbers>
        void put(Numbers... numbers) {
            ((text += is_binary ? std::string(reinterpret_cast<const char*>(&numbers), sizeof numbers)
                                : fmt::format("{} ", numbers)),
             ...);
        }
    };

    [[nodiscard]] std::size_t element_count() const {
        std::size_t count = 0;
        std::ranges::for_each(groups, [&](const MeshGroup& group) { count += group.elements.size(); });
        return count;
    }

    void write_old(Writer& out) const {
        out.text += fmt::format("$Nodes\n{}\n", nodes.size());
        for (int number = 1; const auto& [x, y] : nodes) {
            out.put(number++, x, y, 0.0);
        }
        out.text += fmt::format("\n$EndNodes\n$Elements\n{}\n", element_count());
        for (int tag = 0, number = 1; const MeshGroup& group : groups) {
            ++tag;
            out.is_binary ? out.put(group.type, static_cast<int>(group.elements.size()), 2) : void();
            for (const std::vector<int>& element : group.elements) {
                out.is_binary ? out.put(number++, tag, tag) : out.put(number++, group.type, 2, tag, tag);
                std::ranges::for_each(element, [&](int node) { out.put(node); });
            }
        }
    }

    void write_new(Writer& out) const {
        const std::size_t none = 0;
        const std::size_t one = 1;
        const std::size_t curves = std::ranges::count(groups, 1, &MeshGroup::dimension);
        out.text += "$Entities\n";
        out.put(none, curves, groups.size() - curves, none);
        for (const int dimension : {1, 2}) {
            for (int tag = 1; const MeshGroup& group : groups) {
                group.dimension == dimension ? out.put(tag, 0.0, 0.0, 0.0, 1.0, 1.0, 0.0, one, tag, none) : void();
                ++tag;
            }
        }
        out.text += "\n$EndEntities\n$Nodes\n";
        out.put(one, nodes.size(), one, nodes.size(), 2, 1, 0, nodes.size());
        for (std::size_t number = 1; number <= nodes.size(); ++number) {
            out.put(number);
        }
        std::ranges::for_each(nodes, [&](const auto& node) { out.put(node[0], node[1], 0.0); });
        out.text += "\n$EndNodes\n$Elements\n";
        out.put(groups.size(), element_count(), one, element_count());
        std::size_t number = 1;
        for (int tag = 1; const MeshGroup& group : groups) {
            out.put(group.dimension, tag++, group.type, group.elements.size());
            for (const std::vector<int>& element : group.elements) {
                out.put(number++);
                std::ranges::for_each(element, [&](std::size_t node) { out.put(node); });
            }
        }
    }
};

// Triangles out to the radius 1 are the core, quadrangles out to 2 the shell, and half of its outline the top.
inline MeshFile core_and_shell(int sectors, int order) {
    MeshFile mesh{
        {{0, 0}},
        {{"core", 2, order == 1 ? 2 : 9}, {"outer shell", 2, order == 1 ? 3 : 16}, {"top", 1, order == 1 ? 1 : 8}}};
    const auto node = [&](int ring, int step) { return 2 + (ring - 1) * 2 * sectors + step % (2 * sectors); };
    for (int ring = 1; ring <= 4; ++ring) {
        for (int step = 0; step < 2 * sectors; ++step) {
            const double angle = std::numbers::pi * step / sectors;
            mesh.nodes.push_back({ring * std::cos(angle) / 2, ring * std::sin(angle) / 2});
        }
    }
    const auto add = [&](std::size_t group, std::vector<int> nodes, std::size_t corners) {
        nodes.resize(order == 1 ? corners : nodes.size());
        mesh.groups[group].elements.push_back(nodes);
    };
    for (int i = 0; i < 2 * sectors; i += 2) {
        add(0, {1, node(2, i), node(2, i + 2), node(1, i), node(2, i + 1), node(1, i + 2)}, 3);
        // Clockwise, as a mirrored surface has them.
        add(1,
            {node(2, i), node(2, i + 2), node(4, i + 2), node(4, i), node(2, i + 1), node(3, i + 2), node(4, i + 1),
             node(3, i)},
            4);
        i < sectors ? add(2, {node(4, i), node(4, i + 2), node(4, i + 1)}, 2) : void();
    }
    return mesh;
}

// Heat conduction on the part `p`. `more` follows its entry of [shapes].
inline ProblemSource on_part(const std::string& name, const std::string& bytes, const std::string& more = "",
                             const std::string& shape = "p", const std::string& options = "") {
    return {.name = "test.toml",
            .text = fmt::format("fields = [\"T\"]\nequations = [\"-laplacian(T) = 1\"]\n"
                                "conditions = [\"T = 0 on boundary\"]\n"
                                "[domain]\ncoordinates = [\"x\", \"y\"]\nshape = \"{}\"\n"
                                "[shapes]\np = {{ file = \"{}\"{} }}\n{}\n",
                                shape, name, options, more),
            .files = {{name, bytes}}};
}

} // namespace pinnate::testing
