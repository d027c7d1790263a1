set(isas ${widest_isa})
# A sanitizer's allocator has locks of its own, which a child inherits shut.
if(TENON_SANITIZE)
  target_compile_definitions(${target} PRIVATE TEST_FORK_NEEDS_QUIET)
endif()
