# The library. Its parts are object libraries, which the shared and the static form both hold.
find_package(Threads REQUIRED)

# What a part needs to compile, and what the library needs to link.
add_library(tenon_private INTERFACE)
target_include_directories(tenon_private INTERFACE ${PROJECT_SOURCE_DIR}/include
                                                   ${PROJECT_SOURCE_DIR}/src)
target_compile_options(tenon_private INTERFACE -fno-math-errno -fno-trapping-math
                                               -fno-semantic-interposition -fno-strict-aliasing)

function(tenon_part name)
  add_library(tenon_${name} OBJECT ${ARGN})
  target_link_libraries(tenon_${name} PRIVATE tenon_private)
  set_property(GLOBAL APPEND PROPERTY TENON_OBJECTS $<TARGET_OBJECTS:tenon_${name}>)
endfunction()

function(tenon_links)
  set_property(GLOBAL APPEND PROPERTY TENON_LINKS ${ARGN})
endfunction()

file(GLOB front CONFIGURE_DEPENDS *.c core/*.c scalar/*.c plan/*.c ops/*.c)
tenon_part(front ${front})
set_source_files_properties(version.c PROPERTIES
                            COMPILE_DEFINITIONS TENON_VERSION="${PROJECT_VERSION}")
add_subdirectory(cpu)
add_subdirectory(gpu)
add_subdirectory(io)

get_property(objects GLOBAL PROPERTY TENON_OBJECTS)
get_property(links GLOBAL PROPERTY TENON_LINKS)
add_library(tenon SHARED ${objects})
add_library(tenon_static STATIC ${objects})
foreach(target tenon tenon_static)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${target} PRIVATE ${links} Threads::Threads m ${CMAKE_DL_LIBS})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME tenon LINKER_LANGUAGE C
                                             LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
                                             ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endforeach()
# Threads and their caches outlive a dlclose, so the code stays mapped.
target_link_options(tenon PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions)
