# The kernels of compiled functions on GPUs, through each of the layers in tests/gpu.
if(CMAKE_CROSSCOMPILING)
  return()
endif()

add_executable(fused_formulas test_formulas.c builder.c)
target_include_directories(fused_formulas PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(fused_formulas PRIVATE test_support tenon_static tenon_private)
