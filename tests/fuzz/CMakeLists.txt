# tools/fuzz links and runs the targets. They are compiled here too, for the warnings and the linter.
add_library(fuzz_targets OBJECT archive.c file.c npy.c)
target_include_directories(fuzz_targets PRIVATE ${PROJECT_SOURCE_DIR}/include)
