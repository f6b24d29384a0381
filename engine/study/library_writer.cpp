#include "language/editing/file_names.hpp"
#include "library/library_file.hpp"
#include "library/reduced/reduced_basis.hpp"
#include "library/transfer.hpp"
#include "study/library_runs.hpp"

#include <pinnate/files.hpp>
#include <pinnate/library.hpp>
#include <pinnate/problem.hpp>

#include <algorithm>

namespace pinnate {
namespace {

bool same_model(const Model& one, const Model& other) {
    return one.parameters == other.parameters && one.pieces == other.pieces;
}

bool holds_part(const Library& library, const std::string& name, const LibraryPart& part) {
    const auto found = library.parts.find(name);
    return found != library.parts.end() && found->second.tensors == part.tensors &&
           std::ranges::equal(found->second.models, part.models, same_model);
}

Library without(Library library, const Library& known) {
    std::erase_if(library.anchors, [&](const Anchor& anchor) {
        return std::ranges::any_of(known.anchors,
                                   [&](const Anchor& each) { return same_model(each.model, anchor.model); });
    });
    std::erase_if(library.parts, [&](const auto& part) { return holds_part(known, part.first, part.second); });
    const auto is_alike = [](const auto& one, const auto& other) {
        return one->fingerprint == other->fingerprint && one->anchors == other->anchors;
    };
    if (std::ranges::equal(library.reduced, known.reduced, is_alike)) {
        library.reduced.clear();
    }
    library.pretrain_seconds = std::max(0.0, library.pretrain_seconds - known.pretrain_seconds);
    return library;
}

// A three-way merge. Of two anchors of one member the better stays, and of two parts for one strategy, or two
// reduced bases, the later.
void merge(Library& library, Library added, const Library& last_saved, const std::filesystem::path& path) {
    if (added.anchors.empty() && added.parts.empty() && added.reduced.empty()) {
        return;
    }
    const Problem family = reread_problem(library.family);
    const Problem theirs = reread_problem(added.family);
    // A part's models are tied to the ranges and to the order of the names, which anchors can be freed of.
    const bool same_text = without_folders(added.family).text == without_folders(library.family).text;
    const auto has_models = [](const auto& part) { return !part.second.models.empty(); };
    const std::optional<ProblemMapping> mapping = find_membership(theirs, family);
    if (!mapping || why_not_resume(library, theirs) ||
        (!same_text && (!added.reduced.empty() || std::ranges::any_of(added.parts, has_models)))) {
        throw InputError("Another command has meanwhile saved a library of a different problem here. It is left as "
                         "it is.",
                         {path.string()});
    }
    for (Anchor& anchor : added.anchors) {
        if (!same_text) {
            anchor.model = in_family_terms(std::move(anchor.model), *mapping);
        }
        add_if_better(library, family, std::move(anchor));
    }
    for (auto& [name, part] : added.parts) {
        const auto own = library.parts.find(name);
        if (same_text && (own == library.parts.end() || holds_part(last_saved, name, own->second))) {
            library.parts[name] = std::move(part);
        }
    }
    if (!added.reduced.empty() && library.reduced == last_saved.reduced) {
        library.reduced = std::move(added.reduced);
        library.trials = std::move(added.trials);
    }
    library.pretrain_seconds += added.pretrain_seconds;
}

} // namespace

LibraryWriter::LibraryWriter(std::filesystem::path path, const Library* before)
    : m_path(std::move(path)), m_own(before != nullptr ? *before : Library()) {}

LibraryWriter LibraryWriter::installing(const std::string& name) {
    LibraryWriter writer(unused_library_path(name), nullptr);
    writer.m_name = name;
    return writer;
}

Library LibraryWriter::save(const Library& library) {
    Library whole = library;
    for (bool saved = false; !saved;) {
        m_path = m_name ? unused_library_path(*m_name) : m_path;
        update_exclusively(m_path, [&] {
            if (has_contents(m_path)) {
                if (m_name) {
                    return; // it has just been taken
                }
                merge(whole, without(load_library(m_path), m_own), m_own, m_path);
            }
            save_library(whole, m_path);
            saved = true;
        });
    }
    m_name.reset();
    m_own = library;
    return whole;
}

} // namespace pinnate
