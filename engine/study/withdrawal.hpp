#pragma once

#include <pinnate/solve.hpp>

// For a run whose reference rests on an assumption that turns out to be unsafe.
namespace pinnate {

inline void withdraw_quantity_errors(Run& run) {
    for (QuantityResult& quantity : run.assessment.quantities) {
        quantity.error.reset();
        quantity.verified = false;
    }
}

// Takes back the verdict too, for that reason.
inline void leave_unchecked(Run& run, const std::string& reason) {
    run.assessment = {.reason = reason, .quantities = std::move(run.assessment.quantities)};
    withdraw_quantity_errors(run);
}

} // namespace pinnate
