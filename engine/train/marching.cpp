#include "train/marching.hpp"

#include "train/descent.hpp"
#include "train/features.hpp"
#include "train/knob.hpp"

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

// A solved window. It begins where the one before it ends.
struct Span {
    double end; // as a share of the whole time, in the direction that it runs
    Fit fit;
};

class March {
public:
    March(Session& session, int windows, bool by_features)
        : m_session(session), m_setup(session.setup()), m_time(*m_setup.problem.time),
          m_backwards(runs_backwards(m_setup.problem)), m_by_features(by_features), m_length(1.0 / windows) {
        const Interval range = m_setup.domain.box()[m_time];
        for (const double at : find_breakpoints(m_setup.problem, m_time)) {
            m_breaks.push_back((m_backwards ? range.high - at : at - range.low) / range.length());
        }
        std::ranges::sort(m_breaks);
        if (m_breaks.size() > most_breaks(m_setup) || m_setup.problem.training.windows) {
            m_breaks.clear();
        }
        m_breaks.push_back(1);
    }

    Fit run() {
        constexpr double rounding = 1e-26;
        const double first = std::min(knob("FIRST", 3) * m_session.tolerance(), 3e-3);
        double target = std::pow(m_by_features && m_setup.has_time_alone() ? first / 1000 : first, 2);
        Fit best;
        for (bool first_pass = true;; first_pass = false) {
            Fit fit = pass(target, first_pass);
            if (knob("TRACE", 0)) {
                fprintf(stderr, " pass target %.1e windows %zu rms %.2e t %.2f\n", std::sqrt(target), m_spans.size(),
                        std::sqrt(fit.loss), m_session.seconds());
            }
            const bool improved = fit.loss < best.loss / 1.2;
            if (std::isfinite(fit.loss) && m_session.accepts(fit.model, fit.loss)) {
                fit.ending = Ending::Converged;
            }
            best.ending = fit.ending;
            if (first_pass || fit.loss < best.loss) {
                m_session.choose("time windows", std::to_string(m_spans.size()));
                best = std::move(fit);
            }
            if (best.is_final() || !improved || target < rounding) {
                return best;
            }
            target = std::min(target, best.loss) / (m_by_features ? 100 : 10);
        }
    }

private:
    [[nodiscard]] double time_at(double share) const {
        const Interval range = m_setup.domain.box()[m_time];
        return m_backwards ? std::lerp(range.high, range.low, share) : std::lerp(range.low, range.high, share);
    }

    // The loss is infinite unless the spans reach the end.
    Fit pass(double target, bool first_pass) {
        // Deep networks carry on from the last pass. Features are quicker to find again.
        const std::vector<Span> earlier = m_by_features ? std::vector<Span>{} : m_spans;
        m_spans.clear();
        double length = m_length;
        for (double start = 0; start < 1; start = m_spans.back().end) {
            if (!earlier.empty()) {
                const Span& old = earlier[m_spans.size()];
                m_spans.push_back(m_session.interruption() ? old : solve(start, old.end, target, 1, &old.fit.model));
                continue;
            }
            m_spans.push_back(solve_shrinking(start, length, target, first_pass ? 0.6 : 1));
            if (m_session.interruption() || !std::isfinite(m_spans.back().fit.loss)) {
                break;
            }
        }
        Fit whole{joined(m_spans, nullptr), m_spans.back().end < 1 ? std::numeric_limits<double>::infinity() : 0};
        for (const Span& span : m_spans) {
            whole.loss += span.fit.loss / static_cast<double>(m_spans.size());
        }
        whole.ending =
            m_session.interruption().value_or(std::isfinite(whole.loss) ? Ending::Stalled : Ending::Diverged);
        return whole;
    }

    // Halves `length` while that is needed and helps, and lets it grow again afterwards.
    Span solve_shrinking(double start, double& length, double target, double budget) {
        const bool cheap = m_by_features && m_setup.has_time_alone();
        const double shortest = m_setup.problem.training.windows ? 1 : (cheap ? 1e-12 : 1.0 / 64);
        const double good_enough = cheap ? target : std::max(target, hopeless_loss);
        const double limit = *std::ranges::upper_bound(m_breaks, start);
        for (bool halved = false;; halved = true) {
            const double end = start + 1.3 * length < limit ? start + length : limit;
            Span span = solve(start, end, target, budget, nullptr);
            if (span.fit.loss <= good_enough || end - start <= shortest || m_session.interruption()) {
                length *= cheap && !halved && shortest < 1 ? 1.5 : 1;
                return span;
            }
            length = (end - start) / 2;
        }
    }

    // A window may spend its share of `budget` times what is left of the run's.
    Span solve(double start, double end, double target, double budget, const Model* earlier) {
        Window window{m_setup.domain.box()};
        window.box[m_time] = {std::min(time_at(start), time_at(end)), std::max(time_at(start), time_at(end))};
        if (!m_spans.empty()) {
            window.before = std::make_shared<Model>(m_spans.back().fit.model);
        }
        const double spent = m_session.spent();
        const Goal goal{.loss = target,
                        .until_spent = m_by_features ? 1 : spent + budget * (1 - spent) * (end - start) / (1 - start),
                        .in_context = [this](const Model& latest) { return joined(m_spans, &latest); }};
        if (m_by_features) {
            return {end, fit_features(m_session, window, goal)};
        }
        Model model = earlier != nullptr ? *earlier : fresh_model(m_session, window);
        const Start kind = earlier != nullptr ? Start::Near : Start::Random;
        return {end, descend(m_session, descent_stage(m_session, window, std::move(model), kind, goal), hopeless_loss)};
    }

    // `latest` holds for all the time after the spans.
    [[nodiscard]] Model joined(const std::vector<Span>& spans, const Model* latest) const {
        Model whole;
        whole.parameters = m_setup.problem.parameter_values();
        for (const Span& span : spans) {
            const Expr now = coordinate(m_time);
            const Expr end = time_at(span.end);
            const bool last = latest == nullptr && &span == &spans.back();
            const Expr within =
                last ? Expr(1) : call(Op::LessEqual, m_backwards ? std::vector{end, now} : std::vector{now, end});
            for (Piece piece : span.fit.model.pieces) {
                piece.region = call(Op::And, {within, piece.region});
                whole.pieces.push_back(std::move(piece));
            }
        }
        if (latest != nullptr) {
            whole.pieces.insert(whole.pieces.end(), latest->pieces.begin(), latest->pieces.end());
        }
        return whole;
    }

    Session& m_session;
    const Setup& m_setup;
    int m_time;
    bool m_backwards;
    bool m_by_features;
    double m_length;
    std::vector<double> m_breaks; // ascending shares, ending with 1
    std::vector<Span> m_spans;
};

} // namespace

std::size_t most_breaks(const Setup& setup) {
    return setup.has_time_alone() ? 2000 : 50;
}

Fit march(Session& session, int windows, bool by_features) {
    session.restart_estimate();
    return March(session, windows, by_features).run();
}

} // namespace pinnate
