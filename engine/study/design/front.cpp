// The epsilon-constraint method: each design is the best in one objective under a limit on the other. Each limit halves
// the widest gap, so the designs come out evenly spaced, on fronts that are not convex too.

#include "study/design/front.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pinnate::design {
namespace {

constexpr std::size_t front_designs = 17;

class Front {
public:
    Front(Search& search, const DesignStudy& study) : m_search(search), m_study(study) {}

    // The best in one objective, and among those the best in the other.
    std::optional<Row> find_end(std::size_t objective) {
        const std::optional<Visit> best = m_search.best(aim_at(objective), m_search.usual_starts());
        if (!best || !meets_limits(best->row)) {
            return best ? std::optional(best->row) : std::nullopt;
        }
        // The leeway alone buys a little, which is not worth leaving the end for.
        constexpr double worthwhile_share = 0.01;
        const std::size_t other = 1 - objective;
        const Row tied = best_within(other, cost(best->row, objective) + resolution(objective) / 2);
        const double gain = cost(best->row, other) - cost(tied, other);
        return gain > worthwhile_share * m_search.spread(m_study.objectives[other]) ? tied : best->row;
    }

    // Adds a design unless another is as good in both objectives, and drops those that it betters.
    void offer(const Row& row) {
        const auto covers = [&](const Row& a, const Row& b) {
            return cost(a, 0) <= cost(b, 0) + resolution(0) && cost(a, 1) <= cost(b, 1) + resolution(1);
        };
        if (std::ranges::none_of(m_rows, [&](const Row& known) { return covers(known, row); })) {
            std::erase_if(m_rows, [&](const Row& known) { return covers(row, known); });
            m_rows.push_back(row);
            std::ranges::sort(m_rows, {}, [&](const Row& each) { return cost(each, 0); });
        }
    }

    // False if every gap has been tried.
    bool halve_widest_gap() {
        std::optional<std::pair<std::size_t, double>> cut; // an objective, and a limit on its cost
        double widest = 0;
        for (std::size_t index = 1; index < m_rows.size(); ++index) {
            for (const std::size_t objective : {0, 1}) {
                const double before = cost(m_rows[index - 1], objective);
                const double after = cost(m_rows[index], objective);
                const double share =
                    (after - before) / (cost(m_rows.back(), objective) - cost(m_rows.front(), objective));
                const std::pair middle(objective, std::midpoint(before, after));
                if (share > widest && std::ranges::count(m_tried, middle) == 0) {
                    widest = share;
                    cut = middle;
                }
            }
        }
        if (cut) {
            m_tried.push_back(*cut);
            offer(best_within(1 - cut->first, cut->second));
        }
        return cut.has_value();
    }

    [[nodiscard]] bool meets_limits(const Row& row) const {
        return std::ranges::all_of(m_study.limits,
                                   [&](const DesignLimit& limit) { return limit.is_met_by(row[limit.column]); });
    }

    [[nodiscard]] const std::vector<Row>& rows() const { return m_rows; }

private:
    [[nodiscard]] bool maximises(std::size_t objective) const { return m_study.request.objectives[objective].maximise; }
    [[nodiscard]] Aim aim_at(std::size_t objective) const {
        return {m_study.objectives[objective], maximises(objective), m_study.limits, m_study.objectives[1 - objective]};
    }
    // The less the better.
    [[nodiscard]] double cost(const Row& row, std::size_t objective) const {
        return (maximises(objective) ? -1 : 1) * row[m_study.objectives[objective]];
    }
    // Costs that differ by less count as equal.
    [[nodiscard]] double resolution(std::size_t objective) const {
        constexpr double share_of_spread = 1e-4;
        return share_of_spread * m_search.spread(m_study.objectives[objective]);
    }

    // Some design that has been visited is within that cost of the other objective.
    Row best_within(std::size_t objective, double other_cost) {
        const std::size_t other = 1 - objective;
        Aim aim = aim_at(objective);
        aim.limits.push_back(
            {m_study.objectives[other], !maximises(other), maximises(other) ? -other_cost : other_cost});
        return m_search.best(aim, 1).value().row;
    }

    Search& m_search;
    const DesignStudy& m_study;
    std::vector<Row> m_rows;
    std::vector<std::pair<std::size_t, double>> m_tried;
};

} // namespace

std::vector<Row> find_front(Search& search, Evaluator& evaluator) {
    const DesignStudy& study = evaluator.plan().study();
    Front front(search, study);
    for (const std::size_t objective : {0, 1}) {
        const std::optional<Row> end = front.find_end(objective);
        if (!end) {
            return {};
        }
        if (!front.meets_limits(*end)) {
            return {*end};
        }
        front.offer(*end);
    }
    for (std::size_t tried = 0; tried < 2 * front_designs && front.rows().size() < front_designs; ++tried) {
        evaluator.tell("tracing the front", static_cast<double>(front.rows().size()) / front_designs);
        if (evaluator.is_stopped() || !front.halve_widest_gap()) {
            break;
        }
    }
    return front.rows();
}

} // namespace pinnate::design
