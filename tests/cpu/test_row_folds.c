/* A contiguous row's folds depend on that row alone, and not on the rows around it. */
#include "support/support.h"

enum { SUM, PROD, MAX, MIN, ARGMAX, ARGMIN, VAR, DOT, FOLD_COUNT };

static tn_array *fold(int which, const tn_array *x) {
    switch (which) {
    case SUM: return keep(tn_sum(x, TN_AXES(-1), tn_dtype_of(x), false));
    case PROD: return keep(tn_prod(x, TN_AXES(-1), tn_dtype_of(x), false));
    case MAX: return keep(tn_max(x, TN_AXES(-1), false));
    case MIN: return keep(tn_min(x, TN_AXES(-1), false));
    case ARGMAX: return keep(tn_argmax(x, -1, false));
    case ARGMIN: return keep(tn_argmin(x, -1, false));
    case VAR: return keep(tn_var(x, TN_AXES(-1), 0, false));
    default: return keep(tn_vecdot(x, x, -1));
    }
}

/* Compares the folds of a few rows of x, each taken alone, with those of all at once. */
static void check_rows(const tn_array *x, int64_t rows, int64_t length) {
    const tn_dtype dtype = tn_dtype_of(x);
    const bool ordered = dtype<TN_COMPLEX64, floating = test_epsilon(dtype)> 0;
    const test_value *values = test_read(x);
    for (int which = 0; which < FOLD_COUNT; which++) {
        if ((!ordered && which >= MAX && which <= ARGMIN) || (!floating && which == VAR)) continue;
        const test_value *together = test_read(fold(which, x));
        for (int64_t row = rows - 1; row >= 0; row -= test_random_between(1, rows / 4)) {
            tn_array *one = test_array(values + row * length, 1, &length, dtype, TEST_ROW_MAJOR);
            assert_equal_values(fold(which, one), together + row);
        }
    }
    test_clear();
}

CPU_TEST(a_row_folds_alike_alone_and_among_many) {
    static const int64_t lengths[] = {2, 3, 4, 5, 7, 8, 13, 16, 17, 31, 33, 63, 70};
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        for (int i = 0; i < TEST_COUNT(lengths); i++) {
            const int64_t length = lengths[i], rows = test_random_between(32, 200);
            test_case("%s, %d rows of %d", tn_dtype_name(dtype), (int)rows, (int)length);
            const test_layout layout = test_random_between(0, 2) ? TEST_ROW_MAJOR : TEST_OFFSET;
            const test_spread spread = (test_spread)test_random_between(TEST_SMALL, TEST_SPECIAL);
            check_rows(test_random(TN_DIMS(rows, length), dtype, layout, spread), rows, length);
        }
    }
}

CPU_TEST(a_row_folds_alike_in_many_short_lines_of_rows) {
    for (int64_t length = 2; length <= 32; length += 3) {
        test_case("rows of %d", (int)length);
        tn_array *x = test_random(TN_DIMS(40, 3, length), TN_FLOAT32, TEST_ROW_MAJOR, TEST_FINITE);
        check_rows(keep(tn_slice(x, 1, 0, 2, 1)), 80, length);
    }
}
