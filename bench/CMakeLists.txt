# The contestants that are written in C and C++. Each is a module that a Python worker loads.
enable_language(CXX)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(OpenMP REQUIRED COMPONENTS C CXX)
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
tenon_contestant(tenon_linalg SOURCES native/tenon_linalg.c LINKS tenon)
tenon_contestant(eigen SOURCES native/eigen.cpp native/eigen_gemm.cpp
                       LINKS Eigen3::Eigen Threads::Threads)
tenon_contestant(eigen_core SOURCES native/eigen_core.cpp LINKS Eigen3::Eigen OpenMP::OpenMP_CXX)
tenon_contestant(eigen_linalg SOURCES native/eigen_linalg.cpp LINKS Eigen3::Eigen)
tenon_contestant(blas SOURCES native/blas.c LINKS ${CMAKE_DL_LIBS})
tenon_contestant(loops SOURCES native/loops.c LINKS OpenMP::OpenMP_C m)
target_compile_options(compare_loops PRIVATE -ffast-math)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  target_compile_options(compare_loops PRIVATE -mprefer-vector-width=512)
endif()
# GCC 12 warns about its own AVX-512 intrinsics where Eigen inlines them.
foreach(target compare_eigen compare_eigen_core compare_eigen_linalg)
  target_compile_options(${target} PRIVATE -Wno-uninitialized -Wno-maybe-uninitialized)
endforeach()
# It also takes Eigen's vector loops, which the smallest matrices never enter, for overruns.
target_compile_options(compare_eigen_linalg PRIVATE -Wno-array-bounds)
tenon_contestant(clblast SOURCES native/clblast.c LINKS ${CLBLAST_LIBRARY} OpenCL::OpenCL)
tenon_contestant(limits SOURCES native/limits.c LINKS OpenMP::OpenMP_C)
