/* Segments beside their offsets, for reference loops. */
#ifndef TESTS_OPS_SEGMENTS_RAGGED_H
#define TESTS_OPS_SEGMENTS_RAGGED_H

#include "support/support.h"

typedef struct {
    tn_segments *segments;
    int64_t count, total, longest;
    const int64_t *offsets; /* lives until test_clear */
} ragged;

/* On the device under test. The test ends it. */
static inline ragged ragged_of(int64_t count, const int64_t *lengths) {
    int64_t *offsets = test_allocate(count + 1, sizeof *offsets), longest = 0;
    for (int64_t i = 0; i < count; i++) {
        offsets[i + 1] = offsets[i] + lengths[i];
        if (lengths[i] > longest) longest = lengths[i];
    }
    tn_segments *segments = tn_segments_new(
        keep(tn_from_host(lengths, 1, &count, TN_INT64, TN_ROW_MAJOR, tn_cpu())), test_device);
    if (!segments) test_fail("%s", tn_error_message());
    return (ragged){segments, count, offsets[count], longest, offsets};
}

#define RAGGED(...) ragged_of(TN_DIMS(__VA_ARGS__))

/* About a quarter are empty. With `giant`, one somewhere has that length. */
static inline ragged ragged_random(int64_t count, int64_t most, int64_t giant) {
    int64_t *lengths = test_allocate(count, sizeof *lengths);
    for (int64_t i = 0; i < count; i++)
        lengths[i] = test_random_bits() % 4 ? test_random_between(1, most) : 0;
    if (giant) lengths[test_random_between(0, count - 1)] = giant;
    return ragged_of(count, lengths);
}

static inline int64_t ragged_length(const ragged *r, int64_t index) {
    return r->offsets[index + 1] - r->offsets[index];
}

/* Releases the segments, and all else that the test holds. */
static inline void ragged_end(ragged r) {
    tn_segments_release(r.segments);
    test_clear();
}

/* The elements in a row of x. */
static inline int64_t row_width(const tn_array *x) {
    int64_t width = 1;
    for (int axis = 1; axis < tn_ndim(x); axis++) width *= tn_shape(x)[axis];
    return width;
}

/* That a result is row-major, and has `rows` rows like those of x. */
static inline void assert_rows(const tn_array *result, int64_t rows, const tn_array *x) {
    int64_t shape[TN_MAX_DIMS] = {rows}, stride = 1;
    for (int axis = 1; axis < tn_ndim(x); axis++) shape[axis] = tn_shape(x)[axis];
    assert_shape(result, tn_ndim(x), shape);
    for (int axis = tn_ndim(x) - 1; tn_size(result) > 0 && axis >= 0; stride *= shape[axis--])
        assert_true(shape[axis] == 1 || tn_strides(result)[axis] == stride);
}

#endif
