/* Element-wise operations over layouts, broadcasts, mixed dtypes, tile boundaries and threads. */
#include "support/support.h"

#include <string.h>

enum { MOST_AXES = 4 };

/* x's values, broadcast to a shape with as many axes. */
static test_value *spread(const tn_array *x, int ndim, const int64_t *shape, int64_t size) {
    const test_value *values = test_read(x);
    test_value *all = test_allocate(size, sizeof *all);
    for (int64_t i = 0; i < size; i++) {
        int64_t index[MOST_AXES];
        test_unravel(index, i, ndim, shape);
        for (int axis = 0; axis < ndim; axis++) index[axis] %= tn_shape(x)[axis];
        all[i] = values[test_ravel(index, ndim, tn_shape(x))];
    }
    return all;
}

/* Small values in any layout. One operand in three is broadcast along some axes. */
static tn_array *operand(int ndim, const int64_t *shape, tn_dtype dtype) {
    int64_t own[MOST_AXES];
    const bool broadcast = test_random_between(0, 2) == 0;
    for (int axis = 0; axis < ndim; axis++)
        own[axis] = broadcast && test_random_between(0, 1) ? 1 : shape[axis];
    return test_random(ndim, own, dtype, test_random_layout(), TEST_SMALL);
}

/* Extents on both sides of the limits of short rows, vectors and tiles. */
static int random_shape(int64_t *shape) {
    static const int64_t extents[] = {1,  2,  3,  4,  7,  8,  11,  12,  15,   16,  17,
                                      33, 47, 48, 63, 64, 65, 130, 257, 1100, 4099};
    const int ndim = (int)test_random_between(0, MOST_AXES);
    const int first = (int)test_random_between(0, MOST_AXES);
    int64_t room = test_random_between(0, 9) ? 6000 : 40000;
    for (int i = 0; i < ndim; i++) {
        int64_t *extent = &shape[(first + i) % ndim];
        do *extent = extents[test_random_between(0, TEST_COUNT(extents) - 1)];
        while (*extent > room);
        room /= *extent;
    }
    return ndim;
}

/* Devices that compile get few dtypes, and so few kernels. */
static tn_dtype random_dtype(void) {
    static const tn_dtype dtypes[] = {TN_FLOAT32, TN_INT8,    TN_INT16,     TN_FLOAT16,   TN_INT32,
                                      TN_INT64,   TN_FLOAT64, TN_COMPLEX64, TN_COMPLEX128};
    return dtypes[test_random_between(0, test_exhaustive() ? TEST_COUNT(dtypes) - 1 : 0)];
}

static int trials(int on_the_cpu) { return test_exhaustive() ? on_the_cpu : 8; }

static void name_trial(int trial) {
    test_case("trial %d", trial);
    test_use_threads(1 + trial % 3);
}

TEST(a_difference_is_the_same_in_any_layouts_and_dtypes) {
    for (int trial = 0; trial < trials(400); trial++) {
        name_trial(trial);
        int64_t shape[MOST_AXES];
        const int ndim = random_shape(shape);
        const tn_dtype first = random_dtype(), second = trial % 2 ? first : random_dtype();
        const tn_dtype common = tn_promote_types(first, second);
        const tn_dtype stored = trial % 5 || common == TN_COMPLEX128 ? common : TN_COMPLEX64;
        tn_array *a = operand(ndim, shape, first), *b = operand(ndim, shape, second);
        tn_array *out = test_output(ndim, shape, stored, test_random_layout());
        const int64_t size = tn_size(out);
        test_value *left = spread(a, ndim, shape, size);
        const test_value *right = spread(b, ndim, shape, size);
        for (int64_t i = 0; i < size; i++)
            left[i] = (test_value){left[i].re - right[i].re, left[i].im - right[i].im};
        assert_ok(tn_subtract_into(out, keep(tn_broadcast_to(a, ndim, shape)), b));
        assert_equal_values(out, left);
        test_clear();
    }
}

/* Up to 12 rows and 32,768 elements, one thread computes a map without cutting it into tiles. */
CPU_TEST(rows_and_columns_broadcast_on_both_sides_of_the_limits_of_direct_maps) {
    const int64_t shapes[][2] = {{1, 1}, {2, 3}, {12, 5}, {13, 5}, {8, 4096}, {8, 4097}};
    test_use_threads(1);
    for (int trial = 0; trial < 4 * TEST_COUNT(shapes); trial++) {
        test_case("trial %d", trial);
        const int64_t *shape = shapes[trial / 4], size = shape[0] * shape[1];
        const int64_t own[] = {trial & 1 ? 1 : shape[0], trial & 2 ? 1 : shape[1]};
        const tn_dtype dtype = random_dtype();
        tn_array *a = test_random(2, shape, dtype, TEST_OFFSET, TEST_SMALL);
        const tn_array *b = test_random(2, own, dtype, TEST_ROW_MAJOR, TEST_SMALL);
        const tn_array *mask = test_random(2, own, TN_BOOL, TEST_ROW_MAJOR, TEST_SMALL);
        test_value *chosen = test_read(a), *difference = test_read(a);
        const test_value *other = spread(b, 2, shape, size), *picks = spread(mask, 2, shape, size);
        for (int64_t i = 0; i < size; i++) {
            difference[i] = (test_value){other[i].re - chosen[i].re, other[i].im - chosen[i].im};
            if (picks[i].re != 0) chosen[i] = other[i];
        }
        assert_equal_values(keep(tn_where(mask, b, a)), chosen);
        assert_ok(tn_subtract_into(a, b, a));
        assert_equal_values(a, difference);
        assert_ok(tn_assign(a, b));
        assert_equal_values(a, other);
        test_clear();
    }
}

/* From 64 KiB on, zeros are written by memset, which must not take -0 for one. */
CPU_TEST(long_fills_keep_the_sign_of_zero_and_stay_in_bounds) {
    test_use_threads(1);
    for (int trial = 0; trial < 4; trial++) {
        const int64_t length = 16383 + trial / 2;
        const float zero = trial % 2 ? -0.0F : 0.0F;
        tn_array *out = test_output(1, &length, TN_FLOAT32, TEST_OFFSET);
        assert_ok(tn_assign(out, keep(tn_scalar(zero))));
        const float *found = test_read_bytes(out);
        for (int64_t i = 0; i < length; i++) assert_memory_equal(found + i, &zero, sizeof zero);
    }
}

TEST(a_copy_is_the_same_in_any_layouts_and_dtypes) {
    for (int trial = 0; trial < trials(400); trial++) {
        name_trial(trial);
        int64_t shape[MOST_AXES];
        const int ndim = random_shape(shape);
        const tn_dtype from = random_dtype(),
                       to = trial % 2 ? from : tn_promote_types(from, random_dtype());
        tn_array *x = operand(ndim, shape, from),
                 *out = test_output(ndim, shape, to, test_random_layout());
        assert_ok(tn_assign(out, x));
        assert_equal_values(out, spread(x, ndim, shape, tn_size(out)));
        test_clear();
    }
}

TEST(where_chooses_in_any_layouts) {
    for (int trial = 0; trial < trials(200); trial++) {
        name_trial(trial);
        int64_t shape[MOST_AXES];
        const int ndim = random_shape(shape);
        const tn_dtype dtype = random_dtype();
        tn_array *mask = operand(ndim, shape, TN_BOOL), *a = operand(ndim, shape, dtype),
                 *b = operand(ndim, shape, dtype);
        tn_array *out = test_output(ndim, shape, dtype, test_random_layout());
        const int64_t size = tn_size(out);
        const test_value *chosen = spread(mask, ndim, shape, size),
                         *first = spread(a, ndim, shape, size);
        test_value *expected = spread(b, ndim, shape, size);
        for (int64_t i = 0; i < size; i++) expected[i] = chosen[i].re != 0 ? first[i] : expected[i];
        assert_ok(tn_where_into(out, keep(tn_broadcast_to(mask, ndim, shape)), a, b));
        assert_equal_values(out, expected);
        test_clear();
    }
}

TEST(indices_follow_the_shape_and_not_the_layout) {
    for (int trial = 0; trial < trials(100); trial++) {
        name_trial(trial);
        int64_t shape[MOST_AXES];
        const int ndim = random_shape(shape);
        if (ndim < 2) continue;
        tn_array *x = test_random(ndim, shape, random_dtype(), test_random_layout(), TEST_SMALL);
        test_value *expected = test_read(x);
        const int64_t rows = shape[ndim - 2], columns = shape[ndim - 1];
        for (int64_t i = 0; i < tn_size(x); i++) {
            if (i % columns > i / columns % rows + 1) expected[i] = (test_value){0, 0};
        }
        assert_equal_values(keep(tn_tril(x, 1)), expected);
        test_clear();
    }
}

CPU_TEST(every_short_length_works_in_place_and_with_a_scalar) {
    FOR_EACH_DTYPE (dtype,
                    TN_KIND_SIGNED_INTEGER | TN_KIND_REAL_FLOATING | TN_KIND_COMPLEX_FLOATING) {
        /* Past one unrolled turn and one more step of the widest vectors. */
        for (int64_t length = 1; length <= 6 * 64 / (int64_t)tn_dtype_size(dtype) + 8; length++) {
            test_case("%s, length %d", tn_dtype_name(dtype), (int)length);
            tn_array *a = test_random(1, &length, dtype, TEST_OFFSET, TEST_SMALL);
            tn_array *x = test_output(1, &length, dtype, TEST_OFFSET),
                     *three = keep(tn_scalar_int(3));
            test_value *values = test_read(a);
            assert_ok(tn_assign(x, a));
            assert_ok(tn_add_into(x, x, a));
            assert_ok(tn_subtract_into(x, three, x));
            assert_ok(tn_multiply_into(x, x, three));
            assert_ok(tn_negative_into(x, x));
            for (int64_t i = 0; i < length; i++)
                values[i] = (test_value){6 * values[i].re - 9, 6 * values[i].im};
            assert_equal_values(x, values);
            test_clear();
        }
    }
}

static tn_array *random_bytes(int64_t rows, int64_t columns, tn_dtype dtype) {
    tn_array *x = keep(tn_empty(TN_DIMS(rows, columns), dtype, TN_ROW_MAJOR, test_device));
    unsigned char *bytes = tn_data(x);
    for (size_t i = 0; i < (size_t)(rows * columns) * tn_dtype_size(dtype); i++)
        bytes[i] = (unsigned char)test_random_bits();
    return x;
}

CPU_TEST(transposition_keeps_every_bit_across_block_and_tile_edges) {
    static const tn_dtype dtypes[] = {TN_UINT8, TN_FLOAT16, TN_FLOAT32, TN_FLOAT64, TN_COMPLEX128};
    static const int64_t extents[] = {2, 3, 4, 9, 16, 31, 32, 33, 64, 70, 259};
    for (int which = 0; which < TEST_COUNT(dtypes); which++) {
        const size_t size = tn_dtype_size(dtypes[which]);
        for (int i = 0; i < TEST_COUNT(extents) * TEST_COUNT(extents); i++) {
            const int64_t rows = extents[i / TEST_COUNT(extents)],
                          columns = extents[i % TEST_COUNT(extents)];
            tn_array *x = random_bytes(columns, rows, dtypes[which]);
            tn_array *out = test_output(TN_DIMS(rows, columns), dtypes[which],
                                        i % 2 ? TEST_OFFSET : TEST_ROW_MAJOR);
            assert_ok(tn_assign(out, keep(tn_matrix_transpose(x))));
            const char *from = tn_data(x), *got = test_read_bytes(out);
            for (int64_t at = 0; at < rows * columns; at++) {
                if (memcmp(got + at * size, from + (at % columns * rows + at / columns) * size,
                           size) != 0)
                    test_fail("%s, %d by %d: element %d", tn_dtype_name(dtypes[which]), (int)rows,
                              (int)columns, (int)at);
            }
            test_clear();
        }
    }
}

/* Large enough to be written past the caches, with rows that start anywhere in a cache line. */
CPU_TEST(results_beyond_the_caches_are_complete) {
    enum { SIDE = 2051 };
    if (!test_exhaustive()) return;
    test_use_threads(2);
    tn_array *x = keep(tn_empty(TN_DIMS(SIDE, SIDE), TN_INT64, TN_ROW_MAJOR, test_device));
    int64_t *values = tn_data(x);
    for (int64_t i = 0; i < SIDE * SIDE; i++) values[i] = i;
    tn_array *out = test_output(TN_DIMS(SIDE, SIDE), TN_INT64, TEST_ROW_MAJOR);
    tn_array *transposed = keep(tn_matrix_transpose(x)), *row = keep(tn_slice(x, 0, 0, 1, 1));
    const struct {
        tn_array *a, *b;
        int64_t down, across;
    } cases[] = {{x, NULL, SIDE, 1},
                 {transposed, NULL, 1, SIDE},
                 {x, x, 2 * SIDE, 2},
                 {x, row, SIDE, 2},
                 {x, transposed, SIDE + 1, SIDE + 1}};
    for (int i = 0; i < TEST_COUNT(cases); i++) {
        assert_ok(cases[i].b ? tn_add_into(out, cases[i].a, cases[i].b)
                             : tn_assign(out, cases[i].a));
        const int64_t *got = tn_data(out);
        for (int64_t down = 0; down < SIDE; down++) {
            for (int64_t across = 0; across < SIDE; across++) {
                if (*got++ != down * cases[i].down + across * cases[i].across)
                    test_fail("case %d, row %d, column %d", i, (int)down, (int)across);
            }
        }
    }
}
