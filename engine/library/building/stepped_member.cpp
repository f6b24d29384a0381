#include "library/building/stepped_member.hpp"

#include "galerkin/stepping/start.hpp"
#include "galerkin/stepping/step_control.hpp"
#include "methods/local/local_stepping.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pinnate {
namespace {

constexpr double stepping_share = 0.03; // of the tolerance
// Roughness is the error of one degree less.
constexpr double error_per_roughness = 0.5;
// Quantities are often read at the end, so the last state counts for this much of the time more.
constexpr double last_state_share = 0.3;
constexpr double least_variation_share = 1e-4; // of a field's automatic scale

template <class Item>
void keep_every_other(std::vector<Item>& items) {
    for (std::size_t index = 2; index < items.size(); index += 2) {
        items[index / 2] = std::move(items[index]);
    }
    items.resize((items.size() + 1) / 2);
}

} // namespace

double SteppedMember::mesh_error() const {
    return error_per_roughness * std::sqrt(std::reduce(roughness.begin(), roughness.end()));
}

std::vector<double> time_shares(std::span<const double> times) {
    std::vector<double> shares(times.size(), times.size() == 1 ? 1 : 0);
    for (std::size_t next = 1; next < times.size(); ++next) {
        const double half = (times[next] - times[next - 1]) / (times.back() - times.front()) / 2;
        shares[next - 1] += half;
        shares[next] += half;
    }
    return shares;
}

SteppedMember step_member(const FamilyMesh& family, const PlacedMember& member, const Mesh& mesh,
                          const galerkin::Control& control) {
    const TransientForm& form = *member.form->transient;
    const galerkin::Resolution resolution{family.method_on(member), stepping_share * control.tolerance};
    const galerkin::Formulation formulation(form.space, form.form, member.first, resolution.method.degree);
    galerkin::SemiDiscrete system(form, formulation, resolution.method,
                                  std::make_shared<const Mesh>(family.on(member, mesh)), control.abandon);
    galerkin::Allowances allowances(form, resolution);
    galerkin::StepControl steps(form, system, allowances, control);
    Columns start = system.project(galerkin::start_values(form), 2);
    galerkin::Position position{{form.stops.front(), std::move(start[0]), std::move(start[1])}};
    allowances.observe(system, position.state.weights, position.state.time);

    SteppedMember found;
    galerkin::Trajectory trajectory;
    trajectory.time_axis = form.time_axis;
    std::size_t stride = 1;
    for (std::size_t stretch = 0, count = 0; stretch + 1 < form.stops.size(); ++stretch) {
        const std::vector<double> accuracies = allowances.scales(resolution.accuracy);
        galerkin::WindowRecorder recorder(system, std::span(accuracies).first(form.stated_fields));
        const auto keep = [&](const galerkin::State& state) {
            recorder.add(state);
            allowances.observe(system, state.weights, state.time);
            if (count++ % stride == 0 || state.time == form.stops.back()) {
                found.times.push_back(state.time);
                found.weights.push_back(state.weights);
            }
            if (found.times.size() > most_kept_states && state.time != form.stops.back()) {
                keep_every_other(found.times);
                keep_every_other(found.weights);
                stride *= 2;
            }
        };
        steps.set_stretch(form.stops[stretch], form.stops[stretch + 1]);
        std::vector<galerkin::State> first;
        position = steps.set_out(position.state, first);
        std::ranges::for_each(first, keep);
        while (position.state.time != form.stops[stretch + 1]) {
            keep((position = steps.advanced(position)).state);
        }
        trajectory.windows.push_back(recorder.window());
    }
    found.model = stepped_model(trajectory, member.form->whole.problem.parameter_values());

    std::vector<double> factors = allowances.variations();
    for (std::size_t field = 0; field < factors.size(); ++field) {
        factors[field] = field < form.stated_fields
                             ? 1 / std::max(factors[field], least_variation_share * form.space.scales[field].spread)
                             : 0;
    }
    std::vector<double> shares = time_shares(found.times);
    shares.back() += last_state_share;
    found.roughness.resize(mesh.cells.size());
    for (std::size_t index = 0; index < shares.size(); ++index) {
        add_scaled(found.roughness, shares[index], system.roughness(found.weights[index], factors));
    }
    return found;
}

} // namespace pinnate
