# The kernels of compiled functions, through each of the ways in ../gpu of testing without a GPU.
if(CMAKE_CROSSCOMPILING)
  return()
endif()

set(layer ${PROJECT_SOURCE_DIR}/tests/gpu/layer)
set(standin cuda=$<TARGET_FILE:cuda_standin>,nvrtc=$<TARGET_FILE:cuda_standin>,cublas=,opencl=)
set(on_standin TENON_TEST_DEVICES=cuda TENON_LIBRARIES=${standin} TENON_GEMM=builtin)
set(cache TENON_KERNEL_CACHE=${CMAKE_CURRENT_BINARY_DIR}/kernels)
# PoCL generates a kernel's code a second time if it is asked for a binary to cache, and vectorising
# a group's loops takes longer than these tests run.
set(compiled_once TENON_KERNEL_CACHE=)
set(in_gpu_shapes TENON_TEST=gpu-shapes POCL_WORK_GROUP_METHOD=loops ${compiled_once})
# These tests need not reach the plans' own kernels.
file(GLOB unreached RELATIVE ${PROJECT_SOURCE_DIR}/src/gpu/kernels CONFIGURE_DEPENDS
     ${PROJECT_SOURCE_DIR}/src/gpu/kernels/*/*.cl)
list(FILTER unreached EXCLUDE REGEX ^formula/)

# ---- Formulas that are built by hand, and so use the library's insides

add_library(formula_builder STATIC builder.c)
target_include_directories(formula_builder PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(formula_builder PUBLIC test_support tenon_static tenon_private)
foreach(name formulas buffers held narrow)
  add_executable(fused_${name} test_${name}.c)
  target_link_libraries(fused_${name} PRIVATE formula_builder)
endforeach()
target_link_libraries(fused_narrow PRIVATE failing_opencl)

tenon_test(fused_formulas.gpu fused_formulas gpu TENON_TEST_DEVICES=cuda,opencl ${compiled_once})
set(sources ${CMAKE_CURRENT_BINARY_DIR}/sources)
tenon_test(fused_formulas.standin "${layer};collect;$<TARGET_FILE:fused_formulas>;${sources};${unreached}"
           standin ${on_standin} ${cache} TENON_TEST=separate-buffers STANDIN_ORDER=reverse)
tenon_test(nvrtc.fused "${layer};compile;$<TARGET_FILE:gpu_nvrtc_compile>;90;${sources};formula" nvrtc
           CUDA_HOME=${TENON_CUDA_HOME})
tenon_test(fused_formulas.standin_wide "fused_formulas;rows_are*" standin ${on_standin} ${cache}
           TENON_TEST=wide-indices)
tenon_test(fused_held.standin fused_held standin ${on_standin} TENON_KERNEL_CACHE=
           TENON_TEST=wide-indices)
tenon_test(fused_buffers.opencl fused_buffers opencl TENON_TEST_DEVICES=opencl TENON_LIBRARIES=cuda=
           TENON_TEST=separate-buffers ${compiled_once})
tenon_test(fused_narrow.opencl fused_narrow opencl TENON_TEST_DEVICES=opencl
           TENON_LIBRARIES=cuda=,opencl=$<TARGET_FILE:failing_opencl> ${in_gpu_shapes})

function(formulas_on_oclgrind name pattern option shapes)
  tenon_test(oclgrind.fused_${name}
             "${layer};simulate;$<TARGET_FILE:fused_formulas>;${pattern};${option};${unreached}"
             oclgrind TENON_TEST_DEVICES=opencl TENON_TEST=separate-buffers,${shapes})
endfunction()

formulas_on_oclgrind(small small* --uninitialized gpu-shapes)
formulas_on_oclgrind(parts long_rows* --data-races gpu-shapes)
formulas_on_oclgrind(cpu_shapes small* --uninitialized cpu-shapes)

# ---- Through tn_compile

add_executable(fused_steps test_steps.c)
target_link_libraries(fused_steps PRIVATE test_support tenon)
tenon_test(fused_steps.gpu fused_steps gpu TENON_TEST_DEVICES=cuda,opencl ${compiled_once})
tenon_test(fused_steps.standin
           "${CMAKE_CURRENT_SOURCE_DIR}/machine_code;$<TARGET_FILE:fused_steps>;$<TARGET_FILE:gpu_nvrtc_compile>"
           "standin;nvrtc" ${on_standin} CUDA_HOME=${TENON_CUDA_HOME})

# ../CMakeLists.txt runs the random programs in the device's own shapes.
tenon_test(test_programs.standin test_programs standin ${on_standin} ${cache})
tenon_test(test_programs.gpu_shapes "test_programs;*lists*" opencl TENON_TEST_DEVICES=opencl
           TENON_LIBRARIES=cuda= ${in_gpu_shapes})

set_tests_properties(fused_formulas.standin PROPERTIES FIXTURES_SETUP formula_sources)
set_tests_properties(nvrtc.fused fused_formulas.standin_wide test_programs.standin
                     PROPERTIES FIXTURES_REQUIRED formula_sources)
