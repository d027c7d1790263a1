# The linker sends the library's allocations through the test, which needs the static form.
add_executable(test_allocation_faults test_allocation_faults.c failing_heap.c)
target_link_libraries(test_allocation_faults PRIVATE test_support tenon_static)
foreach(name malloc calloc realloc aligned_alloc posix_memalign strdup free mmap munmap pthread_create)
  target_link_options(test_allocation_faults PRIVATE LINKER:--wrap=${name})
endforeach()
tenon_suite_test(test_allocation_faults ${widest_isa})
