#include "mesher/solid.hpp"

#include "mesher/construction.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace pinnate::mesher {
namespace {

using Keep = Imprints::Keep;

// Gives the pieces of the volumes.
Entities fragment(const Entities& volumes, const Entities& tools) {
    if (tools.empty()) {
        return volumes;
    }
    Entities all;
    std::vector<Entities> origins;
    gmsh::model::occ::fragment(volumes, tools, all, origins);
    gmsh::model::occ::synchronize();
    check_gmsh();
    std::erase_if(all, [](const Entity& entity) { return entity.first != 3; });
    return all;
}

// The parts of what remains stay too. Gmsh would see to that, but in a time that goes with the square of their number.
void remove_all_but(const Entities& wanted) {
    std::set<Entity> kept(wanted.begin(), wanted.end());
    for (int dimension = 3; dimension >= 0; --dimension) {
        Entities others;
        for (const Entity& entity : entities_of(dimension)) {
            if (!kept.contains(entity)) {
                others.push_back(entity);
            } else if (dimension > 0) {
                std::ranges::copy(boundary_of(entity), std::inserter(kept, kept.end()));
            }
        }
        gmsh::model::occ::remove(others);
    }
    gmsh::model::occ::synchronize();
}

bool is_on_boundary(const Entity& curve) {
    return std::ranges::any_of(bounded_by(curve), [](int face) { return bounded_by({2, face}).size() == 1; });
}

} // namespace

void Solid::build(const Construction& construction) {
    m_seam_angle = construction.seam_angle;
    m_volumes = construct(construction);
}

std::vector<InnerFace> Solid::divide(const std::vector<Divider>& dividers) {
    Entities tools;
    for (const Divider& divider : dividers) {
        tools.push_back(add_divider(divider, m_seam_angle));
    }
    Entities copy;
    gmsh::model::occ::copy(m_volumes, copy);
    m_pieces = fragment(copy, tools);
    std::vector<InnerFace> faces;
    for (const Entity& face : entities_of(2)) {
        if (bounded_by(face).size() == 2) {
            m_inner_faces.push_back(face);
            const Chart chart(face);
            faces.push_back({chart.marks(), chart.samples()});
        }
    }
    return faces;
}

// A face cannot end inside a volume. Where the pieces on its two sides would merge round its edge, they all stay apart.
std::vector<Keep> Solid::close_up(std::vector<Keep> kept) const {
    std::map<int, int> merged_into;
    const auto volumes_beside = [&](std::size_t face) {
        std::vector<int> volumes = bounded_by(m_inner_faces.at(face));
        for (int& volume : volumes) {
            while (merged_into.contains(volume)) {
                volume = merged_into[volume];
            }
        }
        return std::pair(volumes[0], volumes[1]);
    };
    for (std::size_t face = 0; face < kept.size(); ++face) {
        if (const auto [one, other] = volumes_beside(face); kept[face] != Keep::Face && one != other) {
            merged_into[one] = other;
        }
    }
    std::set<int> open;
    for (std::size_t face = 0; face < kept.size(); ++face) {
        if (const auto [one, other] = volumes_beside(face); kept[face] == Keep::Face && one == other) {
            open.insert(one);
        }
    }
    for (std::size_t face = 0; face < kept.size(); ++face) {
        if (open.contains(volumes_beside(face).first)) {
            kept[face] = Keep::Face;
        }
    }
    return kept;
}

void Solid::imprint(const Imprints& imprints) {
    const std::vector<Keep> kept = close_up(imprints.faces);
    std::set<Entity> marked;
    if (!kept.empty() && std::ranges::count(kept, Keep::Face) == std::ssize(kept)) {
        m_volumes = m_pieces;
    } else {
        for (std::size_t face = 0; face < kept.size(); ++face) {
            if (kept[face] == Keep::Face) {
                marked.insert(m_inner_faces[face]);
            } else if (kept[face] == Keep::Trace) {
                std::ranges::copy_if(boundary_of(m_inner_faces[face]), std::inserter(marked, marked.end()),
                                     is_on_boundary);
            }
        }
    }
    Entities tools(marked.rbegin(), marked.rend());
    Entities needed = m_volumes;
    needed.insert(needed.end(), tools.begin(), tools.end());
    remove_all_but(needed);
    for (const auto& [x, y, z] : imprints.points) {
        tools.emplace_back(0, gmsh::model::occ::addPoint(x, y, z));
    }
    m_volumes = fragment(m_volumes, tools);
}

} // namespace pinnate::mesher
