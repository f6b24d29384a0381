#include "base/infinity.hpp"
#include "library/reduced/reduced_members.hpp"
#include "strategies/shelf.hpp"

#include <pinnate/error.hpp>
#include <pinnate/members.hpp>

namespace pinnate {

struct Members::State {
    std::shared_ptr<const ReducedMembers> members;
    std::vector<Expr> formulas; // of the parameters
};

std::optional<Members> Members::open(const Problem& problem, const std::shared_ptr<const Library>& library) {
    const std::optional<Transfer> transfer =
        library && !library->reduced.empty() ? transfer_from(library, problem) : std::nullopt;
    std::shared_ptr<const ReducedMembers> members = transfer ? ReducedMembers::open(*transfer, problem) : nullptr;
    if (!members) {
        return {};
    }
    Members opened;
    opened.m_state = std::make_shared<const State>(State{std::move(members), parameter_formulas(problem)});
    return opened;
}

MemberAnswer Members::answer(std::span<const double> parameters) const {
    if (std::optional<ReducedMembers::Solved> solved = m_state->members->solve(parameters, false)) {
        return std::move(solved->answer);
    }
    const std::size_t count = m_state->members->problem().quantities.size();
    return {std::vector(count, std::numeric_limits<double>::quiet_NaN()),
            {infinity, std::vector(count, infinity)},
            infinity};
}

Model Members::model(std::span<const double> parameters) const {
    std::optional<ReducedMembers::Solved> solved = m_state->members->solve(parameters, true);
    if (!solved) {
        throw InputError("The library has no answer for these values.");
    }
    return std::move(*solved->model);
}

std::vector<double> Members::parameters_with(std::span<const int> indices, std::span<const double> values) const {
    std::vector<double> all = m_state->members->problem().parameter_values();
    for (std::size_t at = 0; at < indices.size(); ++at) {
        all[indices[at]] = values[at];
    }
    for (std::size_t index = 0; index < all.size(); ++index) {
        if (const Expr& formula = m_state->formulas[index];
            formula->op != Op::Parameter || std::cmp_not_equal(formula->index, index)) {
            // One that is set apart from its formula makes another problem, for which there is no answer.
            all[index] = std::ranges::count(indices, static_cast<int>(index)) > 0 ? all[index] : value_of(formula, all);
        }
    }
    return all;
}

} // namespace pinnate
