#include "json_output.hpp"
#include "rescue.hpp"
#include "solve_output.hpp"
#include "terminal.hpp"

#include "commands.hpp"

#include <pinnate/design.hpp>
#include <pinnate/project.hpp>

#include <algorithm>
#include <cmath>

namespace pinnate::cli {
namespace {

std::string design_number(double value, int digits = 6) {
    return std::isfinite(value) ? fmt::format("{:.{}g}", value, digits) : "-";
}

std::string column_label(const DesignStudy& study, std::size_t column) {
    return labelled(study.names[column], unit_in(study.units, study.names[column]));
}

std::string in_unit_of(const DesignStudy& study, std::size_t column, const std::string& number) {
    return with_unit(number, unit_in(study.units, study.names[column]));
}

void print_design_table(const std::vector<std::vector<std::string>>& rows) {
    std::vector<std::size_t> widths(rows.front().size());
    for (const std::vector<std::string>& row : rows) {
        std::ranges::transform(row, widths, widths.begin(),
                               [](const std::string& cell, std::size_t width) { return std::max(cell.size(), width); });
    }
    for (const std::vector<std::string>& row : rows) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            fmt::print("  {:<{}}", row[column], column + 1 < row.size() ? widths[column] : 0);
        }
        fmt::print("\n");
    }
}

void print_best_design(const DesignStudy& study) {
    fmt::print("\n{}\n", is_feasible(study) ? "Design" : "The design that comes nearest");
    for (std::size_t column = 0; column < study.parameter_count; ++column) {
        print_row(study.names[column], in_unit_of(study, column, fmt::format("{}", study.best[column].front())));
    }
    fmt::print("\n");
    for (std::size_t index = 0; index < study.objectives.size(); ++index) {
        const std::size_t column = study.objectives[index];
        print_row(study.request.objectives[index].maximise ? "maximise" : "minimise",
                  fmt::format("{} = {}", study.names[column],
                              in_unit_of(study, column, design_number(study.best[column].front()))));
    }
    for (const DesignLimit& limit : study.limits) {
        const double value = study.best[limit.column].front();
        print_row("subject to",
                  fmt::format("{}: {} at {}", describe(study, limit), limit.is_met_by(value) ? "met" : "missed",
                              in_unit_of(study, limit.column, design_number(value))));
    }
    if (study.check) {
        fmt::print("\nIts solve is {}. {}\n", describe(study.check->verdict), study.check->reason);
        for (const QuantityResult& quantity : study.check->quantities) {
            print_row(quantity.name, describe(quantity));
        }
    }
}

void print_front(const DesignStudy& study) {
    std::vector<std::size_t> columns = study.objectives;
    for (std::size_t column = 0; column < study.names.size(); ++column) {
        if (std::ranges::count(columns, column) == 0) {
            columns.push_back(column);
        }
    }
    std::vector<std::vector<std::string>> rows(1 + row_count(study.best));
    for (const std::size_t column : columns) {
        rows.front().push_back(column_label(study, column));
        for (std::size_t row = 1; row < rows.size(); ++row) {
            rows[row].push_back(design_number(study.best[column][row - 1]));
        }
    }
    fmt::print("\n");
    print_design_table(rows);
}

std::string describe_index(const SobolIndex& index) {
    return std::isfinite(index.value) ? fmt::format("{:.3f} ± {:.3f}", index.value, index.uncertainty) : "-";
}

void print_spreads(const DesignStudy& study) {
    fmt::print("\nScatter\n");
    for (const std::string& scatter : study.request.scatter) {
        fmt::print("  {}\n", scatter);
    }
    const std::vector<double> shares = quantile_shares();
    for (std::size_t quantity = 0; quantity < study.spreads.size(); ++quantity) {
        const QuantitySpread& spread = study.spreads[quantity];
        fmt::print("\n{}: {} at the problem's values; mean {}, std {}\n",
                   column_label(study, study.parameter_count + quantity), design_number(spread.value, 4),
                   design_number(spread.mean, 4), design_number(spread.deviation, 3));
        std::vector<std::vector<std::string>> quantiles{{"share"}, {"quantile"}};
        for (std::size_t index = 0; index < shares.size(); ++index) {
            quantiles[0].push_back(fmt::format("{:g}%", 100 * shares[index]));
            quantiles[1].push_back(design_number(spread.quantiles[index], 4));
        }
        print_design_table(quantiles);
        std::vector<std::vector<std::string>> rows{{"parameter", "derivative", "first order", "total"}};
        for (std::size_t index = 0; index < study.parameter_count; ++index) {
            const auto& [derivative, first_order, total] = spread.influences[index];
            rows.push_back({column_label(study, index), design_number(derivative, 3), describe_index(first_order),
                            describe_index(total)});
        }
        fmt::print("\n");
        print_design_table(rows);
    }
    for (const DesignLimit& limit : study.limits) {
        fmt::print("\n{} in {}% of the samples.", describe(study, limit),
                   design_number(100 * share_meeting(study, limit), 4));
    }
    fmt::print("{}", study.limits.empty() ? "" : "\n");
}

void print_design_study(const Problem& problem, const DesignStudy& study) {
    fmt::print("{}: {}, after {:.2f} s\n", problem.title.empty() ? study.problem.name : problem.title, headline(study),
               study.effort.seconds);
    for (const std::string& sentence : remarks(study)) {
        fmt::print("{}\n", sentence);
    }
    print_notes(problem);
    if (study.kind == DesignKind::Sensitivity) {
        print_spreads(study);
    } else if (study.kind == DesignKind::Front && is_feasible(study)) {
        print_front(study);
    } else if (row_count(study.best) > 0) {
        print_best_design(study);
    }
}

template <typename Study>
Status design_command(const Arguments& arguments, Study carry_out) {
    const Problem problem = open_problem(arguments.problem);
    if (arguments.out) {
        require_room_for_run(*arguments.out);
    }
    const Interruption interruption;
    const DesignOutcome outcome = [&] {
        ProgressLine line;
        const auto show = [&](const DesignProgress& progress) {
            line.show(fmt::format("{:3.0f}%  {}", 100 * progress.done, progress.activity));
        };
        return carry_out(problem, arguments.design, arguments.solve, show, interruption.token());
    }();
    const Save save = [&](const auto& path) { add_design_study(outcome, path); };
    const bool saved = arguments.out && save_or_rescue(*arguments.out, save);
    if (arguments.json) {
        Report all = Report::parse(to_json(outcome.study));
        all["notes"] = problem.notes;
        if (outcome.run) {
            Report solved = report_run(problem, *outcome.run);
            solved.erase("library"); // the search's is the one to know, whatever the last solve made of it
            solved["units"].update(all["units"]);
            all.update(solved);
        }
        all["library_file"] = outcome.saved ? Report(outcome.saved->string()) : Report();
        print_json(all);
    } else {
        print_design_study(problem, outcome.study);
        fmt::print("{}", outcome.saved || saved ? "\n" : "");
        if (outcome.saved) {
            fmt::print("The library is saved in {}\n", outcome.saved->string());
        }
        if (saved) {
            fmt::print("Saved in {}\n", *arguments.out);
        }
    }
    if (arguments.out && !saved) {
        return Status::Failed;
    }
    return is_complete(outcome.study) ? Status::Done : Status::NotVerified;
}

} // namespace

Status optimise_command(const Arguments& arguments) {
    if (arguments.design.objectives.empty()) {
        throw InputError("Say what to seek, with --minimise FORMULA or --maximise FORMULA.");
    }
    return design_command(arguments, optimise);
}

Status sensitivity_command(const Arguments& arguments) {
    return design_command(arguments, sensitivity);
}

} // namespace pinnate::cli
