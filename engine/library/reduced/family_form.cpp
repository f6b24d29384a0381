#include "library/reduced/family_form.hpp"

#include "analysis/weak/by_parts.hpp"
#include "base/infinity.hpp"
#include "expression/calculus.hpp"

#include <algorithm>

namespace pinnate {
namespace {

// With each storage differentiated, since nothing is gained by conserving it in a few modes.
WeakForm with_plain_rates(WeakForm form) {
    for (WeakEquation& equation : form.equations) {
        for (const Expr& leaf : find_all({&equation.storage, 1}, Op::Field)) {
            equation.source = equation.source +
                              partial(equation.storage, leaf) * field({leaf->index, leaf->derivative, leaf->site + 1});
        }
        if (form.time_parameter) {
            equation.source = equation.source + partial(equation.storage, parameter(*form.time_parameter));
        }
        equation.storage = 0;
    }
    return form;
}

} // namespace

MemberForm::MemberForm(Problem problem) : whole(std::move(problem)) {
    if (whole.problem.time) {
        transient.emplace(whole);
    } else {
        m_steady = derive_weak_form(whole);
    }
}

std::vector<Expr> MemberForm::start_formulas() const {
    return transient ? transient->start_formulas() : std::vector<Expr>();
}

FamilyForm::FamilyForm(std::shared_ptr<const MemberForm> home, const galerkin::Space& space)
    : m_home(std::move(home)), m_formulation(m_home->space(), with_plain_rates(m_home->form()), space.mesh(),
                                             space.highest_degree(), galerkin::Scope::Family) {
    terms = m_formulation.terms(space);
    std::ranges::transform(terms, std::back_inserter(integrands), &galerkin::Term::integrand);
    if (const std::optional<TransientForm>& transient = m_home->transient) {
        order = std::ranges::max(transient->orders);
        for (std::size_t rate = 0; rate < start.size(); ++rate) {
            std::vector<Expr> rows = m_formulation.no_rows();
            for (std::size_t index = 0; index < fields(); ++index) {
                rows[index * space.mesh().corner_count()] = m_formulation.prepared(transient->start[rate][index]);
            }
            start[rate] = add(rows);
        }
        for (const Expr& residual : residuals_of(problem())) {
            loads_vary = loads_vary || transient->slice.holds_time(residual);
            for (const Expr& leaf : find_all({&residual, 1}, Op::Field)) {
                slopes_vary = slopes_vary || transient->slice.holds_time(partial(residual, leaf));
            }
        }
        slopes_vary = slopes_vary || (loads_vary && numbers() > 0);
    }
    integrals.resize(problem().integrals.size());
    for (const Quantity& quantity : problem().quantities) {
        bool is_readable = true;
        for (const Expr& leaf : find_all({&quantity.expr, 1}, Op::Integral)) {
            const Integral& integral = problem().integrals[leaf->index];
            if (!integrals[leaf->index] && !contains(integral.integrand, Op::Integral)) {
                integrals[leaf->index] =
                    reading_of(integral.integrand * m_home->whole.domain.measure(), integral.place, space.mesh(), {});
            }
            is_readable = is_readable && integrals[leaf->index];
        }
        quantities.push_back(is_readable ? reading_of(quantity.expr, quantity.place, space.mesh(), quantity.kind)
                                         : std::nullopt);
    }
}

// The modes of the numbers follow the fields' constants.
void FamilyForm::drop_multipliers(std::span<double> coefficients) const {
    for (std::size_t number = 0; number < numbers(); ++number) {
        coefficients[fields() + number] *= is_constant(m_formulation.numbers()[number], 0) ? 0 : 1;
    }
}

int FamilyForm::add(const std::vector<Expr>& rows) {
    integrands.push_back(m_formulation.compiled(rows));
    return static_cast<int>(integrands.size()) - 1;
}

// With no `kind`, the formula is integrated.
std::optional<QuantityTerm> FamilyForm::reading_of(const Expr& formula, const Place& place, const Mesh& mesh,
                                                   std::optional<Quantity::Kind> kind) {
    QuantityTerm reading;
    for (const Place::Fixed& fixed : place.fixed) {
        reading.time = fixed.coordinate == problem().time ? fixed.value : reading.time;
    }
    Constraint own{.residual = formula, .place = place};
    try {
        own = m_home->transient ? m_home->transient->slice.sliced(own) : own;
        if (kind != Quantity::Kind::Value || !is_number(substitute(own.residual, [](const Expr& part) {
                return part->op == Op::Integral ? std::optional<Expr>(1) : std::nullopt;
            }))) {
            reading.place.emplace(own.place, m_home->space().domain, mesh, false);
        }
    } catch (const NoWeakForm&) {
        return {};
    }
    const bool is_point = std::cmp_equal(own.place.fixed.size(), mesh.dimensions);
    const auto is_beyond = [this](const Expr& leaf) { return leaf->site > std::min(order, 1); };
    if (order_of(own.residual) > 1 || std::ranges::any_of(find_all({&own.residual, 1}, Op::Field), is_beyond) ||
        (kind == Quantity::Kind::Value && reading.place && (!is_point || contains(formula, Op::Normal)))) {
        return {};
    }
    if (is_point && kind) {
        reading.position.resize(mesh.dimensions);
        std::ranges::for_each(own.place.fixed,
                              [&](const Place::Fixed& fixed) { reading.position[fixed.coordinate] = fixed.value; });
    }
    Expr row = (kind == Quantity::Kind::Minimum ? -1 : 1) * own.residual;
    if (reading.place && reading.place->is_volume() && own.place.where) {
        row = if_else(*own.place.where, row, kind ? -infinity : 0);
    }
    std::vector<Expr> rows = m_formulation.no_rows();
    rows.push_back(substitute(m_formulation.prepared(row), [this](const Expr& part) {
        return part->op == Op::Integral ? std::optional(parameter(galerkin::first_moment_parameter +
                                                                  static_cast<int>(first_integral()) + part->index))
                                        : std::nullopt;
    }));
    reading.integrand = add(rows);
    return reading;
}

} // namespace pinnate
