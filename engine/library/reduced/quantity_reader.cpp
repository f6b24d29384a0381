#include "library/reduced/quantity_reader.hpp"

#include "base/infinity.hpp"
#include "geometry/mesh/simplex_rule.hpp"

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

// Of a cell: how far outside it a point may be, before others are tried and after.
constexpr double hinted_depth = -1e-4;
constexpr double least_depth = -1e-2;
constexpr double unmoved_point = 1e-12;
constexpr double bulge_margin = 0.5; // of a curved cell's box
// Of a cell, and of a step in time: the first stride of a climb to an extreme, and the last.
constexpr double first_stride = 0.5;
constexpr double last_stride = 5e-3;
constexpr double stride_fall = 4;
constexpr int most_strides = 60;
// Another climb sets out from a point within this share of the samples' range of the peak, and beyond the next share of
// their extent from where the others did.
constexpr double rival_peak_share = 0.02;
constexpr double peak_reach_share = 0.15;
constexpr int most_climbs = 3;
constexpr int time_rule_points = 3;
constexpr std::size_t range_times = 4;

double depth_of(const Barycentric& point, int dimensions) {
    return std::ranges::min(std::span(point).first(dimensions + 1));
}

bool may_hold(const Mesh& mesh, const Simplex& cell, const Vector3& position) {
    for (int c = 0; c < mesh.dimensions; ++c) {
        Interval range{infinity, -infinity};
        for (const int vertex : std::span(cell.vertices).first(mesh.corner_count())) {
            range = {std::min(range.low, mesh.vertices[vertex][c]), std::max(range.high, mesh.vertices[vertex][c])};
        }
        const double margin = range.length() * (cell.shape >= 0 ? bulge_margin : -least_depth);
        if (position[c] < range.low - margin || position[c] > range.high + margin) {
            return false;
        }
    }
    return true;
}

// The same point in another cell or facet, if that holds it.
std::optional<galerkin::Site> restated_in(galerkin::Site other, const galerkin::Site& site, const Mesh& mesh) {
    other.point = {};
    for (int corner = 0; corner <= mesh.dimensions; ++corner) {
        const std::array<int, 4>& vertices = mesh.cells[other.cell].vertices;
        const auto there = std::ranges::find(vertices, mesh.cells[site.cell].vertices[corner]) - vertices.begin();
        if (site.point[corner] > 0) {
            if (there > mesh.dimensions || there == other.facet) {
                return {};
            }
            other.point[there] = site.point[corner];
        }
    }
    return other;
}

// The site, and those a stride from it towards each corner of each of the `nearby` cells or facets that hold it.
std::vector<galerkin::Site> sites_around(const galerkin::Site& site, std::span<const galerkin::Site> nearby,
                                         const Mesh& mesh, double stride) {
    std::vector sites{site};
    for (const galerkin::Site& other : nearby) {
        const std::optional<galerkin::Site> own = restated_in(other, site, mesh);
        for (int from = 0; own && from <= mesh.dimensions; ++from) {
            for (int to = 0; to <= mesh.dimensions && own->point[from] > 0; ++to) {
                if (to != from && to != own->facet) {
                    Barycentric& point = sites.emplace_back(*own).point;
                    point[to] += std::min(stride, point[from]);
                    point[from] -= std::min(stride, point[from]);
                }
            }
        }
    }
    return sites;
}

} // namespace

std::optional<CellPoint> locate_from(const Mesh& mesh, const Vector3& position, std::size_t hint) {
    CellPoint best{hint, CellMap(mesh, hint).invert(position)};
    for (std::size_t cell = 0; cell < mesh.cells.size() && !(depth_of(best.point, mesh.dimensions) > hinted_depth);
         ++cell) {
        if (may_hold(mesh, mesh.cells[cell], position)) {
            const Barycentric point = CellMap(mesh, cell).invert(position);
            best = depth_of(point, mesh.dimensions) > depth_of(best.point, mesh.dimensions) ? CellPoint{cell, point}
                                                                                            : best;
        }
    }
    return depth_of(best.point, mesh.dimensions) > least_depth ? std::optional(best) : std::nullopt;
}

QuantityReader::QuantityReader(const ReducedForm& reduced, ReducedSystem& system)
    : m_reduced(reduced), m_system(system) {
    const auto sampler = [&](const TabulatedSamples& each) {
        return TermSampler(*reduced.form, each.samples, each.table, {});
    };
    std::ranges::transform(reduced.integrals, std::back_inserter(m_integrals), sampler);
    std::ranges::transform(reduced.places, std::back_inserter(m_places), sampler);
    std::ranges::transform(reduced.probes, std::back_inserter(m_probes), sampler);
    for (const SampledSum& sum : reduced.basis->integrals) {
        m_integral_shares.push_back(sum.empty()
                                        ? std::vector<double>()
                                        : transposed_times(sum.shares, transposed_times(sum.parts, std::array{1.0})));
    }
}

void QuantityReader::set_state(TermSampler& sampler, double time) {
    m_path->read(time, m_state);
    sampler.set_state(m_state.values);
    if (!m_state.rates.empty()) {
        sampler.set_state(m_state.rates, 1);
    }
}

std::vector<double> QuantityReader::times_for(const QuantityTerm& reading) const {
    if (reading.time) {
        return {value_of(*reading.time, m_system.moment(0).parameters)};
    }
    std::vector<double> times;
    std::ranges::transform(m_path->states, std::back_inserter(times), &ReducedState::time);
    return times;
}

double QuantityReader::integral(std::size_t index) {
    TermSampler& sampler = m_integrals[index];
    sampler.place(m_system.mesh());
    const auto at = [&](double time) {
        set_state(sampler, time);
        return dot(m_integral_shares[index], sampler.rows(m_system.moment(time)));
    };
    const std::vector<double> times = times_for(*m_reduced.form->integrals[index]);
    const SimplexRule& rule = simplex_rule(1, time_rule_points);
    double total = times.size() == 1 ? at(times.front()) : 0;
    for (std::size_t next = 1; next < times.size(); ++next) {
        for (std::size_t point = 0; point < rule.points.size() && times[next] > times[next - 1]; ++point) {
            total += (times[next] - times[next - 1]) * rule.shares[point] *
                     at(std::lerp(times[next - 1], times[next], rule.points[point][0]));
        }
    }
    return total;
}

std::vector<QuantityReader::Spot> QuantityReader::spots_of(TermSampler& sampler, const TermSamples& samples,
                                                           std::span<const double> times) {
    std::vector<Spot> spots;
    spots.reserve(samples.points.size());
    sampler.place(m_system.mesh());
    for (const galerkin::Site& site : samples.points) {
        spots.push_back({-infinity, site, times.front(), sampler.position(spots.size())});
    }
    for (const double time : times) {
        set_state(sampler, time);
        for (auto spot = spots.begin(); const double value : sampler.values(m_system.moment(time))) {
            if (value > spot->value) {
                spot->value = value;
                spot->time = time;
            }
            ++spot;
        }
    }
    return spots;
}

QuantityReader::Spot QuantityReader::best_among(const QuantityTerm& reading, std::vector<galerkin::Site> sites,
                                                std::span<const double> times) {
    const TabulatedSamples own(*m_reduced.basis, readings_at(*m_reduced.form, reading.integrand, std::move(sites)));
    TermSampler sampler(*m_reduced.form, own.samples, own.table, {});
    return std::ranges::max(spots_of(sampler, own.samples, times), {}, &Spot::value);
}

// A compass search through the cells or facets of the quantity's place, and in time.
QuantityReader::Spot QuantityReader::climbed(std::size_t index, Spot spot) {
    const QuantityTerm& reading = *m_reduced.form->quantities[index];
    const Mesh& mesh = m_system.mesh();
    const std::vector<double> knots = times_for(reading);
    double step_length = 0;
    for (std::size_t next = 1; next < knots.size(); ++next) {
        const bool is_beside = knots[next - 1] <= spot.time && spot.time <= knots[next];
        step_length = std::max(step_length, is_beside ? knots[next] - knots[next - 1] : 0);
    }
    double stride = first_stride;
    for (int count = 0; count < most_strides && stride > last_stride && std::isfinite(spot.value); ++count) {
        std::vector times{spot.time};
        if (step_length > 0) {
            times.insert(times.end(), {std::max(knots.front(), spot.time - stride * step_length),
                                       std::min(knots.back(), spot.time + stride * step_length)});
        }
        const int vertex =
            mesh.cells[spot.site.cell].vertices[std::ranges::max_element(spot.site.point) - spot.site.point.begin()];
        const std::span<const galerkin::Site> nearby = spot.site.facet == galerkin::Site::single
                                                           ? std::span<const galerkin::Site>()
                                                           : m_reduced.sites_by_vertex[index][vertex];
        const Spot next = best_among(reading, sites_around(spot.site, nearby, mesh, stride), times);
        stride /= next.site == spot.site && next.time == spot.time ? stride_fall : 1;
        spot = next;
    }
    return spot;
}

// Of two peaks that are nearly as high, the samples may flatter either.
double QuantityReader::highest(std::size_t index, std::vector<Spot> spots) {
    std::erase_if(spots, [](const Spot& spot) { return !std::isfinite(spot.value); });
    if (spots.empty()) {
        return std::numeric_limits<double>::quiet_NaN();
    }
    std::ranges::sort(spots, std::greater(), &Spot::value);
    const auto apart = [](const Spot& one, const Spot& other) {
        const Vector3 offset = step(one.position, -1, other.position);
        return std::sqrt(dot(offset, offset));
    };
    const double margin = rival_peak_share * (spots.front().value - spots.back().value);
    const double reach =
        peak_reach_share *
        apart(spots.front(), std::ranges::max(spots, {}, [&](const Spot& spot) { return apart(spot, spots.front()); }));
    double best = -infinity;
    for (int count = 0; count < most_climbs && !spots.empty() && spots.front().value + margin >= best; ++count) {
        const Spot start = spots.front();
        best = std::max(best, climbed(index, start).value);
        std::erase_if(spots, [&](const Spot& spot) { return apart(spot, start) <= reach; });
    }
    return best;
}

double QuantityReader::value_or_extreme(std::size_t index) {
    const QuantityTerm& reading = *m_reduced.form->quantities[index];
    const bool is_value = m_reduced.form->problem().quantities[index].kind == Quantity::Kind::Value;
    const TermSamples& places = m_reduced.places[index].samples;
    std::vector<double> times = times_for(reading);
    times.resize(is_value ? 1 : times.size());
    if (reading.place && !reading.position.empty()) {
        Vector3 position{};
        std::ranges::transform(reading.position, position.begin(),
                               [&](const Expr& each) { return value_of(each, m_system.moment(0).parameters); });
        galerkin::Site site = places.points.front();
        const std::optional<CellPoint> found = locate_from(m_system.mesh(), position, site.cell);
        if (!found) {
            return std::numeric_limits<double>::quiet_NaN();
        }
        if (found->cell != site.cell || !std::ranges::equal(found->point, site.point, [](double a, double b) {
                return std::abs(a - b) < unmoved_point;
            })) {
            site.cell = found->cell;
            site.point = found->point;
            const Spot spot = best_among(reading, {site}, times);
            return is_value ? spot.value : climbed(index, spot).value;
        }
    }
    std::vector<Spot> spots = spots_of(m_places[index], places, times);
    return is_value ? spots.front().value : highest(index, std::move(spots));
}

double QuantityReader::range_of(std::size_t index, double value) {
    Interval range{value, value};
    const std::vector<ReducedState>& states = m_path->states;
    m_probes[index].place(m_system.mesh());
    for (std::size_t count = 0;
         count < std::min(range_times, states.size()) && !m_reduced.probes[index].samples.points.empty(); ++count) {
        const double time =
            std::lerp(states.front().time, states.back().time, static_cast<double>(count) / (range_times - 1));
        set_state(m_probes[index], time);
        for (const double each : m_probes[index].values(m_system.moment(time))) {
            range = std::isfinite(each) ? Interval{std::min(range.low, each), std::max(range.high, each)} : range;
        }
    }
    return range.length();
}

std::vector<QuantityReading> QuantityReader::read(const ReducedPath& path) {
    m_path = &path;
    for (std::size_t index = 0; index < m_integrals.size(); ++index) {
        m_system.set_integral(index, m_integral_shares[index].empty() ? 0 : integral(index));
    }
    std::vector<QuantityReading> found(m_places.size());
    for (std::size_t index = 0; index < found.size(); ++index) {
        if (m_reduced.basis->quantities[index].is_sampled) {
            const double value = value_or_extreme(index);
            const bool is_minimum = m_reduced.form->problem().quantities[index].kind == Quantity::Kind::Minimum;
            found[index] = {is_minimum ? -value : value, range_of(index, value)};
        }
    }
    return found;
}

} // namespace pinnate
