#include "ranks.hpp"

#include <cstdlib>

namespace pinnate::cli {

bool is_launched_as_many() {
    // Open MPI's own launcher, and Slurm's srun. A batch script has no step, and runs its commands once.
    for (const char* name : {"OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"}) {
        if (const char* count = std::getenv(name)) {
            return std::string_view(count) != "1";
        }
    }
    return false;
}

} // namespace pinnate::cli
