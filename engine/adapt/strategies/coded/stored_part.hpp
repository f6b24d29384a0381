#pragma once

#include "adapt/meta/dense_network.hpp"
#include "adapt/transfer.hpp"

// What these strategies keep in a library: one model, and tensors.
namespace pinnate {

Tensor as_tensor(std::span<const double> values);
Tensor as_tensor(const Columns& rows);
Tensor as_tensor(const DenseNetwork& network); // its widths

// Reads a part that nothing vouches for. Everything here throws InputError if it is not as asked.
class StoredPart {
public:
    StoredPart(const Transfer& transfer, std::string strategy);

    void require(bool whole) const;

    // In the family's terms. Its pieces each have one network, all of one shape, with a hidden layer.
    [[nodiscard]] const Model& model() const { return m_part.models.front(); }
    // All these are finite.
    [[nodiscard]] std::span<const double> values(const std::string& name, std::size_t count) const;
    // One row at least. With no `length` given, any but 0 will do.
    [[nodiscard]] Columns rows(const std::string& name, std::optional<std::size_t> length = {}) const;
    [[nodiscard]] DenseNetwork dense_network(const std::string& name, std::size_t inputs) const;

private:
    [[nodiscard]] const Tensor& tensor(const std::string& name) const;

    std::string m_strategy;
    const LibraryPart& m_part;
};

} // namespace pinnate
