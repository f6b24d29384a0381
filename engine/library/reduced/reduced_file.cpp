#include "library/reduced/reduced_file.hpp"

#include "expression/calculus.hpp"
#include "model/formula_file.hpp"
#include "model/model_file.hpp"

#include <pinnate/error.hpp>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pinnate {
namespace {

constexpr std::size_t site_width = 10; // a cell, a facet, a point, a normal and a weight
constexpr std::size_t most_stored_modes = 2000;
constexpr std::size_t largest_stored_index = 1 << 20;

void require_of_basis(bool holds) {
    if (!holds) {
        throw InputError("A reduced basis does not fit together.");
    }
}

class BasisWriter {
public:
    void add(const std::string& name, const Matrix& matrix) {
        Tensor& tensor = tensors[name] = {{matrix.columns(), matrix.rows()}};
        tensor.values.reserve(matrix.rows() * matrix.columns());
        for (std::size_t column = 0; column < matrix.columns() && matrix.rows() > 0; ++column) {
            std::ranges::copy(matrix.column(column), std::back_inserter(tensor.values));
        }
    }

    void add(const std::string& name, std::span<const galerkin::Site> sites) {
        Tensor& tensor = tensors[name] = {{sites.size(), site_width}};
        for (const auto& [cell, facet, point, normal, weight] : sites) {
            tensor.values.insert(tensor.values.end(),
                                 {static_cast<double>(cell), static_cast<double>(facet), point[0], point[1], point[2],
                                  point[3], normal[0], normal[1], normal[2], weight});
        }
    }

    void add(const std::string& name, const SampledSum& sum) {
        const TermSamples& samples = sum.samples;
        add(name + ".points", samples.points);
        tensors[name + ".integrands"] = {{samples.integrands.size(), 1},
                                         {samples.integrands.begin(), samples.integrands.end()}};
        Tensor& entries = tensors[name + ".entries"] = {{samples.entries.size(), 3}};
        for (const TermSamples::Entry& entry : samples.entries) {
            std::ranges::copy(std::array{entry.point, entry.row, entry.column}, std::back_inserter(entries.values));
        }
        add(name + ".shares", sum.shares);
        // The later parts need fewer digits, and a tensor has one type.
        const auto is_single = [](double value) { return value == static_cast<float>(value); };
        std::size_t precise = sum.parts.columns();
        while (precise > 0 && std::ranges::all_of(sum.parts.column(precise - 1), is_single)) {
            --precise;
        }
        add(name + ".parts", sum.parts);
        Tensor& first = tensors[name + ".parts"];
        tensors[name + ".later_parts"] = {{first.shape[0] - precise, first.shape[1]},
                                          {first.values.begin() + precise * first.shape[1], first.values.end()}};
        first.values.resize((first.shape[0] = precise) * first.shape[1]);
    }

    template <class Item>
    void add_each(const std::string& name, std::span<const Item> items) {
        for (std::size_t index = 0; index < items.size(); ++index) {
            add(fmt::format("{}.{}", name, index), items[index]);
        }
    }

    Tensors tensors;
};

class BasisReader {
public:
    BasisReader(const Tensors& tensors, const Mesh& mesh) : m_tensors(tensors), m_mesh(mesh) {}

    [[nodiscard]] std::size_t rows_of(const std::string& name) const {
        return find_tensor(m_tensors, name, 2).shape[1];
    }

    // The columns of each tensor in turn, if it has any.
    [[nodiscard]] Matrix joined(const std::vector<std::string>& names, std::size_t rows) const {
        std::vector<const double*> columns;
        for (const std::string& name : names) {
            const Tensor& tensor = find_tensor(m_tensors, name, 2);
            require_of_basis(tensor.shape[0] == 0 || (tensor.shape[1] == rows && rows > 0));
            for (std::size_t column = 0; column < tensor.shape[0]; ++column) {
                columns.push_back(&tensor.values[column * rows]);
            }
        }
        Matrix found(rows, columns.size());
        for (std::size_t column = 0; column < columns.size(); ++column) {
            std::copy_n(columns[column], rows, found.column(column).begin());
        }
        return found;
    }

    [[nodiscard]] Matrix matrix(const std::string& name, std::size_t rows) const { return joined({name}, rows); }

    [[nodiscard]] Matrix matrix(const std::string& name, std::size_t rows, std::size_t columns) const {
        Matrix found = matrix(name, rows);
        require_of_basis(found.columns() == columns);
        return found;
    }

    [[nodiscard]] Columns columns(const std::string& name, std::size_t rows) const {
        const Matrix all = matrix(name, rows);
        Columns found;
        while (found.size() < all.columns()) {
            found.emplace_back(all.column(found.size()).begin(), all.column(found.size()).end());
        }
        return found;
    }

    [[nodiscard]] std::vector<galerkin::Site> sites(const std::string& name) const {
        std::vector<galerkin::Site> found;
        for (const std::vector<double>& row : columns(name, site_width)) {
            found.push_back({static_cast<std::size_t>(index(row[0], 0, m_mesh.cells.size())),
                             index(row[1], galerkin::Site::single, m_mesh.corner_count()),
                             {row[2], row[3], row[4], row[5]},
                             {row[6], row[7], row[8]},
                             row[9]});
        }
        return found;
    }

    [[nodiscard]] SampledSum sum(const std::string& name, std::size_t outputs) const {
        SampledSum found{.samples = {.points = sites(name + ".points")},
                         .parts = joined({name + ".parts", name + ".later_parts"}, outputs)};
        TermSamples& samples = found.samples;
        for (const std::vector<double>& row : columns(name + ".integrands", 1)) {
            samples.integrands.push_back(index(row[0], 0, largest_stored_index));
        }
        for (const std::vector<double>& row : columns(name + ".entries", 3)) {
            samples.entries.push_back({index(row[0], 0, samples.points.size()), index(row[1], 0, largest_stored_index),
                                       index(row[2], 0, largest_stored_index)});
        }
        require_of_basis(samples.integrands.size() == samples.points.size());
        found.shares = matrix(name + ".shares", found.parts.columns(), samples.entries.size());
        return found;
    }

    static int index(double value, int least, std::size_t end) {
        require_of_basis(value >= least && value < static_cast<double>(end) && value == std::floor(value));
        return static_cast<int>(value);
    }

private:
    const Tensors& m_tensors;
    const Mesh& m_mesh;
};

Json write_rule(const ErrorRule& rule) {
    return json_numbers(std::array{rule.per_tail, rule.constant, rule.per_mesh_error});
}

std::vector<double> numbers_in(const JsonView& view, std::size_t count) {
    std::vector<double> numbers = view.numbers();
    require_of_basis(numbers.size() == count);
    return numbers;
}

ErrorRule read_rule(const JsonView& view) {
    const std::vector<double> numbers = numbers_in(view, 3);
    return {numbers[0], numbers[1], numbers[2]};
}

// They may hold the parameters, and so many coordinates.
std::vector<Expr> plain_formulas(const JsonView& view, std::span<const Expr> formulas, std::size_t parameters,
                                 int coordinates) {
    std::vector<Expr> found;
    std::ranges::transform(view.items(), std::back_inserter(found),
                           [&](const JsonView& each) { return formulas[each.index_below(formulas.size())]; });
    require_of_basis(std::ranges::all_of(parts_of(found), [&](const Expr& part) {
        return !part->operands.empty() ? part->op != Op::Diff && part->op != Op::Delta
                                       : part->op == Op::Constant ||
                                             (part->op == Op::Parameter && std::cmp_less(part->index, parameters)) ||
                                             (part->op == Op::Coordinate && part->index < coordinates);
    }));
    return found;
}

// The mesh and the hidden layer are kept as a model whose weights are all 0.
Model frame_of(const ReducedBasis& basis) {
    Model model;
    model.parameters = basis.home;
    model.pieces.push_back({.fields = {local_field({})},
                            .local = {LocalNetworks(std::make_shared<galerkin::MeshFunction>(
                                basis.space, std::vector<double>(basis.space->size())))}});
    return model;
}

// By field, and last for the numbers: the columns of the modes that are theirs.
std::vector<std::vector<std::size_t>> columns_by_field(const galerkin::Space& space, std::size_t numbers) {
    std::vector<std::vector<std::size_t>> all;
    while (all.size() < space.fields()) {
        all.push_back(space.places_of(all.size()));
    }
    all.emplace_back(numbers);
    std::iota(all.back().begin(), all.back().end(), space.size());
    return all;
}

// Field by field, since most modes are 0 in most fields. Returns which are not.
Json write_modes(const ReducedBasis& basis, Tensors& tensors) {
    Json used_by_field = Json::array();
    for (const std::vector<std::size_t>& columns :
         columns_by_field(*basis.space, basis.modes.columns() - basis.space->size())) {
        std::vector<std::size_t> used(basis.modes.rows());
        std::iota(used.begin(), used.end(), 0);
        std::erase_if(used, [&](std::size_t mode) {
            return std::ranges::all_of(columns, [&](std::size_t column) { return basis.modes(mode, column) == 0; });
        });
        Tensor& tensor = tensors[fmt::format("modes.{}", used_by_field.size())] = {{columns.size(), used.size()}};
        for (const std::size_t column : columns) {
            std::ranges::transform(used, std::back_inserter(tensor.values),
                                   [&](std::size_t mode) { return basis.modes(mode, column); });
        }
        used_by_field.push_back(used);
    }
    return used_by_field;
}

void read_modes(const JsonView& record, const Tensors& tensors, ReducedBasis& basis) {
    const std::vector<JsonView> used_by_field = record["modes"].items();
    const std::size_t size = basis.tail.size();
    const std::size_t numbers = record["numbers"].count(size);
    require_of_basis(size > 0 && size <= most_stored_modes && used_by_field.size() == basis.space->fields() + 1);
    basis.modes.reset(size, basis.space->size() + numbers);
    for (std::size_t field = 0; const std::vector<std::size_t>& columns : columns_by_field(*basis.space, numbers)) {
        std::vector<std::size_t> used;
        std::ranges::transform(used_by_field[field].items(), std::back_inserter(used),
                               [size](const JsonView& mode) { return mode.index_below(size); });
        const Tensor& tensor = find_tensor(tensors, fmt::format("modes.{}", field++), 2);
        require_of_basis(tensor.shape == std::vector{columns.size(), used.size()});
        for (auto value = tensor.values.begin(); const std::size_t column : columns) {
            std::ranges::for_each(used, [&](std::size_t mode) { basis.modes(mode, column) = *value++; });
        }
    }
}

void read_motion(const JsonView& record, std::span<const Expr> formulas, const BasisReader& reader,
                 ReducedBasis& basis) {
    const Mesh& mesh = basis.space->mesh();
    MeshMotion& motion = basis.motion;
    motion.modes = reader.matrix("motion.modes", node_count(mesh) * mesh.dimensions);
    motion.forecast = reader.matrix("motion.forecast", motion.modes.columns(),
                                    motion.modes.columns() == 0 ? 0 : basis.home.size() + 1);
    for (const Expr& level : plain_formulas(record["surfaces"], formulas, basis.home.size(), mesh.dimensions)) {
        motion.surfaces.emplace_back(level, mesh.dimensions);
    }
    for (const JsonView& cell : record["fragile_cells"].items()) {
        motion.fragile_cells.push_back(cell.index_below(mesh.cells.size()));
    }
    for (const std::vector<double>& row : reader.columns("motion.ties", 3)) {
        motion.ties.push_back({static_cast<std::size_t>(BasisReader::index(row[0], 0, node_count(mesh))),
                               static_cast<std::size_t>(BasisReader::index(row[1], 0, motion.surfaces.size())),
                               row[2]});
    }
}

void read_sums(const JsonView& record, const BasisReader& reader, ReducedBasis& basis) {
    const std::size_t size = basis.modes.rows();
    basis.load = reader.sum("load", size);
    basis.remainder = reader.sum("remainder", size);
    for (std::size_t rate = 0; rate <= record["order"].count(2); ++rate) {
        const std::string name = fmt::format("slopes.{}", rate);
        basis.slopes.push_back(
            reader.sum(name, reader.rows_of(name + ".parts") == size * size ? size * size : size * (size + 1) / 2));
    }
    basis.start = {reader.sum("start.0", size), reader.sum("start.1", size)};
    while (basis.integrals.size() < record["integrals"].count()) {
        basis.integrals.push_back(reader.sum(fmt::format("integrals.{}", basis.integrals.size()), 1));
    }
}

} // namespace

void write_reduced_basis(ArchiveWriter& archive, const std::string& folder, const ReducedBasis& basis) {
    FormulaWriter formulas;
    BasisWriter writer;
    Json record{{"tolerance", basis.tolerance},
                {"ranges", Json::array()},
                {"tail", basis.tail},
                {"origin", json_numbers(basis.origin)},
                {"least_variations", json_numbers(basis.least_variations)},
                {"order", basis.slopes.size() - 1},
                {"integrals", basis.integrals.size()},
                {"surfaces", Json::array()},
                {"fragile_cells", basis.motion.fragile_cells},
                {"stops", formulas.add_all(basis.stops)},
                {"steps", basis.steps},
                {"quantities", Json::array()},
                {"rule", write_rule(basis.rule)},
                {"fingerprint", json_numbers(basis.fingerprint)}};
    std::ranges::for_each(basis.ranges, [&](Interval range) { record["ranges"].push_back({range.low, range.high}); });
    std::ranges::for_each(basis.motion.surfaces,
                          [&](const MovingSurface& each) { record["surfaces"].push_back(formulas.add(each.level())); });
    for (const ReducedQuantity& quantity : basis.quantities) {
        writer.add(fmt::format("places.{}", record["quantities"].size()), quantity.places);
        record["quantities"].push_back({{"sampled", quantity.is_sampled},
                                        {"usual_size", json_number(quantity.usual_size)},
                                        {"least_size", json_number(quantity.least_size)},
                                        {"rule", write_rule(quantity.rule)}});
    }
    Columns ties;
    for (const auto& [node, surface, size] : basis.motion.ties) {
        ties.push_back({static_cast<double>(node), static_cast<double>(surface), size});
    }
    writer.add("motion.ties", from_columns(ties));
    writer.add("motion.modes", basis.motion.modes);
    writer.add("motion.forecast", basis.motion.forecast);
    record["modes"] = write_modes(basis, writer.tensors);
    record["numbers"] = basis.modes.columns() - basis.space->size();
    writer.add("means", basis.means);
    writer.add_each<Matrix>("products", basis.products);
    writer.add("load", basis.load);
    writer.add("remainder", basis.remainder);
    writer.add_each<SampledSum>("slopes", basis.slopes);
    writer.add_each<SampledSum>("start", basis.start);
    writer.add_each<SampledSum>("integrals", basis.integrals);
    writer.add("guess.centres", basis.guess.centres);
    writer.add("guess.weights", basis.guess.weights);
    writer.add("probes", basis.probes);
    writer.add("anchors", from_columns(basis.anchors));
    writer.add("mesh_errors", from_columns(basis.mesh_errors));
    formulas.write(record, writer.tensors);
    write_model(archive, folder + "/frame", frame_of(basis));
    archive.add(folder + "/basis.json", json_text(record));
    archive.add(folder + "/tensors.safetensors", encode_safetensors(writer.tensors, {}, Packing::Tight));
}

ReducedBasis read_reduced_basis(ArchiveReader& archive, const std::string& folder) {
    const Model frame = read_model(archive, folder + "/frame");
    require_of_basis(frame.pieces.size() == 1 && frame.pieces[0].local.size() == 1 &&
                     !frame.pieces[0].local[0].basis().home().empty());
    const galerkin::Space& space = frame.pieces[0].local[0].function().space();
    const JsonView record(archive.read(folder + "/basis.json"));
    const Tensors tensors = decode_safetensors(archive.read(folder + "/tensors.safetensors"));
    const std::vector<Expr> formulas = read_formulas(record, tensors);
    const BasisReader reader(tensors, space.mesh());

    ReducedBasis basis{.home = frame.parameters,
                       .space = std::make_shared<const galerkin::Space>(space.shared_basis(), space.degrees(),
                                                                        space.finder.curved_interfaces()),
                       .tolerance = record["tolerance"].number(),
                       .tail = record["tail"].numbers()};
    const std::size_t size = basis.tail.size();
    for (const JsonView& range : record["ranges"].items()) {
        const std::vector<double> ends = numbers_in(range, 2);
        basis.ranges.push_back({ends[0], ends[1]});
    }
    read_modes(record, tensors, basis);
    basis.origin = numbers_in(record["origin"], size);
    basis.means = reader.matrix("means", size, space.fields());
    basis.least_variations = numbers_in(record["least_variations"], space.fields());
    while (basis.products.size() < space.fields()) {
        basis.products.push_back(reader.matrix(fmt::format("products.{}", basis.products.size()), size, size));
    }
    read_motion(record, formulas, reader, basis);
    read_sums(record, reader, basis);
    basis.stops = plain_formulas(record["stops"], formulas, basis.home.size(), 0);
    std::ranges::transform(record["steps"].items(), std::back_inserter(basis.steps), &JsonView::numbers);
    const auto reaches_end = [](const std::vector<double>& steps) {
        return !steps.empty() && steps[0] > 0 && steps.back() == 1 &&
               std::ranges::adjacent_find(steps, std::not_fn(std::less())) == steps.end();
    };
    require_of_basis(basis.stops.size() == (basis.steps.empty() ? 0 : basis.steps.size() + 1) &&
                     std::ranges::all_of(basis.steps, reaches_end));
    basis.guess.centres = reader.matrix("guess.centres", basis.ranges.size());
    basis.guess.weights = reader.matrix(
        "guess.weights", size, basis.stops.empty() ? basis.guess.centres.columns() + basis.ranges.size() + 1 : 0);
    basis.probes = reader.sites("probes");
    for (const JsonView& quantity : record["quantities"].items()) {
        basis.quantities.push_back(
            {quantity["sampled"].flag(), reader.sites(fmt::format("places.{}", basis.quantities.size())),
             quantity["usual_size"].number(), quantity["least_size"].number(), read_rule(quantity["rule"])});
    }
    basis.rule = read_rule(record["rule"]);
    basis.anchors = reader.columns("anchors", basis.ranges.size());
    basis.mesh_errors = reader.columns("mesh_errors", 2);
    basis.fingerprint = record["fingerprint"].numbers();
    require_of_basis(!basis.anchors.empty() && basis.anchors.size() == basis.mesh_errors.size());
    return basis;
}

} // namespace pinnate
