#include "methods/features/random_features.hpp"

#include "analysis/eigenproblem.hpp"
#include "expression/calculus.hpp"
#include "methods/features/fourier_features.hpp"
#include "methods/features/radial_basis.hpp"
#include "problem/training.hpp"

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

// Up to these many unknowns a solve takes milliseconds. On a line, Gaussians soon do better than more sines.
constexpr std::size_t cheap_unknowns = 700;
constexpr std::size_t cheap_unknowns_on_line = 200;
// Of the budget that is left for features, what Gaussians may have. Sines get another turn if they fail.
constexpr double gaussians_share = 0.7;

// A dense solve of more would take seconds.
std::size_t most_unknowns(const Window& window) {
    return window.box.size() == 1 ? 1500 : 4200;
}

// Fourier features go first while they are cheap, and further if they are well on their way.
void grow_while_promising(FourierFeatureSearch& features, const Window& window) {
    features.grow(window.box.size() == 1 ? cheap_unknowns_on_line : cheap_unknowns);
    if (!features.unresolved()) {
        features.grow(most_unknowns(window));
    }
}

// Tuning the features moves the eigenvalue of a mode that oscillates too fast for them, and not that of a singular one.
bool mode_is_singular(FourierFeatureSearch& features, int eigenvalue) {
    constexpr double steady = 0.02;
    constexpr double least_gain = 6;
    const Fit before = features.best();
    features.grow(0);
    const double ratio = features.best().model.parameters[eigenvalue] / before.model.parameters[eigenvalue];
    return features.best().loss > std::max(10 * hopeless_loss, before.loss / least_gain) &&
           std::abs(ratio - 1) < steady;
}

// Tells many oscillations, which a short window resolves, from a singularity, which looks the same at every scale.
bool shorter_window_helps(Session& session, Window window, const Goal& goal, double loss) {
    constexpr double resolved_loss = hopeless_loss / 1000; // below it, nothing is unresolved
    constexpr double most_windows = 50;                    // a shorter window is not divided on this ground
    constexpr double probe_divisor = 16;
    constexpr double telling_gain = 300; // more than a singularity gains from a window that much shorter
    const ProblemAnalysis& analysis = session.analysis();
    Interval& time = window.box[*analysis.problem.time];
    if (loss < resolved_loss || time.length() < analysis.domain.box()[*analysis.problem.time].length() / most_windows) {
        return false;
    }
    const double length = time.length() / probe_divisor;
    time = runs_backwards(analysis.problem) ? Interval{time.high - length, time.high}
                                            : Interval{time.low, time.low + length};
    const Goal far_better{.loss = loss / telling_gain, .until_spent = goal.until_spent, .in_context = goal.in_context};
    FourierFeatureSearch probe(session, window, far_better);
    probe.grow(cheap_unknowns);
    return probe.best().ending == Ending::Converged;
}

// About the fields' centres.
Expr linear_part(const Expr& residual, const ProblemAnalysis& analysis) {
    const auto at_centres = [&](const Expr& formula) {
        return substitute(formula, [&](const Expr& part) -> std::optional<Expr> {
            if (part->op != Op::Field) {
                return {};
            }
            return part->derivative.empty() ? analysis.scales[part->index].centre : 0;
        });
    };
    Expr linear = at_centres(residual);
    for (const Expr& leaf : find_all({&residual, 1}, Op::Field)) {
        linear = linear + at_centres(partial(residual, leaf)) * (leaf - at_centres(leaf));
    }
    return linear;
}

// The rest of each residual comes in by steps. At once, it would lead to a minimum of the loss that solves nothing.
Fit train_from_linear_part(Stage stage, Session& session) {
    constexpr int steps = 10; // each doubles its share
    for (int step = 0; step < steps; ++step) {
        Stage eased = stage;
        for (TermRecipe& term : eased.loss.terms) {
            for (Expr& each : term.residuals) {
                const Expr linear = linear_part(each, session.analysis());
                each = linear + (step == 0 ? 0 : std::ldexp(1.0, step - steps)) * (each - linear);
            }
        }
        eased.phases = {{"least-squares", 2}};
        eased.goal = {.loss = 0};
        stage.start = train(std::move(eased), session).model;
    }
    return train(std::move(stage), session);
}

} // namespace

Fit fit_features_from_linear_part(Session& session, const Window& window, const Goal& goal) {
    session.choose("optimiser", optimiser_kind("least-squares").title);
    FourierFeatureSearch features(session, window, goal, train_from_linear_part);
    features.grow(cheap_unknowns_on_line);
    return features.best();
}

Fit fit_fourier_features(Session& session, const Window& window, const Goal& goal) {
    session.choose("optimiser", optimiser_kind("least-squares").title);
    FourierFeatureSearch features(session, window, goal);
    grow_while_promising(features, window);
    return features.best();
}

Fit fit_features(Session& session, const Window& window, const Goal& goal) {
    const ProblemAnalysis& analysis = session.analysis();
    session.choose("optimiser", optimiser_kind("least-squares").title);
    const bool seeks_mode = seeks_nearest_mode(analysis.problem);
    const LayerSolver solver = seeks_mode ? nearest_mode_solver(analysis) : train;
    FourierFeatureSearch features(session, window, goal, solver);
    // An ordinary differential equation is better served by shorter windows than by more features.
    if (analysis.has_time_alone() && goal.loss && !seeks_mode) {
        return features.best();
    }
    if (!seeks_mode || !mode_is_singular(features, as_eigenproblem(analysis.problem)->eigenvalue)) {
        grow_while_promising(features, window);
    }
    if (features.finished() || analysis.problem.training->width) {
        return features.best();
    }
    if (analysis.is_causal() && !analysis.problem.training->windows &&
        shorter_window_helps(session, window, goal, features.best().loss)) {
        Fit fit = features.best();
        fit.too_long = true;
        return fit;
    }
    Fit rbfs;
    if (window.box.size() <= 3 && (analysis.is_linear() || seeks_mode)) {
        session.restart_estimate();
        Goal share = goal;
        share.until_spent = std::lerp(session.spent(), goal.until_spent, gaussians_share);
        rbfs = fit_rbfs(session, window, share, solver);
        const Fit smooth = judged_on_cells(session, window, features.best(), rbfs.cells);
        if (rbfs.is_final() || rbfs.loss < std::min(hopeless_loss, smooth.loss)) {
            return better_of(smooth, rbfs);
        }
        session.restart_estimate();
    }
    features.grow(most_unknowns(window));
    return better_of(rbfs, judged_on_cells(session, window, features.best(), rbfs.cells));
}

} // namespace pinnate
