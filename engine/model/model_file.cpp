#include "model/model_file.hpp"

#include "expression/calculus.hpp"
#include "model/formula_file.hpp"
#include "model/frozen_basis.hpp"
#include "model/local/mesh_file.hpp"

#include <pinnate/files.hpp>
#include <pinnate/problem.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace pinnate {
namespace {

constexpr auto activations = std::to_array<StoredName<Activation>>(
    {{Activation::Tanh, "tanh"}, {Activation::Sine, "sin"}, {Activation::Exp, "exp"}});

constexpr const char* mismatch = "A model does not have its problem's coordinates, parameters and fields.";

void require(bool holds, const char* reason) {
    if (!holds) {
        throw InputError(reason);
    }
}

// Whether every leaf of this kind is a plain value with an index below `count`.
bool leaves_within(std::span<const Expr> formulas, Op op, std::size_t count) {
    return std::ranges::all_of(find_all(formulas, op), [&](const Expr& leaf) {
        return std::cmp_less(leaf->index, count) && leaf->site == 0 && leaf->derivative.empty();
    });
}

// The formulas that come before the networks.
std::vector<Expr> leading_formulas(const Piece& piece) {
    std::vector<Expr> formulas{piece.region};
    for (const Network& network : piece.networks) {
        formulas.insert(formulas.end(), network.inputs.begin(), network.inputs.end());
    }
    return formulas;
}

std::vector<Expr> all_formulas(const Model& model) {
    std::vector<Expr> formulas;
    for (const Piece& piece : model.pieces) {
        std::ranges::copy(leading_formulas(piece), std::back_inserter(formulas));
        std::ranges::copy(piece.fields, std::back_inserter(formulas));
        for (const LocalNetworks& local : piece.local) {
            formulas.push_back(coordinate(std::max(local.axes().back(), local.time_axis().value_or(0))));
        }
    }
    return formulas;
}

// What the fields read besides the outputs of the piece's local networks.
std::vector<Expr> other_outputs(const Piece& piece) {
    std::vector<Expr> leaves = find_all(piece.fields, Op::Field);
    std::erase_if(leaves, [&](const Expr& leaf) {
        const std::optional<LocalOutput> local = as_local_output(leaf);
        return local && std::cmp_less(local->set, piece.local.size()) && leaf == local_field(*local) &&
               std::cmp_less(local->output, piece.local[local->set].outputs());
    });
    return leaves;
}

void require_whole(const Model& model) {
    require(!model.pieces.empty(), "A model has no pieces.");
    for (const Piece& piece : model.pieces) {
        std::size_t outputs = 0;
        for (const Network& network : piece.networks) {
            require(!network.inputs.empty() && !network.widths.empty() && std::ranges::min(network.widths) > 0,
                    "A network has an empty layer.");
            require(network.weights.size() == weight_count(network.inputs.size(), network.widths),
                    "A network's weights do not match its shape.");
            outputs += network.widths.back();
        }
        require(piece.fields.size() == model.pieces.front().fields.size(), "A model's pieces differ in their fields.");
        require(leaves_within(leading_formulas(piece), Op::Field, 0) &&
                    leaves_within(other_outputs(piece), Op::Field, outputs),
                "A formula reads an output that no network before it gives.");
    }
    require(leaves_within(all_formulas(model), Op::Parameter, model.parameters.size()),
            "A formula reads a parameter that the model lacks.");
}

std::string layer_name(const std::string& network, std::size_t layer) {
    return fmt::format("{}.layers.{}", network, layer);
}

void write_layers(const Network& network, const std::string& name, Tensors& tensors) {
    auto next = network.weights.begin();
    const auto take = [&](std::size_t count) {
        std::advance(next, count);
        return std::vector(std::prev(next, count), next);
    };
    std::size_t columns = network.inputs.size();
    for (std::size_t layer = 0; layer < network.widths.size(); ++layer) {
        const std::size_t rows = network.widths[layer];
        tensors[layer_name(name, layer) + ".weight"] = {{rows, columns}, take(rows * columns)};
        tensors[layer_name(name, layer) + ".bias"] = {{rows}, take(rows)};
        columns = rows;
    }
}

void read_layers(Network& network, const std::string& name, const Tensors& tensors) {
    std::size_t columns = network.inputs.size();
    for (std::size_t layer = 0; layer < network.widths.size(); ++layer) {
        const std::size_t rows = network.widths[layer];
        const Tensor& matrix = find_tensor(tensors, layer_name(name, layer) + ".weight", 2);
        const Tensor& biases = find_tensor(tensors, layer_name(name, layer) + ".bias", 1);
        require(matrix.shape == std::vector{rows, columns} && biases.shape.front() == rows,
                "A layer's tensors do not match its width.");
        network.weights.insert(network.weights.end(), matrix.values.begin(), matrix.values.end());
        network.weights.insert(network.weights.end(), biases.values.begin(), biases.values.end());
        columns = rows;
    }
}

Json write_network(const Network& network, const std::string& name, FormulaWriter& formulas, Tensors& tensors) {
    write_layers(network, name, tensors);
    return {{"inputs", formulas.add_all(network.inputs)},
            {"widths", network.widths},
            {"activation", stored_name(activations, network.activation)}};
}

Json write_local(const LocalNetworks& local, const std::string& name, FormulaWriter& formulas, Tensors& tensors) {
    write_mesh(local.mesh(), name + ".mesh", tensors);
    write_home(local.basis().home(), local.mesh().dimensions, name + ".mesh", tensors);
    for (std::size_t output = 0; output < local.outputs(); ++output) {
        tensors[fmt::format("{}.weights.{}", name, output)] = {{local.mesh().vertices.size(), local.features(output)},
                                                               local.weights_of(output)};
    }
    const galerkin::Space& space = local.function().space();
    Json description{{"hidden", write_network(local.basis().hidden(), name + ".hidden", formulas, tensors)},
                     {"degrees", space.degrees()},
                     {"interfaces", formulas.add_all(space.finder.curved_interfaces())}};
    if (local.time_axis()) {
        description["time"] = *local.time_axis();
    }
    return description;
}

Json write_piece(const Piece& piece, std::size_t index, FormulaWriter& formulas, Tensors& tensors) {
    Json networks = Json::array();
    for (const Network& network : piece.networks) {
        networks.push_back(
            write_network(network, fmt::format("pieces.{}.networks.{}", index, networks.size()), formulas, tensors));
    }
    Json description{
        {"region", formulas.add(piece.region)}, {"networks", networks}, {"fields", formulas.add_all(piece.fields)}};
    for (std::size_t set = 0; set < piece.local.size(); ++set) {
        description["local"].push_back(
            write_local(piece.local[set], fmt::format("pieces.{}.local.{}", index, set), formulas, tensors));
    }
    return description;
}

std::vector<Expr> formulas_in(const JsonView& list, const std::vector<Expr>& formulas) {
    std::vector<Expr> found;
    std::ranges::transform(list.items(), std::back_inserter(found),
                           [&](const JsonView& node) { return formulas[node.index_below(formulas.size())]; });
    return found;
}

Network read_network(const JsonView& view, const std::string& name, const std::vector<Expr>& formulas,
                     const Tensors& tensors) {
    Network network{.inputs = formulas_in(view["inputs"], formulas),
                    .activation = named_entry(activations, view["activation"]).value};
    std::ranges::transform(view["widths"].items(), std::back_inserter(network.widths), &JsonView::small_count);
    read_layers(network, name, tensors);
    return network;
}

LocalNetworks read_local(const JsonView& view, const std::string& name, const std::vector<Expr>& formulas,
                         const Tensors& tensors) {
    constexpr const char* misfit = "A model's local networks do not match their mesh.";
    Mesh mesh = read_mesh(name + ".mesh", tensors);
    std::vector<Vector3> home = read_home(mesh, name + ".mesh", tensors);
    Network hidden = read_network(view["hidden"], name + ".hidden", formulas, tensors);
    require(std::cmp_equal(hidden.inputs.size(), mesh.dimensions) && !hidden.widths.empty() &&
                std::ranges::min(hidden.widths) > 0,
            misfit);
    std::vector<int> degrees;
    Columns weights;
    for (const JsonView& stored : view["degrees"].items()) {
        const int degree = degrees.emplace_back(static_cast<int>(stored.index_below(GatedBasis::highest_degree + 1)));
        const Tensor& own = find_tensor(tensors, fmt::format("{}.weights.{}", name, weights.size()), 2);
        const std::size_t features = vertex_features(mesh.dimensions, degree);
        require(degree > 1 && own.shape == std::vector{mesh.vertices.size(), features} &&
                    std::cmp_less_equal(features, hidden.widths.back() + mesh.corner_count()),
                misfit);
        weights.push_back(own.values);
    }
    std::vector<Expr> interfaces = formulas_in(view["interfaces"], formulas);
    require(!degrees.empty() && leaves_within(interfaces, Op::Coordinate, mesh.dimensions) &&
                leaves_within(interfaces, Op::Field, 0) && leaves_within(interfaces, Op::Parameter, 0),
            misfit);
    const std::optional<int> time_axis =
        view.find("time") ? std::optional(static_cast<int>(view["time"].index_below(mesh.corner_count())))
                          : std::nullopt;
    return {std::move(mesh),       std::move(hidden), std::move(degrees), weights,
            std::move(interfaces), time_axis,         std::move(home)};
}

Piece read_piece(const JsonView& view, std::size_t index, const std::vector<Expr>& formulas, const Tensors& tensors) {
    Piece piece{.region = formulas[view["region"].index_below(formulas.size())],
                .fields = formulas_in(view["fields"], formulas)};
    for (const JsonView& stored : view["networks"].items()) {
        piece.networks.push_back(read_network(
            stored, fmt::format("pieces.{}.networks.{}", index, piece.networks.size()), formulas, tensors));
    }
    for (const JsonView& stored : view.find("local") ? view["local"].items() : std::vector<JsonView>()) {
        piece.local.push_back(
            read_local(stored, fmt::format("pieces.{}.local.{}", index, piece.local.size()), formulas, tensors));
    }
    return piece;
}

} // namespace

StoredModel store_model(const Model& model) {
    if (model.frozen_basis) {
        return store_model(absorb_frozen_basis(model));
    }
    require_whole(model);
    StoredModel stored;
    FormulaWriter formulas;
    Json description{{"parameters", json_numbers(model.parameters)}};
    for (std::size_t i = 0; i < model.pieces.size(); ++i) {
        description["pieces"].push_back(write_piece(model.pieces[i], i, formulas, stored.tensors));
    }
    formulas.write(description, stored.tensors);
    stored.description = json_text(description);
    return stored;
}

Model restore_model(const StoredModel& stored) {
    const JsonView description(stored.description);
    const std::vector<Expr> formulas = read_formulas(description, stored.tensors);
    Model model;
    model.parameters = description["parameters"].numbers();
    for (const JsonView& piece : description["pieces"].items()) {
        model.pieces.push_back(read_piece(piece, model.pieces.size(), formulas, stored.tensors));
    }
    require_whole(model);
    return model;
}

void write_model(ArchiveWriter& archive, const std::string& folder, const Model& model) {
    StoredModel stored = store_model(model);
    archive.add(folder + "/model.json", std::move(stored.description));
    archive.add(folder + "/model.safetensors", encode_safetensors(stored.tensors, {}, Packing::Tight));
}

Model read_model(ArchiveReader& archive, const std::string& folder) {
    return restore_model(
        {archive.read(folder + "/model.json"), decode_safetensors(archive.read(folder + "/model.safetensors"))});
}

void ModelMatcher::require_match(const Model& model, const ProblemSource& source) {
    require_inputs(model, source);
    require(!read(source) || model.pieces.front().fields.size() == m_problem->fields.size(), mismatch);
}

void ModelMatcher::require_inputs(const Model& model, const ProblemSource& source) {
    require_parameters(model.parameters, source);
    require(!read(source) || leaves_within(all_formulas(model), Op::Coordinate, m_problem->coordinates.size()),
            mismatch);
}

void ModelMatcher::require_parameters(std::span<const double> values, const ProblemSource& source) {
    require(!read(source) || values.size() == m_problem->parameters.size(), mismatch);
}

bool ModelMatcher::read(const ProblemSource& source) {
    // Settings count too: a parameter may give the number of coordinates or of load steps.
    if (!m_problem || *m_problem->source != source) {
        try {
            m_problem = reread_problem(source);
        } catch (const InputError&) {
            return false;
        }
    }
    return true;
}

} // namespace pinnate
