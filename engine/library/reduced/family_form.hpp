#pragma once

#include "analysis/weak/transient_form.hpp"
#include "galerkin/formulation.hpp"

namespace pinnate {

// One member's weak form, steady or in time.
struct MemberForm {
    // Throws NoWeakForm.
    explicit MemberForm(Problem problem);

    [[nodiscard]] const ProblemAnalysis& space() const { return transient ? transient->space : whole; }
    [[nodiscard]] const WeakForm& form() const { return transient ? transient->form : m_steady; }
    // The initial values and rates, whose jumps a mesh follows.
    [[nodiscard]] std::vector<Expr> start_formulas() const;

    ProblemAnalysis whole;
    std::optional<TransientForm> transient;

private:
    WeakForm m_steady;
};

// An integral in a quantity, or a quantity's own formula, as an integrand whose last row it is.
struct QuantityTerm {
    int integrand = 0;
    std::optional<galerkin::MeshPlace> place; // none if it is the same everywhere
    std::vector<Expr> position;               // of the parameters, if that is one point
    std::optional<Expr> time;                 // likewise, if it is read at one
};

// A family's weak form and quantities, compiled once with the parameters as inputs. A moment's parameters are the
// problem's, one that is not used, and then the value of each of the problem's integrals. Threads may share it.
class FamilyForm {
public:
    // The space is on the mesh of `home`.
    FamilyForm(std::shared_ptr<const MemberForm> home, const galerkin::Space& space);

    [[nodiscard]] const MemberForm& home() const { return *m_home; }
    [[nodiscard]] const Problem& problem() const { return m_home->whole.problem; }
    [[nodiscard]] const galerkin::Formulation& formulation() const { return m_formulation; }
    [[nodiscard]] std::size_t fields() const { return m_home->form().equations.size(); }
    [[nodiscard]] std::size_t numbers() const { return m_formulation.numbers().size(); }
    // How many variables the fields have at a point.
    [[nodiscard]] std::size_t jets() const { return m_formulation.first_number_row(); }
    [[nodiscard]] std::size_t first_integral() const { return problem().parameters.size() + 1; }
    // Sets the coefficients of Lagrange multipliers to 0. They have no scale, and count only through the fields.
    void drop_multipliers(std::span<double> coefficients) const;

    std::vector<galerkin::Term> terms; // the first integrands
    std::vector<std::shared_ptr<const galerkin::Integrand>> integrands;
    std::array<int, 2> start{}; // the integrands whose rows are the initial values, and rates
    // By the problem's. Those that need second derivatives or the like have none.
    std::vector<std::optional<QuantityTerm>> integrals;
    std::vector<std::optional<QuantityTerm>> quantities;
    int order = 0;           // in time
    bool loads_vary = false; // in time
    bool slopes_vary = false;

private:
    int add(const std::vector<Expr>& rows);
    std::optional<QuantityTerm> reading_of(const Expr& formula, const Place& place, const Mesh& mesh,
                                           std::optional<Quantity::Kind> kind);

    std::shared_ptr<const MemberForm> m_home;
    galerkin::Formulation m_formulation;
};

} // namespace pinnate
