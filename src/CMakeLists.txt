# The library. Its parts are object libraries, which the shared and the static form both hold.

# What a part needs to compile, and what the library needs to link.
add_library(tenon_private INTERFACE)
target_include_directories(tenon_private INTERFACE ${PROJECT_SOURCE_DIR}/include
                                                   ${PROJECT_SOURCE_DIR}/src)
target_compile_options(tenon_private INTERFACE -fno-math-errno -fno-trapping-math
                       $<$<NOT:$<PLATFORM_ID:Darwin>>:-fno-semantic-interposition> -fno-strict-aliasing)

function(tenon_part name)
  add_library(tenon_${name} OBJECT ${ARGN})
  target_link_libraries(tenon_${name} PRIVATE tenon_private)
  set_property(GLOBAL APPEND PROPERTY TENON_OBJECTS $<TARGET_OBJECTS:tenon_${name}>)
endfunction()

function(tenon_links)
  set_property(GLOBAL APPEND PROPERTY TENON_LINKS ${ARGN})
endfunction()

file(GLOB front CONFIGURE_DEPENDS *.c core/*.c scalar/*.c plan/*.c ops/*/*.c compile/*.c
     compile/*/*.c)
tenon_part(front ${front})
set_source_files_properties(version.c PROPERTIES
                            COMPILE_DEFINITIONS TENON_VERSION="${PROJECT_VERSION}")
add_subdirectory(os)
add_subdirectory(cpu)
add_subdirectory(gpu)
add_subdirectory(io)

# AddressSanitizer checks each of the kernels' accesses anyway. Doing so by a call, and without
# UBSan's checks of the same pointers, more than halves the time that they take to compile.
foreach(kernels tenon_generic tenon_avx2 tenon_avx512 tenon_neon)
  if(TARGET ${kernels} AND TENON_SANITIZE MATCHES "address" AND CMAKE_C_COMPILER_ID MATCHES "Clang")
    target_compile_options(${kernels} PRIVATE -fsanitize-address-outline-instrumentation
                                              -fno-sanitize=pointer-overflow,object-size,null)
  endif()
endforeach()

get_property(objects GLOBAL PROPERTY TENON_OBJECTS)
get_property(links GLOBAL PROPERTY TENON_LINKS)
list(APPEND links ${TENON_SYSTEM_LINKS})
set_property(GLOBAL PROPERTY TENON_LINKS ${links})

add_library(tenon SHARED ${objects})
# For the tests, with the internal names still visible.
add_library(tenon_static STATIC ${objects})
# The static library that users get is one object whose internal names are local, so that they
# cannot clash with a program's own.
tenon_seal(tenon.o tenon_static)
add_library(tenon_sealed STATIC ${CMAKE_CURRENT_BINARY_DIR}/tenon.o)

foreach(target tenon tenon_static tenon_sealed)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${target} PRIVATE "$<BUILD_INTERFACE:${links}>")
  set_target_properties(${target} PROPERTIES OUTPUT_NAME tenon LINKER_LANGUAGE C
                                             LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
                                             ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endforeach()
set_target_properties(tenon_sealed PROPERTIES EXPORT_NAME static
                                              ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/sealed)
add_library(tenon::tenon ALIAS tenon)
add_library(tenon::static ALIAS tenon_sealed)

set_target_properties(tenon PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
tenon_export(tenon)
