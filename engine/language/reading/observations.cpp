#include "expression/calculus.hpp"
#include "geometry/domain.hpp"
#include "language/reading/coverage.hpp"
#include "language/reading/queries.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

using Column = std::vector<double>;

struct Observed {
    std::string name;
    Expr expr;
    const Column* values = nullptr;
    std::optional<double> deviation;
};

class ObservationReader {
public:
    ObservationReader(Draft& draft, const Entry& data)
        : m_draft(draft), m_problem(draft.problem), m_data(data), m_columns(draft, data, draft.vocabulary.names()),
          m_domain(draft.problem) {}

    void read() {
        for (const Coordinate& axis : m_problem.coordinates) {
            m_coordinates.push_back(&m_columns.require_argument(axis.name));
        }
        find_parameters();
        find_observed();
        m_columns.refuse_doubtful_headers();
        read_deviations();
        m_columns.note_unused();
        read_rows();
    }

private:
    [[nodiscard]] const CsvTable& table() const { return m_columns.table(); }

    void find_parameters() {
        for (int index = 0; index < std::ssize(m_problem.parameters); ++index) {
            const Parameter& entry = m_problem.parameters[index];
            const Column* column = entry.unknown ? nullptr : m_columns.find(entry.name);
            if (column == nullptr) {
                continue;
            }
            const bool follows = m_draft.formulas.meaning_of(entry.name).components[0].re != parameter(index);
            if (follows || m_draft.vocabulary.built_in.contains(index)) {
                m_data.fail(fmt::format("Experiments cannot differ in '{}', because it {}. Remove its column.",
                                        entry.name,
                                        follows ? "follows from other parameters"
                                                : "sets a bound, a shape, a place or another fixed number"));
            }
            m_parameters[index] = column;
        }
    }

    void find_observed() {
        const Vocabulary& vocabulary = m_draft.vocabulary;
        std::vector<std::string> names;
        std::ranges::transform(m_problem.fields, std::back_inserter(names), &Field::name);
        std::ranges::transform(m_draft.file.section("define"), std::back_inserter(names), &Entry::key);
        std::ranges::copy_if(table().headers, std::back_inserter(names), [&](const std::string& header) {
            return is_name(header) && vocabulary.as_derivative(header);
        });
        for (const Entry& renamed : m_data.section("columns")) {
            if (vocabulary.find(renamed.key) == nullptr && !vocabulary.as_derivative(renamed.key)) {
                renamed.fail_at_key(vocabulary.explain_unknown(renamed.key));
            }
            if (vocabulary.find(renamed.key) == nullptr && std::ranges::count(names, renamed.key) == 0) {
                names.push_back(renamed.key);
            }
        }
        for (const std::string& name : names) {
            if (const Column* values = m_columns.find(name)) {
                add_observed(name, values);
            }
        }
        if (m_observed.empty()) {
            m_data.fail(fmt::format("No column of '{}' observes a field: it has {}. Name one with "
                                    "columns = {{ {} = \"...\" }}.{}",
                                    m_columns.file(), listed(table().headers, "and"), m_problem.fields[0].name,
                                    m_columns.advice_on_copy()));
        }
    }

    void add_observed(const std::string& name, const Column* values) {
        const Passage passage{name};
        const Expr written = m_draft.formulas.real(parse_syntax(passage));
        refuse_parts(written, {Op::Integral, Op::Normal, Op::Delta}, fmt::format("the observed '{}'", name));
        if (contains(written, Op::Field) || holds_unknown_number(m_problem, written)) {
            m_observed.push_back({name, m_draft.formulas.expanded(written), values});
        } else {
            m_draft.note(fmt::format("The column for '{}' is not used, since its definition gives its values.", name));
        }
    }

    void read_deviations() {
        const Entry* deviations = m_data.find("std");
        if (deviations == nullptr) {
            return;
        }
        std::vector<std::string> names;
        std::ranges::transform(m_observed, std::back_inserter(names), &Observed::name);
        deviations->allow_keys(names);
        for (Observed& observed : m_observed) {
            if (const Entry* entry = deviations->find(observed.name)) {
                observed.deviation = m_draft.formulas.number(*entry);
                if (*observed.deviation <= 0) {
                    entry->fail("A standard deviation must be above zero.");
                }
            }
        }
    }

    [[nodiscard]] double cell(const Column& column, std::size_t row, const std::string& name) const {
        if (std::isnan(column[row])) {
            throw InputError(fmt::format("This row has an observation, but no value for '{}'.", name),
                             {table().file, table().lines[row]});
        }
        return column[row];
    }

    [[nodiscard]] std::vector<double> point_at(std::size_t row) const {
        constexpr double rounding = 1e-5; // of the range: 3.1416 is the end of [0, pi]
        std::vector<double> point;
        for (std::size_t i = 0; i < m_coordinates.size(); ++i) {
            const Interval& range = m_domain.box()[i];
            const double value = cell(*m_coordinates[i], row, m_problem.coordinates[i].name);
            const double inside = std::clamp(value, range.low, range.high);
            point.push_back(std::abs(inside - value) <= rounding * range.length() ? inside : value);
        }
        return point;
    }

    int experiment_at(std::size_t row) {
        constexpr std::size_t most_experiments = 256;
        std::map<int, double> values;
        for (const auto& [index, column] : m_parameters) {
            values[index] = cell(*column, row, m_problem.parameters[index].name);
        }
        const auto [entry, is_new] = m_experiments.emplace(values, static_cast<int>(m_experiments.size()));
        if (m_experiments.size() > most_experiments) {
            throw InputError(fmt::format("The columns named for parameters split the rows into more than {} "
                                         "experiments. For a value that varies, use [tables].",
                                         most_experiments),
                             {table().file, table().lines[row]});
        }
        if (is_new) {
            m_problem.experiments.push_back(values);
        }
        return entry->second;
    }

    void add_row(std::size_t row, const std::vector<double>& point) {
        const int experiment = experiment_at(row);
        for (std::size_t i = 0; i < m_observed.size(); ++i) {
            const Observed& observed = m_observed[i];
            if (std::isnan((*observed.values)[row])) {
                continue;
            }
            Observations& series = m_series[{experiment, i}];
            if (series.values.empty()) {
                series = {observed.name, observed.expr, experiment, {Columns(point.size())}, {}, observed.deviation};
            }
            series.values.push_back((*observed.values)[row]);
            for (std::size_t axis = 0; axis < point.size(); ++axis) {
                series.points.coordinates[axis].push_back(point[axis]);
            }
        }
    }

    [[nodiscard]] bool is_within_known_bounds(std::span<const double> point) const {
        for (std::size_t i = 0; i < point.size(); ++i) {
            const Coordinate& axis = m_problem.coordinates[i];
            if ((point[i] < m_domain.box()[i].low && !holds_unknown_number(m_problem, axis.low)) ||
                (point[i] > m_domain.box()[i].high && !holds_unknown_number(m_problem, axis.high))) {
                return false;
            }
        }
        return true;
    }

    // So far that another unit is likelier than a poor guess.
    [[nodiscard]] bool is_far_beyond_bounds(std::span<const double> point) const {
        constexpr double most_ranges = 10;
        return share_outside(m_domain, m_space, point) > most_ranges;
    }

    [[nodiscard]] bool sensors_move() const {
        return std::ranges::any_of(m_data.section("columns"), [this](const Entry& column) {
            const Entry* scale = column.kind == Entry::Kind::Table ? column.find("scale") : nullptr;
            return scale != nullptr && holds_unknown_number(m_problem, m_draft.formulas.size(*scale));
        });
    }

    // With each unknown size a little larger and a little smaller.
    [[nodiscard]] std::vector<std::pair<int, Domain>> nudged_domains() const {
        constexpr double nudge = 0.01;
        std::vector<std::pair<int, Domain>> domains;
        for (const int index : m_draft.vocabulary.built_in) {
            const Parameter& size = m_problem.parameters[index];
            for (const double side :
                 size.unknown && !m_space.empty() ? std::vector{-1.0, 1.0} : std::vector<double>()) {
                Problem moved = m_problem;
                moved.parameters[index].value += side * nudge * (size.value != 0 ? size.value : extent());
                try {
                    domains.emplace_back(index, Domain(moved));
                } catch (const InputError&) { // NOLINT(bugprone-empty-catch): the other side shows as much
                }
            }
        }
        return domains;
    }

    [[nodiscard]] double extent() const {
        double longest = 0;
        std::ranges::for_each(m_space, [&](int axis) { longest = std::max(longest, m_domain.box()[axis].length()); });
        return longest;
    }

    // A sensor on a face whose place is unknown can only have been given the guess as its position.
    void refuse_moving_face(std::span<const double> point, std::size_t row,
                            std::span<const std::pair<int, Domain>> nudged) const {
        constexpr double on_face = 1e-6; // of the domain's extent
        if (nudged.empty() || std::abs(m_domain.signed_distance(point)) > on_face * extent()) {
            return;
        }
        for (const auto& [index, domain] : nudged) {
            if (std::abs(domain.signed_distance(point)) > 2 * on_face * extent()) {
                throw InputError(
                    fmt::format("This row lies on a face that the unknown '{0}' moves. If its sensor is on that face, "
                                "put the origin there, or give positions as shares of the size, as in columns = "
                                "{{ {1} = {{ scale = \"{0}\" }} }}. If it stays where it is, choose another guess.",
                                m_problem.parameters[index].name, moved_coordinate(point, domain)),
                    {table().file, table().lines[row]});
            }
        }
    }

    // The one along which the distance from the moved face changes most.
    [[nodiscard]] const std::string& moved_coordinate(std::span<const double> point, const Domain& moved) const {
        const double distance = moved.signed_distance(point);
        const auto change = [&](int axis) {
            std::vector<double> beside(point.begin(), point.end());
            beside[axis] += distance / 4;
            return std::abs(moved.signed_distance(beside) - distance);
        };
        return m_problem.coordinates[std::ranges::max(m_space, {}, change)].name;
    }

    void read_rows() {
        const bool is_unsettled = has_unknown_outline(m_problem);
        const std::vector<std::pair<int, Domain>> nudged =
            is_unsettled && !m_draft.is_stored && !sensors_move() ? nudged_domains() : decltype(nudged)();
        std::vector<int> outside;
        Coverage coverage(m_domain.box());
        for (std::size_t row = 0; row < table().lines.size(); ++row) {
            if (std::ranges::all_of(m_observed, [&](const Observed& o) { return std::isnan((*o.values)[row]); })) {
                continue;
            }
            const std::vector<double> point = point_at(row);
            const bool is_inside = m_domain.contains(point);
            const bool may_be_inside = is_inside || (is_unsettled && is_within_known_bounds(point));
            refuse_moving_face(point, row, nudged);
            if (is_inside || !may_be_inside || is_far_beyond_bounds(point)) {
                coverage.add(point, is_inside);
            }
            if (may_be_inside) {
                add_row(row, point);
            } else {
                outside.push_back(table().lines[row]);
            }
        }
        if (m_series.empty()) {
            m_data.fail(fmt::format("'{}' has no observation{}", m_columns.file(),
                                    outside.empty()
                                        ? ": the columns for fields hold only gaps."
                                        : " inside the domain. Are its coordinates in the units of [domain]? If not, "
                                          "give them a scale, as in " +
                                              m_columns.spell_scale(m_problem.coordinates.back().name, "0.001") + "."));
        }
        coverage.refuse_other_units(m_draft, m_data, m_columns);
        if (!outside.empty()) {
            m_draft.note(fmt::format("Rows of '{}' outside the domain are left out: {} in all, the first on line {}.",
                                     m_columns.file(), outside.size(), outside.front()));
        }
        for (auto& [key, series] : m_series) {
            m_problem.observations.push_back(std::move(series));
        }
    }

    Draft& m_draft;
    Problem& m_problem;
    const Entry& m_data;
    ColumnFinder m_columns;
    Domain m_domain; // with unknown sizes at their guesses
    std::vector<int> m_space = m_problem.space();
    std::vector<const Column*> m_coordinates;
    std::map<int, const Column*> m_parameters;
    std::vector<Observed> m_observed;
    std::map<std::map<int, double>, int> m_experiments;
    std::map<std::pair<int, std::size_t>, Observations> m_series; // by experiment, then by observed column
};

} // namespace

void read_observations(Draft& draft) {
    if (const Entry* data = draft.file.find("data")) {
        data->allow_keys({"file", "columns", "std", "missing"});
        located(data->location, [&] { ObservationReader(draft, *data).read(); });
    }
}

} // namespace pinnate
