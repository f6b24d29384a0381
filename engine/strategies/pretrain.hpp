#pragma once

#include <pinnate/library.hpp>

namespace pinnate {

// All of a communicator's processes build reduced bases together, and then share out the rest.
enum class Pretraining { Whole, ReducedBases, Rest };

// As pretrain(). The communicator, which may be null, is for the reduced bases.
Library pretrain(Pretraining stage, Communicator* communicator, const Problem& problem, const PretrainOptions& options,
                 const Observer& observer, const std::stop_token& stop);

} // namespace pinnate
