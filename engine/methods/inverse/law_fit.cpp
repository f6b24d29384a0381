#include "methods/inverse/law_fit.hpp"

#include "base/infinity.hpp"
#include "methods/inverse/alternative_minima.hpp"
#include "methods/inverse/law_start.hpp"
#include "methods/inverse/mesh_solves.hpp"
#include "methods/inverse/numbers.hpp"
#include "methods/inverse/posterior_steps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

// Output least squares for a coefficient that depends on the state (Beck and Arnold, Parameter Estimation in
// Engineering and Science, 1977). Each law is a Chebyshev series over the values that its argument takes. The
// coefficients take Gauss-Newton steps under their prior, with slopes that are differences of forward solves. The laws
// start as constants, since their range is known only from a solution, and gain terms in stages.
namespace pinnate::inverse {
namespace {

constexpr std::array law_degrees{0, 3, 8, 14, 22};
constexpr std::size_t usual_stage = 2;  // later ones are for laws that it cannot hold
constexpr int most_law_steps = 25;      // in one stage
constexpr double law_solve_share = 0.1; // of what is left of the budget, for one solve
constexpr double first_accuracy = 3e-4;
constexpr double first_accuracy_on_a_line = 1e-5; // where that costs hardly more
constexpr double finest_accuracy = 1e-7;
constexpr double most_travel = 2;         // in nudges, after which slopes are found anew
constexpr double law_nudge = 0.05;        // of what moves by factors
constexpr double law_nudge_effect = 0.01; // of the data's spread, for the rest

class LawFitter {
public:
    LawFitter(Session& session, const FitPlan& plan)
        : m_session(session), m_stated(session.analysis().problem),
          m_accuracy(std::min(m_stated.coordinates.size() == 1 ? first_accuracy_on_a_line : first_accuracy,
                              forward_share * session.tolerance())) {
        expand(std::vector(std::ranges::count(m_stated.fields, true, &Field::unknown), LawBasis{}));
        m_trial.values = m_expansion->problem().parameter_values();
        std::ranges::copy(plan.values, m_trial.values.begin());
    }

    InverseFit run() {
        const bool has_shapes = start_through_data();
        if (!has_shapes && !start()) {
            return unmoved();
        }
        bool converged = false;
        for (std::size_t stage = has_shapes ? 1 : 0; stage < law_degrees.size() && !m_session.interruption(); ++stage) {
            if (stage > usual_stage && !(converged && needs_terms())) {
                break;
            }
            const bool has_begun = stage == 0 || widen_series(law_degrees.at(stage));
            converged = has_begun ? (stage < usual_stage ? descend(false) : settle(law_degrees.at(stage))) &&
                                        stage >= usual_stage
                                  : converged;
        }
        return result(converged);
    }

private:
    [[nodiscard]] const std::vector<int>& unknowns() const { return m_expansion->unknowns(); }
    [[nodiscard]] Posterior posterior() const { return {*m_expansion, m_information, m_trial.values, m_sizes}; }
    [[nodiscard]] double random_noise() const { return unit_noise(m_trials->columns(), m_noise); }
    // As a rule. Each solve's own estimate jumps about, and steps would follow it.
    [[nodiscard]] double solve_error() const { return m_accuracy / 2; }
    [[nodiscard]] double noise() const { return std::hypot(random_noise(), solve_error()); }

    // Of the data alone, as Information scales it.
    [[nodiscard]] double loss(const LawTrial& trial) const {
        double total = 0;
        for (std::size_t index = 0; const DataColumn& column : m_trials->columns()) {
            total += static_cast<double>(column.count) * column.mean_square(trial.misses) *
                     std::pow(random_noise() / m_noise[index++], 2);
        }
        return total;
    }

    std::optional<LawSolve> solve(const Problem& forward) {
        constexpr double slack = 5; // by which a solve may miss what it was asked for
        if (m_session.interruption()) {
            return {};
        }
        try {
            // The planner gives these a deep network, whose errors differ too much from one solve to the next.
            const bool is_steady_line = !m_stated.time && m_stated.coordinates.size() == 1;
            std::optional<Fit> on_mesh = is_steady_line ? solve_on_mesh(m_session, forward, m_accuracy) : std::nullopt;
            if (on_mesh && *on_mesh->error > slack * m_accuracy) { // other random features may round less
                on_mesh = solve_on_mesh(m_session, forward, m_accuracy);
            }
            Fit fit = on_mesh ? std::move(*on_mesh) : solve_aside(m_session, forward, m_accuracy, law_solve_share);
            if (fit.error && *fit.error <= slack * m_accuracy) {
                return LawSolve{std::make_shared<Model>(std::move(fit.model)), *fit.error};
            }
        } catch (const InputError&) { // NOLINT(bugprone-empty-catch): a step has led to values that make no problem
        }
        return {};
    }

    void expand(const std::vector<LawBasis>& bases) {
        adopt(std::make_shared<const Expansion>(m_session.analysis(), true, bases));
    }

    void adopt(std::shared_ptr<const Expansion> expansion) {
        m_expansion = std::move(expansion);
        m_trials.emplace(m_stated, *m_expansion, [this](const Problem& forward) { return solve(forward); });
    }

    bool start() {
        std::optional<LawTrial> best = start_by_decades(*m_trials, *m_expansion, m_trial.values);
        m_trial = best.value_or(m_trial);
        return best.has_value();
    }

    // Shooting from a guess finds false minima where solutions oscillate. With time alone, and each argument observed,
    // the fit of fields and numbers together finds short series for the laws instead. False if it does not apply.
    bool start_through_data() {
        std::vector<LawBasis> bases;
        for (const Expansion::Series& law : m_expansion->series()) {
            bases.push_back({with_observed(m_stated, law, {infinity, -infinity}), law_degrees[1]});
        }
        const auto has_range = [](const LawBasis& each) { return each.range.length() > 0; };
        if (!m_session.analysis().has_time_alone() || !std::ranges::all_of(bases, has_range)) {
            return false;
        }
        const std::shared_ptr<const Expansion> constants = m_expansion;
        expand(bases);
        std::optional<LawTrial> trial = m_trials->solve(
            values_through_data(m_session, *m_expansion, m_expansion->values_like(*constants, m_trial.values)));
        if (!trial) {
            adopt(constants);
            return false;
        }
        m_bases = std::move(bases);
        m_trial = std::move(*trial);
        return true;
    }

    // By law. For an early solution observed values count too, since it may be far from them.
    [[nodiscard]] std::vector<Interval> ranges(bool is_early) const {
        const std::optional<LawTrial> whole =
            m_stated.experiments.front().empty() ? std::nullopt : m_trials->solve(m_trial.values, true);
        std::vector<Interval> all;
        for (const LawReach& reach : m_trials->reaches(whole ? *whole : m_trial)) {
            const Expansion::Series& law = m_expansion->series()[all.size()];
            all.push_back(is_early ? with_observed(m_stated, law, reach.whole) : reach.whole);
        }
        return all;
    }

    // The same laws, in series of this degree over the ranges that they now have. False if nothing changed.
    bool widen_series(int degree) {
        std::vector<LawBasis> bases;
        for (const Interval& range : ranges(m_expansion->waves().empty())) {
            if (!std::isnormal(range.length()) || range.length() < 0) {
                return false;
            }
            bases.push_back({range, degree});
        }
        const std::shared_ptr<const Expansion> earlier = m_expansion;
        expand(bases);
        std::optional<LawTrial> trial = m_trials->solve(m_expansion->values_like(*earlier, m_trial.values));
        if (!trial) {
            adopt(earlier);
            return false;
        }
        m_bases = std::move(bases);
        m_trial = std::move(*trial);
        m_slopes.clear();
        return true;
    }

    // The nudge of what does not move by factors is fitted to its effect on the way.
    std::optional<Columns> slope_by_number(std::size_t which) {
        constexpr int most_nudges = 8;
        constexpr double most_growth = 100;
        const double usual = law_nudge * std::abs(m_trial.values[unknowns()[which]]);
        double& nudge = m_nudges[which];
        nudge =
            is_law_factor(*m_expansion, which, m_trial.values) || nudge == 0 ? (usual > 0 ? usual : law_nudge) : nudge;
        std::optional<Columns> slope;
        // A stated number that hardly matters must not run away.
        const bool is_stated = unknowns()[which] < std::ssize(m_stated.parameters);
        const double guess = std::abs(m_expansion->problem().parameters[unknowns()[which]].value);
        const double longest = is_stated && guess > 0 ? 4 * std::max(usual, law_nudge * guess) : infinity;
        for (int attempt = 0; attempt < most_nudges && !m_session.interruption(); ++attempt) {
            slope = m_trials->rough_slope(m_trial, which, nudge);
            const double growth =
                slope ? std::min(law_nudge_effect / (nudge * worst_misfit(*m_trials, *slope)), most_growth)
                      : 1 / most_growth;
            if (is_law_factor(*m_expansion, which, m_trial.values) ||
                (growth > 1.0 / 3 && (growth < 3 || nudge >= longest)) || attempt + 1 == most_nudges) {
                break;
            }
            nudge = std::min(nudge * growth, longest);
        }
        return slope;
    }

    [[nodiscard]] LawDirections directions() const { return {m_information, m_nudges, m_accuracy}; }

    // It takes their directions from the slopes before.
    bool find_fine_slopes() {
        std::optional<std::vector<Columns>> slopes = m_trials->slopes(m_trial, directions());
        if (slopes) {
            m_slopes = std::move(*slopes);
            m_are_fine = true;
            m_travel = 0;
        }
        return slopes.has_value();
    }

    bool find_rough_slopes() {
        constexpr double gentle_frequency = 4; // above it a term is nudged less, since its slope acts on the fields too
        const std::vector<int>& numbers = m_expansion->numbers();
        m_nudges.resize(unknowns().size());
        std::vector<Columns> slopes;
        for (std::size_t which = 0; which < unknowns().size(); ++which) {
            if (which >= numbers.size()) {
                const Expansion::Wave& wave = m_expansion->waves()[which - numbers.size()];
                m_nudges[which] =
                    std::min(1.0, gentle_frequency / wave.frequency) *
                    (wave.by_factors ? law_nudge : m_nudges[std::ranges::find(numbers, wave.level) - numbers.begin()]);
            }
            std::optional<Columns> slope = which < numbers.size()
                                               ? slope_by_number(which)
                                               : m_trials->rough_slope(m_trial, which, m_nudges[which]);
            if (!slope) {
                return false;
            }
            slopes.push_back(std::move(*slope));
        }
        m_slopes = std::move(slopes);
        m_are_fine = false;
        m_travel = 0;
        m_sizes.assign(m_trial.values.size(), 1);
        for (std::size_t which = 0; which < numbers.size(); ++which) {
            const bool is_level = which + m_expansion->series().size() >= numbers.size();
            const double least = is_law_factor(*m_expansion, which, m_trial.values)
                                     ? 0
                                     : m_nudges[which] / (is_level ? law_nudge_effect : 1);
            m_sizes[numbers[which]] = std::max(std::abs(m_trial.values[numbers[which]]), least);
        }
        return true;
    }

    void weigh() {
        m_noise = noise_levels(m_trials->columns(), m_trial.misses, m_freedom);
        m_information = m_trials->information(m_trial, m_slopes, m_noise, solve_error());
    }

    // In nudges.
    [[nodiscard]] double distance_to(std::span<const double> values) const {
        double distance = 0;
        for (std::size_t which = 0; which < unknowns().size(); ++which) {
            distance =
                std::hypot(distance, (values[unknowns()[which]] - m_trial.values[unknowns()[which]]) / m_nudges[which]);
        }
        return distance;
    }

    // A step is shortened until it has a solution that fits no worse, but for what it takes off the smoothing penalty.
    bool move_towards(std::vector<double> values) {
        constexpr int most_halvings = 6;
        constexpr double longest_step = 200; // in nudges
        constexpr double slack = 1.02;
        const Posterior::Step whole = posterior().step(m_smoothing, unknowns().size());
        double relief =
            std::max(0.0, whole.gain - m_information.data(unknowns().size(), unknowns().size()) + whole.loss);
        const auto shorten = [&](double share) {
            relief *= share;
            std::ranges::transform(m_trial.values, values, values.begin(),
                                   [share](double from, double to) { return std::lerp(from, to, share); });
        };
        shorten(std::min(1.0, longest_step / distance_to(values)));
        const double allowed = slack * loss(m_trial) + 2 * static_cast<double>(values.size()) * noise() * noise();
        for (int halving = 0; halving <= most_halvings && !m_session.interruption(); ++halving) {
            if (std::optional<LawTrial> trial = m_trials->solve(values); trial && loss(*trial) < allowed + relief) {
                m_travel += distance_to(values);
                m_trial = std::move(*trial);
                m_session.report(
                    [&] {
                        return Progress{"fitting",
                                        {.loss = loss(m_trial)},
                                        std::make_shared<Model>(m_expansion->restated(joined()))};
                    },
                    true);
                return true;
            }
            shorten(0.5);
        }
        return false;
    }

    bool update_slopes(bool fine) {
        if ((m_slopes.empty() || (!fine && m_travel > most_travel)) && !find_rough_slopes()) {
            return false;
        }
        weigh();
        return !fine || (m_are_fine && m_travel <= most_travel) || find_fine_slopes();
    }

    // Holds still any combination of numbers and levels that the data leave open, which would follow the errors of its
    // slopes. Far from the minimum the linearisation's own error counts as noise, so that fine detail waits. Neither
    // moves the minimum.
    [[nodiscard]] Information damped_information() const {
        constexpr double noise_damping = 5;          // the cost of a step as long as a number's size, in deviations
        constexpr double error_damping = 100;        // likewise, in errors of a solve
        constexpr double linearisation_error = 0.05; // of what a step is to take off the misses
        Information damped = m_information;
        const std::size_t last = unknowns().size();
        damped.data(last, last) +=
            damped.count * linearisation_error * linearisation_error * posterior().step(m_smoothing, last).gain;
        for (std::size_t which = 0; const int number : m_expansion->numbers()) {
            damped.data(which, which) +=
                std::pow((noise_damping * noise() + error_damping * solve_error()) / m_sizes[number], 2);
            ++which;
        }
        return damped;
    }

    // A rough descent ends once its steps are short.
    bool descend(bool to_minimum) {
        PosteriorSteps steps(*m_expansion, m_session.tolerance());
        for (int count = 0; count < most_law_steps && !m_session.interruption(); ++count) {
            if (!update_slopes(to_minimum)) {
                return false;
            }
            weigh();
            const Information damped = damped_information();
            const std::optional<PosteriorSteps::Step> step =
                steps.next({*m_expansion, damped, m_trial.values, m_sizes}, m_trial.values, noise());
            if (!step) {
                return false;
            }
            m_smoothing = steps.smoothing();
            m_freedom = posterior().freedom(m_smoothing);
            const bool are_fresh = m_travel == 0;
            if (!move_towards(step->values)) {
                if (are_fresh || step->is_last) {
                    return step->is_near;
                }
                m_travel = infinity;
            } else if (to_minimum ? step->is_last : !step->is_far && m_travel < most_travel) {
                weigh();
                return true;
            }
        }
        return false;
    }

    [[nodiscard]] Evidence evidence() const { return m_trials->evidence(m_trial, posterior(), m_smoothing, noise()); }

    // Solves are made finer while their error, rather than the noise, is what leaves a law in doubt.
    bool sharpen() {
        constexpr double finer = 0.1;
        constexpr double harmless = 0.5; // of the noise, or of the tolerance
        const double coarse = m_accuracy;
        const double wanted = std::max({harmless * random_noise(), finer * finer * coarse, finest_accuracy});
        if (wanted > harmless * coarse ||
            std::ranges::max(evidence().function_deviations) < finer * m_session.tolerance()) {
            return false;
        }
        for (const double accuracy : {wanted, std::sqrt(wanted * coarse)}) {
            m_accuracy = std::max(accuracy, m_unreached / finer);
            std::optional<LawTrial> trial =
                m_accuracy < harmless * coarse ? m_trials->solve(m_trial.values) : std::nullopt;
            if (trial) {
                const LawTrial kept = std::exchange(m_trial, std::move(*trial));
                if (find_fine_slopes()) {
                    return true;
                }
                m_trial = kept;
            }
            m_unreached = std::max(m_unreached, accuracy);
        }
        m_accuracy = coarse;
        return false;
    }

    [[nodiscard]] bool has_left_ranges() const {
        constexpr double most_shift = 0.05; // of a range
        return !std::ranges::equal(ranges(false), m_bases, [](const Interval& now, const LawBasis& basis) {
            return std::max(std::abs(now.low - basis.range.low), std::abs(now.high - basis.range.high)) <
                   most_shift * now.length();
        });
    }

    bool settle(int degree) {
        constexpr int most_rounds = 6;
        bool converged = descend(true);
        for (int round = 0; round < most_rounds && converged && (has_left_ranges() ? widen_series(degree) : sharpen());
             ++round) {
            converged = descend(true);
        }
        return converged;
    }

    // Whether the data fix nearly every term, so that they might ask for more.
    [[nodiscard]] bool needs_terms() const {
        constexpr double spare_terms = 1;
        constexpr double ample = 0.2; // of the tolerance
        return m_freedom > static_cast<double>(unknowns().size()) - spare_terms * static_cast<double>(m_bases.size()) &&
               std::ranges::max(evidence().function_deviations) > ample * m_session.tolerance();
    }

    // A model of the expanded problem.
    [[nodiscard]] Model joined() const { return join_experiments(m_stated, solutions(), m_trial.values); }

    [[nodiscard]] std::vector<Model> solutions() const {
        std::vector<Model> models;
        for (const LawSolve& each : std::span(m_trial.solves).first(m_stated.experiments.size())) {
            models.push_back(static_cast<const Model&>(*each.solution));
        }
        return models;
    }

    // Changes of sign and exchanges of the stated numbers that fit as well.
    [[nodiscard]] Columns alternatives() const {
        Columns found;
        for (const Move& move : moves_within_ranges(m_stated, m_trial.values)) {
            std::vector<double> values = m_trial.values;
            std::ranges::for_each(move, [&](const auto& entry) { values[entry.first] = entry.second; });
            const bool is_hopeless =
                move.size() == 1 && cannot_change_sign(m_expansion->problem(), move.begin()->first);
            const std::optional<LawTrial> other = is_hopeless ? std::nullopt : m_trials->solve(values);
            if (other && fits_as_well(m_trials->columns(), m_noise, other->misses, m_trial.misses, m_trial.error)) {
                values.resize(m_stated.parameters.size());
                found.push_back(std::move(values));
            }
        }
        return found;
    }

    [[nodiscard]] InverseFit result(bool converged) const {
        InverseFit found{.fit = {m_expansion->restated(joined()), m_trial.error * m_trial.error},
                         .solutions = solutions()};
        found.fit.error = m_trial.error;
        found.laws = std::make_shared<const LawFit>(LawFit{m_expansion, m_trial.values, m_sizes,
                                                           converged ? std::optional(directions()) : std::nullopt,
                                                           m_accuracy, m_freedom, m_trials->laws(m_trial)});
        if (converged && shows_noise(m_trials->columns(), m_freedom)) {
            found.alternatives = alternatives();
            const std::optional<LawTrial> whole = m_trials->solve(m_trial.values, true);
            found.evidence =
                whole ? std::optional(m_trials->evidence(*whole, posterior(), m_smoothing, noise())) : std::nullopt;
        }
        if (!m_bases.empty()) {
            m_session.choose("smoothing", describe(m_smoothing, m_freedom));
            m_session.choose("laws", fmt::format("Chebyshev series of degree {}, over solves to {:.0e}",
                                                 m_bases.front().degree, m_accuracy));
        }
        found.fit.ending = m_session.interruption().value_or(converged ? Ending::Converged : Ending::Stalled);
        return found;
    }

    // Each experiment as far as it can be solved.
    InverseFit unmoved() {
        m_session.choose("laws left at their guesses", "no forward solve came within the tolerance");
        m_trial.solves.clear();
        std::vector<double> stated = m_trial.values;
        stated.resize(m_stated.parameters.size());
        for (int experiment = 0; experiment < std::ssize(m_stated.experiments); ++experiment) {
            const Problem forward = forward_problem(m_stated, experiment_values(m_stated, experiment, stated),
                                                    m_expansion->functions(m_trial.values));
            m_trial.solves.push_back({std::make_shared<Model>(
                solve_aside(m_session, forward, m_session.tolerance(), law_solve_share).model)});
        }
        m_trial.error = 1;
        return result(false);
    }

    Session& m_session;
    const Problem& m_stated;
    double m_accuracy;      // that solves are asked for
    double m_unreached = 0; // one that they failed at
    std::vector<LawBasis> m_bases;
    std::shared_ptr<const Expansion> m_expansion;
    std::optional<LawTrials> m_trials;
    LawTrial m_trial;
    std::vector<Columns> m_slopes; // these two are by unknown
    std::vector<double> m_nudges;
    bool m_are_fine = false;
    double m_travel = 0;         // since the slopes were found, in nudges
    std::vector<double> m_sizes; // by parameter
    std::vector<double> m_noise; // by column
    Information m_information;
    Smoothing m_smoothing;
    double m_freedom = 0;
};

} // namespace

InverseFit fit_laws(Session& session, const FitPlan& plan) {
    return LawFitter(session, plan).run();
}

} // namespace pinnate::inverse
