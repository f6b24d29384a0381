#include "commands.hpp"
#include "json_output.hpp"
#include "ranks.hpp"
#include "rescue.hpp"
#include "terminal.hpp"

#include <pinnate/files.hpp>
#include <pinnate/members.hpp>
#include <pinnate/problem.hpp>

namespace pinnate::cli {
namespace {

namespace fs = std::filesystem;

// The library at `path`, if there is one. A file that holds anything else is refused.
std::shared_ptr<const Library> library_to_extend(const fs::path& path) {
    try {
        return has_contents(path) ? open_library(path) : nullptr;
    } catch (const InputError& error) {
        throw InputError(error.reason() + " It is left as it is: save under another name.", error.location());
    }
}

void require_resumable(const Library& library, const Problem& problem, const fs::path& path) {
    if (const std::optional<std::string> reason = why_not_resume(library, problem)) {
        throw InputError(*reason +
                             " The library is left as it is: save under another name, or replace it with --fresh.",
                         {path.string()});
    }
}

// The values of the parameters that span the family.
Report member(const Problem& family, const std::vector<double>& parameters) {
    Report values = Report::object();
    for (const int index : varied_parameters(family)) {
        values[family.parameters[index].name] = parameters[index];
    }
    return values;
}

Report report_worth(const Library& library) {
    const std::optional<LibraryWorth> worth = worth_of(library);
    if (!worth) {
        return {};
    }
    return {{"members", worth->members},
            {"within_tolerance", worth->within_tolerance},
            {"member_seconds", worth->member_seconds},
            {"scratch_seconds", or_null(worth->scratch_seconds)},
            {"classical_seconds", or_null(worth->classical_seconds)},
            {"pays", worth->pays()},
            {"repaid_after", worth->pays() ? Report(*worth->repaid_after) : Report()}};
}

Report report_library(const Problem& family, const Library& library) {
    Report all{{"tolerance", library.tolerance},
               {"pretrain_seconds", library.pretrain_seconds},
               {"modes", size_of_bases(library).modes},
               {"worth", report_worth(library)},
               {"anchors", Report::array()},
               {"parts", Report::array()},
               {"trials", Report::array()}};
    for (const Anchor& anchor : library.anchors) {
        all["anchors"].push_back({{"parameters", member(family, anchor.model.parameters)},
                                  {"loss", anchor.loss},
                                  {"error", or_null(anchor.error)}});
    }
    for (const auto& [strategy, part] : library.parts) {
        all["parts"].push_back({{"strategy", strategy}, {"seconds", part.seconds}});
    }
    for (const Trial& trial : library.trials) {
        all["trials"].push_back({{"parameters", member(family, trial.parameters)},
                                 {"error", or_null(trial.error)},
                                 {"estimate", or_null(trial.estimate)},
                                 {"train_seconds", trial.seconds},
                                 {"strategy", trial.strategy}});
    }
    return all;
}

std::string describe_error(std::optional<double> error) {
    return error ? fmt::format("error {:.1e}", *error) : "unchecked";
}

void print_library_summary(const Problem& family, const Library& library) {
    const auto [modes, anchors] = size_of_bases(library);
    const std::string reduced = fmt::format("A reduced basis of {} modes, from {} anchors,", modes, anchors);
    const std::string stored = fmt::format("{} stored solutions", library.anchors.size());
    fmt::print("{} for a tolerance of {:g}, after {:.1f} s in all.\n",
               modes == 0                ? stored
               : library.anchors.empty() ? reduced
                                         : reduced + " and " + stored,
               library.tolerance, library.pretrain_seconds);
    for (const Anchor& anchor : library.anchors) {
        print_row(describe_parameters(family, anchor.model.parameters), describe_error(anchor.error));
    }
    for (const auto& [strategy, part] : library.parts) {
        if (part.seconds > 0) {
            print_row("for " + strategy, fmt::format("{:.1f} s", part.seconds));
        }
    }
    if (!library.trials.empty()) {
        fmt::print("\nOn members that it never saw\n");
    }
    for (const Trial& trial : library.trials) {
        print_row(describe_parameters(family, trial.parameters),
                  fmt::format("{} after {:.2g} s, by {}", describe_error(trial.error), trial.seconds, trial.strategy));
    }
    if (const std::optional<LibraryWorth> worth = worth_of(library)) {
        fmt::print("\n{}\n", describe(*worth));
    }
}

} // namespace

Status pretrain_command(const Arguments& arguments) {
    const Problem problem = open_problem(arguments.problem);
    const std::unique_ptr<Ranks> ranks = join_ranks(arguments.words, problem);
    PretrainOptions options = arguments.pretrain;
    options.threads = threads_of(ranks.get(), options.threads);
    const Interruption interruption;
    if (!is_leader(ranks.get())) {
        pretrain_together(ranks.get(), problem, options, {}, interruption.token());
        return Status::Done;
    }
    LibraryWriter writer = arguments.out ? LibraryWriter(*arguments.out, nullptr)
                                         : LibraryWriter::installing(fs::path(arguments.problem.name_or_file).stem());
    require_writable(writer.path());
    const std::shared_ptr<const Library> earlier = arguments.out ? library_to_extend(writer.path()) : nullptr;
    const bool replaces = earlier && arguments.fresh;
    if (earlier) {
        writer = LibraryWriter(writer.path(), earlier.get());
    }
    if (earlier && !replaces) {
        require_resumable(*earlier, problem, writer.path());
        options.resume = earlier;
    }
    // What is to be replaced stays whole until its successor is.
    if (!replaces) {
        options.on_growth = [&](const Library& library) {
            try {
                writer.save(library);
            } catch (const std::exception& error) {
                tell(fmt::format("Not saved yet: {}", error.what()));
            }
        };
    }
    Library library = pretrain_together(ranks.get(), problem, options, ProgressLine().observer(), interruption.token());

    const bool saved = save_or_rescue(writer.path(), [&](const fs::path& file) {
        if (file != writer.path()) {
            save_library(library, file);
        } else if (replaces && interruption.token().stop_requested()) {
            throw InputError("Pre-training was stopped, so this library is not replaced.", {file.string()});
        } else {
            library = writer.save(library);
        }
    });
    const fs::path& path = writer.path();
    if (ranks && saved) {
        ranks->finish();
    }
    const Problem family = reread_problem(library.family);
    if (arguments.json) {
        Report all = report_library(family, library);
        all["file"] = saved ? Report(path.string()) : Report();
        all["notes"] = problem.notes;
        print_json(all);
    } else {
        print_library_summary(family, library);
        print_notes(problem);
        const char* verb = options.resume ? "Carried on with the library in" : "Saved in";
        if (saved) {
            fmt::print("{} {}\n", replaces ? "Replaced the library in" : verb, path.string());
        }
    }
    return saved ? Status::Done : Status::Failed;
}

} // namespace pinnate::cli
