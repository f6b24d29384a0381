#pragma once

#include "adapt/meta/attention_network.hpp"
#include "train/trainer.hpp"

namespace pinnate {

// Gives each formula of the stage's loss an attention network, which climbs the loss while the model descends it.
// `rate` is for one step of Adam or Broyden. The stage keeps its first points, unless it has a sampler: then each new
// point starts with the weight of the nearest old one.
void attend_to_errors(Stage& stage, double rate, Ascent ascent);

} // namespace pinnate
