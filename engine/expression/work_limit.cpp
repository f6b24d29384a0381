#include "expression/work_limit.hpp"

#include "expression/expr.hpp"

#include <utility>

namespace pinnate {
namespace {

constexpr std::size_t most_steps = 10'000'000; // a new node takes 16

thread_local WorkLimit* current = nullptr;

} // namespace

WorkLimit::WorkLimit() : m_outer(std::exchange(current, this)) {}

WorkLimit::~WorkLimit() {
    current = m_outer;
}

void WorkLimit::spend(std::size_t steps, int depth) {
    if (current == nullptr) {
        return;
    }
    current->m_steps += steps;
    if (current->m_steps > most_steps || depth > deepest_formula) {
        throw InputError("With definitions and derivatives written out, the formulas are too large: the limit is about "
                         "500,000 operations, 2,000 deep.");
    }
}

} // namespace pinnate
