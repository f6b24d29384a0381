// If the true argument a stays within a table, the answer's a + e is past the end by at most |e| at each point. So the
// root mean square of the excess is at most that of e, and its greatest value at most the greatest |e|. Either bound,
// once broken, shows that the table is truly outrun. The first still tells where a jump in the data makes |e| large.

#include "study/table_ends.hpp"

#include "analysis/fitting.hpp"
#include "analysis/table_reads.hpp"
#include "base/infinity.hpp"
#include "expression/calculus.hpp"
#include "geometry/domain.hpp"
#include "model/model.hpp"
#include "problem/units/named_units.hpp"
#include "study/withdrawal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

constexpr std::size_t first_points = 2048;
constexpr std::size_t closer_points = 128;
constexpr int closer_looks = 6;
constexpr double closing_in = 3; // each look's box against the next
// With no reference to measure it by, the greatest error is taken to be the ringing beside a jump as high as the table.
constexpr double ringing = 0.1;

// What one set of points shows of an argument.
struct Look {
    Interval read{infinity, -infinity};
    std::array<std::vector<double>, 2> extremes; // the points where it is least and greatest
    double worst_error = 0;
    double mean_excess = 0; // these two are roots of mean squares
    double mean_error = 0;
};

// One argument of one lookup.
class Reading {
public:
    Reading(const Problem& problem, const Run& run, const Solution& answer, const Expr& formula, const Expr& lookup,
            std::size_t argument)
        : m_problem(problem), m_answer(answer), m_tolerance(run.options.tolerance),
          m_reference(problem.observations.empty() ? run.reference.get() : nullptr),
          m_formulas{lookup->operands[argument], is_read(formula, lookup, [](const Expr&) { return true; })},
          m_table{lookup->table->knots()[argument].front(), lookup->table->knots()[argument].back()} {}

    Look look_at(const Points& points) {
        Look look;
        if (points.size() == 0) {
            return look;
        }
        const Columns found = evaluate(m_formulas, points, m_problem, m_answer);
        const std::vector<double> truth =
            m_reference != nullptr ? evaluate({m_formulas.data(), 1}, points, m_problem, *m_reference)[0] : found[0];
        const auto count = static_cast<double>(points.size());
        for (std::size_t i = 0; i < points.size(); ++i) {
            const double value = found[0][i];
            if (found[1][i] == 0 || !std::isfinite(value - truth[i])) {
                continue;
            }
            if (value < look.read.low) {
                look.read.low = value;
                look.extremes[0] = points.at(i);
            }
            if (value > look.read.high) {
                look.read.high = value;
                look.extremes[1] = points.at(i);
            }
            look.worst_error = std::max(look.worst_error, std::abs(value - truth[i]));
            look.mean_excess += std::pow(value - std::clamp(value, m_table.low, m_table.high), 2) / count;
            look.mean_error += std::pow(value - truth[i], 2) / count;
        }
        look.mean_excess = std::sqrt(look.mean_excess);
        look.mean_error = std::sqrt(look.mean_error);
        m_read = {std::min(m_read.low, look.read.low), std::max(m_read.high, look.read.high)};
        m_worst_error = std::max(m_worst_error, look.worst_error);
        return look;
    }

    // The tolerance is relative to a field's deviation, which within the table is at most half of its length.
    void weigh(const Look& even) {
        m_is_broadly_past = even.mean_excess > even.mean_error + m_tolerance * m_table.length() / 2;
    }

    // Over the place, and over its boundary and its first and last moments, where extremes mostly are.
    void search(const Domain& domain, const Place& place) {
        std::vector<Place> parts{place};
        if (place.surface == Place::Surface::None && place.fixed.empty() && !m_problem.space().empty()) {
            parts.emplace_back(place).surface = Place::Surface::Boundary;
        }
        const std::optional<int> time = m_problem.time;
        if (time && std::ranges::count(place.fixed, *time, &Place::Fixed::coordinate) == 0) {
            for (const Expr& end : {m_problem.coordinates[*time].low, m_problem.coordinates[*time].high}) {
                parts.emplace_back(place).fixed.push_back({*time, end});
            }
        }
        for (const Place& part : parts) {
            const Look first = look_at(domain.sample(part, first_points, m_random));
            if (&part == &parts.front()) {
                weigh(first);
            }
            close_in(domain, part, first, 0);
            close_in(domain, part, first, 1);
        }
    }

    [[nodiscard]] bool is_past_an_end() const {
        const double excess = std::max(m_table.low - m_read.low, m_read.high - m_table.high);
        if (!contains(m_formulas[0], Op::Field) && !contains(m_formulas[0], Op::Integral)) {
            return excess > table_rounding * m_table.length();
        }
        const double error = m_reference != nullptr ? m_worst_error : ringing * m_table.length();
        return m_is_broadly_past || excess > error + m_tolerance * m_table.length();
    }

    [[nodiscard]] Interval read() const { return m_read; }

private:
    void close_in(const Domain& domain, const Place& place, Look best, std::size_t side) {
        double share = 1;
        for (int round = 0; round < closer_looks && !best.extremes.at(side).empty(); ++round) {
            share /= closing_in;
            Box box = domain.box();
            for (std::size_t axis = 0; axis < box.size(); ++axis) {
                const double centre = best.extremes.at(side)[axis];
                const double radius = share * box[axis].length() / 2;
                box[axis] = {std::max(box[axis].low, centre - radius), std::min(box[axis].high, centre + radius)};
            }
            Look closer = look_at(domain.sample(place, closer_points, m_random, box));
            if (side == 0 ? closer.read.low < best.read.low : closer.read.high > best.read.high) {
                best = std::move(closer);
            }
        }
    }

    const Problem& m_problem;
    const Solution& m_answer;
    double m_tolerance;
    const Solution* m_reference;
    std::array<Expr, 2> m_formulas; // the argument, and whether the table is read
    Interval m_table;
    Random m_random{1};
    Interval m_read{infinity, -infinity};
    double m_worst_error = 0;
    bool m_is_broadly_past = false;
};

// A formula, and where it is evaluated: over a place, or at the points of observations.
struct Use {
    Expr formula;
    Place place;
    const Observations* series = nullptr;
};

std::vector<Use> uses_of_tables(const Problem& problem) {
    std::vector<Use> uses;
    for (const auto* constraints : {&problem.equations, &problem.conditions}) {
        for (const Constraint& each : *constraints) {
            uses.push_back({each.residual, each.place});
        }
    }
    for (const Integral& each : problem.integrals) {
        uses.push_back({each.integrand, each.place});
    }
    for (const Quantity& each : problem.quantities) {
        uses.push_back({each.expr, each.place});
    }
    for (const Observations& each : problem.observations) {
        uses.push_back({each.expr, {}, &each});
    }
    std::erase_if(uses, [](const Use& use) { return !contains(use.formula, Op::Lookup); });
    return uses;
}

// `problem` has the answer's parameter values.
std::optional<std::string> find_outrun(const Problem& problem, const Run& run, const Solution& answer, const Use& use) {
    for (const Expr& lookup : find_all({&use.formula, 1}, Op::Lookup)) {
        const Symbol* table = bounded_table(problem, lookup);
        for (std::size_t argument = 0; table != nullptr && argument < lookup->operands.size(); ++argument) {
            Reading reading(problem, run, answer, use.formula, lookup, argument);
            if (use.series != nullptr) {
                reading.weigh(reading.look_at(use.series->points));
            } else {
                reading.search(Domain(problem), use.place);
            }
            if (reading.is_past_an_end()) {
                return fmt::format("{}, but the run reads it from {} to {}, and holds its end values there. Add "
                                   "rows, or say how it goes on with beyond = \"constant\" or \"linear\".",
                                   describe_extent(*problem.vocabulary, *table, argument),
                                   argument_text(*problem.vocabulary, table->name, argument, reading.read().low, 5),
                                   argument_text(*problem.vocabulary, table->name, argument, reading.read().high, 5));
            }
        }
    }
    return {};
}

std::optional<std::string> find_outrun(const Problem& problem, const Run& run) {
    const std::vector<Use> uses = uses_of_tables(problem);
    if (uses.empty()) {
        return {};
    }
    Problem solved = problem;
    Model answer = *run.model;
    // The problem's own values come first, since its quantities are reported for them.
    for (int experiment = -1; experiment < std::ssize(problem.experiments); ++experiment) {
        const std::vector<double>& own = run.model->parameters;
        answer.parameters = experiment < 0 ? own : experiment_values(problem, experiment, own);
        for (std::size_t index = 0; index < solved.parameters.size(); ++index) {
            solved.parameters[index].value = answer.parameters[index];
        }
        const bool is_new = experiment < 0 || answer.parameters != own;
        for (const Use& use : uses) {
            if (use.series != nullptr ? use.series->experiment != experiment : !is_new) {
                continue;
            }
            if (std::optional<std::string> reason = find_outrun(solved, run, answer, use)) {
                return reason;
            }
        }
    }
    return {};
}

} // namespace

void mind_table_ends(const Problem& problem, Run& run) {
    const std::optional<std::string> reason = run.options.check ? find_outrun(problem, run) : std::nullopt;
    if (!reason) {
        return;
    }
    if (run.assessment.verdict == Verdict::Verified) {
        return leave_unchecked(run, *reason);
    }
    run.assessment.reason += " " + *reason;
    run.assessment.verified_part.reset();
    withdraw_quantity_errors(run);
}

} // namespace pinnate
