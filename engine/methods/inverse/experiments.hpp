#pragma once

#include "analysis/fitting.hpp"
#include "train/loss/loss.hpp"

namespace pinnate::inverse {

// True at the parameter values of one experiment.
Expr experiment_test(const Problem& problem, int experiment);

// One model with the pieces of each experiment's in turn, and these values of the parameters.
Model join_experiments(const Problem& problem, std::span<const Model> solutions, std::vector<double> values);

// A problem's experiments, with their fields and residuals scaled for given values of the unknowns.
class Experiments {
public:
    // The problem must outlive this.
    Experiments(const Problem& problem, std::vector<double> values);

    [[nodiscard]] const ProblemAnalysis& first() const { return m_analyses.front(); }
    // Joins a model of each experiment.
    [[nodiscard]] Model model(const std::function<Model(const ProblemAnalysis&)>& model_for) const;

    // The mean over the experiments, times `weight`.
    [[nodiscard]] Loss physics(double weight) const;
    // What can be asked of the fields before anything is known of the unknowns: the conditions that hold none, and
    // a little smoothness. The initial state of an observed field in space is left out, since it may clash with the
    // boundary and make the field ring.
    [[nodiscard]] Loss presumptions() const;
    // What says most about the unknowns while the fields have been fitted to the data alone: the conditions, and the
    // equations that differentiate an observed field, at the observations' points.
    [[nodiscard]] Loss clues() const;
    // The distance from another model's fields.
    [[nodiscard]] Loss distance_from(const Model& other) const;
    // A term for each experiment: a field at the points in turn, less its centre and over its spread.
    [[nodiscard]] Loss values_at(int index, const Points& points) const;
    // The sum of the squared misses, each times its column's factor. Of more than `most` observations, each draw takes
    // a sample.
    [[nodiscard]] Loss data(std::span<const double> factors, std::size_t most) const;

private:
    const Problem& m_problem;
    std::vector<double> m_values;
    std::vector<ProblemAnalysis> m_analyses;
};

// The mean of the problems' equations and conditions, times `weight`. They may differ in their parameters' values.
Loss mean_physics(std::span<const ProblemAnalysis> analyses, double weight);

// A model's misses, by series.
Columns misses_of(const Problem& problem, Model model);

// A term at given points, of a residual that is already scaled.
TermRecipe listed_term(const ProblemAnalysis& analysis, const std::string& name, const Expr& residual, Points points,
                       Columns data, std::size_t most);

// One draw of a loss in cells, as a loss with none, to which terms at given points can be added.
Loss drawn_once(const ProblemAnalysis& analysis, Loss loss, std::size_t points, Random& random);

// Whether some column observes the field of this leaf.
bool is_observed(const Problem& problem, const Expr& leaf);
bool observes_every_field(const Problem& problem);

Loss operator+(Loss a, const Loss& b);

} // namespace pinnate::inverse
