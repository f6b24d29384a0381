#pragma once

#include "study/design/plan.hpp"
#include "study/design/study_library.hpp"

#include <pinnate/execution.hpp>

namespace pinnate::design {

inline constexpr double no_value = std::numeric_limits<double>::quiet_NaN();

// The quantities of one member, unchecked.
struct Answer {
    enum class Source { None, Library, Solve };

    std::vector<double> values;     // of the varied parameters
    std::vector<double> quantities; // NaN where there is none
    Source source = Source::None;
    double estimate = 0;   // the library's, as a tolerance
    bool converged = true; // of a solve
    std::string failure;   // why there is no answer, unless the study was stopped
};

// Answers for a study's members: from the library's reduced basis where its estimated error is small enough, and
// otherwise by an unchecked solve. It counts the effort.
class Evaluator {
public:
    // The library's answers are taken up to `slack` times the tolerance.
    Evaluator(const Problem& problem, const Plan& plan, const SolveOptions& options, double slack,
              DesignObserver observer, std::stop_token stop);

    [[nodiscard]] const Plan& plan() const { return m_plan; }
    [[nodiscard]] bool is_stopped() const { return m_stop.stop_requested(); }
    void tell(const std::string& activity, double done) const;

    // The varied parameters' values in the problem.
    [[nodiscard]] std::vector<double> own_values() const;
    // Whether the library answers for nearly all of the study's members, so that thousands can be afforded.
    [[nodiscard]] bool is_quick() const;

    Answer answer(std::vector<double> values);
    // On all threads, with progress.
    std::vector<Answer> answers(const std::vector<std::vector<double>>& members, const std::string& activity);
    // The derivatives of the quantities at an answer, a row for each varied parameter. NaN where there is none.
    std::vector<Row> derivatives(const Answer& centre);

    // A solve with the options as given, and so as a rule with the check. Throws InputError if it cannot start.
    Run check(std::span<const double> values);
    [[nodiscard]] std::vector<double> quantities_of(const Run& run) const;
    // False unless the library has gained, which changes its answers.
    bool learn_from(const Run& run) { return m_library.add(run); }

    // Throws InputError if no member had an answer.
    void conclude(DesignOutcome& outcome);

private:
    [[nodiscard]] Problem member(std::span<const double> values) const;
    [[nodiscard]] SolveOptions solve_options() const;
    // Both leave the answer as it is if they have none.
    void ask_library(Answer& answer, double largest_estimate) const;
    void ask_solver(Answer& answer) const;
    // With a source, from that alone, so that differences are smooth.
    [[nodiscard]] Answer find(std::vector<double> values, std::optional<Answer::Source> source) const;
    std::vector<Answer> find_each(std::span<const std::vector<double>> members, std::optional<Answer::Source> source);
    [[nodiscard]] std::array<double, 2> steps_for(std::size_t dimension, const Answer& centre) const;

    const Problem& m_problem;
    const Plan& m_plan;
    SolveOptions m_options;
    double m_largest_estimate;
    DesignObserver m_observer;
    std::stop_token m_stop;
    std::vector<int> m_indices; // of the varied parameters
    ThreadLimit m_threads;
    StudyLibrary m_library;
    Stopwatch m_clock; // from when the library is at hand
    DesignEffort m_effort;
    std::string m_first_failure;
};

} // namespace pinnate::design
