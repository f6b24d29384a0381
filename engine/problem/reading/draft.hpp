#pragma once

#include "archive/csv.hpp"
#include "problem/reading/formula_reader.hpp"

#include <filesystem>

namespace pinnate {

constexpr int most_fields = 64; // real ones, in all load steps together
constexpr std::size_t most_parameters = 1000;

// A problem while its file is being read. The steps below fill it, in the order in which they are declared.
struct Draft {
    Draft(std::shared_ptr<ProblemSource> own_source, std::optional<std::filesystem::path> own_folder);

    std::shared_ptr<ProblemSource> source;
    std::optional<std::filesystem::path> folder;
    Entry file;
    Problem problem;
    Vocabulary vocabulary;
    FormulaReader formulas{problem, vocabulary};

    [[nodiscard]] Interval range_of(int coordinate) const;
    // Adds a note, unless it is there already.
    void note(std::string text);
    // Throws InputError, at the key of `entry`, if there is no such field.
    [[nodiscard]] const Symbol& field_named(const Entry& entry, const std::string& name) const;
    // The table that `name` refers to, which the source keeps from then on.
    CsvTable load_csv(const Entry& name);
};

void declare_names(Draft& draft);
void declare_tables(Draft& draft);
void read_coordinates(Draft& draft);
void read_declared_values(Draft& draft);
void read_shape(Draft& draft);
void read_constraints(Draft& draft);
void read_quantities(Draft& draft);
void read_field_formulas(Draft& draft);
void read_observations(Draft& draft);
void read_training(Draft& draft);

// Whatever follows a formula: `at`, `on` and `where`, up to the end of the text.
Place read_place(Draft& draft, Parser& parser);

// Whether a formula, before its integrals are placed, varies from point to point in a way that they do not.
bool is_pointwise(const Draft& draft, const Expr& expr);

// Moves the formula's integrals into the problem, each over the part of `place` that it runs over.
Expr place_integrals(Draft& draft, const Expr& expr, const Place& place);

// Puts numbers for the sizes by which means that vary are divided, so that those are linear in the fields.
void measure_extents(Problem& problem);

// Refuses a formula that holds one of `ops`, which have no meaning in `role`.
void refuse_parts(const Expr& expr, std::initializer_list<Op> ops, std::string_view role);

// The columns of one CSV file, by the names that the problem has for them.
class ColumnFinder {
public:
    // `settings` is the entry with the keys `file` and `columns`. `names` are all that a header might mean.
    ColumnFinder(Draft& draft, const Entry& settings, std::vector<std::string> names);

    [[nodiscard]] const CsvTable& table() const { return m_table; }
    const std::vector<double>* find(const std::string& name);
    const std::vector<double>& require(const std::string& name);
    [[nodiscard]] std::vector<std::string> unused() const;
    void note_unused();

private:
    Draft& m_draft;
    const Entry& m_settings;
    CsvTable m_table;
    std::vector<std::string> m_names;
    std::map<std::size_t, std::string> m_meanings; // by column
};

} // namespace pinnate
