#include "library/matching/same_form.hpp"

#include "expression/calculus.hpp"
#include "problem/shape.hpp"

#include <algorithm>

// Formulas are compared as parsed. They refer to things by position, so names and spacing do not matter.
namespace pinnate::matching {
namespace {

bool same(const Constraint& a, const Constraint& b) {
    return a.written == b.written && a.place == b.place;
}

bool same(const std::vector<Constraint>& a, const std::vector<Constraint>& b) {
    return std::ranges::is_permutation(a, b,
                                       [](const Constraint& one, const Constraint& other) { return same(one, other); });
}

bool same_domain(const Problem& a, const Problem& b) {
    return a.time == b.time && a.system == b.system &&
           (a.shape && b.shape ? *a.shape == *b.shape : a.shape == b.shape) &&
           std::ranges::equal(a.coordinates, b.coordinates, [](const Coordinate& one, const Coordinate& other) {
               return one.low == other.low && one.high == other.high && one.periodic == other.periodic;
           });
}

// Those that only [quantities] use are no part of what is solved.
bool same_integrals(const Problem& a, const Problem& b) {
    std::vector<Expr> residuals;
    for (const std::vector<Constraint>* constraints : {&a.equations, &a.conditions}) {
        std::ranges::transform(*constraints, std::back_inserter(residuals), &Constraint::residual);
    }
    return std::ranges::all_of(find_all(residuals, Op::Integral), [&](const Expr& leaf) {
        const Integral& one = a.integrals[leaf->index];
        const Integral& other = b.integrals[leaf->index];
        return one.integrand == other.integrand && one.place == other.place && one.kept == other.kept;
    });
}

bool same(const Field& a, const Field& b) {
    return a.guess == b.guess && a.unknown == b.unknown && a.of == b.of;
}

} // namespace

bool same_form(const Problem& a, const Problem& b) {
    return std::ranges::equal(a.fields, b.fields,
                              [](const Field& one, const Field& other) { return same(one, other); }) &&
           a.parameters.size() == b.parameters.size() && same(a.equations, b.equations) && same_domain(a, b) &&
           same(a.conditions, b.conditions) && same_integrals(a, b);
}

} // namespace pinnate::matching
