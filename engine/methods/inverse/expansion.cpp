#include "methods/inverse/expansion.hpp"

#include "analysis/fitting.hpp"
#include "compute/dense.hpp"
#include "expression/calculus.hpp"
#include "methods/ansatz/architecture.hpp"
#include "methods/inverse/harmonics.hpp"
#include "methods/inverse/numbers.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pinnate::inverse {
namespace {

// As fine as the fields' own series can follow, and at most about 150 Fourier terms.
double reach_for(const Problem& problem, const Field& function) {
    const std::size_t coordinates = problem.coordinates.size();
    if (function.of.size() == 1) {
        return coordinates == 1 ? 24 : coordinates == 2 ? 10 : 4;
    }
    return function.of.size() == 2 && coordinates <= 3 ? 7 : function.of.size() <= 3 ? 3 : 1;
}

bool reads_field(const Constraint& constraint, int index) {
    return std::ranges::any_of(find_all({&constraint.residual, 1}, Op::Field),
                               [index](const Expr& leaf) { return leaf->index == index; });
}

// A function that only conditions read, such as a flux, means nothing away from their places.
Points probes_for(const ProblemAnalysis& analysis, int function, std::size_t probe_count = 512) {
    const auto reads_it = [function](const Constraint& constraint) { return reads_field(constraint, function); };
    const Problem& problem = analysis.problem;
    Random random(1);
    Points probes;
    for (const Constraint& condition : problem.conditions) {
        if (reads_it(condition) && !is_on_functions(problem, condition) &&
            std::ranges::none_of(problem.equations, reads_it)) {
            probes.append({analysis.domain.sample(condition.place, probe_count, random).coordinates});
        }
    }
    return probes.size() > 0 ? probes : analysis.domain.sample(Place{}, probe_count, random);
}

// The combination of the columns that is nearest the target.
std::vector<double> nearest_in_span(std::vector<double> target, const Columns& columns) {
    constexpr double ridge = 1e-9; // of a column's length, as Fourier extensions are nearly dependent
    const std::size_t rows = target.size();
    Matrix system(rows + columns.size(), columns.size());
    for (std::size_t j = 0; j < columns.size(); ++j) {
        std::ranges::copy(columns[j], system.column(j).begin());
        const double length = std::sqrt(dot(columns[j], columns[j]));
        system(rows + j, j) = length > 0 ? ridge * length : 1;
    }
    target.resize(system.rows());
    return LeastSquares(std::move(system)).solve(target);
}

// As a root mean square.
double distance_from_span(std::vector<double> target, const Columns& columns) {
    const std::size_t rows = target.size();
    const std::vector<double> factors = nearest_in_span(target, columns);
    for (std::size_t j = 0; j < columns.size(); ++j) {
        add_scaled(target, -factors[j], columns[j]);
    }
    return std::sqrt(dot(target, target) / static_cast<double>(rows));
}

// Whether a number in the function's place would move by factors.
bool is_factor(Problem problem, int function) {
    const int stand_in = static_cast<int>(problem.parameters.size());
    problem.parameters.push_back({.value = 1, .unknown = true});
    std::vector<Expr> constants;
    for (int index = 0; index < std::ssize(problem.fields); ++index) {
        if (problem.fields[index].unknown) {
            constants.push_back(index == function ? parameter(stand_in) : 1);
        }
    }
    return moves_by_factors(with_functions(std::move(problem), constants), stand_in);
}

// As a heat capacity does.
bool multiplies_rate(const Problem& problem, int function) {
    return problem.time && std::ranges::any_of(problem.equations, [&](const Constraint& equation) {
               const Expr factor = partial(equation.residual, field({function}));
               return std::ranges::any_of(find_all({&factor, 1}, Op::Field), [&](const Expr& leaf) {
                   return std::ranges::count(leaf->derivative, *problem.time) > 0;
               });
           });
}

// The argument, mapped into (-1, 1): linearly over the range, and levelling off beyond it, where a solver's trial
// values may stray and polynomials would grow without bound.
Expr unit_argument(const Interval& range) {
    constexpr double room = 1.15;
    constexpr double sharpness = 32;
    const Expr linear = (coordinate(0) - range.middle()) / (room * range.length() / 2);
    return linear * call(Op::Power, {1 + call(Op::Power, {linear, sharpness}), -1 / sharpness});
}

// Of the stated problem's coordinates and fields.
Expr as_stated(const Expansion::Series& series) {
    return !series.argument ? series.formula : substitute(series.formula, [&](const Expr& part) {
        return part->op == Op::Coordinate ? std::optional(field({*series.argument})) : std::nullopt;
    });
}

} // namespace

Expr in_piece(const Expr& function, const Piece& piece) {
    return substitute(function, [&](const Expr& part) {
        return part->op == Op::Field ? std::optional(piece.fields[part->index]) : std::nullopt;
    });
}

bool has_wide_function(const Problem& problem) {
    return std::ranges::any_of(problem.fields, [](const Field& each) { return each.unknown && each.of.size() > 1; });
}

Expansion::Expansion(const ProblemAnalysis& analysis, bool keeps_signs, std::span<const LawBasis> bases)
    : m_stated_parameters(analysis.problem.parameters.size()), m_problem(analysis.problem),
      m_numbers(unknown_numbers(m_problem)) {
    const Problem& stated = analysis.problem;
    std::vector<Expr> formulas;
    for (int index = 0; index < std::ssize(stated.fields); ++index) {
        if (stated.fields[index].argument) {
            add_law(analysis, index, bases[m_series.size()]);
        } else if (stated.fields[index].unknown) {
            add_series(analysis, index, keeps_signs && is_factor(stated, index));
        } else {
            continue;
        }
        formulas.push_back(as_stated(m_series.back()));
    }
    m_unknowns = m_numbers;
    std::ranges::transform(m_waves, std::back_inserter(m_unknowns), &Wave::coefficient);
    m_problem = with_functions(std::move(m_problem), formulas);
    for (std::size_t index = 0; Constraint & condition : std::exchange(m_problem.conditions, {})) {
        const bool is_apart = is_on_functions(stated, stated.conditions[index++]);
        (is_apart ? m_conditions : m_problem.conditions).push_back(std::move(condition));
    }
}

void Expansion::add_series(const ProblemAnalysis& analysis, int index, bool keeps_sign) {
    const Field& function = analysis.problem.fields[index];
    const double reach = reach_for(m_problem, function);
    std::vector<std::pair<Expr, double>> terms;
    for (const std::vector<double>& frequency : harmonics(analysis, function.of, reach)) {
        Expr angle;
        for (std::size_t axis = 0; axis < frequency.size(); ++axis) {
            angle = angle + frequency[axis] * unit_coordinate(analysis, analysis.domain.box(), function.of[axis]);
        }
        for (const Op op : {Op::Sin, Op::Cos}) {
            terms.emplace_back(call(op, {angle}), std::sqrt(dot(frequency, frequency)));
        }
    }
    add_terms({.probes = probes_for(analysis, index)}, function.guess.value_or(0), keeps_sign, terms);
    m_reach = std::max(m_reach, reach);
}

void Expansion::add_law(const ProblemAnalysis& analysis, int index, const LawBasis& basis) {
    constexpr int law_probes = 128;
    constexpr std::size_t law_places = 2048;
    constexpr double frequency_by_degree = 2; // so that smoothing sets in from the quadratic on
    const Problem& stated = analysis.problem;
    const Field& law = stated.fields[index];
    Series series{.probes = {Columns(1)},
                  .argument = law.argument,
                  .places = probes_for(analysis, index, law_places),
                  .is_read_inside = std::ranges::any_of(
                      stated.equations, [index](const Constraint& each) { return reads_field(each, index); })};
    for (int probe = 0; probe < law_probes; ++probe) {
        series.probes.coordinates[0].push_back(
            std::lerp(basis.range.low, basis.range.high, (probe + 0.5) / law_probes));
    }
    const Expr unit = unit_argument(basis.range);
    std::vector<std::pair<Expr, double>> terms;
    Expr lower = 1;
    Expr polynomial = unit;
    for (int degree = 1; degree <= basis.degree; ++degree) {
        terms.emplace_back(polynomial, frequency_by_degree * degree);
        lower = std::exchange(polynomial, 2 * unit * polynomial - lower);
    }
    add_terms(std::move(series), law.guess.value_or(0), is_factor(stated, index) || multiplies_rate(stated, index),
              terms);
}

void Expansion::add_terms(Series series, const Expr& guess, bool keeps_sign,
                          std::span<const std::pair<Expr, double>> terms) {
    const std::vector<double> stated_values = m_problem.parameter_values();
    const std::vector<double> values = evaluate({&guess, 1}, series.probes, stated_values)[0];
    const auto count = static_cast<double>(values.size());
    const double size = std::sqrt(dot(values, values) / count);
    const auto [lowest, highest] = std::ranges::minmax(values);
    series.by_factors = keeps_sign && (lowest > 0 || highest < 0);
    series.level = m_numbers.emplace_back(add_number(size));
    std::vector<Expr> products;
    std::vector<Expr> means;
    for (const auto& [term, frequency] : terms) {
        m_waves.push_back({add_number(0), series.level, frequency, series.by_factors});
        const std::vector<double> own = evaluate({&term, 1}, series.probes, stated_values)[0];
        products.push_back(parameter(m_waves.back().coefficient) * term);
        means.push_back(parameter(m_waves.back().coefficient) * (std::reduce(own.begin(), own.end()) / count));
    }
    // A law's guess gives only its sign here, even if it is a formula of parameters.
    const Expr shape = size == 0 ? Expr(1) : series.argument ? Expr(lowest / size) : guess / size;
    const Expr base = parameter(series.level) * shape;
    // Such a series can imitate a constant, which would leave the level adrift.
    const Expr waves = sum(products) - sum(means);
    series.formula = series.by_factors ? base * call(Op::Exp, {waves}) : base + waves;
    m_series.push_back(std::move(series));
}

// A series is linear in its coefficients, or its logarithm is, and their terms have no mean.
std::vector<double> Expansion::values_like(const Expansion& other, std::span<const double> values) const {
    std::vector<double> found(m_problem.parameters.size());
    std::ranges::copy(values.first(m_stated_parameters), found.begin());
    for (std::size_t index = 0; const Series& series : m_series) {
        std::vector<double> target = evaluate({&other.m_series[index++].formula, 1}, series.probes, values).front();
        found[series.level] = 1;
        const double sign = evaluate({&series.formula, 1}, series.probes, found)[0][0];
        std::vector<int> own{series.level};
        for (const Wave& wave : m_waves) {
            if (wave.level == series.level) {
                own.push_back(wave.coefficient);
            }
        }
        std::vector<Expr> slopes;
        std::ranges::transform(own, std::back_inserter(slopes),
                               [&](int each) { return partial(series.formula, parameter(each)); });
        if (series.by_factors) {
            std::ranges::for_each(target, [sign](double& value) { value = sign * std::log(std::abs(value)); });
        }
        const std::vector<double> factors = nearest_in_span(target, evaluate(slopes, series.probes, found));
        for (std::size_t term = 0; term < own.size(); ++term) {
            found[own[term]] = term == 0 && series.by_factors ? std::exp(factors[0]) : factors[term];
        }
    }
    return found;
}

int Expansion::add_number(double guess) {
    m_problem.parameters.push_back({.value = guess, .unknown = true});
    return static_cast<int>(m_problem.parameters.size()) - 1;
}

std::vector<Expr> Expansion::slopes_of(const Expr& formula) const {
    std::vector<Expr> slopes;
    std::ranges::transform(m_unknowns, std::back_inserter(slopes),
                           [&](int index) { return partial(formula, parameter(index)); });
    return slopes;
}

std::vector<Expr> Expansion::functions(std::span<const double> values) const {
    std::vector<Expr> found;
    found.reserve(m_series.size());
    for (const Series& series : m_series) {
        found.push_back(substitute(as_stated(series), [&](const Expr& part) -> std::optional<Expr> {
            const bool added = part->op == Op::Parameter && part->index >= static_cast<int>(m_stated_parameters);
            return added ? std::optional<Expr>(values[part->index]) : std::nullopt;
        }));
    }
    return found;
}

// The distances from two shorter series are extrapolated as a geometric sequence.
std::vector<double> Expansion::truncation_errors(std::span<const double> values) const {
    constexpr double shortening = 0.15; // of the highest frequency, from one series to the next
    std::vector<double> errors;
    for (const Series& series : m_series) {
        const Columns slopes = evaluate(slopes_of(series.formula), series.probes, values);
        double highest = 0;
        for (const Wave& wave : m_waves) {
            highest = std::max(highest, wave.level == series.level ? wave.frequency : 0);
        }
        const auto distance_from = [&](double frequency) {
            std::vector<double> tail(series.probes.size());
            Columns kept{slopes[std::ranges::find(m_numbers, series.level) - m_numbers.begin()]};
            for (std::size_t index = m_numbers.size(); const Wave& wave : m_waves) {
                if (wave.level == series.level && wave.frequency > frequency) {
                    add_scaled(tail, values[wave.coefficient], slopes[index]);
                } else if (wave.level == series.level) {
                    kept.push_back(slopes[index]);
                }
                ++index;
            }
            return distance_from_span(std::move(tail), kept);
        };
        const double near = distance_from((1 - shortening) * highest);
        const double far = distance_from((1 - 2 * shortening) * highest);
        errors.push_back(far > near ? near * near / far : near);
    }
    return errors;
}

Model Expansion::restated(Model model) const {
    for (const Expr& found : functions(model.parameters)) {
        for (Piece& piece : model.pieces) {
            piece.fields.push_back(in_piece(found, piece));
        }
    }
    model.parameters.resize(m_stated_parameters);
    return model;
}

} // namespace pinnate::inverse
