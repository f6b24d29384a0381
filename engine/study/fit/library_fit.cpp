#include "study/fit/library_fit.hpp"

#include "expression/calculus.hpp"
#include "library/reduced/reduced_members.hpp"
#include "methods/inverse/size_fit.hpp"
#include "problem/training.hpp"

#include <pinnate/sizes.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

// Of a range. Values further outside one have no error estimate.
constexpr double edge_rounding = 1e-6;
// Of what is left of the budget, for an alternative minimum beyond the library's ranges.
constexpr double alternative_share = 0.02;

// The values of an unknown for which a formula stays in a range, if that is a straight line in it or a power.
std::optional<Interval> values_that_keep(const Expr& formula, Interval range, int number, std::vector<double> values) {
    const double first = values[number] != 0 ? values[number] : 1;
    const auto at = [&](double value) {
        values[number] = value;
        return value_of(formula, values);
    };
    const double near = at(first);
    const double far = at(2 * first);
    const std::array<std::function<double(double)>, 3> inverses{
        [](double end) { return end; }, [&](double end) { return first * (1 + (end - near) / (far - near)); },
        [&](double end) { return first * std::pow(end / near, 1 / std::log2(far / near)); }};
    for (const auto& inverse : inverses) {
        const auto inverts = [&](double end) {
            return std::abs(at(inverse(end)) - end) < edge_rounding * range.length();
        };
        if (inverts(range.low) && inverts(range.high)) {
            return Interval{std::min(inverse(range.low), inverse(range.high)),
                            std::max(inverse(range.low), inverse(range.high))};
        }
    }
    return {};
}

// Nothing if an unknown's own range has none of the library's values.
std::optional<std::vector<Parameter>> held_to_library(const Problem& problem, const Transfer& transfer) {
    std::vector<Parameter> parameters = problem.parameters;
    const Problem& family = transfer.family().problem();
    for (const int index : varied_parameters(family)) {
        const Expr& formula = transfer.mapping().parameters[index];
        std::vector<Expr> unknowns = find_all({&formula, 1}, Op::Parameter);
        std::erase_if(unknowns, [&](const Expr& leaf) { return !parameters[leaf->index].unknown; });
        for (int experiment = 0; unknowns.size() == 1 && experiment < std::ssize(problem.experiments); ++experiment) {
            Parameter& own = parameters[unknowns.front()->index];
            if (const std::optional<Interval> kept =
                    values_that_keep(formula, *family.parameters[index].range, unknowns.front()->index,
                                     experiment_values(problem, experiment, problem.parameter_values()))) {
                const Interval stated = own.range.value_or(*kept);
                own.range = {std::max(stated.low, kept->low), std::min(stated.high, kept->high)};
                own.logarithmic = own.logarithmic || family.parameters[index].logarithmic;
                if (own.range->length() <= 0) {
                    return {};
                }
            }
        }
    }
    return parameters;
}

} // namespace

LibraryFit::LibraryFit(Session& session, const Transfer& transfer, std::shared_ptr<const ReducedMembers> members)
    : m_session(&session), m_transfer(transfer), m_members(std::move(members)),
      m_formulas(parameter_formulas(session.analysis().problem)) {}

std::optional<LibraryFit> LibraryFit::open(Session& session, const Transfer& transfer) {
    Problem problem = session.analysis().problem;
    problem.quantities.clear();
    // The guesses say nothing of where the fit will end, and it borrows no start.
    std::erase_if(session.ledger().choices, [](const Choice& each) {
        return each.name == "outside the library" || each.name == "borrowed start";
    });
    std::string why_not = transfer.is_member() ? "it holds no reduced basis" : transfer.mapping().difference;
    std::shared_ptr<const ReducedMembers> members = ReducedMembers::open(transfer, problem, &why_not);
    std::optional<std::vector<Parameter>> parameters = members ? held_to_library(problem, transfer) : std::nullopt;
    if (unknown_numbers(problem).empty() || std::ranges::any_of(problem.fields, &Field::unknown)) {
        why_not = "it serves only to find numbers";
    } else if (problem.training->method || asks_for_descent(*problem.training)) {
        why_not = "[training] says how to fit";
    } else if (parameters) {
        LibraryFit opened(session, transfer, std::move(members));
        opened.m_parameters = std::move(*parameters);
        return opened;
    } else if (members) {
        why_not = "an unknown's range lies outside the library's";
    }
    session.choose("library left unused", why_not);
    return {};
}

std::vector<double> LibraryFit::with_followers(std::vector<double> values) const {
    for (std::size_t index = 0; index < values.size(); ++index) {
        values[index] = value_of(m_formulas[index], values);
    }
    return values;
}

std::optional<Fit> LibraryFit::solve(const std::vector<double>& values) const {
    const std::vector<double> all = with_followers(values);
    const bool is_inside = m_members->nearest_basis(m_transfer.mapping().family_values(all)).second <= edge_rounding;
    std::optional<ReducedMembers::Solved> solved = m_members->solve(all, true);
    if (!solved) {
        return {};
    }
    solved->model->parameters = values;
    return Fit{.model = std::move(*solved->model), .error = is_inside ? solved->answer.estimate.fields : 1};
}

std::optional<InverseFit> LibraryFit::fit(const std::vector<double>& start) const {
    std::optional<InverseFit> found =
        inverse::fit_by_solves(*m_session,
                               {.solve = [this](const std::vector<double>& values) { return solve(values); },
                                .is_reduced = true,
                                .parameters = m_parameters,
                                .solve_elsewhere = inverse::fresh_solver(*m_session, alternative_share)},
                               start);
    std::string why_not = "it has no answer for these experiments";
    try {
        if (found) {
            with_sizes(m_session->analysis().problem, found->fit.model.parameters);
            return found;
        }
    } catch (const InputError& error) {
        why_not = "the sizes that it found make no problem. " + error.reason();
    }
    m_session->choose("library left unused", why_not);
    return {};
}

std::optional<std::string> LibraryFit::shortfall(const InverseFit& found) const {
    for (std::size_t index = 0; index < m_parameters.size(); ++index) {
        const Parameter& each = m_parameters[index];
        const double value = found.fit.model.parameters[index];
        if (each.unknown && each.range &&
            std::min(value - each.range->low, each.range->high - value) < edge_rounding * each.range->length()) {
            return fmt::format("{} = {:.4g} is on the edge of its range", each.name, value);
        }
    }
    if (!(*found.fit.error <= m_session->tolerance())) {
        return *found.fit.error < 1 ? fmt::format("it expects an error of {:.1e} at its minimum", *found.fit.error)
                                    : "its minimum lies outside its ranges";
    }
    return found.fit.ending == Ending::Converged ? std::nullopt : std::optional("its steps found no minimum");
}

std::optional<Model> LibraryFit::answer(Session& forward, const std::vector<double>& values) const {
    std::optional<Fit> fit = solve(values);
    if (!fit) {
        return {};
    }
    // Only the check can vouch for the quantities.
    const bool is_content = *fit->error <= forward.tolerance() && forward.analysis().problem.quantities.empty();
    return forward.accepts_estimate(fit->model, *fit->error, is_content) ? std::optional(std::move(fit->model))
                                                                         : std::nullopt;
}

} // namespace pinnate
