#pragma once

#include "library/reduced/family_form.hpp"
#include "library/reduced/reduced_basis.hpp"

namespace pinnate {

// The modes at some points, a row for each. Point after point, its columns are each field's value and its slopes by
// the cell's barycentric coordinates after the first, none of which change as the mesh moves. The numbers come last.
Matrix mode_table(const galerkin::Space& space, const Matrix& modes, std::span<const galerkin::Site> points);

// Of the moments at these slopes, the mixture of slopes that is by the rates of one order alone.
struct SlopeShare {
    double slope = 0;
    double share = 0;
};

// One thread's view of some samples on one member's mesh after another. Rows and slopes are in the table's variables.
class TermSampler {
public:
    // All must outlive it. `origin` are coefficients.
    TermSampler(const FamilyForm& form, const TermSamples& samples, const Matrix& table,
                std::span<const double> origin);

    void place(const Mesh& mesh);
    // The coefficients, or their first or second rates.
    void set_state(std::span<const double> coefficients, int rate = 0);

    // Each of these gives a value for each entry, which lasts until the next call. They count with the points' weights.
    std::span<const double> loads(const galerkin::Moment& moment);            // the rows at the origin
    std::span<const double> slopes(const galerkin::Moment& moment, int rate); // there
    std::span<const double> rows(const galerkin::Moment& moment);             // at the state
    // After loads() and linearise(): the rows, less their linearisation about the origin.
    std::span<const double> remainders(const galerkin::Moment& moment, bool with_slopes = false);
    // The rows, with no weights.
    std::span<const double> values(const galerkin::Moment& moment);

    void linearise(const galerkin::Moment& moment);
    // Each gives a column for each entry: its slopes by the coefficients. The first is of the linearisation, and the
    // second of the remainders that were last asked for with slopes.
    const Matrix& linear_slopes(int rate);
    const Matrix& remainder_slopes(double slope);

    [[nodiscard]] std::size_t column_of(std::size_t point, std::size_t variable) const {
        return variable < m_jets ? point * m_jets + variable : m_samples.points.size() * m_jets + variable - m_jets;
    }
    [[nodiscard]] double weight(std::size_t point) const;
    [[nodiscard]] const Vector3& position(std::size_t point) const;

private:
    // The points of one integrand.
    struct Run {
        const galerkin::Integrand* integrand = nullptr;
        std::size_t first = 0;
        std::size_t count = 0;
        galerkin::Batch batch;
        galerkin::Variables origin;
        galerkin::Variables state;
        galerkin::RowValues values;
    };

    void push_forward(const Run& run, std::span<const double> variables, Columns& jets) const;
    void evaluate(const galerkin::Moment& moment, bool at_origin, bool with_slopes);
    std::span<const double> read_rows(bool weighted, std::vector<double>& found) const;
    // Adds `factor` times the slopes of an entry's row by each variable.
    void add_slopes(const TermSamples::Entry& entry, double factor, double* sums) const;
    [[nodiscard]] std::vector<SlopeShare> shares_for(int rate) const;
    const Matrix& by_coefficients(std::span<const double> slopes);

    const FamilyForm& m_form;
    const TermSamples& m_samples;
    const Matrix& m_table;
    std::size_t m_jets;
    std::size_t m_corners;
    std::size_t m_variables;
    std::vector<Run> m_runs;
    std::vector<std::size_t> m_run_of; // by point
    std::vector<double> m_origin;      // these two are by the table's columns
    std::array<std::vector<double>, 3> m_state;
    std::vector<double> m_loads;
    std::vector<double> m_found;
    Columns m_linear; // by rate: entry after entry, the slopes by each variable
    std::vector<double> m_scratch;
    Matrix m_by_coefficients;
};

} // namespace pinnate
