#include "methods/inverse/forward_fit.hpp"

#include "methods/inverse/alternative_minima.hpp"
#include "methods/inverse/number_descent.hpp"
#include "methods/inverse/numbers.hpp"

#include <algorithm>
#include <cmath>
#include <list>

namespace pinnate::inverse {
namespace {

// So many values across the ranges are solved once each, and descents start from the best few.
constexpr int screened_starts = 12;
constexpr std::size_t further_starts = 4;

class ForwardFit {
public:
    ForwardFit(Session& session, const ForwardModel& forward) : m_session(session), m_trials(session, forward) {}

    std::optional<InverseFit> run(std::vector<double> start) {
        for (const int number : m_trials.numbers) {
            start[number] = number_after(m_trials.problem.parameters[number], start[number], 0, false);
        }
        if (std::optional<Trial> first = m_trials.solve(start)) {
            descend_from(std::move(*first));
        }
        try_ranges(start);
        if (m_finishes.empty()) {
            return {};
        }
        const Finish& finish = chosen();
        const Trial& best = finish.descent.best();
        if (m_finishes.size() > 1) {
            m_trials.report(best);
        }
        InverseFit found{.fit = {m_trials.joined(best), best.error * best.error}, .solutions = best.solutions};
        found.fit.error = best.error;
        if (finish.converged) {
            found.alternatives = alternatives(finish);
            found.evidence = m_session.interruption() ? std::nullopt : finish.descent.evidence();
        }
        found.fit.ending = m_session.interruption().value_or(finish.converged ? Ending::Converged : Ending::Stalled);
        return found;
    }

private:
    struct Finish {
        NumberDescent descent;
        bool converged = false;
    };

    void descend_from(Trial start) {
        Finish& finish = m_finishes.emplace_back(Finish{{m_trials, std::move(start)}});
        finish.converged = finish.descent.descend();
    }

    // Twice the negative log-likelihood, but for a constant. Noise that is not stated is taken from the misses.
    [[nodiscard]] double deviance(const Trial& trial) const {
        double total = 0;
        for (const DataColumn& column : m_trials.columns) {
            const double square = column.mean_square(trial.misses);
            const double resolved = std::pow(m_session.tolerance() * column.spread / 100, 2);
            total += static_cast<double>(column.count) *
                     (column.stated_noise ? square / std::pow(*column.stated_noise, 2) : std::log(square + resolved));
        }
        return total;
    }

    [[nodiscard]] const Finish& likeliest() const {
        return *std::ranges::min_element(m_finishes, {},
                                         [this](const Finish& each) { return deviance(each.descent.best()); });
    }

    [[nodiscard]] bool is_poor(const Trial& trial) const {
        constexpr double usual_noise = 0.02; // of a column's spread, at most
        return std::ranges::any_of(m_trials.columns, [&](const DataColumn& column) {
            const double noise = column.stated_noise.value_or(usual_noise * column.spread);
            return column.mean_square(trial.misses) >
                   2 * noise * noise + std::pow(m_session.tolerance() * column.spread, 2);
        });
    }

    [[nodiscard]] bool wants_another_start() const {
        constexpr double latest_start = 0.5; // of the budget
        const bool is_wanted = m_trials.forward.is_reduced ||
                               (!m_trials.sizes.empty() && (m_finishes.empty() || is_poor(likeliest().descent.best())));
        return is_wanted && m_session.spent() < latest_start && !m_session.interruption();
    }

    void try_ranges(const std::vector<double>& first) {
        std::vector<Trial> starts;
        for (int index = 1; index <= screened_starts && wants_another_start(); ++index) {
            const std::vector<double> values = start_across_ranges(m_trials.problem, first, index);
            if (std::optional<Trial> trial = values != first ? m_trials.solve(values) : std::nullopt) {
                starts.push_back(std::move(*trial));
            }
        }
        std::ranges::stable_sort(starts, {}, [this](const Trial& each) { return deviance(each); });
        for (std::size_t index = 0; index < std::min(starts.size(), further_starts) && wants_another_start(); ++index) {
            descend_from(std::move(starts[index]));
        }
    }

    [[nodiscard]] bool is_as_good(const Trial& other, const Finish& best) const {
        const Trial& own = best.descent.best();
        return fits_as_well(m_trials.columns, best.descent.noise(), other.misses, own.misses,
                            std::min(own.error, m_session.tolerance()));
    }

    // The likeliest, or one as good that has converged if that has not, or that is clearly nearer the guesses.
    [[nodiscard]] const Finish& chosen() const {
        const auto distance = [this](const Finish& each) {
            return distance_from_guesses(m_trials.problem, each.descent.best().values);
        };
        const Finish& best = likeliest();
        const Finish* kept = &best;
        for (const Finish& other : m_finishes) {
            if (other.converged && is_as_good(other.descent.best(), best) &&
                (!kept->converged || distance(other) < distance(*kept) - clearly_nearer)) {
                kept = &other;
            }
        }
        return *kept;
    }

    // A size is never exchanged for a number of another kind.
    [[nodiscard]] bool is_worth_solving(const Move& move) const {
        const int first = move.begin()->first;
        if (move.size() > 1) {
            return m_trials.is_size(first) == m_trials.is_size(move.rbegin()->first);
        }
        return !cannot_change_sign(m_trials.problem, first);
    }

    // The other starts' minima, changes of sign and exchanges that fit as well.
    [[nodiscard]] Columns alternatives(const Finish& best) const {
        Columns found;
        for (const Finish& other : m_finishes) {
            if (&other != &best && other.converged && is_as_good(other.descent.best(), best)) {
                found.push_back(other.descent.best().values);
            }
        }
        for (const Move& move : moves_within_ranges(m_session.analysis().problem, best.descent.best().values)) {
            if (!is_worth_solving(move)) {
                continue;
            }
            std::vector<double> values = best.descent.best().values;
            std::ranges::for_each(move, [&](const auto& entry) { values[entry.first] = entry.second; });
            std::optional<Trial> other = m_trials.solve(values);
            if (!other && m_trials.forward.solve_elsewhere) {
                other = m_trials.solve(values, m_trials.forward.solve_elsewhere);
            }
            if (other && is_as_good(*other, best)) {
                found.push_back(values);
            }
        }
        return found;
    }

    Session& m_session;
    TrialSolver m_trials;
    std::list<Finish> m_finishes;
};

} // namespace

std::optional<InverseFit> fit_by_solves(Session& session, const ForwardModel& forward, std::vector<double> start) {
    return ForwardFit(session, forward).run(std::move(start));
}

} // namespace pinnate::inverse
