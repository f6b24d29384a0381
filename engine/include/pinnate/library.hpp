#pragma once

// Libraries: what pre-training learns about a problem's family, so that its members are solved sooner.

#include <pinnate/data.hpp>
#include <pinnate/model.hpp>
#include <pinnate/problem.hpp>
#include <pinnate/reports.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

namespace pinnate {

class Communicator;
struct ReducedBasis;
struct Run;

// A stored solution: one solved member of a family.
struct Anchor {
    Model model;                 // its parameters say which member
    double loss = 0;             // on held-out points
    std::optional<double> error; // as checked, if it could be
};

// What one strategy learned about a family besides anchors. Models are in the family's coordinates and parameters, and
// may have any number of fields.
struct LibraryPart {
    std::vector<Model> models;
    Tensors tensors;
    double seconds = 0; // that it took
};

// How 'auto' did with the library on a member that it was not trained on.
struct Trial {
    std::vector<double> parameters;
    std::optional<double> error; // as checked, if it could be
    double seconds = 0;          // of training
    std::string strategy;
    std::optional<double> estimate; // the library's own, of that error
    bool verified = false;          // fields and quantities alike, at the library's tolerance
    std::optional<double> scratch_seconds;
    std::optional<double> classical_seconds;
};

// What pre-training learned about a problem's family.
struct Library {
    std::string name; // the file's, without its ending; not stored
    ProblemSource family;
    std::vector<Anchor> anchors;
    double tolerance = 0;
    double pretrain_seconds = 0; // for everything in it
    std::uint64_t seed = 0;
    std::map<std::string, LibraryPart> parts; // by strategy
    std::vector<Trial> trials;
    // One for each part of the ranges in which the shape keeps its topology. See <pinnate/members.hpp>.
    std::vector<std::shared_ptr<const ReducedBasis>> reduced;
};

// The defaults prepare what 'auto' needs, within a minute.
struct PretrainOptions {
    std::vector<std::string> strategies; // those to prepare for; by default, what `auto` needs
    double tolerance = 1e-3;             // the error that answers from the library are to reach
    double seconds = 60;                 // for everything, checks included
    std::uint64_t seed = 1;              // of all that is random
    int threads = 0;                     // 0 for every core
    int trials = 5;                      // the most unseen members on which to try the finished library
    // For each strategy's part, and for the anchors. With it, no decision depends on the clock, and there are no
    // trials.
    std::optional<int> iterations;
    // A library of this problem's family to carry on with. What it holds is kept.
    std::shared_ptr<const Library> resume;
    // Called on the training thread whenever the library has gained something, so that it can be saved or shown.
    std::function<void(const Library&)> on_growth;
    std::optional<std::string> task_sampler; // for every strategy that pre-trains on several tasks at once
};

// Throws InputError, naming the option, its value and the rule broken.
void validate(const Problem& problem, const PretrainOptions& options);

// Learns the family that the problem's parameter ranges span. Stopping keeps what is finished so far.
Library pretrain(const Problem& problem, const PretrainOptions& options, const Observer& observer = {},
                 const std::stop_token& stop = {});

// As pretrain(). With a communicator, the anchors are one job and each strategy's part is another, and every process
// gets the library.
Library pretrain_together(Communicator* communicator, const Problem& problem, const PretrainOptions& options,
                          const Observer& observer, const std::stop_token& stop);

void save_library(const Library& library, const std::filesystem::path& path);
// Parts that are `left_out` are not read, and their time is not counted. Such a library is not for saving over its
// file.
Library load_library(const std::filesystem::path& path, const std::vector<std::string>& left_out = {});

// What can be known about a library without reading its weights.
struct LibraryEntry {
    std::string name;
    std::filesystem::path path;
    ProblemSource family;
    std::size_t anchors = 0;
    std::vector<std::string> parts;
    bool shipped = false;
    std::size_t modes = 0; // of its reduced bases
};

// Kept in memory for the next call, until the file changes or a few others have been opened.
std::shared_ptr<const Library> open_library(const std::filesystem::path& path,
                                            const std::vector<std::string>& left_out = {});

LibraryEntry read_library_entry(const std::filesystem::path& path);

// Where a library of this name is saved for the user, so that it counts as installed. Makes the folder if need be.
std::filesystem::path user_library_path(const std::string& name);

// The same, with the name numbered so that it replaces or hides no installed library.
std::filesystem::path unused_library_path(const std::string& name);

// The user's libraries, newest first, then the shipped ones. Files that cannot be read are passed over.
std::vector<LibraryEntry> installed_libraries();
// A sentence on each of the user's that is left out of those, since it cannot be read.
std::vector<std::string> unreadable_libraries();

// A file, or else an installed library of that name. Throws InputError if there is neither.
LibraryEntry find_library(const std::string& name_or_file);

// Saves a library, again and again as it grows, and keeps whatever other commands add to its file meanwhile.
class LibraryWriter {
public:
    // `before` is what the file held when the work began, if anything. That alone may be replaced.
    LibraryWriter(std::filesystem::path path, const Library* before);
    // Installs a new library under this name, numbered if it is taken by the time of the first save.
    static LibraryWriter installing(const std::string& name);

    // Returns what the file then holds. Throws, and leaves the file alone, if that has gained what cannot be merged.
    Library save(const Library& library);

    [[nodiscard]] const std::filesystem::path& path() const { return m_path; }

private:
    std::filesystem::path m_path;
    Library m_own;                     // the part of the file that the next save supersedes
    std::optional<std::string> m_name; // to install under, until a file is taken
};

// Whether some values of the family's parameters, inside their ranges or not, give the problem, under whatever names.
bool belongs_to(const Problem& problem, const Problem& family);
// Whether the problem is the family's own, name for name, with other ranges. A library can then be extended to those.
bool changes_ranges_of(const Problem& problem, const Problem& family);

// Why the run cannot be one of the library's anchors: it is of another family, has failed, or adds nothing.
std::optional<std::string> why_not_add(const Library& library, const Run& run);

// Why pre-training on the problem could not carry on with the library. Ranges may differ, and fixed values may not.
std::optional<std::string> why_not_resume(const Library& library, const Problem& problem);

// The run's model is restated in the family's terms. It replaces a worse anchor of the same member.
// Throws InputError with the reason of why_not_add.
void add_to_library(Library& library, const Run& run);

// A library whose family is the run's problem, and whose one anchor is the run. Throws InputError likewise.
Library library_from(const Run& run);

// Throws InputError unless a good run of the problem could be added to the file, so that this is known before training.
void require_room_for_anchor(const Problem& problem, const std::filesystem::path& path);
// Adds to the library at `path`, or starts one there. Returns how many anchors it then has.
std::size_t add_to_library_file(const Run& run, const std::filesystem::path& path);

// A library's instant, unchecked guesses at a problem's solution as its parameters move.
class Preview {
public:
    // Nothing if no library holds the problem's family. `library` is as in SolveOptions.
    static std::optional<Preview> open(const Problem& problem, const std::string& library);

    [[nodiscard]] const std::string& library() const;
    // Empty, or a sentence that says why the library's guesses are not to be trusted.
    [[nodiscard]] std::string caution() const;
    // Takes about a millisecond, trains nothing, and gives a model of a few networks at most. Throws InputError for
    // values that spoil the problem.
    [[nodiscard]] Model at(const std::map<std::string, double>& settings) const;

private:
    struct State;
    std::shared_ptr<const State> m_state;
};

} // namespace pinnate
