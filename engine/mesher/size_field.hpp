#pragma once

#include "mesher/model.hpp"

#include <span>

namespace pinnate::mesher {

// How long the edges should be, anywhere in the model.
class SizeField {
public:
    // Throws TooManyCells if the volume or the curved faces alone clearly need more than are allowed.
    explicit SizeField(const Sizes& sizes);

    [[nodiscard]] double at(const Vector3& position) const;

private:
    // Of a tree of neighbouring spots, in depth-first order, so that most can be passed over at once.
    struct Branch {
        Bounds bounds{};
        double smallest = 0;
        double reach = 0;
        std::size_t second = 0; // its second child; 0 for a single spot
    };

    void add_curve(const Entity& curve);
    void add_face(const Entity& face);
    void add_bends(const Chart& chart, const std::array<Interval, 2>& ranges, double least);
    void add(const Sizes::Spot& spot);
    void add_branch(std::span<Sizes::Spot> spots);
    [[nodiscard]] double least_in(std::size_t branch, const Vector3& position) const;
    void lower(double& size, std::size_t branch, const Vector3& position) const;
    void expect_cells(double count);

    double m_size;
    double m_turn;
    double m_cells_left;
    std::vector<Sizes::Spot> m_spots;
    std::vector<Branch> m_branches;
};

} // namespace pinnate::mesher
