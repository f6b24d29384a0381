#include "export/c_header.hpp"
#include "export/onnx_file.hpp"
#include "model/model_file.hpp"
#include "study/exporting/export_format.hpp"
#include "study/exporting/export_grid.hpp"
#include "study/exporting/tensor_columns.hpp"

#include <pinnate/export.hpp>
#include <pinnate/files.hpp>
#include <pinnate/project.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace pinnate {
namespace {

namespace fs = std::filesystem;

constexpr auto formats = std::to_array<ExportFormat>({{".safetensors", "Weights and formulas", true},
                                                      {".onnx", "ONNX model", true},
                                                      {".h", "C header", true},
                                                      {".csv", "Fields as a table"},
                                                      {".vtu", "Fields for ParaView"},
                                                      {".pvd", "Fields for ParaView, a file for each time"}});

// A reader of an earlier version would not convert the inputs.
constexpr int version_with_units = 4;

// Version 2 adds local networks, and 3 those with a home. A model has the least that holds it, so that it stays
// readable wherever it can be.
int version_for(const Model& model) {
    int version = 1;
    for (const Piece& piece : model.pieces) {
        for (const LocalNetworks& local : piece.local) {
            version = std::max(version, local.basis().home().empty() ? 2 : 3);
        }
    }
    return version;
}

std::string to_safetensors(const Model& model, const Caption& caption) {
    const StoredModel stored = store_model(model);
    std::map<std::string, std::string> metadata = metadata_of(caption);
    metadata.insert(
        {{"format", "pinnate-model"}, {"version", std::to_string(version_for(model))}, {"model", stored.description}});
    if (caption.converts_inputs()) {
        std::vector<std::string> pairs;
        pairs.reserve(caption.input_units.size());
        for (const Unit& unit : caption.input_units) {
            pairs.push_back(fmt::format("[{}, {}]", unit.scale, unit.offset));
        }
        metadata["inputs_to_si"] = fmt::format("[{}]", fmt::join(pairs, ", "));
        metadata["version"] = std::to_string(version_with_units);
    }
    return encode_safetensors(stored.tensors, metadata);
}

std::string encode_model(const RunFunction& function, std::string_view ending, const fs::path& path) {
    if (ending == ".h") {
        return to_c_header(function.confined_model(), function.caption(), path.stem().string());
    }
    return (ending == ".onnx" ? to_onnx : to_safetensors)(function.confined_model(), function.caption());
}

// The inputs that place a point: space and whatever else varies, and where those are over three, the first that vary.
std::vector<std::size_t> drawn_axes(const Problem& problem, std::span<const std::vector<double>> inputs) {
    const auto is_held = [&](std::size_t input) {
        return std::ranges::adjacent_find(inputs[input], std::not_equal_to()) == inputs[input].end();
    };
    const auto is_time = [&](std::size_t input) { return problem.time == static_cast<int>(input); };
    std::vector<std::size_t> axes;
    for (std::size_t input = 0; input < inputs.size(); ++input) {
        if ((input < problem.coordinates.size() && !is_time(input)) || !is_held(input)) {
            axes.push_back(input);
        }
    }
    for (const std::function<bool(std::size_t)>& is_spare : {std::function(is_held), std::function(is_time)}) {
        if (axes.size() > 3) {
            std::erase_if(axes, is_spare);
        }
    }
    axes.resize(std::min<std::size_t>(axes.size(), 3));
    return axes;
}

int time_of(const Problem& problem) {
    if (!problem.time) {
        throw InputError("This problem has no time, so there is no series. Write a .vtu.");
    }
    return *problem.time;
}

// The files go into a folder beside the list, which is written last.
void write_series(const fs::path& path, std::span<const double> times,
                  const std::function<std::string(double)>& vtu_at) {
    const std::string folder = path.stem().string() + "-times";
    std::vector<std::string> files;
    for (const double time : times) {
        const std::string text = vtu_at(time);
        fs::create_directory(path.parent_path() / folder);
        write_file(path.parent_path() / files.emplace_back(fmt::format("{}/{:04}.vtu", folder, files.size())), text);
    }
    write_file(path, to_pvd(times, files));
}

void export_at_points(const Problem& problem, const FieldTable& table, std::span<const std::string> also,
                      std::string_view ending, const fs::path& path) {
    const std::size_t inputs = std::ranges::find(table.names, problem.fields.front().name) - table.names.begin();
    const auto vtu_of = [&](const FieldTable& rows) {
        const Cells vertices = separate_points(rows.columns.front().size());
        const std::vector<std::size_t> axes = drawn_axes(problem, std::span(rows.columns).first(inputs));
        return to_vtu(rows, axes, {&vertices, 1}, column_groups(problem, also, axes));
    };
    if (ending != ".pvd") {
        write_file(path, ending == ".csv" ? to_csv(table) : vtu_of(table));
        return;
    }
    constexpr std::size_t most_times = 10'000;
    const std::vector<double>& column = table.columns[time_of(problem)];
    std::map<double, std::vector<std::size_t>> rows_at;
    for (std::size_t row = 0; row < column.size(); ++row) {
        rows_at[column[row]].push_back(row);
        if (rows_at.size() > most_times) {
            throw InputError(fmt::format("A series is limited to {} times. Write a .vtu.", most_times));
        }
    }
    std::vector<double> times;
    std::ranges::transform(rows_at, std::back_inserter(times), [](const auto& entry) { return entry.first; });
    const Points all{table.columns};
    write_series(path, times, [&](double time) {
        return vtu_of({table.names, all.select(rows_at.at(time)).coordinates, {}, table.units});
    });
}

// Returns the notes.
std::vector<std::string> export_on_grid(RunFunction& function, const ExportOptions& options, std::string_view ending,
                                        const fs::path& path) {
    std::vector<std::string> notes;
    const IsInside is_inside = [&](std::span<const double> point) { return function.contains(point); };
    const auto table_of = [&](Points points) {
        if (points.size() == 0) {
            throw InputError("No point of this grid is inside the domain.");
        }
        FieldTable table = function.table(std::move(points), options.also);
        notes = table.notes;
        return table;
    };
    const auto vtu_of = [&](const Columns& ticks) {
        GridMesh mesh = grid_mesh(ticks, is_inside);
        const std::vector<std::size_t> axes = drawn_axes(function.problem(), ticks);
        return to_vtu(table_of(std::move(mesh.points)), axes, mesh.cells,
                      column_groups(function.problem(), options.also, axes));
    };
    if (ending == ".csv") {
        write_file(path, to_csv(table_of(grid_points(grid_ticks(function, options, GridUse::Table), is_inside))));
    } else if (ending == ".vtu") {
        write_file(path, vtu_of(grid_ticks(function, options, GridUse::GridMesh)));
    } else {
        const int clock = time_of(function.problem());
        Columns ticks = grid_ticks(function, options, GridUse::Series);
        const std::vector<double> times = ticks[clock];
        write_series(path, function.caption().input_units[clock].from_si(times),
                     [&, next = times.begin()](double /*shown*/) mutable {
                         ticks[clock] = {*next++};
                         return vtu_of(ticks);
                     });
    }
    return notes;
}

} // namespace

std::span<const ExportFormat> export_formats() {
    return formats;
}

std::vector<std::string> export_run(const Run& run, const fs::path& path, const ExportOptions& options) {
    const ExportFormat& format = format_of(path, formats);
    if (format.holds_model && (options.points || !options.grid.empty() || !options.also.empty())) {
        throw InputError("Points, a grid and further formulas are for fields: write a .csv, a .vtu or a .pvd.");
    }
    if (options.points && !options.grid.empty()) {
        throw InputError("Give points or a grid, not both.");
    }
    require_writable(path);
    require_not_own_table(path, {.problem = run.problem}, path.parent_path());
    Problem problem = solved_problem(run);
    if (options.points) {
        require_other_file(path, *options.points);
        const FieldTable table = evaluate_at_points(run, problem, *options.points, options.also, options.family);
        export_at_points(problem, table, options.also, format.ending, path);
        return table.notes;
    }
    RunFunction function(run, std::move(problem), options.family);
    if (!format.holds_model) {
        return export_on_grid(function, options, format.ending, path);
    }
    write_file(path, encode_model(function, format.ending, path));
    return function.notes();
}

} // namespace pinnate
