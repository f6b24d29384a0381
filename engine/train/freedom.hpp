#pragma once

#include "model/model.hpp"

namespace pinnate {

// An unknown number, as the optimiser sees it: linear below `scale`, logarithmic above, and never out of bounds.
struct FreeNumber {
    int parameter = 0;
    double scale = 1;
    std::optional<Interval> bounds;

    [[nodiscard]] double value_at(double free) const;
    [[nodiscard]] double slope_at(double free) const;
    [[nodiscard]] double free_at(double value) const;
};

// The map from an optimiser's vector to a model: the last layers of every network, then the unknown numbers.
class Freedom {
public:
    static constexpr int all_layers = 1 << 30;

    explicit Freedom(const Model& model, int last_layers = all_layers, std::vector<FreeNumber> numbers = {});

    // One network's stretch of the vector.
    struct Slice {
        int first_layer = 0;
        std::size_t offset = 0;
        std::size_t count = 0;
    };

    [[nodiscard]] std::size_t size() const { return m_weights + m_numbers.size(); }
    [[nodiscard]] std::size_t weight_count() const { return m_weights; }
    [[nodiscard]] const std::vector<FreeNumber>& numbers() const { return m_numbers; }
    [[nodiscard]] const Slice& slice(std::size_t piece, std::size_t network) const { return m_slices[piece][network]; }

    [[nodiscard]] std::vector<double> read(const Model& model) const;
    void write(std::span<const double> free, Model& model) const;

private:
    std::vector<std::vector<Slice>> m_slices;
    std::size_t m_weights = 0;
    std::vector<FreeNumber> m_numbers;
};

} // namespace pinnate
