#include "compute/network_pass.hpp"

#include "compute/dispatch.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace pinnate {
namespace {

std::pair<int, int> order_of(const InputRow& row) {
    return {row.input, row.channel};
}

// Running totals that have been collected, and so are zero. Passes that take turns on a thread then work in the same
// memory, which stays in cache however many passes a loss has.
thread_local std::vector<std::vector<std::byte, VectorAligned<std::byte>>> spare_totals;

} // namespace

std::size_t NetworkShape::first_weight(int layer) const {
    std::size_t count = 0;
    for (int below = 0; below < layer; ++below) {
        count += static_cast<std::size_t>(widths[below]) * (1 + (below == 0 ? inputs : widths[below - 1]));
    }
    return count;
}

std::size_t NetworkShape::matrix_entries() const {
    return weight_count() - std::accumulate(widths.begin(), widths.end(), std::size_t{0});
}

NetworkPass::NetworkPass(NetworkShape shape, const JetPlan& plan, Precision precision,
                         std::vector<InputRow> sparse_rows)
    : m_shape(std::move(shape)), m_plan(&plan), m_kernels(&active_kernels()), m_precision(precision),
      m_widest(std::ranges::max(m_shape.widths)), m_sparse_rows(std::move(sparse_rows)),
      m_inputs(m_sparse_rows.empty() ? offset(m_shape.inputs, 0) : m_sparse_rows.size() * block_points),
      m_outputs(offset(m_shape.widths.back(), 0)), m_seeds(m_outputs.size()) {
    const int neurons = std::accumulate(m_shape.widths.begin(), m_shape.widths.end(), 0);
    m_scratch.resize((m_inputs.size() + offset(2 * neurons + 2 * m_widest, 0)) * sizeof(double));
    std::ranges::sort(m_sparse_rows, {}, order_of);
}

double* NetworkPass::input(int index, int channel) {
    if (m_sparse_rows.empty()) {
        return &m_inputs[offset(index, channel)];
    }
    const auto row = std::ranges::lower_bound(m_sparse_rows, std::pair(index, channel), {}, order_of);
    return &m_inputs[(row - m_sparse_rows.begin()) * block_points];
}

void NetworkPass::set_weights(std::span<const double> weights) {
    if (m_precision == Precision::Double) {
        m_weights = weights.data();
    } else {
        m_single_weights.assign(weights.begin(), weights.end());
        m_weights = m_single_weights.data();
    }
}

void NetworkPass::forward(bool for_backward) {
    network_kernels().forward(data(), for_backward);
}

void NetworkPass::add_gradient(int first_layer) {
    if (m_gradient_sums.empty() && !spare_totals.empty()) {
        m_gradient_sums = std::move(spare_totals.back());
        spare_totals.pop_back();
    }
    m_gradient_sums.resize(std::max(m_gradient_sums.size(), m_shape.weight_count() * widest_vector_bytes));
    network_kernels().add_gradient(data(), first_layer, m_gradient_sums.data());
}

void NetworkPass::collect_gradient(std::span<double> gradient) {
    if (!m_gradient_sums.empty()) {
        network_kernels().collect_gradient(m_gradient_sums.data(), m_shape.weight_count() - gradient.size(),
                                           gradient.size(), gradient.data());
        spare_totals.push_back(std::exchange(m_gradient_sums, {}));
    }
}

std::span<const double> NetworkPass::jacobian(int first_layer) {
    m_rows.resize(m_shape.weight_count() * block_points);
    m_kernels->jacobian(data(), first_layer, m_rows.data());
    return std::span(m_rows).subspan(m_shape.first_weight(first_layer) * block_points);
}

PassData NetworkPass::data() {
    PassData pass{.inputs = m_shape.inputs,
                  .layers = m_shape.layers(),
                  .widths = m_shape.widths.data(),
                  .activation = m_shape.activation,
                  .channels = m_plan->channels.data(),
                  .channel_count = static_cast<int>(m_plan->size()),
                  .summands = m_plan->second_summands.data(),
                  .summand_count = static_cast<int>(m_plan->second_summands.size()),
                  .leibniz = m_plan->leibniz.data(),
                  .leibniz_end = m_plan->leibniz_end.data(),
                  .weights = m_weights,
                  .input_jets = m_inputs.data(),
                  .output_jets = m_outputs.data(),
                  .output_seeds = m_seeds.data(),
                  .scratch = m_scratch.data(),
                  .widest = m_widest,
                  .sparse_rows = m_sparse_rows.data(),
                  .sparse_count = m_sparse_rows.size()};
    std::ranges::copy(m_plan->order_end, pass.order_end);
    return pass;
}

const NetworkKernels& NetworkPass::network_kernels() const {
    return m_precision == Precision::Double ? m_kernels->doubles : m_kernels->floats;
}

} // namespace pinnate
