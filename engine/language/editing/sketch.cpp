#include "analysis/posedness/examination.hpp"
#include "expression/work_limit.hpp"
#include "language/editing/idle_conditions.hpp"
#include "language/reading/draft.hpp"
#include "language/reading/energy.hpp"
#include "language/reading/queries.hpp"
#include "language/reading/vector_fields.hpp"
#include "language/units/file_check.hpp"
#include "problem/shape.hpp"
#include "problem/units/named_units.hpp"

#include <pinnate/editing.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace pinnate {
namespace {

using Side = Sketch::Side;

// As many as a problem may have.
constexpr int most_sketched_conditions = 512;

constexpr std::size_t most_coordinates = 4; // in space, whose sides are listed
constexpr std::size_t most_shapes = 24;
constexpr std::size_t dots_per_side = 128;

struct PlacedCondition {
    int index = 0;
    Place place;
    std::vector<int> periodic; // the coordinates that it makes so, in which case it has no place
    bool is_elsewhere = false;
};

// A file may also use 'elsewhere' as a name of its own, which cannot follow a complete formula.
bool starts_place(std::span<const Token> tokens, std::size_t index) {
    const Token& token = tokens[index];
    if (token.text != "elsewhere" || index == 0) {
        return token.text == "at" || token.text == "on" || token.text == "where" || token.kind == Token::Kind::End;
    }
    const Token& before = tokens[index - 1];
    return before.kind == Token::Kind::Number || before.text == ")" || before.text == "]" ||
           (before.kind == Token::Kind::Name && before.text != "and" && before.text != "or" && before.text != "not");
}

PlacedCondition read_condition(Draft& draft, const Passage& passage, int index) {
    const std::vector<Token> tokens = tokenise(passage);
    PlacedCondition condition{index};
    if (tokens[0].text == "periodic" && tokens[1].text == "in") {
        for (const Token& token : tokens) {
            const Symbol* symbol = draft.vocabulary.find(token.text);
            const bool is_coordinate =
                symbol != nullptr && (symbol->kind == Symbol::Kind::Coordinate || symbol->kind == Symbol::Kind::Family);
            for (int member = 0; is_coordinate && member < symbol->count; ++member) {
                condition.periodic.push_back(symbol->index + member);
                draft.problem.coordinates[symbol->index + member].periodic = true;
            }
        }
        return condition;
    }
    std::size_t first = 0;
    while (!starts_place(tokens, first)) {
        ++first;
    }
    const Passage place{passage.text.substr(tokens[first].offset)};
    Parser parser(place);
    const std::optional<Place> rest = read_elsewhere(draft, parser);
    condition.place = rest ? *rest : read_place(draft, parser);
    condition.is_elsewhere = rest.has_value();
    return condition;
}

// What 'elsewhere' leaves out depends on the formulas. While those cannot be read, it gives way to every condition.
void narrow_open_conditions(Draft& draft, std::vector<PlacedCondition>& conditions) {
    std::vector<Place> others;
    for (const PlacedCondition& condition : conditions) {
        if (!condition.is_elsewhere && condition.periodic.empty() &&
            may_hold_boundary(draft.problem, condition.place)) {
            others.push_back(condition.place);
        }
    }
    try {
        read_constraints(draft);
    } catch (const InputError&) {
        draft.elsewhere.clear();
    }
    for (PlacedCondition& condition : conditions) {
        if (condition.is_elsewhere) {
            const Location& own = draft.file.require("conditions").list()[condition.index].location;
            const auto open = std::ranges::find_if(draft.elsewhere, [&](const OpenCondition& each) {
                return each.constraint.location.line == own.line && each.constraint.location.column == own.column;
            });
            condition.place.excluded = open == draft.elsewhere.end() ? others : open->constraint.place.excluded;
        }
    }
    draft.problem.equations.clear();
    draft.problem.conditions.clear();
}

std::vector<PlacedCondition> read_conditions(Draft& draft) {
    std::vector<PlacedCondition> conditions;
    const Entry* list = draft.file.find("conditions");
    for (int index = 0; list != nullptr && index < std::min<int>(most_sketched_conditions, std::ssize(list->list()));
         ++index) {
        try {
            PlacedCondition condition = read_condition(draft, list->list()[index].text(), index);
            if (condition.place != Place() || !condition.periodic.empty()) {
                conditions.push_back(std::move(condition));
            }
        } catch (const InputError&) {
            continue; // reading the problem says why
        }
    }
    if (std::ranges::count(conditions, true, &PlacedCondition::is_elsewhere) > 0) {
        narrow_open_conditions(draft, conditions);
    }
    return conditions;
}

// Of the shapes that hold no other named ones.
void collect_innermost_names(const Shape& shape, std::vector<std::string>& names) {
    const std::size_t before = names.size();
    for (const Shape& part : shape.parts) {
        collect_innermost_names(part, names);
    }
    if (names.size() == before && !shape.names.empty()) {
        names.push_back(shape.names.front());
    }
}

class Sketcher {
public:
    Sketcher(Problem& problem, std::vector<PlacedCondition> conditions)
        : m_problem(problem), m_examination(problem, {}), m_domain(m_examination.domain),
          m_conditions(std::move(conditions)), m_axes(problem.space()) {
        for (const int index : m_axes) {
            m_sketch.space.push_back(m_domain.box()[index]);
        }
        if (problem.time) {
            m_axes.push_back(*problem.time);
        }
        m_listed.assign(m_axes.begin(), m_axes.begin() + std::min(most_coordinates, m_sketch.space.size()));
        m_axes.resize(std::min<std::size_t>(2, m_axes.size()));
        for (const int index : m_axes) {
            m_sketch.axes.push_back(problem.coordinates[index].name);
            m_sketch.units.push_back(unit_named(problem, problem.coordinates[index].name));
            m_sketch.box.push_back(m_domain.box()[index]);
        }
    }

    Sketch sketch() {
        if (m_problem.shape) {
            find_named_sides();
        }
        for (const int index : m_listed) {
            add_end(index, -1);
            add_end(index, 1);
        }
        if (m_problem.shape) {
            add_shapes();
            fill_cells();
        }
        if (m_problem.time) {
            add_ends_of_time();
        }
        add_other_conditions();
        return std::move(m_sketch);
    }

private:
    [[nodiscard]] bool is_drawn(int coordinate) const { return std::ranges::count(m_axes, coordinate) > 0; }

    [[nodiscard]] Points sample_in_drawing(Place place, std::size_t count) const {
        const auto is_free = [&](int c) { return std::ranges::count(place.fixed, c, &Place::Fixed::coordinate) == 0; };
        for (const int index : m_problem.space()) {
            if (!is_drawn(index) && is_free(index)) {
                place.fixed.push_back({index, m_domain.box()[index].middle()});
            }
        }
        std::ranges::sort(place.fixed, {}, &Place::Fixed::coordinate);
        return m_examination.sample(place, count);
    }

    [[nodiscard]] Points without(Points points, std::span<const Place> places) const {
        for (const Place& place : places) {
            const std::vector<bool> taken = m_examination.lie_on(place, points);
            std::vector<std::size_t> left;
            for (std::size_t i = 0; i < taken.size(); ++i) {
                if (!taken[i]) {
                    left.push_back(i);
                }
            }
            points = points.select(left);
        }
        return points;
    }

    // They are drawn in place of whatever else names their part of the boundary. Those of [boundaries] come first. A
    // file's side that is all of the boundary says nothing new.
    void find_named_sides() {
        const Points boundary = m_problem.shape->sides.empty()
                                    ? Points()
                                    : m_examination.sample({.surface = Place::Surface::Boundary}, dots_per_side);
        for (const bool is_typed : {true, false}) {
            for (const NamedSide& side : m_problem.shape->sides) {
                const Place place{.surface = Place::Surface::Shape, .shape = side.name};
                if (!side.name.empty() && side.near.empty() != is_typed && m_named_sides.size() < most_shapes &&
                    (is_typed || without(boundary, {&place, 1}).size() > 0)) {
                    m_named_sides.push_back(place);
                }
            }
        }
    }

    void add_named(const Place& place, std::span<const Place> earlier, std::size_t count) {
        if (const Points drawn = sample_in_drawing(place, count); drawn.size() > 0) {
            if (const Points own = without(drawn, earlier); own.size() > 0) {
                add_side({.place = "on " + place.shape}, own);
            }
        } else if (const Points elsewhere = m_examination.sample(place); elsewhere.size() > 0) {
            add_side({.place = "on " + place.shape}, elsewhere).dots.clear();
        }
    }

    [[nodiscard]] std::vector<Sketch::Dot> dots_at(const Points& points) const {
        std::vector<Sketch::Dot> dots(points.size());
        for (std::size_t i = 0; i < dots.size(); ++i) {
            for (std::size_t axis = 0; axis < m_axes.size(); ++axis) {
                dots[i].position.at(axis) = points.coordinates[m_axes[axis]][i];
                dots[i].normal.at(axis) = points.normals.empty() ? 0 : points.normals[m_axes[axis]][i];
            }
        }
        return dots;
    }

    Side& add_side(Side side, const Points& points, int coordinate = -1) {
        side.dots = dots_at(points);
        for (const PlacedCondition& condition : m_conditions) {
            const bool joins_ends = std::ranges::count(condition.periodic, coordinate) > 0;
            const bool is_on_surface = condition.place.surface != Place::Surface::None;
            const std::vector<bool> holds =
                condition.periodic.empty() && (side.kind == Side::Kind::Boundary || !is_on_surface)
                    ? m_examination.lie_on(condition.place, points)
                    : std::vector<bool>(points.size(), joins_ends);
            for (std::size_t i = 0; i < holds.size(); ++i) {
                if (holds[i]) {
                    side.dots[i].conditions.push_back(condition.index);
                }
            }
            if (std::ranges::count(holds, true) > 0) {
                side.conditions.push_back(condition.index);
            }
        }
        side.open = side.kind == Side::Kind::Boundary &&
                    std::ranges::any_of(side.dots, [](const Sketch::Dot& dot) { return dot.conditions.empty(); });
        return m_sketch.sides.emplace_back(std::move(side));
    }

    void add_end(int index, double outward) {
        const Coordinate& axis = m_problem.coordinates[index];
        const Expr& end = outward < 0 ? axis.low : axis.high;
        Side side{.place = fmt::format("at {} = {}", axis.name, end_text(m_problem, index, end)),
                  .coordinate = axis.name};
        Points points = sample_in_drawing({.fixed = {{index, end}}}, dots_per_side);
        points = index == m_problem.time ? points : without(points, m_named_sides);
        if (points.size() < (m_axes.size() == 2 ? 4 : 1)) {
            return; // the shape only touches it, or does not reach it
        }
        if (axis.periodic) {
            side.kind = Side::Kind::Periodic;
        } else if (index == m_problem.time) {
            side.kind = outward < 0 ? Side::Kind::Start : Side::Kind::End;
        } else if (!m_examination.lie_on({.surface = Place::Surface::Boundary}, points)[points.size() / 2]) {
            side.kind = Side::Kind::Axis;
        }
        Side& added = add_side(std::move(side), points, index);
        for (Sketch::Dot& dot : added.dots) {
            dot.normal = {index == m_axes[0] ? outward : 0, index == m_axes[0] ? 0 : outward};
        }
        if (!is_drawn(index)) {
            added.dots.clear();
        }
    }

    void add_ends_of_time() {
        const std::size_t start = m_sketch.sides.size();
        add_end(*m_problem.time, -1);
        add_end(*m_problem.time, 1);
        if (m_sketch.sides.size() == start + 2) {
            m_sketch.sides[start].open =
                m_sketch.sides[start].conditions.empty() && m_sketch.sides.back().conditions.empty();
        }
    }

    void add_shapes() {
        std::vector<std::string> names;
        collect_innermost_names(*m_problem.shape, names);
        names.resize(std::min(most_shapes, names.size()));
        std::vector<Place> named = m_named_sides;
        for (std::size_t i = 0; i < named.size(); ++i) {
            add_named(named[i], std::span(named).first(i), 3 * dots_per_side);
        }
        named.push_back({.surface = Place::Surface::Box});
        // A part that gives the box its ranges runs along the box's sides, which are drawn already.
        const std::vector<Place> taken = m_problem.shape->sides.empty() ? std::vector<Place>() : named;
        for (const std::string& name : names) {
            const Place place{.surface = Place::Surface::Shape, .shape = name};
            if (std::ranges::count(named, place) > 0) {
                continue;
            }
            named.push_back(place);
            add_named(place, taken, (m_problem.shape->sides.empty() ? 3 : 6) * dots_per_side);
        }
        add_unnamed_boundary(named);
    }

    void add_unnamed_boundary(const std::vector<Place>& named) {
        const Points points =
            without(sample_in_drawing({.surface = Place::Surface::Boundary}, 4 * dots_per_side), named);
        std::string place = "on boundary";
        for (const int index : m_sketch.sides.empty() ? std::vector<int>() : m_listed) {
            const Coordinate& axis = m_problem.coordinates[index];
            place += fmt::format(" {} {} < {} < {}", index == m_listed[0] ? "where" : "and", print(m_problem, axis.low),
                                 axis.name, print(m_problem, axis.high));
        }
        if (points.size() > 0) {
            add_side({.place = place}, points);
        }
    }

    void fill_cells() {
        std::vector<double> point;
        std::ranges::transform(m_domain.box(), std::back_inserter(point), &Interval::middle);
        for (int cell = 0; cell < Sketch::cells * Sketch::cells; ++cell) {
            const std::array steps{cell % Sketch::cells, cell / Sketch::cells};
            for (std::size_t axis = 0; axis < m_axes.size(); ++axis) {
                const Interval& range = m_sketch.box[axis];
                point[m_axes[axis]] = range.low + range.length() * (steps.at(axis) + 0.5) / Sketch::cells;
            }
            m_sketch.inside.push_back(m_domain.contains(point));
        }
    }

    void add_other_conditions() {
        for (const PlacedCondition& condition : m_conditions) {
            const auto holds_it = [&](const Side& side) {
                return std::ranges::count(side.conditions, condition.index) > 0;
            };
            if (condition.periodic.empty() && std::ranges::none_of(m_sketch.sides, holds_it)) {
                for (Sketch::Dot& dot : dots_at(sample_in_drawing(condition.place, dots_per_side))) {
                    dot.conditions = {condition.index};
                    m_sketch.others.push_back(std::move(dot));
                }
            }
        }
    }

    const Problem& m_problem;
    Examination m_examination;
    const Domain& m_domain;
    std::vector<PlacedCondition> m_conditions;
    std::vector<int> m_axes;   // the coordinates that are drawn
    std::vector<int> m_listed; // those in space whose ends are sides
    std::vector<Place> m_named_sides;
    Sketch m_sketch;
};

} // namespace

void read_geometry(Draft& draft) {
    for (const auto step :
         {declare_units, declare_names, declare_tables, declare_shapes, read_coordinates, declare_components,
          declare_steps, check_domain_dimensions, read_declared_values, read_shape}) {
        step(draft);
    }
}

std::vector<int> idle_conditions(ProblemSource source, const std::optional<std::filesystem::path>& folder) {
    const WorkLimit limit;
    Draft draft(std::make_shared<ProblemSource>(std::move(source)), folder);
    read_geometry(draft);
    const std::vector<PlacedCondition> conditions = read_conditions(draft);
    const Examination examination(draft.problem, {});
    std::vector<int> idle;
    for (const PlacedCondition& condition : conditions) {
        if (condition.is_elsewhere && examination.sample(condition.place).size() == 0) {
            idle.push_back(condition.index);
        }
    }
    return idle;
}

Sketch sketch_problem(ProblemSource source, const std::optional<std::filesystem::path>& folder) {
    const WorkLimit limit;
    Draft draft(std::make_shared<ProblemSource>(std::move(source)), folder);
    read_geometry(draft);
    std::vector<PlacedCondition> conditions = read_conditions(draft);
    return Sketcher(draft.problem, std::move(conditions)).sketch();
}

} // namespace pinnate
