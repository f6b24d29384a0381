# Benchmarks are built with the tests, but depend on the clock, so nothing runs them unasked.
find_package(Qt6 6.4 REQUIRED COMPONENTS Test)

add_executable(bench_window window_bench.cpp)
set_target_properties(bench_window PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_compile_definitions(bench_window PRIVATE PINNATE_CLI="$<TARGET_FILE:pinnate-cli>")
target_link_libraries(bench_window PRIVATE pinnate_gui Qt6::Test)
add_dependencies(bench_window pinnate-cli)

add_executable(bench_libraries library_bench.cpp)
set_target_properties(bench_libraries PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(bench_libraries PRIVATE pinnate::engine fmt::fmt)

add_executable(bench_meta meta_bench.cpp)
set_target_properties(bench_meta PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(bench_meta PRIVATE pinnate::engine fmt::fmt)
