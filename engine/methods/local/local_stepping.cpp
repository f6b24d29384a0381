#include "methods/local/local_stepping.hpp"

#include "galerkin/failure.hpp"
#include "galerkin/stepping/march.hpp"
#include "geometry/mesh/simplex_rule.hpp"
#include "train/field_distance.hpp"
#include "train/settled_quantities.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

// The hidden layer stays fixed in space, and Galerkin's equations move the last layer (Bruna, Peherstorfer and
// Vanden-Eijnden, Journal of Computational Physics 496, 2024; Datar et al., "Fast training of accurate physics-informed
// neural networks without gradient descent", 2024).
//
// Local tolerances say nothing of how errors add up, so the error is told from two passes. If the finer one has the
// share q of the rougher one's error and they differ by d, its own error is d q/(1 - q).
namespace pinnate {
namespace {

constexpr double rough_pass_factor = 20; // on the tolerance
constexpr double roughest_accuracy = 0.03;
constexpr double first_pass_share = 0.5;
constexpr Interval pass_tightening{3, 30};
constexpr double costly_pass_work = 1e9; // about a second
constexpr double costly_tightening = 4;
constexpr double wave_degree_share = 5e-4;
// Errors fall at least with this power of the accuracy that is asked for.
constexpr double error_power = 0.6;
constexpr double finest_accuracy = 1e-11;
constexpr double first_mesh_growth = 1.25; // of the cells across, so that no two passes share a mesh
constexpr double corner_layer_gain = 7;
constexpr int most_idle_passes = 2;
// Below this, an error that does not fall is the rounding of the gated features, which finer passes only add to.
constexpr double largest_rounding_error = 2e-8;
// The gated features are nearly dependent. The more is added to the diagonal, the less rounding builds up in their idle
// mixtures over many steps, and the fewer digits they reach.
constexpr double shift_per_accuracy = 2e-7;
constexpr Interval mass_shifts{1e-14, 1e-9};

class LocalStepping {
public:
    LocalStepping(Session& session, const HiddenLayerSource& source, Fit& best)
        : m_session(session), m_analysis(session.analysis()), m_source(source), m_best(best), m_form(m_analysis),
          m_dimensions(static_cast<int>(m_form.box.size()) - 1),
          m_control{session.tolerance(), abandonment_of(session),
                    [&session](double work) { session.ledger().multiply_accumulates += work; }},
          m_cells_across(m_dimensions == 3 ? 2 : 3.2) {}

    void run() {
        const double tolerance = m_session.tolerance();
        double accuracy = std::min(rough_pass_factor * tolerance, std::max(roughest_accuracy, 3 * tolerance));
        pass(accuracy);
        double tightening = accuracy / (first_pass_share * tolerance);
        for (int idle = 0; idle < most_idle_passes && accuracy > finest_accuracy && !m_session.interruption();) {
            // A pass that may not end in time is approached by a cheaper one.
            if (m_pass_work > costly_pass_work) {
                tightening = std::min(tightening, costly_tightening);
            }
            accuracy /= tightening;
            const Fit rougher = m_best;
            const std::shared_ptr<const galerkin::Trajectory> earlier = m_latest;
            pass(accuracy);
            const double share = 1 / (std::pow(tightening, error_power) - 1);
            const double error = share * field_distance(m_analysis, *earlier, *m_latest);
            idle = rougher.error && error > *rougher.error / 2 ? idle + 1 : 0;
            m_best.error = error;
            m_best.loss = error * error;
            report(true);
            const bool content =
                error <= tolerance && are_quantities_settled(m_analysis, m_best.model, rougher.model, share, tolerance);
            const bool accepted = m_session.accepts_estimate(m_best.model, error, content);
            report(false);
            if (accepted) {
                m_best.ending = Ending::Converged;
                return;
            }
            if (idle > 0 && *rougher.error < largest_rounding_error) {
                m_best = error > 2 * *rougher.error ? rougher : m_best;
                break;
            }
            tightening = std::clamp(2 * error / tolerance, pass_tightening.low, pass_tightening.high);
        }
        m_best.ending = m_session.interruption().value_or(Ending::Stalled);
    }

private:
    void report(bool milestone) {
        const auto snapshot = [this] {
            const double loss = std::min(m_best.loss, 1.0);
            return Progress{"stepping in time",
                            {.loss = loss, .terms = {{"estimated error, squared", loss}}},
                            std::make_shared<Model>(m_best.model)};
        };
        m_session.report(snapshot, milestone);
    }

    [[nodiscard]] galerkin::Resolution resolution_for(double accuracy, const Mesh& first) const {
        const bool is_wave =
            m_dimensions == 1 ? m_form.is_second_order() : m_dimensions == 2 && galerkin::is_smooth_wave(m_form);
        // On a line a high degree costs little.
        const double wanted = is_wave             ? wave_degree_share * accuracy
                              : m_dimensions == 1 ? accuracy / 4
                                                  : accuracy / first_pass_share;
        galerkin::Resolution resolution{
            local_method(m_dimensions, wanted, m_source, first.vertices.size() * m_form.orders.size()), accuracy};
        galerkin::Method& method = resolution.method;
        if (!m_latest && m_dimensions == 2 && method.degree == 4) {
            method.lower_degree = --method.degree - 1;
        }
        method.rule_points = m_dimensions == 1 ? most_rule_points : method.degree + 1;
        method.shift = std::clamp(shift_per_accuracy * accuracy, mass_shifts.low, mass_shifts.high);
        resolution.layers = std::clamp(static_cast<int>(-std::log(accuracy) / std::log(corner_layer_gain)) - 1, 0,
                                       m_dimensions == 3 ? 3 : 8);
        resolution.variations = m_latest ? m_latest->variations : std::vector<double>();
        return resolution;
    }

    void pass(double accuracy) {
        const Mesh first = m_form.first_mesh({.cells_across = m_cells_across, .accuracy = accuracy}, m_session.stop());
        m_cells_across *= first_mesh_growth;
        const double work_before = m_session.ledger().multiply_accumulates;
        // Until a pass has reached the end, what there is of one is better than nothing to look at.
        const auto watch = [this](const std::function<galerkin::Trajectory()>& so_far) {
            if (!m_latest) {
                m_best.model = stepped_model(so_far(), m_analysis.problem.parameter_values());
            }
            report(false);
        };
        m_latest = std::make_shared<galerkin::Trajectory>(
            galerkin::march(m_form, first, resolution_for(accuracy, first), m_control, watch));
        m_best = {.model = stepped_model(*m_latest, m_analysis.problem.parameter_values()),
                  .loss = accuracy * accuracy};
        Ledger& ledger = m_session.ledger();
        ++ledger.iterations;
        m_pass_work = ledger.multiply_accumulates - work_before;
        for (const galerkin::TimeWindow& window : m_latest->windows) {
            const LocalNetworks local(window.modes);
            ledger.trained_weights = std::max(ledger.trained_weights,
                                              local.mesh().vertices.size() * local.features(0) * window.fields.size());
            ledger.points = std::max(ledger.points, local.mesh().cells.size() *
                                                        static_cast<std::size_t>(std::pow(
                                                            window.modes->space().highest_degree() + 1, m_dimensions)));
        }
        m_session.choose("steps in time",
                         fmt::format("{}, with up to {} cells", m_latest->steps, m_latest->most_cells()));
    }

    Session& m_session;
    const ProblemAnalysis& m_analysis;
    const HiddenLayerSource& m_source;
    Fit& m_best;
    TransientForm m_form;
    int m_dimensions;
    galerkin::Control m_control;
    double m_cells_across;
    double m_pass_work = 0; // of the latest, in multiply-accumulates
    std::shared_ptr<const galerkin::Trajectory> m_latest;
};

} // namespace

Model stepped_model(const galerkin::Trajectory& trajectory, std::vector<double> parameters) {
    Model model;
    model.parameters = std::move(parameters);
    const Expr time = coordinate(trajectory.time_axis);
    for (const galerkin::TimeWindow& window : trajectory.windows) {
        Piece& piece = model.pieces.emplace_back(Piece{.local = {LocalNetworks(window.modes, trajectory.time_axis)}});
        if (&window != &trajectory.windows.back()) {
            piece.region = call(Op::LessEqual, trajectory.backwards ? std::vector<Expr>{window.end, time}
                                                                    : std::vector<Expr>{time, window.end});
        }
        for (int output = 0; const galerkin::TimeModes& modes : window.fields) {
            std::vector<Expr> outputs(modes.coefficients.size());
            std::ranges::generate(outputs, [&] { return local_field({0, output++}); });
            piece.fields.push_back(galerkin::sum_in_time(modes, time, outputs));
        }
    }
    return model;
}

void step_local_networks(Session& session, const HiddenLayerSource& source, Fit& best) {
    LocalStepping(session, source, best).run();
}

} // namespace pinnate
