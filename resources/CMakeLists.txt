# Programs look in ../share/pinnate from where they run, so the build tree is laid out like an installation.
set(shared ${PROJECT_BINARY_DIR}/share/pinnate)
file(REMOVE_RECURSE ${shared})
file(MAKE_DIRECTORY ${shared})
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} problems/* libraries/* templates/*)
foreach(file IN LISTS files)
  configure_file(${file} ${shared}/${file} COPYONLY)
endforeach()

install(DIRECTORY ${shared} DESTINATION share
  PATTERN *.sh PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
