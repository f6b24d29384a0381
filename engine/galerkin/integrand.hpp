#pragma once

#include "expression/tape.hpp"
#include "galerkin/batch.hpp"

namespace pinnate::galerkin {

// One stage of an implicit step. In it, the weights' k-th rates change by the k-th power of `slope` times their own
// change.
struct Moment {
    double time = 0;
    double slope = 0;
    std::array<std::span<const double>, 2> rates; // first and second; empty where the form holds none
    std::span<const double> parameters;           // of a member, where the form is a whole family's
};

// The parameters that formulas for FormulaRows may hold.
inline constexpr int moment_time = 0;
inline constexpr int moment_slope = 1;
inline constexpr int first_moment_parameter = 2;

// The state at a batch's points.
struct Variables {
    Columns jets;
    std::span<const double> numbers;
    Moment moment;
    std::array<Columns, 2> rates; // of the jets, where the moment has them

    [[nodiscard]] std::size_t size() const { return jets.size() + numbers.size(); }
};

// An integrand's rows at a batch's points, and their slopes by the variables. Those that are zero are null.
struct RowValues {
    std::vector<const double*> rows;
    std::vector<const double*> slopes; // row after row; empty if they were not asked for
    std::vector<double> storage;

    [[nodiscard]] const double* slope(std::size_t row, std::size_t variable) const {
        return slopes[row * (slopes.size() / rows.size()) + variable];
    }
};

// What is integrated at some sites. It has a row for each variable: the factor of that derivative of the test function,
// or a term of the equation of that number. Threads may share one.
class Integrand {
public:
    virtual ~Integrand() = default;
    virtual void evaluate(const Batch& batch, const Variables& variables, bool with_slopes,
                          RowValues& values) const = 0;
    [[nodiscard]] virtual bool reads_rates() const { return true; }
};

// Rows that are expanded formulas of coordinates, normals, the fields and their gradients, and input(k) for number k.
// Coordinates at site 1 are the batch's inner ones, and fields at site k are their k-th rates.
class FormulaRows final : public Integrand {
public:
    FormulaRows(std::span<const Expr> rows, std::size_t fields, int dimensions, std::size_t numbers);
    void evaluate(const Batch& batch, const Variables& variables, bool with_slopes, RowValues& values) const override;
    [[nodiscard]] bool reads_rates() const override { return m_reads_rates; }

private:
    // Parts of the formulas that are computed apart, and read as the inputs from `first` on.
    struct Hoisted {
        std::size_t first = 0;
        std::vector<Expr> parts;
        Tape tape;

        [[nodiscard]] Columns run(const Batch& batch, const Moment& moment, std::size_t points) const;
    };

    [[nodiscard]] std::size_t variable_of(const Expr& leaf) const;
    void hoist(std::vector<Expr>& outputs);
    [[nodiscard]] const Columns& data_at(const Batch& batch) const;

    std::size_t m_jets;
    std::size_t m_field_variables;
    std::size_t m_variables;
    std::size_t m_rows;
    bool m_reads_rates;
    // For each output of the tapes: its row, and after all those its place among the slopes.
    std::vector<std::size_t> m_places;
    std::size_t m_row_outputs = 0;
    Hoisted m_data;    // of the coordinates alone, so a batch that is kept needs them once
    Hoisted m_uniform; // of the moment alone
    Tape m_row_tape;
    Tape m_slope_tape;
};

} // namespace pinnate::galerkin
