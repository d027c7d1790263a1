/* An array's values as nested lists in aligned columns. A large array is shown by its edges, and
 * only those leave its device. */
#include "core/array.h"
#include "core/error.h"
#include "core/pool.h"
#include "core/recorder.h"
#include "core/settings.h"
#include "io/text/number.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* EDGE is NumPy's. With MAX_SHOWN, up to four axes keep their full edges. */
enum { EDGE = 3, MAX_SHOWN = 1296, LINE_WIDTH = 80 };

typedef struct {
    const tn_array *x;
    /* Each axis shows its first `head` indices, and then its last `shown - head`. */
    int64_t head[TN_MAX_DIMS], shown[TN_MAX_DIMS];
    tn_array *values; /* what is shown, row-major on the host */
    int64_t next;     /* among them */
    size_t width;     /* of the widest */
    int64_t precision;
    char *buffer;
    size_t size, length, column;
} printer;

static int64_t count_shown(const printer *p) {
    int64_t count = 1;
    for (int axis = 0; axis < p->x->ndim; axis++) count *= p->shown[axis];
    return count;
}

static void cut_axis(printer *p, int axis, int64_t head, int64_t tail) {
    if (p->shown[axis] <= head + tail) return;
    p->head[axis] = head;
    p->shown[axis] = head + tail;
}

/* Edges alone do not bound an array of many axes, whose outer axes then show less. */
static void choose_edges(printer *p) {
    int ndim = p->x->ndim;
    const bool cuts = p->x->size > core_setting(TN_SETTING_PRINT_THRESHOLD);
    for (int axis = 0; axis < ndim; axis++) {
        p->head[axis] = p->shown[axis] = core_shape(p->x)[axis];
        if (cuts) cut_axis(p, axis, EDGE, EDGE);
    }
    for (int tail = 1; cuts && tail >= 0; tail--)
        for (int axis = 0; axis < ndim - 2 && count_shown(p) > MAX_SHOWN; axis++)
            cut_axis(p, axis, 1, tail);
}

static tn_status copy_range(const printer *p, tn_array *to, const tn_array *from, int axis,
                            int64_t to_start, int64_t from_start, int64_t count);

/* Copies the corners that the axes from `axis` on leave. */
// NOLINTNEXTLINE(misc-no-recursion): one level for each axis
static tn_status copy_corners(const printer *p, tn_array *to, const tn_array *from, int axis) {
    const int64_t *shape = core_shape(p->x);
    while (axis < p->x->ndim && p->shown[axis] == shape[axis]) axis++;
    if (axis == p->x->ndim) return tn_assign(to, from);
    int64_t head = p->head[axis], tail = p->shown[axis] - head;
    tn_status status = copy_range(p, to, from, axis, 0, 0, head);
    return status || !tail ? status : copy_range(p, to, from, axis, head, shape[axis] - tail, tail);
}

// NOLINTNEXTLINE(misc-no-recursion): one level for each axis
static tn_status copy_range(const printer *p, tn_array *to, const tn_array *from, int axis,
                            int64_t to_start, int64_t from_start, int64_t count) {
    tn_array *to_part = tn_slice(to, axis, to_start, to_start + count, 1);
    tn_array *from_part = tn_slice(from, axis, from_start, from_start + count, 1);
    tn_status status = copy_corners(p, to_part, from_part, axis + 1);
    tn_release(to_part);
    tn_release(from_part);
    return status;
}

static void put(printer *p, const char *text) {
    for (; *text; text++, p->length++) {
        if (p->length + 1 < p->size) p->buffer[p->length] = *text;
        p->column = *text == '\n' ? 0 : p->column + 1;
    }
}

static void put_spaces(printer *p, size_t count) {
    while (count--) put(p, " ");
}

static io_number number_at(const printer *p, int64_t index) {
    return io_number_of(p->values->data + index * core_item_size(p->x->dtype), p->x->dtype,
                        p->precision);
}

/* What goes before the next item of an axis, which is `width` wide if it is a number. */
static void put_separator(printer *p, int axis, size_t width) {
    int inner_axes = p->x->ndim - axis - 1;
    put(p, ",");
    if (inner_axes == 0 && p->column + 1 + width + (size_t)p->x->ndim <= LINE_WIDTH) {
        put(p, " ");
        return;
    }
    put(p, inner_axes > 1 ? "\n\n" : "\n");
    put_spaces(p, (size_t)axis + 1);
}

// NOLINTNEXTLINE(misc-no-recursion): one level for each axis
static void put_axis(printer *p, int axis) {
    if (axis == p->x->ndim) {
        io_number number = number_at(p, p->next++);
        put_spaces(p, p->width - strlen(number.text));
        put(p, number.text);
        return;
    }
    put(p, "[");
    for (int64_t i = 0; i < p->shown[axis]; i++) {
        if (i > 0) put_separator(p, axis, p->width);
        put_axis(p, axis + 1);
        if (i + 1 != p->head[axis] || p->shown[axis] == core_shape(p->x)[axis]) continue;
        put_separator(p, axis, strlen("..."));
        put(p, "...");
    }
    put(p, "]");
}

static tn_status put_array(printer *p) {
    core_recorder *recorder = core_pause();
    choose_edges(p);
    p->values = tn_empty(p->x->ndim, p->shown, p->x->dtype, TN_ROW_MAJOR, tn_cpu());
    tn_status status = p->values ? copy_corners(p, p->values, p->x, 0) : core_failed();
    for (int64_t i = 0; !status && i < p->values->size; i++)
        p->width = (size_t)core_max((int64_t)p->width, (int64_t)strlen(number_at(p, i).text));
    if (!status) put_axis(p, 0);
    tn_release(p->values);
    core_resume(recorder);
    return status;
}

int64_t tn_format(char *buffer, size_t size, const tn_array *x) {
    if (core_check_array("format", "x", x)) return -1;
    if (!buffer && size) {
        core_fail(TN_ERROR_VALUE, "format: buffer is NULL, but size is %zu", size);
        return -1;
    }
    printer p = {.x = x,
                 .precision = core_setting(TN_SETTING_PRINT_PRECISION),
                 .buffer = buffer,
                 .size = size};
    if (x->size == 0)
        put(&p, "[]");
    else if (put_array(&p))
        return -1;
    if (size) buffer[p.length < size ? p.length : size - 1] = '\0';
    return (int64_t)p.length;
}

/* The text goes out in one call, so that the lines of two threads do not mix. */
tn_status tn_print(const tn_array *x) {
    enum { USUAL_BYTES = 4096 };
    if (core_check_array("print", "x", x)) return core_failed();
    /* Another thread may change the settings, and so the length, between two tries. */
    for (size_t room = USUAL_BYTES;;) {
        char *text = core_allocate(room);
        if (!text) return core_failed();
        const int64_t length = tn_format(text, room, x);
        const size_t needed = (size_t)length + 1;
        tn_status status = length < 0 ? core_failed() : TN_OK;
        if (!status && needed <= room) {
            text[length] = '\n';
            if (fwrite(text, 1, needed, stdout) < needed)
                status = core_fail_io(errno, "print: cannot write to the standard output");
        }
        core_free(text, room);
        if (status || needed <= room) return status;
        room = needed;
    }
}
