#pragma once

#include "train/loss/window.hpp"

namespace pinnate::inverse {

// Whether an unknown function varies with two coordinates or more.
bool has_wide_function(const Problem& problem);

// The series of an unknown law.
struct LawBasis {
    Interval range{-1, 1}; // of its argument
    int degree = 0;
};

// A problem with each unknown function written as a Fourier series S = Σ a sin(k·x) + b cos(k·x), less its mean,
// beside its guess g:
//
//     f(x) = level g(x)/|g| + S(x),    or    f(x) = level g(x)/|g| exp(S(x)).
//
// The level and the coefficients are further unknown numbers, so all experiments and subdomains share them. The series
// of a law is of Chebyshev polynomials in its argument instead, and levels off beyond its range.
class Expansion {
public:
    // If it `keeps_signs`, a function such as a conductivity takes the second form. `bases` is by law.
    Expansion(const ProblemAnalysis& analysis, bool keeps_signs, std::span<const LawBasis> bases = {});

    struct Series {
        Expr formula;
        int level = 0; // a parameter, like each Fourier term's coefficient
        bool by_factors = false;
        Points probes; // where the problem reads it
        // For a law, whose formula and probes have the argument as their one coordinate.
        std::optional<int> argument;
        Points places;               // of the domain, at which it is read
        bool is_read_inside = false; // rather than by conditions alone
    };

    struct Wave {
        int coefficient = 0;
        int level = 0; // of its series
        double frequency = 0;
        bool by_factors = false;

        // A coefficient that would change the function by its own size. `sizes` are by parameter.
        [[nodiscard]] double size(std::span<const double> sizes) const { return by_factors ? 1 : sizes[level]; }
    };

    // It lacks the conditions on the functions alone, which follow.
    [[nodiscard]] const Problem& problem() const { return m_problem; }
    [[nodiscard]] const std::vector<Constraint>& conditions() const { return m_conditions; }
    [[nodiscard]] const std::vector<Series>& series() const { return m_series; }
    [[nodiscard]] const std::vector<Wave>& waves() const { return m_waves; }
    // The stated unknown numbers, then the levels.
    [[nodiscard]] const std::vector<int>& numbers() const { return m_numbers; }
    // Those, then the coefficients.
    [[nodiscard]] const std::vector<int>& unknowns() const { return m_unknowns; }
    // Of the Fourier terms, as harmonics() takes it; 0 if there are none.
    [[nodiscard]] double reach() const { return m_reach; }

    // A formula's slope by each of the unknowns.
    [[nodiscard]] std::vector<Expr> slopes_of(const Expr& formula) const;
    // The functions at these values, as formulas of the stated problem.
    [[nodiscard]] std::vector<Expr> functions(std::span<const double> values) const;
    // The values at which laws come closest to those of another expansion, with the same stated numbers.
    [[nodiscard]] std::vector<double> values_like(const Expansion& other, std::span<const double> values) const;
    // For each function, what its series is too short to hold, as a root mean square at its probes.
    [[nodiscard]] std::vector<double> truncation_errors(std::span<const double> values) const;
    // A model of the expanded problem, as one of the stated problem.
    [[nodiscard]] Model restated(Model model) const;

private:
    int add_number(double guess);
    void add_series(const ProblemAnalysis& analysis, int index, bool keeps_sign);
    void add_law(const ProblemAnalysis& analysis, int index, const LawBasis& basis);
    // Completes the series with a level and a coefficient for each of the terms, which come with their frequencies.
    void add_terms(Series series, const Expr& guess, bool keeps_sign, std::span<const std::pair<Expr, double>> terms);

    std::size_t m_stated_parameters;
    Problem m_problem;
    std::vector<Constraint> m_conditions;
    std::vector<Series> m_series;
    std::vector<Wave> m_waves;
    std::vector<int> m_numbers;
    std::vector<int> m_unknowns;
    double m_reach = 0;
};

// An unknown function, with a law's argument as the piece has it.
Expr in_piece(const Expr& function, const Piece& piece);

} // namespace pinnate::inverse
