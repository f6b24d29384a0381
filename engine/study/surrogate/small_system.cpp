#include "study/surrogate/small_system.hpp"

#include "compute/triangular.hpp"

#include <algorithm>
#include <cmath>

// The library solves f + K (a - a0) = 0, where K and f are sums of stored parts times shares. With a = P c, Galerkin's
// equations for c are
//
//     Pᵀ K P c = Pᵀ (K a0 - f),
//
// and both sides are linear in those shares.
namespace pinnate {
namespace {

constexpr std::size_t mixing_members = 32;
constexpr double least_sensitivity_share = 1e-12;
// Of the tolerance: the errors in the coefficients that a reading must bear.
constexpr double reading_noise_share = 0.1;

Matrix matrix_part(const SampledSum& sum, std::size_t part, std::size_t size) {
    const bool is_half = sum.parts.rows() < size * size;
    Matrix matrix(size, size);
    const double* next = sum.parts.column(part).data();
    for (std::size_t column = 0; column < size; ++column) {
        const std::span<double> own = matrix.column(column).subspan(is_half ? column : 0);
        std::copy_n(std::exchange(next, next + own.size()), own.size(), own.begin());
    }
    if (is_half) {
        mirror_lower(matrix);
    }
    return matrix;
}

// The parts of a system, a column for each.
MatrixView parts_of(Tensor& system) {
    const std::size_t entries = system.shape[1] * system.shape[2];
    return {system.values.data(), entries, system.shape[0], 1, entries};
}

// Row after row, each ending in its right side.
std::vector<double> assembled(const Tensor& system, std::span<const double> shares) {
    std::vector<double> entries(system.shape[1] * system.shape[2]);
    for (std::size_t part = 0; part < shares.size(); ++part) {
        add_scaled(entries, shares[part], std::span(system.values).subspan(part * entries.size(), entries.size()));
    }
    return entries;
}

// Of the solution, a column for each share, with the opposite sign.
Matrix slopes_by_shares(const Tensor& system, std::span<const double> shares) {
    const std::size_t size = system.shape[1];
    std::vector<double> entries = assembled(system, shares);
    DenseLu factors;
    factors.factorise({entries.data(), size, size, size + 1, 1});
    std::vector<double> solution = solve_system(system, shares);
    solution.push_back(-1);
    const std::vector<double> residuals = contracted(system, solution);
    Matrix slopes(size, shares.size());
    for (std::size_t part = 0; part < shares.size(); ++part) {
        std::copy_n(&residuals[part * size], size, slopes.column(part).begin());
        factors.solve(slopes.column(part));
    }
    return slopes;
}

} // namespace

bool is_one_system(const ReducedBasis& basis) {
    return basis.stops.empty() && basis.remainder.empty();
}

ShareReader::ShareReader(const ReducedForm& reduced)
    : m_basis(*reduced.basis), m_system(reduced),
      m_slopes(*reduced.form, reduced.slopes.front().samples, reduced.slopes.front().table, m_basis.origin),
      m_loads(*reduced.form, reduced.load.samples, reduced.load.table, m_basis.origin) {}

std::vector<double> ShareReader::read(std::span<const double> parameters) {
    if (!m_system.set_member(parameters)) {
        return {};
    }
    m_slopes.place(m_system.mesh());
    m_loads.place(m_system.mesh());
    std::vector<double> shares = times(m_basis.slopes.front().shares, m_slopes.slopes(m_system.moment(0), 0));
    std::ranges::copy(times(m_basis.load.shares, m_loads.loads(m_system.moment(0))), std::back_inserter(shares));
    return shares;
}

std::vector<double> solve_system(const Tensor& system, std::span<const double> shares) {
    std::vector<double> entries = assembled(system, shares);
    const std::size_t size = system.shape[1];
    const auto row_of = [&](std::size_t row) { return std::span(entries).subspan(row * (size + 1), size + 1); };
    for (std::size_t pivot = 0; pivot < size; ++pivot) {
        const std::span<double> own = row_of(pivot);
        std::ranges::transform(own, own.begin(), [diagonal = own[pivot]](double entry) { return entry / diagonal; });
        for (std::size_t row = 0; row < size; ++row) {
            if (row != pivot) {
                add_scaled(row_of(row), -row_of(row)[pivot], own);
            }
        }
    }
    std::vector<double> solution;
    while (solution.size() < size) {
        solution.push_back(row_of(solution.size()).back());
    }
    return solution;
}

std::vector<double> contracted(const Tensor& tensor, std::span<const double> vector) {
    std::vector<double> products;
    for (std::span<const double> left = tensor.values; !left.empty(); left = left.subspan(vector.size())) {
        products.push_back(dot(left.first(vector.size()), vector));
    }
    return products;
}

SmallSystem::SmallSystem(const ReducedBasis& basis, const Matrix& modes, std::span<const MemberSample> members,
                         std::span<const double> sizes)
    : m_system{{members.front().shares.size(), modes.columns(), modes.columns() + 1}} {
    const SampledSum& slopes = basis.slopes.front();
    for (std::size_t part = 0; part < m_system.shape[0]; ++part) {
        const bool is_load = part >= slopes.parts.columns();
        Matrix matrix = is_load ? Matrix(modes.rows(), modes.rows()) : matrix_part(slopes, part, modes.rows());
        std::vector<double> right = times(matrix, basis.origin);
        if (is_load) {
            add_scaled(right, -1, basis.load.parts.column(part - slopes.parts.columns()));
        }
        const Matrix images = product(matrix.view(), view_of(modes));
        for (std::size_t row = 0; row < modes.columns(); ++row) {
            std::ranges::copy(transposed_times(images, modes.column(row)), std::back_inserter(m_system.values));
            m_system.values.push_back(dot(right, modes.column(row)));
        }
    }
    mix_shares(members, sizes);
    find_readings(members, sizes, basis.tolerance);
}

// With J the slopes of the relative coefficients by the shares, the mixture is the root of the mean of JᵀJ.
void SmallSystem::mix_shares(std::span<const MemberSample> members, std::span<const double> sizes) {
    const std::size_t parts = m_system.shape[0];
    // The shares are in any units, so each is first taken relative to its largest.
    std::vector<double> largest(parts, std::numeric_limits<double>::min());
    for (const MemberSample& member : members) {
        std::ranges::transform(largest, member.shares, largest.begin(),
                               [](double most, double share) { return std::max(most, std::abs(share)); });
    }
    const std::size_t count = std::min(mixing_members, members.size());
    Matrix products(parts, parts);
    for (std::size_t index = 0; index < count; ++index) {
        Matrix slopes = slopes_by_shares(m_system, members[index].shares);
        for (std::size_t part = 0; part < parts; ++part) {
            std::ranges::for_each(slopes.column(part), [&](double& slope) { slope *= largest[part] / sizes[index]; });
        }
        multiply_add(products.view(), 1 / static_cast<double>(count), slopes.view().transposed(), slopes.view());
    }
    const Eigenpairs pairs = eigenpairs_of(products);
    m_mixture.reset(parts, parts);
    Matrix inverse(parts, parts);
    for (std::size_t mixed = 0; mixed < parts; ++mixed) {
        const double root = std::sqrt(std::max(pairs.values[mixed], least_sensitivity_share * pairs.values.front()));
        for (std::size_t part = 0; part < parts; ++part) {
            m_mixture(mixed, part) = pairs.vectors(part, mixed) * root / largest[part];
            inverse(part, mixed) = pairs.vectors(part, mixed) / root * largest[part];
        }
    }
    Tensor mixed{m_system.shape, std::vector<double>(m_system.values.size())};
    multiply_add(parts_of(mixed), 1, parts_of(m_system), inverse.view());
    m_system = std::move(mixed);
}

void SmallSystem::find_readings(std::span<const MemberSample> members, std::span<const double> sizes,
                                double tolerance) {
    const std::size_t size = m_system.shape[1];
    Columns solutions;
    std::ranges::transform(members, std::back_inserter(solutions),
                           [this](const MemberSample& member) { return solve_system(m_system, mixed_shares(member)); });
    m_readings.shape = {members.front().solution.quantities.size(), size};
    for (std::size_t quantity = 0; quantity < m_readings.shape[0]; ++quantity) {
        // The last column is for a constant, which the polynomials will give. The last rows are for the noise.
        Matrix rows(members.size() + size, size + 1);
        std::vector<double> wanted(rows.rows());
        double noise = 0;
        for (std::size_t row = 0; row < members.size(); ++row) {
            const ReducedSolution::Measured& own = members[row].solution.quantities[quantity];
            const double weight = own.scale > 0 ? 1 / own.scale : 1;
            for (std::size_t column = 0; column <= size; ++column) {
                rows(row, column) = weight * (column < size ? solutions[row][column] : 1);
            }
            wanted[row] = weight * own.value;
            noise = std::hypot(noise, weight * reading_noise_share * tolerance * sizes[row]);
        }
        for (std::size_t mode = 0; mode < size; ++mode) {
            rows(members.size() + mode, mode) = noise;
        }
        std::copy_n(LeastSquares(std::move(rows)).solve(std::move(wanted)).begin(), size,
                    std::back_inserter(m_readings.values));
    }
}

std::vector<double> SmallSystem::mixed_shares(const MemberSample& member) const {
    return times(m_mixture, member.shares);
}

std::vector<double> SmallSystem::readings_of(const MemberSample& member) const {
    return contracted(m_readings, solve_system(m_system, mixed_shares(member)));
}

} // namespace pinnate
