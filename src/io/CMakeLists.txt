# Files, text and DLPack. An archive format is built when its libraries are found.
file(GLOB sources CONFIGURE_DEPENDS *.c common/*.c npy/*.c text/*.c)
tenon_part(io ${sources})

find_package(PkgConfig QUIET)

function(tenon_format folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" NEEDS)
  list(GET arg_NEEDS 0 library)
  string(TOUPPER ${library} prefix)
  # In a cross build, pkg-config must have been told where the target's libraries are.
  if(PKG_CONFIG_FOUND AND (NOT CMAKE_CROSSCOMPILING OR DEFINED ENV{PKG_CONFIG_LIBDIR}))
    pkg_check_modules(${prefix} QUIET ${arg_NEEDS})
  endif()
  if(NOT ${prefix}_FOUND)
    message(STATUS "${library} was not found: .${folder} files will be refused")
    return()
  endif()
  pkg_check_modules(${library} QUIET ${library})
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  target_sources(tenon_io PRIVATE ${sources})
  target_include_directories(tenon_io SYSTEM PRIVATE ${${prefix}_INCLUDE_DIRS})
  target_compile_definitions(tenon_io PRIVATE IO_${prefix}_VERSION="${${library}_VERSION}")
  tenon_links(${${prefix}_LINK_LIBRARIES})
endfunction()

tenon_format(npz NEEDS minizip zlib)
tenon_format(safetensors NEEDS jansson)
