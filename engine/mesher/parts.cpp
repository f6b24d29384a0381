#include "mesher/parts.hpp"

#include <BOPTools_AlgoTools.hxx>
#include <BRepBuilderAPI_Transform.hxx>
#include <BRep_Builder.hxx>
#include <BinTools.hxx>
#include <Geom_Line.hxx>
#include <Geom_Plane.hxx>
#include <Precision.hxx>
#include <TopExp.hxx>
#include <TopTools_IndexedMapOfShape.hxx>
#include <TopoDS.hxx>

#include <algorithm>
#include <map>
#include <sstream>

namespace pinnate::mesher {
namespace {

// Builds the topology directly, which is known, where sewing would have to find it again.
class PolyhedronBuilder {
public:
    explicit PolyhedronBuilder(const PlacedPart& placed)
        : m_polyhedron(placed.part.polyhedron),
          m_tolerance(std::max(Precision::Confusion(), placed.factor * m_polyhedron.tolerance)) {
        for (const Vector3& vertex : m_polyhedron.vertices) {
            const auto [x, y, z] = step(placed.offset, placed.factor, vertex);
            m_builder.MakeVertex(m_vertices.emplace_back(), m_points.emplace_back(x, y, z), m_tolerance);
        }
    }

    std::vector<TopoDS_Shape> solids() {
        std::map<int, TopoDS_Shell> shells;
        for (const Polyhedron::Polygon& polygon : m_polyhedron.faces) {
            const TopoDS_Face face = face_of(polygon);
            for (const int side : {0, 1}) {
                if (const int volume = polygon.volumes[side]; volume >= 0) {
                    if (!shells.contains(volume)) {
                        m_builder.MakeShell(shells[volume]);
                    }
                    m_builder.Add(shells[volume], side == 0 ? TopoDS_Shape(face) : face.Reversed());
                }
            }
        }
        std::vector<TopoDS_Shape> found;
        found.reserve(shells.size());
        for (const auto& [volume, faces] : shells) {
            found.push_back(solid_of(faces));
        }
        return found;
    }

private:
    TopoDS_Shape edge_between(int from, int to) {
        const auto [low, high] = std::minmax(from, to);
        TopoDS_Edge& edge = m_edges[{low, high}];
        if (edge.IsNull()) {
            const gp_Vec along(m_points[low], m_points[high]);
            m_builder.MakeEdge(edge, new Geom_Line(m_points[low], along), m_tolerance);
            m_builder.Add(edge, m_vertices[low].Oriented(TopAbs_FORWARD));
            m_builder.Add(edge, m_vertices[high].Oriented(TopAbs_REVERSED));
            m_builder.Range(edge, 0, along.Magnitude());
        }
        return edge.Oriented(from < to ? TopAbs_FORWARD : TopAbs_REVERSED);
    }

    TopoDS_Face face_of(const Polyhedron::Polygon& polygon) {
        const auto [x, y, z] = polygon.normal;
        TopoDS_Face face;
        m_builder.MakeFace(face, new Geom_Plane(m_points.at(polygon.loops.at(0).at(0)), gp_Dir(x, y, z)), m_tolerance);
        for (const std::vector<int>& loop : polygon.loops) {
            TopoDS_Wire wire;
            m_builder.MakeWire(wire);
            for (std::size_t i = 0; i < loop.size(); ++i) {
                m_builder.Add(wire, edge_between(loop[i], loop[(i + 1) % loop.size()]));
            }
            wire.Closed(true);
            m_builder.Add(face, wire);
        }
        return face;
    }

    // With a shell for the outside and one for each void.
    TopoDS_Shape solid_of(const TopoDS_Shell& faces) {
        TopTools_ListOfShape pieces;
        BOPTools_AlgoTools::MakeConnexityBlocks(faces, TopAbs_EDGE, TopAbs_FACE, pieces);
        TopoDS_Solid solid;
        m_builder.MakeSolid(solid);
        for (const TopoDS_Shape& piece : pieces) {
            TopoDS_Shell shell;
            m_builder.MakeShell(shell);
            for (const TopoDS_Shape& face : shapes_in(piece, TopAbs_FACE)) {
                m_builder.Add(shell, face);
            }
            shell.Closed(true);
            m_builder.Add(solid, shell);
        }
        return solid;
    }

    const Polyhedron& m_polyhedron;
    double m_tolerance;
    BRep_Builder m_builder;
    std::vector<gp_Pnt> m_points;
    std::vector<TopoDS_Vertex> m_vertices;
    std::map<std::array<int, 2>, TopoDS_Edge> m_edges;
};

std::vector<TopoDS_Shape> solids_of_brep(const PlacedPart& placed) {
    std::istringstream stream(placed.part.brep);
    TopoDS_Shape shape;
    BinTools::Read(shape, stream);
    gp_Trsf placement;
    placement.SetScaleFactor(placed.factor);
    placement.SetTranslationPart({placed.offset[0], placed.offset[1], placed.offset[2]});
    return shapes_in(BRepBuilderAPI_Transform(shape, placement, true).Shape(), TopAbs_SOLID);
}

} // namespace

std::vector<TopoDS_Shape> shapes_in(const TopoDS_Shape& shape, TopAbs_ShapeEnum type) {
    TopTools_IndexedMapOfShape found;
    TopExp::MapShapes(shape, type, found);
    std::vector<TopoDS_Shape> shapes;
    for (int index = 1; index <= found.Extent(); ++index) {
        shapes.push_back(found(index));
    }
    return shapes;
}

TopoDS_Shape compound_of(const std::vector<TopoDS_Shape>& shapes) {
    const BRep_Builder builder;
    TopoDS_Compound compound;
    builder.MakeCompound(compound);
    for (const TopoDS_Shape& shape : shapes) {
        builder.Add(compound, shape);
    }
    return compound;
}

TopoDS_Shape shape_of(const PlacedPart& placed) {
    const std::vector<TopoDS_Shape> all =
        placed.part.brep.empty() ? PolyhedronBuilder(placed).solids() : solids_of_brep(placed);
    std::vector<TopoDS_Shape> chosen;
    std::ranges::transform(placed.volumes, std::back_inserter(chosen), [&](int volume) { return all.at(volume); });
    return compound_of(chosen.empty() ? all : chosen);
}

} // namespace pinnate::mesher
