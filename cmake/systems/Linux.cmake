# Linux, and any other Unix with ELF files and GNU's linker options. See ../system.cmake.
set(TENON_OS linux CACHE STRING "The folder of src/os to build: linux, or generic for any Unix")
set(TENON_OS_SHARED posix)

find_package(Threads REQUIRED)
set(TENON_SYSTEM_LINKS Threads::Threads m ${CMAKE_DL_LIBS})
set(TENON_ORIGIN $ORIGIN)
set(TENON_MODULE_SUFFIX .abi3.so)
# A small operation is mostly calls into other libraries, so they skip the PLT.
set(TENON_MODULE_OPTIONS -fno-plt)

function(tenon_export target)
  set(symbols ${PROJECT_SOURCE_DIR}/src/symbols.map)
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${symbols})
  # Threads and their caches outlive a dlclose, so the code stays mapped.
  target_link_options(${target} PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions
                                        LINKER:--version-script=${symbols})
endfunction()

function(tenon_seal object library)
  add_custom_command(OUTPUT ${object}
                     COMMAND ${CMAKE_C_COMPILER} -r -nostdlib -o ${object} -Wl,--whole-archive
                             $<TARGET_FILE:${library}> -Wl,--no-whole-archive
                     COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${object}
                     DEPENDS ${library} VERBATIM)
endfunction()
