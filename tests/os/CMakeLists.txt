# These call functions that the library does not export, and so need its static form.
if(TENON_OS STREQUAL "linux")
  add_executable(test_cgroup test_cgroup.c)
  target_link_libraries(test_cgroup PRIVATE test_support tenon_static)
  target_include_directories(test_cgroup PRIVATE ${PROJECT_SOURCE_DIR}/src)
  tenon_test(test_cgroup test_cgroup cpu TENON_TEST_DEVICES=cpu)
endif()

# The library again with generic/ in the place of linux/, which is nearly what macOS runs. The loader
# takes it for the one that the programs are linked with. Their stack is that of a thread on macOS.
if(TENON_OS STREQUAL "linux" AND NOT CMAKE_CROSSCOMPILING AND NOT TENON_SANITIZE)
  get_property(objects GLOBAL PROPERTY TENON_OBJECTS)
  get_property(links GLOBAL PROPERTY TENON_LINKS)
  list(REMOVE_ITEM objects $<TARGET_OBJECTS:tenon_os>)
  set(os ${PROJECT_SOURCE_DIR}/src/os)
  file(GLOB sources CONFIGURE_DEPENDS ${os}/*.c ${os}/posix/*.c ${os}/generic/*.c)
  add_library(tenon_posix SHARED ${objects} ${sources})
  target_link_libraries(tenon_posix PRIVATE tenon_private ${links})
  set_target_properties(tenon_posix PROPERTIES OUTPUT_NAME tenon SOVERSION ${PROJECT_VERSION_MAJOR})
  tenon_export(tenon_posix)

  # test_workers needs threads' names.
  list(REMOVE_ITEM suite_targets test_large test_workers)
  foreach(target ${suite_targets})
    tenon_test(${target}.posix "prlimit;--stack=524288;$<TARGET_FILE:${target}>" posix
               LD_PRELOAD=$<TARGET_FILE:tenon_posix> TENON_TEST_DEVICES=cpu TENON_TEST_SAMPLE=1)
    set_tests_properties(${target}.posix PROPERTIES FAIL_REGULAR_EXPRESSION "cannot be preloaded")
  endforeach()
endif()
