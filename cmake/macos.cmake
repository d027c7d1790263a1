# Cross-compiles for macOS, on the processor that CMAKE_OSX_ARCHITECTURES names. The ziglang package
# brings a recent Clang, and Apple's headers and list of system functions; `make test-macos` lays
# them out in .deps/macos. LLVM's linker stands in for Apple's, because Zig's lacks its options.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_VERSION 22.4)
set(CMAKE_SYSTEM_PROCESSOR ${CMAKE_OSX_ARCHITECTURES})
set(CMAKE_OSX_DEPLOYMENT_TARGET 13.3 CACHE STRING "")

get_filename_component(root ${CMAKE_CURRENT_LIST_DIR}/../.deps/macos ABSOLUTE)
set(CMAKE_OSX_SYSROOT ${root}/sdk CACHE PATH "")
set(CMAKE_C_COMPILER ${root}/bin/clang)
find_program(CMAKE_AR llvm-ar REQUIRED)
find_program(CMAKE_RANLIB llvm-ranlib REQUIRED)
set(CMAKE_INSTALL_NAME_TOOL ${root}/bin/llvm-install-name-tool CACHE FILEPATH "")
foreach(kind EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT "-fuse-ld=lld -Wl,-fatal_warnings")
endforeach()
if(CMAKE_OSX_ARCHITECTURES STREQUAL "arm64")
  set(CMAKE_C_STANDARD_LIBRARIES -lquotients CACHE STRING "")
endif()

set(CMAKE_FIND_ROOT_PATH ${root}/sdk)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
