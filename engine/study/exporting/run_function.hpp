#pragma once

#include "export/caption.hpp"
#include "export/field_files.hpp"
#include "geometry/domain.hpp"

#include <pinnate/solve.hpp>

namespace pinnate {

// A run's model as a function of its inputs: the coordinates and then, for a family, the parameters that have a range.
class RunFunction {
public:
    // `problem` is the run's solved_problem. Throws InputError for a family that the run does not cover.
    RunFunction(const Run& run, Problem problem, bool family);

    [[nodiscard]] const Problem& problem() const { return m_problem; }
    // For export: it gives NaN outside the domain, and its fields in their units.
    [[nodiscard]] Model confined_model() const;
    // The problem's, and for a family that only one member was checked.
    [[nodiscard]] std::vector<std::string> notes() const;
    [[nodiscard]] const Caption& caption() const { return m_caption; }
    // The parameter that an input is, or null for a coordinate.
    [[nodiscard]] const Parameter* parameter_of(std::size_t input) const;

    // That of the member which the inputs name. Valid until the next call.
    const Domain& domain_at(std::span<const double> inputs);
    bool contains(std::span<const double> inputs);

    // The inputs, the fields, then the formulas in `also`, each converted to its unit.
    [[nodiscard]] FieldTable table(Points inputs, std::span<const std::string> also) const;

private:
    Problem m_problem;
    std::vector<int> m_parameters;
    Model m_model;
    Caption m_caption;
    std::map<std::map<std::string, double>, Domain> m_domains; // by the values that can change the geometry
};

} // namespace pinnate
