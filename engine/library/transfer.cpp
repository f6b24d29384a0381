#include "library/transfer.hpp"

#include "expression/calculus.hpp"
#include "library/matching/closeness.hpp"
#include "library/reduced/reduced_members.hpp"
#include "problem/units/named_units.hpp"

#include <algorithm>
#include <fmt/core.h>

namespace pinnate {
namespace {

void substitute_throughout(Piece& piece, const std::function<std::optional<Expr>(const Expr&)>& replacement) {
    const auto restate = [&](Expr& formula) { formula = substitute(formula, replacement); };
    restate(piece.region);
    for (Network& network : piece.networks) {
        std::ranges::for_each(network.inputs, restate);
    }
    std::ranges::for_each(piece.fields, restate);
}

} // namespace

Transfer::Transfer(std::shared_ptr<const Library> library, Problem family, ProblemMapping mapping,
                   const Problem& problem)
    : m_library(std::move(library)), m_family(std::move(family)), m_mapping(std::move(mapping)),
      m_parameters(problem.parameter_values()), m_family_parameters(m_mapping.family_values(m_parameters)),
      m_task(m_family.task_at(m_family_parameters)) {}

Transfer::Transfer(std::shared_ptr<const Library> library, const Problem& problem)
    : Transfer(std::move(library), problem, identity_mapping(problem), problem) {}

std::optional<std::string> Transfer::outside() const {
    std::string text;
    const std::vector<Parameter>& parameters = m_family.problem().parameters;
    // With no anchors to tell how far they go, those that follow others count as inside if those are.
    const std::vector<Expr> formulas =
        m_library->reduced.empty() ? std::vector<Expr>() : parameter_formulas(m_family.problem());
    for (std::size_t index = 0; index < parameters.size(); ++index) {
        if (index < formulas.size() && formulas[index] != parameter(static_cast<int>(index))) {
            continue;
        }
        const Parameter& each = parameters[index];
        const double value = m_family_parameters[index];
        // Parameters that follow the ranged ones differ from anchor to anchor.
        Interval trained = each.range.value_or(Interval{each.value, each.value});
        for (const Anchor& anchor : m_library->anchors) {
            trained = {std::min(trained.low, anchor.model.parameters[index]),
                       std::max(trained.high, anchor.model.parameters[index])};
        }
        if (!each.unknown && lies_outside(trained, value)) {
            text += fmt::format("{}{} = {}; trained ", text.empty() ? "" : ". ", each.name,
                                as_typed(value, unit_named(family().problem(), each.name), 4));
            text += trained.length() > 0 ? fmt::format("from {:.4g} to {:.4g}", trained.low, trained.high)
                                         : fmt::format("at {:.4g}", trained.low);
        }
    }
    return text.empty() ? std::nullopt : std::optional(text);
}

Model Transfer::adopt(const Model& stored) const {
    const auto in_own_terms = [this](const Expr& part) -> std::optional<Expr> {
        if (part->op == Op::Coordinate) {
            return m_mapping.coordinates.at(part->index);
        }
        return part->op == Op::Parameter ? std::optional(m_mapping.parameters.at(part->index)) : std::nullopt;
    };
    Model model = stored;
    const std::size_t count = m_mapping.fields.size();
    for (Piece& piece : model.pieces) {
        substitute_throughout(piece, in_own_terms);
        const std::vector<Expr> fields = piece.fields;
        for (std::size_t index = 0; fields.size() % count == 0 && index < fields.size(); ++index) {
            piece.fields[index] = fields[index - index % count + m_mapping.fields[index % count]];
        }
    }
    model.parameters = m_parameters;
    for (std::size_t index = 0; index < m_mapping.parameters.size(); ++index) {
        const Expr& own = m_mapping.parameters[index];
        if (m_family.problem().parameters[index].unknown && own->op == Op::Parameter) {
            model.parameters[own->index] = stored.parameters[index];
        }
    }
    return model;
}

Model in_family_terms(Model model, const ProblemMapping& mapping) {
    const auto counterpart = [&](const Expr& part) -> std::optional<Expr> {
        const auto position_in = [&](const std::vector<Expr>& list) {
            return static_cast<int>(std::ranges::find(list, part) - list.begin());
        };
        if (part->op == Op::Coordinate) {
            return coordinate(position_in(mapping.coordinates));
        }
        if (part->op != Op::Parameter) {
            return {};
        }
        const int index = position_in(mapping.parameters);
        return index < std::ssize(mapping.parameters) ? parameter(index) : model.parameters[part->index];
    };
    for (Piece& piece : model.pieces) {
        substitute_throughout(piece, counterpart);
        const std::vector<Expr> fields = piece.fields;
        for (std::size_t index = 0; index < fields.size(); ++index) {
            piece.fields[mapping.fields[index]] = fields[index];
        }
    }
    model.parameters = mapping.family_values(model.parameters);
    return model;
}

} // namespace pinnate
