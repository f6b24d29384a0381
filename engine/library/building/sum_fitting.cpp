#include "library/building/sum_fitting.hpp"

#include "base/scatter.hpp"
#include "compute/triangular.hpp"
#include "library/motion/pivots.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

// The terms of a sum are evaluated at some hundreds of candidate points, for many draws. Pivoting finds the draws that
// span the rest, and only for those is the whole sum taken, until further ones change it too little to matter
// (Casenave, Ern and Lelièvre, Advances in Computational Mathematics 41, 2015). Pivoting again finds twice as many
// terms as that, from which least squares tell how much of each such draw a new one holds (Peherstorfer, Drmač and
// Gugercin, SIAM Journal on Scientific Computing 42, 2020).
namespace pinnate {
namespace {

constexpr std::size_t most_pilot_points = 4000; // of one integrand
constexpr std::size_t pilot_draws = 24;
constexpr double most_candidate_points = 1200;
constexpr double most_candidate_entries = 8000;
constexpr double even_share = 0.2; // of the candidates, which are taken whatever they seem to matter
constexpr double least_point_effect = 0.01;
constexpr double negligible_entry = 1e-13;
constexpr std::size_t few_draws = 150;
constexpr std::size_t draws_per_part = 3;
constexpr std::size_t matrices_at_a_time = 16;
constexpr std::size_t vectors_at_a_time = 48;
constexpr std::size_t slight_parts = 6; // in a row, after which no more are sought
constexpr int sample_rounds = 2;
constexpr std::size_t chunk_points = 128;
constexpr std::size_t summing_jobs = 8;

TermSamples with_rows(TermSamples samples, const SumTask& task, std::size_t columns) {
    for (int point = 0; point < std::ssize(samples.points); ++point) {
        for (const int row : task.rows) {
            for (int column = 0; std::cmp_less(column, columns); ++column) {
                samples.entries.push_back({point, row, column});
            }
        }
    }
    return samples;
}

// `chosen` are ascending entries.
TermSamples subset_of(const TermSamples& all, std::span<const std::size_t> chosen) {
    TermSamples samples;
    for (int last = -1; const std::size_t index : chosen) {
        TermSamples::Entry entry = all.entries[index];
        if (std::exchange(last, entry.point) != entry.point) {
            samples.integrands.push_back(all.integrands[entry.point]);
            samples.points.push_back(all.points[entry.point]);
        }
        entry.point = static_cast<int>(samples.points.size()) - 1;
        samples.entries.push_back(entry);
    }
    return samples;
}

// Of entries whose kind is ever other than zero, those at points that are drawn by how much they matter. The scales
// become those of the entries that are kept.
std::vector<std::size_t> thinned(const TermSamples& samples, const Matrix& pilot, std::vector<double>& scales) {
    const auto kind_of = [&](const TermSamples::Entry& entry) {
        return std::array{samples.integrands[entry.point], entry.row, entry.column};
    };
    std::map<std::array<int, 3>, double> by_kind;
    std::vector<double> sizes(samples.points.size());
    double total = 0;
    for (std::size_t index = 0; index < pilot.rows(); ++index) {
        double size = 0;
        for (std::size_t draw = 0; draw < pilot.columns(); ++draw) {
            size = std::max(size, std::abs(pilot(index, draw)));
        }
        by_kind[kind_of(samples.entries[index])] += size;
        sizes[samples.entries[index].point] += size;
        total += size;
    }
    std::vector<std::size_t> active;
    std::set<int> points;
    for (std::size_t index = 0; index < pilot.rows(); ++index) {
        if (by_kind[kind_of(samples.entries[index])] > negligible_entry * total) {
            active.push_back(index);
            points.insert(samples.entries[index].point);
        }
    }
    const auto count = static_cast<double>(points.size());
    const double wanted =
        std::min(most_candidate_points, most_candidate_entries * count / static_cast<double>(active.size()));
    std::vector<std::size_t> kept;
    std::vector<double> kept_scales;
    for (const std::size_t index : active) {
        const int point = samples.entries[index].point;
        const double chance = wanted >= count || samples.points[point].facet == galerkin::Site::single
                                  ? 1
                                  : std::min(1.0, wanted * std::lerp(sizes[point] / total, 1 / count, even_share));
        if (scatter(point) < chance) {
            kept.push_back(index);
            kept_scales.push_back(scales[index] / chance);
        }
    }
    scales = std::move(kept_scales);
    return kept;
}

Pivots pivots_of(Matrix& snapshots) {
    Matrix products(snapshots.columns(), snapshots.columns());
    multiply_add(products.view(), 1, snapshots.view().transposed(), snapshots.view(), Part::Lower);
    mirror_lower(products);
    std::vector<double> squares(products.rows());
    std::ranges::for_each(squares, [&, index = std::size_t{0}](double& square) mutable {
        square = products(index, index);
        ++index;
    });
    return choose_pivots(
        squares,
        [&](std::size_t index) { return std::vector(products.column(index).begin(), products.column(index).end()); },
        snapshots.columns() / draws_per_part);
}

double effect_of(const SumTask& task, std::span<const double> error) {
    if (!task.rate) {
        return norm_of(times(task.response, error));
    }
    const std::size_t size = task.response.rows();
    double squares = 0;
    for (const std::vector<double>& offset : task.offsets) {
        std::vector<double> rows(size);
        for (std::size_t column = 0; column < size; ++column) {
            add_scaled(rows, offset[column], error.subspan(column * size, size));
        }
        squares += std::pow(norm_of(times(task.response, rows)), 2);
    }
    return std::sqrt(squares / static_cast<double>(task.offsets.size()));
}

// Rounds a part to single precision, which halves what a file needs, unless that would matter.
bool shorten(std::vector<double>& part, const SumTask& task, double amplitude) {
    constexpr double rounding_share = 0.01; // of the accuracy
    std::vector<double> rounded(part.size());
    std::ranges::transform(part, rounded.begin(), [](double value) { return static_cast<float>(value); });
    std::vector<double> error = rounded;
    add_scaled(error, -1, part);
    const bool is_harmless = amplitude * effect_of(task, error) < rounding_share * task.accuracy;
    if (is_harmless) {
        part = std::move(rounded);
    }
    return is_harmless;
}

bool is_symmetric(std::span<const double> matrix, std::size_t size) {
    constexpr double symmetric_rounding = 1e-9;
    for (std::size_t column = 0; column < size; ++column) {
        for (std::size_t row = column + 1; row < size; ++row) {
            const double scale = std::sqrt(std::abs(matrix[row * size + row] * matrix[column * size + column]));
            if (std::abs(matrix[column * size + row] - matrix[row * size + column]) > symmetric_rounding * scale) {
                return false;
            }
        }
    }
    return true;
}

std::vector<double> lower_half(std::span<const double> matrix, std::size_t size) {
    std::vector<double> half;
    for (std::size_t column = 0; column < size; ++column) {
        std::ranges::copy(matrix.subspan(column * size + column, size - column), std::back_inserter(half));
    }
    return half;
}

// `modes` have a row for each part and a column for each candidate entry.
void set_samples(SampledSum& sum, const Matrix& modes, const TermSamples& candidates, std::span<const double> scales) {
    const std::vector<std::size_t> chosen = spanning_columns(modes, sample_rounds);
    sum.samples = subset_of(candidates, chosen);
    sum.shares.reset(modes.rows(), chosen.size());
    for (std::size_t index = 0; index < chosen.size(); ++index) {
        std::ranges::copy(modes.column(chosen[index]), sum.shares.column(index).begin());
    }
    Matrix normal = product(sum.shares.view(), sum.shares.view().transposed());
    DenseLu factors;
    factors.factorise(normal.view());
    for (std::size_t index = 0; index < chosen.size(); ++index) {
        factors.solve(sum.shares.column(index));
        std::ranges::for_each(sum.shares.column(index), [&](double& share) { share *= scales[chosen[index]]; });
    }
}

} // namespace

SumFitter::SumFitter(const FamilyForm& form, const ReducedBasis& basis, int rule_points, Workers& workers)
    : m_form(form), m_basis(basis), m_rule_points(rule_points), m_workers(workers) {}

Mesh SumFitter::mesh_for(const Draw& draw) const {
    const Mesh& home = m_basis.space->mesh();
    Mesh mesh = home;
    m_basis.motion.displace(home, m_basis.motion.amplitudes(home, draw.parameters).value_or(std::vector<double>()),
                            mesh);
    return mesh;
}

void SumFitter::add_exact(const SumTask& task, const TermSamples& samples, std::span<const Draw> draws,
                          std::span<const Mesh> meshes, Columns& sums) const {
    const Matrix table = mode_table(*m_basis.space, m_basis.modes, samples.points);
    TermSampler sampler(m_form, samples, table, m_basis.origin);
    const std::size_t size = task.response.columns();
    sampler.place(m_basis.space->mesh());
    Matrix tests(size, samples.entries.size());
    for (std::size_t index = 0; const TermSamples::Entry& entry : samples.entries) {
        const bool is_last_row = std::cmp_equal(entry.row, m_form.jets() + m_form.numbers());
        add_scaled(tests.column(index++), task.has_home_weights ? sampler.weight(entry.point) : 1,
                   is_last_row ? std::span<const double>(std::array{1.0})
                               : table.column(sampler.column_of(entry.point, entry.row)));
    }
    for (std::size_t index = 0; index < draws.size(); ++index) {
        sampler.place(meshes[index]);
        if (task.rate) {
            sampler.linearise({draws[index].time, 0, {}, draws[index].parameters});
            multiply_add({sums[index].data(), size, size, 1, size}, 1, tests.view(),
                         view_of(sampler.linear_slopes(*task.rate)).transposed());
        } else {
            add_scaled(sums[index], 1, times(tests, task.sample(sampler, draws[index])));
        }
    }
}

Columns SumFitter::exact(const SumTask& task, std::span<const Draw> draws) const {
    std::vector<Mesh> meshes;
    std::ranges::transform(draws, std::back_inserter(meshes), [this](const Draw& draw) { return mesh_for(draw); });
    std::vector<TermSamples> chunks;
    for (const auto& [integrand, sites] : task.terms) {
        for (const galerkin::Site& site : sites) {
            if (chunks.empty() || chunks.back().points.size() >= chunk_points) {
                chunks.emplace_back();
            }
            std::ranges::copy(galerkin::points_of(site, m_basis.space->mesh().dimensions, m_rule_points),
                              std::back_inserter(chunks.back().points));
            chunks.back().integrands.resize(chunks.back().points.size(), integrand);
        }
    }
    const std::size_t size = task.response.columns();
    Columns total(draws.size(), std::vector<double>(task.rate ? size * size : size));
    const auto job = [&](std::size_t first) {
        Columns sums = total;
        for (std::size_t chunk = first; chunk < chunks.size(); chunk += summing_jobs) {
            add_exact(task, with_rows(chunks[chunk], task, 1), draws, meshes, sums);
        }
        return sums;
    };
    for (const Columns& sums : m_workers.map(std::min(summing_jobs, chunks.size()), job)) {
        for (std::size_t index = 0; index < total.size(); ++index) {
            add_scaled(total[index], 1, sums[index]);
        }
    }
    return total;
}

Matrix SumFitter::sampled(const SumTask& task, const Candidates& candidates, std::span<const Draw> draws) const {
    const Matrix table = mode_table(*m_basis.space, m_basis.modes, candidates.samples.points);
    const std::vector<Columns> parts = m_workers.map(summing_jobs, [&](std::size_t first) {
        TermSampler sampler(m_form, candidates.samples, table, m_basis.origin);
        Columns found;
        for (std::size_t index = first; index < draws.size(); index += summing_jobs) {
            sampler.place(mesh_for(draws[index]));
            std::vector<double>& own = found.emplace_back(candidates.scales.size());
            const double factor = task.rate ? 1 : 1 / draws[index].amplitude;
            std::ranges::transform(task.sample(sampler, draws[index]), candidates.scales, own.begin(),
                                   [factor](double value, double scale) { return factor * scale * value; });
            // A law may have no value in a state that was only guessed.
            if (!std::isfinite(dot(own, own))) {
                std::ranges::fill(own, 0);
            }
        }
        return found;
    });
    Matrix snapshots(candidates.scales.size(), draws.size());
    for (std::size_t index = 0; index < draws.size(); ++index) {
        std::ranges::copy(parts[index % summing_jobs][index / summing_jobs], snapshots.column(index).begin());
    }
    return snapshots;
}

SumFitter::Candidates SumFitter::all_candidates(const SumTask& task, const Draw& any) const {
    const Mesh& mesh = m_basis.space->mesh();
    TermSamples points;
    std::vector<double> represented;
    for (const auto& [integrand, sites] : task.terms) {
        std::vector<galerkin::Site> own;
        std::ranges::for_each(sites, [&](const galerkin::Site& site) {
            std::ranges::copy(galerkin::points_of(site, mesh.dimensions, m_rule_points), std::back_inserter(own));
        });
        const std::size_t stride = (own.size() + most_pilot_points - 1) / most_pilot_points;
        for (std::size_t first = 0; first < own.size(); first += stride) {
            points.points.push_back(own[std::min(own.size() - 1, first + mixed(first, 0) % stride)]);
        }
        points.integrands.resize(points.points.size(), integrand);
        represented.resize(points.points.size(), static_cast<double>(stride));
    }
    Candidates found{with_rows(std::move(points), task, task.rate ? m_form.jets() + m_form.numbers() : 1)};
    const Matrix table = mode_table(*m_basis.space, m_basis.modes, found.samples.points);
    const bool is_plain_sum = std::cmp_equal(task.rows.front(), m_form.jets() + m_form.numbers());
    const Matrix responses = is_plain_sum ? Matrix() : product(view_of(task.response), view_of(table));
    const Matrix offsets =
        task.rate ? product(view_of(from_columns(task.offsets)).transposed(), view_of(table)) : Matrix();
    TermSampler sampler(m_form, found.samples, table, m_basis.origin);
    sampler.place(mesh);
    for (const TermSamples::Entry& entry : found.samples.entries) {
        found.scales.push_back(
            represented[entry.point] *
            (is_plain_sum ? 1 : norm_of(responses.column(sampler.column_of(entry.point, entry.row)))) *
            (task.rate ? norm_of(offsets.column(sampler.column_of(entry.point, entry.column))) : 1) *
            (task.has_home_weights ? sampler.weight(entry.point) : 1));
    }
    // A condition at one point that the anchors meet exactly seems not to matter, yet without it a level would be free.
    for (std::size_t index = 0;
         const double slope : task.rate ? task.sample(sampler, any) : std::span<const double>()) {
        const bool is_single = found.samples.points[found.samples.entries[index].point].facet == galerkin::Site::single;
        found.scales[index] = is_single && slope != 0
                                  ? std::max(found.scales[index], least_point_effect / std::abs(slope))
                                  : found.scales[index];
        ++index;
    }
    return found;
}

SampledSum SumFitter::fit(SumTask task, std::span<const Draw> draws, double until) const {
    Candidates candidates = all_candidates(task, draws.front());
    const std::vector<std::size_t> kept =
        thinned(candidates.samples, sampled(task, candidates, draws.first(std::min(pilot_draws, draws.size()))),
                candidates.scales);
    candidates.samples = subset_of(candidates.samples, kept);
    SampledSum sum{.parts =
                       Matrix(task.rate ? task.response.rows() * task.response.rows() : task.response.columns(), 0)};
    if (kept.empty()) {
        return sum;
    }
    std::erase_if(task.rows, [&](int row) {
        return std::ranges::count(candidates.samples.entries, row, &TermSamples::Entry::row) == 0;
    });
    Matrix snapshots = sampled(task, candidates, draws.first(std::min(few_draws, draws.size())));
    Pivots pivots = pivots_of(snapshots);
    if (draws.size() > few_draws && pivots.chosen.size() * draws_per_part >= few_draws) {
        snapshots = sampled(task, candidates, draws);
        pivots = pivots_of(snapshots);
    }

    Columns parts;
    std::size_t needed = 1;
    bool symmetric = task.rate.has_value();
    while (parts.size() < std::min(pivots.chosen.size(), needed + slight_parts) &&
           (parts.empty() || m_workers.spent() < until)) {
        std::vector<Draw> next;
        while (next.size() <
               std::min(task.rate ? matrices_at_a_time : vectors_at_a_time, pivots.chosen.size() - parts.size())) {
            next.push_back(draws[pivots.chosen[parts.size() + next.size()]]);
        }
        for (auto draw = next.begin(); std::vector<double> & part : exact(task, next)) {
            const std::size_t index = parts.size();
            symmetric = symmetric && is_symmetric(part, task.response.rows());
            std::ranges::for_each(part,
                                  [factor = task.rate ? 1 : 1 / draw++->amplitude](double& value) { value *= factor; });
            for (std::size_t earlier = 0; earlier < index; ++earlier) {
                add_scaled(part, -pivots.lower(index, earlier), parts[earlier]);
            }
            needed = effect_of(task, part) > task.accuracy ? index + 1 : needed;
            std::ranges::for_each(part, [&](double& value) { value /= pivots.lower(index, index); });
            parts.push_back(std::move(part));
        }
    }
    // Where pivoting has left nothing, the sum is exact, and is kept so.
    const bool is_exact = parts.size() == pivots.chosen.size() && parts.size() <= needed + slight_parts;
    parts.resize(is_exact ? parts.size() : std::min(parts.size(), needed + 1));
    if (parts.empty()) {
        return sum;
    }
    for (std::size_t index = parts.size(); index-- > 0;) {
        if (!shorten(parts[index], task, pivots.lower(index, index))) {
            break;
        }
    }
    if (symmetric) {
        std::ranges::for_each(parts, [&](std::vector<double>& part) { part = lower_half(part, task.response.rows()); });
    }
    sum.parts = from_columns(parts);
    Matrix modes(parts.size(), snapshots.rows());
    for (std::size_t index = 0; index < parts.size(); ++index) {
        for (std::size_t entry = 0; entry < snapshots.rows(); ++entry) {
            modes(index, entry) = snapshots(entry, pivots.chosen[index]);
        }
    }
    solve_lower(pivots.lower.view().block(0, 0, parts.size(), parts.size()), modes.view());
    set_samples(sum, modes, candidates.samples, candidates.scales);
    return sum;
}

} // namespace pinnate
