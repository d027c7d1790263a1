/* Another library's bools may hold any byte for true. They must act as 1 does. */
#include "support/support.h"

typedef struct {
    tn_array *foreign, *plain;
} twins;

static tn_array *bools(const uint8_t *bytes, int ndim, const int64_t *shape) {
    return keep(tn_from_host(bytes, ndim, shape, TN_BOOL, TN_ROW_MAJOR, test_device));
}

static twins random_twins(int64_t rows, int64_t length) {
    static const uint8_t choices[] = {0, 0, 0, 0, 1, 2, 64, 128, 255};
    uint8_t *foreign = test_allocate(rows * length, 1), *plain = test_allocate(rows * length, 1);
    for (int64_t i = 0; i < rows * length; i++) {
        foreign[i] = choices[test_random_between(0, TEST_COUNT(choices) - 1)];
        plain[i] = foreign[i] != 0;
    }
    const twins both = {bools(foreign, TN_DIMS(rows, length)), bools(plain, TN_DIMS(rows, length))};
    assert_memory_equal(test_read_bytes(both.foreign), foreign, (size_t)(rows * length));
    return both;
}

static tn_array *flat(const tn_array *x) { return keep(tn_reshape(x, TN_DIMS(-1))); }

enum { MOST_RESULTS = 80 };

/* Everything here computes its result, so that even the bytes must agree. */
static int compute(tn_array **results, const tn_array *a, const tn_array *b) {
    static tn_array *(*const binary[])(const tn_array *, const tn_array *) = {
        tn_add,         tn_multiply,    tn_maximum,       tn_minimum,     tn_equal,
        tn_not_equal,   tn_less,        tn_greater_equal, tn_logical_and, tn_logical_or,
        tn_logical_xor, tn_bitwise_and, tn_bitwise_or,    tn_bitwise_xor};
    static tn_array *(*const folds[])(const tn_array *, int, const int *, bool) = {
        tn_max, tn_min, tn_all, tn_any, tn_count_nonzero, tn_mean};
    int count = 0;
    for (int i = 0; i < TEST_COUNT(binary); i++) results[count++] = keep(binary[i](a, b));
    for (int axis = 0; axis < 2; axis++) {
        for (int i = 0; i < TEST_COUNT(folds); i++)
            results[count++] = keep(folds[i](a, 1, &axis, false));
        results[count++] = keep(tn_sum(a, 1, &axis, TN_DEFAULT_DTYPE, false));
        results[count++] = keep(tn_argmax(a, axis, false));
        results[count++] = keep(tn_cumulative_sum(a, axis, TN_UINT8, false));
        results[count++] = keep(tn_sort(a, axis, axis, true));
        results[count++] = keep(tn_argsort(a, axis, axis, true));
        results[count++] = keep(tn_vecdot(a, b, axis - 2));
    }
    FOR_EACH_DTYPE (dtype, TN_KIND_NUMERIC) results[count++] = keep(tn_astype(a, dtype));
    results[count++] = keep(tn_bitwise_invert(a));
    results[count++] = keep(tn_where(a, keep(tn_astype(b, TN_INT32)), keep(tn_scalar(7))));
    results[count++] = keep(tn_matmul(a, keep(tn_matrix_transpose(b))));
    results[count++] = keep(tn_matmul(a, keep(tn_slice(flat(b), 0, 0, tn_shape(b)[1], 1))));
    results[count++] =
        keep(tn_searchsorted(keep(tn_sort(flat(a), 0, false, true)), b, TN_SIDE_RIGHT, tn_none()));
    results[count++] = keep(tn_isin(a, b, false));
    results[count++] = keep(tn_unique_values(a));
    assert_ok(tn_nonzero(results + count, flat(a)));
    keep(results[count++]);
    return count;
}

CPU_TEST(any_byte_but_zero_is_true) {
    static const int64_t shapes[][2] = {{1, 5}, {70, 3}, {3, 300}, {67, 130}};
    for (int shape = 0; shape < TEST_COUNT(shapes); shape++) {
        const twins a = random_twins(shapes[shape][0], shapes[shape][1]);
        const twins b = random_twins(shapes[shape][0], shapes[shape][1]);
        tn_array *found[MOST_RESULTS], *expected[MOST_RESULTS];
        const int count = compute(found, a.foreign, b.foreign);
        compute(expected, a.plain, b.plain);
        for (int i = 0; i < count; i++) {
            test_case("shape %d, result %d", shape, i);
            assert_same_bits(found[i], expected[i]);
        }
        test_clear();
    }
}

CPU_TEST(true_bytes_tie_in_a_sort_and_a_search) {
    tn_array *x = bools((const uint8_t[]){255, 1, 0, 1}, TN_DIMS(4));
    assert_values(keep(tn_argsort(x, 0, false, true)), 2, 0, 1, 3);
    tn_array *sorted = bools((const uint8_t[]){0, 255, 1, 7}, TN_DIMS(4));
    assert_values(keep(tn_searchsorted(sorted, x, TN_SIDE_LEFT, tn_none())), 1, 1, 0, 1);
}
