# Files, text and DLPack. An archive format is built when its libraries are found.
tenon_part(io archive.c components.c dlpack.c elements.c file.c format.c input.c load.c names.c
              npy.c npy_header.c number.c output.c save.c)

find_package(PkgConfig QUIET)

function(tenon_format extension)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "NEEDS;SOURCES")
  list(GET arg_NEEDS 0 library)
  string(TOUPPER ${library} prefix)
  if(PKG_CONFIG_FOUND AND NOT CMAKE_CROSSCOMPILING)
    pkg_check_modules(${prefix} QUIET ${arg_NEEDS})
  endif()
  if(NOT ${prefix}_FOUND)
    message(STATUS "${library} was not found: ${extension} files will be refused")
    return()
  endif()
  pkg_check_modules(${library} QUIET ${library})
  target_sources(tenon_io PRIVATE ${arg_SOURCES})
  target_include_directories(tenon_io SYSTEM PRIVATE ${${prefix}_INCLUDE_DIRS})
  target_compile_definitions(tenon_io PRIVATE IO_${prefix}_VERSION="${${library}_VERSION}")
  tenon_links(${${prefix}_LINK_LIBRARIES})
endfunction()

tenon_format(.npz NEEDS minizip zlib SOURCES npz_load.c npz_save.c zip_member.c zip_records.c)
tenon_format(.safetensors NEEDS jansson SOURCES safetensors.c safetensors_load.c safetensors_save.c)
