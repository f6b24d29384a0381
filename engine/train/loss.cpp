#include "train/loss.hpp"
#include "train/knob.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pinnate {
namespace {

Term make_term(const TermRecipe& recipe, std::vector<Points> sites) {
    Term term{{.formulas = recipe.residuals, .sites = std::move(sites), .parameters = recipe.parameters}};
    const Points& points = term.work.sites.front();
    if (recipe.data) {
        term.work.data = recipe.data(points);
    }
    const double share = std::sqrt(recipe.weight / static_cast<double>(points.size()));
    for (const ResidualScale& scale : recipe.scales) {
        for (double& factor : term.factors.emplace_back(scale.at(points))) {
            factor = share / factor;
        }
    }
    return term;
}

// `count` different indices, each as likely as its residuals are large, by Efraimidis and Spirakis's keys.
std::vector<std::size_t> choose_by_size(const Columns& residuals, std::size_t count, Random& random) {
    std::vector<double> keys(residuals.front().size());
    for (std::size_t point = 0; point < keys.size(); ++point) {
        double square = 0;
        for (const std::vector<double>& column : residuals) {
            square += column[point] * column[point];
        }
        keys[point] = std::isfinite(square) ? std::sqrt(square) / -std::log(uniform(random, 1e-300, 1)) : 0;
    }
    std::vector<std::size_t> indices(keys.size());
    std::iota(indices.begin(), indices.end(), 0);
    std::ranges::nth_element(indices, indices.begin() + count, std::greater(), [&](std::size_t i) { return keys[i]; });
    indices.resize(count);
    return indices;
}

} // namespace

std::vector<std::string> Loss::names() const {
    std::vector<std::string> all;
    for (const TermRecipe& term : terms) {
        all.insert(all.end(), term.names.begin(), term.names.end());
    }
    return all;
}

Terms Loss::draw(std::size_t points, Random& random, std::size_t surplus) const {
    Terms drawn{.integrals = integrals};
    for (const TermRecipe& recipe : terms) {
        drawn.squared.push_back(make_term(recipe, recipe.sample(surplus * recipe.count(points), random)));
    }
    return drawn;
}

Terms Loss::draw_by_residual(const Model& model, std::size_t points, Random& random) const {
    const std::size_t surplus = knob("POOL", 8);
    const Terms pool = draw(points, random, surplus);
    const Freedom freedom(model);
    Objective survey(model, freedom, pool);
    survey.value(freedom.read(model));

    Terms drawn{.integrals = integrals};
    for (std::size_t index = 0; index < terms.size(); ++index) {
        const std::size_t count = terms[index].count(points);
        const PointFormulas& candidates = pool.squared[index].work;
        // A place of separate points gives the same few however many are asked for.
        const std::size_t focused = candidates.size() > count ? count * knob("FOCUS", 0.5) : 0;
        std::vector<Points> sites = terms[index].sample(count - focused, random);
        if (focused > 0) {
            const std::vector<std::size_t> chosen = choose_by_size(survey.residuals_of(index), focused, random);
            for (std::size_t site = 0; site < sites.size(); ++site) {
                sites[site].append(candidates.sites[site].select(chosen));
            }
        }
        drawn.squared.push_back(make_term(terms[index], std::move(sites)));
    }
    return drawn;
}

} // namespace pinnate
