#pragma once

#include "library/transfer.hpp"
#include "methods/inverse/forward_fit.hpp"

namespace pinnate {

class ReducedMembers;

// A library's reduced basis as the forward model of a fit.
class LibraryFit {
public:
    // Nothing unless it serves the session's problem, whose unknowns must all be numbers. The session must outlive it.
    static std::optional<LibraryFit> open(Session& session, const Transfer& transfer);

    // Nothing if the library answers at no start.
    [[nodiscard]] std::optional<InverseFit> fit(const std::vector<double>& start) const;
    // Why the library alone cannot be trusted to have found the minimum, if it cannot.
    [[nodiscard]] std::optional<std::string> shortfall(const InverseFit& found) const;
    // The fields at these values, if `forward`, the session of that forward problem, accepts them.
    [[nodiscard]] std::optional<Model> answer(Session& forward, const std::vector<double>& values) const;

private:
    LibraryFit(Session& session, const Transfer& transfer, std::shared_ptr<const ReducedMembers> members);

    [[nodiscard]] std::vector<double> with_followers(std::vector<double> values) const;
    [[nodiscard]] std::optional<Fit> solve(const std::vector<double>& values) const;

    Session* m_session;
    Transfer m_transfer;
    std::shared_ptr<const ReducedMembers> m_members; // without the problem's quantities
    std::vector<Expr> m_formulas;                    // of the problem's parameters
    std::vector<Parameter> m_parameters;             // the problem's, with unknowns held to the library's ranges
};

} // namespace pinnate
