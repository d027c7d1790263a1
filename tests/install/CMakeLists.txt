# Uses this build as an outside project would, once installed.
if(CMAKE_CROSSCOMPILING OR TENON_SANITIZE)
  return()
endif()
foreach(route exports pkg-config package luajit)
  add_test(NAME install.${route}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${route} ${PROJECT_BINARY_DIR})
  set_tests_properties(install.${route} PROPERTIES LABELS install SKIP_RETURN_CODE 77
                                                   RESOURCE_LOCK install_manifest)
endforeach()
