# Outside the default build, since they need clang: `tests/fuzz/run` builds and runs them.
function(add_fuzzer name layer)
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${name}.cpp ${ARGN})
  set_target_properties(fuzz_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_include_directories(fuzz_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(fuzz_${name} PRIVATE pinnate_${layer} nlohmann_json::nlohmann_json)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endfunction()

add_fuzzer(tables archive)
add_fuzzer(workbooks archive)
add_fuzzer(solids geometry)
add_fuzzer(drawings geometry)
add_fuzzer(problems language)
add_fuzzer(edits language)
add_fuzzer(archives study)
target_compile_definitions(fuzz_archives PRIVATE PINNATE_SAMPLES="${PROJECT_SOURCE_DIR}/tests/samples")

# Single files of the later layers, which spares building training and the solvers under the sanitizers.
set(engine ${PROJECT_SOURCE_DIR}/engine)
add_fuzzer(stored model ${engine}/study/records/run_record.cpp)
add_fuzzer(arguments language ${engine}/strategies/options/strategy_options.cpp ${engine}/study/gallery.cpp
  ${engine}/study/exporting/grid_axis.cpp ${engine}/study/sweep/sweep_cases.cpp
  ${PROJECT_SOURCE_DIR}/app/cli/problem_argument.cpp)
target_include_directories(fuzz_arguments PRIVATE ${PROJECT_SOURCE_DIR}/app/cli)
