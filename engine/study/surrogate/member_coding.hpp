#pragma once

#include "export/surrogate/surrogate.hpp"
#include "study/surrogate/chebyshev_fit.hpp"
#include "study/surrogate/small_system.hpp"

namespace pinnate {

// The outputs of a SurrogatePart, as they follow from a reduced basis's answers, and the way back.
class MemberCoding {
public:
    // The members should be some hundreds, spread over the ranges. The form must outlive it.
    MemberCoding(const ReducedForm& reduced, std::span<const MemberSample> members);

    // Growth helps where the solution is much like a product of powers, and harms where it is a sum of such.
    [[nodiscard]] MemberCoding without_growth() const;
    // For a basis that is one system, and the same members.
    [[nodiscard]] MemberCoding with_system(std::span<const MemberSample> members, std::vector<bool> logarithmic) const;
    // Adds what the polynomials are to give: each output, without its growth and in units of its usual tolerance.
    void encode(std::span<const MemberSample> members, FitSamples& samples) const;
    // With no mesh yet.
    [[nodiscard]] SurrogatePart part_with(const ChebyshevFit& fit) const;
    // A column for each of the part's modes: its coefficients in the basis.
    [[nodiscard]] const Matrix& modes() const { return m_modes; }

private:
    void find_metric(std::span<const MemberSample> members);
    void find_patterns(std::span<const MemberSample> members);
    void find_scales(std::span<const MemberSample> members);
    // The error in the metric that is as large as the variation of some field.
    [[nodiscard]] double size_of_fields(const MemberSample& member) const;
    // Control point after control point, in the metric, and each times the root of its share of the time.
    [[nodiscard]] std::vector<double> weighted_controls(const MemberSample& member) const;
    [[nodiscard]] std::vector<double> outputs_of(const MemberSample& member) const;
    [[nodiscard]] double tolerance_of_rest(const MemberSample& member) const;
    [[nodiscard]] std::vector<double> tolerances_of(const MemberSample& member) const;

    const ReducedForm& m_reduced;
    std::vector<bool> m_logarithmic;
    std::vector<double> m_usual_variations; // by field
    std::vector<double> m_control_weights;
    std::vector<double> m_amplitude_sizes; // that move some node by the mesh's extent
    Matrix m_metric;                       // its transpose takes coefficients to where the norm is Euclid's
    Matrix m_modes;
    Matrix m_patterns; // orthonormal columns that span the weighted controls
    std::optional<SmallSystem> m_system;
    Matrix m_log_units; // a column for each output: the logarithm of its tolerance at z = 0, and then its growth
};

// The extent of the mesh along each axis.
std::vector<double> extents_of(const Mesh& mesh);
double tolerance_of_quantity(const ReducedForm& reduced, std::size_t index);

} // namespace pinnate
