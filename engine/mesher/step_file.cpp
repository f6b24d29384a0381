#include "mesher/step_file.hpp"

#include "mesher/parts.hpp"

#include <BOPAlgo_Builder.hxx>
#include <BRepBndLib.hxx>
#include <BRepGProp.hxx>
#include <BRep_Tool.hxx>
#include <BinTools.hxx>
#include <GProp_GProps.hxx>
#include <Interface_Check.hxx>
#include <Message.hxx>
#include <Message_Messenger.hxx>
#include <STEPConstruct_ExternRefs.hxx>
#include <STEPConstruct_UnitContext.hxx>
#include <STEPControl_Reader.hxx>
#include <ShapeAnalysis_Shell.hxx>
#include <ShapeFix_Solid.hxx>
#include <StepBasic_Product.hxx>
#include <StepBasic_ProductDefinition.hxx>
#include <StepBasic_ProductDefinitionFormation.hxx>
#include <StepData_StepModel.hxx>
#include <StepGeom_GeomRepContextAndGlobUnitAssCtxAndGlobUncertaintyAssCtx.hxx>
#include <StepGeom_GeometricRepresentationContextAndGlobalUnitAssignedContext.hxx>
#include <StepRepr_GlobalUnitAssignedContext.hxx>
#include <StepShape_ManifoldSolidBrep.hxx>
#include <TopExp.hxx>
#include <TopoDS.hxx>
#include <TransferBRep.hxx>
#include <Transfer_TransientProcess.hxx>
#include <XSControl_TransferReader.hxx>
#include <XSControl_WorkSession.hxx>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

// STEPControl_Reader follows no reference to another file. Gmsh's own import does, so it is not used.
namespace pinnate::mesher {
namespace {

// Of an assembly's size: bodies that are closer than this touch.
constexpr double contact_share = 1e-6;

struct Refusal {
    std::string reason;
    int line = 0;
};

// Keeps the line of the parser's first complaint, which it only prints.
class SyntaxListener final : public Message_Printer {
public:
    mutable int line = 0;

private:
    void send(const TCollection_AsciiString& text, const Message_Gravity /*gravity*/) const override {
        constexpr std::string_view marker = "Line ";
        const std::string message = text.ToCString();
        if (const std::size_t at = message.find(marker); at != std::string::npos && line == 0) {
            std::istringstream(message.substr(at + marker.size())) >> line;
            line = std::max(1, line - 1); // it counts from 2
        }
    }
};

std::string text_of(const Handle(TCollection_HAsciiString) & text) {
    return text.IsNull() ? "" : text->ToCString();
}

double volume_of(const TopoDS_Shape& solid) {
    GProp_GProps properties;
    BRepGProp::VolumeProperties(solid, properties);
    return properties.Mass();
}

Bounds bounds_of(const TopoDS_Shape& shape) {
    Bnd_Box box;
    BRepBndLib::AddOptimal(shape, box, false, false);
    box.SetGap(0);
    Bounds bounds{};
    box.Get(bounds[0].low, bounds[1].low, bounds[2].low, bounds[0].high, bounds[1].high, bounds[2].high);
    return bounds;
}

class StepReader {
public:
    CadFile read(const std::string& text) && {
        parse(text);
        find_unit();
        m_reader.TransferRoots();
        refuse_outside_parts();
        refuse_lost_solids(text);
        gather_solids();
        join_solids();
        const TopoDS_Shape whole = compound_of(m_solids);
        m_file.bounds = bounds_of(whole);
        std::ostringstream stream;
        BinTools::Write(whole, stream);
        m_file.brep = std::move(stream).str();
        return std::move(m_file);
    }

private:
    template <typename Type>
    [[nodiscard]] std::vector<Handle(Type)> entities() const {
        std::vector<Handle(Type)> found;
        for (int index = 1; index <= m_reader.Model()->NbEntities(); ++index) {
            if (auto entity = Handle(Type)::DownCast(m_reader.Model()->Value(index)); !entity.IsNull()) {
                found.push_back(entity);
            }
        }
        return found;
    }

    [[nodiscard]] std::vector<TopoDS_Shape> made_of(const Handle(Standard_Transient) & entity,
                                                    TopAbs_ShapeEnum type) const {
        return shapes_in(TransferBRep::ShapeResult(m_reader.WS()->TransferReader()->TransientProcess(), entity), type);
    }

    [[nodiscard]] std::string place_of(const gp_Pnt& point) const {
        const gp_XYZ own = point.XYZ() / (m_file.millimetres > 0 ? m_file.millimetres : 1);
        return fmt::format("({:.6g}, {:.6g}, {:.6g})", own.X(), own.Y(), own.Z());
    }

    void parse(const std::string& text) {
        const Handle(SyntaxListener) listener = new SyntaxListener;
        listener->SetTraceLevel(Message_Trace);
        Message::DefaultMessenger()->ChangePrinters().Clear();
        Message::DefaultMessenger()->AddPrinter(listener);
        std::istringstream stream(text);
        if (m_reader.ReadStream("part", stream) != IFSelect_RetDone || listener->line > 0) {
            throw Refusal{"This does not follow the syntax of STEP. Export the file again.", listener->line};
        }
    }

    void find_unit() {
        std::set<double> factors;
        const auto note_units = [&](const auto& contexts) {
            for (const auto& context : contexts) {
                STEPConstruct_UnitContext units;
                units.ComputeFactors(context->GlobalUnitAssignedContext());
                if (units.LengthDone()) {
                    factors.insert(units.LengthFactor());
                }
            }
        };
        note_units(entities<StepGeom_GeomRepContextAndGlobUnitAssCtxAndGlobUncertaintyAssCtx>());
        note_units(entities<StepGeom_GeometricRepresentationContextAndGlobalUnitAssignedContext>());
        m_file.millimetres = factors.empty() ? 0 : factors.size() == 1 ? *factors.begin() : 1;
        if (factors.size() > 1) {
            m_file.notes.emplace_back("Its parts are in several units, and all are converted to millimetres.");
        }
    }

    void refuse_outside_parts() const {
        STEPConstruct_ExternRefs references(m_reader.WS());
        references.LoadExternRefs();
        for (int index = 1; index <= references.NbExternRefs(); ++index) {
            const auto product = references.ProdDef(index);
            if (product.IsNull() || made_of(product, TopAbs_FACE).empty()) {
                const char* name = references.FileName(index);
                throw Refusal{fmt::format("This assembly keeps a part in another file, '{}', which is not opened. "
                                          "Export it as a single file.",
                                          name == nullptr ? "" : name)};
            }
        }
    }

    void refuse_leak(const TopoDS_Shape& shape) const {
        ShapeAnalysis_Shell analysis;
        analysis.CheckOrientedShells(shape, true);
        if (analysis.HasFreeEdges()) {
            const TopoDS_Edge edge = TopoDS::Edge(shapes_in(analysis.FreeEdges(), TopAbs_EDGE).at(0));
            throw Refusal{fmt::format("The surface is not closed: the edge from {} to {} has only one face. Export "
                                      "the part as a solid.",
                                      place_of(BRep_Tool::Pnt(TopExp::FirstVertex(edge))),
                                      place_of(BRep_Tool::Pnt(TopExp::LastVertex(edge))))};
        }
    }

    // The line on which an entity is defined; 0 if it is not found.
    [[nodiscard]] int line_of(const Handle(Standard_Transient) & entity, std::string_view text) const {
        const std::string label = fmt::format("\n#{}", m_reader.StepModel()->IdentLabel(entity));
        for (std::size_t at = text.find(label); at != std::string::npos; at = text.find(label, at + 1)) {
            if (text.substr(at + label.size()).find_first_of(" =") == 0) {
                return static_cast<int>(std::ranges::count(text.substr(0, at), '\n')) + 2;
            }
        }
        return 0;
    }

    // OpenCASCADE passes over what it cannot make, and a part would then be missing without a word.
    void refuse_lost_solids(std::string_view text) const {
        for (const auto& entity : entities<StepShape_ManifoldSolidBrep>()) {
            std::ranges::for_each(made_of(entity, TopAbs_SHELL), [&](const auto& shell) { refuse_leak(shell); });
            if (made_of(entity, TopAbs_SOLID).empty()) {
                throw Refusal{"This solid cannot be built from its faces, or belongs to no part. Export the file "
                              "again.",
                              line_of(entity, text)};
            }
        }
    }

    // That of the smallest product that holds it, or its own if that has several bodies.
    void name_solids() {
        std::map<const TopoDS_TShape*, std::pair<std::size_t, std::string>> owners;
        for (const auto& definition : entities<StepBasic_ProductDefinition>()) {
            if (definition->Formation().IsNull() || definition->Formation()->OfProduct().IsNull()) {
                continue;
            }
            const Handle(StepBasic_Product) product = definition->Formation()->OfProduct();
            const std::string name = text_of(text_of(product->Name()).empty() ? product->Id() : product->Name());
            const std::vector<TopoDS_Shape> solids = made_of(definition, TopAbs_SOLID);
            for (const TopoDS_Shape& solid : solids) {
                auto& owner = owners.try_emplace(solid.TShape().get(), solids.size(), name).first->second;
                owner = solids.size() <= owner.first ? std::pair(solids.size(), name) : owner;
            }
        }
        for (const auto& entity : entities<StepShape_ManifoldSolidBrep>()) {
            const std::string name = text_of(entity->Name());
            for (const TopoDS_Shape& solid : made_of(entity, TopAbs_SOLID)) {
                if (auto& owner = owners[solid.TShape().get()]; owner.first != 1 && !name.empty() && name != "NONE") {
                    owner.second = name;
                }
            }
        }
        for (const TopoDS_Shape& solid : m_solids) {
            m_file.names.push_back(owners[solid.TShape().get()].second);
        }
    }

    void gather_solids() {
        const TopoDS_Shape all = m_reader.OneShape();
        m_solids = shapes_in(all, TopAbs_SOLID);
        if (m_solids.empty()) {
            for (const TopoDS_Shape& shell : shapes_in(all, TopAbs_SHELL)) {
                refuse_leak(shell);
                m_solids.push_back(ShapeFix_Solid().SolidFromShell(TopoDS::Shell(shell)));
            }
            // Whether one closed surface inside another is a body or a void, the file does not say.
            if (m_solids.size() != 1) {
                throw Refusal{"This file holds no solid. Export the part as a solid, and not as surfaces or curves."};
            }
        }
        if (shapes_in(all, TopAbs_FACE).size() > shapes_in(compound_of(m_solids), TopAbs_FACE).size()) {
            m_file.notes.emplace_back("Its surfaces that bound no solid are left out.");
        }
        name_solids();
    }

    void join_solids() {
        if (m_solids.size() == 1) {
            return;
        }
        BOPAlgo_Builder builder;
        std::ranges::for_each(m_solids, [&](const TopoDS_Shape& solid) { builder.AddArgument(solid); });
        const Bounds bounds = bounds_of(compound_of(m_solids));
        builder.SetFuzzyValue(contact_share * std::ranges::max(bounds, {}, &Interval::length).length());
        builder.SetNonDestructive(true);
        builder.Perform();
        if (builder.HasErrors()) {
            throw Refusal{"Its bodies touch in a way that OpenCASCADE cannot follow. Unite them before exporting."};
        }
        std::multimap<double, std::size_t> by_volume;
        for (std::size_t solid = 0; solid < m_solids.size(); ++solid) {
            by_volume.emplace(volume_of(m_solids[solid]), solid);
        }
        std::vector<TopoDS_Shape> pieces;
        std::vector<std::string> names;
        std::set<std::string> overlaps;
        for (const auto& [volume, solid] : by_volume) {
            TopTools_ListOfShape own = builder.Modified(m_solids[solid]);
            if (own.IsEmpty()) {
                own.Append(m_solids[solid]);
            }
            for (const TopoDS_Shape& piece : own) {
                const auto taken = std::ranges::find_if(pieces, [&](const auto& each) { return each.IsSame(piece); });
                if (taken == pieces.end()) {
                    pieces.push_back(piece);
                    names.push_back(m_file.names[solid]);
                } else if (const std::string& name = names[taken - pieces.begin()]; name != m_file.names[solid]) {
                    overlaps.insert(
                        fmt::format("'{0}' and '{1}' overlap. What they share counts as the smaller, '{0}'.", name,
                                    m_file.names[solid]));
                }
            }
        }
        m_solids = std::move(pieces);
        m_file.names = std::move(names);
        m_file.notes.insert(m_file.notes.end(), overlaps.begin(), overlaps.end());
    }

    STEPControl_Reader m_reader;
    std::vector<TopoDS_Shape> m_solids;
    CadFile m_file;
};

} // namespace

CadFile read_step_file(const std::string& text) {
    try {
        return StepReader().read(text);
    } catch (const Refusal& refusal) {
        return {.refusal = refusal.reason, .line = refusal.line};
    }
}

} // namespace pinnate::mesher
