# The tenon command, a client of the public header only.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(tenon_cli ${sources})
target_include_directories(tenon_cli PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tenon_cli PRIVATE tenon m)
file(RELATIVE_PATH to_library ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(tenon_cli PROPERTIES OUTPUT_NAME tenon
                                           RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
                                           INSTALL_RPATH "${TENON_ORIGIN}/${to_library}")
install(TARGETS tenon_cli)
