#pragma once

#include "library/family.hpp"
#include "methods/local/local_training.hpp"

#include <pinnate/library.hpp>

namespace pinnate {

// Whether the members have a weak form on a mesh, and no unknown.
bool allows_reduced_basis(const ProblemAnalysis& analysis);

// In each case stored solutions can hardly be blended. The first is for a family that allows a reduced basis: whether
// it is a part, or its shape moves.
bool has_own_shape(const ProblemAnalysis& analysis);
bool has_many_parameters(const Problem& family);

struct ReducedBuild {
    std::vector<std::shared_ptr<const ReducedBasis>> bases; // none if it failed
    std::vector<Trial> trials;
};

struct ReducedRequest {
    HiddenLayerSource hidden_layer;
    Communicator* communicator = nullptr; // whose processes all build it together
    int trials = 0;                       // none are kept with 0, and otherwise a dozen at least
    std::optional<int> most_anchors;
    Columns wanted; // the parameters of members that must be anchors
};

// Within the session's time. Throws InputError, with the place, if the shape changes in kind within the ranges.
ReducedBuild build_reduced_bases(Session& session, const Family& family, const ReducedRequest& request);

} // namespace pinnate
