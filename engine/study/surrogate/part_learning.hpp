#pragma once

#include "export/surrogate/surrogate.hpp"
#include "library/reduced/reduced_form.hpp"

#include <stop_token>

namespace pinnate {

// The errors are those of errors_of(), for members that were drawn apart from those that it learned from.
struct LearnedPart {
    SurrogatePart part;
    Columns errors;
    Columns corner_errors;
    std::size_t samples = 0;
    std::size_t unanswered = 0;
    double library_estimate = 0;
    double between_nodes = 0;
    std::vector<double> stops; // of all those members
};

// Throws InputError if the basis answers for too few members.
LearnedPart learn_part(const std::shared_ptr<const ReducedForm>& reduced, double seconds, const std::stop_token& stop);

} // namespace pinnate
