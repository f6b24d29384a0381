#pragma once

#include "expression/complex.hpp"
#include "expression/table.hpp"
#include "problem/entry.hpp"
#include "problem/problem.hpp"

#include <set>

namespace pinnate {

struct Dimensions;

// What a formula stands for: a scalar, a vector or a tensor, with components as TensorCalculus lists them.
struct TypedValue {
    std::vector<Complex> components;
    int rank = 0;
};

struct Symbol {
    enum class Kind { Coordinate, Family, Field, Parameter, Definition, Table, Vector };
    enum class Beyond { Unstated, Constant, Linear };

    Kind kind = Kind::Definition;
    std::string name; // as declared
    Location location;
    int index = 0;            // of the coordinate, field or parameter; for several, of the first
    int count = 1;            // a family's coordinates; a complex field has 2 parts; a vector's real fields
    std::vector<Entry> texts; // the formula of a parameter or a definition; a table's arguments
    std::shared_ptr<const Table> table;
    Beyond beyond = Beyond::Unstated;      // how the table goes on past its ends
    std::optional<TypedValue> typed_value; // once it has been read
    bool being_read = false;
};

// An integral whose place is not known until the whole condition or quantity has been read.
struct OpenIntegral {
    Expr integrand; // expanded
    bool over_space = false;
    std::set<int> over; // the coordinates that it names
    bool is_mean = false;
};

// A name such as u_xxt, taken apart.
struct DerivativeName {
    static constexpr int along_normal = -1;

    const Symbol* of = nullptr;
    std::vector<int> by;
    bool ambiguous = false;
};

struct ImportedPart;

// An entry of [shapes], or a region in the file that such an entry names.
struct NamedShape {
    Entry entry;
    std::shared_ptr<const Shape> imported;
    std::vector<std::shared_ptr<const ImportedPart>> parts; // that it comes from
    bool is_used = false;
    bool being_read = false;
    std::optional<Expr> indicator; // once inside() has asked for it
};

// The names of one problem file.
struct Vocabulary {
    std::map<std::string, Symbol, std::less<>> symbols; // by plain spelling
    std::vector<OpenIntegral> integrals;                // what Integral leaves index until they are placed
    std::map<std::string, NamedShape> shapes;
    std::vector<double> parameter_values;
    // Parameters whose values went into the problem's form, such as its bounds, rather than into formulas alone.
    std::set<int> built_in;
    // Others whose change means reading the file again: those that follow or lead another, or say where a table is
    // read.
    std::set<int> linked;
    bool has_units = false;
    std::shared_ptr<Dimensions> dimensions; // with units; it no longer changes once the file is read
    bool has_complex_fields = false;
    bool declares_system = false;
    std::string doubtful_time; // a coordinate that may be time or space

    // Throws InputError for a name that is malformed, reserved or taken.
    Symbol& declare(Symbol symbol);
    [[nodiscard]] const Symbol* find(std::string_view name) const;
    [[nodiscard]] std::optional<int> index_of(std::string_view name, Symbol::Kind kind) const;
    [[nodiscard]] std::vector<std::string> names(std::optional<Symbol::Kind> kind = {}) const;
    // The parameter that a setting is for. Throws InputError if there is none, or if the value is not finite.
    [[nodiscard]] int setting_index(const std::string& name, double value) const;

    // How `name` reads as a derivative of a symbol of the given kind, if it does.
    [[nodiscard]] std::optional<DerivativeName> as_derivative(std::string_view name,
                                                              Symbol::Kind kind = Symbol::Kind::Field) const;
    [[nodiscard]] std::string explain_unknown(const std::string& name) const;
};

} // namespace pinnate
