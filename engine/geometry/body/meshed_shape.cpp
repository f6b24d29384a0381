#include "geometry/body/meshed_shape.hpp"

#include "geometry/geometry.hpp"
#include "geometry/import/imported_solid.hpp"
#include "geometry/mesh/solid/solid_mesh.hpp"
#include "geometry/vectors.hpp"

#include <fmt/core.h>

#include <deque>
#include <set>

namespace pinnate {
namespace {

// A problem's domain is made many times over.
constexpr std::size_t most_remembered_bodies = 8;

std::string description_of(const Region& region) {
    std::string key;
    mesher::put(key, region.has_names());
    for (int node = 0; node <= region.whole().node; ++node) {
        const Region::Part& part = region.part(node);
        mesher::put(key, part.kind);
        mesher::put(key, part.parts);
        if (part.primitive) {
            mesher::put(key, part.primitive->sizes());
            mesher::put(key, part.primitive->volumes());
            mesher::put(key, part.primitive->solid() ? part.primitive->solid()->fingerprint : 0);
        }
    }
    return key;
}

std::shared_ptr<const FacedBody> new_body_of(const Region& region) {
    ImportedSolid all{.bounds = region.bounds()};
    bool is_faceted = false;
    for (const ImportedSolid* solid : region.solids()) {
        all.rounding = std::max(all.rounding, solid->body->slack());
        is_faceted = is_faceted || solid->is_faceted();
    }
    try {
        return std::make_shared<const FacedBody>(mesh_region(region), is_faceted, all.slack());
    } catch (const MeshFailure& failure) {
        throw InputError(fmt::format("The shape cannot be meshed, because {}.", failure.what()));
    }
}

} // namespace

std::shared_ptr<const FacedBody> body_of(const Region& region) {
    if (std::ranges::any_of(region.bounds(), [](Interval range) { return !(range.length() > 0); })) {
        throw InputError("The domain is empty: no part of `shape` is left inside the ranges of [domain].");
    }
    if (const ImportedSolid* alone = UnitSolid(region, {1, 1, 1}).sole_file()) {
        return alone->body;
    }
    static std::mutex guard;
    static std::deque<std::pair<std::string, std::shared_ptr<const FacedBody>>> remembered;
    const std::string key = description_of(region);
    {
        const std::scoped_lock lock(guard);
        for (const auto& [known, body] : remembered) {
            if (known == key) {
                return body;
            }
        }
    }
    std::shared_ptr<const FacedBody> body = new_body_of(region);
    const std::scoped_lock lock(guard);
    if (remembered.size() == most_remembered_bodies) {
        remembered.pop_front();
    }
    return remembered.emplace_back(key, std::move(body)).second;
}

const std::vector<bool>& MeshedShape::sides_on(const Region& region, int node) const {
    const std::scoped_lock lock(m_mutex);
    const auto [entry, is_new] = m_sides.try_emplace(node);
    const bool is_whole = is_new && node == region.whole().node;
    for (const MeshSide& side : is_new ? std::span(m_body->mesh().sides) : std::span<const MeshSide>()) {
        entry->second.push_back(!side.inner &&
                                (is_whole || region.separates(node, region.straddle(side.point, side.normal))));
    }
    return entry->second;
}

std::vector<Vector3> MeshedShape::normals_at(const Vector3& point, const Region& region, int node) const {
    const std::vector<bool>& wanted = sides_on(region, node);
    std::set<int> faces;
    std::vector<Vector3> normals;
    // As far as Region::contains reaches.
    constexpr double reach_tolerances = 4;
    for (const Body::Contact& contact : m_body->contacts(point, reach_tolerances * region.geometric_tolerance()[0])) {
        if (wanted[contact.side] && faces.insert(m_body->faces[contact.side]).second) {
            normals.push_back(contact.normal);
        }
    }
    return normals;
}

void set_meshed_shape(const Shape& shape, Geometry& geometry) {
    const auto widen_to = [&](double slack) {
        for (const int c : geometry.space) {
            slack = std::max(slack, geometry.geometric_tolerances[c]);
        }
        std::ranges::for_each(geometry.space, [&](int c) { geometry.geometric_tolerances[c] = slack; });
        geometry.region.emplace(shape, geometry.bounds_of(geometry.box), Vector3{slack, slack, slack},
                                geometry.parameters);
    };
    for (const ImportedSolid* solid : geometry.region->solids()) {
        widen_to(solid->body->slack());
    }
    geometry.meshed = std::make_shared<const MeshedShape>(body_of(*geometry.region));
    widen_to(geometry.meshed->body().slack());
}

} // namespace pinnate
