#pragma once

// A problem: the text that states it, its parsed form, and how to read one.

#include <pinnate/data.hpp>
#include <pinnate/error.hpp>
#include <pinnate/formula.hpp>

#include <array>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pinnate {

struct Energy;
struct Shape;
struct TrainingOverrides;
struct Vocabulary;

// All that a problem was read from, so that a project is whole by itself.
struct ProblemSource {
    std::string name; // for messages
    std::string text;
    std::map<std::string, std::string> files; // the text of tables and observations, by the names in `text`
    std::map<std::string, double> settings;   // parameter values that override the text's

    bool operator==(const ProblemSource&) const = default;
};

// Whether two sources state the same problem, under whatever names.
inline bool same_problem(const ProblemSource& a, const ProblemSource& b) {
    return a.text == b.text && a.files == b.files && a.settings == b.settings;
}

// An independent variable, with its range.
struct Coordinate {
    std::string name;
    Expr low; // of parameters
    Expr high;
    bool periodic = false;
};

enum class CoordinateSystem { Cartesian, Cylindrical, Spherical };

// A complex field is two of these, its real and imaginary parts.
struct Field {
    std::string name;
    std::optional<Expr> exact; // for checking alone
    std::optional<Expr> guess;
    bool unknown = false; // a function to find from data, which has no equation of its own
    std::vector<int> of;  // the coordinates that it depends on
    // For an unknown law such as k(T), the field that it is a function of. Through that, it depends on the coordinates.
    std::optional<int> argument;
    // A test of coordinates, if it lives on a part of the domain. Outside that, its values mean nothing.
    std::optional<Expr> region;
};

struct Parameter {
    std::string name;
    double value = 0;              // for an unknown, the guess
    std::optional<Interval> range; // the family's extent; for an unknown, a hard bound
    bool logarithmic = false;
    bool unknown = false;
    // The random function of which this is a coefficient, if it is one. Those are standard normal, with a range of
    // three deviations either way.
    std::string function;
    // One that the reader adds, for a problem that is a limit of those that can be solved: the number that stands for
    // infinity, and the weight of a field outside its region.
    enum class Limit { None, Infinite, Vanishing };
    Limit limit = Limit::None;
};

// A part of the domain. With nothing set, all of it.
struct Place {
    enum class Surface { None, Boundary, Box, Shape };
    struct Fixed {
        int coordinate = 0;
        Expr value; // of parameters

        bool operator==(const Fixed&) const = default;
    };

    Surface surface = Surface::None;
    std::string shape; // for Surface::Shape
    std::vector<Fixed> fixed;
    std::optional<Expr> where;
    // Parts of the boundary in space that are left out of a surface, for `elsewhere`. They leave out none themselves.
    std::vector<Place> excluded;

    bool operator==(const Place&) const = default;
};

// residual = 0 at a place; an equation's place is the whole domain.
struct Constraint {
    Expr written;  // left side minus right, with Diff and Delta in place
    Expr residual; // expand(written)
    Place place;
    std::string text;
    Location location;
};

// The integral of a formula over `place`, in the coordinate system's measure. A mean is a ratio of two.
struct Integral {
    Expr integrand; // expanded
    Place place;
    std::vector<int> kept; // the coordinates that it does not run over, and so varies with
};

// A number reported with every run.
struct Quantity {
    enum class Kind { Value, Maximum, Minimum };

    std::string name;
    Kind kind = Kind::Value;
    Expr expr; // expanded; may hold integrals
    Place place;
    Location location;
    std::optional<double> tolerance; // its own, in place of the run's
};

// One observed column of one experiment, without its gaps.
struct Observations {
    std::string name;
    Expr expr; // expanded
    int experiment = 0;
    Points points;
    std::vector<double> values;
    std::optional<double> deviation; // the noise, where the file states it
};

// The optimisers that a [training] table or a study may ask for.
inline constexpr std::array optimiser_names{"adam", "lbfgs", "broyden", "levenberg-marquardt"};

// A [training] table with nothing set.
std::shared_ptr<const TrainingOverrides> automatic_training();

// The one parsed form that the trainer, the classical solvers and the window all read.
struct Problem {
    std::shared_ptr<const ProblemSource> source;
    std::string title;
    std::vector<Coordinate> coordinates;
    std::optional<int> time; // which coordinate
    CoordinateSystem system = CoordinateSystem::Cartesian;
    std::shared_ptr<const Shape> shape; // null for the box
    std::vector<Field> fields;          // unknown functions last
    std::vector<Parameter> parameters;  // unknown numbers last
    std::vector<Constraint> equations;
    std::vector<Constraint> conditions;
    std::shared_ptr<const Energy> energy; // set if the equations were derived from one
    std::vector<Integral> integrals;
    std::vector<Quantity> quantities;
    std::vector<Observations> observations;
    // Per experiment, the parameters that it fixes, by index. With data, there is at least one.
    std::vector<std::map<int, double>> experiments;
    bool data_replace_conditions = false; // so that no forward solve is possible
    // The [training] table; never null. Its type is internal, so that a new option rebuilds only what reads it.
    std::shared_ptr<const TrainingOverrides> training = automatic_training();
    std::vector<std::string> notes;               // what the user should know, and what will be done about it
    std::shared_ptr<const Vocabulary> vocabulary; // the file's names, for reading more formulas

    [[nodiscard]] std::vector<double> parameter_values() const;
    // Every coordinate but time.
    [[nodiscard]] std::vector<int> space() const;
};

// Parses and examines a problem; throws InputError for one that is malformed, ambiguous or certainly unsolvable.
// Files that `source` lacks are read from `folder`, if one is given. The result's source keeps the columns in use.
Problem read_problem(ProblemSource source, const std::optional<std::filesystem::path>& folder = {});

// For the source of a finished run, which must open even if it or its data would now be refused. Such doubts become
// notes.
Problem read_stored_problem(ProblemSource source);

// Quicker, for a source that read_problem has accepted before. The result has no notes.
Problem reread_problem(ProblemSource source);

// As read_problem, with the files that it names taken from beside it. `settings` override parameters' values.
Problem read_problem_file(const std::filesystem::path& path, const std::map<std::string, double>& settings = {});

// The same problem with other parameter values. Parameters written in terms of these follow. Throws InputError if they
// spoil the geometry or outrun a table; but a family may include members that are ill-posed, such as one that zero
// solves.
Problem with_parameters(const Problem& problem, const std::map<std::string, double>& settings);

// An expanded formula in the problem's names and definitions, such as "-k*u_x".
Expr parse_formula(const Problem& problem, std::string_view text);

// The value of text such as "1.5e-3". Nothing for a formula, or for a decimal comma.
std::optional<double> plain_number(std::string_view text);
// The value of a number, or of a formula of the problem's parameters, such as "0.01/pi". `settings` change those
// first. Throws InputError if the text holds any other name, or if its value is not finite.
double number_in(const Problem& problem, std::string_view text, const std::map<std::string, double>& settings = {});

// The indices of the known parameters that have a range. They span the problem's family.
std::vector<int> varied_parameters(const Problem& problem);
// Those among the values of all parameters, as in "nu = 0.01, k = 2".
std::string describe_parameters(const Problem& family, std::span<const double> parameters);

struct GalleryEntry {
    std::string name; // the file's, without its ending
    std::string title;
    std::filesystem::path path;
};

// The built-in problems, by name.
std::vector<GalleryEntry> gallery();

// A file, or else the built-in problem of that name. Throws InputError if there is neither.
std::filesystem::path find_problem(const std::string& name_or_file);

} // namespace pinnate
