#include "adapt/anchors.hpp"

#include "problem/problem_file.hpp"
#include "train/descent.hpp"
#include "train/physics_loss.hpp"

#include <cmath>
#include <fmt/core.h>

namespace pinnate {
namespace {

// The anchor's weights and unknowns, with the problem's known parameters.
Model moved_to(const Problem& problem, Model model) {
    for (std::size_t index = 0; index < problem.parameters.size(); ++index) {
        if (!problem.parameters[index].unknown) {
            model.parameters.at(index) = problem.parameters[index].value;
        }
    }
    return model;
}

void note_start(Session& session, const Library& library, const Anchor& anchor) {
    const std::vector<Parameter> family = read_problem(library.family).parameters;
    std::string start;
    for (std::size_t index = 0; index < family.size(); ++index) {
        const Parameter& own = session.setup().problem.parameters[index];
        if (own.unknown) {
            continue;
        }
        const Interval trained = family[index].range.value_or(Interval{family[index].value, family[index].value});
        if (family[index].range) {
            start += fmt::format("{}{} = {:.4g}", start.empty() ? "" : ", ", own.name, anchor.model.parameters[index]);
        }
        const bool varied = anchor.model.parameters[index] != family[index].value && !family[index].range;
        if (!varied && (own.value < trained.low || own.value > trained.high)) {
            session.choose("outside the library", fmt::format("{} = {:.4g}; trained from {:.4g} to {:.4g}", own.name,
                                                              own.value, trained.low, trained.high));
        }
    }
    session.choose("anchor",
                   start + fmt::format(", whose starting loss is the lowest of {} anchors", library.anchors.size()));
}

} // namespace

Stage stage_from_best_anchor(Session& session, const Library& library, const Goal& goal) {
    const Setup& setup = session.setup();
    const Window whole{setup.domain.box()};
    const Terms terms = physics_loss(setup, whole).draw(2048, session.random());
    const Anchor* best = &library.anchors.at(0);
    double lowest = std::numeric_limits<double>::infinity();
    for (const Anchor& anchor : library.anchors) {
        const Model model = moved_to(setup.problem, anchor.model);
        const Freedom freedom(model);
        Objective objective(model, freedom, terms);
        if (const double loss = objective.value(freedom.read(model)); loss < lowest) {
            lowest = loss;
            best = &anchor;
        }
        session.ledger().multiply_accumulates += objective.take_work();
    }
    note_start(session, library, *best);
    if (best->error && best->loss > 0) {
        session.restart_estimate(1.5 * *best->error / std::sqrt(best->loss));
    }
    return descent_stage(session, whole, moved_to(setup.problem, best->model), Start::Near, goal);
}

} // namespace pinnate
