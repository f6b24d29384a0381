#pragma once

// Writing a run's model, fields and records, or a library's whole family, for other programs.

#include <pinnate/data.hpp>
#include <pinnate/problem.hpp>
#include <pinnate/solve.hpp>

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace pinnate {

struct Library;

// The problem that a run solved, with its unknown numbers at the values found.
Problem solved_problem(const Run& run);

// A row for each row of the file of points: the coordinates, the fields, then the formulas in `also`. If the run covers
// a family, and `family` is set or the file has a column for one of its parameters, those follow the coordinates.
// Throws InputError, naming the line, for a point that is incomplete or outside the domain. One that misses the
// boundary by rounding gets the values on it.
FieldTable evaluate_at_points(const Run& run, const Problem& problem, const std::filesystem::path& points_file,
                              std::span<const std::string> also, bool family);

// The same as CSV, whose numbers read back exactly.
std::string evaluate_to_csv(const Run& run, const std::filesystem::path& points_file,
                            const std::vector<std::string>& also = {});

// The values that one coordinate takes on a grid.
struct GridAxis {
    std::string coordinate;        // empty to give `count` to all that vary by default
    std::optional<Interval> range; // by default, all of the coordinate's
    std::size_t count = 0;         // 0 for the default; 1 holds the coordinate at the low end
};

// From "COUNT", "NAME=LOW:HIGH:COUNT" or "NAME=VALUE". Throws InputError for anything else.
GridAxis parse_grid_axis(std::string_view text);

struct ExportOptions {
    // Whether the parameters that have a range follow the coordinates, as further inputs. The run must cover its
    // family.
    bool family = false;

    // The rest is for files of fields.

    // A CSV file of the points at which to take them, in place of a grid.
    std::optional<std::filesystem::path> points;
    // How the grid differs from the default.
    std::vector<GridAxis> grid;
    // Formulas for further columns, such as "-k*u_x".
    std::vector<std::string> also;
};

struct ExportFormat {
    std::string_view ending;
    std::string_view description;
    bool holds_model = false; // or else the fields' values
};

std::span<const ExportFormat> export_formats();

// In the format that the path's ending names. Throws InputError for options that the run or the format cannot take.
// Returns what the user should know of the problem and of the export.
std::vector<std::string> export_run(const Run& run, const std::filesystem::path& path,
                                    const ExportOptions& options = {});

// A row for each entry of the history.
std::string history_csv(const Run& run);
// The unknown laws that a run found: for each, columns such as "T", "k" and "k std". Throws InputError if it has none.
std::string laws_csv(const Run& run);
// A row for each run.
std::string metrics_csv(std::span<const Run> runs);

struct LibraryExportOptions {
    double seconds = 60; // learning ends before these are over, with the model that it has
    int threads = 0;     // 0 for every core
};

// How far one output of an exported family is from the library's own answers, for members that it did not learn from.
// Errors are relative, as in a verdict, and infinite where the model gives no number.
struct SurrogateError {
    std::string name;
    double tolerance = 0;
    double median = 0; // these two are over members drawn at random
    double worst = 0;
    double at_corners = 0; // the worst where each parameter is at an end of its range
};

struct SurrogateReport {
    // Each field, each quantity, and then "positions" if the shape moves.
    std::vector<SurrogateError> errors;
    std::size_t members = 0;          // drawn at random
    std::size_t within_tolerance = 0; // of those, in every output
    std::size_t corners = 0;
    std::size_t unanswered = 0;  // further members that were tried, and that the library could not solve
    double library_estimate = 0; // the largest that the library gives for its own error in those members' fields
    double between_nodes = 0;    // the error in the fields of linear interpolation, for the worst of a few members
    std::size_t nodes = 0;
    std::size_t cells = 0;
    std::size_t terms = 0;   // of its polynomials
    std::size_t samples = 0; // the members that it learned from

    [[nodiscard]] bool meets_tolerance() const;
};

std::span<const ExportFormat> library_export_formats();

// Writes one model from the family's parameters to its quantities, and to its fields at the nodes of a mesh, in the
// format that the path's ending names. Throws InputError if the library has no reduced basis. Stopping writes the model
// as far as it has been learned and measured.
SurrogateReport export_library(const Library& library, const std::filesystem::path& path,
                               const LibraryExportOptions& options = {}, const std::stop_token& stop = {});

// In a few sentences.
std::string describe(const SurrogateReport& report);

} // namespace pinnate
