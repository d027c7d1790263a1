# These call functions that the library does not export, and so need its static form.
if(TENON_OS STREQUAL "linux")
  add_executable(test_cgroup test_cgroup.c)
  target_link_libraries(test_cgroup PRIVATE test_support tenon_static)
  target_include_directories(test_cgroup PRIVATE ${PROJECT_SOURCE_DIR}/src)
  tenon_test(test_cgroup test_cgroup cpu TENON_TEST_DEVICES=cpu)
endif()
