#include "adapt/strategies/bases/group.hpp"

#include "train/physics_loss.hpp"

#include <algorithm>
#include <cmath>

namespace pinnate {

std::vector<Strategy> basis_strategies() {
    return {one_shot_strategy(), multi_head_strategy(), parametric_strategy(), pod_galerkin_strategy(),
            local_bases_strategy()};
}

std::optional<std::string> why_not_together(const Problem& problem, const StrategyOptions& /*options*/) {
    if (std::ranges::any_of(problem.parameters, &Parameter::unknown)) {
        return "It cannot find unknown numbers, which differ from member to member.";
    }
    if (problem.coordinates.size() > 12) {
        return "It takes at most twelve coordinates.";
    }
    return {};
}

void require_ranges(const Family& family, const std::string& strategy) {
    if (family.dimensions() == 0) {
        throw InputError(
            "The strategy '" + strategy +
            "' does not apply. It learns how the solution varies with the parameters, and none has a range.");
    }
}

Fit judged_as_it_stands(Session& session, Model model, const std::string& activity) {
    const Setup& setup = session.setup();
    const double loss = loss_of(model, physics_loss(setup, {setup.domain.box()}).draw(1024, session.random()));
    Ending ending = std::isfinite(loss) ? session.interruption().value_or(Ending::Stalled) : Ending::Diverged;
    if (session.accepts(model, loss)) {
        ending = Ending::Converged;
    }
    session.report([&] { return Progress{activity, {.loss = loss}, std::make_shared<Model>(model)}; });
    return {std::move(model), loss, ending};
}

} // namespace pinnate
