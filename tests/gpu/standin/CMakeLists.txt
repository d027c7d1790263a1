# The stand-in has the real driver's soname, so that a program linked to it and Tenon share it.
find_program(STANDIN_COMPILER NAMES g++ c++ clang++ REQUIRED)
add_library(cuda_standin SHARED compiler.c devices.c fibers.c memory.c modules.c streams.c)
target_include_directories(cuda_standin PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(cuda_standin PRIVATE STANDIN_COMPILER="${STANDIN_COMPILER}"
                           STANDIN_HEADER="${CMAKE_CURRENT_SOURCE_DIR}/cuda_on_host.hpp")
# Sanitizers lose track of fibers.
target_compile_options(cuda_standin PRIVATE -fno-sanitize=all)
target_link_libraries(cuda_standin PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(cuda_standin PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
