/* Which products go to cuBLAS, and what becomes of its failures. Each test is run by itself, under
 * the environment that CMakeLists.txt gives it. */
#include "cublas_standin.h"
#include "support/support.h"

static tn_array *batch_of(tn_dtype dtype, test_layout layout) {
    return test_random(TN_DIMS(3, 5, 5), dtype, layout, TEST_SMALL);
}

static long calls_for(const tn_array *a, tn_operand op) {
    const long before = cublas_standin_products();
    keep(tn_gemm(1, a, op, a, TN_AS_IS, 0, tn_none()));
    return cublas_standin_products() - before;
}

GPU_TEST(auto_makes_one_call_for_a_batch_of_any_floating_dtype) {
    FOR_EACH_DTYPE (dtype, TN_KIND_REAL_FLOATING | TN_KIND_COMPLEX_FLOATING) {
        const tn_array *a = batch_of(dtype, TEST_ROW_MAJOR);
        assert_int_equal(calls_for(a, TN_AS_IS), 1);
        test_mark_counters();
        assert_int_equal(calls_for(a, TN_ADJOINT), 1);
        assert_counted(TN_COUNTER_LAUNCHES, 1);
        assert_counted(TN_COUNTER_WAITS, 0);
    }
    assert_int_equal(cublas_standin_handles(), 1);
}

GPU_TEST(auto_keeps_what_the_library_cannot_express) {
    assert_int_equal(calls_for(batch_of(TN_INT32, TEST_ROW_MAJOR), TN_AS_IS), 0);
    assert_int_equal(calls_for(batch_of(TN_FLOAT32, TEST_REVERSED), TN_AS_IS), 0);
}

GPU_TEST(auto_reports_the_words_of_a_failure_and_goes_on) {
    const tn_array *a = test_literal(TN_FLOAT32, TN_DIMS(2, 2), 1, 2, 3, 4);
    cublas_standin_fail_next(CUBLAS_STATUS_ALLOC_FAILED);
    assert_fails(tn_matmul(a, a), TN_ERROR_MEMORY, "the stand-in has no memory");
    cublas_standin_fail_next(CUBLAS_STATUS_EXECUTION_FAILED);
    assert_fails(tn_matmul(a, a), TN_ERROR_DEVICE, "the stand-in failed");
    assert_values(keep(tn_matmul(a, a)), 7, 10, 15, 22);
}

GPU_TEST(builtin_never_calls_the_library) {
    assert_int_equal(calls_for(batch_of(TN_FLOAT32, TEST_ROW_MAJOR), TN_AS_IS), 0);
}

GPU_TEST(library_fails_where_there_is_none) {
    const tn_array *a = batch_of(TN_FLOAT32, TEST_ROW_MAJOR);
    assert_fails(tn_matmul(a, a), TN_ERROR_UNSUPPORTED, "cuBLAS is missing");
}

GPU_TEST(unknown_names_are_refused_with_the_choices) {
    const tn_array *a = batch_of(TN_FLOAT32, TEST_ROW_MAJOR);
    assert_fails(tn_matmul(a, a), TN_ERROR_VALUE,
                 "\"unknown\"; the choices are auto, builtin and library");
}
