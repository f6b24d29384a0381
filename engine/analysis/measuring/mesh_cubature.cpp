// Globally adaptive cubature over simplices. Each is the image of a square or a cube under Duffy's map,
//
//     l = (1 - u, u (1 - v), u v (1 - w), u v w),
//
// whose sides hold all its edges, so that halving one axis at a time grades towards a singular edge. Errors come from
// Gauss's and Lobatto's rules, as in cubature.cpp. Cells are many, so each first takes two short rules of its own.
#include "analysis/measuring/mesh_cubature.hpp"

#include "analysis/evaluation/features.hpp"
#include "analysis/measuring/rule_pair.hpp"
#include "analysis/weak/first_mesh.hpp"
#include "analysis/weak/weak_form.hpp"
#include "base/infinity.hpp"
#include "expression/calculus.hpp"
#include "geometry/body/body.hpp"
#include "geometry/body/mesh_across.hpp"
#include "geometry/boxes.hpp"
#include "geometry/geometry.hpp"
#include "geometry/mesh/simplex_rule.hpp"
#include "geometry/vectors.hpp"
#include "problem/switches.hpp"

#include <numeric>

namespace pinnate {
namespace {

constexpr int duffy_order = 4;
constexpr int first_cell_order = 3;
// Two Gauss rules err alike, and a kink or a singular end lets Gauss's and Lobatto's do so.
constexpr double simplex_caution = 2;
constexpr double shortest_duffy_side = 1e-9;
// A simplex may be this many times as long as a box in which the solution varies fast.
constexpr double detail_coarseness = 8;
// The shape may cost this many times the accuracy that is asked of the rule, since a finer mesh is dear.
constexpr double shape_error_factor = 2;
constexpr std::size_t simplices_per_batch = 2000;

class SimplexCubature {
public:
    // `moment` gives the coordinates that are not of space.
    SimplexCubature(const Mesh& mesh, std::span<const Expr> integrands, const Subject& subject,
                    std::vector<double> moment, const IntegralGoal& goal)
        : m_mesh(mesh), m_subject(subject), m_space(subject.domain.geometry().space), m_moment(std::move(moment)),
          m_integrands(integrands, subject.parameters), m_outputs(integrands.size()), m_goal(goal) {}

    void add_cells(const std::optional<Expr>& where) {
        Points middles = no_points();
        for (std::size_t cell = 0; cell < m_mesh.cells.size(); ++cell) {
            add_point(middles, CellMap(m_mesh, cell).at(middle_of_cell(m_mesh.dimensions)).position);
        }
        const Columns wanted =
            m_subject.values(Evaluator(std::array{where.value_or(1)}, m_subject.parameters), middles);
        for (std::size_t cell = 0; cell < m_mesh.cells.size(); ++cell) {
            if (wanted[0][cell] != 0) {
                m_parts.push_back({.cell = cell, .dimensions = m_mesh.dimensions, .is_rough = true});
            }
        }
    }

    void add_facets(const Place& place) {
        Points middles = no_points();
        for (const MeshSide& side : m_mesh.sides) {
            add_point(middles, side.point, side.normal);
        }
        const std::vector<bool> wanted = m_subject.domain.on_place(place, middles);
        for (std::size_t cell = 0; cell < m_mesh.cells.size(); ++cell) {
            for (int opposite = 0; opposite < m_mesh.corner_count(); ++opposite) {
                const int side = m_mesh.cells[cell].sides[opposite];
                if (side < 0 || !wanted[side]) {
                    continue;
                }
                // Of the two cells at a cut, the one behind it.
                const auto is_behind = [&] {
                    const MappedPoint middle = CellMap(m_mesh, cell).at(middle_of_facet(m_mesh.dimensions, opposite));
                    return middle.gradients[opposite][std::ranges::max(
                               {0, 1, 2}, {}, [&](int axis) { return std::abs(m_mesh.sides[side].normal[axis]); })] < 0;
                };
                if (!m_mesh.sides[side].inner || (place.surface == Place::Surface::None && is_behind())) {
                    m_parts.push_back({.cell = cell, .facet = opposite, .dimensions = m_mesh.dimensions - 1});
                }
            }
        }
    }

    IntegralEstimate run() {
        std::optional<std::size_t> most_points;
        for (std::size_t fresh = 0;;) {
            for (; fresh < m_parts.size(); fresh += simplices_per_batch) {
                evaluate(std::span(m_parts).subspan(fresh, std::min(simplices_per_batch, m_parts.size() - fresh)));
            }
            most_points = most_points.value_or(m_points + m_goal.most_points);
            IntegralEstimate total{.values = std::vector<double>(m_outputs)};
            double stuck = 0;
            for (const Part& part : m_parts) {
                std::ranges::transform(total.values, part.values, total.values.begin(), std::plus());
                total.magnitude += part.magnitude;
                total.error += part.error;
                stuck += part.can_refine() ? 0 : part.error;
            }
            if (!std::isfinite(total.error)) {
                return {.values = std::vector(m_outputs, std::numeric_limits<double>::quiet_NaN()), .error = infinity};
            }
            const double allowed = allowed_error(total, m_goal);
            if (total.error <= std::max(allowed, 1.1 * stuck) || m_points >= most_points) {
                total.diverges = stuck > allowed;
                return total;
            }
            fresh = refine_worst(allowed / 2);
        }
    }

private:
    struct Part {
        std::size_t cell = 0;
        int facet = -1; // the one opposite this vertex, or else all of the cell
        int dimensions = 0;
        bool is_rough = false; // so that it is whole, and takes the short rules
        Bounds box{Interval{0, 1}, Interval{0, 1}, Interval{0, 1}};
        std::vector<double> values;
        double magnitude = 0;
        double error = 0;
        int worst = 0; // axis

        [[nodiscard]] bool can_refine() const { return box[worst].length() > shortest_duffy_side; }
        [[nodiscard]] int rules() const { return is_rough ? 2 : dimensions + 1; }
    };

    [[nodiscard]] Points no_points() const { return {Columns(m_moment.size()), Columns(m_moment.size())}; }

    void add_point(Points& points, const Vector3& position, const Vector3& normal = {}) const {
        for (std::size_t c = 0; c < m_moment.size(); ++c) {
            points.coordinates[c].push_back(m_moment[c]);
            points.normals[c].push_back(0);
        }
        for (int axis = 0; axis < m_mesh.dimensions; ++axis) {
            points.coordinates[m_space[axis]].back() = position[axis];
            points.normals[m_space[axis]].back() = normal[axis];
        }
    }

    void add_node(Points& points, const CellMap& map, const Part& part, const Barycentric& node, double share) const {
        if (part.facet < 0) {
            const MappedPoint mapped = map.at(node);
            add_point(points, mapped.position);
            points.weights.push_back(share * std::abs(mapped.volume));
            return;
        }
        const MappedPoint mapped = map.at(on_facet(part.facet, {node[0], node[1], node[2]}));
        const Vector3& inward = mapped.gradients[part.facet];
        add_point(points, mapped.position, step({}, -1, unit(inward)));
        points.weights.push_back(share * m_mesh.dimensions * std::abs(mapped.volume) * norm_of(inward));
    }

    // The first rule gives the value. Each further one is rougher, or has Lobatto's nodes along one axis.
    void add_rule(Points& points, const Part& part, int rule) const {
        const CellMap map(m_mesh, part.cell);
        if (part.is_rough) {
            const SimplexRule& own = simplex_rule(part.dimensions, first_cell_order - rule);
            for (std::size_t node = 0; node < own.points.size(); ++node) {
                add_node(points, map, part, own.points[node], own.shares[node]);
            }
            return;
        }
        static const RulePair pair(duffy_order);
        static const GaussRule none{{0}, {1}};
        const auto along = [&](int axis) -> const GaussRule& {
            return axis >= part.dimensions ? none : axis + 1 == rule ? pair.lobatto : pair.gauss;
        };
        const auto place = [&](int axis, std::size_t node) {
            return std::pair(part.box[axis].low + along(axis).nodes[node] * part.box[axis].length(),
                             along(axis).shares[node] * part.box[axis].length());
        };
        for (std::size_t i = 0; i < along(0).nodes.size(); ++i) {
            for (std::size_t j = 0; j < along(1).nodes.size(); ++j) {
                for (std::size_t k = 0; k < along(2).nodes.size(); ++k) {
                    const auto [u, first] = place(0, i);
                    const auto [v, second] = place(1, j);
                    const auto [w, third] = place(2, k);
                    add_node(points, map, part, {1 - u, u * (1 - v), u * v * (1 - w), u * v * w},
                             first * second * third * std::array{1.0, 2 * u, 6 * u * u * v}.at(part.dimensions - 1));
                }
            }
        }
    }

    void evaluate(std::span<Part> parts) {
        Points points = no_points();
        std::vector<std::size_t> starts{0};
        for (const Part& part : parts) {
            for (int rule = 0; rule < part.rules(); ++rule) {
                add_rule(points, part, rule);
                starts.push_back(points.size());
            }
        }
        m_points += points.size();
        const Columns values = m_subject.values(m_integrands, points);
        for (auto start = starts.begin(); Part & part : parts) {
            const auto sum_over = [&](int rule, const std::vector<double>& column, auto value_of_entry) {
                double total = 0;
                for (std::size_t i = start[rule]; i < start[rule + 1]; ++i) {
                    total += points.weights[i] * value_of_entry(column[i]);
                }
                return total;
            };
            part.values.clear();
            for (const std::vector<double>& column : values) {
                part.values.push_back(sum_over(0, column, std::identity()));
            }
            part.magnitude = sum_over(0, values[0], [](double value) { return std::abs(value); });
            std::array<double, 3> changes{};
            for (int rule = 1; rule < part.rules(); ++rule) {
                changes[rule - 1] = std::abs(sum_over(rule, values[0], std::identity()) - part.values[0]);
            }
            part.error = simplex_caution * std::reduce(changes.begin(), changes.end());
            part.worst = static_cast<int>(std::ranges::max_element(changes) - changes.begin());
            start += part.rules();
        }
    }

    // Leaves parts with no more than `spare` error in all. Returns the index of the first new one.
    std::size_t refine_worst(double spare) {
        const auto priority = [](const Part& part) { return part.can_refine() ? part.error : 0; };
        std::ranges::stable_sort(m_parts, {}, priority);
        const std::size_t points_each = (m_parts[0].dimensions + 1) * std::pow(duffy_order, m_parts[0].dimensions);
        const std::size_t most = m_goal.most_points / (8 * points_each) + 1;
        std::size_t kept = 0;
        for (; kept + 1 < m_parts.size(); ++kept) {
            spare -= priority(m_parts[kept]);
            if (spare < 0 && m_parts.size() - kept <= most) {
                break;
            }
        }
        for (std::size_t index = kept, count = m_parts.size(); index < count; ++index) {
            if (!std::exchange(m_parts[index].is_rough, false)) {
                Part other = m_parts[index];
                Interval& side = m_parts[index].box[other.worst];
                side.high = other.box[other.worst].low = side.middle();
                m_parts.push_back(std::move(other));
            }
        }
        return kept;
    }

    const Mesh& m_mesh;
    const Subject& m_subject;
    std::span<const int> m_space;
    std::vector<double> m_moment;
    Evaluator m_integrands;
    std::size_t m_outputs;
    IntegralGoal m_goal;
    std::vector<Part> m_parts;
    std::size_t m_points = 0;
};

// The levels across which the formulas jump in space, as functions of that alone. Nothing if one is not.
std::optional<std::vector<Expr>> jumps_in_space(std::span<const Expr> formulas, const Subject& subject,
                                                std::span<const double> moment) {
    const std::vector<int>& space = subject.domain.geometry().space;
    std::vector<Expr> levels;
    for (const Switch& each : find_switches(formulas)) {
        const Expr level = substitute(each.level, [&](const Expr& part) -> std::optional<Expr> {
            if (part->op == Op::Coordinate && !std::ranges::binary_search(space, part->index)) {
                return moment[part->index];
            }
            return part->op == Op::Parameter ? std::optional<Expr>(subject.parameters[part->index]) : std::nullopt;
        });
        if (each.smoothness > 0 || level->op == Op::Constant || std::ranges::count(levels, level) > 0) {
            continue;
        }
        if (!is_data(level)) {
            return {};
        }
        levels.push_back(level);
    }
    return levels;
}

// Throws MeshFailure.
Mesh with_detail(Mesh mesh, const Features& features, const Subject& subject, std::span<const double> moment) {
    const std::vector<int>& space = subject.domain.geometry().space;
    const auto longest_of = [&](const Box& box) { return longest_side(subject.domain.geometry().bounds_of(box)); };
    const BoxIndex detail(subject.detail);
    const auto is_too_long = [&](const Box& bounds, int axis) {
        Box cell = box_at(moment);
        std::ranges::for_each(space, [&, own = bounds.begin()](int c) mutable { cell[c] = *own++; });
        const auto is_finer = [&](std::size_t box) {
            return detail_coarseness * longest_of(subject.detail[box]) < longest_of(cell);
        };
        return features.too_long(cell, space[axis]) ||
               (axis == 0 && std::ranges::any_of(detail.touching(cell), is_finer));
    };
    return resolve_features(std::move(mesh), is_too_long, {});
}

} // namespace

std::optional<IntegralEstimate> integrate_over_mesh(std::span<const Expr> integrands, const Place& place,
                                                    const Subject& subject, const IntegralGoal& goal) {
    const Geometry& geometry = subject.domain.geometry();
    std::vector<double> moment(geometry.box.size());
    std::vector<Expr> planes;
    for (const auto& [c, value] : place.fixed) {
        moment[c] = value_of(value, geometry.parameters);
        if (std::ranges::binary_search(geometry.space, c)) {
            planes.push_back(coordinate(c) - moment[c]);
        }
    }
    const std::size_t surfaces = planes.size() + (place.surface == Place::Surface::None ? 0 : 1);
    const std::vector<Expr> shaping = shaping_formulas(integrands[0], place);
    std::optional<std::vector<Expr>> levels = jumps_in_space(shaping, subject, moment);
    if (!levels || surfaces > 1 || place.fixed.size() - planes.size() + geometry.space.size() < moment.size()) {
        return {};
    }
    const bool is_on_boundary = surfaces == 1 && (planes.empty() || is_side(place, subject.domain));
    if (!is_on_boundary) {
        levels->insert(levels->end(), planes.begin(), planes.end());
    }
    try {
        const Features features(shaping, geometry.box, {subject.parameters.begin(), subject.parameters.end()});
        const RuleMesh first = mesh_across(subject.domain, *levels, is_on_boundary, shape_error_factor * goal.accuracy);
        const Mesh mesh = with_detail(*first.mesh, features, subject, moment);
        SimplexCubature cubature(mesh, integrands, subject, moment, goal);
        surfaces == 0 ? cubature.add_cells(place.where) : cubature.add_facets(place);
        IntegralEstimate found = cubature.run();
        found.error = features.complete() ? found.error + first.error * found.magnitude : infinity;
        return found;
    } catch (const MeshFailure&) {
        return {};
    }
}

} // namespace pinnate
