#include "study/sweep/library_answers.hpp"

#include "base/parallel.hpp"
#include "library/reduced/reduced_members.hpp"
#include "study/solve.hpp"

#include <algorithm>

namespace pinnate {

void answer_from_library(const Problem& problem, const std::shared_ptr<const Library>& library, const SweepCases& cases,
                         std::span<const std::size_t> indices, const SolveOptions& options, const std::stop_token& stop,
                         const std::function<void(std::size_t, Run&)>& finish) {
    constexpr std::size_t at_a_time = 256;
    std::vector<int> columns;
    columns.reserve(cases.parameters.size());
    for (const std::string& name : cases.parameters) {
        columns.push_back(static_cast<int>(std::ranges::find(problem.parameters, name, &Parameter::name) -
                                           problem.parameters.begin()));
    }
    const auto is_plain = [&, formulas = parameter_formulas(problem)](int index) {
        return index < std::ssize(formulas) && formulas[index] == parameter(index);
    };
    const std::optional<Members> members =
        std::ranges::all_of(columns, is_plain) ? Members::open(problem, library) : std::nullopt;
    const ThreadLimit threads(options.threads);
    while (members && !indices.empty() && !stop.stop_requested()) {
        const std::span<const std::size_t> some = indices.first(std::min(at_a_time, indices.size()));
        std::vector<std::pair<MemberAnswer, double>> answers(some.size());
        parallel_for(some.size(), [&](std::size_t at) {
            const Stopwatch watch;
            answers[at].first = members->answer(members->parameters_with(columns, cases.rows[some[at]]));
            answers[at].second = watch.seconds();
        });
        for (std::size_t at = 0; at < some.size(); ++at) {
            if (!(answers[at].first.least_tolerance <= options.tolerance)) {
                continue;
            }
            Run run{.strategy = reduced_strategy,
                    .library = library->name,
                    .assessment = unchecked_answer(problem, answers[at].first),
                    .train_seconds = answers[at].second,
                    .membership = "inside",
                    .estimate = std::move(answers[at].first.estimate)};
            if (some[at] + 1 == cases.rows.size()) {
                run.model =
                    std::make_shared<const Model>(members->model(members->parameters_with(columns, cases.rows.back())));
                run.problem = *problem.source;
                run.options = options.kept();
                for (std::size_t column = 0; column < columns.size(); ++column) {
                    run.problem.settings[cases.parameters[column]] = cases.rows.back()[column];
                }
            }
            finish(some[at], run);
        }
        indices = indices.subspan(some.size());
    }
}

} // namespace pinnate
