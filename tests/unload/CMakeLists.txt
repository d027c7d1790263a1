# A program that is not linked with the library, so that it can unload it.
add_executable(test_unload unload.c)
target_include_directories(test_unload PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(test_unload PRIVATE LIBRARY_FILE="$<TARGET_FILE:tenon>")
target_link_libraries(test_unload PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(test_unload tenon)
tenon_test(test_unload.cpu test_unload "cpu;${widest_isa}" TENON_THREADS=3 TENON_TEST_DEVICES=cpu)
tenon_test(test_unload.gpu test_unload gpu TENON_THREADS=3 POCL_SIGFPE_HANDLER=0)
