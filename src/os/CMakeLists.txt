# The calls to the operating system. The headers here are the contracts, and each folder fulfils a
# part of them: posix/ what every Unix shares, and then either linux/ or generic/, which does the
# same with POSIX alone. A file of darwin/ replaces the one of its name in generic/. windows/ fulfils
# all of them. cmake/systems chooses the folders.
set(patterns ${TENON_OS_SHARED} ${TENON_OS})
list(TRANSFORM patterns APPEND /*.c)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c ${patterns})
foreach(source ${sources})
  if(source MATCHES "^darwin/(.*)")
    list(REMOVE_ITEM sources generic/${CMAKE_MATCH_1})
  endif()
endforeach()
tenon_part(os ${sources})
