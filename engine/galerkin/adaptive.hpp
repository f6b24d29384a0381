#pragma once

#include "galerkin/goals.hpp"
#include "galerkin/method.hpp"
#include "galerkin/newton.hpp"
#include "geometry/mesh/refinement.hpp"

#include <map>

namespace pinnate::galerkin {

// The solution on one mesh, with estimates of its errors.
struct Level {
    std::shared_ptr<const MeshFunction> fields;
    std::vector<double> parameters; // the problem's, with its unknowns as found
    // A solution in the same space that lies about as far from that one as the truth does, or further.
    std::shared_ptr<const MeshFunction> rougher;
    std::vector<double> rougher_parameters;
    double field_error = 0;    // of the worst field, in the verdict's measure
    double quantity_error = 0; // of the worst quantity that converges, over what the tolerance allows it
    double gap = 0;            // the worst field's, to one degree less
    // Where three materials or more meet, a singularity may be so strong that no degree sees it. This is how far the
    // fields moved when such junctions were last refined, if they were just now.
    double junction_move = 0;
    std::optional<double> mode_separation; // where the mode nearest a guess was sought, as in Start
    double imbalance = 0;                  // the share of a field's sources that only a multiplier balances
};

// The layers that are cut into a mesh at its singular ridges, and at the sides that are set.
struct Layering {
    int count = 2;
    std::vector<bool> sides;
};

// Solves, estimates the error, and refines where that matters to the fields and the quantities.
class AdaptiveSolver {
public:
    // Throws NoWeakForm. The analysis must outlive it. A nonlinear problem starts from `start`, or else its [guess].
    AdaptiveSolver(const ProblemAnalysis& analysis, const WeakForm& form, Mesh first, Method method, Control control,
                   std::shared_ptr<const Solution> start = {});
    AdaptiveSolver(const AdaptiveSolver&) = delete;
    AdaptiveSolver& operator=(const AdaptiveSolver&) = delete;

    // Each throws Failure.
    Level solve();
    // Aims to bring the errors to these shares of what the tolerance allows.
    void refine(double field_share, double quantity_share);

    // The steps of that, for solvers that share a mesh. The marks are for mesh(), and empty if layers must come first.
    [[nodiscard]] Marks mark(double field_share, double quantity_share);
    [[nodiscard]] const Mesh& mesh() const { return m_mesh; }
    [[nodiscard]] Layering layering() const { return {m_layers, m_layered_sides}; }
    void take_mesh(Mesh mesh, Layering layering);

    // The latest level's weights and then its numbers, until the mesh changes.
    [[nodiscard]] const std::vector<double>& solution() const { return m_newton->solution(); }
    // Whether the latest level has no other solution near it.
    [[nodiscard]] bool is_isolated() const { return m_newton->is_isolated(); }
    [[nodiscard]] const Formulation& formulation() const { return m_formulation; }

private:
    struct FollowedQuantity {
        QuantityGoal goal;
        double tolerance = 0;
        GoalChange latest;
        std::vector<double> refined_changes; // at each level that was refined for it

        [[nodiscard]] bool diverges() const;
    };

    void solve_equations(double accuracy);
    [[nodiscard]] Start start_from(std::shared_ptr<const Solution> fields, std::vector<double> numbers) const;
    // What the coarser space lacks of a solution of the system, or of its transpose.
    [[nodiscard]] std::vector<double> gap_to_coarser(std::vector<double> x, bool transposed) const;
    void calibrate(const MeshFunction& fields, double gap);
    [[nodiscard]] double imbalance() const;
    // False if no boundary layer is missed, beside the gap and that share of the tolerance.
    bool add_boundary_layers(double share);
    // `closer` are cells of the layered mesh, each with how often to bisect it at least.
    Marks mark_by(std::span<const double> indicators, double gain, const std::map<std::size_t, int>& closer);

    const ProblemAnalysis& m_analysis;
    Method m_method;
    Control m_control;
    Mesh m_mesh; // before its layers are cut
    int m_layers = 2;
    int m_most_layers = 0;
    std::vector<bool> m_layered_sides;
    std::shared_ptr<const LayeredMesh> m_layered;
    Formulation m_formulation;
    std::vector<FollowedQuantity> m_quantities;
    Start m_start;
    bool m_seeks_mode;

    std::optional<Assembler> m_assembler;
    std::optional<Newton> m_newton;
    std::optional<FactoredSystem> m_coarser;
    std::vector<double> m_gap;
    FieldChanges m_fields;
    std::vector<double> m_missed; // as missed_layers() gives them

    std::shared_ptr<const MeshFunction> m_earlier;
    double m_earlier_gap = 0;
    int m_earlier_layers = 0;
    double m_moved = 0;        // the fields, from the earlier mesh
    bool m_ridges_led = false; // whether they held much of its error
    bool m_has_junctions = false;
    double m_error_share = 1; // of the gap
};

} // namespace pinnate::galerkin
