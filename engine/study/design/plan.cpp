#include "study/design/plan.hpp"

#include "expression/calculus.hpp"
#include "expression/syntax.hpp"
#include "expression/units.hpp"
#include "language/units/shown_units.hpp"
#include "problem/vocabulary.hpp"
#include "study/sweep/reported_names.hpp"

#include <pinnate/files.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pinnate::design {
namespace {

// A limit's sides, and for each but the last, whether it is to be below the next.
struct Comparisons {
    std::vector<std::string_view> sides;
    std::vector<bool> rising;
};

Comparisons split_comparisons(std::string_view text) {
    static constexpr std::array<std::pair<std::string_view, bool>, 6> signs{
        {{"<=", true}, {"≤", true}, {"<", true}, {">=", false}, {"≥", false}, {">", false}}};
    Comparisons found;
    int depth = 0;
    std::size_t start = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        depth += text[at] == '(' ? 1 : text[at] == ')' ? -1 : 0;
        const auto* sign =
            std::ranges::find_if(signs, [&](const auto& each) { return text.substr(at).starts_with(each.first); });
        if (depth == 0 && at >= start && sign != signs.end()) {
            found.sides.push_back(trimmed(text.substr(start, at - start)));
            found.rising.push_back(sign->second);
            start = at + sign->first.size();
        }
    }
    found.sides.push_back(trimmed(text.substr(start)));
    return found;
}

template <typename Step>
void in_context(std::string_view what, const std::string& text, Step step) {
    try {
        step();
    } catch (const InputError& error) {
        throw InputError(fmt::format("In the {} '{}': {}", what, text, error.reason()),
                         {.excerpt = error.location().excerpt});
    }
}

void require_suitable(DesignKind kind, const Problem& problem, const DesignRequest& request) {
    if (!problem.observations.empty()) {
        throw InputError("A design study needs a problem with no [data]. Fit it first, and use the values found.");
    }
    if (kind == DesignKind::Sensitivity && reported_names(problem).empty()) {
        throw InputError("Sensitivity is that of the problem's [quantities], and it has none. Add, for example, "
                         "peak = \"maximum(" +
                         problem.fields.front().name + ")\".");
    }
    if (kind != DesignKind::Sensitivity && request.objectives.size() != (kind == DesignKind::Front ? 2 : 1)) {
        throw InputError(fmt::format("A search takes one formula to minimise or maximise, or two for a front, not {}.",
                                     request.objectives.size()));
    }
    if (request.samples && (*request.samples == 0 || *request.samples > most_samples)) {
        throw InputError(fmt::format("A study takes from 1 to 100,000 samples, not {}.", *request.samples));
    }
}

// The formulas' slopes, where that of input i is input count + i.
std::vector<Expr> chain_rule(std::span<const Expr> formulas, int count) {
    std::vector<Expr> slopes;
    for (const Expr& formula : formulas) {
        std::vector<Expr> terms;
        for (const Expr& leaf : find_all({&formula, 1}, Op::Input)) {
            terms.push_back(partial(formula, leaf) * input(count + leaf->index));
        }
        slopes.push_back(sum(terms));
    }
    return slopes;
}

Row run_once(const Tape& tape, std::span<const double> known, std::size_t count) {
    std::vector<TapeInput> inputs;
    for (const Expr& leaf : tape.inputs()) {
        inputs.push_back({&known[leaf->index]});
    }
    Row values(count);
    std::vector<double*> outputs(count);
    std::iota(outputs.begin(), outputs.end(), values.data());
    tape.run(inputs, 1, outputs);
    return values;
}

} // namespace

// Reads formulas in the problem's names, among which are now its quantities.
class Plan::Reader {
public:
    Reader(const Problem& problem, std::span<const Distribution> varied) : m_problem(problem) {
        // A parameter that follows others stands for their formula, until it is set.
        for (const Distribution& each : varied) {
            if (const Parameter& own = problem.parameters[each.parameter]; !own.range) {
                m_problem = with_parameters(m_problem, {{own.name, own.value}});
            }
        }
        for (const double value : m_problem.parameter_values()) {
            m_parameters.emplace_back(value);
        }
        int column = 0;
        for (const Distribution& each : varied) {
            m_parameters[each.parameter] = input(column++);
        }
        auto vocabulary = std::make_shared<Vocabulary>(*m_problem.vocabulary);
        for (const Quantity& quantity : problem.quantities) {
            if (problem.vocabulary->index_of(quantity.name, Symbol::Kind::Parameter)) {
                m_ambiguous[column] = quantity.name;
            }
            const Expr in_si = to_si(input(column++), unit_of_quantity(problem, quantity.name));
            vocabulary->symbols[plain_spelling(quantity.name)] = {.name = quantity.name,
                                                                  .typed_value = TypedValue{{{in_si}}}};
        }
        declare_quantity_units(*vocabulary);
        m_problem.vocabulary = std::move(vocabulary);
        for (std::size_t index = 0; index < m_parameters.size(); ++index) {
            if (problem.parameters[index].unknown) {
                m_parameters[index] = input(column++);
            }
        }
    }

    // Throws InputError if its dimensions do not agree.
    [[nodiscard]] Unit unit(std::string_view text) const { return unit_of(m_problem, text); }

    // In SI. Its only leaves are numbers, and inputs that index the columns.
    [[nodiscard]] Expr read(std::string_view text) const {
        const Passage passage{std::string(text), [](std::size_t /*offset*/) { return Location(); }};
        Parser parser(passage);
        parser.arithmetic();
        parser.expect_end();
        const Expr formula = parse(text);
        if (contains(formula, Op::Field) || contains(formula, Op::Coordinate)) {
            const std::vector<std::string> names = reported_names(m_problem);
            throw InputError(fmt::format("It may hold only parameters and [quantities], {}.",
                                         names.empty() ? "of which there are none" : "such as " + names.front()));
        }
        for (const Expr& leaf : find_all({&formula, 1}, Op::Input)) {
            if (m_ambiguous.contains(leaf->index)) {
                throw InputError(fmt::format("'{}' is both a parameter and a quantity. Rename one of them.",
                                             m_ambiguous.at(leaf->index)));
            }
        }
        return substitute(formula, [&](const Expr& part) {
            return part->op == Op::Parameter ? std::optional(m_parameters[part->index]) : std::nullopt;
        });
    }

private:
    [[nodiscard]] Expr parse(std::string_view text) const {
        try {
            return parse_formula(m_problem, text);
        } catch (const InputError& error) {
            if (error.location().length > 0) { // its units, and not its names
                throw;
            }
            const std::vector<std::string> names = reported_names(m_problem);
            throw InputError(error.reason() + (names.empty()
                                                   ? " The problem has no [quantities]."
                                                   : " The problem's quantities: " + listed(names, "and") + '.'));
        }
    }

    Problem m_problem;
    std::vector<Expr> m_parameters; // what each stands for
    std::map<int, std::string> m_ambiguous;
};

Plan::Plan(DesignKind kind, const Problem& problem, const DesignRequest& request, const SolveOptions& options)
    : m_study{.kind = kind, .problem = *problem.source, .options = options.kept(), .request = request} {
    validate(options);
    require_suitable(kind, problem, request);
    choose_parameters(problem);
    std::ranges::copy(reported_names(problem), std::back_inserter(m_study.names));
    m_study.units = unit_names(problem);
    m_study.parameter_count = m_varied.size();
    m_study.quantity_count = m_study.names.size() - m_varied.size();
    for (int column = 0; column < std::ssize(m_study.names); ++column) {
        m_formulas.push_back(input(column));
    }
    m_leeway.resize(m_study.quantity_count, 1);
    std::ranges::transform(problem.quantities, m_leeway.begin(), [&](const Quantity& quantity) {
        return quantity.tolerance.value_or(options.tolerance) / options.tolerance;
    });
    const Reader reader(problem, m_varied);
    for (const DesignObjective& objective : m_study.request.objectives) {
        in_context("objective", objective.formula, [&] {
            const Expr formula = reader.read(objective.formula);
            if (formula->op == Op::Constant) {
                throw InputError("It holds no quantity, and no parameter that is varied.");
            }
            m_study.objectives.push_back(
                column_of(formula, reader.unit(objective.formula), trimmed(objective.formula)));
        });
    }
    if (kind == DesignKind::Front && m_study.objectives[0] == m_study.objectives[1]) {
        throw InputError("The two objectives of a front must differ.");
    }
    for (const std::string& text : request.limits) {
        in_context("limit", text, [&] { add_limit(reader, text); });
    }
    m_tape = Tape(m_formulas);
    m_slopes = Tape(chain_rule(m_formulas, static_cast<int>(m_study.parameter_count + m_study.quantity_count)));
    m_study.samples = m_study.best = Columns(m_formulas.size());
}

void Plan::choose_parameters(const Problem& problem) {
    const bool scatters = m_study.kind == DesignKind::Sensitivity;
    DesignRequest& request = m_study.request;
    (scatters ? request.over : request.scatter).clear();
    request.objectives.resize(scatters ? 0 : request.objectives.size());
    std::vector<std::string>& asked = scatters ? request.scatter : request.over;
    for (const int index : asked.empty() ? varied_parameters(problem) : std::vector<int>()) {
        const Parameter& each = problem.parameters[index];
        if (scatters) {
            asked.push_back(each.name + '=' + default_scatter(each));
        } else if (each.function.empty() && !problem.source->settings.contains(each.name)) {
            asked.push_back(each.name);
        }
    }
    if (asked.empty()) {
        throw InputError("There is no parameter to vary. Give one a range, as in k = { value = 1, range = [0.5, 2] }.");
    }
    const auto range_of = [&](const std::string& name) {
        const int index = parameter_to_vary(problem, std::string(trimmed(name)));
        const Parameter& each = problem.parameters[index];
        if (!each.range) {
            throw InputError(
                fmt::format("'{0}' has no range to search. Write {0} = {{ value = {1}, range = [LOW, HIGH] }}.",
                            each.name, each.value));
        }
        return Distribution{index, each.logarithmic ? Distribution::Kind::LogUniform : Distribution::Kind::Uniform,
                            each.range->low, each.range->high};
    };
    for (const std::string& text : asked) {
        const Distribution& each = m_varied.emplace_back(scatters ? read_scatter(problem, text) : range_of(text));
        const std::string& name = m_study.names.emplace_back(problem.parameters[each.parameter].name);
        if (std::ranges::count(m_study.names, name) > 1) {
            throw InputError(fmt::format("'{}' is varied twice.", name));
        }
    }
}

std::size_t Plan::column_of(const Expr& in_si, const Unit& unit, std::string_view name) {
    const std::vector<Expr> inputs = find_all({&in_si, 1}, Op::Input);
    const Expr formula = inputs.size() == 1 && in_si == to_si(inputs[0], unit) ? inputs[0] : from_si(in_si, unit);
    const std::size_t column = std::ranges::find(m_formulas, formula) - m_formulas.begin();
    if (column == m_formulas.size()) {
        m_formulas.push_back(formula);
        m_study.names.emplace_back(name);
        if (!unit.text.empty()) {
            m_study.units[m_study.names.back()] = unit.text;
        }
    }
    return column;
}

void Plan::add_limit(const Reader& reader, const std::string& text) {
    const auto [sides, rising] = split_comparisons(text);
    if (rising.empty()) {
        throw InputError("Compare two formulas by <= or >=. For a value to hit, give a narrow band, as in "
                         "35.9 <= rise <= 36.");
    }
    for (std::size_t index = 0; index < rising.size(); ++index) {
        const Expr left = reader.read(sides[index]);
        const Expr right = reader.read(sides[index + 1]);
        if ((left - right)->op == Op::Constant) {
            throw InputError("It holds no quantity, and no parameter that is varied.");
        }
        static_cast<void>(
            reader.unit(fmt::format("{} {} {}", sides[index], rising[index] ? "<=" : ">=", sides[index + 1])));
        if (right->op == Op::Constant) {
            const Unit unit = reader.unit(sides[index]);
            m_study.limits.push_back({column_of(left, unit, sides[index]), rising[index], unit.from_si(right->value)});
        } else if (left->op == Op::Constant) {
            const Unit unit = reader.unit(sides[index + 1]);
            m_study.limits.push_back(
                {column_of(right, unit, sides[index + 1]), !rising[index], unit.from_si(left->value)});
        } else {
            const std::string_view taken = sides[index + 1];
            const bool is_term = taken.find_first_of("+-") == std::string_view::npos;
            const std::string name =
                is_term ? fmt::format("{} - {}", sides[index], taken) : fmt::format("{} - ({})", sides[index], taken);
            m_study.limits.push_back({column_of(left - right, reader.unit(name).difference(), name), rising[index], 0});
        }
        if (!std::isfinite(m_study.limits.back().bound)) {
            throw InputError("Its bound is not a finite number.");
        }
    }
}

Row Plan::row(std::span<const double> parameters, std::span<const double> quantities) const {
    Row known(parameters.begin(), parameters.end());
    known.insert(known.end(), quantities.begin(), quantities.end());
    return run_once(m_tape, known, m_formulas.size());
}

Row Plan::slopes(const Row& design, std::size_t parameter, std::span<const double> quantity_slopes) const {
    Row known = design;
    known.resize(m_study.parameter_count + m_study.quantity_count);
    for (std::size_t index = 0; index < m_study.parameter_count; ++index) {
        known.push_back(index == parameter ? 1 : 0);
    }
    known.insert(known.end(), quantity_slopes.begin(), quantity_slopes.end());
    return run_once(m_slopes, known, m_formulas.size());
}

Row Plan::sizes(const Row& design) const {
    Row total(design.size());
    for (std::size_t quantity = 0; quantity < m_study.quantity_count; ++quantity) {
        Row change(m_study.quantity_count);
        change[quantity] = m_leeway[quantity] * design[m_study.parameter_count + quantity];
        std::ranges::transform(
            total, slopes(design, m_study.parameter_count, change), total.begin(),
            [](double sum, double part) { return sum + (std::isfinite(part) ? std::abs(part) : 0); });
    }
    return total;
}

void append(Columns& table, const Row& row) {
    for (std::size_t column = 0; column < row.size(); ++column) {
        table[column].push_back(row[column]);
    }
}

} // namespace pinnate::design

namespace pinnate {

DesignStudy start_design_study(DesignKind kind, const Problem& problem, const DesignRequest& request,
                               const SolveOptions& options) {
    return design::Plan(kind, problem, request, options).study();
}

} // namespace pinnate
