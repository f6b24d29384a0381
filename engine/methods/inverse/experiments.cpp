#include "methods/inverse/experiments.hpp"

#include "expression/calculus.hpp"
#include "methods/inverse/numbers.hpp"
#include "train/loss/physics_loss.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pinnate::inverse {
namespace {

ResidualScale no_scale(const ProblemAnalysis& analysis) {
    return {analysis, analysis.domain.box(), input(0), analysis.domain.quadrature(Place{}, 1),
            analysis.problem.parameter_values()};
}

// A term throughout the domain, of residuals that are already scaled.
TermRecipe domain_term(const ProblemAnalysis& analysis, const std::string& name, const std::vector<Expr>& residuals) {
    return {.names = std::vector(residuals.size(), name),
            .residuals = residuals,
            .scales = std::vector(residuals.size(), no_scale(analysis)),
            .parameters = analysis.problem.parameter_values(),
            .box = analysis.domain.box(),
            .dimensions = analysis.domain.box().size(),
            .sample = [domain = analysis.domain](std::size_t count, Random& random, const Box& within) {
                return std::vector{domain.sample(Place{}, count, random, within)};
            }};
}

bool holds_unknown(const Problem& problem, const TermRecipe& term) {
    return std::ranges::any_of(find_all(term.residuals, Op::Parameter),
                               [&](const Expr& leaf) { return problem.parameters[leaf->index].unknown; });
}

// Each experiment's integrals have values of their own, and so need leaves of their own.
void renumber_integrals(Loss& loss, int offset) {
    const auto renumber = [offset](Expr& formula) {
        formula = substitute(formula, [offset](const Expr& part) {
            return part->op == Op::Integral
                       ? std::optional(Expr(Node{.op = Op::Integral, .index = part->index + offset}))
                       : std::nullopt;
        });
    };
    for (TermRecipe& term : loss.terms) {
        std::ranges::for_each(term.residuals, renumber);
    }
    for (auto& [leaf, term] : loss.integrals) {
        renumber(leaf);
        std::ranges::for_each(term.work.formulas, renumber);
    }
}

} // namespace

Expr experiment_test(const Problem& problem, int experiment) {
    Expr test = 1;
    for (const auto& [index, value] : problem.experiments[experiment]) {
        test = call(Op::And, {test, call(Op::Equal, {parameter(index), value})});
    }
    return test;
}

Model join_experiments(const Problem& problem, std::span<const Model> solutions, std::vector<double> values) {
    Model whole;
    whole.parameters = std::move(values);
    for (int experiment = 0; const Model& solution : solutions) {
        const Expr test = experiment_test(problem, experiment++);
        for (const Piece& piece : solution.pieces) {
            whole.pieces.emplace_back(piece).region =
                &piece == &solution.pieces.back() ? test : call(Op::And, {test, piece.region});
        }
    }
    return whole;
}

Experiments::Experiments(const Problem& problem, std::vector<double> values)
    : m_problem(problem), m_values(std::move(values)) {
    for (int experiment = 0; experiment < std::ssize(problem.experiments); ++experiment) {
        Problem own = problem;
        std::erase_if(own.observations, [&](const Observations& series) { return series.experiment != experiment; });
        const std::vector<double> fixed = experiment_values(problem, experiment, m_values);
        for (std::size_t index = 0; index < fixed.size(); ++index) {
            own.parameters[index].value = fixed[index];
        }
        m_analyses.emplace_back(std::move(own));
    }
}

Model Experiments::model(const std::function<Model(const ProblemAnalysis&)>& model_for) const {
    Model joined;
    joined.parameters = m_values;
    for (int experiment = 0; experiment < std::ssize(m_analyses); ++experiment) {
        for (Piece& piece : model_for(m_analyses[experiment]).pieces) {
            piece.region = call(Op::And, {experiment_test(m_problem, experiment), piece.region});
            joined.pieces.push_back(std::move(piece));
        }
    }
    return joined;
}

Loss Experiments::physics(double weight) const {
    return mean_physics(m_analyses, weight);
}

Loss Experiments::presumptions() const {
    const auto is_initial_state = [this](const TermRecipe& term) {
        if (!m_problem.time || term.dimensions == 0) {
            return false;
        }
        Random random(1);
        const Points probes = term.sample(256, random, term.box).front();
        const auto [earliest, latest] = std::ranges::minmax(probes.coordinates[*m_problem.time]);
        return earliest == latest && std::ranges::all_of(find_all(term.residuals, Op::Field), [this](const Expr& leaf) {
                   return is_observed(m_problem, leaf);
               });
    };
    Loss loss{physics(1).terms};
    std::erase_if(loss.terms, [&](const TermRecipe& term) {
        return term.dimensions == term.box.size() || !find_all(term.residuals, Op::Integral).empty() ||
               holds_unknown(m_problem, term) || is_initial_state(term);
    });
    for (const ProblemAnalysis& analysis : m_analyses) {
        std::vector<Expr> roughness;
        for (int index = 0; index < std::ssize(analysis.scales); ++index) {
            for (int axis = 0; axis < std::ssize(analysis.domain.box()); ++axis) {
                const double length = analysis.domain.box()[axis].length() / 2;
                const double factor = 1e-3 * length / analysis.scales[index].spread;
                roughness.push_back(factor * field({index, {axis}}));
                roughness.push_back(0.1 * factor * length * field({index, {axis, axis}}));
            }
        }
        loss.terms.push_back(domain_term(analysis, "smoothness", roughness));
    }
    return loss;
}

Loss Experiments::clues() const {
    Points points;
    for (const Observations& series : m_problem.observations) {
        points.append(series.points);
    }
    const auto is_clue = [this](const Expr& residual) {
        return std::ranges::any_of(find_all({&residual, 1}, Op::Field), [this](const Expr& leaf) {
            return !leaf->derivative.empty() && is_observed(m_problem, leaf);
        });
    };
    Loss loss = physics(1);
    // A condition with no unknown in it would add a constant, which hides how the rest changes.
    std::erase_if(loss.terms, [this](const TermRecipe& term) { return !holds_unknown(m_problem, term); });
    for (TermRecipe& term : loss.terms) {
        if (term.dimensions == term.box.size() && !m_analyses.front().interfaces.empty()) {
            // Within one material, its own constant may be a mere factor, and the others are absent.
            std::ranges::replace_if(
                term.residuals, [&](const Expr& residual) { return !tells_of_unknowns(m_problem, term, residual); },
                Expr(0));
        } else if (term.dimensions == term.box.size() && std::ranges::any_of(term.residuals, is_clue)) {
            std::ranges::replace_if(term.residuals, std::not_fn(is_clue), Expr(0));
            term.sample = listed_term(m_analyses.front(), "", 0, points, {}, 256).sample;
        }
    }
    return loss;
}

Loss Experiments::distance_from(const Model& other) const {
    Loss loss;
    for (const ProblemAnalysis& analysis : m_analyses) {
        std::vector<Jet> jets;
        std::vector<Expr> gaps;
        for (int index = 0; index < std::ssize(analysis.scales); ++index) {
            jets.push_back({index});
            gaps.push_back((field({index}) - input(index)) / analysis.scales[index].spread);
        }
        const auto target = std::make_shared<Model>(other);
        target->parameters = analysis.problem.parameter_values();
        TermRecipe& term = loss.terms.emplace_back(domain_term(analysis, "continuity in time", gaps));
        term.data = [target, jets](const Points& points) { return target->jets(jets, points); };
    }
    return loss;
}

Loss Experiments::values_at(int index, const Points& points) const {
    Loss loss;
    for (const ProblemAnalysis& analysis : m_analyses) {
        const FieldScale& scale = analysis.scales[index];
        loss.terms.push_back(
            listed_term(analysis, "", (field({index}) - scale.centre) / scale.spread, points, {}, points.size()));
    }
    return loss;
}

Loss Experiments::data(std::span<const double> factors, std::size_t most) const {
    const std::vector<DataColumn> columns = data_columns(m_problem);
    std::size_t total = 0;
    for (const DataColumn& column : columns) {
        total += column.count;
    }
    Loss loss;
    for (std::size_t column = 0; column < columns.size(); ++column) {
        for (const std::size_t index : columns[column].series) {
            const Observations& series = m_problem.observations[index];
            loss.terms.push_back(listed_term(m_analyses[series.experiment], "observed " + series.name,
                                             factors[column] * (series.expr - input(0)), series.points, {series.values},
                                             series.values.size() * most / total + 1));
        }
    }
    return loss;
}

Loss mean_physics(std::span<const ProblemAnalysis> analyses, double weight) {
    Loss all;
    for (std::size_t index = 0; const ProblemAnalysis& analysis : analyses) {
        Loss own = physics_loss(analysis, {analysis.domain.box()});
        renumber_integrals(own, static_cast<int>(index++ * analysis.problem.integrals.size()));
        for (TermRecipe& term : own.terms) {
            term.weight *= weight / static_cast<double>(analyses.size());
        }
        all = std::move(all) + own;
    }
    return all;
}

Columns misses_of(const Problem& problem, Model model) {
    Columns misses;
    const std::vector<double> values = model.parameters;
    for (const Observations& series : problem.observations) {
        model.parameters = experiment_values(problem, series.experiment, values);
        misses.push_back(misses_of(series, model, model.parameters));
    }
    return misses;
}

TermRecipe listed_term(const ProblemAnalysis& analysis, const std::string& name, const Expr& residual, Points points,
                       Columns data, std::size_t most) {
    TermRecipe term = domain_term(analysis, name, {residual});
    term.weight = static_cast<double>(points.size());
    term.dimensions = 0;
    // Each point carries its row as its weight, by which its data are found again after sampling.
    points.weights.resize(points.size());
    std::iota(points.weights.begin(), points.weights.end(), 0);
    term.sample = [points = std::move(points), most](std::size_t /*count*/, Random& random, const Box& /*within*/) {
        std::vector<std::size_t> rows;
        std::ranges::sample(points.weights, std::back_inserter(rows), static_cast<std::ptrdiff_t>(most), random);
        return std::vector{points.select(rows)};
    };
    term.data = [table = Points{std::move(data)}](const Points& drawn) {
        return table.select(std::vector<std::size_t>(drawn.weights.begin(), drawn.weights.end())).coordinates;
    };
    return term;
}

Loss drawn_once(const ProblemAnalysis& analysis, Loss loss, std::size_t points, Random& random) {
    const Terms drawn = loss.draw(points, random);
    loss.cells.clear();
    for (std::size_t index = 0; index < loss.terms.size(); ++index) {
        TermRecipe& recipe = loss.terms[index];
        const Term& term = drawn.squared[index];
        for (int formula = 0; formula < std::ssize(recipe.residuals); ++formula) {
            recipe.residuals[formula] = recipe.residuals[formula] * input(formula);
            recipe.scales[formula] = no_scale(analysis);
        }
        recipe.weight = static_cast<double>(term.work.size());
        recipe.dimensions = 0;
        recipe.sample = [sites = term.work.sites](std::size_t, Random&, const Box&) { return sites; };
        recipe.data = [factors = term.factors](const Points&) { return factors; };
    }
    return loss;
}

bool is_observed(const Problem& problem, const Expr& leaf) {
    return std::ranges::any_of(problem.observations, [&](const Observations& series) {
        return std::ranges::any_of(find_all({&series.expr, 1}, Op::Field),
                                   [&](const Expr& seen) { return seen->index == leaf->index; });
    });
}

bool observes_every_field(const Problem& problem) {
    for (int index = 0; index < std::ssize(problem.fields); ++index) {
        if (!is_observed(problem, field({index}))) {
            return false;
        }
    }
    return true;
}

Loss operator+(Loss a, const Loss& b) {
    a.terms.insert(a.terms.end(), b.terms.begin(), b.terms.end());
    a.integrals.insert(a.integrals.end(), b.integrals.begin(), b.integrals.end());
    return a;
}

} // namespace pinnate::inverse
