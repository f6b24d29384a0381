#include "galerkin/stepping/march.hpp"

#include "base/infinity.hpp"
#include "expression/calculus.hpp"
#include "galerkin/failure.hpp"
#include "galerkin/stepping/remeshing.hpp"
#include "galerkin/stepping/start.hpp"
#include "galerkin/stepping/step_control.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

// A step whose fields are too rough for the mesh is not kept. A few more are taken from it, only to see where the
// roughness goes, and the last good state is carried over to a mesh that suits them all (Hyman, Li and Petzold,
// Computers and Mathematics with Applications 46, 2003, on static rezoning).
namespace pinnate::galerkin {
namespace {

// A new mesh aims for this share of the roughness allowed, so that it lasts.
constexpr double aimed_roughness_share = 0.35;
constexpr int scouted_steps = 6;
constexpr double most_scouted_excess = 30;
// A coarser mesh is taken if it has less than this share of the cells. That is first asked after so many steps.
constexpr double worthwhile_coarsening = 0.55;
constexpr std::size_t first_coarsening_wait = 16;
// A field of lower degree, such as a pressure, is rougher by its nature.
constexpr double lower_degree_factor = 0.4;
// Initial values are refined for while their roughness falls with this power of the cells' size, or is this excessive.
constexpr double smooth_start_order = 1.2;
constexpr double most_start_excess = 20;
constexpr std::size_t most_rough_start_weights = 20'000;
// By the dimensions. With fewer, a rough pass would split the cells all along a wall that clashes with the start.
constexpr std::array least_clash_layers{4, 2, 1};
constexpr double largest_rounding_roughness = 1e-6;
constexpr int most_remeshes_at_one_time = 16;
// By the dimensions. A line that asks for more is chasing rounding.
constexpr std::array<std::size_t, 3> most_stepped_weights{20'000, 250'000, 250'000};
constexpr std::size_t most_kept_numbers = 100'000'000;
constexpr double most_window_growth = 30; // of a field's scale
constexpr double kept_share = 0.25;       // of the accuracy: what compression may add
constexpr double survey_accuracy = 0.3;   // of a pass that only looks ahead
constexpr double watch_growth = 2;        // of the steps, between two showings

double root_of_sum(std::span<const double> squares) {
    return std::sqrt(std::reduce(squares.begin(), squares.end()));
}

class March {
public:
    March(const TransientForm& form, const Mesh& first, const Resolution& resolution, const Control& control)
        : m_form(form), m_first(first), m_resolution(resolution), m_control(control),
          m_formulation(form.space, form.form, first, resolution.method.degree), m_allowances(form, resolution) {
        m_found.time_axis = form.time_axis;
        m_found.backwards = form.stops.back() < form.stops.front();
    }

    void foresee(std::span<const double> variations) { m_allowances.foresee(variations); }

    Trajectory run(const Watcher& watcher) {
        m_position.state = initial_state();
        std::size_t next_showing = 1;
        for (m_stretch = 0; m_stretch + 1 < m_form.stops.size(); ++m_stretch) {
            set_out();
            while (m_position.state.time != stretch_end()) {
                advance();
                if (watcher && m_found.steps >= next_showing) {
                    next_showing = static_cast<std::size_t>(watch_growth * static_cast<double>(m_found.steps)) + 1;
                    watcher([this] { return with_open_window(m_found); });
                }
            }
        }
        m_found.variations = m_allowances.variations();
        return with_open_window(std::move(m_found));
    }

private:
    [[nodiscard]] double stretch_end() const { return m_form.stops[m_stretch + 1]; }

    [[nodiscard]] Trajectory with_open_window(Trajectory closed) const {
        if (m_recorder && m_recorder->states() > 1) {
            closed.windows.push_back(m_recorder->window());
        }
        return closed;
    }

    void open_window() {
        const std::size_t before = m_found.windows.size();
        m_found = with_open_window(std::move(m_found));
        m_kept_numbers += m_found.windows.size() > before ? m_found.windows.back().modes->weights().size() : 0;
        if (m_kept_numbers > most_kept_numbers) {
            throw Failure(fmt::format("its solution would take more than {} numbers to keep", most_kept_numbers));
        }
        m_kept_accuracies = kept_accuracies();
        m_recorder.emplace(*m_system, std::span(m_kept_accuracies).first(m_form.stated_fields));
    }

    [[nodiscard]] std::vector<double> kept_accuracies() const {
        return m_allowances.scales(kept_share * m_resolution.accuracy);
    }

    [[nodiscard]] bool has_outgrown_window() const {
        return !std::ranges::equal(kept_accuracies(), m_kept_accuracies,
                                   [](double now, double before) { return now <= most_window_growth * before; });
    }

    void use_mesh(Mesh mesh) {
        m_mesh = std::move(mesh);
        const auto is_singular = [this](const Ridge& ridge) {
            return m_formulation.sides().is_singular(ridge, m_mesh);
        };
        const std::vector<Ridge> ridges = find_ridges(m_mesh, is_singular);
        // Layers along a side would take the place of those round its singular ends, which matter for longer.
        const std::vector<bool> sides = ridges.empty() ? m_clashing_sides : std::vector<bool>(m_mesh.sides.size());
        const int least_layers = std::ranges::count(sides, true) > 0 ? least_clash_layers.at(m_mesh.dimensions - 1) : 0;
        const int layers = ridges.empty() && least_layers == 0 ? 0 : std::max(least_layers, m_resolution.layers);
        m_layered = std::make_shared<LayeredMesh>(with_layers(m_mesh, ridges, sides, layers));
        m_steps.reset();
        m_system.emplace(m_form, m_formulation, m_resolution.method,
                         std::shared_ptr<const Mesh>(m_layered, &m_layered->mesh), m_control.abandon);
        if (const std::size_t most = most_stepped_weights.at(m_mesh.dimensions - 1); m_system->size() > most) {
            throw Failure(
                fmt::format("it would take {} weights at one time, and the limit is {}", m_system->size(), most));
        }
        m_steps.emplace(m_form, *m_system, m_allowances, m_control);
        m_steps->set_stretch(m_form.stops[m_stretch], stretch_end());
        m_roughest.assign(m_mesh.cells.size(), 0);
        m_watched_steps = 0;
    }

    // Takes it into the roughest so far, and returns it over what is allowed.
    double note_roughness(std::span<const double> weights, double leniency, const FieldValues& values = {}) {
        std::vector<double> factors = m_allowances.scales(m_allowances.of_roughness() * m_rounding_factor * leniency);
        for (std::size_t field = 0; field < factors.size(); ++field) {
            factors[field] = (m_formulation.is_diffused(field) ? 1 : lower_degree_factor) / factors[field];
        }
        std::ranges::for_each(m_formulation.sides().unbounded_fields(), [&](int field) { factors[field] = 0; });
        const std::vector<double> layered = m_system->roughness(weights, factors, values);
        std::vector<double> by_cell(m_mesh.cells.size());
        for (std::size_t cell = 0; cell < layered.size(); ++cell) {
            by_cell[m_layered->parents[cell]] += layered[cell];
        }
        const double excess = root_of_sum(by_cell);
        if (!std::isfinite(excess)) {
            throw Failure("its fields are not finite everywhere");
        }
        std::ranges::transform(m_roughest, by_cell, m_roughest.begin(),
                               [](double a, double b) { return std::max(a, b); });
        return excess;
    }

    [[nodiscard]] std::vector<double> volumes_wanted() const {
        return wanted_volumes(m_mesh, m_roughest, aimed_roughness_share, m_resolution.method.degree);
    }

    [[nodiscard]] Mesh finer_mesh() const {
        return remeshed(m_first, m_mesh, without_coarsening(m_mesh, volumes_wanted()));
    }

    State start_on(Mesh mesh) {
        use_mesh(std::move(mesh));
        Columns parts = m_system->project(m_start_values, 2);
        return {m_form.stops.front(), std::move(parts[0]), std::move(parts[1])};
    }

    State initial_state() {
        State state = start_on(m_first);
        m_allowances.observe(*m_system, state.weights, m_form.stops.front());
        double expected = infinity; // of the excess, were the values smooth
        // A jump between two cells leaves the values smooth in each, and shows only in their projection.
        const auto start_excess = [&] {
            return std::max(note_roughness(state.weights, 1, m_start_values),
                            note_roughness(state.weights, m_allowances.leniency(m_form.stops.front())));
        };
        for (double excess = 0; (excess = start_excess()) > 1;) {
            if (excess > expected && (excess < most_start_excess || m_system->size() > most_rough_start_weights)) {
                break;
            }
            Mesh finer = finer_mesh();
            const double growth = static_cast<double>(finer.cells.size()) / static_cast<double>(m_mesh.cells.size());
            if (growth <= 1) {
                break;
            }
            expected = m_mesh.dimensions == 1
                           ? infinity
                           : excess * std::pow(growth, -smooth_start_order / (m_mesh.dimensions - 1));
            state = start_on(std::move(finer));
        }
        std::ranges::fill(m_roughest, 0);
        return state;
    }

    void keep(const State& state) {
        m_recorder->add(state);
        m_allowances.observe(*m_system, state.weights, state.time);
    }

    void set_out() {
        m_steps->set_stretch(m_form.stops[m_stretch], stretch_end());
        std::vector<State> states;
        Position ahead = m_steps->set_out(m_position.state, states);
        for (int count = 0; count < most_remeshes_at_one_time &&
                            note_roughness(ahead.state.weights, m_allowances.leniency(ahead.state.time)) > 1;
             ++count) {
            Mesh mesh = finer_mesh();
            if (mesh.cells.size() <= m_mesh.cells.size()) {
                break;
            }
            m_position.state = m_stretch == 0 ? start_on(std::move(mesh)) : carried_to(std::move(mesh));
            ahead = m_steps->set_out(m_position.state, states);
        }
        m_position = std::move(ahead);
        open_window();
        std::ranges::for_each(states, [this](const State& state) { keep(state); });
    }

    // Whether roughness that is tiny has not fallen with the last mesh.
    [[nodiscard]] bool is_rounding(double excess) const {
        return m_remeshes > 0 && excess > m_last_excess / 2 &&
               excess * m_rounding_factor * m_allowances.of_roughness() < largest_rounding_roughness;
    }

    void advance() {
        Position next = m_steps->advanced(m_position);
        if (const double excess = note_roughness(next.state.weights, m_allowances.leniency(next.state.time));
            excess > 1) {
            if (!is_rounding(excess)) {
                m_last_excess = excess;
                refine_for(next);
                return;
            }
            m_rounding_factor *= excess / aimed_roughness_share;
            std::ranges::fill(m_roughest, 0);
        }
        m_remeshes = 0;
        m_position = std::move(next);
        keep(m_position.state);
        ++m_found.steps;
        if (m_position.state.time == stretch_end()) {
            return;
        }
        if (m_recorder->is_full() || has_outgrown_window()) {
            open_window();
            m_recorder->add(m_position.state);
        } else if (++m_watched_steps == m_coarsening_wait) {
            try_coarsening();
        }
    }

    void scout(Position ahead) {
        try {
            for (int count = 0; count < scouted_steps && ahead.state.time != stretch_end(); ++count) {
                ahead = m_steps->advanced(ahead);
                if (note_roughness(ahead.state.weights, m_allowances.leniency(ahead.state.time)) >
                    most_scouted_excess) {
                    return;
                }
            }
        } catch (const Abandoned&) {
            throw;
        } catch (const Failure&) { // NOLINT(bugprone-empty-catch): the finer mesh may get further
        }
    }

    void refine_for(const Position& rejected) {
        // Fields that were too rough already say where to refine.
        if (m_remeshes > 0 ||
            note_roughness(m_position.state.weights, m_allowances.leniency(rejected.state.time)) <= 1) {
            scout(rejected);
        }
        Mesh mesh = finer_mesh();
        if (++m_remeshes > most_remeshes_at_one_time || mesh.cells.size() <= m_mesh.cells.size()) {
            throw Failure(fmt::format("no mesh resolves the fields at the time {:.6g}", rejected.state.time));
        }
        if (m_remeshes == 1 && m_allowances.leniency(m_position.state.time) == 1) {
            if (Mesh coarser = remeshed(m_first, m_mesh, volumes_wanted()); is_much_coarser(coarser, mesh)) {
                mesh = std::move(coarser);
            }
        }
        move_to(std::move(mesh), rejected.last_length);
    }

    static bool is_much_coarser(const Mesh& mesh, const Mesh& other) {
        return static_cast<double>(mesh.cells.size()) < worthwhile_coarsening * static_cast<double>(other.cells.size());
    }

    void try_coarsening() {
        const double steps_left = std::abs(stretch_end() - m_position.state.time) / m_position.length;
        if (is_much_coarser(m_first, m_mesh) && m_allowances.leniency(m_position.state.time) == 1 &&
            steps_left > static_cast<double>(first_coarsening_wait)) {
            if (Mesh coarser = remeshed(m_first, m_mesh, volumes_wanted()); is_much_coarser(coarser, m_mesh)) {
                // Roughness that comes and goes must not change the mesh each time.
                m_coarsening_wait += m_coarsening_wait / 2;
                move_to(std::move(coarser), m_position.last_length);
                return;
            }
        }
        std::ranges::fill(m_roughest, 0);
        m_watched_steps = 0;
    }

    void move_to(Mesh mesh, double length) {
        const State carried = carried_to(std::move(mesh));
        m_position = m_steps->resume(carried, length);
        open_window();
        m_recorder->add(m_position.state);
    }

    State carried_to(Mesh mesh) {
        const State& old = m_position.state;
        const std::size_t weights = m_system->space()->size();
        const MeshFunction function = function_of(old, *m_system->space());
        std::vector<Jet> jets(function.space().fields());
        std::ranges::for_each(jets, [next = 0](Jet& jet) mutable { jet.field = next++; });
        use_mesh(std::move(mesh));
        Columns parts = m_system->project([&](const Points& points) { return function.jets(jets, points); },
                                          jets.size() / m_form.orders.size());
        std::ranges::copy(std::span(old.weights).subspan(weights), parts[0].begin() + m_system->space()->size());
        parts.resize(3);
        return {old.time, std::move(parts[0]), std::move(parts[1]), std::move(parts[2])};
    }

    const TransientForm& m_form;
    const Mesh& m_first;
    const Resolution& m_resolution;
    const Control& m_control;
    Formulation m_formulation;
    Allowances m_allowances;
    std::vector<bool> m_clashing_sides = clashing_sides(m_form, m_formulation.sides(), m_first);
    FieldValues m_start_values = start_values(m_form);

    Mesh m_mesh; // before its layers are cut
    std::shared_ptr<const LayeredMesh> m_layered;
    std::optional<SemiDiscrete> m_system;
    std::optional<StepControl> m_steps;
    std::vector<double> m_roughest; // by cell, over the steps watched
    std::size_t m_watched_steps = 0;
    std::size_t m_coarsening_wait = first_coarsening_wait;
    int m_remeshes = 0; // since the last step was kept
    double m_last_excess = 0;
    double m_rounding_factor = 1; // on the roughness allowed

    std::size_t m_stretch = 0;
    Position m_position;
    std::optional<WindowRecorder> m_recorder;
    std::vector<double> m_kept_accuracies;
    std::size_t m_kept_numbers = 0;
    Trajectory m_found;
};

} // namespace

Trajectory march(const TransientForm& form, const Mesh& first, const Resolution& resolution, const Control& control,
                 const Watcher& watcher) {
    March pass(form, first, resolution, control);
    // Until a pass has measured how far the fields vary, it goes by how far they have come. That asks far too much of
    // the first moments, and in a solid that costs more than a rough pass to look ahead.
    if (resolution.variations.empty() && first.dimensions == 3 && !form.is_second_order()) {
        try {
            const Resolution survey{resolution.method, survey_accuracy};
            pass.foresee(March(form, first, survey, control).run(watcher).variations);
        } catch (const Abandoned&) {
            throw;
        } catch (const Failure&) { // NOLINT(bugprone-empty-catch): a finer pass may get further
        }
    }
    return pass.run(watcher);
}

bool is_smooth_wave(const TransientForm& form) {
    const auto holds_table = [](const Constraint& equation) {
        return std::ranges::any_of(find_all({&equation.residual, 1}, Op::Lookup),
                                   [](const Expr& table) { return contains(table, Op::Coordinate); });
    };
    return form.is_second_order() && std::ranges::none_of(form.space.problem.equations, holds_table);
}

} // namespace pinnate::galerkin
