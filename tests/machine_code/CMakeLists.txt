# Holds the main kernels' machine code for sm_90 to what their speed rests on. It uses the stand-in
# driver and the NVRTC program of ../gpu.
if(CMAKE_CROSSCOMPILING)
  return()
endif()

add_executable(main_kernels main_kernels.c)
target_link_libraries(main_kernels PRIVATE tenon)
set(standin $<TARGET_FILE:cuda_standin>)
tenon_test(machine_code
           "${CMAKE_CURRENT_SOURCE_DIR}/check;$<TARGET_FILE:main_kernels>;${standin};$<TARGET_FILE:gpu_nvrtc_compile>"
           nvrtc CUDA_HOME=${TENON_CUDA_HOME})
