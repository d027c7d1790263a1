/* Lays values out in memory in many ways, watches the bytes between them, and reads arrays back. */
#include "support/internal.h"

#include <string.h>

/* Sentinels on each side of an output: two of the widest vectors. */
enum { MARGIN_BYTES = 128 };

/* An array as a slice of a larger dense block, which lies `margin` elements into a buffer. */
typedef struct {
    int ndim;
    int order[TN_MAX_DIMS]; /* the axes, from outermost to innermost */
    int64_t shape[TN_MAX_DIMS], block[TN_MAX_DIMS], steps[TN_MAX_DIMS], strides[TN_MAX_DIMS];
    int64_t size, block_size, margin, first;
} placement;

/* A buffer, and which of its elements belong to the array in it. */
typedef struct watch {
    struct watch *next;
    const tn_array *buffer;
    const bool *used;
} watch;

static watch *watches;

const char *test_layout_name(test_layout layout) {
    static const char *const names[] = {"row-major", "column-major", "permuted",
                                        "reversed",  "stepped",      "offset"};
    return names[layout];
}

test_layout test_random_layout(void) {
    return (test_layout)test_random_between(0, TEST_LAYOUT_COUNT - 1);
}

void test_unravel(int64_t *index, int64_t position, int ndim, const int64_t *shape) {
    for (int axis = ndim - 1; axis >= 0; axis--) {
        index[axis] = position % shape[axis];
        position /= shape[axis];
    }
}

int64_t test_ravel(const int64_t *index, int ndim, const int64_t *shape) {
    int64_t position = 0;
    for (int axis = 0; axis < ndim; axis++) position = position * shape[axis] + index[axis];
    return position;
}

/* Moves index to the next point in row-major order, and returns how far that is in memory. */
static int64_t advance(int64_t *index, int ndim, const int64_t *shape, const int64_t *strides) {
    int64_t distance = 0;
    for (int axis = ndim - 1; axis >= 0; axis--) {
        if (++index[axis] < shape[axis]) return distance + strides[axis];
        index[axis] = 0;
        distance -= (shape[axis] - 1) * strides[axis];
    }
    return distance;
}

static placement place(int ndim, const int64_t *shape, test_layout layout, int64_t margin) {
    placement p = {.ndim = ndim, .size = 1, .block_size = 1};
    p.first = p.margin = margin + (layout == TEST_OFFSET);
    for (int depth = ndim - 1; depth >= 0; depth--) {
        const int axis = layout == TEST_COLUMN_MAJOR ? ndim - 1 - depth
                         : layout == TEST_PERMUTED   ? (depth + 1) % ndim
                                                     : depth;
        const bool last = axis == ndim - 1, stepped = layout == TEST_STEPPED && (last || axis == 0);
        p.order[depth] = axis;
        p.shape[axis] = shape[axis];
        p.steps[axis] = stepped ? 2 : layout == TEST_REVERSED ? -1 : 1;
        p.block[depth] = shape[axis] * (stepped ? 2 : 1) + (layout == TEST_OFFSET && last);
        p.strides[axis] = p.block_size * p.steps[axis];
        if (p.steps[axis] < 0) p.first += (shape[axis] - 1) * p.block_size;
        p.size *= shape[axis];
        p.block_size *= p.block[depth];
    }
    return p;
}

static tn_array *view_of(const tn_array *buffer, const placement *p) {
    int depths[TN_MAX_DIMS] = {0};
    for (int depth = 0; depth < p->ndim; depth++) depths[p->order[depth]] = depth;
    tn_array *x = keep(tn_slice(buffer, 0, p->margin, p->margin + p->block_size, 1));
    x = keep(tn_permute_dims(keep(tn_reshape(x, p->ndim, p->block)), p->ndim, depths));
    for (int axis = 0; axis < p->ndim; axis++) {
        const int64_t step = p->steps[axis];
        x = keep(tn_slice(x, axis, TN_END, step < 0 ? TN_END : p->shape[axis] * step, step));
    }
    return x;
}

/* Without values, the elements are sentinels too. */
static tn_array *lay_out(const test_value *values, const placement *p, tn_dtype dtype) {
    const size_t item = tn_dtype_size(dtype);
    const int64_t length = p->block_size + 2 * p->margin;
    char *bytes = memset(test_allocate(length, item), TEST_SENTINEL, (size_t)length * item);
    bool *used = test_allocate(length, sizeof *used);
    int64_t index[TN_MAX_DIMS] = {0};
    for (int64_t i = 0, at = p->first; i < p->size; i++) {
        if (values) test_store(bytes + (size_t)at * item, dtype, values[i]);
        used[at] = true;
        at += advance(index, p->ndim, p->shape, p->strides);
    }
    tn_array *buffer = keep(tn_from_host(bytes, 1, &length, dtype, TN_ROW_MAJOR, test_device));
    if (length > p->size) {
        watch *fresh = test_allocate(1, sizeof *fresh);
        *fresh = (watch){watches, buffer, used};
        watches = fresh;
    }
    return view_of(buffer, p);
}

tn_array *test_array(const test_value *values, int ndim, const int64_t *shape, tn_dtype dtype,
                     test_layout layout) {
    /* No margin, so that AddressSanitizer sees a read past the end. */
    const placement p = place(ndim, shape, layout, 0);
    return lay_out(values, &p, dtype);
}

tn_array *test_random(int ndim, const int64_t *shape, tn_dtype dtype, test_layout layout,
                      test_spread spread) {
    const placement p = place(ndim, shape, layout, 0);
    test_value *values = test_allocate(p.size, sizeof *values);
    for (int64_t i = 0; i < p.size; i++) values[i] = test_random_value(dtype, spread);
    return lay_out(values, &p, dtype);
}

tn_array *test_output(int ndim, const int64_t *shape, tn_dtype dtype, test_layout layout) {
    const placement p = place(ndim, shape, layout, MARGIN_BYTES / (int64_t)tn_dtype_size(dtype));
    return lay_out(NULL, &p, dtype);
}

tn_array *test_from_numbers(tn_dtype dtype, int ndim, const int64_t *shape, size_t count,
                            const long double *numbers) {
    int64_t size;
    const test_value *values = test_values_from(numbers, count, dtype, &size);
    if (ndim < 0) {
        ndim = 1;
        shape = &size;
    }
    assert_int_equal(place(ndim, shape, TEST_ROW_MAJOR, 0).size, size);
    const size_t item = tn_dtype_size(dtype);
    char *bytes = test_allocate(size, item);
    for (int64_t i = 0; i < size; i++) test_store(bytes + (size_t)i * item, dtype, values[i]);
    return keep(tn_from_host(bytes, ndim, shape, dtype, TN_ROW_MAJOR, test_device));
}

void *test_read_bytes(const tn_array *x) {
    if (!x) test_fail("%s", tn_error_message());
    const size_t item = tn_dtype_size(tn_dtype_of(x));
    const int64_t size = tn_size(x);
    char *bytes = test_allocate(size, item);
    if (tn_device_of(x) != tn_cpu()) {
        assert_ok(tn_to_host(bytes, (size_t)size * item, x, TN_ROW_MAJOR));
        return bytes;
    }
    const char *data = tn_data(x);
    const int ndim = tn_ndim(x);
    const int64_t *shape = tn_shape(x), *strides = tn_strides(x);
    int64_t index[TN_MAX_DIMS] = {0};
    for (int64_t i = 0, at = 0; i < size; i++) {
        memcpy(bytes + (size_t)i * item, data + at * (int64_t)item, item);
        at += advance(index, ndim, shape, strides);
    }
    return bytes;
}

test_value *test_read(const tn_array *x) {
    const char *bytes = test_read_bytes(x);
    const tn_dtype dtype = tn_dtype_of(x);
    const size_t item = tn_dtype_size(dtype);
    const int64_t size = tn_size(x);
    test_value *values = test_allocate(size, sizeof *values);
    for (int64_t i = 0; i < size; i++) values[i] = test_load(bytes + (size_t)i * item, dtype);
    return values;
}

void test_check_sentinels(void) {
    for (const watch *w = watches; w; w = w->next) {
        const unsigned char *bytes = test_read_bytes(w->buffer);
        const int64_t item = (int64_t)tn_dtype_size(tn_dtype_of(w->buffer));
        const int64_t length = tn_size(w->buffer);
        for (int64_t i = 0; i < length; i++)
            for (int64_t byte = 0; !w->used[i] && byte < item; byte++)
                if (bytes[i * item + byte] != TEST_SENTINEL)
                    test_fail("element %lld of a buffer of %lld %s lies outside its array, but was "
                              "written",
                              (long long)i, (long long)length,
                              tn_dtype_name(tn_dtype_of(w->buffer)));
    }
}

void test_forget_sentinels(void) { watches = NULL; }
