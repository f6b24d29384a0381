#include "train/features.hpp"

#include "train/architecture.hpp"
#include "train/knob.hpp"
#include "train/physics_loss.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>
#include <numbers>

namespace pinnate {
namespace {

constexpr double pi = std::numbers::pi;

struct Spectrum {
    int waves = 0;
    std::vector<double> bandwidths; // the highest frequency along each coordinate, scaled to [-1, 1]
};

// Roberts's low-discrepancy sequence, kept to the half of the unit ball where the first entry is positive.
Columns spread_in_half_ball(std::size_t count, std::size_t dimensions, Random& random) {
    double root = 2;
    for (int step = 0; step < 50; ++step) {
        root = std::pow(1 + root, 1 / static_cast<double>(dimensions + 1));
    }
    std::vector<double> state(dimensions);
    std::ranges::generate(state, [&] { return uniform(random); });
    Columns points;
    while (points.size() < count) {
        std::vector<double> point;
        for (std::size_t axis = 0; axis < dimensions; ++axis) {
            state[axis] = std::fmod(state[axis] + std::pow(root, -1.0 - static_cast<double>(axis)), 1);
            point.push_back(axis == 0 ? state[axis] : 2 * state[axis] - 1);
        }
        if (dot(point, point) <= 1) {
            points.push_back(point);
        }
    }
    return points;
}

// A sine and a cosine of each frequency, under a last layer of zeros.
Network wave_network(const Setup& setup, const Box& box, const Spectrum& spectrum, Random& random) {
    Network network{.widths = {spectrum.waves, static_cast<int>(setup.scales.size())}, .activation = Activation::Sine};
    for (int axis = 0; axis < std::ssize(box); ++axis) {
        network.inputs.push_back(unit_coordinate(setup, box, axis));
    }
    const Columns directions = spread_in_half_ball((spectrum.waves + 1) / 2, box.size(), random);
    for (int wave = 0; wave < spectrum.waves; ++wave) {
        for (int axis = 0; axis < std::ssize(box); ++axis) {
            const double frequency = spectrum.bandwidths[axis] * directions[wave / 2][axis];
            network.weights.push_back(setup.exactly_periodic(axis) ? pi * std::round(frequency / pi) : frequency);
        }
    }
    for (int wave = 0; wave < spectrum.waves; ++wave) {
        network.weights.push_back(wave % 2 * pi / 2);
    }
    network.weights.resize(network.shape().weight_count());
    return network;
}

// Newton's method starts from the fields held as they were handed over.
void hold_handed_values(const Setup& setup, const Window& window, Model& model) {
    const int time = *setup.problem.time;
    Points start;
    for (const Interval& range : window.box) {
        start.coordinates.push_back({range.middle()});
    }
    start.coordinates[time] = {runs_backwards(setup.problem) ? window.box[time].high : window.box[time].low};
    const Columns values = field_values(setup.problem, *window.before, start);
    for (Piece& piece : model.pieces) {
        const std::span<double> biases = std::span(piece.networks[0].weights).last(values.size());
        for (std::size_t index = 0; index < values.size(); ++index) {
            biases[index] = (values[index][0] - setup.scales[index].centre) / setup.scales[index].spread;
        }
    }
}

class FeatureSearch {
public:
    FeatureSearch(Session& session, const Window& window, const Goal& goal)
        : m_session(session), m_setup(session.setup()), m_window(window), m_goal(goal),
          m_loss(physics_loss(m_setup, window)), m_dimensions(static_cast<double>(window.box.size())) {}

    Fit run() {
        const std::optional<int> fixed_width = m_setup.problem.training.width;
        attempt(first_spectrum(fixed_width.value_or(first_waves())));
        // An ordinary differential equation is better served by shorter windows.
        if (m_setup.has_time_alone() && m_goal.loss) {
            return m_best;
        }
        double earlier_loss = std::numeric_limits<double>::infinity();
        while (!finished()) {
            if (unknowns(m_spectrum) <= knob("SEARCH", 800) || fixed_width) {
                tune_bandwidths();
            }
            const Spectrum larger = grown(m_spectrum);
            // Slow gains at a low loss mean a singularity, which more waves would only chase.
            const bool promising = m_best.loss < earlier_loss / 6 || m_best.loss > 1e-2 || unknowns(larger) < 1300;
            if (finished() || fixed_width || !promising || unknowns(larger) > most_unknowns()) {
                break;
            }
            earlier_loss = m_best.loss;
            attempt(larger);
            m_spectrum = larger;
        }
        return m_best;
    }

private:
    [[nodiscard]] bool finished() const { return m_best.is_final() || m_session.spent() >= m_goal.until_spent; }
    [[nodiscard]] int first_waves() const { return m_dimensions == 1 ? 24 : 48 * static_cast<int>(m_dimensions); }
    [[nodiscard]] std::size_t most_unknowns() const { return m_dimensions == 1 ? 1500 : 4200; }

    [[nodiscard]] std::size_t unknowns(const Spectrum& spectrum) const {
        return spectrum.waves * m_setup.scales.size() * m_setup.subdomains.size();
    }

    [[nodiscard]] std::size_t points_for(const Spectrum& spectrum) const {
        const double per_wave = m_dimensions == 1 ? 5 : knob("ROWS", 2.5);
        const auto waves = static_cast<double>(spectrum.waves * m_setup.subdomains.size());
        return m_setup.problem.training.points.value_or(std::max(128, static_cast<int>(per_wave * waves)));
    }

    // Frequencies about as dense as those of a Fourier series on a box a few times larger.
    [[nodiscard]] Spectrum first_spectrum(int waves) const {
        const double ball = std::pow(pi, m_dimensions / 2) / std::tgamma(m_dimensions / 2 + 1);
        const double bandwidth = pi / knob("T", 3) * std::pow(waves / ball, 1 / m_dimensions);
        Spectrum spectrum{waves};
        for (int axis = 0; axis < std::ssize(m_window.box); ++axis) {
            spectrum.bandwidths.push_back(m_setup.exactly_periodic(axis) ? 2 * bandwidth : bandwidth);
        }
        return spectrum;
    }

    [[nodiscard]] Spectrum grown(Spectrum spectrum) const {
        constexpr double growth = 1.6;
        spectrum.waves = 2 * static_cast<int>(spectrum.waves * growth / 2);
        for (double& bandwidth : spectrum.bandwidths) {
            bandwidth *= std::pow(growth, 1 / m_dimensions);
        }
        return spectrum;
    }

    void tune_bandwidths() {
        for (std::size_t axis = 0; axis < m_window.box.size(); ++axis) {
            for (const double factor : {1.4, 1 / 1.4}) {
                bool moved = false;
                for (bool better = true; better && !finished(); moved = moved || better) {
                    Spectrum trial = m_spectrum;
                    trial.bandwidths[axis] *= factor;
                    better = attempt(trial);
                }
                if (moved) {
                    break;
                }
            }
        }
    }

    // Whether the spectrum is clearly better than the best so far.
    bool attempt(const Spectrum& spectrum) {
        Stage stage{
            .start = model_of(m_setup, m_window,
                              [&](const Box& box) { return wave_network(m_setup, box, spectrum, m_session.random()); }),
            .loss = m_loss,
            .points = points_for(spectrum),
            .phases = {{"least-squares", m_setup.is_linear() ? 1 : 12}},
            .goal = m_goal,
            .last_layers = 1,
            .patience = 3};
        if (m_window.before) {
            hold_handed_values(m_setup, m_window, stage.start);
        }
        Fit fit = train(std::move(stage), m_session);
        if (knob("TRACE", 0) && !m_setup.has_time_alone()) {
            fprintf(stderr, " waves %d K %.1f %.1f rms %.2e t %.2f\n", spectrum.waves, spectrum.bandwidths[0],
                    spectrum.bandwidths.back(), std::sqrt(fit.loss), m_session.seconds());
        }
        const bool better = m_best.model.pieces.empty() || fit.loss < 0.7 * m_best.loss;
        if (better) {
            m_spectrum = spectrum;
        }
        m_best.ending = fit.ending;
        if (better || fit.loss < m_best.loss || fit.ending == Ending::Converged) {
            m_best = std::move(fit);
        }
        return better;
    }

    Session& m_session;
    const Setup& m_setup;
    const Window& m_window;
    const Goal& m_goal;
    Loss m_loss;
    double m_dimensions;
    Spectrum m_spectrum;
    Fit m_best;
};

} // namespace

bool suits_features(const Setup& setup) {
    const TrainingOverrides& training = setup.problem.training;
    if (training.method) {
        return training.method == "least-squares";
    }
    const bool descent_asked_for = training.optimiser || training.depth || training.width || training.activation;
    return !descent_asked_for && setup.problem.coordinates.size() <= 4 &&
           (setup.is_linear() || (setup.has_time_alone() && setup.is_causal()));
}

Fit fit_features(Session& session, const Window& window, const Goal& goal) {
    return FeatureSearch(session, window, goal).run();
}

} // namespace pinnate
