# Cross-compiles for Windows with Debian's MinGW-w64, and runs the tests under Wine. The target's
# libraries are built in .deps/windows, which `make test-windows` does.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)

get_filename_component(project ${CMAKE_CURRENT_LIST_DIR}/.. ABSOLUTE)
set(CMAKE_FIND_ROOT_PATH ${project}/.deps/windows)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(ENV{PKG_CONFIG_LIBDIR} ${project}/.deps/windows/lib/pkgconfig)

# This compiler would choose the old msvcrt.dll. Python and MSVC use the Universal C Runtime.
set(specs ${CMAKE_BINARY_DIR}/ucrt.specs)
if(NOT EXISTS ${specs})
  execute_process(COMMAND ${CMAKE_C_COMPILER} -dumpspecs OUTPUT_VARIABLE text)
  string(REPLACE -lmsvcrt -lucrt text "${text}")
  file(WRITE ${specs} "${text}")
endif()
set(CMAKE_C_FLAGS_INIT "-D_UCRT -D__MSVCRT_VERSION__=0xE00")
# The tests use Debian's POSIX threads, which were compiled for msvcrt.dll's name of this function.
set(alias -Wl,-u,__intrinsic_setjmp,--defsym,_setjmp=__intrinsic_setjmp)
foreach(kind EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT "-specs=\"${specs}\" ${alias}")
endforeach()

set(CMAKE_CROSSCOMPILING_EMULATOR ${project}/tools/wine)
