#include "methods/ansatz/closed_forms.hpp"

#include "analysis/singular/point_loads.hpp"
#include "analysis/singular/singular_parts.hpp"
#include "expression/calculus.hpp"
#include "methods/ansatz/start_kinks.hpp"

#include <algorithm>
#include <array>

namespace pinnate {
namespace {

struct ClosedForm {
    const char* description;
    // By field, with 0 wherever it does not apply; or none.
    std::vector<Expr> (*formulas)(const ProblemAnalysis& analysis);
};

template <bool with_loads>
std::vector<Expr> singular_parts_if(const ProblemAnalysis& analysis) {
    return point_loads(analysis.problem).empty() == with_loads ? std::vector<Expr>()
                                                               : singular_parts(analysis.problem, analysis.domain);
}

std::vector<Expr> kinks_of_each_field(const ProblemAnalysis& analysis) {
    std::vector<Expr> formulas(analysis.scales.size());
    for (int index = 0; index < std::ssize(formulas); ++index) {
        formulas[index] = start_kinks(analysis, index);
    }
    return formulas;
}

constexpr std::array<ClosedForm, 3> closed_forms{{
    {"the peaks at the loads", singular_parts_if<true>},
    {"the layers at the walls", singular_parts_if<false>},
    {"the layers at the initial values' kinks and steps", kinks_of_each_field},
}};

} // namespace

std::vector<Expr> with_closed_forms(const ProblemAnalysis& analysis, std::vector<Expr> fields) {
    for (const ClosedForm& form : closed_forms) {
        const std::vector<Expr> formulas = form.formulas(analysis);
        for (std::size_t index = 0; index < formulas.size(); ++index) {
            fields[index] = fields[index] + formulas[index];
        }
    }
    return fields;
}

std::string describe_closed_forms(const ProblemAnalysis& analysis, const Model& model) {
    const std::vector<Expr> parts = model.pieces.empty() ? std::vector<Expr>() : parts_of(model.pieces.front().fields);
    const auto is_part_of_model = [&](const Expr& formula) {
        // Adding a negation makes a difference.
        const Expr& added = formula->op == Op::Negate ? formula->operands[0] : formula;
        return !is_constant(added, 0) && std::ranges::count(parts, added) > 0;
    };
    std::string text;
    for (const ClosedForm& form : closed_forms) {
        if (std::ranges::any_of(form.formulas(analysis), is_part_of_model)) {
            text += (text.empty() ? "" : ", and ") + std::string(form.description);
        }
    }
    return text;
}

} // namespace pinnate
