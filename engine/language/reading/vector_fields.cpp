#include "language/reading/vector_fields.hpp"

#include "language/reading/tensors.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace pinnate {
namespace {

void split_into_components(Draft& draft, const Entry& entry) {
    Vocabulary& vocabulary = draft.vocabulary;
    std::vector<Field>& fields = draft.problem.fields;
    const Syntax name{.name = entry.text().text, .passage = &entry.passage};
    const auto found = vocabulary.symbols.find(plain_spelling(name.name));
    if (found != vocabulary.symbols.end() && found->second.kind == Symbol::Kind::Vector) {
        return;
    }
    if (found == vocabulary.symbols.end() || found->second.kind != Symbol::Kind::Field ||
        fields[found->second.index].unknown ||
        fields[found->second.index].name != found->second.name + (found->second.count == 2 ? "_re" : "")) {
        entry.fail(fmt::format("'{}' must be listed in 'fields' too.", name.name));
    }
    Symbol& vector = found->second;
    const int width = vector.count; // 2 if it is complex
    const int count = static_cast<int>(draft.formulas.space_for(name).size());
    const int added = (count - 1) * width;
    if (std::ssize(fields) + added > most_fields) {
        entry.fail(fmt::format("A problem is limited to {} real fields, and each component is one.", most_fields));
    }
    if (width == 2) {
        vocabulary.symbols.erase(plain_spelling(vector.name + "_re"));
        vocabulary.symbols.erase(plain_spelling(vector.name + "_im"));
    }
    for (auto& [spelling, symbol] : vocabulary.symbols) {
        const bool is_field = symbol.kind == Symbol::Kind::Field || symbol.kind == Symbol::Kind::Vector;
        symbol.index += is_field && symbol.index > vector.index ? added : 0;
    }
    fields.insert(fields.begin() + vector.index, added, Field(fields[vector.index]));
    vector.kind = Symbol::Kind::Vector;
    vector.count = count * width;
    for (int k = 0; k < count; ++k) {
        const std::string component = vector.name + std::to_string(k + 1);
        const int index = vector.index + k * width;
        if (const Symbol* other = vocabulary.find(component)) {
            throw InputError(fmt::format("'{}' is a component of '{}'. Choose another name.", component, vector.name),
                             other->location);
        }
        vocabulary.declare({Symbol::Kind::Field, component, vector.location, index, width});
        fields[index].name = component;
        for (int part = 0; part < width && width == 2; ++part) {
            fields[index + part].name = component + (part == 0 ? "_re" : "_im");
            vocabulary.declare({Symbol::Kind::Field, fields[index + part].name, vector.location, index + part});
        }
    }
}

// Books write convection as u . grad(u), with the other order of the gradient's indices.
void note_leading_gradient(Draft& draft, const Syntax& syntax) {
    if (syntax.kind == Syntax::Kind::Call && syntax.name == "dot" && syntax.operands.size() == 2) {
        const Syntax& second = syntax.operands[1];
        if (second.kind == Syntax::Kind::Call && second.name == "grad" && second.operands.size() == 1 &&
            syntax.operands[0].kind == Syntax::Kind::Name && second.operands[0].kind == Syntax::Kind::Name &&
            draft.vocabulary.index_of(second.operands[0].name, Symbol::Kind::Vector)) {
            draft.note(fmt::format("grad({1}) has a row per component, so dot({0}, grad({1})) sums over the components "
                                   "of {1}. The derivative along {0}, as in convection, is dot(grad({1}), {0}).",
                                   syntax.operands[0].name, second.operands[0].name));
        }
    }
    for (const Syntax& operand : syntax.operands) {
        note_leading_gradient(draft, operand);
    }
}

} // namespace

void declare_components(Draft& draft) {
    const Entry* vectors = draft.file.find("vectors");
    if (vectors == nullptr) {
        return;
    }
    for (const Entry& entry : vectors->list()) {
        split_into_components(draft, entry);
    }
    for (auto& [spelling, symbol] : draft.vocabulary.symbols) {
        if (symbol.kind == Symbol::Kind::Vector) {
            symbol.typed_value = TypedValue{.rank = 1};
            for (std::size_t k = 1; k <= draft.problem.space().size(); ++k) {
                symbol.typed_value->components.push_back(
                    draft.formulas.meaning_of(symbol.name + std::to_string(k)).components[0]);
            }
        }
    }
    for (const Entry& entry : draft.file.section("define")) {
        if (entry.kind == Entry::Kind::Text) {
            note_leading_gradient(draft, parse_syntax(entry.passage));
        }
    }
}

std::vector<ScalarEquation> scalar_equations(Draft& draft, const Syntax& left, const Syntax& right) {
    TypedValue minuend = draft.formulas.read(left);
    TypedValue subtrahend = draft.formulas.read(right);
    if (!match_kinds(minuend, subtrahend)) {
        right.fail(fmt::format("The left side is {}, but the right side is {}.", rank_in_words(minuend),
                               rank_in_words(subtrahend)));
    }
    if (minuend.rank == 2) {
        left.fail("An equation is between scalars or vectors, but these are tensors. Take div() or dot() of them.");
    }
    note_leading_gradient(draft, left);
    note_leading_gradient(draft, right);
    std::vector<ScalarEquation> equations;
    for (std::size_t k = 0; k < minuend.components.size(); ++k) {
        const Complex difference = minuend.components[k] - subtrahend.components[k];
        if (!difference.is_real() || !is_constant(difference.re, 0)) {
            equations.push_back({minuend.components[k], subtrahend.components[k],
                                 minuend.rank == 0 ? "" : fmt::format(" (component {})", k + 1)});
        }
    }
    equations.resize(std::max<std::size_t>(equations.size(), 1)); // one that says nothing is refused as such
    return equations;
}

std::vector<std::pair<std::string, Complex>> scalar_formulas(Draft& draft, const std::string& name,
                                                             const Entry& entry) {
    const Symbol* vector = draft.vocabulary.find(name);
    if (vector == nullptr || vector->kind != Symbol::Kind::Vector) {
        static_cast<void>(draft.field_named(entry, name));
        return {{name, draft.formulas.scalar(entry)}};
    }
    TypedValue whole = *vector->typed_value;
    TypedValue formula = draft.formulas.read_entry(entry);
    if (!match_kinds(whole, formula)) {
        entry.fail(
            fmt::format("'{}' is a vector, but this is {}. Write it as \"[a, b]\".", name, rank_in_words(formula)));
    }
    std::vector<std::pair<std::string, Complex>> formulas;
    formulas.reserve(formula.components.size());
    for (const Complex& component : formula.components) {
        formulas.emplace_back(vector->name + std::to_string(formulas.size() + 1), component);
    }
    return formulas;
}

} // namespace pinnate
