#include "library/reduced/term_sampler.hpp"

#include "compute/dispatch.hpp"

#include <algorithm>
#include <array>

// With l the barycentric coordinates, grad u = sum over j > 0 of (du/dl_j) grad l_j. So a row r of the gradient becomes
// the rows r . grad l_j, and all that a member's shape does to the form is in those products and the points' weights.
namespace pinnate {

Matrix mode_table(const galerkin::Space& space, const Matrix& modes, std::span<const galerkin::Site> points) {
    const std::size_t corners = space.mesh().corner_count();
    const std::size_t jets = space.fields() * corners;
    const std::size_t numbers = modes.columns() - space.size();
    MappedPoint plain;
    for (std::size_t axis = 0; axis + 1 < corners; ++axis) {
        plain.gradients[0][axis] = -1;
        plain.gradients[axis + 1][axis] = 1;
    }
    Matrix table(modes.rows(), points.size() * jets + numbers);
    AlignedDoubles functions(corners * space.stride());
    Matrix own;
    for (std::size_t point = 0; point < points.size(); ++point) {
        const std::size_t cell = points[point].cell;
        const std::span<const int> nodes = space.nodes_of(cell);
        space.basis().tabulate(cell, {&points[point].point, 1}, {&plain, 1}, space.highest_degree(),
                               {functions.data(), space.stride(), true});
        for (std::size_t field = 0; field < space.fields(); ++field) {
            const std::span<const galerkin::Layout::Column> columns = space.columns(field);
            std::array<const double*, 256>
                rows; // NOLINT(cppcoreguidelines-pro-type-member-init): filled as far as it is read
            std::ranges::transform(columns, rows.begin(), [&](const galerkin::Layout::Column& column) {
                return modes.column(space.firsts()[nodes[column.slot]] + column.offset).data();
            });
            for (std::size_t jet = 0; jet < corners; ++jet) {
                active_kernels().combine_rows(table.column(point * jets + field * corners + jet).data(),
                                              &functions[jet * space.stride()], rows.data(), columns.size(),
                                              modes.rows());
            }
        }
    }
    for (std::size_t number = 0; number < numbers; ++number) {
        std::ranges::copy(modes.column(space.size() + number), table.column(points.size() * jets + number).begin());
    }
    return table;
}

TermSampler::TermSampler(const FamilyForm& form, const TermSamples& samples, const Matrix& table,
                         std::span<const double> origin)
    : m_form(form), m_samples(samples), m_table(table), m_jets(form.jets()), m_corners(m_jets / form.fields()),
      m_variables(m_jets + form.numbers()),
      m_origin(origin.empty() ? std::vector<double>() : transposed_times(table, origin)), m_linear(form.order + 1) {
    for (std::size_t point = 0; point < samples.points.size(); ++point) {
        if (point == 0 || samples.integrands[point] != samples.integrands[point - 1]) {
            m_runs.push_back({form.integrands[samples.integrands[point]].get(), point});
        }
        ++m_runs.back().count;
        m_run_of.push_back(m_runs.size() - 1);
    }
    for (Run& run : m_runs) {
        run.state.jets.assign(m_jets, std::vector<double>(run.count));
        std::fill_n(run.state.rates.begin(), form.order, run.state.jets);
        run.origin = origin.empty() ? galerkin::Variables() : run.state;
    }
    std::ranges::for_each(m_state, [&](std::vector<double>& part) { part.resize(table.columns()); });
}

void TermSampler::push_forward(const Run& run, std::span<const double> variables, Columns& jets) const {
    const std::span<const MappedPoint> mapped = run.batch.mapped();
    for (std::size_t first = 0; first < m_jets; first += m_corners) {
        const double* own = &variables[run.first * m_jets + first];
        for (std::size_t point = 0; point < run.count; ++point, own += m_jets) {
            jets[first][point] = own[0];
            for (std::size_t c = 1; c < m_corners; ++c) {
                double slope = 0;
                for (std::size_t j = 1; j < m_corners; ++j) {
                    slope += own[j] * mapped[point].gradients[j][c - 1];
                }
                jets[first + c][point] = slope;
            }
        }
    }
}

void TermSampler::place(const Mesh& mesh) {
    for (Run& run : m_runs) {
        run.batch.load_points(mesh, std::span(m_samples.points).subspan(run.first, run.count));
        run.state.numbers = std::span(m_state[0]).last(m_form.numbers());
        if (!m_origin.empty()) {
            push_forward(run, m_origin, run.origin.jets);
            run.origin.numbers = std::span(m_origin).last(m_form.numbers());
        }
    }
}

void TermSampler::set_state(std::span<const double> coefficients, int rate) {
    multiply_transposed(m_table, coefficients, m_state[rate]);
    for (Run& run : m_runs) {
        push_forward(run, m_state[rate], rate == 0 ? run.state.jets : run.state.rates[rate - 1]);
    }
}

double TermSampler::weight(std::size_t point) const {
    const Run& run = m_runs[m_run_of[point]];
    return run.batch.weights[point - run.first];
}

const Vector3& TermSampler::position(std::size_t point) const {
    const Run& run = m_runs[m_run_of[point]];
    return run.batch.mapped()[point - run.first].position;
}

void TermSampler::evaluate(const galerkin::Moment& moment, bool at_origin, bool with_slopes) {
    for (Run& run : m_runs) {
        galerkin::Variables& variables = at_origin ? run.origin : run.state;
        variables.moment = moment;
        run.integrand->evaluate(run.batch, variables, with_slopes, run.values);
    }
}

std::span<const double> TermSampler::read_rows(bool weighted, std::vector<double>& found) const {
    found.resize(m_samples.entries.size());
    for (double* next = found.data(); const TermSamples::Entry& entry : m_samples.entries) {
        const Run& run = m_runs[m_run_of[entry.point]];
        const std::size_t point = entry.point - run.first;
        const std::size_t jet = std::cmp_less(entry.row, m_jets) ? entry.row % m_corners : 0;
        const double* const* rows = &run.values.rows[entry.row - jet];
        double value = jet == 0 && rows[0] != nullptr ? rows[0][point] : 0;
        for (std::size_t c = 1; jet > 0 && c < m_corners; ++c) {
            value += rows[c] == nullptr ? 0 : rows[c][point] * run.batch.mapped()[point].gradients[jet][c - 1];
        }
        *next++ = weighted ? value * run.batch.weights[point] : value;
    }
    return found;
}

void TermSampler::add_slopes(const TermSamples::Entry& entry, double factor, double* sums) const {
    const Run& run = m_runs[m_run_of[entry.point]];
    const std::size_t point = entry.point - run.first;
    const std::array<Vector3, 4>& gradients = run.batch.mapped()[point].gradients;
    const std::size_t jet = std::cmp_less(entry.row, m_jets) ? entry.row % m_corners : 0;
    factor *= run.batch.weights[point];
    for (std::size_t c = jet == 0 ? 0 : 1; c < (jet == 0 ? 1 : m_corners); ++c) {
        const double share = jet == 0 ? factor : factor * gradients[jet][c - 1];
        const double* const* slopes = &run.values.slopes[(entry.row - jet + c) * m_variables];
        for (std::size_t variable = 0, by = 0; variable < m_variables;
             ++variable, by = by + 1 == m_corners || variable >= m_jets ? 0 : by + 1) {
            if (slopes[variable] == nullptr) {
                continue;
            }
            const double slope = share * slopes[variable][point];
            sums[variable] += by == 0 ? slope : 0;
            for (std::size_t j = 1; by > 0 && j < m_corners; ++j) {
                sums[variable - by + j] += slope * gradients[j][by - 1];
            }
        }
    }
}

// A moment's slopes are those by the variables, plus its slope times those by the rates, and so on.
std::vector<SlopeShare> TermSampler::shares_for(int rate) const {
    if (rate == 0) {
        return {{0, 1}};
    }
    const double slope = 1 / m_form.home().transient->duration();
    if (rate == 1) {
        return {{slope, 0.5 / slope}, {-slope, -0.5 / slope}};
    }
    const double share = 0.5 / (slope * slope);
    return {{slope, share}, {-slope, share}, {0, -2 * share}};
}

std::span<const double> TermSampler::loads(const galerkin::Moment& moment) {
    evaluate(moment, true, false);
    return read_rows(true, m_loads);
}

std::span<const double> TermSampler::rows(const galerkin::Moment& moment) {
    evaluate(moment, false, false);
    return read_rows(true, m_found);
}

std::span<const double> TermSampler::values(const galerkin::Moment& moment) {
    evaluate(moment, false, false);
    return read_rows(false, m_found);
}

std::span<const double> TermSampler::slopes(const galerkin::Moment& moment, int rate) {
    m_found.assign(m_samples.entries.size(), 0);
    for (const auto [slope, share] : shares_for(rate)) {
        evaluate({moment.time, slope, {}, moment.parameters}, true, true);
        const TermSamples::Entry* last = nullptr;
        for (double* next = m_found.data(); const TermSamples::Entry& entry : m_samples.entries) {
            if (last == nullptr || last->point != entry.point || last->row != entry.row) {
                m_scratch.assign(m_variables, 0);
                add_slopes(*(last = &entry), share, m_scratch.data());
            }
            *next++ += m_scratch[entry.column];
        }
    }
    return m_found;
}

void TermSampler::linearise(const galerkin::Moment& moment) {
    for (int rate = 0; rate <= m_form.order; ++rate) {
        m_linear[rate].assign(m_samples.entries.size() * m_variables, 0);
        for (const auto [slope, share] : shares_for(rate)) {
            evaluate({moment.time, slope, {}, moment.parameters}, true, true);
            // Apart, so that slopes which hold no rate cancel exactly.
            m_scratch.assign(m_linear[rate].size(), 0);
            for (std::size_t index = 0; index < m_samples.entries.size(); ++index) {
                add_slopes(m_samples.entries[index], share, &m_scratch[index * m_variables]);
            }
            add_scaled(m_linear[rate], 1, m_scratch);
        }
    }
}

std::span<const double> TermSampler::remainders(const galerkin::Moment& moment, bool with_slopes) {
    evaluate(moment, false, with_slopes);
    read_rows(true, m_found);
    for (std::size_t index = 0; index < m_found.size(); ++index) {
        double linear = m_loads[index];
        for (std::size_t variable = 0; variable < m_variables; ++variable) {
            const std::size_t column = column_of(m_samples.entries[index].point, variable);
            linear += m_linear[0][index * m_variables + variable] * (m_state[0][column] - m_origin[column]);
            for (int rate = 1; rate <= m_form.order; ++rate) {
                linear += m_linear[rate][index * m_variables + variable] * m_state[rate][column];
            }
        }
        m_found[index] -= linear;
    }
    return m_found;
}

const Matrix& TermSampler::by_coefficients(std::span<const double> slopes) {
    m_by_coefficients.reset(m_table.rows(), m_samples.entries.size());
    for (std::size_t index = 0; index < m_samples.entries.size(); ++index) {
        for (std::size_t variable = 0; variable < m_variables; ++variable) {
            if (const double slope = slopes[index * m_variables + variable]; slope != 0) {
                add_scaled(m_by_coefficients.column(index), slope,
                           m_table.column(column_of(m_samples.entries[index].point, variable)));
            }
        }
    }
    return m_by_coefficients;
}

const Matrix& TermSampler::linear_slopes(int rate) {
    return by_coefficients(m_linear[rate]);
}

const Matrix& TermSampler::remainder_slopes(double slope) {
    m_scratch.assign(m_samples.entries.size() * m_variables, 0);
    for (std::size_t index = 0; index < m_samples.entries.size(); ++index) {
        add_slopes(m_samples.entries[index], 1, &m_scratch[index * m_variables]);
    }
    for (double factor = -1; const std::vector<double>& linear : m_linear) {
        add_scaled(m_scratch, std::exchange(factor, factor * slope), linear);
    }
    return by_coefficients(m_scratch);
}

} // namespace pinnate
