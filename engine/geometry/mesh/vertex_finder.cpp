#include "geometry/mesh/vertex_finder.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace pinnate {
namespace {

// In snapping distances, so that one square usually holds all the candidates.
constexpr double search_square_width = 64;
// Curves that meet at a smaller sine may be touching, and turn by less than it along their contact.
constexpr double contact_sine = 0.02;
// Of the box. Even curves of equal curvature part within it.
constexpr double longest_contact_share = 0.01;
// Curves in contact are no more than this many geometric tolerances apart.
constexpr double contact_gap_tolerances = 8;

bool nearly_parallel(const Vector3& a, const Vector3& b) {
    return std::abs(a[0] * b[1] - a[1] * b[0]) < contact_sine * std::sqrt(dot(a, a) * dot(b, b));
}

} // namespace

VertexFinder::VertexFinder(PlaneGraph& graph, const Box& box)
    : m_graph(graph), m_origin{box[0].low, box[1].low, 0},
      m_snap(step({}, vertex_snap_tolerances, graph.geometric_tolerance)),
      m_size(std::max(box[0].length(), box[1].length())) {}

bool VertexFinder::agree(const Vector3& a, const Vector3& b) const {
    return std::abs(a[0] - b[0]) <= m_snap[0] && std::abs(a[1] - b[1]) <= m_snap[1];
}

VertexFinder::Square VertexFinder::square_of(const Vector3& point) const {
    return {std::llround((point[0] - m_origin[0]) / (search_square_width * m_snap[0])),
            std::llround((point[1] - m_origin[1]) / (search_square_width * m_snap[1]))};
}

int VertexFinder::at(const Vector3& point) {
    const Square low = square_of(step(point, -1, m_snap));
    const Square high = square_of(step(point, 1, m_snap));
    for (Square square = low; square[0] <= high[0]; ++square[0]) {
        for (square[1] = low[1]; square[1] <= high[1]; ++square[1]) {
            for (auto [entry, end] = m_squares.equal_range(square); entry != end; ++entry) {
                if (agree(m_graph.vertices[entry->second].position, point)) {
                    return merged(entry->second);
                }
            }
        }
    }
    const int vertex = m_graph.add_vertex(point);
    m_squares.emplace(square_of(point), vertex);
    m_crossed.push_back(false);
    m_successors.push_back(vertex);
    return vertex;
}

void VertexFinder::fix(const Vector3& point) {
    const int vertex = at(point);
    m_graph.vertices[vertex].fixed = true;
}

void VertexFinder::pin(const Vector3& point) {
    const int vertex = at(point);
    m_crossed[vertex] = true;
}

int VertexFinder::at_meeting(const Vector3& point, int first, int second) {
    const int vertex = at(point);
    const LevelSurface& a = m_graph.surfaces[first];
    const LevelSurface& b = m_graph.surfaces[second];
    if (!note_crossing(vertex, a.level(point).gradient, b.level(point).gradient) && !(a.flat && b.flat)) {
        m_contacts[std::minmax(first, second)].push_back(vertex);
    }
    m_contacts[{first, first}].push_back(vertex);
    m_contacts[{second, second}].push_back(vertex);
    return vertex;
}

int VertexFinder::at_end(const Vector3& point, int surface) {
    m_ends.push_back(at(point));
    return m_contacts[{surface, surface}].emplace_back(m_ends.back());
}

bool VertexFinder::note_crossing(int vertex, const Vector3& first, const Vector3& second) {
    const bool crosses = !nearly_parallel(first, second);
    m_crossed[vertex] = m_crossed[vertex] || crosses;
    return crosses;
}

double VertexFinder::contact_gap() const {
    return contact_gap_tolerances * std::ranges::max(m_graph.geometric_tolerance);
}

// That of a circle the size of the box, for when the shape that touches is not known.
double VertexFinder::usual_contact_length() const {
    return std::sqrt(contact_gap() * m_size);
}

bool VertexFinder::is_one_contact(std::pair<int, int> surfaces, const Vector3& a, const Vector3& b) const {
    const double longest = surfaces.first == surfaces.second ? usual_contact_length() : longest_contact_share * m_size;
    if (distance_between(a, b) > longest) {
        return false;
    }
    const LevelSurface& first = m_graph.surfaces[surfaces.first];
    const LevelSurface& second = m_graph.surfaces[surfaces.second];
    const auto gap_is_closed = [&](double fraction) {
        return distance_between(Arc{&first, a, b}.at(fraction), Arc{&second, a, b}.at(fraction)) <= contact_gap();
    };
    return angle_between(first.level(a).gradient, first.level(b).gradient) < contact_sine &&
           std::ranges::all_of(std::array{0.25, 0.5, 0.75}, gap_is_closed);
}

void VertexFinder::merge_contacts() {
    for (auto& [surfaces, vertices] : m_contacts) {
        std::ranges::sort(vertices);
        vertices.erase(std::unique(vertices.begin(), vertices.end()), vertices.end());
        for (std::size_t i = 0; i < vertices.size(); ++i) {
            for (std::size_t j = 0; j < i; ++j) {
                int kept = merged(vertices[j]);
                int lost = merged(vertices[i]);
                if (m_crossed[lost]) {
                    std::swap(kept, lost);
                }
                if (kept != lost && !m_crossed[lost] &&
                    is_one_contact(surfaces, m_graph.vertices[kept].position, m_graph.vertices[lost].position)) {
                    merge(kept, lost);
                }
            }
        }
    }
    close_outline();
}

void VertexFinder::merge(int kept, int lost) {
    m_successors[lost] = kept;
    m_graph.vertices[kept].fixed |= std::exchange(m_graph.vertices[lost].fixed, false);
}

// The outline may lack its piece along a contact, where no probe fits between the curves.
void VertexFinder::close_outline() {
    std::vector<bool> open(m_successors.size());
    for (const int end : m_ends) {
        open[merged(end)].flip();
    }
    for (int a = 0; a < std::ssize(open); ++a) {
        for (int b = 0; b < a && open[a]; ++b) {
            if (open[b] && distance_between(m_graph.vertices[a].position, m_graph.vertices[b].position) <=
                               usual_contact_length()) {
                merge(m_crossed[a] ? a : b, m_crossed[a] ? b : a);
                open[a] = open[b] = false;
            }
        }
    }
}

int VertexFinder::merged(int vertex) const {
    while (m_successors[vertex] != vertex) {
        vertex = m_successors[vertex];
    }
    return vertex;
}

} // namespace pinnate
