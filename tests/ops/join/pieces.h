/* Lists of pieces, and their concatenation by plain loops, for the tests of joins and splits. */
#ifndef TESTS_PIECES_H
#define TESTS_PIECES_H

#include "support/support.h"

#include <string.h>

/* As the layout of a list: a random one for each piece. */
#define MIXED_LAYOUTS TEST_LAYOUT_COUNT

/* Along `axis`, each piece has a random extent from `least` to shape[axis]. */
typedef struct {
    size_t count;
    int ndim, axis;
    int64_t shape[4], least;
} list_shape;

typedef struct {
    size_t count;
    int ndim, axis;
    int64_t shape[4]; /* of the whole */
    tn_array **arrays;
} piece_list;

/* Pieces on a device: random values, or sentinels if they are outputs. */
static inline piece_list make_pieces(list_shape form, tn_dtype dtype, test_layout layout,
                                     bool outputs, tn_device *device) {
    piece_list list = {form.count, form.ndim, form.axis, {0}, NULL};
    list.arrays = test_allocate((int64_t)form.count, sizeof(tn_array *));
    tn_device *tested = test_device;
    test_device = device;
    int64_t total = 0;
    memcpy(list.shape, form.shape, sizeof list.shape);
    for (size_t i = 0; i < form.count; i++) {
        list.shape[form.axis] = test_random_between(form.least, form.shape[form.axis]);
        total += list.shape[form.axis];
        const test_layout own = layout == MIXED_LAYOUTS ? test_random_layout() : layout;
        list.arrays[i] = outputs ? test_output(form.ndim, list.shape, dtype, own)
                                 : test_random(form.ndim, list.shape, dtype, own, TEST_FINITE);
    }
    list.shape[form.axis] = total;
    test_device = tested;
    return list;
}

static inline piece_list make_inputs(list_shape form, tn_dtype dtype, test_layout layout) {
    return make_pieces(form, dtype, layout, false, test_device);
}

static inline piece_list make_outputs(list_shape form, tn_dtype dtype, test_layout layout) {
    return make_pieces(form, dtype, layout, true, test_device);
}

/* The values that the pieces hold now, joined and cast to dtype. */
static inline test_value *joined_values(const piece_list *list, tn_dtype dtype) {
    int64_t rows = 1, pitch = 1, column = 0;
    for (int axis = 0; axis < list->ndim; axis++)
        *(axis < list->axis ? &rows : &pitch) *= list->shape[axis];
    test_value *whole = test_allocate(rows * pitch, sizeof *whole);
    for (size_t i = 0; rows > 0 && i < list->count; i++) {
        const test_value *values = test_read(list->arrays[i]);
        const tn_dtype own = tn_dtype_of(list->arrays[i]);
        const int64_t length = tn_size(list->arrays[i]) / rows;
        for (int64_t at = 0; at < rows * length; at++) {
            whole[at / length * pitch + column + at % length] =
                own == dtype ? values[at] : test_cast(values[at], own, dtype);
        }
        column += length;
    }
    return whole;
}

static inline void check_join(const piece_list *list, tn_dtype dtype, test_layout layout) {
    tn_array *out = test_output(list->ndim, list->shape, dtype, layout);
    assert_ok(tn_concat_into(out, list->count, list->arrays, list->axis));
    assert_equal_values(out, joined_values(list, dtype));
}

/* The pieces' dtypes must hold every value of `dtype`. */
static inline void check_split(const piece_list *list, tn_dtype dtype, test_layout layout) {
    tn_array *whole = test_random(list->ndim, list->shape, dtype, layout, TEST_FINITE);
    assert_ok(tn_split_into(list->count, list->arrays, whole, list->axis));
    assert_equal_values(whole, joined_values(list, dtype));
}

/* Lists whose work the CPU cuts in different ways: between pieces, through them, and by rows. */
static inline list_shape shared_list(int index) {
    const list_shape forms[] = {{300, 1, 0, {40}, 0},       {3, 1, 0, {5000}, 1},
                                {70, 2, 1, {19, 12}, 1},    {3, 2, 1, {700, 3}, 1},
                                {2, 2, 1, {3, 2500}, 900},  {25, 3, 1, {9, 6, 7}, 0},
                                {90, 3, 2, {10, 13, 1}, 1}, {2, 3, 0, {3, 40, 21}, 1}};
    return forms[index];
}

enum { SHARED_LIST_COUNT = 8 };

/* `count` views of `length` elements that tile a new array on the device under test. */
static inline tn_array **make_views(tn_array **base, size_t count, int64_t length) {
    *base = test_random(TN_DIMS((int64_t)count, length), TN_FLOAT32, TEST_ROW_MAJOR, TEST_FINITE);
    tn_array **views = test_allocate((int64_t)count, sizeof(tn_array *));
    assert_ok(tn_unstack(views, *base, 0));
    for (size_t i = 0; i < count; i++) keep(views[i]);
    return views;
}

#define assert_queued(launches, most_transfers, waits)                                             \
    do {                                                                                           \
        assert_counted(TN_COUNTER_LAUNCHES, launches);                                             \
        assert_in_range(test_counted(TN_COUNTER_TRANSFERS), 0, most_transfers);                    \
        assert_counted(TN_COUNTER_WAITS, waits);                                                   \
    } while (0)

#endif
