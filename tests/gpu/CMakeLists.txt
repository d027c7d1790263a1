# The GPU runtime's own tests, and the ways of testing kernels without a GPU. docs/devices.md says
# what each shows. The label `gpu` marks those that run on whatever devices the machine has.
if(CMAKE_CROSSCOMPILING)
  return()
endif()

# CUDA's headers and NVRTC come from a toolkit, or from NVIDIA's Python packages.
file(GLOB packages ${PROJECT_SOURCE_DIR}/.deps/venv/lib/*/site-packages/nvidia/cu[0-9]*)
find_path(TENON_CUDA_HOME include/nvrtc.h HINTS $ENV{CUDA_HOME} /usr/local/cuda ${packages})
find_package(OpenCL QUIET)

add_subdirectory(standin)
set(layer ${CMAKE_CURRENT_SOURCE_DIR}/layer)
set(standin cuda=$<TARGET_FILE:cuda_standin>,nvrtc=$<TARGET_FILE:cuda_standin>,cublas=)
set(own_kernels TENON_GEMM=builtin TENON_KERNEL_CACHE=${CMAKE_CURRENT_BINARY_DIR}/kernels)
set(on_standin TENON_TEST_DEVICES=cuda TENON_LIBRARIES=${standin},opencl= ${own_kernels})
set(on_opencl TENON_TEST_DEVICES=opencl TENON_LIBRARIES=cuda=)

function(gpu_program name)
  add_executable(gpu_${name} ${ARGN})
  target_link_libraries(gpu_${name} PRIVATE test_support tenon)
endfunction()

function(gpu_missing name label what)
  tenon_test(${name} "${layer};missing;${what}" ${label})
endfunction()

# ---- The runtime

gpu_program(tour test_tour.c tour.c)
gpu_program(kernels test_kernels.c)
gpu_program(matrices test_matrices.c)
gpu_program(transforms test_transforms.c)
gpu_program(ragged test_ragged.c)
gpu_program(memory test_memory.c)
gpu_program(processes test_processes.c)
gpu_program(cuda test_cuda.c)
gpu_program(faults test_faults.c tour.c)
gpu_program(groups test_groups.c)
gpu_program(floats test_floats.c)
gpu_program(copies test_copies.c)
add_executable(gpu_probe probe.c)
add_library(dying_write MODULE dying_write.c)
add_library(failing_opencl SHARED failing_opencl.c)
target_link_libraries(gpu_probe PRIVATE tenon)
target_compile_options(dying_write PRIVATE -fno-sanitize=all)
target_compile_options(failing_opencl PRIVATE -fno-sanitize=all)
target_include_directories(failing_opencl PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(failing_opencl PRIVATE ${CMAKE_DL_LIBS})
target_link_libraries(gpu_cuda PRIVATE cuda_standin)
target_link_libraries(gpu_copies PRIVATE cuda_standin)
target_link_libraries(gpu_groups PRIVATE failing_opencl)
target_link_libraries(gpu_faults PRIVATE cuda_standin failing_opencl)
target_compile_definitions(gpu_processes PRIVATE PROBE="$<TARGET_FILE:gpu_probe>"
                                                 DYING_WRITE="$<TARGET_FILE:dying_write>")
add_dependencies(gpu_processes gpu_probe dying_write)

tenon_test(gpu_kernels.gpu gpu_kernels gpu TENON_TEST_DEVICES=cuda,opencl)
tenon_test(gpu_matrices.gpu gpu_matrices gpu TENON_TEST_DEVICES=cuda,opencl)
tenon_test(gpu_transforms.gpu gpu_transforms gpu TENON_TEST_DEVICES=cuda,opencl)
tenon_test(gpu_ragged.gpu gpu_ragged gpu TENON_TEST_DEVICES=cuda,opencl)
tenon_test(gpu_memory.gpu gpu_memory gpu TENON_TEST_DEVICES=cuda,opencl)
tenon_test(gpu_processes.opencl gpu_processes opencl ${on_opencl})
tenon_test(gpu_faults.opencl gpu_faults opencl TENON_TEST_DEVICES=opencl TENON_GEMM=builtin
           TENON_LIBRARIES=cuda=,opencl=$<TARGET_FILE:failing_opencl>)
tenon_test(gpu_groups.opencl gpu_groups opencl TENON_TEST_DEVICES=opencl TENON_GEMM=builtin
           TENON_TEST=gpu-shapes TENON_KERNEL_CACHE= POCL_WORK_GROUP_METHOD=loops
           TENON_LIBRARIES=cuda=,opencl=$<TARGET_FILE:failing_opencl>)
tenon_test(gpu_floats.gpu gpu_floats gpu TENON_TEST_DEVICES=cuda,opencl)
tenon_test(gpu_floats.plain gpu_floats opencl TENON_TEST_DEVICES=opencl OPENCL_PLAIN_FLOATS=1
           TENON_LIBRARIES=cuda=,opencl=$<TARGET_FILE:failing_opencl>)

# ---- Oclgrind, with one buffer for each array, since an overrun inside a slab cannot be seen

# The kernels that a tour leaves out. ../fused reaches those of formulas.
set(for_cpus formula/formula.cl gemm/gemm_panels.cl)
set(for_gpus formula/formula.cl gemm/gemm_tiles.cl map/map_tiles.cl pieces/piece_tiles.cl)

function(on_oclgrind name pattern option shapes)
  tenon_test(oclgrind.${name} "${layer};simulate;$<TARGET_FILE:gpu_tour>;${pattern};${option};${ARGN}"
             oclgrind TENON_TEST_DEVICES=opencl TENON_GEMM=builtin TOUR_SIDE=64
             TENON_TEST=separate-buffers,${shapes})
endfunction()

# Tracking what is uninitialised would make the large jobs take many minutes. It also needs freed
# buffers to stay cached: Oclgrind gives a new buffer the records of a released one.
on_oclgrind(small small* --uninitialized gpu-shapes ${for_cpus} ${for_gpus})
on_oclgrind(large large* --data-races gpu-shapes ${for_cpus})
set_property(TEST oclgrind.large APPEND PROPERTY ENVIRONMENT TENON_CACHE_BYTES=0)
on_oclgrind(cpu_shapes small* --uninitialized cpu-shapes ${for_gpus} linalg/threads.cl
            gemm/grouped_tiles.cl segments/softmax.cl)

# ---- The stand-in. Its first run fills the kernel cache for the others, and keeps the sources.

set(sources ${CMAKE_CURRENT_BINARY_DIR}/sources)
tenon_test(gpu_tour.standin "${layer};collect;$<TARGET_FILE:gpu_tour>;${sources};${for_cpus}"
           standin ${on_standin})
set_tests_properties(gpu_tour.standin PROPERTIES FIXTURES_SETUP cuda_sources)

function(on_standin name target)
  tenon_test(${name} "${target}" standin ${on_standin} ${ARGN})
  set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED cuda_sources)
endfunction()

on_standin(gpu_tour.standin_reversed gpu_tour STANDIN_ORDER=reverse TENON_TEST=separate-buffers
           TENON_CACHE_BYTES=0)
on_standin(gpu_kernels.standin gpu_kernels TENON_TEST=gpu-shapes,separate-buffers
           TENON_CACHE_BYTES=0)
on_standin(gpu_kernels.standin_wide gpu_kernels STANDIN_ORDER=reverse
           TENON_TEST=gpu-shapes,wide-indices)
on_standin(gpu_matrices.standin gpu_matrices TENON_TEST=separate-buffers)
on_standin(gpu_matrices.standin_wide "gpu_matrices;a_l*" STANDIN_ORDER=reverse
           TENON_TEST=wide-indices)
on_standin(gpu_transforms.standin "gpu_transforms;*rows*" TENON_TEST=separate-buffers)
on_standin(gpu_transforms.standin_tables "gpu_transforms;*table*")
on_standin(gpu_transforms.standin_wide "gpu_transforms;short*" STANDIN_ORDER=reverse
           TENON_TEST=wide-indices)
on_standin(gpu_ragged.standin gpu_ragged TENON_TEST=separate-buffers)
on_standin(gpu_ragged.standin_wide gpu_ragged STANDIN_ORDER=reverse TENON_TEST=wide-indices)
on_standin(gpu_copies.standin gpu_copies TENON_TEST_DEVICES=cuda:0 STANDIN_DEVICES=2)
on_standin(gpu_cuda.standin gpu_cuda STANDIN_GIB=1024)
foreach(target gpu_faults gpu_memory gpu_processes)
  on_standin(${target}.standin ${target})
endforeach()

option(TENON_STANDIN_SUITE "Run every C test on the stand-in CUDA driver, not just a few" OFF)
set(suite test_hard_cases test_dlpack test_concat test_joint test_padding)
if(TENON_STANDIN_SUITE)
  set(suite ${suite_targets} test_allocation_faults)
  list(REMOVE_ITEM suite test_large)
endif()
foreach(target ${suite})
  on_standin(${target}.standin ${target})
endforeach()

# ---- The real NVRTC

add_executable(gpu_nvrtc_compile nvrtc_compile.c)
target_link_libraries(gpu_nvrtc_compile PRIVATE tenon_static tenon_private)
foreach(architecture oldest 90)
  tenon_test(nvrtc.${architecture}
             "${layer};compile;$<TARGET_FILE:gpu_nvrtc_compile>;${architecture};${sources}" nvrtc
             CUDA_HOME=${TENON_CUDA_HOME})
  set_tests_properties(nvrtc.${architecture} PROPERTIES FIXTURES_REQUIRED cuda_sources)
endforeach()

add_executable(gpu_first_calls ${PROJECT_SOURCE_DIR}/bench/gpu/first_calls.c)
target_link_libraries(gpu_first_calls PRIVATE tenon)

# ---- What needs the real headers

set(examples ${PROJECT_SOURCE_DIR}/examples/interop)
if(TENON_CUDA_HOME)
  add_executable(gpu_cuda_declarations declarations.c)
  add_executable(example_cuda ${examples}/cuda.c)
  add_executable(gpu_launch_cost ${PROJECT_SOURCE_DIR}/bench/gpu/launch_cost.c)
  target_compile_definitions(gpu_cuda_declarations PRIVATE CHECK_CUDA)
  foreach(target gpu_cuda_declarations example_cuda gpu_launch_cost)
    target_include_directories(${target} SYSTEM PRIVATE ${TENON_CUDA_HOME}/include)
    target_link_libraries(${target} PRIVATE tenon cuda_standin)
  endforeach()
  tenon_test(declarations.cuda gpu_cuda_declarations declarations)
  on_standin(example_cuda example_cuda)
  tenon_test(nvrtc.loading "${layer};load;$<TARGET_FILE:gpu_probe>" nvrtc TENON_KERNEL_CACHE=
             CUDA_HOME=${TENON_CUDA_HOME} TENON_LIBRARIES=cuda=$<TARGET_FILE:cuda_standin>)
else()
  gpu_missing(declarations.cuda declarations "cuda.h and nvrtc.h")
endif()

if(OpenCL_FOUND)
  add_executable(gpu_opencl_declarations declarations.c)
  add_executable(example_opencl ${examples}/opencl.c)
  gpu_program(opencl test_opencl.c)
  foreach(target gpu_opencl_declarations example_opencl gpu_opencl)
    target_compile_definitions(${target} PRIVATE CL_TARGET_OPENCL_VERSION=120)
    target_link_libraries(${target} PRIVATE tenon OpenCL::OpenCL)
  endforeach()
  target_include_directories(gpu_opencl_declarations PRIVATE ${PROJECT_SOURCE_DIR}/src)
  tenon_test(declarations.opencl gpu_opencl_declarations declarations)
  tenon_test(example_opencl example_opencl examples)
  tenon_test(gpu_opencl gpu_opencl opencl ${on_opencl})
else()
  gpu_missing(declarations.opencl declarations "CL/cl.h")
endif()
