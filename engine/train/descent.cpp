#include "train/descent.hpp"

#include "train/architecture.hpp"
#include "train/knob.hpp"
#include "train/physics_loss.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>

namespace pinnate {
namespace {

std::size_t choose_points(const Problem& problem, const Model& model) {
    const double per_weight = problem.coordinates.size() == 1 ? 1 : knob("PW", 2.5);
    const double rows_per_point = std::sqrt(static_cast<double>(problem.equations.size()));
    const double points =
        std::clamp(per_weight * static_cast<double>(model.weight_count()) / rows_per_point, 256.0, 12000.0);
    return problem.training.points.value_or(static_cast<int>(points));
}

std::vector<Phase> choose_phases(const Problem& problem, std::size_t weights, Start start) {
    std::string main =
        start == Start::Near || problem.coordinates.size() == 1 || knob("LM", 0) ? "levenberg-marquardt" : "broyden";
    main = problem.training.optimiser.value_or(weights <= optimiser_kind(main).most_weights ? main : "lbfgs");
    if (const OptimiserKind& kind = optimiser_kind(main); weights > kind.most_weights) {
        throw InputError(
            fmt::format("The optimiser '{}' takes at most {} weights, and this network has {}. Use 'lbfgs', "
                        "or a smaller network.",
                        main, kind.most_weights, weights));
    }
    if (start == Start::Near || main == "adam" || knob("ADAM", 300) == 0) {
        return {{main}};
    }
    return {{"adam", int(knob("ADAM", 300))}, {main}};
}

std::vector<FreeNumber> free_numbers(const Problem& problem) {
    std::vector<FreeNumber> numbers;
    for (int index = 0; index < std::ssize(problem.parameters); ++index) {
        if (const Parameter& each = problem.parameters[index]; each.unknown) {
            numbers.push_back({index, each.value != 0 ? std::abs(each.value) : 1, each.range});
        }
    }
    return numbers;
}

} // namespace

Model fresh_model(Session& session, const Window& window) {
    const Setup& setup = session.setup();
    Model model = deep_model(setup, window, choose_network_size(setup), session.random());
    Loss loss = guess_loss(setup, window);
    if (loss.terms.empty()) {
        return model;
    }
    const std::size_t points = choose_points(setup.problem, model);
    return train({std::move(model), std::move(loss), points, {{"lbfgs", 1000}}, {.loss = 1e-5}}, session).model;
}

Stage descent_stage(Session& session, const Window& window, Model model, Start start, const Goal& goal) {
    const Problem& problem = session.setup().problem;
    Stage stage{.loss = physics_loss(session.setup(), window),
                .points = choose_points(problem, model),
                .phases = choose_phases(problem, model.weight_count(), start),
                .goal = goal,
                .numbers = free_numbers(problem),
                .patience = int(knob("PAT", 20))};
    stage.start = std::move(model);
    return stage;
}

Fit descend(Session& session, Stage stage, double hopeless) {
    const Problem& problem = session.setup().problem;
    const std::size_t largest = knob("BIG", 4000);
    while (true) {
        session.choose("optimiser", optimiser_kind(stage.phases.back().optimiser).title);
        const double start_iterations = session.ledger().iterations;
        Fit fit = train(stage, session);
        if (knob("TRACE", 0)) {
            fprintf(stderr, " descent P %zu ended %s after %g rms %.2e t %.2f\n", fit.model.weight_count(),
                    describe(fit.ending).c_str(), session.ledger().iterations - start_iterations, std::sqrt(fit.loss),
                    session.seconds());
        }
        if (fit.ending != Ending::Stalled || fit.loss > hopeless || session.spent() >= stage.goal.until_spent) {
            return fit;
        }
        const int width = fit.model.pieces.front().networks.front().widths.front();
        stage.start = widened(fit.model, width + width / 3, session.random());
        stage.phases = {stage.phases.back()};
        if (problem.training.width || stage.start.weight_count() > largest) {
            if (stage.patience == std::numeric_limits<int>::max()) {
                return fit;
            }
            stage.start = fit.model;
            stage.patience = std::numeric_limits<int>::max();
        }
        stage.points = choose_points(problem, stage.start);
    }
}

} // namespace pinnate
