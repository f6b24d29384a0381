#include "expression/syntax.hpp"
#include "expression/units.hpp"
#include "language/units/formula_check.hpp"
#include "problem/tensor_calculus.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

// The dimensions of functions, derivatives and integrals, and of what stands in places and shapes.
namespace pinnate {
namespace {

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, name) > 0;
}

Measured fixed_exponent(double value) {
    return {{.powers = Powers{}, .sample = value, .is_constant = true}};
}

// A malformed statement is the reader's to refuse, in its own words.
std::vector<Phrase> phrases_if_any(const Passage& passage) {
    try {
        return parse_phrases(passage);
    } catch (const InputError&) {
        return {};
    }
}

} // namespace

std::optional<int> FormulaCheck::coordinate_in(const Syntax& syntax) const {
    return m_vocabulary.index_of(syntax.name,
                                 syntax.kind == Syntax::Kind::Member ? Symbol::Kind::Family : Symbol::Kind::Coordinate);
}

bool FormulaCheck::is_angle(int index) const {
    return m_problem.system != CoordinateSystem::Cartesian && index != m_problem.time &&
           is_one_of(plain_spelling(m_problem.coordinates[index].name), {"theta", "phi"});
}

bool FormulaCheck::is_end_in_space(int index, double position) const {
    constexpr double rounding = 1e-9;
    const double low = value_of(m_problem.coordinates[index].low, m_vocabulary.parameter_values);
    const double high = value_of(m_problem.coordinates[index].high, m_vocabulary.parameter_values);
    return index != m_problem.time &&
           std::min(std::abs(position - low), std::abs(position - high)) <= rounding * (high - low);
}

Powers FormulaCheck::of_coordinate(int index) {
    return inferred(plain_spelling(m_problem.coordinates[index].name)).powers.value();
}

Powers FormulaCheck::of_length(const Syntax& use) {
    std::optional<Measured> first;
    std::string role;
    for (const int index : m_problem.space()) {
        const std::string& name = m_problem.coordinates[index].name;
        if (is_angle(index) || (first && whole_of(name) == first->measure.inferred)) {
            continue;
        }
        const Measured own{inferred(plain_spelling(name))};
        if (!first) {
            first = own;
            role = name;
        } else if (m_pass != Pass::Evidence &&
                   !m_dimensions.solver.equate(first->measure.powers.value(), own.measure.powers.value())) {
            throw InputError(
                fmt::format("This needs coordinates of one dimension, but those of '{}' and '{}' differ.", role, name),
                extent_of(use));
        }
    }
    return first ? first->measure.powers.value() : Powers{};
}

Powers FormulaCheck::radial_measure() {
    const std::optional<int> radius = VectorCalculus(m_problem).radius();
    return radius ? Powers{}.times(of_coordinate(*radius), m_problem.system == CoordinateSystem::Spherical ? 2 : 1)
                  : Powers{};
}

Powers FormulaCheck::space_measure(const Extent& extent) {
    Powers result = radial_measure();
    std::optional<int> across; // a coordinate along which a surface is no longer extended
    for (const int index : m_problem.space()) {
        if (!extent.fixed.contains(index)) {
            result = result.times(of_coordinate(index));
            across = is_angle(index) ? across.value_or(VectorCalculus(m_problem).radius().value()) : index;
        } else if (is_angle(index)) {
            result = result.times(of_coordinate(VectorCalculus(m_problem).radius().value()), -1);
        }
    }
    return extent.is_surface && across ? result.times(of_coordinate(*across), -1) : result;
}

Measure FormulaCheck::call(const Syntax& call) {
    const std::string name = plain_spelling(call.name);
    const std::span<const Syntax> operands = call.operands;
    const Symbol* found = m_vocabulary.find(name);
    if (found != nullptr && found->table) {
        Measure value = table(*found, operands);
        if (value.level.celsius) {
            value.level.celsius->location = extent_of(call);
        }
        return value;
    }
    if (found != nullptr && found->kind == Symbol::Kind::Field && operands.size() == 1) {
        // An unknown law, as in k(T).
        if (const std::optional<int> argument = m_problem.fields[found->index].argument) {
            const std::string& own = m_problem.fields[*argument].name;
            agree({named(own)}, measured(operands[0]), "'" + own + "'");
        }
        return symbol(*found);
    }
    if (operands.empty() || name == "inside" || name == "normal") {
        return varying_number(operands.empty() ? name : operands[0].name);
    }
    if (is_one_of(name, {"diff", "grad", "div", "curl", "laplacian"})) {
        return derivative(call);
    }
    if (name == "integral" || name == "mean") {
        return integral(call);
    }
    if (name == "sum" || name == "product") {
        return series(call);
    }
    return name == "delta" ? delta(call) : function(call);
}

Measure FormulaCheck::function(const Syntax& call) {
    const std::string& name = call.name;
    const std::span<const Syntax> operands = call.operands;
    if (name == "if") {
        measure(operands[0]);
        return alike(operands.subspan(1), "the other branch");
    }
    if (name == "min" || name == "max" || name == "atan2") {
        const Measure result = alike(operands, "the argument before it");
        return name == "atan2" ? varying_number(name, result.sample) : result;
    }
    const Measured first = measured(operands[0]);
    if (is_one_of(name, {"re", "im", "conj", "abs", "norm", "transpose", "trace", "maximum", "minimum"})) {
        Measure result = first.measure;
        result.is_constant = false;
        result.inferred.clear();
        return result;
    }
    if (is_one_of(name, {"dot", "ddot", "cross", "outer"}) && operands.size() == 2) {
        return product(std::array{first, measured(operands[1])}, {false, false});
    }
    if (name == "sqrt" || name == "inverse" || name == "det") {
        return power(first, fixed_exponent(name == "sqrt"      ? 0.5
                                           : name == "inverse" ? -1
                                                               : TensorCalculus(m_problem).size()));
    }
    if (name == "sign" || name == "arg") {
        require_difference(first);
        return varying_number(name, first.measure.sample);
    }
    if (name != "sech" && std::ranges::count(function_names(), name) == 0) {
        return not_understood();
    }
    require_plain(first);
    for (const Syntax& operand : operands.subspan(1)) {
        require_plain(measured(operand));
    }
    return varying_number(name, first.measure.sample);
}

Measure FormulaCheck::derivative(const Syntax& call) {
    const Measured operand = measured(call.operands[0]);
    require_settled(operand);
    Measure result = varying_number(call.name, operand.measure.sample);
    result.powers = operand.measure.powers;
    if (!result.powers) {
        return result;
    }
    if (call.name != "diff") {
        result.powers = result.powers->times(of_length(call), call.name == "laplacian" ? -2 : -1);
        return result;
    }
    const std::optional<int> by = call.operands.size() > 1 ? coordinate_in(call.operands[1]) : std::nullopt;
    const Measured order = call.operands.size() > 2 ? measured(call.operands[2]) : fixed_exponent(1);
    result.powers =
        by ? std::optional(result.powers->times(power({{of_coordinate(*by)}, &call}, order).powers.value(), -1))
           : std::nullopt;
    return result;
}

Measure FormulaCheck::integral(const Syntax& call) {
    const Measured integrand = measured(call.operands[0]);
    Measure result = integrand.measure;
    result.is_constant = result.holds_radius = false;
    result.inferred.clear();
    if (call.name == "mean" || !result.powers) {
        return result;
    }
    std::set<int> over;
    for (const Syntax& operand : std::span(call.operands).subspan(1)) {
        const std::optional<int> index = coordinate_in(operand);
        if (!index) {
            return not_understood();
        }
        over.insert(*index);
        result.powers = result.powers->times(of_coordinate(*index));
    }
    if (over.empty()) {
        result.powers = result.powers->times(
            m_problem.space().empty() && m_problem.time ? of_coordinate(*m_problem.time) : space_measure(m_extent));
    } else if (over.size() > 1 || *over.begin() != m_problem.time) {
        result.powers = result.powers->times(radial_measure());
    }
    // The size of the domain, by which it may be divided later, is not known here.
    require_settled(integrand);
    if (!result.level.is_difference()) {
        result.level = {{}, {}, result.level.temperatures};
    }
    result.unit.reset();
    return result;
}

Measure FormulaCheck::delta(const Syntax& call) {
    const Measure position = measure(call.operands[0]);
    Measure result = varying_number(call.name, position.sample);
    result.powers = Powers{}.times(position.powers.value_or(Powers{}), -1);
    if (position.holds_radius) {
        result.powers = result.powers->times(radial_measure(), -1);
    }
    return result;
}

Measure FormulaCheck::series(const Syntax& call) {
    if (call.operands.size() < 2) {
        return not_understood();
    }
    for (const Syntax& limit : std::span(call.operands).subspan(2)) {
        require_plain(measured(limit));
    }
    const std::set<std::string> indices = m_indices;
    m_indices.insert(plain_spelling(call.operands[1].name));
    const Measured term = measured(call.operands[0]);
    m_indices = indices;
    call.name == "product" ? require_plain(term) : require_difference(term);
    Measure result = varying_number(call.name, term.measure.sample);
    result.powers = term.measure.powers;
    result.level = term.measure.level.is_difference() ? TemperatureLevel{} : TemperatureLevel{{}, {}, 2};
    return result;
}

Measure FormulaCheck::statement(const Passage& passage, bool is_density) {
    const std::vector<Phrase> phrases = phrases_if_any(passage);
    if (phrases.empty() || !phrases[0].lead.empty()) {
        return not_understood();
    }
    m_extent = {};
    bool is_side = false;
    for (std::size_t index = 1; index < phrases.size(); ++index) {
        const auto& [lead, formula] = phrases[index];
        const std::optional<int> coordinate = lead == "at" || lead == "," ? coordinate_in(formula) : std::nullopt;
        if (coordinate && index + 1 < phrases.size() && phrases[index + 1].lead == "=") {
            const Measured own = measured(formula);
            const Measured position = measured(phrases[index + 1].formula);
            agree(own, position, "'" + formula.name + "'");
            is_side = is_side || is_end_in_space(*coordinate, position.measure.sample);
            // The members of a family are alike, so any of them may stand for x[k].
            for (int member = *coordinate;
                 !m_extent.fixed.insert(member).second && formula.kind == Syntax::Kind::Member;) {
                ++member;
            }
        } else if (lead == "where") {
            measure(formula);
        }
        m_extent.is_surface = m_extent.is_surface || lead == "on" || lead == "elsewhere";
    }
    // On a plain box, 'on boundary at x = 1' is all of that side, and not its edges.
    m_extent.is_surface = m_extent.is_surface && (m_dimensions.has_shape || !is_side);
    const Extent extent = m_extent;
    const Measured left = measured(phrases[0].formula);
    Measure result = left.measure;
    if (phrases.size() > 1 && phrases[1].lead == "=") {
        result = agree(left, measured(phrases[1].formula), "the left side");
    } else {
        require_settled(left);
    }
    if (is_density) {
        result = {result.powers ? std::optional(result.powers->times(space_measure(extent))) : std::nullopt};
    }
    m_extent = {};
    return result;
}

void FormulaCheck::shape(const Syntax& syntax) {
    std::span<const Syntax> sizes = syntax.operands;
    const std::vector<int> space = m_problem.space();
    if (syntax.kind != Syntax::Kind::Call || sizes.empty() || space.empty()) {
        std::ranges::for_each(sizes, [&](const Syntax& part) { shape(part); });
        return;
    }
    if (is_one_of(syntax.name, {"rounded", "repeat", "around"})) {
        shape(sizes.front());
        sizes = sizes.subspan(1);
    }
    if (is_one_of(syntax.name, {"repeat", "around"}) && !sizes.empty()) {
        require_plain(measured(sizes.front()));
        sizes = sizes.subspan(1);
    }
    // Sizes follow the order of the coordinates, and a radius starts another round.
    for (std::size_t index = 0; index < sizes.size(); ++index) {
        const std::string& name = m_problem.coordinates[space[index % space.size()]].name;
        agree({named(name)}, measured(sizes[index]), "'" + name + "'");
    }
}

} // namespace pinnate
