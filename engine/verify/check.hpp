#pragma once

#include <pinnate/reports.hpp>

#include <stop_token>

namespace pinnate {

// An independent answer to one problem, computed once, against which any number of candidates can be judged.
class Check {
public:
    // Finds a reference several times finer than `tolerance`, within `seconds`, which may be infinite: the work is
    // bounded anyway. Failing to find one is no error; assess() then says why.
    Check(const Problem& problem, double tolerance, double seconds, const std::stop_token& stop = {});

    // Null if there is none.
    [[nodiscard]] std::shared_ptr<const Solution> reference() const;
    // The problem's, with the eigenvalues of that reference.
    [[nodiscard]] const std::vector<double>& reference_parameters() const;
    // A quick estimate from a few thousand points, for live plots and for deciding when to call assess().
    [[nodiscard]] std::optional<double> rough_error(const Solution& candidate) const;
    // `parameters` hold the candidate's eigenvalues, if the problem has any.
    [[nodiscard]] Assessment assess(const Solution& candidate, std::span<const double> parameters = {}) const;

private:
    struct State;
    std::shared_ptr<const State> m_state;
};

// The quantities' values, with no verdict on them or on anything else.
Assessment without_check(const Problem& problem, const Solution& solution, std::span<const double> parameters,
                         double tolerance);

} // namespace pinnate
