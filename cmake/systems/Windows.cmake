# Windows 10 and later, with MinGW-w64. See ../system.cmake.
set(TENON_OS windows CACHE STRING "The folder of src/os to build")
set(TENON_OS_SHARED "")

include(CheckSymbolExists)
check_symbol_exists(_UCRT stdio.h TENON_HAS_UCRT)
if(MSVC OR NOT TENON_HAS_UCRT)
  message(FATAL_ERROR "On Windows, build Tenon with a MinGW-w64 GCC or Clang for the Universal C "
                      "Runtime, such as MSYS2's UCRT64. MSVC can then use the DLL.")
endif()

set(TENON_SYSTEM_LINKS advapi32)
set(TENON_ORIGIN .)
set(TENON_MODULE_SUFFIX .pyd)
set(TENON_MODULE_OPTIONS "")
# A program finds a DLL beside itself.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Microsoft's printf takes a long double for a double.
add_compile_definitions(_WIN32_WINNT=0x0A00 __USE_MINGW_ANSI_STDIO=1)
# Nothing needs a DLL of the compiler's.
add_link_options(-static)
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
  # Formats are checked as the printf above reads them.
  add_compile_definitions(__printf__=__gnu_printf__)
  # GCC spills wide vectors with instructions that need alignment, to a stack that it aligns to 16
  # bytes. The assembler swaps them for those that do not, which are as fast on aligned addresses.
  # Data is reached without a table, as CORE_HIDDEN has it elsewhere, and here that is ignored.
  add_compile_options(-Wa,-muse-unaligned-vector-move -mcmodel=small -Wno-attributes)
  # It would join a sine and a cosine into MinGW-w64's sincos; see src/os/windows/math.def.
  add_compile_options(-fno-builtin-sin -fno-builtin-sinf -fno-builtin-sinl)
endif()

function(import_library file definitions)
  add_custom_command(OUTPUT ${file} DEPENDS ${definitions} VERBATIM
                     COMMAND ${CMAKE_DLLTOOL} -m i386:x86-64 -d ${definitions} -l ${file})
endfunction()

function(tenon_export target)
  set(exports ${CMAKE_CURRENT_BINARY_DIR}/tenon.def)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.cmake)
  add_custom_command(OUTPUT ${exports} DEPENDS tenon_static ${script} VERBATIM
                     COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:tenon_static>
                             -DDLL=$<TARGET_FILE_NAME:${target}> -DOUTPUT=${exports} -P ${script})
  set(for_msvc ${PROJECT_BINARY_DIR}/lib/tenon.lib)
  set(math ${CMAKE_CURRENT_BINARY_DIR}/libucrt_math.a)
  import_library(${for_msvc} ${exports})
  import_library(${math} ${PROJECT_SOURCE_DIR}/src/os/windows/math.def)
  target_sources(${target} PRIVATE ${exports} ${for_msvc} ${math})
  target_link_libraries(${target} PRIVATE ${math})
  install(FILES ${for_msvc} TYPE LIB)
endfunction()

function(tenon_seal object library)
  add_custom_command(OUTPUT ${object}
                     COMMAND ${CMAKE_C_COMPILER} -r -nostdlib -o ${object} -Wl,--whole-archive
                             $<TARGET_FILE:${library}> -Wl,--no-whole-archive
                     COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=tn_* ${object}
                     DEPENDS ${library} VERBATIM)
endfunction()
