find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp *.hpp)
add_executable(pinnate-cli ${sources})
target_compile_definitions(pinnate-cli PRIVATE PINNATE_VERSION="${PROJECT_VERSION}")
target_link_libraries(pinnate-cli PRIVATE pinnate::engine CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
install(TARGETS pinnate-cli)
