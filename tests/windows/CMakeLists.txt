# What is particular to Windows.
if(NOT WIN32)
  return()
endif()

if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
  target_sources(test_support PRIVATE references.c)
  target_link_libraries(test_support PUBLIC quadmath)
endif()

add_library(empty_driver MODULE empty_driver.c)
set_target_properties(empty_driver PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# It calls functions that the library does not export, and so needs its static form.
add_executable(test_windows test_files.c test_process.c)
target_link_libraries(test_windows PRIVATE test_support tenon_static)
target_include_directories(test_windows PRIVATE ${PROJECT_SOURCE_DIR}/src)
add_dependencies(test_windows empty_driver)
tenon_test(test_windows test_windows cpu TENON_TEST_DEVICES=cpu)

add_executable(test_stack test_stack.c)
target_link_libraries(test_stack PRIVATE test_support tenon)
foreach(isa ${runnable_isas})
  tenon_test(test_stack.${isa} test_stack "cpu;${isa}" TENON_TEST_DEVICES=cpu TENON_ISA=${isa})
endforeach()

if(CMAKE_CROSSCOMPILING)
  foreach(route exports imports alignment msvc static)
    tenon_test(windows.${route} "${CMAKE_CURRENT_SOURCE_DIR}/check;${route};${PROJECT_BINARY_DIR}"
               install)
  endforeach()
  tenon_test(windows.command "tenon_cli;check;--device;cpu;creation;joins" cpu)
  # Wine passes OpenCL on to the machine's own drivers.
  tenon_test(windows.opencl "tenon_cli;check;--device;opencl:0;creation;joins" opencl)
endif()
