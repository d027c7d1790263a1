# The matrix product through cuBLAS, which a stand-in plays, and through the real CLBlast.
if(CMAKE_CROSSCOMPILING)
  return()
endif()

add_library(cublas_standin SHARED cublas_standin.c)
target_link_libraries(cublas_standin PUBLIC cuda_standin PRIVATE m)

set(driver $<TARGET_FILE:cuda_standin>)
set(on_standin TENON_TEST_DEVICES=cuda TENON_KERNEL_CACHE=${PROJECT_BINARY_DIR}/tests/gpu/kernels)
set(without_cublas TENON_LIBRARIES=cuda=${driver},nvrtc=${driver},opencl=,cublas=)
set(with_cublas ${without_cublas}$<TARGET_FILE:cublas_standin>)

add_executable(test_gemm_choice test_choice.c)
target_link_libraries(test_gemm_choice PRIVATE test_support tenon cublas_standin)
foreach(choice auto builtin library forced unknown)
  string(REPLACE forced library setting ${choice})
  set(libraries ${with_cublas})
  if(choice STREQUAL library)
    set(libraries ${without_cublas})
  endif()
  add_test(NAME test_gemm_choice.${choice} COMMAND test_gemm_choice ${choice}_*)
  set_tests_properties(test_gemm_choice.${choice} PROPERTIES LABELS standin
                       ENVIRONMENT "${on_standin};${libraries};TENON_GEMM=${setting};STANDIN_GIB=16")
endforeach()

add_library(clblast_refusing MODULE clblast_refusing.c)
target_include_directories(clblast_refusing PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(clblast_refusing PRIVATE -fno-sanitize=all)
add_dependencies(test_gemm_choice clblast_refusing)
tenon_test(test_gemm_choice.clblast "$<TARGET_FILE:test_gemm_choice>;clblast_*" opencl
           TENON_TEST_DEVICES=opencl TENON_GEMM=library
           TENON_LIBRARIES=cuda=,clblast=$<TARGET_FILE:clblast_refusing>)

foreach(target test_gemm test_matmul)
  tenon_test(${target}.cublas ${target} standin ${on_standin} ${with_cublas} TENON_GEMM=library)
endforeach()
tenon_test(test_linalg_batches.cublas "test_linalg_batches;no_result_depends*" standin ${on_standin}
           ${with_cublas})
# PoCL runs the kernel for CPUs, so this is where the one for GPUs meets every case.
tenon_test(test_gemm.tiles test_gemm standin ${on_standin} ${without_cublas})

# CLBlast takes many seconds to compile each dtype's kernels on a CPU, so only one test runs on it.
add_test(NAME test_gemm.clblast COMMAND test_gemm dense_and_padded*)
set_tests_properties(test_gemm.clblast PROPERTIES LABELS opencl TIMEOUT 900
                     ENVIRONMENT "TENON_TEST_DEVICES=opencl;TENON_GEMM=library")

find_path(TENON_CUBLAS_INCLUDE cublas_v2.h HINTS $ENV{CUDA_HOME} /usr/local/cuda PATH_SUFFIXES include)
find_path(TENON_CLBLAST_INCLUDE clblast_c.h)
foreach(library CUBLAS CLBLAST)
  string(TOLOWER ${library} name)
  if(TENON_${library}_INCLUDE)
    add_executable(${name}_declarations declarations.c)
    target_compile_definitions(${name}_declarations PRIVATE CHECK_${library})
    target_include_directories(${name}_declarations PRIVATE ${PROJECT_SOURCE_DIR}/src)
    target_include_directories(${name}_declarations SYSTEM PRIVATE ${TENON_${library}_INCLUDE})
    tenon_test(declarations.${name} ${name}_declarations declarations)
  else()
    # CI need not have cuBLAS's header, whose smallest package is hundreds of megabytes.
    tenon_test(declarations.${name} "${PROJECT_SOURCE_DIR}/tests/gpu/layer;missing;${name} headers"
               declarations $<$<STREQUAL:${name},cublas>:CI=>)
  endif()
endforeach()
