/* The functions that give views, and those that rearrange or choose elements. A view takes no time,
 * so making one keeps the GIL. */
#include "calls.h"

PyObject *py_broadcast_arrays(py_call *call, const py_list *arrays) {
    tn_array **results = (tn_array **)py_scratch(call, arrays->count, sizeof(tn_array *));
    if (!results) return NULL;
    if (tn_broadcast_arrays(results, arrays->count, arrays->arrays) != TN_OK) return py_raise();
    return py_wrap_all(arrays->count, results);
}

PyObject *py_broadcast_shapes(py_call *call, PyObject *shapes) {
    size_t count = (size_t)Py_SIZE(shapes);
    py_shape *given = py_scratch(call, count, sizeof *given);
    int *ndims = py_scratch(call, count, sizeof *ndims);
    const int64_t **extents = (const int64_t **)py_scratch(call, count, sizeof *extents);
    if (!given || !ndims || !extents) return NULL;
    for (size_t i = 0; i < count; i++) {
        if (!py_to_shape(call, "a shape", PyTuple_GetItem(shapes, (Py_ssize_t)i), &given[i]))
            return NULL;
        ndims[i] = given[i].count;
        extents[i] = given[i].values;
    }
    py_shape common;
    if (tn_broadcast_shapes(&common.count, common.values, count, ndims, extents) != TN_OK)
        return py_raise();
    return py_integer_tuple(common.count, common.values, 1);
}

PyObject *py_broadcast_to(py_call *call, const tn_array *x, const py_shape *shape) {
    return py_wrap(tn_broadcast_to(x, shape->count, shape->values));
}

PyObject *py_expand_dims(py_call *call, const tn_array *x, const py_axes *axis) {
    return py_wrap(tn_expand_dims(x, PY_AXES(axis)));
}

PyObject *py_flip(py_call *call, const tn_array *x, const py_axes *axis) {
    return py_wrap(tn_flip(x, PY_AXES(axis)));
}

PyObject *py_matrix_transpose(py_call *call, const tn_array *x) {
    return py_wrap(tn_matrix_transpose(x));
}

PyObject *py_moveaxis(py_call *call, const tn_array *x, const py_axes *source,
                      const py_axes *destination) {
    if (source->count != destination->count)
        return py_fail(call, PyExc_ValueError, "source has %d axes, but destination has %d",
                       source->count, destination->count);
    return py_wrap(tn_moveaxis(x, source->count, source->values, destination->values));
}

PyObject *py_permute_dims(py_call *call, const tn_array *x, const py_axes *axes) {
    return py_wrap(tn_permute_dims(x, PY_AXES(axes)));
}

PyObject *py_reshape(py_call *call, const tn_array *x, const py_shape *shape, tn_copying copy) {
    if (copy == TN_COPY_NEVER) return py_wrap(tn_reshape_view(x, shape->count, shape->values));
    if (copy == TN_COPY_ALWAYS) x = py_hold(call, PY_MAKE(call, tn_copy(x, TN_ROW_MAJOR)));
    if (!x) return NULL;
    if (py_is_long(call) && !py_is_dense(x, TN_ROW_MAJOR))
        return PY_NEW(call, tn_reshape(x, shape->count, shape->values));
    return py_wrap(tn_reshape(x, shape->count, shape->values));
}

PyObject *py_squeeze(py_call *call, const tn_array *x, const py_axes *axis) {
    return py_wrap(tn_squeeze(x, PY_AXES(axis)));
}

PyObject *py_unstack(py_call *call, const tn_array *x, int axis) {
    int ndim = tn_ndim(x);
    bool valid = axis >= -ndim && axis < ndim; /* if not, the library says so */
    size_t count = valid ? (size_t)tn_shape(x)[axis < 0 ? axis + ndim : axis] : 0;
    tn_array **results = (tn_array **)py_scratch(call, count, sizeof(tn_array *));
    if (!results) return NULL;
    return tn_unstack(results, x, axis) == TN_OK ? py_wrap_all(count, results) : py_raise();
}

PyObject *py_split(py_call *call, const tn_array *x, PyObject *sizes, int axis) {
    if (!PySequence_Check(sizes) || PySequence_Size(sizes) < 0) {
        py_fail_type(call, "sizes", "a sequence of integers", sizes);
        return NULL;
    }
    PyObject *items = py_items_of(call, "sizes", sizes);
    if (!items) return NULL;
    size_t count = (size_t)Py_SIZE(items);
    int64_t *extents = py_scratch(call, count, sizeof *extents);
    tn_array **results = (tn_array **)py_scratch(call, count, sizeof(tn_array *));
    if (!extents || !results) return NULL;
    for (size_t i = 0; i < count; i++)
        if (!py_to_integer(call, "a size", PyTuple_GetItem(items, (Py_ssize_t)i), &extents[i]))
            return NULL;
    if (tn_split(results, count, extents, x, axis) != TN_OK) return py_raise();
    return py_wrap_all(count, results);
}

PyObject *py_split_like(py_call *call, const tn_array *x, const py_list *like) {
    tn_array **results = (tn_array **)py_scratch(call, like->count, sizeof(tn_array *));
    if (!results) return NULL;
    if (tn_split_like(results, like->count, like->arrays, x) != TN_OK) return py_raise();
    return py_wrap_all(like->count, results);
}

PyObject *py_repeat(py_call *call, const tn_array *x, const tn_array *repeats, int axis) {
    repeats = py_as_integers(call, repeats);
    if (!repeats) return NULL;
    py_expect(call, (double)tn_size(x) * py_estimate(call, repeats, 1));
    return PY_NEW(call, tn_repeat(x, repeats, axis));
}

PyObject *py_roll(py_call *call, const tn_array *x, const py_shape *shift, const py_axes *axis) {
    if (axis->count < 0) return PY_NEW(call, tn_roll(x, shift->count, shift->values, NULL));
    if (shift->count != axis->count && shift->count != 1 && axis->count != 1)
        return py_fail(call, PyExc_ValueError, "shift has %d entries, but axis has %d",
                       shift->count, axis->count);
    int count = shift->count == 1 ? axis->count : shift->count;
    int64_t shifts[TN_MAX_DIMS] = {0};
    int axes[TN_MAX_DIMS] = {0};
    for (int i = 0; i < count; i++) {
        shifts[i] = shift->values[shift->count == 1 ? 0 : i];
        axes[i] = axis->values[axis->count == 1 ? 0 : i];
    }
    return PY_NEW(call, tn_roll(x, count, shifts, axes));
}

PyObject *py_tile(py_call *call, const tn_array *x, const py_shape *repetitions) {
    py_expect(call, (double)tn_size(x) * py_elements(repetitions));
    return PY_NEW(call, tn_tile(x, repetitions->count, repetitions->values));
}

PyObject *py_pad(py_call *call, const tn_array *x, PyObject *widths, int mode,
                 const tn_array *fill) {
    int64_t values[2 * TN_MAX_DIMS];
    const Py_ssize_t count = PyTuple_Size(widths);
    if (count < 0) return NULL;
    if (count > (Py_ssize_t)2 * TN_MAX_DIMS)
        return py_fail(call, PyExc_ValueError, "%zd widths are more than any array takes", count);
    for (Py_ssize_t i = 0; i < count; i++) {
        if (!py_to_integer(call, "pad_width", PyTuple_GetItem(widths, i), &values[i])) return NULL;
    }
    double elements = 1;
    for (Py_ssize_t axis = 0; count > 0 && axis < tn_ndim(x); axis++)
        elements *= (double)tn_shape(x)[axis] + (double)values[2 * axis % count] +
                    (double)values[(2 * axis + 1) % count];
    py_expect(call, elements);
    return PY_NEW(call, tn_pad(x, (int)count, values, mode, fill));
}

PyObject *py_take(py_call *call, const tn_array *x, const tn_array *indices, int axis) {
    indices = py_as_integers(call, indices);
    return indices ? PY_NEW(call, tn_take(x, indices, axis)) : NULL;
}

PyObject *py_take_along_axis(py_call *call, const tn_array *x, const tn_array *indices, int axis) {
    indices = py_as_integers(call, indices);
    return indices ? PY_NEW(call, tn_take_along_axis(x, indices, axis)) : NULL;
}

PyObject *py_scatter_reduce_into(py_call *call, tn_array *out, const tn_array *indices,
                                 const tn_array *values, int op, int axis) {
    indices = py_as_integers(call, indices);
    return indices ? PY_INTO(call, tn_scatter_reduce_into(out, indices, values, op, axis)) : NULL;
}

PyObject *py_bincount(py_call *call, const tn_array *x, const tn_array *weights,
                      int64_t minlength) {
    x = py_as_integers(call, x);
    py_expect(call, (double)minlength);
    return x ? PY_NEW(call, tn_bincount(x, weights, minlength)) : NULL;
}

PyObject *py_clip(py_call *call, const tn_array *x, const tn_array *min, const tn_array *max,
                  tn_array *out) {
    return PY_EITHER(call, out, tn_clip, tn_clip_into, x, min, max);
}

PyObject *py_where(py_call *call, const tn_array *condition, const tn_array *a, const tn_array *b,
                   tn_array *out) {
    return PY_EITHER(call, out, tn_where, tn_where_into, condition, a, b);
}

/* ---- The methods that Dask, and code written for NumPy, count on */

/* A method's one sequence, or else the tuple of its separate arguments. */
static PyObject *gathered(PyObject *arguments) {
    return Py_SIZE(arguments) == 1 ? PyTuple_GetItem(arguments, 0) : arguments;
}

PyObject *py_array_reshape(py_call *call, PyObject *self, PyObject *shape) {
    py_shape extents;
    if (!py_to_shape(call, "shape", gathered(shape), &extents)) return NULL;
    return py_reshape(call, py_operand(call, self), &extents, TN_COPY_IF_NEEDED);
}

PyObject *py_array_squeeze(py_call *call, PyObject *self, const py_axes *axis) {
    return py_squeeze(call, py_array_of(self), axis);
}

PyObject *py_array_transpose(py_call *call, PyObject *self, PyObject *axes) {
    py_axes order;
    if (Py_SIZE(axes) == 0 || gathered(axes) == Py_None)
        return py_wrap(py_reversed_axes(py_array_of(self)));
    if (!py_to_axes(call, "axes", gathered(axes), &order)) return NULL;
    return py_permute_dims(call, py_array_of(self), &order);
}
