/* No integer passes through a double or a narrower type on its way to an integer result. */
#include "support/support.h"

__extension__ typedef __int128 int128;

static const int64_t nanoseconds = 1700000000000000001;

static tn_array *whole(int64_t value) { return keep(tn_scalar_int(value)); }
static tn_array *real(double value) { return keep(tn_scalar(value)); }

static tn_array *point(long double value, tn_dtype dtype) {
    return test_array(&(test_value){value, 0}, 0, NULL, dtype, TEST_ROW_MAJOR);
}

/* Near one of the places where int64, uint64 and double part ways, and within the dtype. */
static test_value awkward(tn_dtype dtype) {
    static const long double centres[] = {-0x1p63L, -0x1p53L, 0,      0x1p53L,
                                          0x1p60L,  0x1p63L,  0x1p64L};
    const long double centre = centres[test_random_between(0, TEST_COUNT(centres) - 1)];
    return test_round((test_value){centre + (long double)test_random_between(-2, 2), 0}, dtype);
}

static tn_array *awkward_vector(int64_t length, tn_dtype dtype) {
    test_value *values = test_allocate(length, sizeof *values);
    for (int64_t i = 0; i < length; i++) values[i] = awkward(dtype);
    return test_array(values, TN_DIMS(length), dtype, TEST_ROW_MAJOR);
}

TEST(a_search_between_signed_and_uint64_is_exact) {
    enum { COUNT = 60 };
    static const tn_dtype pairs[][2] = {
        {TN_UINT64, TN_INT64}, {TN_INT64, TN_UINT64}, {TN_UINT64, TN_INT8}, {TN_INT32, TN_UINT64}};
    for (int pair = 0; pair < TEST_COUNT(pairs); pair++) {
        const tn_array *x = keep(tn_sort(awkward_vector(COUNT, pairs[pair][0]), 0, false, true));
        const tn_array *values = awkward_vector(COUNT, pairs[pair][1]);
        const test_value *elements = test_read(x), *sought = test_read(values);
        for (tn_side side = TN_SIDE_LEFT; side <= TN_SIDE_RIGHT; side++) {
            test_case("pair %d, side %d", pair, side);
            test_value expected[COUNT] = {0};
            for (int i = 0; i < COUNT; i++) {
                for (int j = 0; j < COUNT; j++)
                    expected[i].re += elements[j].re < sought[i].re ||
                                      (side == TN_SIDE_RIGHT && elements[j].re == sought[i].re);
            }
            assert_equal_values(keep(tn_searchsorted(x, values, side, tn_none())), expected);
        }
    }
}

TEST(an_integer_linspace_is_the_floor_of_the_exact_value) {
    assert_values(keep(tn_linspace(whole(nanoseconds), whole(nanoseconds + 10), 3, TN_INT64,
                                   test_device, true)),
                  nanoseconds, nanoseconds + 5, nanoseconds + 10);
    FOR_EACH_DTYPE (dtype, TN_KIND_INTEGRAL) {
        for (int turn = 0; turn < (test_exhaustive() ? 40 : 2); turn++) {
            const long double
                start = awkward(dtype).re,
                stop = (turn % 2 ? awkward(dtype) : test_random_value(dtype, TEST_FINITE)).re;
            const int64_t num = test_random_between(0, 70);
            const bool endpoint = test_random_bits() & 1;
            test_case("%s, %.0Lf to %.0Lf in %d", tn_dtype_name(dtype), start, stop, (int)num);
            test_value *expected = test_allocate(num + 1, sizeof *expected);
            const int128 intervals = num > 1 ? num - endpoint : 1;
            for (int64_t i = 0; i < num; i++) {
                const int128 scaled = (int128)start * (intervals - i) + (int128)stop * i;
                const int128 floored = scaled / intervals - (scaled % intervals < 0);
                expected[i].re = (long double)floored;
            }
            assert_equal_values(keep(tn_linspace(point(start, dtype), point(stop, dtype), num,
                                                 dtype, test_device, endpoint)),
                                expected);
        }
    }
}

TEST(a_long_integer_linspace_is_exact_too) {
    enum { COUNT = 40001 };
    test_value *expected = test_allocate(COUNT, sizeof *expected);
    for (int64_t i = 0; i < COUNT; i++) {
        const int128 step = ((int128)UINT64_MAX * i + COUNT - 2) / (COUNT - 1);
        expected[i].re = (long double)(INT64_MAX - step);
    }
    assert_equal_values(
        keep(tn_linspace(whole(INT64_MAX), whole(INT64_MIN), COUNT, TN_INT64, test_device, true)),
        expected);
}

TEST(an_integer_range_is_exact_or_refused) {
    const tn_array *start = whole(nanoseconds), *stop = whole(nanoseconds + 3);
    assert_values(keep(tn_arange(start, stop, real(2), TN_INT64, test_device)), nanoseconds,
                  nanoseconds + 2);
    assert_shape(keep(tn_arange(start, stop, real(0.5), 0, test_device)), TN_DIMS(6));
    assert_fails(tn_arange(start, stop, real(0.5), TN_INT64, test_device), TN_ERROR_VALUE,
                 "start is 1700000000000000001, which would be rounded");
    assert_fails(tn_linspace(real(0.5), stop, 2, TN_INT64, test_device, true), TN_ERROR_VALUE,
                 "stop is 1700000000000000004, which would be rounded");
    assert_values(keep(tn_linspace(real(0.5), whole(4), 3, TN_INT8, test_device, true)), 0, 2, 4);
    assert_values(keep(tn_linspace(whole(0), whole(256), 2, TN_UINT8, test_device, false)), 0, 128);
    assert_fails(tn_linspace(whole(0), point(300, TN_INT64), 2, TN_INT8, test_device, true),
                 TN_ERROR_VALUE, "from 0 to 300 do not fit int8");
    assert_fails(tn_linspace(whole(INT64_MIN + 1), keep(tn_scalar_uint(UINT64_MAX)), 2, TN_INT8,
                             test_device, true),
                 TN_ERROR_VALUE, "from -9223372036854775807 to 18446744073709551615 do not fit");
}

TEST(integers_are_padded_only_with_a_value_of_their_dtype) {
    tn_array *rows[] = {test_vector(TN_INT8, 1, 2), test_vector(TN_INT8, 3)};
    tn_array *out = test_output(TN_DIMS(2, 2), TN_INT8, TEST_ROW_MAJOR);
    const tn_array *fills[] = {real(NAN), real(-INFINITY),      real(0.5),
                               real(128), point(300, TN_INT64), point(NAN, TN_FLOAT32)};
    for (int i = 0; i < TEST_COUNT(fills); i++) {
        test_case("fill %d", i);
        assert_fails(tn_stack_padded(2, rows, fills[i]), TN_ERROR_VALUE, "not a value of int8");
        assert_fails(tn_stack_padded_into(out, 2, rows, fills[i]), TN_ERROR_VALUE, "fill is");
        assert_fails(tn_stack_padded_from_host(out, 2, (const void *[]){"ab", "c"},
                                               (int64_t[]){2, 1}, fills[i]),
                     TN_ERROR_VALUE, "fill is");
    }
    assert_untouched(out);
    assert_values(keep(tn_stack_padded(2, rows, real(-128))), 1, 2, 3, -128);
    assert_fails(tn_stack_padded(TN_ARRAYS(test_vector(TN_INT64, 1)), real(0x1p63)), TN_ERROR_VALUE,
                 "9223372036854775808, which is not a value of int64");
    assert_fails(tn_stack_padded(TN_ARRAYS(test_vector(TN_BOOL, 1)), whole(-1)), TN_ERROR_VALUE,
                 "not a value of bool");
}

TEST(a_bound_outside_the_dtype_does_not_wrap) {
    const tn_array *x = test_vector(TN_UINT8, 0, 100, 255);
    assert_values(keep(tn_clip(x, test_vector(TN_INT64, 300, -1, 7), tn_none())), 255, 100, 255);
    tn_array *out = test_output(TN_DIMS(3), TN_INT32, TEST_ROW_MAJOR);
    assert_ok(tn_clip_into(out, x, whole(-300), test_vector(TN_INT16, -5, 50, 999)));
    assert_values(out, 0, 50, 255);
}
