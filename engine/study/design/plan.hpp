#pragma once

#include "expression/tape.hpp"
#include "study/design/distribution.hpp"

#include <pinnate/design.hpp>

namespace pinnate::design {

// The values of a study's columns in one design.
using Row = std::vector<double>;

// A request, read against its problem.
class Plan {
public:
    // Throws InputError, naming what is wrong with the request.
    Plan(DesignKind kind, const Problem& problem, const DesignRequest& request, const SolveOptions& options);

    // With no results yet.
    [[nodiscard]] const DesignStudy& study() const { return m_study; }
    [[nodiscard]] const std::vector<Distribution>& varied() const { return m_varied; }

    [[nodiscard]] Row row(std::span<const double> parameters, std::span<const double> quantities) const;
    // The columns' derivatives by one parameter in a design, from those of the quantities.
    [[nodiscard]] Row slopes(const Row& design, std::size_t parameter, std::span<const double> quantity_slopes) const;
    // What each column's error is relative to: the sum of |q df/dq| over the quantities q. One with a tolerance of
    // its own counts in proportion. It is 0 for a column that follows from the parameters alone.
    [[nodiscard]] Row sizes(const Row& design) const;

private:
    class Reader;

    void choose_parameters(const Problem& problem);
    // Among the columns, to which it is added in `unit` if it is new.
    std::size_t column_of(const Expr& in_si, const Unit& unit, std::string_view name);
    void add_limit(const Reader& reader, const std::string& text);

    DesignStudy m_study;
    std::vector<Distribution> m_varied;
    std::vector<Expr> m_formulas; // by column; their inputs are the columns of parameters and quantities
    std::vector<double> m_leeway; // by quantity: its tolerance over the run's
    Tape m_tape;
    Tape m_slopes; // its inputs are those columns, and then their slopes
};

void append(Columns& table, const Row& row);

} // namespace pinnate::design
