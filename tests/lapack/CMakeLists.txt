# Finding LAPACK and doing without it. tests/ops/linalg uses the system's, if there is one.
tenon_test(test_linalg_spectra.without_lapack test_linalg_spectra cpu TENON_TEST_DEVICES=cpu
           TENON_LIBRARIES=lapack=)

add_library(lapack_standin SHARED lapack_standin.c)
target_include_directories(lapack_standin PRIVATE ${PROJECT_SOURCE_DIR}/include
                                                  ${PROJECT_SOURCE_DIR}/src)

add_executable(test_lapack test_lapack.c)
target_link_libraries(test_lapack PRIVATE test_support tenon lapack_standin)
target_compile_definitions(test_lapack PRIVATE STANDIN_FILE="$<TARGET_FILE:lapack_standin>")
tenon_test(test_lapack test_lapack cpu TENON_TEST_DEVICES=cpu TENON_LIBRARIES=)
tenon_test(test_lapack.off test_lapack cpu TENON_TEST_DEVICES=cpu TENON_LIBRARIES=lapack=)
