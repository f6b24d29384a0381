#include "library/reduced/reduced_members.hpp"

#include "analysis/measuring/quantities.hpp"
#include "base/infinity.hpp"
#include "expression/calculus.hpp"
#include "library/matching/closeness.hpp"
#include "problem/units/named_units.hpp"
#include "problem/vocabulary.hpp"

#include <algorithm>
#include <deque>

namespace pinnate {
namespace {

// Shares of a range.
constexpr double range_rounding = 1e-9;
constexpr double farthest_outside = 0.25;

// Compiling a form takes longer than many answers, and a sweep asks for the same one for each case.
std::shared_ptr<const ReducedForm> kept_form(const Problem& family, const std::shared_ptr<const ReducedBasis>& basis) {
    constexpr std::size_t most_kept = 4;
    static std::mutex mutex;
    static std::deque<std::shared_ptr<const ReducedForm>> kept;
    const std::scoped_lock lock(mutex);
    for (const std::shared_ptr<const ReducedForm>& each : kept) {
        if (each->basis == basis && same_problem(*each->family.problem().source, *family.source)) {
            return each;
        }
    }
    kept.push_front(open_reduced_form(family, basis));
    kept.resize(std::min(kept.size(), most_kept));
    return kept.front();
}

// Compares a family's quantities with another problem's.
class QuantityMatcher {
public:
    QuantityMatcher(const Problem& family, const Problem& problem, const ProblemMapping& mapping)
        : m_family(family), m_problem(problem), m_mapping(mapping) {}

    [[nodiscard]] bool same(const Quantity& theirs, const Quantity& own) const {
        return theirs.kind == own.kind && theirs.tolerance == own.tolerance && restated(theirs.expr) == own.expr &&
               restated(theirs.place) == own.place;
    }

private:
    [[nodiscard]] Expr restated(const Expr& formula) const {
        return substitute(formula, [this](const Expr& part) -> std::optional<Expr> {
            if (part->op == Op::Field) {
                return field(
                    {static_cast<int>(std::ranges::find(m_mapping.fields, part->index) - m_mapping.fields.begin()),
                     part->derivative});
            }
            if (part->op == Op::Integral) {
                const Integral& theirs = m_family.integrals[part->index];
                const auto is_same = [&](const Integral& own) {
                    return own.kept == theirs.kept && own.integrand == restated(theirs.integrand) &&
                           own.place == restated(theirs.place);
                };
                const bool is_in_place =
                    std::cmp_less(part->index, m_problem.integrals.size()) && is_same(m_problem.integrals[part->index]);
                return is_in_place
                           ? part
                           : Expr(Node{.op = Op::Integral,
                                       .index = static_cast<int>(std::ranges::find_if(m_problem.integrals, is_same) -
                                                                 m_problem.integrals.begin())});
            }
            return part->op == Op::Parameter ? std::optional(m_mapping.parameters[part->index]) : std::nullopt;
        });
    }

    [[nodiscard]] Place restated(Place place) const {
        std::ranges::for_each(place.fixed, [this](Place::Fixed& fixed) { fixed.value = restated(fixed.value); });
        std::ranges::for_each(place.excluded, [this](Place& other) { other = restated(other); });
        place.where = place.where ? std::optional(restated(*place.where)) : std::nullopt;
        // A name may stand for another shape in another file.
        place.shape += place.shape.empty() || m_family.source->text == m_problem.source->text ? "" : "?";
        return place;
    }

    const Problem& m_family;
    const Problem& m_problem;
    const ProblemMapping& m_mapping;
};

} // namespace

std::vector<Expr> parameter_formulas(const Problem& problem) {
    std::vector<Expr> formulas;
    formulas.reserve(problem.parameters.size());
    for (int index = 0; index < std::ssize(problem.parameters); ++index) {
        formulas.push_back(problem.vocabulary->linked.contains(index) ? parameter_formula(problem, index)
                                                                      : parameter(index));
    }
    return formulas;
}

std::shared_ptr<const ReducedMembers> ReducedMembers::open(const Transfer& transfer, const Problem& problem,
                                                           std::string* why_not) {
    if (transfer.library().reduced.empty() || !transfer.is_member()) {
        return {};
    }
    try {
        require_weak(transfer.mapping().coordinates == identity_mapping(problem).coordinates,
                     "its mesh has the coordinates in another order");
        return std::make_shared<const ReducedMembers>(transfer, problem);
    } catch (const NoWeakForm& failure) {
        if (why_not != nullptr) {
            *why_not = failure.what();
        }
        return {};
    }
}

ReducedMembers::ReducedMembers(Transfer transfer, Problem problem)
    : m_transfer(std::move(transfer)), m_problem(std::move(problem)),
      m_is_identity(m_transfer.mapping().parameters == identity_mapping(m_problem).parameters) {
    const Problem& family = m_transfer.family().problem();
    for (int index = 0; const Expr& formula : parameter_formulas(family)) {
        if (formula == parameter(index) && !family.parameters[index].range) {
            m_fixed.push_back(index);
        }
        ++index;
    }
    const QuantityMatcher matcher(family, m_problem, m_transfer.mapping());
    for (const Quantity& own : m_problem.quantities) {
        const auto same =
            std::ranges::find_if(family.quantities, [&](const Quantity& theirs) { return matcher.same(theirs, own); });
        m_quantities.push_back(same == family.quantities.end()
                                   ? std::nullopt
                                   : std::optional<std::size_t>(same - family.quantities.begin()));
    }
    for (const std::shared_ptr<const ReducedBasis>& basis : m_transfer.library().reduced) {
        m_parts.push_back({kept_form(family, basis)});
    }
}

std::pair<std::size_t, double> ReducedMembers::nearest_basis(std::span<const double> family_values) const {
    std::pair<std::size_t, double> nearest{0, infinity};
    for (std::size_t index = 0; index < m_parts.size(); ++index) {
        const ReducedForm& reduced = *m_parts[index].reduced;
        double outside = 0;
        std::ranges::for_each(reduced.family.task_at(family_values), [&](double along) {
            outside = std::isnan(along) ? infinity : std::max({outside, -along, along - 1});
        });
        const bool is_alike = std::ranges::all_of(
            m_fixed, [&](int fixed) { return nearly_equal(family_values[fixed], reduced.basis->home[fixed]); });
        nearest = is_alike && outside < nearest.second ? std::pair(index, outside) : nearest;
    }
    return nearest;
}

// A quantity that the family lacks has no estimate.
MemberAnswer ReducedMembers::in_own_terms(const MemberAnswer& family,
                                          const std::function<const Model&()>& model) const {
    MemberAnswer own{.estimate = {family.estimate.fields}, .least_tolerance = family.least_tolerance};
    std::optional<Problem> member;
    for (std::size_t index = 0; index < m_quantities.size(); ++index) {
        if (const std::optional<std::size_t> same = m_quantities[index]) {
            own.quantities.push_back(family.quantities[*same]);
            own.estimate.quantities.push_back(family.estimate.quantities[*same]);
            continue;
        }
        member = m_problem;
        std::ranges::for_each(member->parameters,
                              [next = model().parameters.begin()](Parameter& each) mutable { each.value = *next++; });
        own.quantities.push_back(measure(member->quantities[index], *member,
                                         {Domain(*member), model(), model().parameters}, m_transfer.library().tolerance)
                                     .value);
        own.estimate.quantities.push_back(own.least_tolerance = infinity);
    }
    return own;
}

std::optional<ReducedMembers::Solved> ReducedMembers::solve(std::span<const double> parameters, bool with_model) const {
    const std::vector<double> values = m_is_identity ? std::vector(parameters.begin(), parameters.end())
                                                     : m_transfer.mapping().family_values(parameters);
    const auto [index, outside] = nearest_basis(values);
    if (outside > farthest_outside) {
        return {};
    }
    const Part& part = m_parts[index];
    std::unique_ptr<ReducedSolver> solver;
    if (const std::scoped_lock lock(m_mutex); !part.idle.empty()) {
        solver = std::move(part.idle.back());
        part.idle.pop_back();
    }
    solver = solver ? std::move(solver) : std::make_unique<ReducedSolver>(part.reduced);
    std::optional<Solved> solved;
    if (const std::optional<ReducedSolution> solution = solver->solve(values)) {
        const auto model = [&]() -> const Model& {
            if (!solved->model) {
                solved->model = m_transfer.adopt(solver->model(*solution));
                solved->model->parameters.assign(parameters.begin(), parameters.end());
            }
            return *solved->model;
        };
        solved.emplace();
        solved->answer =
            in_own_terms(answer_of(*solution, *part.reduced->basis, part.reduced->family.problem()), model);
        solved->answer.least_tolerance = outside > range_rounding ? infinity : solved->answer.least_tolerance;
        if (with_model) {
            model();
        }
    }
    const std::scoped_lock lock(m_mutex);
    part.idle.push_back(std::move(solver));
    return solved;
}

} // namespace pinnate
