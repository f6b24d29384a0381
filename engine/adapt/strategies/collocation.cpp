#include "adapt/strategy.hpp"
#include "train/marching.hpp"
#include "train/polynomials.hpp"

namespace pinnate {

Outcome run_collocation(Session& session, const Library* /*library*/) {
    const Setup& setup = session.setup();
    if (setup.problem.coordinates.size() > 3) {
        throw InputError("The strategy 'collocation' takes at most three coordinates. Use 'scratch'.");
    }
    return {solve_in_time(session, fit_polynomials), "collocation"};
}

} // namespace pinnate
