#pragma once

#include "train/objective.hpp"

namespace pinnate {

// The scalars that formulas may read, which are unknown numbers and integrals, at the current free numbers.
struct Variables {
    std::vector<Expr> leaves;
    std::vector<double> values;
    Columns gradients; // by the free numbers
};

// One thread's part of a gradient.
struct GradientShare {
    std::vector<double> free;
    std::vector<double> variables;
};

// The points of one term that share a circuit. Its blocks are divided into `shares`, one per thread.
class Batch {
public:
    Batch(const Model& model, const Term& term, const PieceGroup& group, const Variables& variables,
          Precision precision, std::size_t shares);

    [[nodiscard]] std::size_t formulas() const { return m_formulas; }
    [[nodiscard]] std::size_t rows() const { return m_factors.size(); }
    [[nodiscard]] const std::vector<std::size_t>& indices() const { return m_indices; } // into the term's points
    [[nodiscard]] std::size_t row_of(std::size_t formula, std::size_t point) const;
    [[nodiscard]] double multiply_accumulates() const { return m_circuit->multiply_accumulates(); }

    // Of each formula's squares, in place of any earlier weights.
    void weigh(std::span<const double> weights);
    // Null for none. It must outlive its use, and is told of the batch's rows as counted from `first_row`.
    void reshape(const Reshaping* reshaping, std::size_t first_row);

    // What one thread works with. `values` receives the batch's rows: factors times formulas.
    struct Sweep {
        const Model& model;
        const Freedom& freedom;
        const Variables& variables;
        std::size_t share;
        std::span<double> values;
    };

    void evaluate(const Sweep& sweep);
    // Of the sum of the rows' squares, or of the rows themselves.
    void add_gradient(const Sweep& sweep, bool squared, GradientShare& gradient);
    void write_jacobian(const Sweep& sweep, const MatrixView& jacobian);

private:
    // Runs this thread's blocks forward, and after each calls visit(pass, the block's first row).
    template <class Visit>
    void for_blocks(const Sweep& sweep, bool for_backward, const Visit& visit);
    void reshape_block(std::size_t block, std::span<double> values);
    // Of each row, by its formula.
    [[nodiscard]] const std::vector<double>& slopes() const { return m_reshaping != nullptr ? m_slopes : m_factors; }

    std::size_t m_formulas;
    std::vector<std::size_t> m_indices;
    std::unique_ptr<const Circuit> m_circuit;
    std::vector<double> m_factors;            // laid out as the rows are: [block][formula][point]
    std::vector<double> m_unweighted_factors; // empty until weighed
    const Reshaping* m_reshaping = nullptr;
    std::size_t m_first_row = 0;
    std::vector<double> m_slopes; // empty until reshaped
    Precision m_precision;
    std::vector<std::optional<CircuitPass>> m_passes; // each made by its own thread
};

} // namespace pinnate
