// Minimises f(x) under g(x) <= 0 in the unit cube of the ranges, by NLopt's SLSQP (Kraft, A software package for
// sequential quadratic programming, 1988) from several starts. Each descent divides f and g by the lengths of their
// gradients at its start, so that no unit matters.

#include "study/design/search.hpp"

#include "base/infinity.hpp"

#include <nlopt.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pinnate::design {
namespace {

// Where a descent ends: at this step along a range, or this gain as a share of the tolerance, or after so many designs.
struct Precision {
    double step;
    double gain;
    int most_visits;
};
constexpr Precision library_precision{1e-4, 1e-3, 80};
constexpr Precision solver_precision{5e-4, 1e-2, 30};

double sign_of(const DesignLimit& limit) {
    return limit.is_upper ? 1 : -1;
}

double excess(const Row& row, const DesignLimit& limit) {
    return sign_of(limit) * (row[limit.column] - limit.bound);
}

double length_of(std::span<const double> vector) {
    return std::sqrt(std::inner_product(vector.begin(), vector.end(), vector.begin(), 0.0));
}

double distance_between(const Visit& a, const Visit& b) {
    std::vector<double> apart(a.place.size());
    std::ranges::transform(a.place, b.place, apart.begin(), std::minus());
    return length_of(apart);
}

std::vector<double> gradient_of(const std::vector<Row>& slopes, std::size_t column, double factor) {
    std::vector<double> gradient(slopes.size());
    std::ranges::transform(slopes, gradient.begin(), [&](const Row& along) { return factor * along[column]; });
    return gradient;
}

// Outliers, as near a pole, are passed over.
double spread_of(std::vector<double> values) {
    constexpr double tail = 0.1;
    std::erase_if(values, [](double value) { return !std::isfinite(value); });
    for (const double found : {quantile_of(values, 1 - tail) - quantile_of(values, tail),
                               quantile_of(values, 1) - quantile_of(values, 0), std::abs(median_of(values))}) {
        if (found > 0) {
            return found;
        }
    }
    return 1;
}

} // namespace

// One run of SLSQP. To the limits, it minimises their violation instead, with no constraints.
class Search::Descent {
public:
    Descent(Search& search, const Aim& aim, bool to_limits) : m_search(search), m_aim(aim), m_to_limits(to_limits) {}

    // Returns the last design with values.
    Visit& run(Visit& start) {
        m_last = &start;
        set_scales(start);
        const auto count = static_cast<unsigned>(start.place.size());
        const std::unique_ptr<nlopt_opt_s, void (*)(nlopt_opt)> optimiser(nlopt_create(NLOPT_LD_SLSQP, count),
                                                                          nlopt_destroy);
        if (!optimiser) {
            throw std::bad_alloc();
        }
        m_optimiser = optimiser.get();
        const Precision precision =
            start.answer.source == Answer::Source::Library ? library_precision : solver_precision;
        nlopt_set_lower_bounds1(m_optimiser, 0);
        nlopt_set_upper_bounds1(m_optimiser, 1);
        nlopt_set_min_objective(m_optimiser, give_objective, this);
        nlopt_set_xtol_abs1(m_optimiser, precision.step);
        nlopt_set_ftol_abs(m_optimiser, precision.gain * m_search.m_plan.study().options.tolerance);
        nlopt_set_maxeval(m_optimiser, precision.most_visits + static_cast<int>(2 * count));
        if (const std::vector allowed(m_aim.limits.size(), precision.step); !m_to_limits && !allowed.empty()) {
            nlopt_add_inequality_mconstraint(m_optimiser, static_cast<unsigned>(allowed.size()), give_limits, this,
                                             allowed.data());
        }
        std::vector<double> place = start.place;
        double least = 0;
        // However it ends, the designs that it has visited are what counts.
        nlopt_optimize(m_optimiser, place.data(), &least);
        if (m_failure) {
            std::rethrow_exception(m_failure);
        }
        return *m_last;
    }

private:
    // What a design with no values costs, so that the line search draws back.
    static constexpr double penalty = 1e3;

    void set_scales(Visit& start) {
        const std::vector<Row>& slopes = m_search.slopes_at(start);
        for (std::size_t column = 0; column < start.row.size(); ++column) {
            const double steepness = length_of(gradient_of(slopes, column, 1));
            m_scales.push_back(steepness > 0 ? steepness : m_search.spread(column));
        }
        m_origin = start.row[m_aim.column];
    }

    // Null if it has no values. No exception may pass through NLopt.
    const Visit* reach(unsigned count, const double* place, bool with_slopes) noexcept {
        try {
            const std::span along(place, count);
            if (m_failure || m_search.m_evaluator.is_stopped() ||
                std::ranges::any_of(along, [](double share) { return std::isnan(share); })) {
                nlopt_force_stop(m_optimiser);
                return nullptr;
            }
            Visit& design = m_search.visit(along);
            const double violation = m_search.violation(design.row, m_aim.limits);
            if (!std::isfinite(violation + design.row[m_aim.column])) {
                return nullptr;
            }
            m_last = &design;
            if (m_to_limits && violation == 0) {
                nlopt_force_stop(m_optimiser);
                return nullptr;
            }
            if (with_slopes) {
                m_search.slopes_at(design);
            }
            return &design;
        } catch (...) {
            m_failure = std::current_exception();
            nlopt_force_stop(m_optimiser);
            return nullptr;
        }
    }

    static void add_slopes(const Visit& design, std::size_t column, double factor, double* gradient) {
        for (std::size_t dimension = 0; gradient != nullptr && dimension < design.slopes.size(); ++dimension) {
            gradient[dimension] += factor * design.slopes[dimension][column];
        }
    }

    static double give_objective(unsigned count, const double* place, double* gradient, void* data) {
        auto& self = *static_cast<Descent*>(data);
        std::fill_n(gradient, gradient != nullptr ? count : 0, 0);
        const Visit* design = self.reach(count, place, gradient != nullptr);
        if (design == nullptr) {
            return penalty;
        }
        const Aim& aim = self.m_aim;
        if (!self.m_to_limits) {
            const double factor = (aim.maximise ? -1 : 1) / self.m_scales[aim.column];
            add_slopes(*design, aim.column, factor, gradient);
            return factor * (design->row[aim.column] - self.m_origin);
        }
        const double violation = self.m_search.violation(design->row, aim.limits);
        for (const DesignLimit& limit : aim.limits) {
            const double spread = self.m_search.spread(limit.column);
            const double share = std::max(excess(design->row, limit), 0.0) / spread / violation;
            add_slopes(*design, limit.column, sign_of(limit) * share / spread, gradient);
        }
        return violation;
    }

    static void give_limits(unsigned limits, double* values, unsigned count, const double* place, double* gradients,
                            void* data) {
        auto& self = *static_cast<Descent*>(data);
        std::fill_n(gradients, gradients != nullptr ? limits * count : 0, 0);
        const Visit* design = self.reach(count, place, gradients != nullptr);
        for (std::size_t index = 0; index < limits; ++index) {
            const DesignLimit& limit = self.m_aim.limits[index];
            values[index] = design != nullptr ? excess(design->row, limit) / self.m_scales[limit.column] : 0;
            if (design != nullptr && gradients != nullptr) {
                add_slopes(*design, limit.column, sign_of(limit) / self.m_scales[limit.column],
                           gradients + index * count);
            }
        }
    }

    Search& m_search;
    const Aim& m_aim;
    bool m_to_limits;
    std::vector<double> m_scales; // by column
    double m_origin = 0;          // of the objective
    nlopt_opt m_optimiser = nullptr;
    Visit* m_last = nullptr;
    std::exception_ptr m_failure;
};

Search::Search(Evaluator& evaluator)
    : m_evaluator(evaluator), m_plan(evaluator.plan()), m_is_quick(evaluator.is_quick()),
      m_correction(m_plan.study().quantity_count) {}

Columns Search::explore() {
    constexpr std::size_t quick_samples = 128;
    constexpr std::size_t quick_samples_for_front = 1024;
    constexpr std::size_t solved_samples_per_parameter = 8;
    const DesignStudy& study = m_plan.study();
    const std::vector<Distribution>& ranges = m_plan.varied();
    const std::size_t count = study.request.samples.value_or(!m_is_quick ? solved_samples_per_parameter * ranges.size()
                                                             : study.kind == DesignKind::Front ? quick_samples_for_front
                                                                                               : quick_samples);
    std::vector<std::vector<double>> members;
    for (const std::vector<double>& point : even_points(count, ranges.size(), study.options.seed)) {
        members.push_back(values_at(ranges, point));
    }
    Columns table(study.names.size());
    for (Answer& answer : m_evaluator.answers(members, "sampling designs")) {
        append(table, keep(std::move(answer)).row);
    }
    std::vector<double> own = m_evaluator.own_values();
    std::ranges::transform(ranges, own, own.begin(), &Distribution::share_of);
    Columns seen = table;
    append(seen, visit(own).row);
    std::ranges::transform(seen, std::back_inserter(m_spreads), spread_of);
    return table;
}

Row Search::corrected_row(const Answer& answer) const {
    std::vector<double> quantities = answer.quantities;
    std::ranges::transform(quantities, m_correction, quantities.begin(), std::plus());
    return m_plan.row(answer.values, quantities);
}

Visit& Search::keep(Answer answer) {
    std::vector<double> place(answer.values.size());
    std::ranges::transform(m_plan.varied(), answer.values, place.begin(), &Distribution::share_of);
    Row row = corrected_row(answer);
    Visit& design = m_visits.emplace_back(Visit{std::move(place), std::move(answer), std::move(row)});
    m_by_values[design.answer.values] = &design;
    return design;
}

Visit& Search::visit(std::span<const double> place) {
    std::vector<double> values = values_at(m_plan.varied(), place);
    const auto known = m_by_values.find(values);
    return known != m_by_values.end() ? *known->second : keep(m_evaluator.answer(std::move(values)));
}

const std::vector<Row>& Search::slopes_at(Visit& design) {
    if (design.slopes.empty()) {
        design.slopes = m_evaluator.derivatives(design.answer);
        for (std::size_t dimension = 0; dimension < design.slopes.size(); ++dimension) {
            const double stretch = m_plan.varied()[dimension].stretch_at(design.answer.values[dimension]);
            design.slopes[dimension] = m_plan.slopes(design.row, dimension, design.slopes[dimension]);
            for (double& slope : design.slopes[dimension]) {
                slope = std::isfinite(slope) ? slope * stretch : 0;
            }
        }
    }
    return design.slopes;
}

double Search::violation(const Row& row, std::span<const DesignLimit> limits) const {
    double total = 0;
    for (const DesignLimit& limit : limits) {
        if (!std::isfinite(row[limit.column])) {
            return infinity;
        }
        total = std::hypot(total, std::max(excess(row, limit), 0.0) / spread(limit.column));
    }
    return total;
}

std::vector<Visit*> Search::ranked(const Aim& aim) {
    std::vector<std::pair<std::pair<double, double>, Visit*>> graded;
    for (Visit& design : m_visits) {
        const std::pair grade(violation(design.row, aim.limits), (aim.maximise ? -1 : 1) * design.row[aim.column]);
        if (design.answer.source != Answer::Source::None &&
            std::isfinite(grade.first + grade.second + design.row[aim.needed])) {
            graded.emplace_back(grade, &design);
        }
    }
    std::ranges::stable_sort(graded, {}, [](const auto& each) { return each.first; });
    std::vector<Visit*> designs(graded.size());
    std::ranges::transform(graded, designs.begin(), [](const auto& each) { return each.second; });
    return designs;
}

std::optional<Row> Search::best_so_far(const Aim& aim) {
    const std::vector<Visit*> designs = ranked(aim);
    return designs.empty() ? std::nullopt : std::optional(designs.front()->row);
}

std::size_t Search::usual_starts() const {
    constexpr std::size_t quick_starts = 4;
    constexpr std::size_t solved_starts = 3;
    return m_is_quick ? quick_starts : solved_starts;
}

std::vector<Visit*> Search::choose_starts(const Aim& aim, std::size_t count) {
    constexpr double share_of_diagonal = 0.2;
    const double apart = share_of_diagonal * std::sqrt(static_cast<double>(m_plan.varied().size()));
    std::vector<Visit*> starts;
    for (Visit* design : ranked(aim)) {
        const auto is_near = [&](const Visit* start) { return distance_between(*start, *design) < apart; };
        if (starts.size() < count && std::ranges::none_of(starts, is_near)) {
            starts.push_back(design);
        }
    }
    return starts;
}

void Search::descend(const Aim& aim, Visit& start, bool to_limits) {
    if (!m_evaluator.is_stopped()) {
        restore(aim, Descent(*this, aim, to_limits).run(start));
    }
}

// SLSQP nears a limit from outside, and only a design that meets it counts. So this projects the last one onto the
// linearised limits, by Kaczmarz's method, a little further at each attempt.
void Search::restore(const Aim& aim, Visit& from) {
    constexpr int attempts = 4;
    constexpr int sweeps = 1000;
    constexpr double farthest = 0.1; // violation; beyond it a linear model says little
    Visit* design = &from;
    double overshoot = 0.1;
    for (int attempt = 0; attempt < attempts && !m_evaluator.is_stopped(); ++attempt, overshoot *= 4) {
        if (const double left = violation(design->row, aim.limits); left == 0 || left > farthest) {
            return;
        }
        const std::vector<Row>& slopes = slopes_at(from);
        std::vector<double> place = design->place;
        for (int sweep = 0; sweep < sweeps; ++sweep) {
            for (const DesignLimit& limit : aim.limits) {
                const std::vector<double> gradient = gradient_of(slopes, limit.column, sign_of(limit));
                const double steepness = length_of(gradient);
                double over = excess(design->row, limit);
                over += overshoot * (std::max(over, 0.0) + 4 * rounding_share * steepness);
                for (std::size_t dimension = 0; dimension < place.size(); ++dimension) {
                    over += gradient[dimension] * (place[dimension] - design->place[dimension]);
                }
                for (std::size_t dimension = 0; over > 0 && steepness > 0 && dimension < place.size(); ++dimension) {
                    const double step = over / steepness * (gradient[dimension] / steepness);
                    place[dimension] = std::clamp(place[dimension] - step, 0.0, 1.0);
                }
            }
        }
        design = &visit(place);
    }
}

std::optional<Visit> Search::best(const Aim& aim, std::size_t starts) {
    constexpr int most_restarts = 6;
    if (ranked(aim).empty()) {
        return {};
    }
    const auto leader = [&]() -> Visit& { return *ranked(aim).front(); };
    const auto is_feasible = [&] { return violation(leader().row, aim.limits) == 0; };
    for (Visit* start : choose_starts(aim, starts)) {
        if (!is_feasible()) {
            descend(aim, *start, true);
        }
    }
    if (!is_feasible()) {
        return leader();
    }
    const std::vector<Visit*> chosen = choose_starts(aim, starts);
    for (std::size_t index = 0; index < chosen.size(); ++index) {
        if (starts > 1) {
            m_evaluator.tell("searching", static_cast<double>(index) / static_cast<double>(chosen.size()));
        }
        descend(aim, *chosen[index], false);
    }
    // After a long way the scales of the start no longer suit, and SLSQP may have ended early.
    const auto has_gained_on = [&](const Visit& earlier) {
        const double value = leader().row[aim.column];
        return std::abs(value - earlier.row[aim.column]) >
               m_plan.study().options.tolerance * std::min(std::abs(value), spread(aim.column));
    };
    const Visit* before = chosen.front();
    for (int restart = 0; restart < most_restarts && has_gained_on(*before); ++restart) {
        before = &leader();
        descend(aim, leader(), false);
    }
    return leader();
}

void Search::try_each_alone(std::vector<DesignLimit>& limits) {
    for (DesignLimit& limit : limits) {
        const Aim aim{limit.column, !limit.is_upper};
        if (const std::optional<Row> known = best_so_far(aim); !known || limit.is_met_by((*known)[limit.column])) {
            continue;
        }
        if (const double nearest = best(aim, 1)->row[limit.column]; !limit.is_met_by(nearest)) {
            limit.nearest_alone = nearest;
        }
    }
}

void Search::correct(const Visit& design, std::span<const double> quantities, bool forget) {
    if (forget) {
        m_by_values.clear();
        m_visits.clear();
    }
    const Answer& answer = visit(design.place).answer;
    for (std::size_t index = 0; index < m_correction.size(); ++index) {
        const double difference = quantities[index] - answer.quantities[index];
        m_correction[index] = std::isfinite(difference) ? difference : 0;
    }
    for (Visit& each : m_visits) {
        each.row = corrected_row(each.answer);
    }
}

} // namespace pinnate::design
