# The GPU back end, with the text of its kernels and of the scalar definitions that they include.
set(root ${PROJECT_SOURCE_DIR}/src)
file(GLOB_RECURSE texts CONFIGURE_DEPENDS RELATIVE ${root}
     kernels/* ${root}/scalar/*.h ${root}/scalar/*.inc)
list(TRANSFORM texts PREPEND ${root}/ OUTPUT_VARIABLE text_paths)
add_custom_command(OUTPUT embedded.c
                   COMMAND ${CMAKE_COMMAND} -DROOT=${root} "-DFILES=${texts}" -DOUTPUT=embedded.c
                           -P ${CMAKE_CURRENT_SOURCE_DIR}/runtime/embed.cmake
                   DEPENDS ${text_paths} runtime/embed.cmake VERBATIM)

file(GLOB sources CONFIGURE_DEPENDS runtime/*.c drivers/*.c plans/*.c formula/*.c)
tenon_part(gpu ${sources} ${CMAKE_CURRENT_BINARY_DIR}/embedded.c)
