#include "../ranks.hpp"

namespace pinnate::cli {

std::unique_ptr<Ranks> join_ranks(std::span<const std::string> /*words*/, const Problem& /*problem*/) {
    if (is_launched_as_many()) {
        throw InputError("This build has no MPI, so each process would repeat all of the work. Install libopenmpi-dev "
                         "and build again, or start one process.");
    }
    return nullptr;
}

} // namespace pinnate::cli
