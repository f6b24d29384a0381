#pragma once

#include "expression/expr.hpp"

#include <pinnate/data.hpp>

#include <array>

// A family as one model of its parameters. With z those parameters, each stretched to run from -1 to 1, its outputs are
//
//     y_o = exp(growth_o . z) sum over k of weights_ko prod over j of T_(degrees_kj)(z_j),
//
// where T are Chebyshev's polynomials. The nodes' positions and the fields there are linear in some of the outputs.
namespace pinnate {

// How many control points a cubic step adds.
inline constexpr std::size_t controls_per_step = 3;
// By this share of the duration a time may miss the start or the end, since those are learned too.
inline constexpr double time_slack = 1e-4;

// For a part of the ranges, with a mesh of its own. Its outputs are the quantities, the amplitudes of the mesh's
// motion, the stops in time, and the rest. Those are the modes' coefficients, unless it has a history or a system.
struct SurrogatePart {
    Box ranges;                    // of the parameters
    std::vector<bool> logarithmic; // whether each is stretched on that scale
    std::size_t quantities = 0;
    Tensor degrees; // [terms, parameters]
    Tensor weights; // [terms, outputs]
    Tensor growth;  // [outputs, parameters]

    Tensor motion;                  // [nodes, dimensions, amplitudes]; the first amplitude is 1
    Tensor modes;                   // [nodes, fields, modes]
    std::vector<std::size_t> cells; // the corners of each, among its own nodes

    // The stops are the start, the times at which the data jump, and the end. On a clock that shows i at stop i, the
    // knots are where the steps begin and end. A steady family has neither.
    std::size_t stops = 0;
    std::vector<double> knots;
    Tensor history; // [controls, modes, the rest]: the control points of the coefficients' Bézier curves

    Tensor system;   // [the rest, modes, modes + 1]: the coefficients' equations, each ending in its right side
    Tensor readings; // [quantities, modes]: with a system, what the coefficients add to the quantities

    [[nodiscard]] std::size_t outputs() const { return growth.shape[0]; }
    [[nodiscard]] std::size_t nodes() const { return modes.shape[0]; }
    [[nodiscard]] std::size_t amplitudes() const { return motion.shape[2]; }
    [[nodiscard]] std::size_t mode_count() const { return modes.shape[2]; }
    [[nodiscard]] std::size_t first_stop() const { return quantities + amplitudes(); }
    [[nodiscard]] std::size_t first_of_rest() const { return first_stop() + stops; }
    [[nodiscard]] std::size_t rest() const { return outputs() - first_of_rest(); }
    [[nodiscard]] bool has_system() const { return !system.values.empty(); }
    [[nodiscard]] std::size_t highest_degree() const;
};

// All of its text may be the user's own.
struct Surrogate {
    std::string title;
    std::vector<std::string> inputs; // the parameters that have a range, and then the time of a transient
    Box ranges;                      // of those
    std::vector<std::string> coordinates;
    std::vector<std::string> fields;
    std::vector<double> field_offsets; // added to the fields, as for degC; empty if all are 0
    std::vector<std::string> quantities;
    std::map<std::string, std::string> metadata; // of docs/formats.md
    // A member belongs to the first whose ranges hold it. The nodes are those of all parts in turn.
    std::vector<SurrogatePart> parts;

    [[nodiscard]] std::size_t nodes() const;
    // Among those nodes.
    [[nodiscard]] std::vector<std::size_t> cells() const;
};

// In the formulas below, coordinate i is input i, and field o is the part's output o.

Expr part_holds(const SurrogatePart& part);
// The z above.
std::vector<Expr> unit_parameters(const SurrogatePart& part);

struct BezierWeights {
    Expr first_control;
    std::array<Expr, controls_per_step + 1> weights; // of that one and the next; NaN before the start and after the end
};

BezierWeights bezier_weights(const SurrogatePart& part);

// Each of these is the bytes of a file.
std::string to_onnx(const Surrogate& surrogate);
std::string to_safetensors(const Surrogate& surrogate);
// A header defines nothing that other files can link to. The name is as for to_c_header().
std::string to_c(const Surrogate& surrogate, std::string_view name, bool is_header);

} // namespace pinnate
