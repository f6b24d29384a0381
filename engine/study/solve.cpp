#include "study/solve.hpp"

#include "adapt/referee.hpp"
#include "adapt/strategy.hpp"
#include "base/parallel.hpp"
#include "compute/dispatch.hpp"
#include "study/fit.hpp"
#include "train/physics_loss.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <fmt/core.h>

namespace pinnate {
namespace {

constexpr double default_seconds = 60;
constexpr double unlimited = std::numeric_limits<double>::infinity();

std::optional<LibraryEntry> choose_library(const Problem& problem, const std::string& name) {
    if (name == "none") {
        return {};
    }
    if (name != "auto") {
        LibraryEntry entry = find_library(name);
        if (const std::optional<std::string> reason = why_not_member(problem, entry)) {
            throw InputError(fmt::format("The library '{}' does not hold this problem. {}", entry.name, *reason));
        }
        return entry;
    }
    for (const LibraryEntry& entry : installed_libraries()) {
        if (!why_not_member(problem, entry)) {
            return entry;
        }
    }
    return {};
}

std::optional<Library> library_for(const Problem& problem, const Strategy& strategy, const std::string& name) {
    const std::optional<LibraryEntry> entry = strategy.uses_library ? choose_library(problem, name) : std::nullopt;
    if (!entry && strategy.info.needs_library) {
        throw InputError(fmt::format("The strategy '{}' needs a library that holds this problem's family, and {}. "
                                     "Pre-train one, or use 'scratch'.",
                                     strategy.info.name,
                                     name == "none" ? "the library is 'none'" : "none is installed"));
    }
    return entry ? std::optional(load_library(entry->path)) : std::nullopt;
}

Assessment without_check(const Problem& problem, const Model& model, std::string reason) {
    Assessment assessment{.reason = std::move(reason)};
    const std::vector<double> values = quantity_values(problem, model);
    for (std::size_t index = 0; index < values.size(); ++index) {
        assessment.quantities.push_back({problem.quantities[index].name, values[index]});
    }
    return assessment;
}

std::vector<UnknownResult> unknowns_found(const Problem& problem, const Model& model) {
    std::vector<UnknownResult> unknowns;
    for (std::size_t index = 0; index < problem.parameters.size(); ++index) {
        if (problem.parameters[index].unknown) {
            unknowns.push_back({problem.parameters[index].name, model.parameters[index]});
        }
    }
    return unknowns;
}

std::string describe(const Network& network) {
    if (network.widths.size() == 1) {
        return fmt::format("{} basis functions", network.inputs.size() + 1);
    }
    const char* activation = std::array{"tanh", "sine", "Gaussian"}.at(static_cast<std::size_t>(network.activation));
    return fmt::format("{} x {}, {}", network.widths.size() - 1, network.widths.front(), activation);
}

void note_model(Session& session, const Model& model) {
    std::string networks;
    for (const Network& network : model.pieces.front().networks) {
        networks += (networks.empty() ? "" : " plus ") + describe(network);
    }
    session.choose("network", model.pieces.size() == 1
                                  ? networks
                                  : fmt::format("{}, in the first of {} pieces", networks, model.pieces.size()));
    session.choose("points", std::to_string(session.ledger().points));
    const Setup& setup = session.setup();
    for (std::size_t index = 0; index < setup.scales.size(); ++index) {
        const auto [centre, spread] = setup.scales[index];
        session.choose("scale of " + setup.problem.fields[index].name,
                       fmt::format("{:.3g} about {:.3g}", spread, std::abs(centre) < 1e-3 * spread ? 0 : centre));
    }
    session.choose("condition weight", fmt::format("{:g}", condition_weight(setup.problem)));
    for (int axis = 0; axis < std::ssize(setup.problem.coordinates); ++axis) {
        if (const Coordinate& each = setup.problem.coordinates[axis]; each.periodic) {
            session.choose("periodic in " + each.name, setup.exactly_periodic(axis) ? "exactly" : "by conditions");
        }
    }
    session.choose("kernels", active_kernels().name);
}

} // namespace

void validate(const SolveOptions& options) {
    validate_limits(options.tolerance, options.seconds.value_or(default_seconds), options.threads);
    if (options.iterations && *options.iterations < 0) {
        throw InputError(fmt::format("The iterations allowed are {}, but cannot be negative.", *options.iterations));
    }
    find_strategy(options.strategy);
}

Run solve(const Problem& problem, const SolveOptions& options, const Observer& observer, const std::stop_token& stop) {
    SessionOptions limits{.tolerance = options.tolerance,
                          .seconds = options.seconds.value_or(options.iterations ? unlimited : default_seconds),
                          .iterations = options.iterations.value_or(std::numeric_limits<int>::max()),
                          .seed = options.seed,
                          .observer = observer,
                          .stop = stop};
    validate(options);
    const ThreadLimit threads(options.threads);
    const Strategy& strategy = find_strategy(options.strategy);
    if (!problem.observations.empty() && strategy.run != run_auto && strategy.run != run_scratch) {
        throw InputError(fmt::format("The strategy '{}' cannot fit [data]. Use 'scratch'.", strategy.info.name));
    }
    const std::optional<Library> library = library_for(problem, strategy, options.library);
    // A tenth of the check's time is kept for comparing models with its reference.
    const double check_seconds = 0.9 * std::max(30.0, limits.seconds);
    Referee referee(problem, options.tolerance, check_seconds, stop);
    if (options.check && problem.observations.empty()) {
        limits.judge = referee.judge();
    }

    const Setup setup(problem);
    Session session(setup, limits);
    std::optional<FitStudy> fit;
    if (!problem.observations.empty()) {
        fit.emplace(session, limits, options.check ? std::optional(check_seconds) : std::nullopt);
    }
    Outcome outcome = fit ? Outcome{fit->train(), "scratch"} : strategy.run(session, library ? &*library : nullptr);
    note_model(session, outcome.fit.model);
    Ledger& ledger = session.ledger();
    Run run{.problem = *problem.source,
            .options = options,
            .strategy = outcome.strategy,
            .library = outcome.used_library ? library->name : "",
            .model = std::make_shared<Model>(std::move(outcome.fit.model)),
            .ending = outcome.fit.ending,
            .choices = std::move(ledger.choices),
            .history = std::move(ledger.history),
            .iterations = ledger.iterations,
            .loss = outcome.fit.loss,
            .trained_weights = ledger.trained_weights,
            .points = ledger.points,
            .multiply_accumulates = ledger.multiply_accumulates,
            .train_seconds = session.seconds()};
    run.unknowns = unknowns_found(problem, *run.model);

    if (options.check && observer) {
        observer(
            {"checking", {.iteration = run.iterations, .seconds = run.train_seconds, .loss = run.loss}, run.model});
    }
    const Stopwatch checking;
    run.assessment = options.check && !fit ? referee.assess(*run.model)
                                           : without_check(problem, *run.model, "No check was asked for.");
    if (fit) {
        fit->report(run);
    }
    run.check_seconds = options.check ? ledger.judge_seconds + checking.seconds() : 0;
    return run;
}

} // namespace pinnate
