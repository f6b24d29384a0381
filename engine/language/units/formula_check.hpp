#pragma once

#include "problem/units/dimensions.hpp"
#include "problem/vocabulary.hpp"

#include <span>

namespace pinnate {

// A formula, or a number that a file gives without quotation marks, to blame for a mismatch.
struct Measured {
    Measure measure;
    const Syntax* syntax = nullptr;
    const Entry* entry = nullptr;

    [[nodiscard]] Location location() const;
};

// Where a part of a formula stands, with its length and an excerpt that underlines it.
Location extent_of(const Syntax& syntax);

// "is in m", or "has no unit".
std::string in_words(const Dimension& dimension);

// Finds the dimensions of formulas as they are written, and throws InputError where they do not agree. It passes over
// all other mistakes, which are the FormulaReader's to report.
class FormulaCheck {
public:
    // A file is gone through once for each, so that the blame falls on the formula that is odd.
    enum class Pass {
        Evidence,    // learns from a name that stands alone beside a known dimension, and refuses nothing
        Dimensions,  // infers the rest
        Temperatures // also refuses temperatures that could be absolute or differences
    };

    FormulaCheck(const Problem& problem, const Vocabulary& vocabulary, Dimensions& dimensions, Pass pass)
        : m_problem(problem), m_vocabulary(vocabulary), m_dimensions(dimensions), m_pass(pass) {}

    Measure measure(const Syntax& syntax);
    Measured measured(const Syntax& syntax) { return {measure(syntax), &syntax}; }
    Measured measured(const Entry& entry);
    // Of a declared name, or of a derivative such as T_x.
    Measure named(const std::string& name);
    // An equation, a condition, a quantity or a term of an energy, with its place. Gives the measure of its first
    // formula; for a density, that of its integral.
    Measure statement(const Passage& passage, bool is_density = false);
    void shape(const Syntax& syntax);

    // For two things that are compared, or stand for one another. `role` names the first, as in "the left side".
    Measure agree(const Measured& first, const Measured& second, std::string_view role);
    // Their dimensions alone.
    void match(const Measured& first, const Measured& second, std::string_view role);
    void require_plain(const Measured& number);
    // A value by itself is an absolute temperature or holds only differences.
    void require_settled(const Measured& value) const;

    [[nodiscard]] std::optional<Dimension> dimension_of(const Measure& measure) const;
    // The one in which it is written, or else SI.
    [[nodiscard]] Unit own_unit(const Measure& measure) const;
    // `unit` as it applies to a formula: without its offset for a difference. `subject` names the formula.
    Unit applied(const Unit& unit, const Measure& measure, std::string_view subject, const Location& location);
    // The name under which one such as u1, psi_re or u_step2 is declared.
    [[nodiscard]] std::string whole_of(const std::string& spelling) const;

    std::vector<std::string> notes;
    std::set<int> exponents; // the parameters on whose values dimensions depend

private:
    // Where the integrals of a statement run.
    struct Extent {
        std::set<int> fixed;
        bool is_surface = false;
    };

    Measure number(const Syntax& syntax);
    Measure name(const Syntax& syntax);
    Measure symbol(const Symbol& symbol);
    Measure declared_value(const Symbol& symbol);
    Measure inferred(const std::string& spelling);
    Measure table(const Symbol& symbol, std::span<const Syntax> arguments);
    Measure sum(const Syntax& chain);
    Measure product(std::span<const Measured> factors, const std::vector<bool>& divides);
    Measure power(const Measured& base, const Measured& exponent);
    Measure logic(const Syntax& chain);
    Measure alike(std::span<const Syntax> operands, std::string_view role);
    void learn(const Measure& name, const Measure& other);
    void find_exponents(const Syntax& syntax, int depth = 0);
    void require_difference(const Measured& value) const;
    [[nodiscard]] bool is_temperature(const Measure& measure) const;

    // In call_dimensions.cpp.
    Measure call(const Syntax& call);
    Measure function(const Syntax& call);
    Measure derivative(const Syntax& call);
    Measure integral(const Syntax& call);
    Measure delta(const Syntax& call);
    Measure series(const Syntax& call);
    Powers of_coordinate(int index);
    Powers of_length(const Syntax& use);
    Powers radial_measure();
    Powers space_measure(const Extent& extent);
    [[nodiscard]] std::optional<int> coordinate_in(const Syntax& syntax) const;
    [[nodiscard]] bool is_angle(int index) const;
    [[nodiscard]] bool is_end_in_space(int index, double position) const;

    const Problem& m_problem;
    const Vocabulary& m_vocabulary;
    Dimensions& m_dimensions;
    Pass m_pass;
    Extent m_extent;
    std::set<std::string> m_indices; // of the series being measured
    int m_depth = 0;
};

// It agrees with anything.
Measure not_understood();

// A plain number that is not constant. Equal arguments give equal samples.
Measure varying_number(std::string_view name, double argument = 0);

} // namespace pinnate
