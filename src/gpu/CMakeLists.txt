file(GLOB sources CONFIGURE_DEPENDS *.c)
if(sources)
  tenon_part(gpu ${sources})
endif()
