#include "study/exporting/tensor_columns.hpp"

#include "language/tensor_formula.hpp"
#include "problem/tensor_calculus.hpp"
#include "problem/vocabulary.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace pinnate {
namespace {

constexpr std::size_t drawn_directions = 3;

TensorFormula read_exported(const Problem& problem, const std::string& text) {
    try {
        return parse_tensor(problem, text);
    } catch (const InputError& error) {
        throw InputError(fmt::format("In '{}': {}", text, error.reason()));
    }
}

std::string component_name(const Problem& problem, const std::string& text, const std::string& indices) {
    const Vocabulary& vocabulary = *problem.vocabulary;
    const bool is_free = vocabulary.index_of(text, Symbol::Kind::Vector) || vocabulary.find(text + indices) == nullptr;
    return (is_name(text) && is_free ? text : "(" + text + ")") + indices;
}

// The direction along each of the file's axes, counted from 1, or 0 for none. Those that no axis follows, such as a
// hoop direction, fill the places left over.
std::array<std::size_t, drawn_directions> directions_along(const Problem& problem, std::span<const std::size_t> axes) {
    const std::vector<int> space = problem.space();
    std::array<std::size_t, drawn_directions> along{};
    std::vector<std::size_t> spare;
    for (std::size_t k = 0; std::cmp_less(k, TensorCalculus(problem).size()); ++k) {
        const auto axis = k < space.size() ? std::ranges::find(axes, space[k]) : axes.end();
        axis == axes.end() ? spare.push_back(k + 1) : void(along[axis - axes.begin()] = k + 1);
    }
    for (const std::size_t direction : spare) {
        *std::ranges::find(along, 0) = direction;
    }
    return along;
}

} // namespace

std::vector<FormulaColumn> columns_of(const Problem& problem, const std::string& text) {
    const auto [rank, components] = read_exported(problem, text);
    if (rank == 0) {
        return {{text, components[0]}};
    }
    const std::size_t side = TensorCalculus(problem).size();
    std::vector<FormulaColumn> columns;
    for (std::size_t k = 0; k < components.size(); ++k) {
        const std::string row = rank == 2 ? fmt::format("{}{}", k / side + 1, side > 9 ? "_" : "") : "";
        columns.push_back({component_name(problem, text, row + std::to_string(k % side + 1)), components[k]});
    }
    return columns;
}

std::vector<ColumnGroup> column_groups(const Problem& problem, std::span<const std::string> also,
                                       std::span<const std::size_t> axes) {
    const std::size_t count = problem.space().size();
    if (count > drawn_directions) {
        return {};
    }
    const std::array along = directions_along(problem, axes);
    std::vector<ColumnGroup> groups;
    const auto add_vector = [&](const std::string& text, const std::string& part) {
        ColumnGroup& group = groups.emplace_back(text + part);
        for (const std::size_t i : along) {
            group.columns.push_back(i > 0 && i <= count ? component_name(problem, text, std::to_string(i)) + part : "");
        }
    };
    for (const std::string& name : problem.vocabulary->names(Symbol::Kind::Vector)) {
        const bool is_complex = std::cmp_greater(problem.vocabulary->find(name)->count, count);
        for (const char* part : is_complex ? std::vector{"_re", "_im"} : std::vector{""}) {
            add_vector(name, part);
        }
    }
    for (const std::string& text : also) {
        const int rank =
            std::ranges::count(groups, text, &ColumnGroup::name) > 0 ? 0 : read_exported(problem, text).rank;
        if (rank == 1) {
            add_vector(text, "");
        } else if (rank == 2) {
            ColumnGroup& group = groups.emplace_back(text);
            for (const std::size_t i : along) {
                for (const std::size_t j : along) {
                    group.columns.push_back(i > 0 && j > 0 ? component_name(problem, text, fmt::format("{}{}", i, j))
                                                           : "");
                }
            }
        }
    }
    return groups;
}

} // namespace pinnate
