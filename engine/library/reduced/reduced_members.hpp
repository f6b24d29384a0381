#pragma once

#include "library/reduced/reduced_solver.hpp"
#include "library/transfer.hpp"

#include <mutex>

namespace pinnate {

// A library's reduced bases, as one problem of its family sees them. Parameters are that problem's. Threads may share
// it.
class ReducedMembers {
public:
    struct Solved {
        MemberAnswer answer;
        std::optional<Model> model;
    };

    // Null if there are none that serve it. Then `why_not` says why, if there are some that do not.
    static std::shared_ptr<const ReducedMembers> open(const Transfer& transfer, const Problem& problem,
                                                      std::string* why_not = nullptr);

    ReducedMembers(Transfer transfer, Problem problem);

    [[nodiscard]] const Problem& problem() const { return m_problem; }
    // Nothing far outside the ranges, and where Newton's method fails.
    [[nodiscard]] std::optional<Solved> solve(std::span<const double> parameters, bool with_model) const;
    // Which of the library's bases is nearest to the member, and by what share of a range that lies outside it.
    [[nodiscard]] std::pair<std::size_t, double> nearest_basis(std::span<const double> family_values) const;

private:
    struct Part {
        std::shared_ptr<const ReducedForm> reduced;
        mutable std::vector<std::unique_ptr<ReducedSolver>> idle;
    };

    [[nodiscard]] MemberAnswer in_own_terms(const MemberAnswer& family,
                                            const std::function<const Model&()>& model) const;

    Transfer m_transfer;
    Problem m_problem;
    bool m_is_identity;
    std::vector<int> m_fixed; // the family's parameters that neither have a range nor follow others
    std::vector<std::optional<std::size_t>> m_quantities; // for each of the problem's, the family's that is the same
    std::vector<Part> m_parts;
    mutable std::mutex m_mutex; // of their idle solvers
};

// For each parameter, its formula: itself, unless it follows others.
std::vector<Expr> parameter_formulas(const Problem& problem);

} // namespace pinnate
