# Installs the headers, both libraries, the pkg-config file and the CMake package. Nothing that is
# installed names the prefix, so the tree can be moved.
include(CMakePackageConfigHelpers)

# What the static library needs, as linker flags that mean something outside this build.
get_property(links GLOBAL PROPERTY TENON_LINKS)
list(TRANSFORM links REPLACE "^Threads::Threads$" pthread)
set(link_flags)
foreach(link ${links})
  if(link MATCHES "^(.*)/lib([^/]+)\\.(so|a|dylib|tbd)$")
    if(NOT CMAKE_MATCH_1 IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
      list(APPEND link_flags -L${CMAKE_MATCH_1})
    endif()
    set(link ${CMAKE_MATCH_2})
  endif()
  list(APPEND link_flags -l${link})
endforeach()
target_link_libraries(tenon_sealed INTERFACE "$<INSTALL_INTERFACE:${link_flags}>")

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tenon)
install(FILES ${PROJECT_SOURCE_DIR}/include/tenon.h ${PROJECT_SOURCE_DIR}/include/tenon_scoped.h
        TYPE INCLUDE)
install(TARGETS tenon tenon_sealed EXPORT tenon INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT tenon NAMESPACE tenon:: FILE tenon-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(tenon-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/tenon-config.cmake
              ${PROJECT_BINARY_DIR}/tenon-config-version.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN link_flags " " private_libraries)
configure_file(${CMAKE_CURRENT_LIST_DIR}/tenon.pc.in tenon.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/tenon.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
