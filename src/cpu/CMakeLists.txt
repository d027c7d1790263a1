# The CPU back end. The files in each isa/ are compiled once for each instruction set.
file(GLOB common CONFIGURE_DEPENDS */*.c)
file(GLOB kernels CONFIGURE_DEPENDS */isa/*.c)
tenon_part(cpu ${common})
set(parts tenon_cpu)

# These are written in vectors already, and their loops are short: -O3 would only make them larger.
# The generic instruction set is a last resort, and gives up some speed for a fifth of its size.
file(GLOB matrix_kernels linalg/isa/*.c gemm/isa/tiny.c fft/isa/*.c)
set(level "$<IF:$<STREQUAL:$<TARGET_PROPERTY:NAME>,tenon_generic>,-Os,-O2>")
set_source_files_properties(${matrix_kernels} PROPERTIES COMPILE_OPTIONS
    "$<$<NOT:$<CONFIG:Debug>>:${level}>;-fno-tree-vectorize;-fno-tree-slp-vectorize;-fno-unroll-loops")
# The same holds for these kernels, which are small enough on every instruction set.
set_source_files_properties(segments/isa/kernels.c map/isa/elementary.c map/isa/halves.c PROPERTIES COMPILE_OPTIONS
    "$<$<NOT:$<CONFIG:Debug>>:-O2>;-fno-tree-vectorize;-fno-tree-slp-vectorize")
# GCC interleaves the long chains of two vectors only if asked, which gains a tenth.
set_property(SOURCE map/isa/elementary.c APPEND PROPERTY COMPILE_OPTIONS
    "$<$<C_COMPILER_ID:GNU>:-fschedule-insns>;$<$<C_COMPILER_ID:GNU>:-fsched-pressure>")
# These want their loops in vectors, but neither peeled nor their scattered reads packed.
set_source_files_properties(index/isa/combine.c PROPERTIES COMPILE_OPTIONS
    "$<$<NOT:$<CONFIG:Debug>>:-O2>;-ftree-vectorize;-fno-tree-slp-vectorize")

# GCC would have the interpreter's operations share one jump (formula/isa/turns.inc). Clang
# cannot unroll all its loops once a sanitizer has added to them, and would warn.
set_source_files_properties(formula/isa/chain.c PROPERTIES COMPILE_OPTIONS
    $<IF:$<C_COMPILER_ID:GNU>,--param=max-goto-duplication-insns=32,-Wno-pass-failed>)

macro(tenon_isa name vector_bytes)
  tenon_part(${name} ${kernels})
  target_compile_definitions(tenon_${name} PRIVATE CPU_ISA=${name} CPU_VECTOR_BYTES=${vector_bytes})
  target_compile_options(tenon_${name} PRIVATE ${ARGN})
  list(APPEND parts tenon_${name})
endmacro()

tenon_isa(generic 16)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(avx2 -mavx2 -mfma -mf16c -mbmi -mbmi2)
  tenon_isa(avx2 32 ${avx2})
  if(TENON_EMULATE_AVX512)
    tenon_isa(avx512 64 ${avx2} -Wno-psabi)
    target_compile_definitions(tenon_cpu PRIVATE TENON_EMULATE_AVX512)
  else()
    tenon_isa(avx512 64 ${avx2} -mavx512f -mavx512vl -mavx512bw -mavx512dq
              -mprefer-vector-width=512)
  endif()
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  tenon_isa(neon 16 -DCPU_ISA_NEON)
endif()

# On Windows a vector is passed and returned through the caller's stack, which GCC does not align
# for it. Tenon's own code is assembled to bear that (cmake/systems/Windows.cmake), but not SLEEF's.
if(WIN32)
  return()
endif()
find_path(SLEEF_INCLUDE_DIR sleef.h)
find_library(SLEEF_LIBRARY sleef)
if(SLEEF_INCLUDE_DIR AND SLEEF_LIBRARY)
  foreach(part ${parts})
    target_include_directories(${part} SYSTEM PRIVATE ${SLEEF_INCLUDE_DIR})
  endforeach()
  set_source_files_properties(runtime/cpu.c map/isa/math.c PROPERTIES COMPILE_DEFINITIONS TENON_SLEEF)
  tenon_links(${SLEEF_LIBRARY})
else()
  message(STATUS "SLEEF was not found: libm will serve sin, cosh and the like")
endif()
