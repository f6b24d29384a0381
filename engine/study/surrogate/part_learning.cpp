#include "study/surrogate/part_learning.hpp"

#include "base/infinity.hpp"
#include "study/surrogate/node_mesh.hpp"
#include "study/surrogate/part_errors.hpp"

#include <pinnate/execution.hpp>

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

constexpr std::size_t first_samples = 400;
constexpr std::size_t watched_members = 200; // these, and some corners, tell when to end
constexpr std::size_t tested_members = 500;
constexpr std::size_t tested_corners = 64;
constexpr std::size_t samples_per_batch = 256; // whole answers are large
constexpr std::size_t samples_per_term = 3;
constexpr std::size_t most_terms = 5000;
constexpr double term_growth = 1.4;
constexpr double round_growth = 2.5; // of a round's time over that of the last
constexpr double aimed_share = 0.75; // of the tolerance, as other members may be worse than those watched
constexpr double compared_quantile = 0.75;
// Learning has stalled if two rounds leave more than this of the worst error, and of the median unless all are met.
constexpr double stalled_share = 0.9;

constexpr std::size_t shown_members = 8;
constexpr std::size_t most_node_values = 20'000; // unless the cells are not cut at all
constexpr int most_cuts = 32;

// Polynomials for one coding, with the members that they have learned from.
struct Learner {
    Learner(MemberCoding own, std::span<const MemberSample> members)
        : coding(std::move(own)), fit(members.front().inputs.size()) {
        coding.encode(members, samples);
        fit.fit(samples);
    }

    [[nodiscard]] std::size_t next_terms() const {
        return std::min(most_terms,
                        static_cast<std::size_t>(term_growth * static_cast<double>(fit.terms().size())) + 2);
    }
    [[nodiscard]] std::size_t samples_lacking() const {
        return samples_per_term * next_terms() - std::min(samples_per_term * next_terms(), samples.points.size());
    }

    // For each member, the largest share of its tolerance that any error has.
    [[nodiscard]] std::vector<double> shares(const ReducedForm& reduced, std::span<const MemberSample> members) const {
        const std::vector<std::pair<std::string, double>> limits = error_limits(reduced);
        std::vector<double> found;
        for (const std::vector<double>& errors : errors_of(coding.part_with(fit), coding.modes(), reduced, members)) {
            double& worst = found.emplace_back(0);
            for (std::size_t index = 0; index < limits.size(); ++index) {
                worst = std::max(worst, errors[index] / limits[index].second);
            }
        }
        return found;
    }

    MemberCoding coding;
    FitSamples samples;
    ChebyshevFit fit;
};

// Of the codings, that which does best with the terms that the first members allow.
Learner first_learner(const ReducedForm& reduced, MemberSampler& sampler, std::span<const MemberSample> watched) {
    const std::vector<MemberSample> members = sampler.draw(TaskDensity::Arcsine, first_samples);
    const MemberCoding coding(reduced, members);
    std::vector<Learner> learners;
    learners.emplace_back(coding, members);
    learners.emplace_back(coding.without_growth(), members);
    if (is_one_system(*reduced.basis)) {
        learners.emplace_back(coding.with_system(members, sampler.logarithmic_for_shares()), members);
    }
    std::vector<double> misses(learners.size());
    std::ranges::transform(learners, misses.begin(), [&](Learner& learner) {
        std::vector<double> shares = learner.shares(reduced, watched);
        while (learner.samples_lacking() == 0 && std::ranges::max(shares) > aimed_share) {
            learner.fit.grow(learner.next_terms(), learner.samples);
            shares = learner.shares(reduced, watched);
        }
        return quantile_of(shares, compared_quantile);
    });
    return std::move(learners[std::ranges::min_element(misses) - misses.begin()]);
}

bool has_stalled(const Columns& rounds) {
    const auto is_left = [&](double quantile) {
        return quantile_of(rounds.back(), quantile) > stalled_share * quantile_of(rounds.end()[-3], quantile);
    };
    return rounds.size() >= 3 && is_left(1) && (is_left(0.5) || std::ranges::max(rounds.back()) <= 1);
}

// As finely cut as the tolerance asks and the size of the file allows.
void add_mesh(LearnedPart& learned, const ReducedBasis& basis, const Matrix& modes,
              std::span<const MemberSample> members) {
    const galerkin::Space& space = *basis.space;
    members = members.first(std::min(shown_members, members.size()));
    Columns shown;
    for (const MemberSample& member : members) {
        const std::vector<ReducedState>& states = member.solution.path.states;
        shown.push_back(states[states.size() - 1 - shown.size() * states.size() / members.size()].values);
    }
    const Matrix shown_weights = product(from_columns(shown).view().transposed(), view_of(basis.modes));
    NodeMesh mesh;
    learned.between_nodes = infinity;
    for (int cuts = 1; cuts <= most_cuts && learned.between_nodes > basis.tolerance; cuts += 1 + cuts / 4) {
        NodeMesh finer = cut_mesh(space.mesh(), cuts);
        if (cuts > 1 && finer.nodes.size() * space.fields() > most_node_values) {
            break;
        }
        mesh = std::move(finer);
        learned.between_nodes = 0;
        for (auto member = members.begin(); const auto& errors : interpolation_errors(space, shown_weights, cuts)) {
            for (auto error = errors.begin(); const double variation : (member++)->solution.variations) {
                learned.between_nodes = std::max(learned.between_nodes, *error++ / variation);
            }
        }
    }
    const Matrix values = fields_at(space, product(view_of(modes).transposed(), view_of(basis.modes)), mesh.nodes);
    learned.part.modes = {{mesh.nodes.size(), space.fields(), modes.columns()}};
    for (std::size_t column = 0; column < values.columns(); ++column) {
        std::ranges::copy(values.column(column), std::back_inserter(learned.part.modes.values));
    }
    learned.part.motion = motion_of_nodes(basis, mesh);
    learned.part.cells = std::move(mesh.cells);
}

} // namespace

LearnedPart learn_part(const std::shared_ptr<const ReducedForm>& reduced, double seconds, const std::stop_token& stop) {
    const Stopwatch clock;
    const auto has_time = [&](double needed) { return !stop.stop_requested() && clock.seconds() + needed < seconds; };
    MemberSampler sampler(reduced);
    const std::vector<MemberSample> tested = sampler.draw(TaskDensity::Family, tested_members);
    const std::vector<MemberSample> corners = sampler.draw(TaskDensity::Corners, tested_corners);
    std::vector<MemberSample> watched = sampler.draw(TaskDensity::Arcsine, watched_members);
    std::ranges::move(sampler.draw(TaskDensity::Corners, tested_corners), std::back_inserter(watched));
    Learner learner = first_learner(*reduced, sampler, watched);
    Columns rounds; // of the watched members' shares
    double round = 0;
    while (has_time(round_growth * round) && learner.fit.terms().size() < most_terms) {
        rounds.push_back(learner.shares(*reduced, watched));
        if (std::ranges::max(rounds.back()) <= aimed_share || has_stalled(rounds)) {
            break;
        }
        const double before = clock.seconds();
        while (learner.samples_lacking() > 0 && has_time(0)) {
            learner.coding.encode(sampler.draw(TaskDensity::Arcsine, samples_per_batch), learner.samples);
        }
        if (has_time(0)) {
            learner.fit.grow(learner.next_terms(), learner.samples);
        }
        round = clock.seconds() - before;
    }
    const MemberCoding& coding = learner.coding;
    LearnedPart learned{.part = coding.part_with(learner.fit),
                        .samples = learner.samples.points.size(),
                        .unanswered = sampler.unanswered()};
    add_mesh(learned, *reduced->basis, coding.modes(), tested);
    learned.errors = errors_of(learned.part, coding.modes(), *reduced, tested);
    learned.corner_errors = errors_of(learned.part, coding.modes(), *reduced, corners);
    for (const MemberSample& member : tested) {
        const MemberAnswer answer = answer_of(member.solution, *reduced->basis, reduced->family.problem());
        learned.library_estimate = std::max(learned.library_estimate, std::min(answer.least_tolerance, 1.0));
    }
    for (const std::vector<MemberSample>* members : {&tested, &corners}) {
        for (const MemberSample& member : *members) {
            learned.stops.insert(learned.stops.end(), member.stops.begin(), member.stops.end());
        }
    }
    return learned;
}

} // namespace pinnate
