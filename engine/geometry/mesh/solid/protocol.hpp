#pragma once

#include "geometry/csg/face.hpp"

#include <cstdint>
#include <stdexcept>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

// What the engine and the program pinnate-mesher say to each other. A message is its length and then its fields, as
// they lie in memory. Each order gets one answer: an Outcome, then the result or the words of the failure. The program
// keeps its solid between orders. Solids are built at about unit size.
namespace pinnate::mesher {

// A program that was linked with an earlier engine may meet a later mesher.
inline constexpr int protocol_version = 2;

using MessageLength = std::uint64_t;

enum class Order {
    Start,   // Limits
    Build,   // Construction
    Divide,  // a list of Divider; gives a list of InnerFace
    Imprint, // Imprints
    Mesh,    // Sizes; gives Tetrahedra
    Read,    // the text of a STEP file; gives a CadFile
};

enum class Outcome { Done, Failed, TooManyCells, OutOfMemory, OtherVersion };

struct Limits {
    int version = protocol_version;
    std::uint64_t bytes = 0;
};

// Volumes with flat faces, which they may share.
struct Polyhedron {
    struct Polygon {
        Vector3 normal{};
        std::vector<std::vector<int>> loops; // each has the face on its left, seen from where the normal points
        std::array<int, 2> volumes{-1, -1};  // behind it and in front of it; -1 for none

        static auto fields(auto& self) { return std::tie(self.normal, self.loops, self.volumes); }
    };

    std::vector<Vector3> vertices;
    std::vector<Polygon> faces;
    double tolerance = 0; // by which a vertex may miss its faces

    static auto fields(auto& self) { return std::tie(self.vertices, self.faces, self.tolerance); }
};

// The volumes of a file, in one of two forms.
struct Part {
    std::string brep; // as OpenCASCADE stores a shape
    Polyhedron polyhedron;

    static auto fields(auto& self) { return std::tie(self.brep, self.polyhedron); }
};

struct CadFile {
    std::string refusal; // a sentence for the user, if the file cannot be taken
    int line = 0;        // of that fault, if it has one
    std::string brep;    // in millimetres
    Bounds bounds{};
    double millimetres = 0;         // in the file's unit; 0 if it states none
    std::vector<std::string> names; // of each volume's part or body
    std::vector<std::string> notes;

    static auto fields(auto& self) {
        return std::tie(self.refusal, self.line, self.brep, self.bounds, self.millimetres, self.names, self.notes);
    }
};

// Some volumes of a part, with each position multiplied by `factor` and then moved by `offset`.
struct PlacedPart {
    Part part;
    std::vector<int> volumes; // all, if there are none
    double factor = 1;
    Vector3 offset{};

    static auto fields(auto& self) { return std::tie(self.part, self.volumes, self.factor, self.offset); }
};

struct Construction {
    enum class Kind { Cuboid, Ball, Cylinder, Union, Difference, Intersection, NextPart };

    struct Step {
        Kind kind = Kind::Cuboid;
        int operands = 0; // it combines this many of the latest results
        Vector3 from{};   // the lowest corner, the centre, or one end of the axis
        Vector3 to{};
        double radius = 0;
    };

    std::vector<Step> steps;        // in postfix order
    double seam_angle = 0;          // by which balls and cylinders are turned about their axes
    bool merge_faces = true;        // of a union, where they lie on one surface
    std::vector<PlacedPart> parts;  // that the steps take in turn
    std::vector<PlacedPart> inlays; // whose surfaces divide the solid

    static auto fields(auto& self) {
        return std::tie(self.steps, self.seam_angle, self.merge_faces, self.parts, self.inlays);
    }
};

// A whole plane, ellipsoid or cylinder.
struct Divider {
    Vector3 centre{};
    std::array<Vector3, 3> axes{}; // orthonormal; the first is a plane's normal, and the last a cylinder's axis
    Vector3 radii{};               // along those; 0 where the surface does not close
};

// Points of a curve, or of the whole surface that a face is a part of, by which it can be recognised.
using SurfaceMarks = std::array<Vector3, 4>;

// A part of a divider inside the solid.
struct InnerFace {
    SurfaceMarks marks{};
    std::vector<Vector3> samples; // on the face itself; there may be none if it is very narrow

    static auto fields(auto& self) { return std::tie(self.marks, self.samples); }
};

struct Imprints {
    enum class Keep { Nothing, Trace, Face }; // the trace is where it meets the boundary

    std::vector<Keep> faces; // for each InnerFace
    std::vector<Vector3> points;

    static auto fields(auto& self) { return std::tie(self.faces, self.points); }
};

struct Sizes {
    struct Spot {
        Vector3 position{};
        double size = 0;
        double reach = 0; // within which the size does not grow
    };

    double size = 0;
    double turn = 0;
    std::vector<Spot> spots; // where the cells must be smaller
    std::uint64_t most_cells = 0;
    bool wants_grids = false; // since the engine has no formulas for the surfaces

    static auto fields(auto& self) {
        return std::tie(self.size, self.turn, self.spots, self.most_cells, self.wants_grids);
    }
};

// Points of a surface or a curve at even steps of its parameters, so close that interpolation gives the rest.
struct Grid {
    // The polynomials go through this many points each way, or through both if there are just two.
    static constexpr int stencil = 6;

    std::array<int, 2> counts{}; // the second is 1 on a curve
    std::vector<Vector3> points; // the second parameter varies fastest

    static auto fields(auto& self) { return std::tie(self.counts, self.points); }
};

struct Tetrahedra {
    struct Patch {
        SurfaceMarks marks{};
        std::vector<std::array<int, 3>> triangles;
        Grid grid;

        static auto fields(auto& self) { return std::tie(self.marks, self.triangles, self.grid); }
    };

    struct Chain {
        SurfaceMarks marks{};
        std::vector<std::array<int, 2>> segments;
        Grid grid;

        static auto fields(auto& self) { return std::tie(self.marks, self.segments, self.grid); }
    };

    std::vector<Vector3> vertices;
    std::vector<std::array<int, 4>> cells; // none if the faces' triangles cannot be filled, as when they cross
    std::vector<Patch> patches;            // one for each face
    std::vector<Chain> chains;             // for each curve that parts two faces and no more; with grids, for any
    std::vector<int> volumes;              // by cell, counted from 0

    static auto fields(auto& self) {
        return std::tie(self.vertices, self.cells, self.patches, self.chains, self.volumes);
    }
};

template <typename Value>
void put(std::string& message, const Value& value) {
    if constexpr (std::is_trivially_copyable_v<Value>) {
        message.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (std::is_same_v<Value, std::string>) {
        put(message, MessageLength{value.size()});
        message += value;
    } else if constexpr (requires { value.size(); }) {
        put(message, MessageLength{value.size()});
        for (const auto& entry : value) {
            put(message, entry);
        }
    } else {
        std::apply([&](const auto&... field) { (put(message, field), ...); }, Value::fields(value));
    }
}

// Removes a value from the front. Throws std::length_error if the message ends too soon.
template <typename Value>
Value take(std::string_view& message) {
    const auto need = [&](MessageLength bytes) {
        if (bytes > message.size()) {
            throw std::length_error("a message ends too soon");
        }
    };
    Value value{};
    if constexpr (std::is_trivially_copyable_v<Value>) {
        need(sizeof value);
        message.copy(reinterpret_cast<char*>(&value), sizeof value);
        message.remove_prefix(sizeof value);
    } else if constexpr (requires { value.size(); }) {
        const auto count = take<MessageLength>(message);
        need(count);
        value.resize(count);
        for (auto& entry : value) {
            entry = take<typename Value::value_type>(message);
        }
    } else {
        std::apply([&]<typename... Field>(Field&... field) { ((field = take<Field>(message)), ...); },
                   Value::fields(value));
    }
    return value;
}

template <typename... Value>
std::string message_of(const Value&... values) {
    std::string fields;
    (put(fields, values), ...);
    std::string message;
    put(message, MessageLength{fields.size()});
    return message + fields;
}

} // namespace pinnate::mesher
