/* The shortcuts of the joining functions for a dense list (import/dense.h), which is copied to or
 * from one host array. The library does the rest: casts, transfers and overlap.
 *
 * Whatever the library refuses is declined, so that the general way gives its account of it. */
#include "functions/dense_joining.h"

#include "calls.h"
#include "import/dense.h"

enum {
    /* Rows of a piece, each of which is one memcpy. More would cost more than the piece's array. */
    MOST_ROWS = 8,
    /* Pieces this far ahead are fetched while one is copied: about a miss to main memory. */
    LOOK_AHEAD = 16
};

/* The row-major whole, as `rows` in each of which a piece has `step` bytes for each of its length.
 */
typedef struct {
    py_shape shape;
    int64_t rows;
    size_t step;
} whole_layout;

/* `stacked` is the new axis, if the list has PY_NO_AXIS. */
static bool lay_out(whole_layout *whole, const py_dense_list *list, int stacked) {
    const bool stacks = list->axis == PY_NO_AXIS, flat = list->axis == TN_FLAT;
    const int ndim = flat ? 1 : list->shape.count + stacks;
    if (stacks && (ndim > TN_MAX_DIMS || stacked < -ndim || stacked >= ndim)) return false;
    int axis = flat ? 0 : list->axis;
    if (stacks) axis = stacked < 0 ? stacked + ndim : stacked;
    whole->shape.count = ndim;
    whole->rows = 1;
    whole->step = tn_dtype_size(list->dtype);
    for (int i = 0; i < ndim; i++) {
        const int64_t extent =
            i == axis ? list->total : list->shape.values[i - (stacks && i > axis)];
        whole->shape.values[i] = extent;
        if (i < axis) whole->rows *= extent;
        if (i > axis) whole->step *= (size_t)extent;
    }
    return whole->rows <= MOST_ROWS;
}

static tn_array *new_whole(const whole_layout *whole, const py_dense_list *list) {
    return tn_empty(whole->shape.count, whole->shape.values, list->dtype, TN_ROW_MAJOR, py_cpu);
}

static inline void copy(char *place, const whole_layout *whole, const py_dense_list *list,
                        bool split) {
    for (size_t row = 0; row < (size_t)whole->rows; row++) {
        for (size_t i = 0; i < list->count; i++) {
            if (i + LOOK_AHEAD < list->count) __builtin_prefetch(list->data[i + LOOK_AHEAD]);
            const size_t bytes = (size_t)list->lengths[i] * whole->step;
            if (bytes == 0) continue;
            char *piece = (char *)list->data[i] + row * bytes;
            memcpy(split ? piece : place, split ? place : piece, bytes);
            place += bytes;
        }
    }
}

static tn_array *gathered(const whole_layout *whole, const py_dense_list *list) {
    tn_array *x = new_whole(whole, list);
    if (x) copy(tn_data(x), whole, list, false);
    return x;
}

static py_outcome decline(py_call *call) {
    call->borrows = false;
    tn_error_clear();
    return PY_DECLINED;
}

/* Ends what py_leave began. `made` is the result, or NULL if it is `otherwise`. */
static py_outcome finish(py_call *call, PyObject **result, bool done, tn_array *made,
                         PyObject *otherwise) {
    py_return(call);
    if (!done) {
        tn_release(made);
        return decline(call);
    }
    *result = made ? py_wrap(made) : py_share(otherwise);
    return *result ? PY_CONVERTED : PY_FAILED;
}

static py_outcome join(py_call *call, PyObject **result, PyObject *arrays, int axis, bool stacks,
                       tn_array *out) {
    py_dense_list list;
    whole_layout whole;
    if (axis == PY_NO_AXIS) return PY_DECLINED;
    const py_outcome outcome =
        py_to_dense_list(call, arrays, stacks ? PY_NO_AXIS : axis, false, &list);
    if (outcome != PY_CONVERTED) return outcome;
    if (!lay_out(&whole, &list, axis)) return decline(call);
    py_leave(call);
    tn_array *x = gathered(&whole, &list);
    if (!x || !out) return finish(call, result, x, x, NULL);
    const tn_status status = tn_concat_into(out, 1, &x, axis);
    tn_release(x);
    return finish(call, result, status == TN_OK, NULL, call->out);
}

py_outcome py_try_concat(py_call *call, PyObject **result, PyObject *arrays, int axis,
                         tn_array *out) {
    return join(call, result, arrays, axis, false, out);
}

py_outcome py_try_stack(py_call *call, PyObject **result, PyObject *arrays, int axis,
                        tn_array *out) {
    return join(call, result, arrays, axis, true, out);
}

py_outcome py_try_split_into(py_call *call, PyObject **result, PyObject *outs, const tn_array *x,
                             int axis) {
    py_dense_list list;
    whole_layout whole;
    if (axis == PY_NO_AXIS) return PY_DECLINED;
    const py_outcome outcome = py_to_dense_list(call, outs, axis, true, &list);
    if (outcome != PY_CONVERTED) return outcome;
    if (!lay_out(&whole, &list, axis)) return decline(call);
    py_leave(call);
    tn_array *staged = new_whole(&whole, &list);
    const bool done = staged && tn_split_into(1, &staged, x, axis) == TN_OK;
    if (done) copy(tn_data(staged), &whole, &list, true);
    tn_release(staged);
    return finish(call, result, done, NULL, Py_None);
}

/* Whether the pieces could be the rows of this batch as they are. */
static bool suits(const py_dense_list *list, const tn_array *batch) {
    const int ndim = list->shape.count;
    return tn_dtype_of(batch) == list->dtype && tn_ndim(batch) == ndim + 1 &&
           memcmp(tn_shape(batch) + 2, list->shape.values + 1,
                  (size_t)(ndim - 1) * sizeof(int64_t)) == 0;
}

static tn_array *new_batch(const py_dense_list *list, int64_t extent) {
    int64_t shape[TN_MAX_DIMS + 1] = {(int64_t)list->count, extent};
    for (int i = 1; i < list->shape.count; i++) shape[i + 1] = list->shape.values[i];
    return tn_empty(list->shape.count + 1, shape, list->dtype, TN_ROW_MAJOR, py_cpu);
}

py_outcome py_try_stack_padded(py_call *call, PyObject **result, PyObject *arrays,
                               const tn_array *fill, tn_array *out, int side, int64_t multiple,
                               int64_t length, int truncate) {
    py_dense_list list;
    if (multiple < 1 || multiple > INT32_MAX || (fill != tn_none() && tn_device_of(fill) != py_cpu))
        return PY_DECLINED;
    const py_outcome outcome = py_to_dense_list(call, arrays, 0, false, &list);
    if (outcome != PY_CONVERTED) return outcome;
    if (out && !suits(&list, out)) return decline(call);
    int64_t extent = (list.longest + multiple - 1) / multiple * multiple;
    if (length != TN_DEFAULT_LENGTH) extent = length;
    if (out) extent = tn_shape(out)[1];
    if (extent % multiple || (length != TN_DEFAULT_LENGTH && length != extent))
        return decline(call);
    py_expect(call, (double)list.count * (double)extent);
    py_leave(call);
    tn_array *made = out ? NULL : new_batch(&list, extent), *batch = out ? out : made;
    const bool done = batch && tn_stack_padded_side_from_host(
                                   batch, list.count, (const void *const *)list.data, list.lengths,
                                   fill, side, py_truncation(truncate)) == TN_OK;
    return finish(call, result, done, made, call->out);
}

py_outcome py_try_unstack_padded_into(py_call *call, PyObject **result, PyObject *outs,
                                      const tn_array *x, int side) {
    py_dense_list list;
    const py_outcome outcome = py_to_dense_list(call, outs, 0, true, &list);
    if (outcome != PY_CONVERTED) return outcome;
    if (!suits(&list, x)) return decline(call);
    py_leave(call);
    const tn_status status =
        tn_unstack_padded_side_to_host(list.count, list.data, list.lengths, x, side);
    return finish(call, result, status == TN_OK, NULL, Py_None);
}

py_outcome py_try_pack_on_host(py_call *call, tn_array **values, tn_segments **segments,
                               PyObject *arrays) {
    py_dense_list list;
    whole_layout whole;
    const py_outcome outcome = py_to_dense_list(call, arrays, 0, false, &list);
    if (outcome != PY_CONVERTED) return outcome;
    if (!lay_out(&whole, &list, 0)) return decline(call);
    py_leave(call);
    *values = gathered(&whole, &list);
    tn_array *lengths =
        tn_from_host(list.lengths, TN_DIMS((int64_t)list.count), TN_INT64, TN_ROW_MAJOR, py_cpu);
    *segments = *values && lengths ? tn_segments_new(lengths, py_cpu) : NULL;
    tn_release(lengths);
    py_return(call);
    if (*segments) return PY_CONVERTED;
    tn_release(*values);
    return decline(call);
}
