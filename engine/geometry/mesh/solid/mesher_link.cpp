#include "geometry/mesh/solid/mesher_link.hpp"

#include "base/linux.hpp"

#include <fmt/core.h>

namespace pinnate {
namespace {

// Many times what Gmsh needs when all goes well: a start for the geometry, and then so much for each cell allowed.
constexpr double mesher_base_seconds = 60;
constexpr double mesher_seconds_per_cell = 2e-4;
constexpr double mesher_base_bytes = 1e9;
constexpr double mesher_bytes_per_cell = 4e3;
// So that "no limit" on the cells gives a number.
constexpr double mesher_most_bytes = 1e15;

[[noreturn]] void refuse_cells(std::size_t most) {
    throw MeshFailure(fmt::format("it would need more than {} cells", most));
}

template <typename Value>
Value unpack(std::string_view bytes) {
    return mesher::take<Value>(bytes);
}

} // namespace

MesherLimits::MesherLimits(const MeshRequest& request)
    : program(engine_folder() / "pinnate-mesher"),
      seconds(mesher_base_seconds + mesher_seconds_per_cell * request.most_cells),
      bytes(std::min(mesher_most_bytes, mesher_base_bytes + mesher_bytes_per_cell * request.most_cells)),
      most_cells(request.most_cells), stop(request.stop) {}

void MesherLimits::check() const {
    if (stop.stop_requested()) {
        throw MeshFailure("meshing was stopped");
    }
    if (std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() > seconds) {
        throw MeshFailure(fmt::format("meshing took more than {:.3g} seconds", seconds));
    }
}

void MesherLimits::check_cells(std::size_t count) const {
    if (count > most_cells) {
        refuse_cells(most_cells);
    }
}

MesherLink::MesherLink(const MesherLimits& limits) : m_limits(limits) {
    try {
        m_child.emplace(limits.program, [limits] { limits.check(); });
    } catch (const std::system_error& error) {
        throw MeshFailure(
            fmt::format("the program {} could not be started ({})", limits.program.string(), error.code().message()));
    }
    try {
        ask(mesher::message_of(mesher::Order::Start, mesher::Limits{.bytes = limits.bytes}));
    } catch (const MeshMishap&) {
        throw MeshFailure(fmt::format("the program {} ended as it started, as it does if Gmsh's library is missing",
                                      limits.program.string()));
    }
}

mesher::CadFile MesherLink::read(std::string_view step_text) {
    return unpack<mesher::CadFile>(ask(mesher::message_of(mesher::Order::Read, std::string(step_text))));
}

void MesherLink::build(const mesher::Construction& construction) {
    ask(mesher::message_of(mesher::Order::Build, construction));
}

std::vector<mesher::InnerFace> MesherLink::divide(const std::vector<mesher::Divider>& dividers) {
    return unpack<std::vector<mesher::InnerFace>>(ask(mesher::message_of(mesher::Order::Divide, dividers)));
}

void MesherLink::imprint(const mesher::Imprints& imprints) {
    ask(mesher::message_of(mesher::Order::Imprint, imprints));
}

mesher::Tetrahedra MesherLink::mesh(const mesher::Sizes& sizes) {
    return unpack<mesher::Tetrahedra>(ask(mesher::message_of(mesher::Order::Mesh, sizes)));
}

std::string MesherLink::receive(std::size_t count) {
    std::optional<std::string> bytes = m_child->read(count);
    if (!bytes) {
        throw MeshMishap("Gmsh crashed on it, as it may where surfaces just touch");
    }
    return std::move(*bytes);
}

std::string MesherLink::ask(const std::string& order) {
    m_child->write(order);
    const std::string answer = receive(unpack<mesher::MessageLength>(receive(sizeof(mesher::MessageLength))));
    std::string_view rest = answer;
    switch (mesher::take<mesher::Outcome>(rest)) {
    case mesher::Outcome::Done:
        return std::string(rest);
    case mesher::Outcome::Failed:
        throw MeshMishap(fmt::format("Gmsh failed on it ({})", unpack<std::string>(rest)));
    case mesher::Outcome::TooManyCells:
        refuse_cells(m_limits.most_cells);
    case mesher::Outcome::OutOfMemory:
        throw MeshFailure(fmt::format("meshing needs more than {:.3g} GB of memory", m_limits.bytes / 1e9));
    case mesher::Outcome::OtherVersion:
        break;
    }
    throw MeshFailure(fmt::format("the program {} belongs to another version of Pinnate", m_limits.program.string()));
}

} // namespace pinnate
