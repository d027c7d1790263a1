/* Failures: their codes and messages, and that they change nothing. */
#include "support/support.h"

#include <pthread.h>
#include <string.h>

CPU_TEST(a_chain_keeps_its_first_failure) {
    tn_array *a = test_vector(TN_FLOAT32, 1, 2), *b = test_vector(TN_FLOAT32, 1, 2, 3);
    tn_array *out = test_output(TN_DIMS(2), TN_FLOAT32, TEST_ROW_MAJOR);
    tn_error_clear();
    tn_array *failed = tn_add(a, b);
    const char *first = "add: b has shape (3,), which does not broadcast with (2,)";
    assert_string_equal(tn_error_message(), first);

    assert_null(tn_sum(tn_exp(tn_reshape(failed, TN_DIMS(1))), TN_ALL_AXES, 0, false));
    assert_null(tn_concat(TN_ARRAYS(a, failed), 0));
    assert_null(tn_clip(a, failed, tn_none()));
    assert_null(tn_diff(a, 0, 1, tn_none(), failed));
    assert_null(tn_stack_padded(TN_ARRAYS(a), failed));
    assert_null(tn_searchsorted(a, a, TN_SIDE_LEFT, failed));
    assert_null(tn_zeros(TN_DIMS(1), 0, tn_device_of(failed)));
    assert_null(tn_joint_read(tn_joint_new(TN_ARRAYS(failed), 0)));
    assert_null(tn_getitem(a, 1, &(tn_index){.kind = TN_INDEX_ARRAY, .array = failed}));
    assert_int_equal(tn_add_into(failed, a, a), TN_ERROR_SHAPE);
    assert_int_equal(tn_negative_into(out, failed), TN_ERROR_SHAPE);
    assert_int_equal(tn_gemm_into(out, 1, a, TN_AS_IS, a, TN_AS_IS, 0, failed), TN_ERROR_SHAPE);
    assert_string_equal(tn_error_message(), first);
    assert_untouched(out);

    keep(tn_add(a, a));
    assert_string_equal(tn_error_message(), first);
    tn_error_clear();
    assert_int_equal(tn_error_code(), TN_OK);
    assert_string_equal(tn_error_message(), "");
}

CPU_TEST(null_without_an_earlier_failure_is_named) {
    tn_array *x = test_vector(TN_INT8, 1);
    assert_fails(tn_exp(NULL), TN_ERROR_VALUE, "exp: x is NULL");
    assert_fails(tn_add_into(NULL, x, x), TN_ERROR_VALUE, "add: out is NULL");
    assert_fails(tn_ones(TN_DIMS(1), 0, NULL), TN_ERROR_VALUE, "ones: device is NULL");
    assert_fails(tn_concat(TN_ARRAYS(x, NULL), 0), TN_ERROR_VALUE, "arrays[1] is NULL");
    assert_fails(tn_defer(NULL, tn_retain(x)), TN_ERROR_VALUE, "scope is NULL");
    assert_fails(tn_add(x, tn_none()), TN_ERROR_VALUE, "b is tn_none()");
    assert_fails(tn_concat(TN_ARRAYS(tn_none()), TN_FLAT), TN_ERROR_VALUE, "tn_none()");
}

static void *fail_elsewhere(void *seen) {
    *(tn_status *)seen = tn_error_code();
    return tn_device_at(SIZE_MAX);
}

CPU_TEST(each_thread_has_its_own_record) {
    assert_fails(tn_device_find("tpu"), TN_ERROR_VALUE, "'tpu' is not a device name");
    tn_status seen = -1;
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, fail_elsewhere, &seen), 0);
    pthread_join(thread, NULL);
    assert_int_equal(seen, TN_OK);
    assert_int_equal(tn_error_code(), TN_ERROR_VALUE);
}

CPU_TEST(a_long_message_is_cut_between_characters) {
    char *name = test_allocate(6001, 1);
    for (int i = 0; i < 6000; i += 3) memcpy(name + i, "\xe6\x9c\xa8", 4);
    assert_null(tn_device_find(name));
    const char *message = tn_error_message();
    assert_string_equal(message + strlen(message) - 6, "\xe6\x9c\xa8...");
}

TEST(a_misfit_piece_is_named_with_both_shapes) {
    tn_array *arrays[500];
    tn_array *usual = test_output(TN_DIMS(3, 4), TN_FLOAT32, TEST_ROW_MAJOR);
    for (int i = 0; i < 500; i++) arrays[i] = usual;
    arrays[412] = test_output(TN_DIMS(3, 5), TN_FLOAT32, TEST_ROW_MAJOR);
    assert_fails(
        tn_concat(500, arrays, 0), TN_ERROR_SHAPE,
        "concat: arrays[412] has shape (3, 5), but arrays[0] has (3, 4); only axis 0 may differ");
}

CPU_TEST(causes_tell_axes_and_overflow_apart) {
    tn_array *x = test_vector(TN_UINT8, 1, 2);
    assert_fails(tn_sum(x, TN_AXES(1), 0, false), TN_ERROR_INDEX, "axis 1 is out of range");
    assert_int_equal(tn_error_cause(), TN_CAUSE_AXIS);
    assert_fails(tn_add(x, keep(tn_scalar_int(256))), TN_ERROR_VALUE, "256 does not fit uint8");
    assert_int_equal(tn_error_cause(), TN_CAUSE_OVERFLOW);
    assert_fails(tn_select(x, 0, 2), TN_ERROR_INDEX, "index 2 is out of range");
    assert_int_equal(tn_error_cause(), TN_CAUSE_OTHER);
    assert_fails(tn_sum(x, TN_AXES(0, -1), 0, false), TN_ERROR_VALUE, "given twice");
}

TEST(sizes_that_cannot_exist_are_refused) {
    const int64_t huge = (int64_t)1 << 62, many[TN_MAX_DIMS + 1] = {0};
    assert_fails(tn_zeros(TN_DIMS(huge, 4), TN_INT8, test_device), TN_ERROR_SHAPE, "overflows");
    assert_fails(tn_zeros(TN_DIMS(0, huge, 4), TN_INT8, test_device), TN_ERROR_SHAPE, "overflows");
    assert_fails(tn_zeros(TN_DIMS(huge), TN_INT8, test_device), TN_ERROR_MEMORY, "");
    assert_fails(tn_zeros(TN_DIMS(2, -1), TN_INT8, test_device), TN_ERROR_SHAPE, "negative");
    assert_fails(tn_zeros(TN_MAX_DIMS + 1, many, TN_INT8, test_device), TN_ERROR_SHAPE,
                 "0 to 32 axes");
    assert_fails(tn_zeros(TN_DIMS(1), 99, test_device), TN_ERROR_DTYPE, "99 is not a dtype");
    tn_array *wide = keep(tn_broadcast_to(test_vector(TN_INT8, 1), TN_DIMS(huge)));
    assert_fails(tn_concat(TN_ARRAYS(wide, wide), 0), TN_ERROR_SHAPE, "overflow");
    assert_fails(tn_tile(wide, TN_DIMS(4)), TN_ERROR_SHAPE, "overflow");
    assert_fails(
        tn_repeat(test_vector(TN_INT8, 1, 2, 3), test_vector(TN_INT64, huge, huge, huge), 0),
        TN_ERROR_SHAPE, "overflow");
}

GPU_TEST(operands_share_a_device) {
    tn_array *there = test_vector(TN_FLOAT32, 1, 2), *here = keep(tn_to_device(there, tn_cpu()));
    assert_fails(tn_add(there, here), TN_ERROR_VALUE, "b is on cpu");
    assert_fails(tn_add_into(here, there, there), TN_ERROR_VALUE, "out is on cpu");
    assert_fails(tn_concat(TN_ARRAYS(there, here), 0), TN_ERROR_VALUE, "arrays[1] is on cpu");
    assert_fails(tn_data(there), TN_ERROR_DEVICE, "not on the CPU");
}

CPU_TEST(settings_have_ranges) {
    assert_ok(tn_configure(TN_SETTING_THREADS, 3));
    assert_fails(tn_configure(TN_SETTING_THREADS, 0), TN_ERROR_VALUE, "threads is 0");
    assert_fails(tn_configure(TN_SETTING_CACHE_BYTES, -1), TN_ERROR_VALUE, "cache_bytes is -1");
    assert_fails(tn_configure(77, 1), TN_ERROR_VALUE, "77 is not a setting");
    assert_int_equal(tn_configured(TN_SETTING_THREADS), 3);
}
