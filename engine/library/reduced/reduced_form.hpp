#pragma once

#include "library/family.hpp"
#include "library/reduced/term_sampler.hpp"

namespace pinnate {

// Some samples with the modes tabulated there.
struct TabulatedSamples {
    TabulatedSamples(const ReducedBasis& basis, TermSamples own)
        : samples(std::move(own)), table(mode_table(*basis.space, basis.modes, samples.points)) {}

    TermSamples samples;
    Matrix table;
};

// Each point, for the last row of one integrand.
TermSamples readings_at(const FamilyForm& form, int integrand, std::vector<galerkin::Site> points);

// A reduced basis with all that follows from it and its family's text. Threads may share it.
struct ReducedForm {
    ReducedForm(Family members, std::shared_ptr<const FamilyForm> compiled, std::shared_ptr<const ReducedBasis> stored);

    Family family;
    std::shared_ptr<const FamilyForm> form;
    std::shared_ptr<const ReducedBasis> basis;

    // As in the basis.
    TabulatedSamples load;
    std::vector<TabulatedSamples> slopes;
    TabulatedSamples remainder;
    Matrix remainder_parts; // a column for each sample
    std::vector<TabulatedSamples> start;
    std::vector<TabulatedSamples> integrals;
    // By quantity.
    std::vector<TabulatedSamples> places;
    std::vector<TabulatedSamples> probes;
    std::vector<std::vector<std::vector<galerkin::Site>>> sites_by_vertex; // of an extreme's place
};

// The members that the basis is for.
Family part_of(Problem family, const ReducedBasis& basis);

// For a library's basis. Throws NoWeakForm if this build does not sample the family's form as the one that made it did.
std::shared_ptr<const ReducedForm> open_reduced_form(const Problem& family, std::shared_ptr<const ReducedBasis> basis);

} // namespace pinnate
