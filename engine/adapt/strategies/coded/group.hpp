#pragma once

#include "adapt/strategy.hpp"

namespace pinnate {

Strategy centre_strategy();
Strategy interpolate_strategy();
Strategy hyper_low_rank_strategy();
Strategy auto_decoder_strategy();
Strategy equation_encoder_strategy();

// The model with other weights, given in the order of Freedom.
Model with_weights(Model model, std::span<const double> weights);

// Which of the models has the lowest loss on the session's problem.
std::size_t lowest_in_loss(Session& session, std::span<const Model> models);

// A stage that trains every weight of a model that is already close.
Stage near_stage(Session& session, Model model);

// Frees the map's numbers alone, with the optimiser and points that suit so few, unless [training] says otherwise.
void restrict_to(Stage& stage, std::shared_ptr<const WeightMap> map, const Problem& problem);

// Trains the stage. One in which every weight is free carries on as fine_tune() does, should it stall.
Outcome finish_from(Session& session, Stage stage);

template <auto start>
Outcome run_from(Session& session, const Transfer* transfer, const StrategyOptions& options) {
    return finish_from(session, start(session, transfer, options));
}

} // namespace pinnate
