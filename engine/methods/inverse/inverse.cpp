#include "methods/inverse/inverse.hpp"

#include "analysis/laws.hpp"
#include "analysis/sizes.hpp"
#include "methods/inverse/alternative_minima.hpp"
#include "methods/inverse/function_fit.hpp"
#include "methods/inverse/law_fit.hpp"
#include "methods/inverse/mesh_fit.hpp"
#include "methods/inverse/numbers.hpp"
#include "methods/inverse/refiner.hpp"
#include "methods/inverse/series_fit.hpp"
#include "methods/inverse/size_fit.hpp"
#include "methods/inverse/swings.hpp"
#include "methods/planner.hpp"
#include "problem/training.hpp"

#include <algorithm>
#include <cmath>

// Chooses how to fit, and from where. The fields are harmonics, Gaussian radial basis functions or a deep network. The
// search starts from several values of the unknown numbers, as the problem is not convex.
namespace pinnate::inverse {
namespace {

// A sum of squares that is within three deviations of the least is as good.
constexpr double as_good = 9;
// A misfit that leaves a quarter of the data's variance, as an oscillation with the wrong frequency does at best.
constexpr double poor_misfit = 0.5;

class Search {
public:
    Search(Session& session, const SessionOptions& limits, const FitPlan& plan, const MinimumJudge& can_improve)
        : m_session(session), m_limits(limits), m_fitter(session, limits, plan),
          m_problem(m_fitter.expansion().problem()),
          m_refiner(m_fitter, limits, can_improve, [this](const Attempt& each) { return is_out_of_patience(each); }) {}

    InverseFit run() {
        InverseFit found = first_stage();
        if (!found.solutions.empty()) {
            return found;
        }
        if (m_fitter.plan().extend_later && !m_session.interruption()) {
            m_fitter.extend_loss();
            found = second_stage(m_refiner.latest());
        }
        if (found.evidence) {
            const std::optional<Columns> alternatives = find_alternatives(m_fitter, m_refiner.latest(), m_limits);
            found = nearest_guesses(std::move(found), alternatives.value_or(Columns()));
            found.alternatives = m_alternatives;
            std::ranges::copy(alternatives.value_or(Columns()), std::back_inserter(found.alternatives));
            found.evidence = alternatives ? found.evidence : std::nullopt;
        }
        return found;
    }

private:
    InverseFit first_stage() {
        constexpr double first_start_share = 0.4; // of the fit's budget, unless it goes well
        if (m_fitter.plan().start) {
            Attempt attempt = m_fitter.planned_start();
            return m_refiner.refine(attempt);
        }
        if (const std::optional<FunctionFit> fit = fit_wide_functions(m_fitter)) {
            return or_networks(fit->attempt,
                               [&] { return m_refiner.result(fit->attempt, fit->converged, fit->evidence); });
        }
        const Attempt informed = informed_start(m_fitter, first_reach(m_fitter), true);
        m_free_misfit = informed.misfit;
        m_second_values = m_problem.parameter_values();
        if (unknown_numbers(m_session.analysis().problem).empty()) {
            return from_informed(informed);
        }
        m_patience = std::lerp(m_session.spent(), fit_share, first_start_share);
        if (std::optional<InverseFit> found = over_marches(informed)) {
            return std::move(*found);
        }
        InverseFit found = from_informed(informed);
        const bool set_aside = is_out_of_patience(m_refiner.latest());
        m_patience.reset();
        Finish best{std::move(found), m_refiner.latest()};
        try_guesses(informed, best);
        try_ranges(best);
        m_refiner.latest() = best.attempt;
        const bool may_go_on = best.attempt.reach == 0 && !best.converged() && !m_fitter.must_end();
        return may_go_on && (set_aside || m_left_first) ? m_refiner.refine(best.attempt) : best.found;
    }

    // Along one line in time, local networks solve in a moment what harmonics cannot follow, such as a face that is
    // suddenly heated. Nothing if such a fit is poor, both from the informed values and from the guesses.
    std::optional<InverseFit> over_marches(const Attempt& informed) {
        constexpr double march_share = 0.05; // of what is left, for one solve
        const FitPlan& plan = m_fitter.plan();
        if (!m_problem.time || m_problem.coordinates.size() != 2 || m_problem.data_replace_conditions ||
            !m_fitter.expansion().series().empty() || plan.extend || plan.weighting || informed.reach == 0 ||
            m_refiner.has_loads()) {
            return {};
        }
        const ProblemAnalysis forward(
            forward_problem(m_problem, experiment_values(m_problem, 0, informed.model.parameters), {}));
        if (!has_direct_method(forward) || !needs_rbfs(m_fitter, informed)) {
            return {};
        }
        const std::vector<DataColumn> columns = data_columns(m_problem);
        for (const std::vector<double>& start : {informed.model.parameters, m_problem.parameter_values()}) {
            std::optional<InverseFit> found =
                m_session.spent() < m_patience ? fit_by_solves(m_session, {fresh_solver(m_session, march_share)}, start)
                                               : std::nullopt;
            if (found && found->evidence) {
                const Columns misses = misses_of(m_problem, found->fit.model);
                if (std::ranges::all_of(columns, [&](const DataColumn& column) {
                        return std::sqrt(column.mean_square(misses)) < poor_misfit / 5 * column.spread;
                    })) {
                    return found;
                }
            }
        }
        return {};
    }

    // An alternative minimum that is clearly nearer the guesses takes the fit's place, where a few steps on harmonics
    // do that.
    InverseFit nearest_guesses(InverseFit found, const Columns& alternatives) {
        const auto distance = [this](const std::vector<double>& values) { return distance_from_guesses(values); };
        const auto nearest = std::ranges::min_element(alternatives, {}, distance);
        if (nearest == alternatives.end() || m_refiner.latest().reach == 0 || m_fitter.must_end() ||
            distance(*nearest) > distance(m_refiner.latest().model.parameters) - clearly_nearer) {
            return found;
        }
        Finish best{std::move(found), m_refiner.latest()};
        Attempt other = m_refiner.latest();
        std::ranges::copy(*nearest, other.model.parameters.begin());
        InverseFit settled = second_stage(std::move(other));
        choose_between(best, {std::move(settled), m_refiner.latest()});
        return best.found;
    }

    // A fit from one start.
    struct Finish {
        InverseFit found;
        Attempt attempt;

        [[nodiscard]] bool converged() const { return found.fit.ending == Ending::Converged; }
    };

    // Whether the equations fit the data about as well as a free curve does.
    [[nodiscard]] bool explains_data(const Attempt& attempt) const {
        return attempt.misfit < std::max(m_session.tolerance(), std::min(explained_ratio * m_free_misfit, poor_misfit));
    }

    // A first start that leads nowhere must leave time for the guesses.
    [[nodiscard]] bool is_out_of_patience(const Attempt& attempt) const {
        return m_patience && m_session.spent() > *m_patience && !explains_data(attempt) &&
               !(attempt.misfit < poor_misfit / 10);
    }

    // Of two fits that are as good, it keeps the one that is nearer the guesses, and notes the other.
    void choose_between(Finish& best, Finish other) {
        const double excess = m_fitter.excess(other.attempt, best.attempt);
        const bool ties = best.converged() && other.converged() && std::abs(excess) < as_good;
        const bool wins = other.converged() ? excess < (best.converged() ? 0 : as_good)
                                            : excess < -as_good && other.attempt.physics < 10 * best.attempt.physics;
        if (ties ? distance_from_guesses(other.attempt.model.parameters) <
                       distance_from_guesses(best.attempt.model.parameters)
                 : wins) {
            std::swap(best, other);
            m_left_first = true;
            m_alternatives.resize(ties ? m_alternatives.size() : 0);
        }
        if (ties) {
            m_alternatives.push_back(other.found.fit.model.parameters);
        }
    }

    [[nodiscard]] double distance_from_guesses(std::span<const double> values) const {
        return inverse::distance_from_guesses(m_session.analysis().problem, values);
    }

    // Smooth fields through the data lead to the slowest of several aliases. So this starts from the solution at the
    // values, if that swings at another rate which the data could not show, or if the best fit so far is poor.
    bool try_solution_at(const std::vector<double>& values, Finish& best) {
        if (first_reach(m_fitter) == 0 || m_problem.data_replace_conditions || m_fitter.must_end()) {
            return false;
        }
        const std::optional<Model> forward = m_fitter.solve_forward(values);
        if (!forward) {
            return false;
        }
        const std::vector<double> swings = count_swings(m_session.analysis(), *forward);
        const bool is_poor = !(best.attempt.misfit < poor_misfit) || !best.converged();
        const double reach = std::max(reach_for_swings(swings), first_reach(m_fitter));
        if ((!is_poor || std::ranges::max(swings) <= 1) &&
            !may_be_aliases(m_problem, swings, count_swings(m_session.analysis(), best.attempt.model))) {
            return false;
        }
        if (m_fitter.harmonic_weights(reach) > most_harmonic_weights) {
            return false;
        }
        const Attempt other = climb(m_fitter, m_fitter.following(*forward, reach));
        choose_between(best, {m_refiner.result(other, is_good_enough(m_fitter, other)), other});
        return true;
    }

    // Whether a number may have been left where it has no effect on the fit.
    [[nodiscard]] static bool has_idle_number(const Finish& finish) {
        const auto is_idle = [](const Evidence::Number& number) {
            return number.size * number.size * dot(number.effect, number.effect) < 1;
        };
        return !finish.found.evidence || std::ranges::any_of(finish.found.evidence->numbers, is_idle);
    }

    void try_guesses(Attempt attempt, Finish& best) {
        const std::vector<double> guesses = m_problem.parameter_values();
        // Harmonics have had this start among theirs. Deep networks are dear, and follow noise too well to compare.
        // Real data seldom fit as well as a free curve, and a fit from the guesses needs no second from worse values.
        const bool fits_well =
            m_second_values == guesses ? explains_data(best.attempt) : best.attempt.misfit < poor_misfit;
        const bool is_settled = best.converged() && (best.attempt.is_deep() ? best.attempt.misfit < poor_misfit
                                                                            : fits_well && !has_idle_number(best));
        if (try_solution_at(guesses, best) || best.attempt.reach > 0 || is_settled ||
            attempt.model.parameters == guesses || m_fitter.must_end()) {
            return;
        }
        m_fitter.ration(best.converged() ? std::optional(3 * m_session.spent()) : std::nullopt);
        attempt = m_fitter.through_data(m_second_values, best.attempt.is_deep() ? 0 : attempt.reach);
        InverseFit found = best.attempt.is_deep() ? m_refiner.on_networks(attempt) : m_refiner.on_rbfs(attempt);
        m_fitter.ration({});
        choose_between(best, {std::move(found), m_refiner.latest()});
    }

    // While the fit is poor, from values spread evenly over the stated ranges.
    void try_ranges(Finish& best) {
        constexpr int most_starts = 32;
        std::vector<int> numbers = unknown_numbers(m_session.analysis().problem);
        std::erase_if(numbers, [this](int index) { return !m_problem.parameters[index].range; });
        const double until = std::lerp(m_session.spent(), fit_share, 0.5);
        for (int start = 1; start <= most_starts && !numbers.empty() && !(best.attempt.misfit < poor_misfit) &&
                            m_session.spent() < until;
             ++start) {
            try_solution_at(start_across_ranges(m_session.analysis().problem, m_problem.parameter_values(), start),
                            best);
        }
    }

    // Deep networks go on where harmonics cannot follow the fields.
    InverseFit or_networks(const Attempt& best, const std::function<InverseFit()>& as_it_stands) {
        if (m_fitter.must_end() || m_problem.training->method || is_good_enough(m_fitter, best)) {
            return as_it_stands();
        }
        Attempt attempt = m_fitter.remodelled(best, 0);
        attempt.weight = 1;
        InverseFit descended = m_refiner.refine(attempt);
        return descended.fit.ending == Ending::Converged || attempt.physics < best.physics ? descended : as_it_stands();
    }

    InverseFit from_informed(const Attempt& attempt) {
        if (attempt.reach == 0) {
            return m_refiner.on_networks(attempt);
        }
        // Fields that miss the data, or hold a load's closed form at the guesses, say less than the guesses do.
        Attempt start = attempt;
        const bool trusts_guesses =
            (m_refiner.has_loads() || !(attempt.misfit < poor_misfit)) && m_fitter.plan().values.empty();
        if (trusts_guesses) {
            start.model.parameters = m_problem.parameter_values();
        }
        if (needs_rbfs(m_fitter, start)) {
            m_second_values = trusts_guesses ? attempt.model.parameters : m_second_values;
            return m_refiner.on_rbfs(start);
        }
        const Attempt best = best_of_starts(m_fitter, attempt);
        return or_networks(best, [&] { return m_refiner.result(best, is_good_enough(m_fitter, best)); });
    }

    InverseFit second_stage(Attempt attempt) {
        if (attempt.reach == 0) {
            return m_refiner.refine(attempt);
        }
        settle_again(m_fitter, attempt);
        return m_refiner.result(attempt, is_good_enough(m_fitter, attempt));
    }

    Session& m_session;
    const SessionOptions& m_limits;
    Fitter m_fitter;
    const Problem& m_problem; // expanded
    Refiner m_refiner;
    double m_free_misfit = 0;            // of smooth fields through the data
    std::optional<double> m_patience;    // the share of the budget after which a poor fit is set aside
    std::vector<double> m_second_values; // to start from, if bumps or deep networks fail from the first
    bool m_left_first = false;           // whether a later start did better than the first
    Columns m_alternatives;              // found from other starts
};

} // namespace
} // namespace pinnate::inverse

namespace pinnate {

InverseFit fit_observations(Session& session, const SessionOptions& limits, const FitPlan& plan,
                            const MinimumJudge& can_improve) {
    if (has_laws(session.analysis().problem)) {
        return inverse::fit_laws(session, plan);
    }
    if (!unknown_sizes(session.analysis().problem).empty()) {
        return inverse::fit_sizes(session, plan);
    }
    if (std::optional<InverseFit> found = inverse::fit_on_meshes(session, plan)) {
        return *found;
    }
    return inverse::Search(session, limits, plan, can_improve).run();
}

} // namespace pinnate
