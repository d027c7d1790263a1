# The calls to the operating system. The headers here are the contracts, and each folder fulfils a
# part of them: posix/ what every Unix shares, and then either linux/ or generic/, which does the
# same with POSIX alone. windows/ fulfils all of them. cmake/systems chooses the folders.
set(patterns ${TENON_OS_SHARED} ${TENON_OS})
list(TRANSFORM patterns APPEND /*.c)
file(GLOB sources CONFIGURE_DEPENDS *.c ${patterns})
tenon_part(os ${sources})
