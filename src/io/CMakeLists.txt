file(GLOB sources CONFIGURE_DEPENDS *.c)
if(sources)
  tenon_part(io ${sources})
endif()
