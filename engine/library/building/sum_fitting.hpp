#pragma once

#include "library/building/workers.hpp"
#include "library/reduced/term_sampler.hpp"

namespace pinnate {

// One member at one time, in some state.
struct Draw {
    std::vector<double> parameters; // as a moment takes them
    double time = 0;
    double amplitude = 1; // that its errors are relative to
    std::vector<double> values;
    std::vector<double> rates;
};

// A sum over the mesh that is to be sampled.
struct SumTask {
    std::vector<std::pair<int, std::vector<galerkin::Site>>> terms; // ascending integrands, and where each is summed
    std::vector<int> rows;
    // For a matrix: the order of the rates that it holds the slopes by. Otherwise the rows are tested with the modes,
    // or if they are a last row, just added up.
    std::optional<int> rate;
    bool has_home_weights = false; // so that `sample` gives none
    // The entries, once the sampler is placed.
    std::function<std::span<const double>(TermSampler&, const Draw&)> sample;
    Matrix response; // what an error of the tested rows does, relative to the solution; or of the sum
    Columns offsets; // for a matrix: some vectors that it will multiply, each relative to its solution
    double accuracy = 0;
};

class SumFitter {
public:
    // All must outlive it. The basis needs its space, motion, modes and origin.
    SumFitter(const FamilyForm& form, const ReducedBasis& basis, int rule_points, Workers& workers);

    // Summed over every point, for each draw. A matrix goes column after column.
    [[nodiscard]] Columns exact(const SumTask& task, std::span<const Draw> draws) const;
    // It is cut short once the share `until` of the time is spent.
    [[nodiscard]] SampledSum fit(SumTask task, std::span<const Draw> draws, double until) const;

private:
    struct Candidates {
        TermSamples samples;
        std::vector<double> scales; // by entry: how much its error matters
    };

    [[nodiscard]] Mesh mesh_for(const Draw& draw) const;
    [[nodiscard]] Matrix sampled(const SumTask& task, const Candidates& candidates, std::span<const Draw> draws) const;
    [[nodiscard]] Candidates all_candidates(const SumTask& task, const Draw& any) const;
    void add_exact(const SumTask& task, const TermSamples& samples, std::span<const Draw> draws,
                   std::span<const Mesh> meshes, Columns& sums) const;

    const FamilyForm& m_form;
    const ReducedBasis& m_basis;
    int m_rule_points;
    Workers& m_workers;
};

} // namespace pinnate
