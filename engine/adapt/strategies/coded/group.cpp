#include "adapt/strategies/coded/group.hpp"

#include "adapt/anchors.hpp"
#include "train/descent.hpp"
#include "train/physics_loss.hpp"

namespace pinnate {

std::vector<Strategy> coded_strategies() {
    return {centre_strategy(), interpolate_strategy(), hyper_low_rank_strategy(), auto_decoder_strategy(),
            equation_encoder_strategy()};
}

Model with_weights(Model model, std::span<const double> weights) {
    Freedom(model).write(weights, model);
    return model;
}

std::size_t lowest_in_loss(Session& session, std::span<const Model> models) {
    const Setup& setup = session.setup();
    const Terms terms = physics_loss(setup, {setup.domain.box()}).draw(1024, session.random());
    std::size_t best = 0;
    double lowest = std::numeric_limits<double>::infinity();
    for (std::size_t index = 0; index < models.size(); ++index) {
        Objective objective(models[index], Freedom(models[index], 0), terms);
        if (const double loss = objective.value({}); loss < lowest) {
            best = index;
            lowest = loss;
        }
        session.ledger().multiply_accumulates += objective.take_work();
    }
    return best;
}

Stage near_stage(Session& session, Model model) {
    return descent_stage(session, {session.setup().domain.box()}, std::move(model), Start::Near, {});
}

void restrict_to(Stage& stage, std::shared_ptr<const WeightMap> map, const Problem& problem) {
    // A map's Jacobian is made from that by all the weights.
    constexpr std::size_t most_entries = 30'000'000;
    constexpr std::size_t ample_points = 1024;
    if (!problem.training.points) {
        stage.points = std::min(stage.points, std::max(ample_points, 5 * map->start().size()));
    }
    if (!problem.training.optimiser) {
        stage.phases = {{stage.points * stage.start.weight_count() <= most_entries ? "levenberg-marquardt" : "lbfgs"}};
    }
    stage.map = std::move(map);
}

Outcome finish_from(Session& session, Stage stage) {
    if (stage.goal.until_spent == 0) {
        return {.fit = train(std::move(stage), session), .used_library = true};
    }
    session.choose("optimiser", optimiser_kind(stage.phases.back().optimiser).title);
    return {.fit = stage.map ? train(std::move(stage), session) : fine_tune(session, std::move(stage.start), {}),
            .used_library = true};
}

} // namespace pinnate
