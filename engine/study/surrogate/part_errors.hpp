#pragma once

#include "study/surrogate/member_coding.hpp"

namespace pinnate {

// For each member, the relative errors of the part as its tensors stand: in each field, in each quantity, and last in
// the positions. `modes` are MemberCoding's.
Columns errors_of(const SurrogatePart& part, const Matrix& modes, const ReducedForm& reduced,
                  std::span<const MemberSample> members);

// Their names and tolerances.
std::vector<std::pair<std::string, double>> error_limits(const ReducedForm& reduced);

} // namespace pinnate
