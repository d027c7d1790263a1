/* Which products go to a library, and what becomes of its failures. Each test is run by itself,
 * under the environment that CMakeLists.txt gives it. */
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
    keep(tn_matmul(a, a));
    assert_ok(tn_device_trim(test_device));
    cublas_standin_fail_next(CUBLAS_STATUS_ALLOC_FAILED);
    assert_fails(tn_matmul(a, a), TN_ERROR_MEMORY, "the stand-in has no memory");
    cublas_standin_fail_next(CUBLAS_STATUS_EXECUTION_FAILED);
    assert_fails(tn_matmul(a, a), TN_ERROR_DEVICE, "the stand-in failed");
    assert_values(keep(tn_matmul(a, a)), 7, 10, 15, 22);
}

GPU_TEST(auto_frees_cached_slabs_for_the_library) {
    enum { CACHED = 8 << 20 };
    tn_device *device =
        tn_device_adopt("cuda", tn_device_context(test_device), tn_device_queue(test_device));
    const tn_array *a =
        keep(tn_to_device(test_literal(TN_FLOAT32, TN_DIMS(2, 2), 1, 2, 3, 4), device));
    tn_device_release(device);
    for (int opened = 0; opened < 2; opened++) {
        tn_release(tn_empty(TN_DIMS(CACHED), TN_UINT8, TN_ROW_MAJOR, device));
        standin_set_free_memory(0);
        if (opened) cublas_standin_fail_next(CUBLAS_STATUS_ALLOC_FAILED);
        const long before = cublas_standin_products();
        tn_array *product = tn_matmul(a, a);
        standin_set_free_memory(SIZE_MAX);
        assert_values(keep(product), 7, 10, 15, 22);
        assert_int_equal(cublas_standin_products() - before, 1);
        assert_int_equal(tn_device_counter(device, TN_COUNTER_BYTES_CACHED), 0);
        assert_int_equal(tn_error_code(), TN_OK);
    }
}

GPU_TEST(auto_computes_a_product_that_the_library_turns_down) {
    const tn_array *a = test_literal(TN_FLOAT32, TN_DIMS(2, 2), 1, 2, 3, 4);
    const cublasStatus_t refusals[] = {CUBLAS_STATUS_NOT_SUPPORTED, CUBLAS_STATUS_ARCH_MISMATCH};
    for (int i = 0; i < TEST_COUNT(refusals); i++) {
        cublas_standin_fail_product(0, refusals[i]);
        assert_values(keep(tn_gemm(1, a, TN_AS_IS, a, TN_AS_IS, 10, a)), 17, 30, 45, 62);
        assert_int_equal(tn_error_code(), TN_OK);
    }
}

GPU_TEST(auto_keeps_an_operand_that_spans_two_to_the_31_elements) {
    const int64_t far = (int64_t)1 << 31;
    const tn_array *values = test_literal(TN_FLOAT16, TN_DIMS(2, 2, 2), 1, 2, 3, 4, 1, 0, 0, 2);
    tn_memory memory = {.struct_size = sizeof memory};
    assert_ok(
        tn_memory_of(&memory, keep(tn_empty(TN_DIMS(far), TN_FLOAT16, TN_ROW_MAJOR, test_device))));
    for (int64_t span = far - 1; span <= far; span++) {
        tn_array *a =
            keep(tn_wrap(&memory, TN_DIMS(2, 2, 2), (int64_t[]){span - 4, 2, 1}, TN_FLOAT16));
        assert_ok(tn_assign(a, values));
        const long before = cublas_standin_products();
        assert_values(keep(tn_matmul(a, values)), 7, 10, 15, 22, 1, 0, 0, 4);
        assert_int_equal(cublas_standin_products() - before, span < far);
    }
}

/* Broadcasting along each batch axis keeps the two from merging, so this is three calls. */
GPU_TEST(forced_calls_that_fail_midway_are_replaced_and_update_in_place_once) {
    const tn_array *a = test_random(TN_DIMS(3, 1, 4, 5), TN_FLOAT32, TEST_ROW_MAJOR, TEST_SMALL);
    const tn_array *b = test_random(TN_DIMS(1, 3, 5, 2), TN_FLOAT32, TEST_ROW_MAJOR, TEST_SMALL);
    const tn_array *c = test_random(TN_DIMS(3, 3, 4, 2), TN_FLOAT32, TEST_ROW_MAJOR, TEST_SMALL);
    const test_value *expected = test_read(keep(tn_gemm(1, a, TN_AS_IS, b, TN_AS_IS, 2, c)));
    const cublasStatus_t failures[] = {CUBLAS_STATUS_NOT_SUPPORTED, CUBLAS_STATUS_ALLOC_FAILED};
    for (int i = 0; i < TEST_COUNT(failures); i++) {
        tn_array *out = keep(tn_copy(c, TN_ROW_MAJOR));
        assert_ok(tn_device_trim(test_device));
        const long before = cublas_standin_products();
        cublas_standin_fail_product(1, failures[i]);
        assert_ok(tn_gemm_into(out, 1, a, TN_AS_IS, b, TN_AS_IS, 2, out));
        assert_equal_values(out, expected);
        assert_int_equal(cublas_standin_products() - before, 2);
    }
}

GPU_TEST(clblast_gets_the_cached_slabs_and_then_leaves_the_product_to_the_own_kernel) {
    const tn_array *a = test_literal(TN_FLOAT32, TN_DIMS(2, 2), 1, 2, 3, 4);
    tn_release(tn_empty(TN_DIMS(8 << 20), TN_UINT8, TN_ROW_MAJOR, test_device));
    assert_values(keep(tn_matmul(a, a)), 7, 10, 15, 22);
    assert_int_equal(tn_device_counter(test_device, TN_COUNTER_BYTES_CACHED), 0);
    assert_fails(tn_matmul(a, a), TN_ERROR_MEMORY, "CLBlast failed with status -4, out of memory");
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
