# The folders mirror src/. Each test_*.c in one is a program that ctest runs on the CPU (label `cpu`)
# and on the other devices (label `gpu`). On the CPU it runs once for each instruction set, unless its
# folder is one of `same_on_every_isa`. A folder with a CMakeLists.txt makes its own programs.
set(same_on_every_isa core io ops/index ops/view)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

# Reference loops gain nothing from -O3, which takes several times as long to compile.
add_compile_options(-O1)
if(TENON_SANITIZE)
  add_compile_definitions(TEST_SANITIZED)
endif()

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(test_support PUBLIC PkgConfig::cmocka Threads::Threads m ${CMAKE_DL_LIBS})

# The instruction sets that this machine can run, the widest last.
set(runnable_isas generic)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  list(APPEND runnable_isas neon)
else()
  file(STRINGS /proc/cpuinfo features REGEX "^flags" LIMIT_COUNT 1)
  if(features MATCHES "avx2")
    list(APPEND runnable_isas avx2)
    if(features MATCHES "avx512bw" OR TENON_EMULATE_AVX512)
      list(APPEND runnable_isas avx512)
    endif()
  endif()
endif()
list(GET runnable_isas -1 widest_isa)

function(tenon_test name target label)
  add_test(NAME ${name} COMMAND ${target})
  set_tests_properties(${name} PROPERTIES LABELS "${label}" ENVIRONMENT "${ARGN}"
                                          SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()

function(tenon_suite_test target)
  foreach(isa ${ARGN})
    tenon_test(${target}.${isa} ${target} "cpu;${isa}" TENON_TEST_DEVICES=cpu TENON_ISA=${isa})
  endforeach()
  tenon_test(${target}.gpu ${target} gpu TENON_TEST_DEVICES=cuda,opencl)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.c)
foreach(source ${sources})
  get_filename_component(folder ${source} DIRECTORY)
  get_filename_component(target ${source} NAME_WE)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    continue()
  endif()
  add_executable(${target} ${source})
  target_link_libraries(${target} PRIVATE test_support tenon)
  list(APPEND suite_targets ${target})
  if(folder IN_LIST same_on_every_isa)
    tenon_suite_test(${target} ${widest_isa})
  else()
    tenon_suite_test(${target} ${runnable_isas})
  endif()
endforeach()

# An example checks its own results, and exits with 0.
file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*.c)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(example_${name} ${source})
  target_link_libraries(example_${name} PRIVATE tenon m)
  tenon_test(example_${name} example_${name} examples POCL_SIGFPE_HANDLER=0)
endforeach()

# Folders with programs and tools of their own.
file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list_file ${folders})
  get_filename_component(folder ${list_file} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
