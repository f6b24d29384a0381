#pragma once

#include "base/child_process.hpp"
#include "geometry/mesh/mesher.hpp"
#include "geometry/mesh/solid/protocol.hpp"

#include <chrono>

namespace pinnate {

// A failure that other seams or smaller cells may avoid.
class MeshMishap : public MeshFailure {
public:
    using MeshFailure::MeshFailure;
};

// What one mesh may cost, over all attempts.
struct MesherLimits {
    explicit MesherLimits(const MeshRequest& request);

    // Throws MeshFailure once the time is up or a stop is requested.
    void check() const;
    void check_cells(std::size_t count) const;

    std::filesystem::path program;
    std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
    double seconds;
    std::uint64_t bytes;
    std::size_t most_cells;
    std::stop_token stop;
};

// A running pinnate-mesher. Everything here throws MeshFailure.
class MesherLink {
public:
    explicit MesherLink(const MesherLimits& limits);

    mesher::CadFile read(std::string_view step_text);
    void build(const mesher::Construction& construction);
    std::vector<mesher::InnerFace> divide(const std::vector<mesher::Divider>& dividers);
    void imprint(const mesher::Imprints& imprints);
    mesher::Tetrahedra mesh(const mesher::Sizes& sizes);

private:
    // Gives the result's bytes.
    std::string ask(const std::string& order);
    std::string receive(std::size_t count);

    MesherLimits m_limits;
    std::optional<ChildProcess> m_child;
};

} // namespace pinnate
