#pragma once

#include <pinnate/model.hpp>

// What training and the check both need to know about a fit to observations.
namespace pinnate {

// The indices of the parameters that are unknown.
std::vector<int> unknown_numbers(const Problem& problem);

// `values`, with those that the experiment fixes.
std::vector<double> experiment_values(const Problem& problem, int experiment, std::vector<double> values);

// The same problem with a formula in place of each unknown function.
Problem with_functions(Problem problem, std::span<const Expr> functions);

// Whether a condition holds unknown functions and no other field, as one that gives a coefficient on the boundary does.
bool is_on_functions(const Problem& problem, const Constraint& condition);

// The problem with no observations or such conditions, and with nothing left to find but its fields.
Problem forward_problem(const Problem& problem, std::span<const double> values, std::span<const Expr> functions);

// What a solution of its experiment gives for each observation, less what was observed.
std::vector<double> misses_of(const Observations& series, const Solution& solution, std::span<const double> values);

// One column of the data, over all experiments.
struct DataColumn {
    std::string name;
    std::vector<std::size_t> series; // among the problem's observations
    std::size_t count = 0;
    double spread = 1; // the values' deviation about their mean, or their size if they are constant
    std::optional<double> stated_noise;

    // `misses` has an entry per series of the problem, here and below.
    [[nodiscard]] double mean_square(const Columns& misses) const;
};

std::vector<DataColumn> data_columns(const Problem& problem);

// Each column's noise: as stated, or else from the misses of a fit that spent `freedom` degrees of freedom.
std::vector<double> noise_levels(std::span<const DataColumn> columns, const Columns& misses, double freedom);

// What that noise counts as for one observation, in a loss to which a miss of the data's spread adds 1.
double unit_noise(std::span<const DataColumn> columns, std::span<const double> noise);

// Whether the noise is stated, or an observation is left over to show it.
bool shows_noise(std::span<const DataColumn> columns, double freedom);

// An unknown function's standard deviation. One that is nearly constant is measured against a tenth of its size
// instead.
double variation_of(std::span<const double> values);

// How far the data pin the unknowns down, near the values found.
struct Evidence {
    struct Number {
        // Its effect on the observations, in deviations of their noise per unit of the number, less whatever unknown
        // functions and missing conditions can make up for. These effects' products are the information matrix.
        std::vector<double> effect;
        double size = 1;  // its value, or if that is near zero, a change that would matter
        double nudge = 0; // a change whose effect is small but clear
    };

    std::vector<Number> numbers;
    std::vector<double> function_deviations; // each relative to the function's variation
    double freedom = 0;                      // the degrees of freedom spent
    // For each unknown law: its arguments, its values and its deviations there.
    std::vector<Columns> bands;
};

} // namespace pinnate
