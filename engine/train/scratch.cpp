#include "train/scratch.hpp"

#include "problem/singular/point_loads.hpp"
#include "problem/singular/singular_parts.hpp"
#include "train/bumps.hpp"
#include "train/features.hpp"
#include "train/many/many.hpp"
#include "train/marching.hpp"
#include "train/start_kinks.hpp"
#include "train/wave_fronts.hpp"

namespace pinnate {
namespace {

void note_forms_on_line(Session& session) {
    const Setup& setup = session.setup();
    for (int index = 0; index < std::ssize(setup.scales); ++index) {
        if (!is_constant(start_kinks(setup, index), 0)) {
            session.choose("in closed form", "the layers at the initial values' kinks and steps");
        } else if (!is_constant(wave_fronts(setup, index), 0) &&
                   !setup.problem.training.exact_conditions.value_or(false)) {
            session.choose("in closed form", "the fronts from the ends");
        }
    }
}

} // namespace

Fit train_from_scratch(Session& session) {
    const Setup& setup = session.setup();
    if (has_many_coordinates(setup)) {
        return solve_in_many_coordinates(session);
    }
    const bool singular = is_any_singular(singular_parts(setup.problem, setup.domain));
    const bool layered = singular && point_loads(setup.problem).empty();
    if (singular) {
        session.choose("in closed form", layered ? "the layers at the walls" : "the peaks at the loads");
    }
    note_forms_on_line(session);
    if (!suits_features(setup)) {
        return solve_in_time(session, nullptr);
    }
    const bool features_only = setup.problem.training.method.has_value();
    // What is left of layers in space and time would take many bumps, and a deep network finds it sooner.
    Fit fit = layered && !features_only && !setup.problem.training.windows
                  ? fit_waves(session, {setup.domain.box()})
                  : solve_in_time(session, fit_features, features_only ? 1 : 0.5);
    if (fit.is_final() || features_only) {
        return fit;
    }
    Fit descended = judged_on_cells(session, {setup.domain.box()}, solve_in_time(session, nullptr), fit.cells);
    return better_of(std::move(fit), std::move(descended));
}

} // namespace pinnate
