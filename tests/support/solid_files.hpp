#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <map>
#include <numbers>
#include <optional>
#include <string>
#include <vector>

// Files of solids, written as their formats describe them.
namespace pinnate::testing {

using Position = std::array<double, 3>;
using Triangles = std::vector<std::array<Position, 3>>;

// A corner of an outline that runs anticlockwise in (r, z), clear of the axis.
struct ProfileCorner {
    double r = 0;
    double z = 0;
    std::optional<std::array<double, 2>> centre; // of an arc that runs anticlockwise to the next
};

struct TurnedBody {
    std::string name;
    std::vector<ProfileCorner> profile;
};

inline TurnedBody tube(const std::string& name, double inner, double outer, double low, double high) {
    return {name, {{inner, low}, {outer, low}, {outer, high}, {inner, high}}};
}

// One part, whose bodies are turned about the z axis.
class StepWriter {
public:
    StepWriter(const std::vector<TurnedBody>& bodies, bool in_inches) {
        std::vector<std::string> solids;
        for (const TurnedBody& body : bodies) {
            std::vector<std::string> circles;
            for (const ProfileCorner& corner : body.profile) {
                const std::string vertex = add("VERTEX_POINT('',{})", point(corner.r, corner.z));
                circles.push_back(add("EDGE_CURVE('',{0},{0},{1},.T.)", vertex,
                                      add("CIRCLE('',{},{:#.17G})", frame(corner.z), corner.r)));
            }
            std::vector<std::string> faces;
            for (std::size_t from = 0; from < circles.size(); ++from) {
                const std::size_t to = (from + 1) % circles.size();
                const auto [surface, faces_out] = surface_between(body.profile[from], body.profile[to]);
                faces.push_back(add("ADVANCED_FACE('',({},{}),{},.{}.)", bound(circles[from], 'T'),
                                    bound(circles[to], 'F'), surface, faces_out ? 'T' : 'F'));
            }
            solids.push_back(
                add("MANIFOLD_SOLID_BREP('{}',{})", body.name, add("CLOSED_SHELL('',({}))", fmt::join(faces, ","))));
        }
        const std::string application = add("APPLICATION_CONTEXT('automotive design')");
        const std::string product =
            add("PRODUCT('part','part','',({}))", add("PRODUCT_CONTEXT('',{},'mechanical')", application));
        const std::string formation = add("PRODUCT_DEFINITION_FORMATION('','',{})", product);
        const std::string definition =
            add("PRODUCT_DEFINITION('design','',{},{})", formation,
                add("PRODUCT_DEFINITION_CONTEXT('part definition',{},'design')", application));
        const std::string shape = add("PRODUCT_DEFINITION_SHAPE('','',{})", definition);
        const std::string context = context_in(in_inches);
        add("SHAPE_DEFINITION_REPRESENTATION({},{})", shape,
            add("ADVANCED_BREP_SHAPE_REPRESENTATION('',({}),{})", fmt::join(solids, ","), context));
        m_definition = definition;
    }

    // Says that the part has a further component, which is kept in another file.
    StepWriter& with_part_in(const std::string& file) {
        const std::string document = add("DOCUMENT_FILE('{}','',$,{},'',$)", file, add("DOCUMENT_TYPE('geometry')"));
        const std::string product =
            add("PRODUCT('other','other','',({}))", add("PRODUCT_CONTEXT('',{},'')", add("APPLICATION_CONTEXT('')")));
        const std::string other =
            add("PRODUCT_DEFINITION('design','',{},$)", add("PRODUCT_DEFINITION_FORMATION('','',{})", product));
        add("APPLIED_DOCUMENT_REFERENCE({},'',({}))", document, other);
        add("NEXT_ASSEMBLY_USAGE_OCCURRENCE('1','','',{},{},$)", m_definition, other);
        return *this;
    }

    [[nodiscard]] std::string text() const {
        return "ISO-10303-21;\nHEADER;\nFILE_DESCRIPTION((''),'2;1');\nFILE_NAME('','',(''),(''),'','','');\n"
               "FILE_SCHEMA(('AUTOMOTIVE_DESIGN'));\nENDSEC;\nDATA;\n" +
               m_data + "ENDSEC;\nEND-ISO-10303-21;\n";
    }

private:
    template <typename... Values>
    std::string add(fmt::format_string<Values...> form, Values&&... values) {
        const std::string name = fmt::format("#{}", ++m_count);
        m_data += name + " = " + fmt::format(form, std::forward<Values>(values)...) + ";\n";
        return name;
    }

    std::string point(double x, double z) { return add("CARTESIAN_POINT('',({:#.17G},0.,{:#.17G}))", x, z); }

    std::string frame(double z, bool upward = true) {
        const std::string origin = point(0, z);
        const std::string axis = add("DIRECTION('',(0.,0.,{}.))", upward ? 1 : -1);
        return add("AXIS2_PLACEMENT_3D('',{},{},{})", origin, axis, add("DIRECTION('',(1.,0.,0.))"));
    }

    std::string bound(const std::string& circle, char sense) {
        return add("FACE_BOUND('',{},.T.)",
                   add("EDGE_LOOP('',({}))", add("ORIENTED_EDGE('',*,*,{},.{}.)", circle, sense)));
    }

    std::pair<std::string, bool> surface_between(const ProfileCorner& from, const ProfileCorner& to) {
        if (from.centre) {
            const auto [r, z] = *from.centre;
            const double radius = std::hypot(from.r - r, from.z - z);
            return {r == 0 ? add("SPHERICAL_SURFACE('',{},{:#.17G})", frame(z), radius)
                           : add("TOROIDAL_SURFACE('',{},{:#.17G},{:#.17G})", frame(z), r, radius),
                    true};
        }
        if (from.z == to.z) {
            return {add("PLANE('',{})", frame(from.z)), to.r < from.r};
        }
        const double slope = (to.r - from.r) / (to.z - from.z);
        return {slope == 0 ? add("CYLINDRICAL_SURFACE('',{},{:#.17G})", frame(from.z), from.r)
                           : add("CONICAL_SURFACE('',{},{:#.17G},{:#.17G})", frame(from.z, slope > 0), from.r,
                                 std::atan(std::abs(slope))),
                to.z > from.z};
    }

    std::string context_in(bool inches) {
        std::string length = add("(LENGTH_UNIT() NAMED_UNIT(*) SI_UNIT(.MILLI.,.METRE.))");
        if (inches) {
            const std::string measure = add("LENGTH_MEASURE_WITH_UNIT(LENGTH_MEASURE(25.4),{})", length);
            length = add("(CONVERSION_BASED_UNIT('INCH',{}) LENGTH_UNIT() NAMED_UNIT({}))", measure,
                         add("DIMENSIONAL_EXPONENTS(1.,0.,0.,0.,0.,0.,0.)"));
        }
        const std::string angle = add("(NAMED_UNIT(*) PLANE_ANGLE_UNIT() SI_UNIT($,.RADIAN.))");
        return add("(GEOMETRIC_REPRESENTATION_CONTEXT(3) GLOBAL_UNIT_ASSIGNED_CONTEXT(({},{})) "
                   "REPRESENTATION_CONTEXT('',''))",
                   length, angle);
    }

    int m_count = 0;
    std::string m_data;
    std::string m_definition;
};

inline std::string step_text(const std::vector<TurnedBody>& bodies, bool in_inches = false) {
    return StepWriter(bodies, in_inches).text();
}

// Over a convex polygon that runs anticlockwise.
inline Triangles prism(const std::vector<std::array<double, 2>>& corners, double low, double high) {
    const auto at = [&](std::size_t corner, double z) {
        return Position{corners[corner % corners.size()][0], corners[corner % corners.size()][1], z};
    };
    Triangles triangles;
    for (std::size_t i = 0; i < corners.size(); ++i) {
        triangles.push_back({at(i, low), at(i + 1, low), at(i + 1, high)});
        triangles.push_back({at(i, low), at(i + 1, high), at(i, high)});
        if (i > 0 && i + 1 < corners.size()) {
            triangles.push_back({at(0, low), at(i + 1, low), at(i, low)});
            triangles.push_back({at(0, high), at(i, high), at(i + 1, high)});
        }
    }
    return triangles;
}

inline Triangles block(const Position& low, const Position& high) {
    return prism({{low[0], low[1]}, {high[0], low[1]}, {high[0], high[1]}, {low[0], high[1]}}, low[2], high[2]);
}

// Within a circle of radius 1.
inline Triangles regular_prism(int sides, double height) {
    std::vector<std::array<double, 2>> corners(sides);
    for (int i = 0; i < sides; ++i) {
        corners[i] = {std::cos(2 * std::numbers::pi * i / sides), std::sin(2 * std::numbers::pi * i / sides)};
    }
    return prism(corners, 0, height);
}

inline std::string stl_text(const Triangles& triangles) {
    std::string text = "solid my part\n";
    for (const auto& corners : triangles) {
        text += "facet normal 0 0 0\n outer loop\n";
        for (const Position& corner : corners) {
            text += fmt::format("  vertex {:e}\n", fmt::join(corner, " "));
        }
        text += " endloop\nendfacet\n";
    }
    return text + "endsolid my part\n";
}

// Its header starts as a text file does, as those of some programs do.
inline std::string stl_bytes(const Triangles& triangles) {
    std::string bytes = fmt::format("{:<80}", "solid my part");
    const auto append = [&](auto value) { bytes.append(reinterpret_cast<const char*>(&value), sizeof value); };
    append(static_cast<std::uint32_t>(triangles.size()));
    for (const auto& corners : triangles) {
        bytes.append(12, '\0');
        for (const Position& corner : corners) {
            append(std::array{static_cast<float>(corner[0]), static_cast<float>(corner[1]),
                              static_cast<float>(corner[2])});
        }
        bytes.append(2, '\0');
    }
    return bytes;
}

// Gmsh's format 2.2: a row of cubes along x, each of six tetrahedra, moved by `map`. The first half is "near half" and
// the rest "far"; the ends are "start" and "end".
inline std::string msh_row(int cubes, int order, const std::function<Position(Position)>& map = std::identity()) {
    std::map<Position, int> nodes;
    std::vector<std::string> elements;
    const auto add = [&](int type, int group, std::vector<Position> corners) {
        constexpr std::array<std::array<int, 2>, 6> edges{{{0, 1}, {1, 2}, {0, 2}, {0, 3}, {2, 3}, {1, 3}}};
        for (std::size_t edge = 0, count = corners.size() == 4 ? 6 : 3; order == 2 && edge < count; ++edge) {
            const Position a = corners[edges[edge][0]];
            const Position b = corners[edges[edge][1]];
            corners.push_back({(a[0] + b[0]) / 2, (a[1] + b[1]) / 2, (a[2] + b[2]) / 2});
        }
        std::string line = fmt::format("{0} {1} 2 {2} {2}", elements.size() + 1, type + (order == 2 ? 7 : 0), group);
        for (const Position& corner : corners) {
            line += fmt::format(" {}", nodes.try_emplace(corner, nodes.size() + 1).first->second);
        }
        elements.push_back(line);
    };
    for (int cube = 0; cube < cubes; ++cube) {
        std::array axes{0, 1, 2};
        do {
            std::vector<Position> path{{1.0 * cube, 0, 0}};
            for (const int axis : axes) {
                path.push_back(path.back());
                path.back()[axis] += 1;
            }
            add(4, 2 * cube < cubes ? 1 : 2, path);
            if (cube == 0 && axes[2] == 0) {
                add(2, 3, {path[0], path[1], path[2]});
            }
            if (cube + 1 == cubes && axes[0] == 0) {
                add(2, 4, {path[1], path[2], path[3]});
            }
        } while (std::next_permutation(axes.begin(), axes.end()));
    }
    std::string text =
        fmt::format("$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n4\n2 3 \"start\"\n2 4 \"end\"\n"
                    "3 1 \"near half\"\n3 2 \"far\"\n$EndPhysicalNames\n$Nodes\n{}\n",
                    nodes.size());
    for (const auto& [position, number] : nodes) {
        text += fmt::format("{} {}\n", number, fmt::join(map(position), " "));
    }
    return text +
           fmt::format("$EndNodes\n$Elements\n{}\n{}\n$EndElements\n", elements.size(), fmt::join(elements, "\n"));
}

} // namespace pinnate::testing
