/* top_k on rows that are pruned many times, or shared among threads. */
#include "support/support.h"

typedef enum { TIES, SPECIAL, FINITE, ASCENDING, DESCENDING, CONSTANT, PATTERN_COUNT } pattern;

static tn_array *patterned(int64_t rows, int64_t length, tn_dtype dtype, pattern kind) {
    const test_spread spread = kind == TIES     ? TEST_SMALL
                               : kind == FINITE ? TEST_FINITE
                                                : TEST_SPECIAL;
    tn_array *x =
        test_random(TN_DIMS(rows, kind == CONSTANT ? 1 : length), dtype, TEST_ROW_MAJOR, spread);
    if (kind == CONSTANT) return keep(tn_broadcast_to(x, TN_DIMS(rows, length)));
    return kind >= ASCENDING ? keep(tn_sort(x, -1, kind == DESCENDING, true)) : x;
}

CPU_TEST(the_top_of_a_long_row_is_the_start_of_its_sort) {
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        for (int i = 0; i < 4 * PATTERN_COUNT; i++) {
            const int64_t rows = test_random_between(1, 3), length = test_random_between(70, 5000);
            const int64_t k = test_random_between(1, i % 4 ? 20 : length);
            const bool largest = test_random_between(0, 1);
            test_case("%s, pattern %d, %d of %d by %d", tn_dtype_name(dtype), i / 4, (int)k,
                      (int)rows, (int)length);
            const tn_array *x = patterned(rows, length, dtype, (pattern)(i / 4));
            test_use_threads((int)test_random_between(1, 5));
            tn_array *values, *indices;
            assert_ok(tn_top_k(&values, &indices, x, k, -1, largest));
            keep(values), keep(indices);
            const tn_array *order =
                keep(tn_slice(keep(tn_argsort(x, -1, largest, true)), 1, 0, k, 1));
            assert_same_bits(indices, order);
            assert_same_bits(values, keep(tn_take_along_axis(x, order, -1)));
            test_clear();
        }
    }
}
