#include "problem/problem.hpp"

#include "expression/print.hpp"
#include "problem/vocabulary.hpp"

#include <pinnate/problem.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace pinnate {
namespace {

std::string table_name(const Problem& problem, const Expr& expr) {
    if (problem.vocabulary) {
        for (const auto& [spelling, symbol] : problem.vocabulary->symbols) {
            if (symbol.table && *symbol.table == *expr->table) {
                return symbol.name + std::string(expr->derivative.size(), '\'');
            }
        }
    }
    return expr->table->function() != nullptr ? "distance_to_region" : "table";
}

std::string name_of(const Problem& problem, const Expr& expr) {
    switch (expr->op) {
    case Op::Coordinate:
        return problem.coordinates[expr->index].name;
    case Op::Parameter:
        return problem.parameters[expr->index].name;
    case Op::Field: {
        std::string name = problem.fields[expr->index].name + (expr->derivative.empty() ? "" : "_");
        for (const int by : expr->derivative) {
            name += problem.coordinates[by].name;
        }
        return name;
    }
    case Op::Normal:
        return fmt::format("normal({})", problem.coordinates[expr->index].name);
    case Op::Integral:
        return fmt::format("integral({})", print(problem, problem.integrals[expr->index].integrand));
    case Op::Lookup:
        return table_name(problem, expr);
    default:
        return fmt::format("input{}", expr->index);
    }
}

} // namespace

std::vector<double> Problem::parameter_values() const {
    std::vector<double> values;
    values.reserve(parameters.size());
    for (const Parameter& entry : parameters) {
        values.push_back(entry.value);
    }
    return values;
}

std::vector<int> Problem::space() const {
    std::vector<int> indices;
    for (int index = 0; index < std::ssize(coordinates); ++index) {
        if (index != time) {
            indices.push_back(index);
        }
    }
    return indices;
}

std::vector<Expr> residuals_of(const Problem& problem) {
    std::vector<Expr> residuals;
    std::ranges::transform(problem.equations, std::back_inserter(residuals), &Constraint::residual);
    std::ranges::transform(problem.conditions, std::back_inserter(residuals), &Constraint::residual);
    return residuals;
}

std::string print(const Problem& problem, const Expr& expr) {
    return print(expr, [&](const Expr& leaf) { return name_of(problem, leaf); });
}

} // namespace pinnate
