#pragma once

#include "galerkin/batch.hpp"
#include "library/motion/mesh_motion.hpp"
#include "library/reduced/radial_network.hpp"
#include "model/model.hpp"

namespace pinnate {

// What a run that a reduced basis answered names as its strategy.
inline constexpr const char* reduced_strategy = "reduced-basis";

// Some points of a family's integrands, and which of their rows, or slopes of rows, are read there.
struct TermSamples {
    struct Entry {
        int point = 0;
        int row = 0;
        int column = 0; // the variable of a slope
    };

    std::vector<int> integrands;        // by point, ascending; as FamilyForm numbers them
    std::vector<galerkin::Site> points; // as Batch::load_points() takes them
    std::vector<Entry> entries;         // by ascending point
};

// A sum over the whole mesh, as it follows from a few of its terms: parts (shares samples).
struct SampledSum {
    TermSamples samples;
    Matrix shares;
    Matrix parts; // a column for each; of a symmetric matrix, the lower half

    [[nodiscard]] bool empty() const { return parts.columns() == 0; }
};

// An error is expected to be the sum of these, each times what it names.
struct ErrorRule {
    double per_tail = 0; // the share of the fields that the last modes carry
    double constant = 0;
    double per_mesh_error = 1; // as estimated for the nearest anchors
};

struct ReducedQuantity {
    bool is_sampled = false;            // if not, it is measured on the member's model, which takes longer
    std::vector<galerkin::Site> places; // where its point is at home, or where its extreme has been seen
    double usual_size = 0;
    double least_size = 0; // so that a true zero can pass
    ErrorRule rule;
};

// What a library holds to answer a family's members with no training. Each member's local networks are a sum of modes
// on one mesh that follows its shape, and the coefficients of the modes solve Galerkin's equations.
struct ReducedBasis {
    std::vector<Interval> ranges;                 // of the family's varied parameters: all of them, or a part
    std::vector<double> home;                     // the parameters of the member that was meshed
    std::shared_ptr<const galerkin::Space> space; // on that member's mesh
    MeshMotion motion;
    double tolerance = 0;

    Matrix modes;                         // a row for each, and a column for each weight and then each number
    std::vector<double> tail;             // by mode: 1 for the last of its kind, and otherwise 0
    std::vector<double> origin;           // the coefficients about which the form is linearised
    Matrix means;                         // of each mode, a column for each field
    std::vector<Matrix> products;         // by field: the mean products of the modes, about those means
    std::vector<double> least_variations; // by field: what a constant one's errors are relative to

    SampledSum load;                   // the residual at the origin
    std::vector<SampledSum> slopes;    // there, by the coefficients and then by each of their rates
    SampledSum remainder;              // what those leave of the residual
    std::array<SampledSum, 2> start;   // the coefficients and their rates
    std::vector<SampledSum> integrals; // by the problem's
    RadialNetwork guess;               // of a steady member's coefficients, from its task

    std::vector<Expr> stops; // the start, the times at which the data jump, and the end
    Columns steps;           // between each two: where the steps end, as shares of the way

    std::vector<galerkin::Site> probes; // spread over the domain
    std::vector<ReducedQuantity> quantities;
    ErrorRule rule;      // for the fields
    Columns anchors;     // their tasks
    Columns mesh_errors; // by anchor, as estimated: of its fields, and of its quantities. Infinite if it failed
    std::vector<double> fingerprint; // the coefficients at home, which tell if the form is still sampled alike
};

} // namespace pinnate
