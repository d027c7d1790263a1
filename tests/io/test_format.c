/* Arrays as text. */
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

static char *text_of(const tn_array *x) {
    int64_t length = tn_format(NULL, 0, x);
    assert_true(length > 0);
    char *text = test_allocate(length + 1, 1);
    assert_int_equal(tn_format(text, (size_t)length + 1, x), length);
    return text;
}

static tn_array *counting(int ndim, const int64_t *shape, test_layout layout) {
    enum { MOST = 2000 };
    test_value *values = test_allocate(MOST, sizeof *values);
    for (int i = 0; i < MOST; i++) values[i].re = i;
    return test_array(values, ndim, shape, TN_INT32, layout);
}

TEST(axes_nest_in_aligned_columns_in_any_layout) {
    FOR_EACH_LAYOUT (layout)
        assert_string_equal(text_of(counting(TN_DIMS(2, 2, 3), layout)), "[[[ 0,  1,  2],\n"
                                                                         "  [ 3,  4,  5]],\n"
                                                                         "\n"
                                                                         " [[ 6,  7,  8],\n"
                                                                         "  [ 9, 10, 11]]]");
    assert_string_equal(text_of(counting(0, NULL, TEST_ROW_MAJOR)), "0");
    assert_string_equal(text_of(counting(TN_DIMS(3, 0), TEST_ROW_MAJOR)), "[]");
}

CPU_TEST(numbers_are_written_as_python_writes_them) {
    assert_string_equal(text_of(test_vector(TN_BOOL, 1, 0)), "[ True, False]");
    assert_string_equal(text_of(keep(tn_scalar_int(INT64_MIN))), "-9223372036854775808");
    assert_string_equal(text_of(keep(tn_scalar_uint(UINT64_MAX))), "18446744073709551615");
    assert_string_equal(text_of(test_vector(TN_FLOAT32, 0.1, -0.0, NAN, -INFINITY, 1200)),
                        "[   0.1,   -0.0,    nan,   -inf, 1200.0]");
    assert_string_equal(text_of(test_vector(TN_FLOAT16, 0.1, 3.14159)), "[ 0.1, 3.14]");
    assert_string_equal(text_of(test_vector(TN_COMPLEX64, 1, -0.5, 0, NAN)),
                        "[1.0-0.5j, 0.0+nanj]");
    static const struct {
        double value;
        const char *text;
    } cases[] = {{0.0001, "0.0001"}, {1.5e-5, "1.5e-05"}, {1e15, "1000000000000000.0"},
                 {1e16, "1e+16"},    {5e-324, "5e-324"},  {0.1 + 0.2, "0.30000000000000004"}};
    for (int i = 0; i < TEST_COUNT(cases); i++)
        assert_string_equal(text_of(keep(tn_scalar(cases[i].value))), cases[i].text);
}

CPU_TEST(floats_read_back_as_the_same_value) {
    FOR_EACH_DTYPE (dtype, TN_KIND_REAL_FLOATING) {
        for (int i = 0; i < 500; i++) {
            tn_array *x = test_random(0, NULL, dtype, TEST_ROW_MAJOR, TEST_SPECIAL);
            test_value read = test_round((test_value){strtod(text_of(x), NULL), 0}, dtype);
            assert_equal_values(x, &read);
        }
    }
}

TEST(a_large_array_is_shown_by_its_edges) {
    assert_null(strstr(text_of(counting(TN_DIMS(1000), TEST_ROW_MAJOR)), "..."));
    assert_string_equal(text_of(counting(TN_DIMS(1001), TEST_REVERSED)),
                        "[   0,    1,    2, ...,  998,  999, 1000]");
    assert_string_equal(text_of(counting(TN_DIMS(20, 100), TEST_COLUMN_MAJOR)),
                        "[[   0,    1,    2, ...,   97,   98,   99],\n"
                        " [ 100,  101,  102, ...,  197,  198,  199],\n"
                        " [ 200,  201,  202, ...,  297,  298,  299],\n"
                        " ...,\n"
                        " [1700, 1701, 1702, ..., 1797, 1798, 1799],\n"
                        " [1800, 1801, 1802, ..., 1897, 1898, 1899],\n"
                        " [1900, 1901, 1902, ..., 1997, 1998, 1999]]");
}

CPU_TEST(long_rows_wrap_at_80_columns) {
    char *text = text_of(counting(TN_DIMS(2, 300), TEST_ROW_MAJOR));
    for (char *line = strtok(text, "\n"); line; line = strtok(NULL, "\n"))
        assert_in_range(strlen(line), 1, 80);
}

CPU_TEST(many_axes_do_not_make_the_text_huge) {
    int64_t shape[TN_MAX_DIMS];
    for (int axis = 0; axis < TN_MAX_DIMS; axis++) shape[axis] = 3;
    tn_array *x = keep(tn_broadcast_to(test_vector(TN_INT8, 7), TN_MAX_DIMS, shape));
    assert_in_range(strlen(text_of(x)), 1, 100000);
}

CPU_TEST(a_short_buffer_is_filled_as_by_snprintf) {
    tn_array *x = test_vector(TN_INT8, 1, 2, 3);
    char buffer[] = "########";
    assert_int_equal(tn_format(buffer, 5, x), strlen("[1, 2, 3]"));
    assert_memory_equal(buffer, "[1, \0###", 8);
    assert_int_equal(tn_format(NULL, 5, x), -1);
    assert_int_equal(tn_format(buffer, 5, NULL), -1);
}

CPU_TEST(the_precision_rounds_the_value_and_adds_no_digits) {
    static const struct {
        double value;
        int precision;
        const char *text;
    } cases[] = {{3.14159, 3, "3.142"}, {0.5, 8, "0.5"},
                 {0.1, 40, "0.1"},      {9.996, 2, "10.0"},
                 {2.675, 2, "2.67"},    {1.20001, 3, "1.2"},
                 {2.5, 0, "2."},        {0.6, 0, "1."},
                 {1200, 0, "1200."},    {0.0006, 3, "0.001"},
                 {-0.0004, 3, "-0.0"},  {0.0009, 1, "0.0"},
                 {0.05, 1, "0.1"},      {1.2345e-7, 1, "1.2e-07"},
                 {9.99e20, 1, "1e+21"}, {1.6e20, 0, "2e+20"},
                 {0, 0, "0."},          {INFINITY, 0, "inf"}};
    for (int i = 0; i < TEST_COUNT(cases); i++) {
        assert_ok(tn_configure(TN_SETTING_PRINT_PRECISION, cases[i].precision));
        assert_string_equal(text_of(keep(tn_scalar(cases[i].value))), cases[i].text);
    }
    assert_ok(tn_configure(TN_SETTING_PRINT_PRECISION, 1));
    assert_string_equal(text_of(keep(tn_scalar_complex(1.26, -0.04))), "1.3-0.0j");
    assert_fails(tn_configure(TN_SETTING_PRINT_PRECISION, -2), TN_ERROR_VALUE, "print_precision");
}

TEST(the_threshold_is_the_most_elements_shown_in_full) {
    const tn_array *few = counting(TN_DIMS(8), TEST_ROW_MAJOR);
    assert_ok(tn_configure(TN_SETTING_PRINT_THRESHOLD, 8));
    assert_string_equal(text_of(few), "[0, 1, 2, 3, 4, 5, 6, 7]");
    assert_ok(tn_configure(TN_SETTING_PRINT_THRESHOLD, 7));
    assert_string_equal(text_of(few), "[0, 1, 2, ..., 5, 6, 7]");
    assert_ok(tn_configure(TN_SETTING_PRINT_THRESHOLD, 2000));
    assert_null(strstr(text_of(counting(TN_DIMS(5, 4, 10, 10), TEST_ROW_MAJOR)), "..."));
}
