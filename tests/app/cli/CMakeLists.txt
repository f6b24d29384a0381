add_catch_tests(cli ${CMAKE_CURRENT_SOURCE_DIR} pinnate::engine)
add_dependencies(test_cli pinnate-cli)
target_compile_definitions(test_cli PRIVATE PINNATE_CLI="$<TARGET_FILE:pinnate-cli>")
