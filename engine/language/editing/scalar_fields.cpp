#include <pinnate/vectors.hpp>

#include <algorithm>

namespace pinnate {

std::vector<std::string> scalar_fields(const ProblemText& text) {
    std::vector<std::string> space = names_in(text, {"domain", "coordinates"});
    for (const KeyPath& entry : coordinate_entries(text)) {
        space.push_back(entry.back());
    }
    std::erase(space, text.has({"domain", "time"}) ? text.value({"domain", "time"}) : "t");
    const std::vector<std::string> vectors = names_in(text, {"vectors"});
    std::vector<std::string> names;
    for (const std::string& field : names_in(text, {"fields"})) {
        const bool is_vector = std::ranges::count(vectors, field) > 0;
        for (std::size_t k = 1; k <= (is_vector ? space.size() : 1); ++k) {
            names.push_back(is_vector ? field + std::to_string(k) : field);
        }
    }
    return names;
}

} // namespace pinnate
