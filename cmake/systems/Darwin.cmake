# macOS, with Apple's linker or one that takes its options. See ../system.cmake.
set(TENON_OS darwin CACHE STRING "The folder of src/os to build")
set(TENON_OS_SHARED posix generic)

# Before 13.3, Accelerate has only LAPACK 3.2.1. Before 12.2, a signal can spoil AVX-512's masks.
if(CMAKE_OSX_DEPLOYMENT_TARGET AND CMAKE_OSX_DEPLOYMENT_TARGET VERSION_LESS 13.3)
  message(FATAL_ERROR "Tenon needs macOS 13.3, but the deployment target is "
                      "${CMAKE_OSX_DEPLOYMENT_TARGET}. Set MACOSX_DEPLOYMENT_TARGET.")
endif()
# The kernels are chosen for the processor that is built for, which need not be this one.
if(CMAKE_OSX_ARCHITECTURES MATCHES ";")
  message(FATAL_ERROR "Build Tenon for one of ${CMAKE_OSX_ARCHITECTURES} at a time, and join the "
                      "results with lipo.")
elseif(CMAKE_OSX_ARCHITECTURES)
  set(CMAKE_SYSTEM_PROCESSOR ${CMAKE_OSX_ARCHITECTURES})
endif()

# libSystem holds the threads, the mathematics and the loader.
set(TENON_SYSTEM_LINKS "")
# CMake asks the Mac that it runs on whether there are run paths, and so finds none in a cross build.
set(CMAKE_SHARED_LIBRARY_RUNTIME_C_FLAG -Wl,-rpath,)
set(CMAKE_EXECUTABLE_RUNTIME_C_FLAG -Wl,-rpath,)
set(TENON_ORIGIN @loader_path)
set(TENON_MODULE_SUFFIX .abi3.so)
set(TENON_MODULE_OPTIONS "")

# A common symbol would stay global in the sealed object.
add_compile_options(-fno-common)

# The code outlives a dlclose, since the loader keeps any file that has thread-local variables.
function(tenon_export target)
  target_link_options(${target} PRIVATE LINKER:-exported_symbol,_tn_*)
endfunction()

# With -r, this linker makes hidden names local by itself.
function(tenon_seal object library)
  set(target -arch ${CMAKE_SYSTEM_PROCESSOR})
  if(CMAKE_OSX_DEPLOYMENT_TARGET)
    list(APPEND target -mmacosx-version-min=${CMAKE_OSX_DEPLOYMENT_TARGET})
  endif()
  add_custom_command(OUTPUT ${object}
                     COMMAND ${CMAKE_C_COMPILER} ${target} -r -nostdlib -o ${object}
                             -Wl,-force_load,$<TARGET_FILE:${library}>
                     DEPENDS ${library} VERBATIM)
endfunction()
