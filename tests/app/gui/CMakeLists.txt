find_package(Qt6 6.4 REQUIRED COMPONENTS Test)

add_library(gui_user STATIC user.cpp figures.cpp growth.cpp journeys.cpp)
target_compile_options(gui_user PUBLIC -O0)
target_link_libraries(gui_user PUBLIC pinnate_gui Qt6::Test)
target_precompile_headers(gui_user PRIVATE ${standard_headers} <QComboBox> <QLabel> <QLineEdit> <QMainWindow> <QTest>)

function(add_gui_program name source)
  add_executable(${name} ${source})
  set_target_properties(${name} PROPERTIES AUTOMOC ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(${name} PRIVATE gui_user)
  target_compile_options(${name} PRIVATE -fPIC)
  target_precompile_headers(${name} REUSE_FROM gui_user)
endfunction()

foreach(subject plots window shell define keep watch mesh results compare design parts templates logs units)
  add_gui_program(test_${subject} ${subject}_test.cpp)
  add_test(NAME "gui: ${subject}" COMMAND test_${subject})
  set_tests_properties("gui: ${subject}" PROPERTIES ENVIRONMENT QT_QPA_PLATFORM=offscreen)
endforeach()
target_include_directories(test_parts PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(test_parts PRIVATE fmt::fmt)
target_compile_definitions(test_results PRIVATE PINNATE_PROGRAM="$<TARGET_FILE:pinnate>")
add_dependencies(test_results pinnate)

# These make the pictures of the manual and of the gallery.
add_gui_program(screenshots screenshots.cpp)
add_gui_program(gallery_pictures gallery_pictures.cpp)
