install(FILES pinnate.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
install(FILES ${PROJECT_SOURCE_DIR}/resources/icons/pinnate.svg
  DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/LICENSE
  DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/pinnate)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/pinnate)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME pinnate)
set(CPACK_PACKAGE_CONTACT "Pinnate")
set(CPACK_PACKAGE_DESCRIPTION "Solves differential equations with neural networks, from scratch or from a
pre-trained library, and checks each answer independently. It has a window,
pinnate, and a command line, pinnate-cli.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DEPENDS fonts-dejavu-core)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
