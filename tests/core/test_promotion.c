/* Which dtype a result has. The expected values are NumPy 2's. */
#include "support/support.h"

#include <string.h>

/* NumPy's character codes, in the order of tn_dtype; E stands for bfloat16. */
static const char codes[] = " ?bhilBHILeEfdFD";

CPU_TEST(pairs_of_dtypes_promote_by_one_table) {
    static const char *const table[] = {"?bhilBHILeEfdFD", "bbhilhildeEfdFD", "hhhilhildfffdFD",
                                        "iiiiliildddddDD", "lllllllldddddDD", "BhhilBHILeEfdFD",
                                        "HiiilHHILfffdFD", "IllllIIILddddDD", "LddddLLLLddddDD",
                                        "eefddefddeffdFD", "EEfddEfddfEfdFD", "fffddffddfffdFD",
                                        "dddddddddddddDD", "FFFDDFFDDFFFDFD", "DDDDDDDDDDDDDDD"};
    FOR_EACH_DTYPE (a, TEST_ALL_KINDS) {
        FOR_EACH_DTYPE (b, TEST_ALL_KINDS) {
            test_case("%s, %s", tn_dtype_name(a), tn_dtype_name(b));
            const tn_dtype expected = (tn_dtype)(strchr(codes, table[a - 1][b - 1]) - codes);
            tn_array *pair[] = {keep(tn_ones(TN_DIMS(1), a, test_device)),
                                keep(tn_ones(TN_DIMS(1), b, test_device))};
            assert_int_equal(tn_promote_types(a, b), expected);
            assert_int_equal(tn_can_cast(a, b), expected == b);
            assert_dtype(keep(tn_add(pair[0], pair[1])), expected);
            assert_dtype(keep(tn_concat(2, pair, 0)), expected);
            assert_dtype(keep(tn_matmul(pair[0], pair[1])), expected);
        }
    }
}

CPU_TEST(the_order_of_three_dtypes_does_not_matter) {
    tn_array *a = test_vector(TN_INT8, 1), *b = test_vector(TN_UINT8, 1),
             *c = test_vector(TN_FLOAT16, 1);
    assert_int_equal(tn_result_type(TN_ARRAYS(a, b, c)), TN_FLOAT16);
    assert_int_equal(tn_result_type(TN_ARRAYS(c, b, a)), TN_FLOAT16);
}

CPU_TEST(only_scalars_are_weak) {
    tn_array *half = keep(tn_scalar(0.5)), *two = keep(tn_scalar_int(2)),
             *i = keep(tn_scalar_complex(0, 1));
    tn_array *bytes = test_vector(TN_INT8, 3), *floats = test_vector(TN_FLOAT32, 3),
             *truths = test_vector(TN_BOOL, 1);
    assert_dtype(keep(tn_multiply(bytes, two)), TN_INT8);
    assert_dtype(keep(tn_multiply(half, bytes)), TN_FLOAT64);
    assert_dtype(keep(tn_multiply(truths, two)), TN_INT64);
    assert_dtype(keep(tn_multiply(floats, i)), TN_COMPLEX64);
    assert_dtype(keep(tn_multiply(floats, keep(tn_add(half, half)))), TN_FLOAT64);
    assert_dtype(keep(tn_multiply(floats, keep(tn_reshape(half, 0, NULL)))), TN_FLOAT64);
    assert_dtype(keep(tn_where(truths, floats, half)), TN_FLOAT32);
    assert_dtype(keep(tn_concat(TN_ARRAYS(floats, half), TN_FLAT)), TN_FLOAT32);
    assert_values(keep(tn_subtract(two, bytes)), -1);
    assert_values(keep(tn_divide(bytes, keep(tn_scalar_int(384)))), 0.0078125);
}

CPU_TEST(a_scalar_must_fit_its_integer_dtype) {
    FOR_EACH_DTYPE (dtype, TN_KIND_INTEGRAL) {
        const int bits = 8 * (int)tn_dtype_size(dtype),
                  sign = tn_isdtype(dtype, TN_KIND_SIGNED_INTEGER);
        const uint64_t most = UINT64_MAX >> (64 - bits + sign);
        const int64_t least = sign ? -(int64_t)most - 1 : 0;
        tn_array *zero = test_vector(dtype, 0);
        assert_values(keep(tn_add(zero, keep(tn_scalar_uint(most)))), most);
        assert_values(keep(tn_add(keep(tn_scalar_int(least)), zero)), least);
        tn_array *above = keep(tn_scalar_uint(most + 1)),
                 *below = keep(tn_scalar_int((int64_t)((uint64_t)least - 1)));
        if (dtype != TN_UINT64) assert_fails(tn_add(zero, above), TN_ERROR_VALUE, "does not fit");
        if (dtype != TN_INT64) assert_fails(tn_assign(zero, below), TN_ERROR_VALUE, "does not fit");
    }
}

CPU_TEST(operations_lift_the_dtypes_that_they_lack) {
    tn_array *truths = test_vector(TN_BOOL, 1), *bytes = test_vector(TN_INT8, 4);
    assert_dtype(keep(tn_sqrt(bytes)), TN_FLOAT16);
    assert_dtype(keep(tn_sqrt(test_vector(TN_UINT16, 4))), TN_FLOAT32);
    assert_dtype(keep(tn_sqrt(test_vector(TN_INT32, 4))), TN_FLOAT64);
    assert_dtype(keep(tn_divide(bytes, bytes)), TN_FLOAT64);
    assert_dtype(keep(tn_floor_divide(truths, truths)), TN_INT8);
    assert_dtype(keep(tn_ceil(bytes)), TN_INT8);
    assert_dtype(keep(tn_mean(bytes, TN_ALL_AXES, false)), TN_FLOAT64);
    assert_values(keep(tn_logical_and(bytes, test_vector(TN_FLOAT32, 0.5))), 1);
    assert_fails(tn_subtract(truths, truths), TN_ERROR_DTYPE, "not defined for bool");
    assert_fails(tn_floor(test_vector(TN_COMPLEX64, 1, 1)), TN_ERROR_DTYPE,
                 "not defined for complex64");
    assert_fails(tn_bitwise_or(bytes, test_vector(TN_UINT64, 1)), TN_ERROR_DTYPE,
                 "int8 and uint64 promote");
}

TEST(signed_and_unsigned_integers_compare_exactly) {
    tn_array *a = test_vector(TN_INT64, -1, INT64_MAX, 5),
             *b = test_vector(TN_UINT64, UINT64_MAX, 0x1p63L, 5);
    assert_values(keep(tn_equal(a, b)), 0, 0, 1);
    assert_values(keep(tn_not_equal(b, a)), 1, 1, 0);
    assert_values(keep(tn_less(a, b)), 1, 1, 0);
    assert_values(keep(tn_less_equal(b, a)), 0, 0, 1);
    assert_values(keep(tn_greater(b, a)), 1, 1, 0);
}

TEST(a_result_is_computed_in_its_own_dtype_and_then_stored) {
    tn_array *out = test_output(TN_DIMS(1), TN_FLOAT32, TEST_ROW_MAJOR);
    assert_ok(tn_add_into(out, test_vector(TN_INT8, 100), test_vector(TN_INT8, 100)));
    assert_values(out, -56);
    assert_ok(tn_add_into(out, test_vector(TN_FLOAT16, 2048), test_vector(TN_FLOAT16, 1)));
    assert_values(out, 2048);
    assert_ok(tn_sum_into(out, test_vector(TN_FLOAT16, 2048, 1), TN_ALL_AXES, true));
    assert_values(out, 2049);
    tn_array *counts = test_output(TN_DIMS(1), TN_UINT8, TEST_ROW_MAJOR);
    assert_fails(tn_negative_into(counts, test_vector(TN_INT8, 1)), TN_ERROR_DTYPE, "same_kind");
    assert_fails(tn_sum_into(counts, out, TN_ALL_AXES, true), TN_ERROR_DTYPE, "same_kind");
    assert_untouched(counts);
}

CPU_TEST(limits_are_those_of_the_formats) {
    tn_float_info real;
    assert_ok(tn_finfo(&real, TN_COMPLEX64));
    assert_true(real.bits == 32 && real.dtype == TN_FLOAT32 && real.eps == 0x1p-23);
    assert_ok(tn_finfo(&real, TN_FLOAT16));
    assert_true(real.max == 65504 && real.smallest_normal == 6.103515625e-05);
    tn_integer_info integer;
    assert_ok(tn_iinfo(&integer, TN_INT16));
    assert_true(integer.min == -32768 && integer.max == 32767);
    assert_fails(tn_iinfo(&integer, TN_BOOL), TN_ERROR_DTYPE, "not an integer dtype");
}

CPU_TEST(a_weak_scalar_must_fit_the_output_that_it_is_summed_into) {
    const tn_array *large = keep(tn_scalar_int(300));
    tn_array *total = keep(tn_zeros(0, NULL, TN_INT8, test_device));
    tn_array *running = keep(tn_zeros(TN_DIMS(1), TN_INT8, test_device));
    assert_int_equal(tn_sum_into(total, large, TN_ALL_AXES, false), TN_ERROR_VALUE);
    assert_int_equal(tn_error_cause(), TN_CAUSE_OVERFLOW);
    assert_int_equal(tn_cumulative_sum_into(running, large, TN_FLAT, false), TN_ERROR_VALUE);
    assert_values(total, 0);
    assert_values(running, 0);
}
