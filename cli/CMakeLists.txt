# The tenon command, a client of the public header only.
add_executable(tenon_cli main.c text.c devices.c show.c concat.c bench/bench.c bench/measure.c
                         bench/report.c bench/joining.c bench/small.c bench/gemm.c bench/batches.c)
target_include_directories(tenon_cli PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tenon_cli PRIVATE tenon m)
file(RELATIVE_PATH to_library ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(tenon_cli PROPERTIES OUTPUT_NAME tenon
                                           RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
                                           INSTALL_RPATH "$ORIGIN/${to_library}")
install(TARGETS tenon_cli)
