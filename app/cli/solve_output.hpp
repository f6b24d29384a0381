#pragma once

#include "json_output.hpp"

namespace pinnate::cli {

// The keys of solve --json.
Report report_run(const Problem& problem, const Run& run);

} // namespace pinnate::cli
