#pragma once

#include "library/building/workers.hpp"
#include "library/family.hpp"
#include "library/motion/followed_shape.hpp"
#include "library/reduced/family_form.hpp"
#include "methods/local/local_training.hpp"

namespace pinnate {

// Like Family::draw(), but often at or near the ends of the ranges, where members are hardest.
Task draw_outer(const Family& family, Random& random);

// About the most memory that solving a member takes, with so many weights.
double bytes_to_solve(int dimensions, std::size_t fields, double weights);

struct PlacedMember {
    std::shared_ptr<const MemberForm> form;
    Mesh first; // the family's, on its shape
};

// One mesh and one basis for all the members of a family. Threads may share it.
class FamilyMesh {
public:
    // Throws NoWeakForm and MeshFailure; and ShapeChange, naming a member, if no mesh follows them all.
    FamilyMesh(const Family& family, Workers& workers, const HiddenLayerSource& source);

    [[nodiscard]] const Family& family() const { return m_family; }
    [[nodiscard]] const std::shared_ptr<const MemberForm>& home() const { return m_home; }
    [[nodiscard]] const FollowedShape& shape() const { return *m_shape; }
    [[nodiscard]] const galerkin::Method& method() const { return m_method; }

    // Throws as the constructor does.
    [[nodiscard]] PlacedMember place(const Task& task) const;
    // A mesh at home that is refined from the first, on the member's shape.
    [[nodiscard]] Mesh on(const PlacedMember& member, const Mesh& mesh) const;
    // Its basis keeps the features that it has at home. The member must outlive it.
    [[nodiscard]] galerkin::Method method_on(const PlacedMember& member) const;

    // The first mesh, fine enough to see the narrow features of the formulas of all the members that were tried.
    [[nodiscard]] const Mesh& resolved() const { return m_resolved; }
    [[nodiscard]] galerkin::Layering first_layering() const;
    [[nodiscard]] LayeredMesh layered(const Mesh& mesh, const galerkin::Layering& layering) const;
    [[nodiscard]] std::shared_ptr<const galerkin::Space> space_on(Mesh mesh) const;

private:
    const Family& m_family;
    std::shared_ptr<const MemberForm> m_home;
    std::optional<FollowedShape> m_shape;
    std::optional<galerkin::Formulation> m_formulation;
    Network m_hidden;
    galerkin::Method m_method;
    Mesh m_resolved;
};

} // namespace pinnate
