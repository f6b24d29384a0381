#include "galerkin/stepping/trajectory.hpp"

#include "base/parallel.hpp"
#include "expression/table.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace pinnate::galerkin {
namespace {

constexpr std::size_t most_window_modes = 160; // of one field
// Of the weights' mean square: what mixtures that nearly cancel count for, so that no mode has huge weights.
constexpr double idle_weight_share = 1e-8;
constexpr std::size_t points_per_chunk = 512;

std::shared_ptr<const Space> space_like(const Space& space, std::vector<int> degrees) {
    return std::make_shared<const Space>(space.shared_basis(), std::move(degrees), space.finder.curved_interfaces());
}

// Morton's order in space. A cell's weights are gathered for every mode, so its points should follow one another.
std::vector<std::uint64_t> keys_in_space(const Points& points, int time_axis) {
    constexpr int bits = 16;
    std::vector<std::uint64_t> keys(points.size());
    for (int c = 0; c < std::ssize(points.coordinates) && !keys.empty(); ++c) {
        const std::vector<double>& column = points.coordinates[c];
        const auto [low, high] = std::ranges::minmax(column);
        for (std::size_t point = 0; c != time_axis && point < keys.size(); ++point) {
            const double share = (column[point] - low) / (high - low);
            const auto level = static_cast<std::uint64_t>(share > 0 && share <= 1 ? share * ((1 << bits) - 1) : 0);
            for (int bit = 0; bit < bits; ++bit) {
                keys[point] |= (level >> bit & 1U) << (4 * bit + c);
            }
        }
    }
    return keys;
}

// Fills the entries of `columns` at `indices`, all of which lie in the window.
void evaluate_window(const TimeWindow& window, int time_axis, std::span<const Jet> wanted, const Points& points,
                     std::span<const std::size_t> indices, Columns& columns) {
    Points in_space = points.select(indices);
    const std::vector<double> times = std::move(in_space.coordinates[time_axis]);
    in_space.coordinates.erase(in_space.coordinates.begin() + time_axis);
    std::vector<int> firsts{0};
    for (const TimeModes& each : window.fields) {
        firsts.push_back(firsts.back() + static_cast<int>(each.coefficients.size()));
    }
    std::vector<Jet> of_modes;
    for (const Jet& jet : wanted) {
        Derivative by;
        for (const int c : jet.derivative) {
            if (c != time_axis) {
                by.push_back(c - (c > time_axis ? 1 : 0));
            }
        }
        for (int mode = firsts[jet.field]; mode < firsts[jet.field + 1]; ++mode) {
            of_modes.push_back({mode, by});
        }
    }
    const Columns modes = window.modes->jets(of_modes, in_space);
    // The points of a rule or a plot share a few times.
    std::vector<double> distinct = times;
    std::ranges::sort(distinct);
    distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
    std::vector<std::size_t> places(times.size());
    std::ranges::transform(times, places.begin(),
                           [&](double time) { return std::ranges::lower_bound(distinct, time) - distinct.begin(); });
    std::vector<double> factors(distinct.size());
    auto mode = modes.begin();
    for (std::size_t k = 0; k < wanted.size(); ++k) {
        const Derivative in_time(std::ranges::count(wanted[k].derivative, time_axis), 0);
        for (const std::shared_ptr<const Table>& coefficient : window.fields[wanted[k].field].coefficients) {
            std::ranges::transform(distinct, factors.begin(),
                                   [&](double time) { return coefficient->at({&time, 1}, in_time); });
            for (std::size_t point = 0; point < indices.size(); ++point) {
                columns[k][indices[point]] += factors[places[point]] * (*mode)[point];
            }
            ++mode;
        }
    }
}

} // namespace

Columns Trajectory::jets(std::span<const Jet> wanted, const Points& points) const {
    std::vector<std::vector<std::size_t>> members(windows.size());
    for (std::size_t index = 0; const double time : points.coordinates[time_axis]) {
        const auto is_past = [&](const TimeWindow& window) {
            return backwards ? window.end > time : window.end < time;
        };
        members[std::partition_point(windows.begin(), windows.end() - 1, is_past) - windows.begin()].push_back(index++);
    }
    std::vector<std::pair<std::size_t, std::span<const std::size_t>>> chunks;
    const std::vector<std::uint64_t> keys = keys_in_space(points, time_axis);
    for (std::size_t window = 0; window < windows.size(); ++window) {
        std::ranges::stable_sort(members[window], {}, [&](std::size_t index) { return keys[index]; });
        for (std::size_t first = 0; first < members[window].size(); first += points_per_chunk) {
            chunks.emplace_back(
                window,
                std::span(members[window]).subspan(first, std::min(points_per_chunk, members[window].size() - first)));
        }
    }
    Columns columns(wanted.size(), std::vector<double>(points.size()));
    parallel_for(chunks.size(), [&](std::size_t chunk) {
        evaluate_window(windows[chunks[chunk].first], time_axis, wanted, points, chunks[chunk].second, columns);
    });
    return columns;
}

std::size_t Trajectory::most_cells() const {
    std::size_t most = 0;
    for (const TimeWindow& window : windows) {
        most = std::max(most, window.modes->space().mesh().cells.size());
    }
    return most;
}

WindowRecorder::WindowRecorder(const SemiDiscrete& system, std::span<const double> accuracies)
    : m_space(system.space()) {
    for (std::size_t field = 0; field < accuracies.size(); ++field) {
        const auto metric = [&system,
                             places = m_places.emplace_back(m_space->places_of(field))](std::span<const double> own) {
            std::vector<double> all(system.space()->size());
            for (std::size_t at = 0; at < places.size(); ++at) {
                all[places[at]] = own[at];
            }
            std::vector<double> products = selected(system.mean_products(all), places);
            add_scaled(products, idle_weight_share / static_cast<double>(places.size()), own);
            return products;
        };
        m_histories.emplace_back(accuracies[field], metric);
    }
}

void WindowRecorder::add(const State& state) {
    for (std::size_t field = 0; field < m_places.size(); ++field) {
        m_histories[field].add(state.time, selected(state.weights, m_places[field]),
                               selected(state.rates, m_places[field]));
    }
    m_time = state.time;
}

bool WindowRecorder::is_full() const {
    // With few weights, a new window would soon find the same modes again.
    return m_places.front().size() > 6 * most_window_modes &&
           std::ranges::max(m_histories | std::views::transform(&History::rank)) >= most_window_modes;
}

TimeWindow WindowRecorder::window() const {
    TimeWindow found{m_time};
    std::vector<int> degrees;
    Columns modes;
    for (std::size_t field = 0; field < m_histories.size(); ++field) {
        Columns own = std::exchange(found.fields.emplace_back(m_histories[field].finish()).modes, {});
        degrees.insert(degrees.end(), own.size(), m_space->degrees()[field]);
        std::ranges::move(own, std::back_inserter(modes));
    }
    found.modes = std::make_shared<MeshFunction>(stacked(space_like(*m_space, degrees), modes));
    return found;
}

MeshFunction function_of(const State& state, const Space& space) {
    std::vector<int> degrees;
    Columns weights;
    for (const std::vector<double>* part : {&state.weights, &state.rates, &state.accelerations}) {
        for (std::size_t field = 0; field < space.fields() && !part->empty(); ++field) {
            degrees.push_back(space.degrees()[field]);
            weights.push_back(selected(*part, space.places_of(field)));
        }
    }
    return stacked(space_like(space, degrees), weights);
}

} // namespace pinnate::galerkin
