#pragma once

#include "analysis/scales/scaling.hpp"

namespace pinnate {

// Reads formulas at points of a problem that is not solved yet, with plausible numbers for its fields.
class Probe {
public:
    explicit Probe(const Problem& problem);

    [[nodiscard]] const Problem& problem() const { return m_problem; }
    [[nodiscard]] const Domain& domain() const { return m_domain; }
    [[nodiscard]] double spread(int field) const { return m_scales[field].spread; }
    [[nodiscard]] Points sample(const Place& place) const;
    // Of an expanded formula.
    [[nodiscard]] std::vector<double> values(const Expr& formula, const Points& points) const;
    [[nodiscard]] std::size_t count(const Expr& test, const Points& points) const;
    // Whether the formula depends on a field at some point outside that field's region. If so, that field.
    [[nodiscard]] std::optional<int> reads_outside(const Expr& formula, const Points& points) const;
    // As in "x = 1, y = 0.5", without time.
    [[nodiscard]] std::string describe(const Points& points, std::size_t index) const;

private:
    const Problem& m_problem;
    Domain m_domain;
    std::vector<FieldScale> m_scales;
};

Expr both(const Expr& a, const Expr& b);
Expr opposite(const Expr& test);

} // namespace pinnate
