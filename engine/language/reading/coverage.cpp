#include "language/reading/coverage.hpp"

#include "expression/calculus.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

// Units of time differ by 12 or more. Those of length differ by 100, and sensors may fairly crowd near a well or a
// wall.
constexpr double sliver_of_time = 1.0 / 11;
constexpr double sliver_of_space = 1.0 / 50;

// A change of unit moves numbers towards or away from zero, so sizes are measured from there.
double reach(const Interval& range) {
    return std::max(std::abs(range.low), std::abs(range.high));
}

double sliver(const Problem& problem, int axis) {
    return axis == problem.time ? sliver_of_time : sliver_of_space;
}

struct UnitPair {
    const char* larger;
    const char* smaller;
    int ratio;
};

struct LikelyCause {
    std::string supposition;
    std::string scale; // as it is written
};

// `ratio` is the factor by which the column would fill the range.
LikelyCause likely_cause(bool is_time, double ratio) {
    static constexpr std::array<UnitPair, 4> times{
        {{"days", "hours", 24}, {"minutes", "seconds", 60}, {"hours", "seconds", 3600}, {"days", "seconds", 86400}}};
    static constexpr std::array<UnitPair, 3> lengths{
        {{"metres", "centimetres", 100}, {"metres", "millimetres", 1000}, {"metres", "micrometres", 1'000'000}}};
    // A factor that leaves rows outside the range is less likely than one that leaves part of it empty.
    const auto mismatch = [&](const UnitPair& pair) {
        const double excess = std::log((ratio > 1 ? pair.ratio : 1.0 / pair.ratio) / ratio);
        return excess > 0 ? 4 * excess : -excess;
    };
    const UnitPair pair = is_time ? std::ranges::min(times, {}, mismatch) : std::ranges::min(lengths, {}, mismatch);
    return {fmt::format("If the file is in {} and [domain] in {}", ratio > 1 ? pair.larger : pair.smaller,
                        ratio > 1 ? pair.smaller : pair.larger),
            ratio > 1 ? std::to_string(pair.ratio) : fmt::format("\"1/{}\"", pair.ratio)};
}

} // namespace

void Coverage::add(std::span<const double> point, bool is_inside) {
    bool is_in_box = true;
    for (std::size_t i = 0; i < point.size(); ++i) {
        Axis& axis = m_axes[i];
        axis.seen = {std::min(axis.seen.low, point[i]), std::max(axis.seen.high, point[i])};
        if (is_inside) {
            axis.reach_inside = std::max(axis.reach_inside, std::abs(point[i]));
        } else if (point[i] < m_box[i].low || point[i] > m_box[i].high) {
            ++axis.outside;
            is_in_box = false;
        }
    }
    ++m_rows;
    m_outside_box += is_in_box ? 0 : 1;
    m_outside_shape += is_in_box && !is_inside ? 1 : 0;
}

void Coverage::refuse_other_units(Draft& draft, const Entry& data, const ColumnFinder& columns) const {
    const Problem& problem = draft.problem;
    const auto is_vouched = [&](int axis) { return columns.is_vouched_for(problem.coordinates[axis].name); };
    const auto refuse = [&](const std::string& finding, int axis, double reached) {
        const std::string& name = problem.coordinates[axis].name;
        const auto [supposition, scale] = likely_cause(axis == problem.time, reach(m_box[axis]) / reached);
        draft.doubt(InputError(
            fmt::format("{}: {} runs from {:.6g} to {:.6g} in the file, and from {:.6g} to {:.6g} in [domain]. Their "
                        "units probably differ. {}, write {}. If the data are meant so, give it a scale of 1.",
                        finding, name, m_axes[axis].seen.low, m_axes[axis].seen.high, m_box[axis].low, m_box[axis].high,
                        supposition, columns.spell_scale(name, scale)),
            data.require("file").location));
    };
    const std::vector<int> space = problem.space();
    const std::size_t off_shape = std::ranges::any_of(space, is_vouched) ? 0 : m_outside_shape;
    std::size_t off_box = 0;
    std::optional<int> worst;
    for (int axis = 0; axis < std::ssize(m_axes); ++axis) {
        if (!is_vouched(axis) && m_axes[axis].outside > 0) {
            off_box = std::min(off_box + m_axes[axis].outside, m_outside_box);
            worst = worst && m_axes[*worst].outside >= m_axes[axis].outside ? worst : axis;
        }
    }
    if (2 * (off_box + off_shape) > m_rows) {
        const std::string finding = fmt::format("{} of the {} rows of '{}' lie outside the domain",
                                                m_outside_box + m_outside_shape, m_rows, columns.file());
        if (off_box >= off_shape) {
            return refuse(finding, *worst, reach(m_axes[*worst].seen));
        }
        return draft.doubt(InputError(
            fmt::format("{}'s shape. Their units or their origins probably differ. Give the coordinates a scale, which "
                        "is 1 if the data are meant so: {}.",
                        finding, columns.spell_scale(problem.coordinates[space.front()].name, "1")),
            data.require("file").location));
    }
    for (int axis = 0; axis < std::ssize(m_axes); ++axis) {
        const double reached = m_axes[axis].reach_inside;
        if (!is_vouched(axis) && reached > 0 && reached < sliver(problem, axis) * reach(m_box[axis])) {
            refuse(fmt::format("The rows of '{}' cover only a sliver of the domain", columns.file()), axis, reached);
        }
    }
}

void refuse_tables_in_other_units(Draft& draft) {
    const std::span<const Entry> tables = draft.file.section("tables");
    for (const Expr& read : tables.empty() ? std::vector<Expr>() : find_all(residuals_of(draft.problem), Op::Lookup)) {
        const auto entry = std::ranges::find_if(
            tables, [&](const Entry& each) { return *draft.vocabulary.find(each.key)->table == *read->table; });
        // A schedule of steps may well have its first change after the run has ended.
        if (entry == tables.end() || read->table->kind() == Table::Kind::Step) {
            continue;
        }
        for (std::size_t i = 0; i < read->operands.size(); ++i) {
            const std::string& name = entry->require("of").list()[i].text().text;
            if (read->operands[i]->op != Op::Coordinate || has_scale(*entry, name) || draft.vocabulary.has_units) {
                continue;
            }
            const int axis = read->operands[i]->index;
            const Interval range = draft.range_of(axis);
            const std::vector<double>& knots = read->table->knots()[i];
            const double covered = reach({knots.front(), knots.back()});
            const auto is_near = [&](double knot) { return knot != 0 && std::abs(knot) <= reach(range); };
            if (knots.size() > 2 && std::ranges::none_of(knots, is_near) &&
                reach(range) < sliver(draft.problem, axis) * covered) {
                const auto [supposition, scale] = likely_cause(axis == draft.problem.time, reach(range) / covered);
                draft.doubt(InputError(
                    fmt::format("The table '{0}' has {1} from {2:.6g} to {3:.6g}, but the domain's {4:.6g} to {5:.6g} "
                                "does not reach from one row to the next. Their units probably differ. {6}, write "
                                "columns = {{ {1} = {{ scale = {7} }} }}. If it is meant so, give it a scale of 1.",
                                entry->key, name, knots.front(), knots.back(), range.low, range.high, supposition,
                                scale),
                    entry->location));
            }
        }
    }
}

} // namespace pinnate
