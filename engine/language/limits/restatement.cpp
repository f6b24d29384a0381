#include "analysis/limits.hpp"
#include "analysis/weak/weak_form.hpp"
#include "expression/calculus.hpp"
#include "language/limits/border_fluxes.hpp"
#include "language/limits/limits.hpp"
#include "language/reading/queries.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

// A fictitious domain method (Saul'ev, Sibirskii Matematicheskii Zhurnal 4, 1963). Outside its region, a field goes on
// in a material that is `slack` times as conductive, so nearly nothing crosses the border. What the conditions there
// let through is then a load on that surface. The error is in proportion to `slack`.
namespace pinnate {
namespace {

class Restater {
public:
    explicit Restater(Draft& draft)
        : m_draft(draft), m_typed(draft.problem), m_probe(m_typed), m_borders(find_borders(m_probe)),
          m_slack(parameter(limit_parameter(m_typed, Parameter::Limit::Vanishing).value())) {
        std::ranges::transform(draft.elsewhere, std::back_inserter(m_open), &OpenCondition::constraint);
    }

    void run() {
        read_equations();
        std::ranges::for_each(m_borders, [this](const Border& border) { load(border); });
        for (const auto& [index, equation] : m_equations) {
            Constraint& own = m_draft.problem.equations[index];
            own.written = equation.extended(m_slack, m_probe) + m_loads[&equation];
            own.residual = m_draft.formulas.expanded(own.written);
            own.place = {};
        }
        confine_conditions();
        confine_open_conditions();
        close_outside();
    }

private:
    [[nodiscard]] const Expr& region_like(const Constraint& equation) const {
        const Points everywhere = m_probe.sample({});
        for (const Field& each : m_typed.fields) {
            if (each.region &&
                m_probe.values(*each.region, everywhere) == m_probe.values(*equation.place.where, everywhere)) {
                return *each.region;
            }
        }
        throw InputError("No field lives on just this region. An equation holds on the whole domain or on a field's "
                         "region; for terms that differ by region, use if().",
                         equation.location);
    }

    void refuse_reading_outside(const Constraint& constraint, const Points& points) const {
        if (const std::optional<int> field = m_probe.reads_outside(constraint.residual, points)) {
            throw InputError(fmt::format("'{0}' has no value outside its region, but is read there. End this with "
                                         "that 'where', or write if(..., {0}, 0).",
                                         m_typed.fields[*field].name),
                             constraint.location);
        }
    }

    void read_equations() {
        std::vector<std::optional<Expr>> regions;
        for (std::size_t index = 0; index < m_typed.equations.size(); ++index) {
            const Constraint& equation = m_typed.equations[index];
            refuse_reading_outside(equation, m_probe.sample(equation.place));
            if (equation.place.where) {
                regions.emplace_back(region_like(equation));
                m_equations.try_emplace(index, equation, *regions.back(), m_probe);
            }
        }
        for (int index = 0; index < std::ssize(m_typed.fields); ++index) {
            const Field& each = m_typed.fields[index];
            const auto diffuses_it = [&](const auto& entry) {
                return !entry.second.divergences.empty() && entry.second.field == index;
            };
            if (each.region && (std::ranges::count(regions, each.region) !=
                                    std::ranges::count(m_typed.fields, each.region, &Field::region) ||
                                std::ranges::count_if(m_equations, diffuses_it) > 1)) {
                m_draft.file.require("equations")
                    .fail_at_key(fmt::format("Each field on the region of '{}' needs an equation of its own that ends "
                                             "in the same 'where'.",
                                             each.name));
            }
        }
    }

    [[nodiscard]] std::vector<Expr> regions_in(const Constraint& condition) const {
        std::vector<Expr> regions;
        for (const Expr& leaf : find_all({&condition.residual, 1}, Op::Field)) {
            if (const std::optional<Expr>& region = m_typed.fields[leaf->index].region) {
                regions.push_back(*region);
            }
        }
        return regions;
    }

    // Where on a border it holds, if one of its fields ends there.
    [[nodiscard]] Expr test_on(const Border& border, const Place& place) const {
        const bool is_named = place.fixed.empty() ? place.surface == Place::Surface::Boundary
                                                  : place.fixed.size() == 1 && border.is_at(place.fixed[0], m_probe);
        return is_named ? border.seen_from({}, place.where.value_or(1), m_probe) : 0;
    }

    // The part of the border that holds one of its points, and a test for that part.
    [[nodiscard]] std::pair<BorderPart, Expr> part_at(const Border& border, std::size_t index) const {
        BorderPart part{.border = &border, .point = single_point(border.sites[0].at(index))};
        Expr alike = 1;
        const auto holds = [&](const Expr& test) {
            const bool is_true = m_probe.count(test, part.point) > 0;
            alike = both(alike, is_true ? test : opposite(test));
            return is_true;
        };
        for (const auto& [own, equation] : m_equations) {
            const std::array sides{border.seen_from(0, equation.region, m_probe),
                                   border.seen_from(1, equation.region, m_probe)};
            for (int site = 0; site < 2 && !equation.divergences.empty() && sides[0] != sides[1]; ++site) {
                if (holds(both(sides.at(site), opposite(sides.at(1 - site))))) {
                    part.endings.push_back({&equation, site});
                }
            }
        }
        std::vector<Expr> served;
        for (const std::vector<Constraint>* conditions : {&m_typed.conditions, &m_open}) {
            const std::vector<Expr> taken = conditions == &m_open ? served : std::vector<Expr>();
            for (const Constraint& condition : *conditions) {
                const std::vector<Expr> regions = regions_in(condition);
                const auto is_its_own = [&](const BorderPart::Ending& each) {
                    return std::ranges::count(regions, each.equation->region) > 0 &&
                           std::ranges::count(taken, each.equation->region) == 0;
                };
                if (std::ranges::any_of(part.endings, is_its_own) && holds(test_on(border, condition.place))) {
                    part.conditions.push_back(&condition);
                    served.insert(served.end(), regions.begin(), regions.end());
                }
            }
        }
        return {part, alike};
    }

    void require_traced(const Border& border) const {
        for (const auto& [own, equation] : m_equations) {
            for (int site = 0; site < 2; ++site) {
                if (m_probe.values(border.seen_from(site, equation.region, m_probe), border.sites[0]) !=
                    m_probe.values(equation.region, border.sites.at(site))) {
                    m_draft.file.require("fields").fail("The border of a region cannot be traced. Write the region "
                                                        "with simple comparisons, or with inside().");
                }
            }
        }
    }

    [[nodiscard]] double least_extent(const Expr& region) const {
        const Points points = m_probe.sample({.where = region});
        double least = std::numeric_limits<double>::infinity();
        for (const int c : m_typed.space()) {
            const auto [low, high] = std::ranges::minmax(points.coordinates[c]);
            least = std::min(least, high - low);
        }
        return least;
    }

    void load(const Border& border) {
        require_traced(border);
        std::vector<double> done(border.sites[0].size());
        for (std::size_t index = 0; index < done.size(); ++index) {
            if (done[index] != 0) {
                continue;
            }
            const auto [part, test] = part_at(border, index);
            std::ranges::transform(done, m_probe.values(test, border.sites[0]), done.begin(), std::plus());
            if (part.endings.empty()) {
                continue;
            }
            if (part.conditions.size() != part.endings.size()) {
                m_draft.file.require("fields").fail(
                    fmt::format("The region of '{}' ends at {}. The conditions there number {}, but the fields that "
                                "end there take {}.",
                                m_typed.fields[part.endings.front().equation->field].name,
                                m_probe.describe(part.point, 0), part.conditions.size(), part.endings.size()));
            }
            m_on_borders.insert(part.conditions.begin(), part.conditions.end());
            const Expr give = m_slack * least_extent(part.endings.front().equation->region);
            const Expr surface = call(Op::Delta, {border.surface.level}) * steepness_of(border);
            for (std::size_t k = 0; const Expr& flux : fluxes_left(part, give, m_probe)) {
                Expr& loads = m_loads[part.endings[k++].equation];
                loads = is_constant(flux, 0) ? loads : loads + surface * if_else(test, flux, 0);
            }
        }
    }

    // For the domain's own boundary, on which a region may end too.
    [[nodiscard]] Expr on_boundary(const Expr& region) const {
        const Points everywhere = m_probe.sample({});
        return substitute(region, [&](const Expr& part) -> std::optional<Expr> {
            if (part->op != Op::Less && part->op != Op::LessEqual) {
                return {};
            }
            const auto crosses = [&](const Border& border) { return border.seen_from(0, part, m_probe) != part; };
            const std::size_t inside = m_probe.count(part, everywhere);
            return std::ranges::none_of(m_borders, crosses) && inside % everywhere.size() == 0
                       ? Expr(inside > 0 ? 1 : 0)
                       : part;
        });
    }

    // Nothing, if none of it is left.
    [[nodiscard]] std::optional<Place> confined(const Constraint& condition) const {
        Place place = condition.place;
        const Points all = m_probe.sample(place);
        Expr test = 1;
        std::ranges::for_each(regions_in(condition),
                              [&](const Expr& region) { test = both(test, on_boundary(region)); });
        if (!m_probe.reads_outside(condition.residual, all)) {
            return all.size() > 0 ? std::optional(place) : std::nullopt;
        }
        place.where = both(place.where.value_or(1), test);
        return m_probe.count(test, all) > 0 ? std::optional(place) : std::nullopt;
    }

    // A start is given outside the region too, by the same formula.
    [[nodiscard]] Place for_whole_domain(const Constraint& start) const {
        Place place = start.place;
        const Points own = m_probe.sample({.where = regions_in(start).front()});
        if (place.where && m_probe.count(*place.where, own) == own.size()) {
            place.where.reset();
        }
        return place;
    }

    void confine_conditions() {
        std::vector<Constraint> kept;
        std::vector<bool> is_flux;
        for (std::size_t index = 0; index < m_typed.conditions.size(); ++index) {
            const Constraint& typed = m_typed.conditions[index];
            const bool is_start = typed.place.surface == Place::Surface::None && typed.place.fixed.size() == 1 &&
                                  typed.place.fixed[0].coordinate == m_typed.time;
            const bool is_on_border = m_on_borders.contains(&typed);
            const std::optional<Place> place = regions_in(typed).empty() ? typed.place
                                               : is_start                ? for_whole_domain(typed)
                                                                         : confined(typed);
            if (!place && !is_on_border) {
                throw InputError(fmt::format("'{}' selects no point of its field's region.", typed.text),
                                 typed.location);
            }
            if (place && is_on_border && !is_side(*place, m_probe.domain())) {
                refuse_cut_through_region(typed);
            } else if (place) {
                kept.emplace_back(typed).place = *place;
                is_flux.push_back(m_draft.is_flux[index]);
            }
        }
        m_draft.problem.conditions = std::move(kept);
        m_draft.is_flux = std::move(is_flux);
    }

    void refuse_cut_through_region(const Constraint& condition) const {
        for (const Border& border : m_borders) {
            Expr through = test_on(border, condition.place);
            for (const Expr& region : regions_in(condition)) {
                through =
                    both(through, both(border.seen_from(0, region, m_probe), border.seen_from(1, region, m_probe)));
            }
            if (m_probe.count(through, border.sites[0]) > 0) {
                throw InputError("This place runs along the region's border, and also through the region. For the "
                                 "border alone, add 'where'.",
                                 condition.location);
            }
        }
    }

    [[nodiscard]] bool is_left_open(const Constraint& open, const Place& place) const {
        const Points points = m_probe.sample(place);
        std::vector<bool> is_open(points.size(), true);
        for (const Constraint& other : m_draft.problem.conditions) {
            const std::vector<Expr> regions = regions_in(other);
            if (may_hold_boundary(m_typed, other.place) && std::ranges::count(regions, regions_in(open).front()) > 0) {
                for (std::size_t index = 0; const bool taken : m_probe.domain().on_place(other.place, points)) {
                    is_open[index] = is_open[index] && !taken;
                    ++index;
                }
            }
        }
        return std::ranges::count(is_open, true) > 0;
    }

    void confine_open_conditions() {
        std::vector<OpenCondition> kept;
        for (std::size_t index = 0; index < m_open.size(); ++index) {
            const Constraint& open = m_open[index];
            const std::optional<Place> place = regions_in(open).empty() ? open.place : confined(open);
            if (!m_on_borders.contains(&open) || (place && is_left_open(open, *place))) {
                kept.emplace_back(m_draft.elsewhere[index]).constraint.place = place.value_or(open.place);
            }
        }
        m_draft.elsewhere = std::move(kept);
    }

    void close_outside() {
        for (const auto& [own, equation] : m_equations) {
            const Place outside{.surface = Place::Surface::Boundary, .where = opposite(on_boundary(equation.region))};
            if (equation.divergences.empty() || m_probe.sample(outside).size() == 0) {
                continue;
            }
            Expr slope = 0;
            std::ranges::for_each(m_typed.space(),
                                  [&](int c) { slope = slope + normal(c) * field({equation.field, {c}}); });
            m_draft.problem.conditions.push_back({slope, slope, outside,
                                                  m_typed.fields[equation.field].name + "_n = 0 outside its region",
                                                  m_typed.equations[own].location});
            m_draft.is_flux.push_back(true);
        }
    }

    Draft& m_draft;
    Problem m_typed;
    std::vector<Constraint> m_open; // that hold elsewhere
    Probe m_probe;
    std::vector<Border> m_borders;
    Expr m_slack;
    std::map<std::size_t, RegionEquation> m_equations; // by their place among the problem's
    std::map<const RegionEquation*, Expr> m_loads;
    std::set<const Constraint*> m_on_borders;
};

} // namespace

void restate_on_whole_domain(Draft& draft) {
    if (limit_parameter(draft.problem, Parameter::Limit::Vanishing)) {
        located(draft.file.require("fields").location, [&] { Restater(draft).run(); });
    }
}

} // namespace pinnate
