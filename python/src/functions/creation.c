/* The functions that make arrays, or convert one to another dtype, device or order. */
#include "calls.h"
#include "import/dlpack.h"
#include "import/nested.h"

#include <math.h>

/* x in a dtype, on a device and in an order, each of which may be left open. */
static tn_array *convert(const tn_array *x, tn_dtype dtype, tn_device *device, tn_copying copy,
                         int order) {
    if (order < 0 || py_is_dense(x, order)) return tn_asarray(x, dtype, device, copy);
    tn_array *result =
        tn_empty(tn_ndim(x), tn_shape(x), dtype ? dtype : tn_dtype_of(x), order, device);
    if (tn_assign(result, x) == TN_OK) return result;
    tn_release(result);
    return NULL;
}

PyObject *py_asarray(py_call *call, PyObject *obj, tn_dtype dtype, tn_device *device,
                     tn_copying copy, int order) {
    py_import import = {.cast_to = dtype};
    if (py_is_array(obj))
        import.array = py_array_of(obj);
    else if (!py_is_number(obj) && !PyList_CheckExact(obj) && !PyTuple_CheckExact(obj) &&
             py_import_values(call, "obj", obj, &import) == PY_FAILED)
        return NULL;
    /* Another library's host array goes to the default device, as Python's own values do. */
    bool stays = import.array && (py_is_array(obj) || copy == TN_COPY_NEVER ||
                                  tn_device_of(import.array) != py_cpu);
    if (!device && stays) device = tn_device_of(import.array);
    if (!device && !py_to_placement(call, "device", Py_None, &device)) return NULL;
    if (!import.array) {
        import = (py_import){.array = py_from_nested(call, obj, dtype, device), .copied = true};
        if (!import.array) return NULL;
    }

    const tn_array *x = import.array;
    bool reorders = order >= 0 && !py_is_dense(x, order);
    if (copy == TN_COPY_NEVER && (import.copied || import.indirect || reorders))
        return py_fail(call, PyExc_ValueError, "%s needs a copy, but copy is False",
                       import.copied || import.indirect ? "obj" : "the order");
    /* The result is the caller's own, whether the library gave a copy or a read-only view. */
    if (import.indirect) copy = TN_COPY_ALWAYS;
    if (import.copied) copy = TN_COPY_IF_NEEDED;
    if (copy != TN_COPY_ALWAYS && !reorders && device == tn_device_of(x) &&
        (!dtype || dtype == tn_dtype_of(x)))
        return py_is_array(obj) ? py_share(obj) : py_wrap(tn_retain(x));
    py_count_array(call, x);
    return PY_NEW(call, convert(x, dtype, device, copy, order));
}

PyObject *py_from_dlpack(py_call *call, PyObject *x, tn_device *device, tn_copying copy) {
    py_import import = {0};
    py_traits traits;
    if (py_is_array(x))
        import.array = py_array_of(x);
    else if (!py_traits_of(x, &traits) || !py_vet(call, "x", x, &traits) ||
             !py_import_by_method(call, x, &traits, device && copy != TN_COPY_NEVER, &import))
        return NULL;
    if (!device) device = tn_device_of(import.array);
    bool moves = device != tn_device_of(import.array);
    if (copy == TN_COPY_NEVER && (import.copied || moves))
        return py_fail(call, PyExc_BufferError, "%s needs a copy, but copy is False",
                       moves ? "another device" : "misaligned memory");
    if (!moves && (copy != TN_COPY_ALWAYS || import.copied))
        return py_wrap(tn_retain(import.array));
    py_count_array(call, import.array);
    return PY_NEW(call, tn_to_device(import.array, device));
}

PyObject *py_astype(py_call *call, PyObject *x, tn_dtype dtype, bool copy, tn_device *device) {
    return py_asarray(call, x, dtype, device, copy ? TN_COPY_ALWAYS : TN_COPY_IF_NEEDED, -1);
}

PyObject *py_array_astype(py_call *call, PyObject *self, tn_dtype dtype, bool copy,
                          tn_device *device) {
    return py_astype(call, self, dtype, copy, device);
}

PyObject *py_array_copy(py_call *call, PyObject *self, int order) {
    const tn_array *x = py_operand(call, self);
    return PY_NEW(call, tn_copy(x, order));
}

PyObject *py_array_to_device(py_call *call, PyObject *self, tn_device *device, PyObject *stream) {
    if (stream) return py_fail(call, PyExc_ValueError, "stream must be None");
    return py_array_astype(call, self, TN_DEFAULT_DTYPE, false, device);
}

PyObject *py_empty(py_call *call, const py_shape *shape, tn_dtype dtype, tn_device *device,
                   int order) {
    py_expect(call, py_elements(shape));
    return PY_NEW(call, tn_empty(shape->count, shape->values, dtype, order, device));
}

/* A column-major array is a row-major one of the reversed shape, with its axes reversed. */
static PyObject *in_order(py_call *call, tn_array *stored, int order) {
    if (order == TN_ROW_MAJOR) return py_wrap(stored);
    return py_hold(call, stored) ? py_wrap(py_reversed_axes(stored)) : NULL;
}

static PyObject *constant(py_call *call, const py_shape *shape, tn_dtype dtype, tn_device *device,
                          int order, __typeof__(tn_zeros) *make) {
    py_shape stored;
    py_shape_in_memory(&stored, shape, order);
    py_expect(call, py_elements(shape));
    return in_order(call, PY_MAKE(call, make(stored.count, stored.values, dtype, device)), order);
}

PyObject *py_zeros(py_call *call, const py_shape *shape, tn_dtype dtype, tn_device *device,
                   int order) {
    return constant(call, shape, dtype, device, order, tn_zeros);
}

PyObject *py_ones(py_call *call, const py_shape *shape, tn_dtype dtype, tn_device *device,
                  int order) {
    return constant(call, shape, dtype, device, order, tn_ones);
}

PyObject *py_full(py_call *call, const py_shape *shape, const tn_array *fill_value, tn_dtype dtype,
                  tn_device *device, int order) {
    if (!py_check_fits(call, "fill_value", fill_value, dtype)) return NULL;
    py_shape stored;
    py_shape_in_memory(&stored, shape, order);
    py_expect(call, py_elements(shape));
    return in_order(call,
                    PY_MAKE(call, tn_full(stored.count, stored.values, fill_value, dtype, device)),
                    order);
}

PyObject *py_empty_like(py_call *call, const tn_array *x, tn_dtype dtype, tn_device *device) {
    return PY_NEW(call, tn_empty_like(x, dtype, device ? device : tn_device_of(x)));
}

PyObject *py_zeros_like(py_call *call, const tn_array *x, tn_dtype dtype, tn_device *device) {
    return PY_NEW(call, tn_zeros_like(x, dtype, device ? device : tn_device_of(x)));
}

PyObject *py_ones_like(py_call *call, const tn_array *x, tn_dtype dtype, tn_device *device) {
    return PY_NEW(call, tn_ones_like(x, dtype, device ? device : tn_device_of(x)));
}

PyObject *py_full_like(py_call *call, const tn_array *x, const tn_array *fill_value, tn_dtype dtype,
                       tn_device *device) {
    if (!py_check_fits(call, "fill_value", fill_value, dtype ? dtype : tn_dtype_of(x))) return NULL;
    return PY_NEW(call, tn_full_like(x, fill_value, dtype, device ? device : tn_device_of(x)));
}

PyObject *py_arange(py_call *call, const tn_array *start, const tn_array *stop,
                    const tn_array *step, tn_dtype dtype, tn_device *device) {
    py_expect(call, fabs((py_estimate(call, stop, 0) - py_estimate(call, start, 0)) /
                         py_estimate(call, step, 1)));
    return PY_NEW(call, tn_arange(start, stop, step, dtype, device));
}

PyObject *py_linspace(py_call *call, const tn_array *start, const tn_array *stop, int64_t num,
                      tn_dtype dtype, tn_device *device, bool endpoint) {
    py_expect(call, (double)num);
    return PY_NEW(call, tn_linspace(start, stop, num, dtype, device, endpoint));
}

PyObject *py_eye(py_call *call, int64_t n_rows, PyObject *n_cols, int64_t k, tn_dtype dtype,
                 tn_device *device) {
    int64_t columns = n_rows;
    if (n_cols && !py_to_integer(call, "n_cols", n_cols, &columns)) return NULL;
    py_expect(call, (double)n_rows * (double)columns);
    return PY_NEW(call, tn_eye(n_rows, columns, k, dtype, device));
}

PyObject *py_tril(py_call *call, const tn_array *x, int64_t k) {
    return PY_NEW(call, tn_tril(x, k));
}

PyObject *py_triu(py_call *call, const tn_array *x, int64_t k) {
    return PY_NEW(call, tn_triu(x, k));
}

PyObject *py_meshgrid(py_call *call, const py_list *arrays, int indexing) {
    tn_array **results = (tn_array **)py_scratch(call, arrays->count, sizeof(tn_array *));
    if (!results) return NULL;
    double elements = 1;
    for (size_t i = 0; i < arrays->count; i++) elements *= (double)tn_size(arrays->arrays[i]);
    py_expect(call, elements);
    if (!PY_RUN(call, tn_meshgrid(results, arrays->count, arrays->arrays, indexing))) return NULL;
    return py_wrap_all(arrays->count, results);
}
