# The calls to the operating system. The headers here are the contracts, and each folder fulfils a
# part of them: posix/ what every Unix shares, and then either linux/ or generic/, which does the
# same with POSIX alone.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  set(native linux)
else()
  set(native generic)
endif()
set(TENON_OS ${native} CACHE STRING "The folder of src/os to build: linux, or generic for any Unix")

file(GLOB sources CONFIGURE_DEPENDS *.c posix/*.c ${TENON_OS}/*.c)
tenon_part(os ${sources})
