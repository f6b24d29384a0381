#pragma once

#include "library/motion/attachments.hpp"
#include "library/motion/mesh_motion.hpp"

namespace pinnate {

// One first mesh for all the members of a family, whose shapes may differ. Threads may share it.
class FollowedShape {
public:
    // The mesh is that of `home`, with no cell split. `members` are values of the parameters, which the motion is
    // learnt from. Throws ShapeChange. `followed` are as for Attachments.
    FollowedShape(const ProblemAnalysis& home, const WeakForm& form, std::span<const Expr> followed, Mesh first,
                  const Columns& members);

    [[nodiscard]] const Mesh& first() const { return m_first; }
    [[nodiscard]] bool moves() const { return m_motion.modes.columns() > 0; }
    // With its sides on the member's surfaces. Throws ShapeChange if it folds, or leaves them.
    [[nodiscard]] Mesh first_at(std::span<const double> parameters) const;
    // Throws ShapeChange unless that mesh has the member's boundary and materials.
    void require_fit(const Mesh& moved, const ProblemAnalysis& member) const;
    // For a mesh that is refined from first().
    [[nodiscard]] MeshMotion motion_of(const Mesh& fine) const;

private:
    void learn_modes(const Columns& members);
    void choose_ties(const Columns& members, const Columns& amplitudes);
    void require_materials(const Mesh& moved, std::span<const double> parameters) const;

    Mesh m_first;
    std::vector<double> m_home;
    std::optional<int> m_time_parameter;
    std::vector<Expr> m_data; // the formulas whose jumps the mesh follows
    std::optional<Attachments> m_attachments;
    std::vector<MeshMotion::Tie> m_all_ties;
    MeshMotion m_motion;
    Columns m_amplitudes; // of the members that it was learnt from
};

// A mesh that is refined from one member's first mesh, as it lies in another's.
Mesh carried(Mesh fine, const Mesh& from, const Mesh& to);

} // namespace pinnate
