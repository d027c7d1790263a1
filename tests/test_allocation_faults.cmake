# The linker sends the library's allocations through the test, which needs the static form.
set(libraries tenon_static)
set(isas ${widest_isa})
foreach(name malloc calloc realloc aligned_alloc posix_memalign strdup free pthread_create)
  target_link_options(${target} PRIVATE LINKER:--wrap=${name})
endforeach()
target_sources(${target} PRIVATE failing_heap.c)
target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
