#pragma once

#include "geometry/mesh/plane_graph.hpp"

#include <map>

namespace pinnate {

// Decides which points are one vertex of a graph, and adds those vertices to it.
class VertexFinder {
public:
    VertexFinder(PlaneGraph& graph, const Box& box);

    [[nodiscard]] bool agree(const Vector3& a, const Vector3& b) const;
    // Points that agree get the same vertex, at the position of the first.
    int at(const Vector3& point);
    void fix(const Vector3& point);
    // For where one curve hands over to another. Like a crossing, it is never merged into a vertex near it.
    void pin(const Vector3& point);
    // Likewise, for a point at which two surfaces cross or touch.
    int at_meeting(const Vector3& point, int first, int second);
    // Likewise, for an end of a piece of the outline. A shape that touches it there may not be part of the outline.
    int at_end(const Vector3& point, int surface);
    // Keeps the vertex in place if curves with these normals cross there at a clear angle, and says whether they do.
    bool note_crossing(int vertex, const Vector3& first, const Vector3& second);

    // Two curves that touch are within the tolerance of each other over a length of about its square root, and may seem
    // to meet anywhere along it. This leaves one vertex there.
    void merge_contacts();
    // The vertex that has taken its place.
    [[nodiscard]] int merged(int vertex) const;

private:
    using Square = std::array<std::int64_t, 2>;

    [[nodiscard]] Square square_of(const Vector3& point) const;
    [[nodiscard]] double contact_gap() const;
    [[nodiscard]] double usual_contact_length() const;
    [[nodiscard]] bool is_one_contact(std::pair<int, int> surfaces, const Vector3& a, const Vector3& b) const;
    void merge(int kept, int lost);
    void close_outline();

    PlaneGraph& m_graph;
    Vector3 m_origin;
    Vector3 m_snap;
    double m_size;
    std::multimap<Square, int> m_squares;
    std::map<std::pair<int, int>, std::vector<int>> m_contacts; // by the two surfaces, or one twice
    std::vector<bool> m_crossed;
    std::vector<int> m_ends; // of the outline's pieces
    std::vector<int> m_successors;
};

} // namespace pinnate
