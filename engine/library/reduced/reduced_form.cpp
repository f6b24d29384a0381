#include "library/reduced/reduced_form.hpp"

#include "library/reduced/reduced_solver.hpp"

#include <algorithm>

namespace pinnate {
namespace {

// Of the tolerance. Other instruction sets round differently.
constexpr double fingerprint_share = 0.1;

bool fits(const TermSamples& samples, const FamilyForm& form, bool has_last_row) {
    const std::size_t variables = form.jets() + form.numbers();
    const auto is_known = [&](int integrand) {
        const auto is_read = [integrand](const std::optional<QuantityTerm>& each) {
            return each && each->integrand == integrand;
        };
        return std::cmp_less(integrand, form.integrands.size()) &&
               (!has_last_row || std::ranges::any_of(form.integrals, is_read));
    };
    return std::ranges::all_of(samples.integrands, is_known) &&
           std::ranges::all_of(samples.entries, [&](const TermSamples::Entry& entry) {
               return std::cmp_less(entry.row, variables + (has_last_row ? 1 : 0)) &&
                      std::cmp_less(entry.column, variables);
           });
}

bool fits(const ReducedBasis& basis, const FamilyForm& form) {
    const auto fits_form = [&](const SampledSum& sum) { return fits(sum.samples, form, false); };
    const bool is_steady = form.order == 0;
    for (std::size_t index = 0; index < basis.quantities.size() && index < form.quantities.size(); ++index) {
        if (basis.quantities[index].is_sampled && (!form.quantities[index] || basis.quantities[index].places.empty())) {
            return false;
        }
    }
    return basis.space->fields() == form.fields() && basis.modes.columns() == basis.space->size() + form.numbers() &&
           std::cmp_equal(basis.slopes.size(), form.order + 1) && basis.integrals.size() == form.integrals.size() &&
           basis.quantities.size() == form.quantities.size() && basis.stops.empty() == is_steady &&
           fits_form(basis.load) && fits_form(basis.remainder) && std::ranges::all_of(basis.slopes, fits_form) &&
           std::ranges::all_of(basis.start, fits_form) &&
           std::ranges::all_of(basis.integrals, [&](const SampledSum& sum) { return fits(sum.samples, form, true); });
}

} // namespace

TermSamples readings_at(const FamilyForm& form, int integrand, std::vector<galerkin::Site> points) {
    TermSamples samples{std::vector(points.size(), integrand), std::move(points)};
    for (int point = 0; point < std::ssize(samples.points); ++point) {
        samples.entries.push_back({point, static_cast<int>(form.jets() + form.numbers())});
    }
    return samples;
}

ReducedForm::ReducedForm(Family members, std::shared_ptr<const FamilyForm> compiled,
                         std::shared_ptr<const ReducedBasis> stored)
    : family(std::move(members)), form(std::move(compiled)), basis(std::move(stored)),
      load(*basis, basis->load.samples), remainder(*basis, basis->remainder.samples),
      remainder_parts(product(view_of(basis->remainder.parts), view_of(basis->remainder.shares))) {
    const auto tabulate = [this](const SampledSum& sum) { return TabulatedSamples(*basis, sum.samples); };
    std::ranges::transform(basis->slopes, std::back_inserter(slopes), tabulate);
    std::ranges::transform(basis->start, std::back_inserter(start), tabulate);
    std::ranges::transform(basis->integrals, std::back_inserter(integrals), tabulate);
    for (std::size_t index = 0; index < basis->quantities.size(); ++index) {
        const std::optional<QuantityTerm>& reading = form->quantities[index];
        const bool is_read = basis->quantities[index].is_sampled && reading;
        places.emplace_back(*basis, is_read ? readings_at(*form, reading->integrand, basis->quantities[index].places)
                                            : TermSamples());
        const Mesh& mesh = basis->space->mesh();
        const bool is_sought = is_read && form->problem().quantities[index].kind != Quantity::Kind::Value;
        std::vector<std::vector<galerkin::Site>>& by_vertex =
            sites_by_vertex.emplace_back(is_sought ? mesh.vertices.size() : 0);
        for (const galerkin::Site& site :
             is_sought ? reading->place->sites(*basis->space) : std::vector<galerkin::Site>()) {
            std::ranges::for_each(std::span(mesh.cells[site.cell].vertices).first(mesh.corner_count()),
                                  [&](int vertex) { by_vertex[vertex].push_back(site); });
        }
        probes.emplace_back(*basis, is_read && reading->place ? readings_at(*form, reading->integrand, basis->probes)
                                                              : TermSamples());
    }
}

Family part_of(Problem family, const ReducedBasis& basis) {
    for (auto range = basis.ranges.begin(); const int index : varied_parameters(family)) {
        family.parameters[index].range = *range++;
    }
    return Family(std::move(family));
}

std::shared_ptr<const ReducedForm> open_reduced_form(const Problem& family, std::shared_ptr<const ReducedBasis> basis) {
    constexpr const char* stale = "its reduced basis was made for another form of it, and must be built again";
    const std::vector<int> varied = varied_parameters(family);
    require_weak(varied.size() == basis->ranges.size(), stale);
    Family members = part_of(family, *basis);
    require_weak(basis->home.size() == family.parameters.size() &&
                     std::cmp_equal(family.space().size(), basis->space->mesh().dimensions),
                 stale);
    std::map<std::string, double> settings;
    std::ranges::for_each(varied, [&](int index) { settings[family.parameters[index].name] = basis->home[index]; });
    auto form = std::make_shared<const FamilyForm>(
        std::make_shared<const MemberForm>(with_parameters(family, settings)), *basis->space);
    require_weak(fits(*basis, *form), stale);
    auto opened = std::make_shared<const ReducedForm>(std::move(members), std::move(form), basis);
    std::vector<double> change = ReducedSolver(opened).fingerprint();
    require_weak(change.size() == basis->fingerprint.size(), stale);
    add_scaled(change, -1, basis->fingerprint);
    require_weak(norm_of(change) < fingerprint_share * basis->tolerance, stale);
    return opened;
}

} // namespace pinnate
