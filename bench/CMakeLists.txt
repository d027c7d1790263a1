# The contestants that are written in C and C++. Each is a module that a Python worker loads.
enable_language(CXX)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)
find_library(CLBLAST_LIBRARY clblast REQUIRED)

add_custom_target(contestants)

function(tenon_contestant name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINKS")
  add_library(compare_${name} MODULE EXCLUDE_FROM_ALL ${arg_SOURCES})
  target_compile_options(compare_${name} PRIVATE -O3 -march=native -ffp-contract=fast)
  target_link_libraries(compare_${name} PRIVATE ${arg_LINKS})
  set_target_properties(compare_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name})
  add_dependencies(contestants compare_${name})
endfunction()

tenon_contestant(tenon_c SOURCES native/tenon_c.c LINKS tenon)
tenon_contestant(eigen SOURCES native/eigen.cpp native/eigen_gemm.cpp
                       LINKS Eigen3::Eigen Threads::Threads)
tenon_contestant(clblast SOURCES native/clblast.c LINKS ${CLBLAST_LIBRARY} OpenCL::OpenCL)
tenon_contestant(limits SOURCES native/limits.c LINKS OpenMP::OpenMP_C)
