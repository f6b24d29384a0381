include(dependencies.cmake)

# One library per folder, linked only to folders above it, so that a cycle fails to link.
function(add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "USES;PRIVATE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp ${name}/*.hpp)
  list(FILTER sources EXCLUDE REGEX "/compute/isa/")
  list(TRANSFORM layer_USES PREPEND pinnate_)
  add_library(pinnate_${name} STATIC ${sources})
  compile_by_folder(pinnate_${name})
  set_target_properties(pinnate_${name} PROPERTIES LINKER_LANGUAGE CXX EXPORT_NAME ${name})
  # Whatever links the engine sees its public headers alone.
  target_include_directories(pinnate_${name}
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(pinnate_${name} PUBLIC ${layer_USES} PRIVATE fmt::fmt ${layer_PRIVATE})
  target_compile_features(pinnate_${name} INTERFACE cxx_std_20)
  install(TARGETS pinnate_${name} EXPORT engine COMPONENT engine INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endfunction()

# It must follow OpenMP wherever it is linked; runtime/short_spin.cpp says why.
add_library(pinnate_short_spin SHARED runtime/short_spin.cpp)
set_target_properties(pinnate_short_spin PROPERTIES EXPORT_NAME short_spin
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/pinnate)
install(TARGETS pinnate_short_spin EXPORT engine LIBRARY DESTINATION lib/pinnate)

# Gmsh has one global model, and may crash or call exit, so it runs in a program of its own. The engine looks for that
# beside the library above.
find_library(GMSH_LIBRARY gmsh REQUIRED)
file(GLOB mesher_sources CONFIGURE_DEPENDS mesher/*.cpp mesher/*.hpp)
add_executable(pinnate-mesher ${mesher_sources})
compile_by_folder(pinnate-mesher)
optimise_lightly(pinnate-mesher)
target_include_directories(pinnate-mesher PRIVATE . include)
target_link_libraries(pinnate-mesher PRIVATE ${GMSH_LIBRARY} fmt::fmt)
# It reads STEP with OpenCASCADE itself, whose CMake package would ask for all of its optional libraries.
find_path(OCCT_INCLUDE_DIR STEPControl_Reader.hxx PATH_SUFFIXES opencascade REQUIRED)
target_include_directories(pinnate-mesher SYSTEM PRIVATE ${OCCT_INCLUDE_DIR})
foreach(toolkit TKernel TKMath TKG3d TKBRep TKTopAlgo TKShHealing TKBO TKXSBase TKSTEPBase TKSTEP)
  find_library(OCCT_${toolkit}_LIBRARY ${toolkit} REQUIRED)
  target_link_libraries(pinnate-mesher PRIVATE ${OCCT_${toolkit}_LIBRARY})
endforeach()
# A sanitiser's shadow memory alone would exceed the limit that it sets itself.
target_compile_options(pinnate-mesher PRIVATE -fno-sanitize=all)
target_link_options(pinnate-mesher PRIVATE -fno-sanitize=all)
set_target_properties(pinnate-mesher PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/pinnate
  INSTALL_RPATH "")
install(TARGETS pinnate-mesher RUNTIME DESTINATION lib/pinnate)

add_layer(base PRIVATE OpenMP::OpenMP_CXX gomp pinnate_short_spin)
add_layer(compute USES base PRIVATE Eigen3::Eigen ${METIS_LIBRARY} ${FFTW_LIBRARY})
add_layer(archive USES base PRIVATE PkgConfig::libzip nlohmann_json::nlohmann_json ICU::uc pugixml::pugixml
  ${CSV_LIBRARY})
add_layer(expression USES base PRIVATE ${UDUNITS_LIBRARY})
add_layer(problem USES expression PRIVATE tomlplusplus::tomlplusplus)
add_layer(geometry USES problem archive)
# CGAL is headers alone, so an installed engine does not need it. Its own CMake package would link GMP.
find_path(CGAL_INCLUDE_DIR CGAL/Constrained_Delaunay_triangulation_2.h REQUIRED)
target_include_directories(pinnate_geometry SYSTEM PRIVATE ${CGAL_INCLUDE_DIR})
set_source_files_properties(geometry/mesh/triangulation.cpp PROPERTIES
  COMPILE_DEFINITIONS CGAL_DISABLE_GMP=1 SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
add_layer(analysis USES geometry)
add_layer(language USES analysis archive PRIVATE tomlplusplus::tomlplusplus)
add_layer(galerkin USES analysis compute PRIVATE Eigen3::Eigen)
add_layer(model USES language galerkin PRIVATE nlohmann_json::nlohmann_json)
add_layer(export USES model PRIVATE onnx_proto nlohmann_json::nlohmann_json)
add_layer(train USES model)
add_layer(methods USES train)
add_layer(classical USES galerkin PRIVATE Eigen3::Eigen)
add_layer(verify USES classical PRIVATE Eigen3::Eigen)
add_layer(library USES methods verify PRIVATE Eigen3::Eigen nlohmann_json::nlohmann_json)
add_layer(strategies USES library PRIVATE nlohmann_json::nlohmann_json)
add_layer(study USES strategies export PRIVATE nlohmann_json::nlohmann_json ${NLOPT_LIBRARY})
# Boost too is needed only as headers.
find_path(BOOST_INCLUDE_DIR boost/random/sobol.hpp REQUIRED)
target_include_directories(pinnate_study SYSTEM PRIVATE ${BOOST_INCLUDE_DIR})
target_link_libraries(pinnate_geometry PRIVATE Eigen3::Eigen)
add_dependencies(pinnate_geometry pinnate-mesher)
foreach(layer export strategies study)
  optimise_lightly(pinnate_${layer})
endforeach()
target_precompile_headers(pinnate_expression PRIVATE ${standard_headers} <fmt/format.h>)
foreach(layer archive problem geometry analysis language galerkin model export train methods classical verify library strategies
    study)
  target_precompile_headers(pinnate_${layer} REUSE_FROM pinnate_expression)
endforeach()
add_library(pinnate::engine ALIAS pinnate_study)
set_target_properties(pinnate_study PROPERTIES EXPORT_NAME engine)
install(DIRECTORY include/pinnate TYPE INCLUDE COMPONENT engine)
# The two names by which the example includes them.
install(DIRECTORY ${PROJECT_SOURCE_DIR}/packaging/aliases DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/pinnate COMPONENT engine)
target_include_directories(pinnate_study INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/pinnate/aliases>)

function(add_kernels isa)
  add_library(pinnate_${isa} OBJECT compute/isa/kernels.cpp)
  target_include_directories(pinnate_${isa} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_definitions(pinnate_${isa} PRIVATE
    PINNATE_ISA=${isa} PINNATE_ISA_NAME="${isa}" PINNATE_KERNELS=${isa}_kernels)
  target_compile_options(pinnate_${isa} PRIVATE -O3 -ffp-contract=fast ${ARGN})
  target_sources(pinnate_compute PRIVATE $<TARGET_OBJECTS:pinnate_${isa}>)
endfunction()

add_kernels(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_kernels(avx2 -mavx2 -mfma)
  add_kernels(avx512 -mavx2 -mfma -mavx512f -mavx512dq)
endif()
