#pragma once

#include "galerkin/assembler.hpp"
#include "library/motion/small_algebra.hpp"
#include "library/reduced/family_form.hpp"

namespace pinnate {

// Means over the domain at home, of functions in the family's space. A matrix has a row for each function.
class FieldProducts {
public:
    // The form must outlive it.
    FieldProducts(const FamilyForm& form, std::shared_ptr<const galerkin::Space> space, int rule_points);

    [[nodiscard]] const galerkin::Assembler& assembler() const { return m_assembler; }
    [[nodiscard]] const std::vector<int>& owners() const { return m_owners; } // by weight, its field
    [[nodiscard]] const BlockMatrix& mass() const { return m_mass; }

    // Of the products of values and of gradients, with these factors on each field's.
    [[nodiscard]] BlockMatrix matrix(std::span<const double> of_values, std::span<const double> of_gradients) const;
    // Takes each field's mean out of each function, and returns those, a column for each field.
    Matrix remove_means(Matrix& functions) const;
    // By function and field, in such a matrix.
    [[nodiscard]] Matrix squares(const BlockMatrix& matrix, const Matrix& functions) const;
    // Those of the fields that are not listed are set to 0.
    [[nodiscard]] Matrix only(std::span<const int> fields, Matrix functions) const;
    // Weights beyond the space's are left out.
    [[nodiscard]] Matrix as_rows(std::span<const std::vector<double>> weights) const;

private:
    const FamilyForm& m_form;
    galerkin::Assembler m_assembler;
    std::vector<int> m_owners;
    double m_volume = 1;
    BlockMatrix m_mass;
    std::vector<double> m_hats;  // the weights that make every field 1
    std::vector<double> m_means; // by weight
};

// The matrix is symmetric.
Matrix times(const BlockMatrix& matrix, const Matrix& functions);

} // namespace pinnate
