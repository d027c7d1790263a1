/* Moving the rows of segments, and their products, against plain loops. */
#include "ragged.h"

#include "support/products.h"

#include <string.h>

/* That row i of a result is row sources[i] of x, bit for bit, or the fill where that is -1. */
static void assert_moved(const tn_array *result, const tn_array *x, int64_t width, int64_t rows,
                         const int64_t *sources, long double fill) {
    const tn_dtype dtype = tn_dtype_of(x);
    assert_dtype(result, dtype);
    assert_int_equal(tn_size(result), rows * width);
    const int64_t item = (int64_t)tn_dtype_size(dtype);
    const char *got = test_read_bytes(result), *given = test_read_bytes(x);
    char filler[16];
    test_store(filler, dtype, (test_value){fill, 0});
    for (int64_t i = 0; i < rows * width; i++) {
        const int64_t source = sources[i / width];
        const char *expected = source < 0 ? filler : given + (source * width + i % width) * item;
        if (memcmp(got + i * item, expected, (size_t)item) != 0)
            test_fail("row %d is not row %d", (int)(i / width), (int)source);
    }
}

static void check_expand(const ragged *r, int64_t width, tn_dtype dtype, test_layout layout) {
    const tn_array *y = test_random(TN_DIMS(r->count, width), dtype, layout, TEST_SPECIAL);
    int64_t *sources = test_allocate(r->total, sizeof *sources);
    for (int64_t i = 0; i < r->count; i++) {
        for (int64_t row = r->offsets[i]; row < r->offsets[i + 1]; row++) sources[row] = i;
    }
    const tn_array *result = keep(tn_segments_expand(r->segments, y));
    assert_rows(result, r->total, y);
    assert_moved(result, y, width, r->total, sources, 0);
}

static void check_pad(const ragged *r, const tn_array *x) {
    const tn_side side = (tn_side)test_random_between(TN_SIDE_LEFT, TN_SIDE_RIGHT);
    const tn_truncation end = (tn_truncation)test_random_between(0, TN_TRUNCATE_RIGHT);
    const int64_t multiple = test_random_between(1, 3), width = row_width(x);
    int64_t length = (r->longest + multiple - 1) / multiple * multiple, asked = TN_DEFAULT_LENGTH;
    if (end) asked = length = test_random_between(0, length / multiple + 1) * multiple;
    int64_t *sources = test_allocate(r->count * length, sizeof *sources);
    test_value *truths = test_allocate(r->count * length, sizeof *truths);
    for (int64_t i = 0; i < r->count; i++) {
        const int64_t own = ragged_length(r, i), kept = own < length ? own : length;
        const int64_t first = r->offsets[i] + (end == TN_TRUNCATE_LEFT ? own - kept : 0);
        for (int64_t j = 0; j < length; j++) {
            const int64_t place = side == TN_SIDE_LEFT ? j - (length - kept) : j;
            truths[i * length + j].re = place >= 0 && place < kept;
            sources[i * length + j] = place >= 0 && place < kept ? first + place : -1;
        }
    }
    const bool filled = test_random_bits() & 1;
    const tn_array *fill = filled ? keep(tn_scalar_int(1)) : tn_none();
    const tn_array *batch = keep(tn_segments_pad(r->segments, x, fill, side, multiple, asked, end));
    assert_shape(batch, TN_DIMS(r->count, length, width));
    assert_moved(batch, x, width, r->count * length, sources, filled);
    const tn_array *mask = keep(tn_segments_mask(r->segments, side, multiple, asked, end));
    assert_shape(mask, TN_DIMS(r->count, length));
    assert_dtype(mask, TN_BOOL);
    assert_equal_values(mask, truths);
}

static void check_unpad(const ragged *r, int64_t width, tn_dtype dtype, test_layout layout) {
    const tn_side side = (tn_side)test_random_between(TN_SIDE_LEFT, TN_SIDE_RIGHT);
    const int64_t length = r->longest + test_random_between(0, 2);
    const tn_array *batch =
        test_random(TN_DIMS(r->count, length, width), dtype, layout, TEST_SPECIAL);
    int64_t *sources = test_allocate(r->total, sizeof *sources);
    for (int64_t i = 0; i < r->count; i++) {
        const int64_t own = ragged_length(r, i), gap = side == TN_SIDE_LEFT ? length - own : 0;
        for (int64_t j = 0; j < own; j++) sources[r->offsets[i] + j] = i * length + gap + j;
    }
    const tn_array *result = keep(tn_segments_unpad(r->segments, batch, side));
    assert_shape(result, TN_DIMS(r->total, width));
    assert_moved(result, batch, width, r->total, sources, 0);
}

static void check_take(const ragged *r, const tn_array *x) {
    const int64_t count = r->count ? test_random_between(0, 20) : 0;
    test_value *indices = test_allocate(count, sizeof *indices);
    test_value *offsets = test_allocate(count + 1, sizeof *offsets);
    int64_t *sources = test_allocate(count * r->longest, sizeof *sources), rows = 0;
    for (int64_t i = 0; i < count; i++) {
        const int64_t chosen = test_random_between(0, r->count - 1);
        indices[i].re = chosen - (test_random_bits() & 1 ? r->count : 0);
        for (int64_t row = r->offsets[chosen]; row < r->offsets[chosen + 1]; row++)
            sources[rows++] = row;
        offsets[i + 1].re = rows;
    }
    tn_array *values = NULL;
    tn_segments *taken = NULL;
    assert_ok(tn_segments_take(&values, &taken, r->segments, x,
                               test_array(indices, 1, &count, TN_INT32, TEST_ROW_MAJOR)));
    assert_rows(keep(values), rows, x);
    assert_moved(values, x, row_width(x), rows, sources, 0);
    assert_int_equal(tn_segments_count(taken), count);
    assert_equal_values(keep(tn_segments_offsets(taken)), offsets);
    tn_segments_release(taken);
}

static void check_moves(ragged r, int64_t width, tn_dtype dtype, test_layout layout) {
    test_case("%s, %s, %d segments, %d rows of %d", tn_dtype_name(dtype), test_layout_name(layout),
              (int)r.count, (int)r.total, (int)width);
    const tn_array *x = test_random(TN_DIMS(r.total, width), dtype, layout, TEST_SPECIAL);
    check_expand(&r, width, dtype, layout);
    check_take(&r, x);
    if (r.count * r.longest < 100000) {
        check_pad(&r, x);
        check_pad(&r, x);
        check_unpad(&r, width, dtype, layout);
    }
    ragged_end(r);
}

TEST(moves_keep_every_bit_for_every_dtype_and_layout) {
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        FOR_EACH_LAYOUT (layout) {
            if (test_sample(40)) check_moves(ragged_random(9, 40, 0), 1, dtype, layout);
            if (test_sample(40))
                check_moves(ragged_random(5, 6, 0), test_random_between(2, 35), dtype, layout);
        }
    }
}

TEST(moves_are_shared_among_threads_around_a_giant) {
    test_use_threads(3);
    check_moves(ragged_random(3000, 3, 30000), 1, TN_FLOAT32, TEST_ROW_MAJOR);
    check_moves(ragged_random(30, 3, 3000), 3, TN_FLOAT32, TEST_ROW_MAJOR);
    check_moves(ragged_random(3000, 9, 0), 1, TN_FLOAT32, TEST_ROW_MAJOR);
}

TEST(nothing_is_moved_for_no_segments_empty_ones_or_empty_rows) {
    for (int turn = 0; turn < 4; turn++) {
        check_moves(ragged_of(0, NULL), 2, TN_FLOAT32, TEST_ROW_MAJOR);
        check_moves(RAGGED(0, 0), 2, TN_FLOAT32, TEST_ROW_MAJOR);
        check_moves(RAGGED(3, 0, 1), 0, TN_FLOAT32, TEST_ROW_MAJOR);
    }
}

TEST(padding_goes_on_its_side_and_truncation_cuts_its_end) {
    const ragged r = RAGGED(3, 0, 1);
    const tn_array *x = test_vector(TN_FLOAT32, 1, 2, 3, 4), *fill = keep(tn_scalar(-1));
    const tn_array *batch =
        keep(tn_segments_pad(r.segments, x, fill, TN_SIDE_LEFT, 2, TN_DEFAULT_LENGTH, 0));
    assert_values(batch, -1, 1, 2, 3, -1, -1, -1, -1, -1, -1, -1, 4);
    assert_same_bits(keep(tn_segments_unpad(r.segments, batch, TN_SIDE_LEFT)), x);
    assert_values(keep(tn_segments_pad(r.segments, x, fill, TN_SIDE_RIGHT, 1, 2, TN_TRUNCATE_LEFT)),
                  2, 3, -1, -1, 4, -1);
    assert_values(keep(tn_segments_mask(r.segments, TN_SIDE_LEFT, 1, 2, TN_TRUNCATE_RIGHT)), 1, 1,
                  0, 0, 0, 1);
    ragged_end(r);
}

TEST(pack_joins_any_arrays_and_split_gives_them_back_as_views) {
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        for (int turn = 0; turn < 4; turn++) {
            if (!test_sample(6)) continue;
            enum { COUNT = 20 };
            const int64_t width = test_random_between(0, 3);
            test_case("%s, turn %d, width %d", tn_dtype_name(dtype), turn, (int)width);
            tn_array *arrays[COUNT], *views[COUNT], *values = NULL;
            for (int i = 0; i < COUNT; i++) {
                arrays[i] =
                    test_random(TN_DIMS(test_random_between(0, 4), width), dtype,
                                turn & 1 ? TEST_COLUMN_MAJOR : TEST_ROW_MAJOR, TEST_SPECIAL);
                if (turn & 2) arrays[i] = keep(tn_to_device(arrays[i], tn_cpu()));
            }
            tn_segments *segments = NULL;
            assert_ok(tn_pack(&values, &segments, COUNT, arrays, test_device));
            assert_rows(keep(values), tn_segments_total(segments), arrays[0]);
            assert_ptr_equal(tn_device_of(values), test_device);
            const test_value *lengths = test_read(keep(tn_segments_lengths(segments)));
            assert_ok(tn_segments_split(views, segments, values));
            tn_segments_release(segments);
            for (int i = 0; i < COUNT; i++) {
                assert_same_bits(keep(views[i]), arrays[i]);
                assert_int_equal((int64_t)lengths[i].re, tn_shape(arrays[i])[0]);
            }
            test_clear();
        }
    }
}

TEST(pack_promotes_and_a_write_to_a_split_view_reaches_the_values) {
    tn_array *arrays[] = {keep(tn_to_device(test_vector(TN_INT8, -1, 2), tn_cpu())),
                          keep(tn_to_device(test_vector(TN_UINT8, 200), tn_cpu()))};
    tn_array *values = NULL, *views[2];
    tn_segments *segments = NULL;
    assert_ok(tn_pack(&values, &segments, 2, arrays, test_device));
    assert_dtype(keep(values), TN_INT16);
    assert_ok(tn_segments_split(views, segments, values));
    assert_ok(tn_assign(keep(views[0]), keep(views[1])));
    assert_values(values, 200, 200, 200);
    assert_values(keep(tn_segments_offsets(segments)), 0, 2, 3);
    tn_segments_release(segments);
}

GPU_TEST(pack_is_one_transfer_and_no_move_waits) {
    enum { COUNT = 300 };
    tn_array *arrays[COUNT], *views[COUNT];
    for (int order = TN_ROW_MAJOR; order <= TN_COLUMN_MAJOR; order++) {
        for (int i = 0; i < COUNT; i++)
            arrays[i] =
                keep(tn_copy(keep(tn_ones(TN_DIMS(i % 7, 3), TN_FLOAT32, tn_cpu())), order));
        tn_array *x = NULL;
        tn_segments *s = NULL;
        const tn_array *weights = keep(tn_ones(TN_DIMS(COUNT, 3, 2), TN_FLOAT32, test_device));
        test_mark_counters();
        assert_ok(tn_pack(&x, &s, COUNT, arrays, test_device));
        assert_counted(TN_COUNTER_TRANSFERS, 1);
        assert_counted(TN_COUNTER_LAUNCHES, 0);

        test_mark_counters();
        assert_ok(tn_segments_split(views, s, keep(x)));
        for (int i = 0; i < COUNT; i++) keep(views[i]);
        const tn_array *batch =
            keep(tn_segments_pad(s, x, tn_none(), TN_SIDE_RIGHT, 1, TN_DEFAULT_LENGTH, 0));
        keep(tn_segments_unpad(s, batch, TN_SIDE_RIGHT));
        keep(tn_segments_expand(s, weights));
        assert_counted(TN_COUNTER_LAUNCHES, 3);
        keep(tn_segments_mask(s, TN_SIDE_RIGHT, 1, TN_DEFAULT_LENGTH, 0));
        keep(tn_segments_matmul(s, x, weights));
        assert_counted(TN_COUNTER_WAITS, 0);
        assert_counted(TN_COUNTER_TRANSFERS, 0);
        tn_segments_release(s);
    }
}

static void check_product(ragged r, int64_t k, int64_t n, tn_dtype dtype, test_layout layout) {
    test_case("%s, %s, %d rows, k %d, n %d", tn_dtype_name(dtype), test_layout_name(layout),
              (int)r.total, (int)k, (int)n);
    const test_spread spread = test_exact_spread(dtype);
    const tn_array *x = test_random(TN_DIMS(r.total, k), dtype,
                                    test_random_bits() & 1 ? layout : TEST_ROW_MAJOR, spread);
    const tn_array *weights = test_random(TN_DIMS(r.count, k, n), dtype, layout, spread);
    const test_whole *a = test_read_wholes(x), *b = test_read_wholes(weights);
    test_value *expected = test_allocate(r.total * n, sizeof *expected);
    for (int64_t i = 0; i < r.count; i++) {
        for (int64_t at = r.offsets[i] * n; at < r.offsets[i + 1] * n; at++) {
            test_whole sum = {0, 0};
            for (int64_t p = 0; p < k; p++)
                sum = test_multiply_add(a[at / n * k + p], b[(i * k + p) * n + at % n], sum);
            expected[at] = test_value_of(sum, dtype);
        }
    }
    const tn_array *result = keep(tn_segments_matmul(r.segments, x, weights));
    assert_shape(result, TN_DIMS(r.total, n));
    assert_dtype(result, dtype);
    assert_equal_values(result, expected);
    ragged_end(r);
}

TEST(each_segment_is_multiplied_by_its_own_matrix) {
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        FOR_EACH_LAYOUT (layout) {
            if (test_sample(30))
                check_product(ragged_random(6, 20, 0), test_random_between(1, 20),
                              test_random_between(1, 35), dtype, layout);
        }
    }
    test_use_threads(3);
    check_product(ragged_random(200, 3, 1500), 17, 33, TN_FLOAT32, TEST_ROW_MAJOR);
    check_product(RAGGED(70, 0, 1, 13), 600, 70, TN_FLOAT32, TEST_ROW_MAJOR);
    check_product(RAGGED(2, 1), 0, 3, TN_FLOAT32, TEST_ROW_MAJOR);
    check_product(RAGGED(2, 1), 3, 0, TN_FLOAT32, TEST_ROW_MAJOR);
    check_product(RAGGED(0, 0), 3, 2, TN_FLOAT32, TEST_ROW_MAJOR);
    check_product(ragged_of(0, NULL), 3, 2, TN_FLOAT32, TEST_ROW_MAJOR);
}

TEST(a_product_promotes_and_takes_one_matrix_broadcast_to_all) {
    const ragged r = RAGGED(1, 2);
    const tn_array *x = test_literal(TN_INT8, TN_DIMS(3, 2), 1, 2, 3, 4, 5, 6);
    const tn_array *matrix = test_literal(TN_FLOAT32, TN_DIMS(2, 1), 0.5, 10);
    const tn_array *result =
        keep(tn_segments_matmul(r.segments, x, keep(tn_broadcast_to(matrix, TN_DIMS(2, 2, 1)))));
    assert_dtype(result, TN_FLOAT32);
    assert_values(result, 20.5, 41.5, 62.5);
    ragged_end(r);
}
