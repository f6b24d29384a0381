#include "study/exporting/run_function.hpp"

#include "analysis/limits.hpp"
#include "export/confinement.hpp"
#include "export/rewriting.hpp"
#include "expression/units.hpp"
#include "library/family.hpp"
#include "problem/vocabulary.hpp"
#include "study/exporting/tensor_columns.hpp"

#include <pinnate/problem.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace pinnate {
namespace {

std::vector<int> family_parameters(const Run& run, const Problem& problem) {
    if (!run.covers_family) {
        throw InputError(
            fmt::format("This run of '{}' holds for one value of each parameter. For a model of the whole "
                        "family, export its library if that has a reduced basis. Or solve with the strategy "
                        "'parametric', from a library that spans the problem's ranges.",
                        run.strategy));
    }
    return Family(problem).varied();
}

void add_unit(UnitNames& units, const std::string& name, const Unit& unit) {
    if (!unit.text.empty()) {
        units[name] = unit.text;
    }
}

bool follows_any(const Problem& problem, const std::string& name, std::span<const int> parameters) {
    const Symbol* symbol = problem.vocabulary->find(name);
    if (symbol == nullptr || !symbol->typed_value) {
        return false;
    }
    const Expr& formula = symbol->typed_value->components.front().re;
    return with_parameters_as_inputs(formula, parameters, 0) != formula;
}

} // namespace

RunFunction::RunFunction(const Run& run, Problem problem, bool family)
    : m_problem(std::move(problem)), m_parameters(family ? family_parameters(run, m_problem) : std::vector<int>()),
      m_model(with_parameters_as_inputs(*run.model, m_parameters, m_problem.coordinates.size())),
      m_caption{.title = m_problem.title,
                .ranges = Domain(m_problem).box(),
                .values = m_problem.parameter_values(),
                .verdict = describe(run.assessment.verdict),
                .tolerance = run.options.tolerance,
                .error = run.assessment.error} {
    m_caption.mesh_margin = mesh_margin_of(m_problem);
    std::ranges::transform(m_problem.coordinates, std::back_inserter(m_caption.inputs), &Coordinate::name);
    std::ranges::transform(m_problem.fields, std::back_inserter(m_caption.fields), &Field::name);
    std::ranges::transform(m_problem.parameters, std::back_inserter(m_caption.parameters), &Parameter::name);
    for (const std::vector<std::string>* names : {&m_caption.inputs, &m_caption.fields, &m_caption.parameters}) {
        for (const std::string& name : *names) {
            add_unit(m_caption.units, name, unit_of(m_problem, name));
        }
    }
    std::ranges::transform(m_caption.inputs, std::back_inserter(m_caption.input_units),
                           [&](const std::string& name) { return unit_of(m_problem, name); });
    for (const int index : m_parameters) {
        const Parameter& each = m_problem.parameters[index];
        m_caption.input_units.push_back({unit_in(m_caption.units, each.name)}); // it is held in that already
        m_caption.inputs.push_back(each.name);
        m_caption.ranges.push_back({std::min(each.range->low, each.value), std::max(each.range->high, each.value)});
    }
    for (int index = 0; !m_parameters.empty() && index < std::ssize(m_problem.parameters); ++index) {
        const std::string& name = m_problem.parameters[index].name;
        if (std::ranges::count(m_parameters, index) > 0 || follows_any(m_problem, name, m_parameters)) {
            m_caption.varying.push_back(name);
        }
    }
}

Model RunFunction::confined_model() const {
    Model model = confined(m_model, m_problem, m_parameters, m_caption.ranges);
    for (std::size_t index = 0; index < m_caption.fields.size(); ++index) {
        const Unit unit = unit_of(m_problem, m_caption.fields[index]);
        for (Piece& piece : model.pieces) {
            piece.fields[index] = from_si(piece.fields[index], unit);
        }
    }
    return model;
}

std::vector<std::string> RunFunction::notes() const {
    std::vector<std::string> notes = m_problem.notes;
    if (!m_parameters.empty()) {
        notes.push_back(fmt::format("The run's verdict is for {} alone. The rest of the family is unchecked.",
                                    Family(m_problem).describe(m_problem.parameter_values())));
    }
    return notes;
}

const Parameter* RunFunction::parameter_of(std::size_t input) const {
    const std::size_t first = m_problem.coordinates.size();
    return input < first ? nullptr : &m_problem.parameters[m_parameters[input - first]];
}

const Domain& RunFunction::domain_at(std::span<const double> inputs) {
    std::map<std::string, double> settings;
    for (std::size_t k = 0; k < m_parameters.size(); ++k) {
        if (m_problem.vocabulary->built_in.contains(m_parameters[k])) {
            settings[m_problem.parameters[m_parameters[k]].name] = inputs[m_problem.coordinates.size() + k];
        }
    }
    if (const auto known = m_domains.find(settings); known != m_domains.end()) {
        return known->second;
    }
    if (constexpr std::size_t most_kept = 1000; m_domains.size() == most_kept) {
        m_domains.clear();
    }
    return m_domains.emplace(settings, Domain(with_parameters(m_problem, settings))).first->second;
}

bool RunFunction::contains(std::span<const double> inputs) {
    return domain_at(inputs).contains(inputs.first(m_problem.coordinates.size()));
}

FieldTable RunFunction::table(Points inputs, std::span<const std::string> also) const {
    std::vector<std::string> names = m_caption.inputs;
    UnitNames units = m_caption.units;
    std::vector<Expr> formulas;
    for (const std::string& name : m_caption.fields) {
        names.push_back(name);
        formulas.push_back(from_si(field({.field = static_cast<int>(formulas.size())}), unit_of(m_problem, name)));
    }
    for (const std::string& text : also) {
        for (const auto& [name, formula] : columns_of(m_problem, text)) {
            names.push_back(name);
            const Unit unit = unit_of(m_problem, text);
            add_unit(units, name, unit);
            formulas.push_back(
                with_parameters_as_inputs(from_si(formula, unit), m_parameters, m_problem.coordinates.size()));
        }
    }
    std::ranges::for_each(formulas, [this](Expr& formula) { formula = confined_to_regions(m_problem, formula); });
    Columns values = evaluate(formulas, inputs, m_problem, m_model);
    for (std::size_t input = 0; std::vector<double> & column : inputs.coordinates) {
        column = m_caption.input_units[input++].from_si(std::move(column));
    }
    std::ranges::move(values, std::back_inserter(inputs.coordinates));
    FieldTable table{std::move(names), std::move(inputs.coordinates), notes(), std::move(units)};
    if (std::optional<std::string> note = note_on_units(table.units, table.names)) {
        table.notes.push_back(std::move(*note));
    }
    return table;
}

} // namespace pinnate
