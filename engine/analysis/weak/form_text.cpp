#include "analysis/weak/formula_tidier.hpp"
#include "analysis/weak/transient_form.hpp"
#include "expression/calculus.hpp"
#include "problem/units/named_units.hpp"
#include "problem/vocabulary.hpp"

#include <pinnate/weak_form.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace pinnate {
namespace {

// Nobody reads further, and a random function written out goes on for pages.
constexpr std::size_t longest_coefficient = 400;

// The real scalars of [define], and parameters that are converted to SI, expanded, with each before those that hold it.
std::vector<std::pair<Expr, std::string>> named_formulas(const Problem& problem) {
    std::vector<std::pair<Expr, std::string>> named;
    if (!problem.vocabulary) {
        return named;
    }
    for (const auto& [spelling, symbol] : problem.vocabulary->symbols) {
        const std::optional<TypedValue>& value = symbol.typed_value;
        const bool is_converted = symbol.kind == Symbol::Kind::Parameter && !unit_named(problem, symbol.name).is_si();
        if ((symbol.kind == Symbol::Kind::Definition || is_converted) && value && value->rank == 0 &&
            value->components[0].is_real() && !contains(value->components[0].re, Op::Integral)) {
            named.emplace_back(expand(value->components[0].re), symbol.name);
        }
    }
    std::ranges::stable_sort(named, {}, [](const auto& each) { return each.first->depth; });
    return named;
}

class FormWriter {
public:
    explicit FormWriter(const Problem& problem) : m_names(problem), m_space(problem.space()) {
        for (const auto& [formula, name] : named_formulas(problem)) {
            m_tidier.abbreviate(formula, parameter(static_cast<int>(m_names.parameters.size())));
            m_names.parameters.push_back({.name = name});
        }
    }

    std::string write(const WeakEquation& equation, const std::string& field_name) {
        const std::string test = fmt::format("test({})", field_name);
        std::string integrand;
        for (std::size_t c = 0; c < equation.flux.size(); ++c) {
            add_term(integrand, equation.flux[c],
                     fmt::format("diff({}, {})", test, m_names.coordinates[m_space[c]].name));
        }
        add_term(integrand, equation.source, test);
        if (const auto [negative, stored] = m_tidier.split_sign(equation.storage); !is_constant(stored, 0)) {
            const std::string& time = m_names.coordinates[m_names.time.value()].name;
            add_term(integrand, negative ? -1 : 1, fmt::format("diff({}, {})*{}", print(m_names, stored), time, test));
        }
        std::string line = fmt::format("integral({})", integrand.empty() ? "0" : integrand);
        for (const auto& [level, strength] : equation.surface_loads) {
            const std::string where = print(m_names, m_tidier.split_sign(level).magnitude);
            add_term(line, strength, fmt::format("{}) where {} = 0", test, where), "integral(");
        }
        for (const auto& [position, strength] : equation.point_sources) {
            add_term(line, strength, fmt::format("{} at ({:g})", test, fmt::join(position, ", ")));
        }
        return line + (equation.has_flux() ? fmt::format(" = integral(flux*{}) on boundary", test) : " = 0");
    }

private:
    // Adds coefficient*rest, with `opening` between it and its sign.
    void add_term(std::string& text, const Expr& coefficient, const std::string& rest, const char* opening = "") {
        const auto [negative, magnitude] = m_tidier.split_sign(coefficient);
        if (!is_constant(magnitude, 0)) {
            text += text.empty() ? (negative ? "-" : "") : (negative ? " - " : " + ");
            text += opening + (is_constant(magnitude, 1) ? "" : write_factor(magnitude) + '*') + rest;
        }
    }

    [[nodiscard]] std::string write_factor(const Expr& factor) const {
        std::string text = print(m_names, factor);
        const bool is_long = text.size() > longest_coefficient;
        if (is_long) {
            text = text.substr(0, text.find_last_of(" */(", longest_coefficient) + 1) + "...";
        }
        constexpr std::array loose{Op::Add, Op::Subtract, Op::Less, Op::LessEqual, Op::Equal, Op::And, Op::Or, Op::Not};
        return is_long || std::ranges::count(loose, factor->op) > 0 ? '(' + text + ')' : text;
    }

    Problem m_names; // with a parameter for each definition
    std::vector<int> m_space;
    FormulaTidier m_tidier;
};

std::vector<std::string> describe(const TransientForm& transient, Problem problem) {
    WeakForm form = transient.form;
    const auto restore = [&](Expr& formula) { formula = transient.slice.restored(formula); };
    for (WeakEquation& equation : form.equations) {
        restore(equation.source);
        restore(equation.storage);
        std::ranges::for_each(equation.flux, restore);
        for (auto& [level, strength] : equation.surface_loads) {
            restore(level);
            restore(strength);
        }
        std::ranges::for_each(equation.point_sources, restore, &WeakEquation::PointSource::strength);
    }
    problem.fields = transient.space.problem.fields;
    problem.conditions = transient.space.problem.conditions;
    return describe(form, problem);
}

} // namespace

std::vector<std::string> describe(const WeakForm& form, const Problem& problem) {
    std::vector<std::string> lines;
    lines.reserve(form.equations.size() + form.roles.size());
    FormWriter writer(problem);
    for (std::size_t f = 0; f < form.equations.size(); ++f) {
        lines.push_back(writer.write(form.equations[f], problem.fields[f].name));
    }
    constexpr std::array uses{"is held by Nitsche's terms", "gives the flux", "is put into the flux",
                              "is one more equation"};
    for (std::size_t index = 0; index < form.roles.size(); ++index) {
        lines.push_back(fmt::format("'{}' {}", problem.conditions[index].text,
                                    uses.at(static_cast<std::size_t>(form.roles[index]))));
    }
    return lines;
}

WeakFormText describe_weak_form(const Problem& problem) {
    if (problem.space().empty()) {
        return {};
    }
    try {
        const ProblemAnalysis analysis(problem);
        return {.lines = problem.time ? describe(TransientForm(analysis), problem)
                                      : describe(derive_weak_form(analysis), problem)};
    } catch (const NoWeakForm& failure) {
        return {.why_none = failure.what()};
    }
}

} // namespace pinnate
