#include "library/anchors/anchor_growth.hpp"

#include "library/anchors/anchor_training.hpp"
#include "library/anchors/anchors.hpp"
#include "library/anchors/calibration.hpp"
#include "library/anchors/greedy.hpp"
#include "library/lazy_check.hpp"
#include "train/field_distance.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>

// The offline stage of a greedy reduced basis, after GPT-PINN (Chen and Koohy, 2024). An anchor is a stored solution of
// one member of the family, and a blend is a linear combination of anchors. The next anchor is solved at
//
//     mu = argmax over candidates of the estimated error of the best blend
//
// until that error is below the tolerance. Retraining an anchor that limits the blend is Pinnate's own.
namespace pinnate {
namespace {

constexpr std::size_t most_anchors = 100;
// A blend is no better than its anchors, so they aim this many times lower than it must.
constexpr double anchor_margin = 4;
constexpr double last_anchor_start = 0.97;   // share of the budget after which no anchor is begun
constexpr double accepted_error_share = 0.6; // of the tolerance; the margin allows for the error being an estimate
constexpr double bad_anchor_error = 0.2;
constexpr int anchor_limited_ratio = 10;     // a blend within this factor of an anchor's loss is limited by that anchor
constexpr int most_retrainings = 2;          // of one anchor
constexpr double anchor_budget_share = 0.25; // divided by 1 + the family's dimensions (3 at most), for each anchor
constexpr double first_anchor_budget_share = 0.3; // the first has no neighbour to start from
constexpr double most_checking_share = 0.4;       // of the time so far, above which anchors are not checked

class AnchorGrowth {
public:
    AnchorGrowth(Session& session, const Family& family, Library& library, bool deep)
        : m_session(session), m_family(family), m_library(library), m_deep(deep), m_search(family, session.random()) {}

    // Adds an anchor or improves one. False if there is no point in that, or no budget.
    bool step() {
        const bool has_time = m_session.spent() < last_anchor_start && !m_session.interruption();
        if (m_library.anchors.size() >= most_anchors || (!has_time && !m_library.anchors.empty())) {
            return false;
        }
        const auto known = std::make_shared<const Library>(m_library);
        const std::optional<GreedySearch::Pick> pick = m_search.take_worst(m_session, known);
        const bool calibrated = m_library.anchors.size() > 2 * m_family.dimensions() + 1;
        if (!pick || (calibrated && pick->error < accepted_error_share * m_session.tolerance())) {
            return false;
        }
        const Problem wanted = m_family.member(pick->task);
        if (const std::optional<std::size_t> coarse = too_coarse(Transfer(known, wanted), *pick)) {
            improve(*coarse, known);
            return true;
        }
        const ProblemAnalysis analysis(wanted);
        if (std::optional<Anchor> anchor = solve(analysis, Transfer(known, wanted))) {
            if (pick->blend) {
                record({wanted.parameter_values(), pick->loss, field_distance(analysis, *pick->blend, anchor->model)});
            }
            m_library.anchors.push_back(std::move(*anchor));
            drop_bad_anchors();
        }
        return true;
    }

private:
    // All but the best if none is good, since the next must start somewhere.
    void drop_bad_anchors() {
        const auto is_bad = [this](const Anchor& anchor) {
            return anchor.error > std::max(bad_anchor_error, m_session.tolerance());
        };
        if (std::ranges::none_of(m_library.anchors, is_bad)) {
            return;
        }
        Anchor best = std::ranges::min(m_library.anchors, {}, &Anchor::error);
        if (std::erase_if(m_library.anchors, is_bad); m_library.anchors.empty()) {
            m_library.anchors.push_back(std::move(best));
        }
        m_turns.clear();
    }

    // The nearest anchor, if its own error limits the blend and it may still be retrained.
    std::optional<std::size_t> too_coarse(const Transfer& at_pick, const GreedySearch::Pick& pick) {
        if (m_library.anchors.empty()) {
            return {};
        }
        const std::size_t nearest = anchors_by_distance(at_pick).front();
        const Anchor& anchor = m_library.anchors[nearest];
        const double error = anchor.error.value_or(error_per_residual(at_pick).value_or(1) * std::sqrt(anchor.loss));
        const bool coarse =
            error > accepted_error_share * m_session.tolerance() && pick.loss < anchor_limited_ratio * anchor.loss;
        return coarse && m_turns[nearest]++ < most_retrainings ? std::optional(nearest) : std::nullopt;
    }

    void improve(std::size_t index, const std::shared_ptr<const Library>& known) {
        Anchor& anchor = m_library.anchors[index];
        const ProblemAnalysis analysis(m_family.member(m_family.task_at(anchor.model.parameters)));
        std::optional<Anchor> better = solve(analysis, Transfer(known, analysis.problem), 2);
        if (better && (better->error && anchor.error ? better->error < anchor.error : better->loss < anchor.loss)) {
            anchor = std::move(*better);
        }
    }

    // Keeps only recent records, since blends of far fewer anchors say little about the present one.
    void record(BlendRecord latest) {
        std::vector<BlendRecord> records = blend_records(m_library);
        records.push_back(std::move(latest));
        set_blend_records(m_library,
                          std::span(records).last(std::min(records.size(), 2 + m_library.anchors.size() / 3)));
    }

    [[nodiscard]] SessionOptions limits(double turns) {
        const double left = 1 - m_session.spent();
        const double usual =
            anchor_budget_share / static_cast<double>(1 + std::min<std::size_t>(m_family.dimensions(), 3));
        const double share = m_library.anchors.empty() ? first_anchor_budget_share : turns * usual;
        SessionOptions options = m_session.share_of_rest(left > share ? share / left : 1);
        options.tolerance /= anchor_margin;
        options.check_counts = true;
        if (options.observer) {
            options.observer = [show = options.observer, number = m_library.anchors.size() + 1](Progress progress) {
                progress.activity = fmt::format("solution {}: {}", number, progress.activity);
                show(progress);
            };
        }
        return options;
    }

    std::optional<Anchor> solve(const ProblemAnalysis& analysis, const Transfer& near, double turns = 1) {
        SessionOptions options = limits(turns);
        // Where checks are slow, most anchors are stopped by the ratio of error to residual measured on the checked
        // ones.
        const bool checked =
            std::isinf(options.seconds) || m_check_seconds <= most_checking_share * m_session.seconds();
        LazyCheck lazy_check(analysis.problem, options.tolerance, options.seconds / 2, options.stop);
        if (checked) {
            options.stopping_rule = lazy_check.stopping_rule();
        }
        Session session(analysis, std::move(options));
        Fit fit = train_anchor(session, &near, m_deep);
        const double judging = session.ledger().check_seconds;
        const Stopwatch checking;
        const std::optional<double> error =
            judging > 0 || (checked && fit.ending != Ending::Converged && !m_session.interruption())
                ? lazy_check.assess(fit.model).error
                : std::nullopt;
        m_check_seconds += judging + checking.seconds();
        m_session.charge(session);
        const bool cut_short = fit.ending != Ending::Converged && m_session.interruption();
        if (!std::isfinite(fit.loss) || (cut_short && turns == 1 && !m_library.anchors.empty())) {
            return {};
        }
        return Anchor{std::move(fit.model), fit.loss, error};
    }

    Session& m_session;
    const Family& m_family;
    Library& m_library;
    bool m_deep;
    GreedySearch m_search;
    std::map<std::size_t, int> m_turns; // by anchor
    double m_check_seconds = 0;
};

} // namespace

void grow_anchors(Session& session, const Family& family, Library& library, bool deep,
                  const std::function<void()>& on_anchor) {
    AnchorGrowth growth(session, family, library, deep);
    while (growth.step()) {
        if (!library.anchors.empty()) {
            on_anchor();
        }
    }
}

} // namespace pinnate
