#pragma once

#include "train/trainer.hpp"

namespace pinnate {

// Least squares on ever more random sine waves. Their highest frequency along each coordinate is found by trial.
class WaveSearch {
public:
    // Makes a first, small fit. The arguments must outlive the search.
    WaveSearch(Session& session, const Window& window, const Goal& goal);

    // Slow gains mean a singularity, which more waves would only chase, or an oscillation that is not yet resolved.
    enum class Patience { WhileQuick, UntilResolved };
    void grow(Patience patience);

    [[nodiscard]] bool finished() const;
    [[nodiscard]] const Fit& best() const { return m_best; }

    struct Spectrum {
        int waves = 0;
        std::vector<double> bandwidths; // the highest frequency along each coordinate, scaled to [-1, 1]
    };

private:
    [[nodiscard]] std::size_t unknowns(const Spectrum& spectrum) const;
    void tune_bandwidths();
    bool attempt(const Spectrum& spectrum);

    Session& m_session;
    const Setup& m_setup;
    const Window& m_window;
    const Goal& m_goal;
    Loss m_loss;
    Spectrum m_spectrum;
    Fit m_best;
};

} // namespace pinnate
