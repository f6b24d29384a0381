#include "export/local/local_routine.hpp"

#include "export/lowering.hpp"
#include "expression/functions.hpp"
#include "support/catch.hpp"
#include "support/local_samples.hpp"

#include <unordered_map>

using namespace pinnate;

namespace {

// Runs a routine as routine.hpp defines it. tests/readers runs its translations.
class Interpreter {
public:
    explicit Interpreter(const Routine& routine) : m_routine(routine) {}

    std::vector<double> results(const std::vector<double>& point) {
        for (int argument = 0; argument < m_routine.arguments; ++argument) {
            m_variables[argument] = point.at(argument);
        }
        run(m_routine.steps);
        return values(m_routine.results);
    }

private:
    double value(const Expr& formula) {
        if (formula->operands.empty()) {
            return formula->op == Op::Constant ? formula->value : m_variables.at(formula->index);
        }
        if (const auto known = m_known.find(&*formula); known != m_known.end()) {
            return known->second;
        }
        std::array<double, 3> operands{};
        std::ranges::transform(formula->operands, operands.begin(), [&](const Expr& each) { return value(each); });
        return m_known[&*formula] = compute_value(*formula, std::span(operands).first(formula->operands.size()));
    }

    std::vector<double> values(const std::vector<Expr>& formulas) {
        m_known.clear();
        std::vector<double> found(formulas.size());
        std::ranges::transform(formulas, found.begin(), [&](const Expr& each) { return value(each); });
        return found;
    }

    [[nodiscard]] std::vector<double> network_outputs(const std::vector<double>& inputs) const {
        Model model;
        model.pieces = {{.networks = {m_routine.network}}};
        std::vector<Jet> wanted;
        for (int output = 0; output < m_routine.network.widths.back(); ++output) {
            model.pieces[0].fields.push_back(field(wanted.emplace_back(Jet{output})));
        }
        return Points{model.jets(wanted, single_point(inputs))}.at(0);
    }

    void run(const std::vector<RoutineStep>& steps) {
        using enum RoutineStep::Kind;
        for (const RoutineStep& each : steps) {
            std::vector<double> found = values(each.formulas);
            if (each.kind == Fetch) {
                const RowTable& table = m_routine.tables.at(each.table);
                const auto first = static_cast<std::size_t>(found.front()) * table.width;
                found.assign(&table.values.at(first), &table.values.at(first) + table.width);
            } else if (each.kind == Apply) {
                found = network_outputs(found);
            }
            for (std::size_t i = 0; i < each.variables.size(); ++i) {
                m_variables[each.variables[i]] = found.at(i);
            }
            for (bool holds = !each.body.empty() && found.front() != 0; holds;) {
                run(each.body);
                holds = each.kind == While && values(each.formulas).front() != 0;
            }
        }
    }

    const Routine& m_routine;
    std::unordered_map<int, double> m_variables;
    std::unordered_map<const Node*, double> m_known;
};

std::size_t numbers_in(const Routine& routine) {
    std::size_t count = 0;
    std::ranges::for_each(routine.tables, [&](const RowTable& table) { count += table.values.size(); });
    return count;
}

} // namespace

TEST_CASE("the routine of local networks gives their outputs") {
    const auto [dimensions, curved] =
        GENERATE(table<int, bool>({{1, false}, {2, false}, {2, true}, {3, false}, {3, true}}));
    Random random(1);
    const Mesh mesh = sample_mesh(dimensions, curved);
    const LocalNetworks local = sample_local_networks(mesh, random);
    const Routine routine = local_routine(local, Box(dimensions, {-9, 9}), missing_from_onnx);
    const auto check_at = [&, count = dimensions](const Vector3& position) {
        const std::vector point(position.begin(), position.begin() + count);
        const Columns wanted = local.jets(std::vector<Jet>{{0}, {1}}, single_point(point));
        const std::vector<double> found = Interpreter(routine).results(point);
        CAPTURE(count, mesh.shapes.size(), point);
        CHECK_THAT(found.at(0), WithinAbs(wanted[0][0], 1e-10));
        CHECK_THAT(found.at(1), WithinAbs(wanted[1][0], 1e-10));
    };
    for (int trial = 0; trial < 8; ++trial) {
        const std::size_t cell = random() % mesh.cells.size();
        const CellMap map(mesh, cell);
        check_at(map.at(middle_of_cell(dimensions)).position);
        check_at(map.at(middle_of_facet(dimensions, trial % (dimensions + 1))).position);
        // Between the interface and the cells that follow it.
        Vector3 direction{};
        std::generate_n(direction.begin(), dimensions, [&] { return uniform(random, 0.1, 1); });
        check_at(step({}, trial % 2 == 0 ? 1 + 1e-9 : 1 - 1e-9, unit(direction)));
    }
    check_at({-1e-7, 0, 0});
    check_at({-0.1, 0, 0}); // in no box
    CHECK_NOTHROW(Interpreter(routine).results(std::vector(dimensions, std::nan(""))));
}

TEST_CASE("the routine of local networks takes a coordinate beyond its range at that end") {
    Random random(2);
    const Routine routine = local_routine(sample_local_networks(sample_mesh(1, false), random), {{0, 2}}, 0);
    CHECK(Interpreter(routine).results({-1e-6}) == Interpreter(routine).results({0}));
}

TEST_CASE("the routine of local networks can give NaN beyond a margin around its mesh") {
    Random random(2);
    const LocalNetworks local = sample_local_networks(sample_mesh(3, GENERATE(false, true)), random);
    const Routine confined = local_routine(local, Box(3, {-9, 9}), 0, 1e-4);
    const Routine plain = local_routine(local, Box(3, {-9, 9}), 0);
    for (const double x : {0.2, -5e-5}) {
        CHECK(Interpreter(confined).results({x, 0.2, 0.3}) == Interpreter(plain).results({x, 0.2, 0.3}));
    }
    for (const double x : {-2e-4, -0.1, -5.0, 8.0}) {
        CHECK(std::isnan(Interpreter(confined).results({x, 0.2, 0.3}).at(0)));
    }
}

TEST_CASE("the routine of local networks grows no faster than a graded mesh") {
    Random random(3);
    const Mesh mesh = sample_mesh(2, true, GENERATE(3, 8));
    const Routine routine = local_routine(sample_local_networks(mesh, random), Box(2, {0, 2}), 0);
    CHECK(numbers_in(routine) < 40 * mesh.cells.size());
}
