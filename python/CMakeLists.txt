# The Python package. An ordinary build leaves it importable in <build>/python; a wheel holds it with
# the library in tenon/lib and the command in tenon/bin. Windows has no run paths, so there
# both lie beside the extension.
if(WIN32)
  # FindPython would link one version's DLL, and not the one that stands for the stable ABI.
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)
  if(NOT TENON_PYTHON_HOME)
    execute_process(COMMAND ${Python_EXECUTABLE} -c "import sys; print(end=sys.base_prefix)"
                    OUTPUT_VARIABLE TENON_PYTHON_HOME COMMAND_ERROR_IS_FATAL ANY)
  endif()
  file(TO_CMAKE_PATH ${TENON_PYTHON_HOME} home)
  add_library(Python::Module INTERFACE IMPORTED)
  target_include_directories(Python::Module INTERFACE ${home}/include)
  target_link_libraries(Python::Module INTERFACE ${home}/libs/python3.lib)
else()
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
endif()

set(package ${CMAKE_CURRENT_BINARY_DIR}/tenon)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${package} ${generated})

# This runs when CMake configures, so that a linter finds calls.h without a build.
set(inputs generate.py interface.pyi ${PROJECT_SOURCE_DIR}/include/tenon.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${inputs})
execute_process(COMMAND ${Python_EXECUTABLE} ${inputs} ${generated} ${package}/_tenon.pyi
                WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMAND_ERROR_IS_FATAL ANY)

file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     tenon/*.py tenon/py.typed)
foreach(module ${modules})
  configure_file(${module} ${module} COPYONLY)
endforeach()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
add_library(tenon_python MODULE ${sources} ${generated}/calls.c)
target_link_libraries(tenon_python PRIVATE tenon Python::Module)
target_include_directories(tenon_python PRIVATE src ${generated})
target_compile_definitions(tenon_python PRIVATE Py_LIMITED_API=0x030B0000)
# CPython and generate.py fix the parameter lists.
target_compile_options(tenon_python PRIVATE -Wno-unused-parameter ${TENON_MODULE_OPTIONS}
                                            -fno-strict-aliasing)
set_target_properties(tenon_python PROPERTIES PREFIX "" OUTPUT_NAME _tenon SUFFIX ${TENON_MODULE_SUFFIX}
                                              LIBRARY_OUTPUT_DIRECTORY $<1:${package}>
                                              INSTALL_RPATH ${TENON_ORIGIN}/lib)

if(WIN32)
  add_custom_command(TARGET tenon_python POST_BUILD VERBATIM
                     COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:tenon> ${package})
endif()

if(SKBUILD)
  # A wheel would hold a copy for each link, so the library's one file bears its soname.
  set_property(TARGET tenon PROPERTY VERSION)
  set_property(TARGET tenon_cli PROPERTY INSTALL_RPATH ${TENON_ORIGIN}/../lib)
  install(TARGETS tenon_python LIBRARY DESTINATION tenon COMPONENT python)
  if(WIN32)
    install(PROGRAMS $<TARGET_FILE:tenon> $<TARGET_FILE:tenon_cli> DESTINATION tenon COMPONENT python)
  else()
    install(TARGETS tenon LIBRARY DESTINATION tenon/lib COMPONENT python NAMELINK_SKIP)
    install(TARGETS tenon_cli RUNTIME DESTINATION tenon/bin COMPONENT python)
  endif()
  install(FILES ${package}/_tenon.pyi DESTINATION tenon COMPONENT python)
endif()
