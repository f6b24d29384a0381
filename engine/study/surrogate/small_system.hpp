#pragma once

#include "study/surrogate/member_samples.hpp"

namespace pinnate {

// Whether a member's coefficients solve one linear system.
bool is_one_system(const ReducedBasis& basis);

// The shares of the parts of that system's matrix, and then of its load, for one member after another.
class ShareReader {
public:
    // The form must outlive it.
    explicit ShareReader(const ReducedForm& reduced);

    // None if the mesh cannot follow.
    [[nodiscard]] std::vector<double> read(std::span<const double> parameters);

private:
    const ReducedBasis& m_basis;
    ReducedSystem m_system;
    TermSampler m_slopes;
    TermSampler m_loads;
};

// That system, for the coefficients of fewer modes. Its entries are far smoother in the parameters than they are.
class SmallSystem {
public:
    // The modes are columns of coefficients, orthonormal in the norm of errors. `sizes` are those of the members'
    // fields in that norm.
    SmallSystem(const ReducedBasis& basis, const Matrix& modes, std::span<const MemberSample> members,
                std::span<const double> sizes);

    // A member's shares, so mixed that an error in them makes about that relative error in the fields.
    [[nodiscard]] std::vector<double> mixed_shares(const MemberSample& member) const;
    // What a member's coefficients give of each quantity, by linear regression.
    [[nodiscard]] std::vector<double> readings_of(const MemberSample& member) const;

    // As SurrogatePart has them.
    [[nodiscard]] const Tensor& system() const { return m_system; }
    [[nodiscard]] const Tensor& readings() const { return m_readings; }

private:
    void mix_shares(std::span<const MemberSample> members, std::span<const double> sizes);
    void find_readings(std::span<const MemberSample> members, std::span<const double> sizes, double tolerance);

    Tensor m_system;
    Tensor m_readings;
    Matrix m_mixture;
};

// By Gauss-Jordan elimination with no pivoting, as the exported files do it.
std::vector<double> solve_system(const Tensor& system, std::span<const double> shares);
// Each row of the tensor, whose last axis is as long as `vector`, times that.
std::vector<double> contracted(const Tensor& tensor, std::span<const double> vector);

} // namespace pinnate
