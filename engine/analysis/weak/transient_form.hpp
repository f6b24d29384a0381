#pragma once

#include "analysis/evaluation/features.hpp"
#include "analysis/weak/first_mesh.hpp"
#include "analysis/weak/time_slice.hpp"

#include <algorithm>
#include <cmath>

namespace pinnate {

// A problem that runs from its start, as a weak form in space whose formulas hold the fields' rates. All its formulas
// are sliced.
struct TransientForm {
    // Throws NoWeakForm.
    explicit TransientForm(const ProblemAnalysis& whole);

    [[nodiscard]] double duration() const { return std::abs(stops.back() - stops.front()); }
    [[nodiscard]] bool is_second_order() const { return std::ranges::max(orders) == 2; }
    // Whether an algebraic field is, like a pressure, absent from its own equation.
    [[nodiscard]] bool is_multiplier(std::size_t index) const;
    // The longest step from a time, up to `length`, that passes over no narrow feature of the formulas.
    [[nodiscard]] double longest_step(double time, double length) const;
    // It also follows the jumps of the initial values, and sees what is narrow at any time. Throws MeshFailure.
    [[nodiscard]] Mesh first_mesh(const Coarseness& coarseness, const std::stop_token& stop) const;
    // Its two steps: the formulas whose jumps it follows, and the refinement for what is narrow.
    [[nodiscard]] std::vector<Expr> start_formulas() const;
    [[nodiscard]] Mesh with_features(Mesh mesh, const std::stop_token& stop) const;

    int time_axis; // among the whole problem's coordinates
    Box box;       // of the whole problem
    TimeSlice slice;
    std::size_t stated_fields; // those after them stand for Laplacians
    ProblemAnalysis space;
    WeakForm form;
    std::vector<int> orders; // in time, by field; 0 for an algebraic one
    // By field, the value and the rate at the start. What no condition gives is a guess.
    std::array<std::vector<Expr>, 2> start;
    // The start, the times at which the data jump or have a kink, and the end, in the order in which the problem runs.
    std::vector<double> stops;
    Features features; // in space and time
};

bool has_transient_form(const ProblemAnalysis& analysis);

} // namespace pinnate
