#include <pinnate/error.hpp>
#include <pinnate/execution.hpp>

#include <algorithm>
#include <fmt/core.h>

namespace pinnate {

void require_same(Communicator& communicator, std::string_view what, const std::string& bytes) {
    const std::vector<std::string> hashes = communicator.gather(std::to_string(std::hash<std::string>()(bytes)));
    if (std::ranges::min(hashes) != std::ranges::max(hashes)) {
        throw InputError(fmt::format("The ranks differ in their {}, so their results would not belong together. Give "
                                     "every rank the same command, and the same files and installed libraries.",
                                     what));
    }
}

} // namespace pinnate
