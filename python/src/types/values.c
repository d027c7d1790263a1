/* An array's elements as Python numbers, lists and text. */
#include "calls.h"
#include "import/foreign.h"
#include "types/slots.h"

/* The array on the host, in a dtype that `number_at` reads. */
static const tn_array *readable(py_call *call, PyObject *self) {
    const tn_array *x = py_array_of(self);
    if (!py_may_read(call->function, x, false)) return NULL;
    if (tn_device_of(x) != py_cpu) x = py_bring(call, x, py_cpu);
    if (!x) return NULL;
    tn_dtype dtype = tn_dtype_of(x);
    if (dtype != TN_FLOAT16 && dtype != TN_BFLOAT16) return x;
    x = py_hold(call, tn_astype(x, TN_FLOAT32));
    return x && py_may_read(call->function, x, false) ? x : NULL;
}

static PyObject *number_at(const void *data, int64_t index, tn_dtype dtype) {
    const float *floats = data;
    const double *doubles = data;
    switch (dtype) {
    case TN_BOOL: return PyBool_FromLong(((const uint8_t *)data)[index]);
    case TN_INT8: return PyLong_FromLong(((const int8_t *)data)[index]);
    case TN_INT16: return PyLong_FromLong(((const int16_t *)data)[index]);
    case TN_INT32: return PyLong_FromLong(((const int32_t *)data)[index]);
    case TN_INT64: return PyLong_FromLongLong(((const int64_t *)data)[index]);
    case TN_UINT8: return PyLong_FromLong(((const uint8_t *)data)[index]);
    case TN_UINT16: return PyLong_FromLong(((const uint16_t *)data)[index]);
    case TN_UINT32: return PyLong_FromUnsignedLong(((const uint32_t *)data)[index]);
    case TN_UINT64: return PyLong_FromUnsignedLongLong(((const uint64_t *)data)[index]);
    case TN_FLOAT32: return PyFloat_FromDouble(floats[index]);
    case TN_FLOAT64: return PyFloat_FromDouble(doubles[index]);
    case TN_COMPLEX64: return PyComplex_FromDoubles(floats[2 * index], floats[2 * index + 1]);
    default: return PyComplex_FromDoubles(doubles[2 * index], doubles[2 * index + 1]);
    }
}

static PyObject *nested_list(const tn_array *x, int axis, int64_t offset) {
    if (axis == tn_ndim(x)) return number_at(tn_data(x), offset, tn_dtype_of(x));
    int64_t extent = tn_shape(x)[axis], stride = tn_strides(x)[axis];
    const void *data = axis + 1 == tn_ndim(x) ? tn_data(x) : NULL;
    tn_dtype dtype = tn_dtype_of(x);
    PyObject *list = PyErr_CheckSignals() < 0 ? NULL : PyList_New(extent);
    for (int64_t i = 0; list && i < extent; i++) {
        int64_t index = offset + i * stride;
        PyObject *item = data ? number_at(data, index, dtype) : nested_list(x, axis + 1, index);
        if (!item || PyList_SetItem(list, i, item) < 0) Py_CLEAR(list);
    }
    return list;
}

PyObject *py_array_tolist(py_call *call, PyObject *self) {
    /* The lists would be built one by one until the system ended the process. */
    int64_t size = tn_size(py_array_of(self));
    if (size > tn_device_memory(py_cpu) / (int64_t)sizeof(PyObject *))
        return py_fail(call, PyExc_MemoryError, "lists of %lld numbers do not fit in memory",
                       (long long)size);
    const tn_array *x = readable(call, self);
    return x ? nested_list(x, 0, 0) : NULL;
}

static PyObject *only_element(py_call *call, PyObject *self) {
    int64_t size = tn_size(py_array_of(self));
    if (size != 1)
        return py_fail(call, PyExc_ValueError, "the array must have one element, not %lld",
                       (long long)size);
    const tn_array *x = readable(call, self);
    return x ? number_at(tn_data(x), 0, tn_dtype_of(x)) : NULL;
}

PyObject *py_array_item(py_call *call, PyObject *self, PyObject *index) {
    py_shape place = {0};
    if (index && !py_to_shape(call, "index", index, &place)) return NULL;
    if (place.count == 0) return only_element(call, self);
    const tn_array *x = py_array_of(self);
    const int ndim = tn_ndim(x);
    if (place.count == 1) {
        const int64_t size = tn_size(x);
        int64_t flat = place.values[0];
        if (flat < -size || flat >= size)
            return py_fail(call, PyExc_IndexError, "index is %lld, but there are %lld elements",
                           (long long)flat, (long long)size);
        if (flat < 0) flat += size;
        for (int axis = ndim - 1; axis >= 0; flat /= tn_shape(x)[axis--])
            place.values[axis] = flat % tn_shape(x)[axis];
    } else if (place.count != ndim) {
        return py_fail(call, PyExc_ValueError, "index has %d entries, but the array has %d axes",
                       place.count, ndim);
    }
    PyObject *key = py_hold_object(call, py_integer_tuple(ndim, place.values, 1));
    PyObject *element = key ? py_hold_object(call, py_getitem(self, key)) : NULL;
    return element ? only_element(call, element) : NULL;
}

/* The value of a 0-d array of one of the kinds. */
static PyObject *scalar_value(const char *function, PyObject *self, tn_kind kinds) {
    const tn_array *x = py_array_of(self);
    py_call call;
    py_begin(&call, function);
    if (tn_ndim(x) != 0)
        return py_fail(&call, PyExc_TypeError, "the array must be 0-d, not %d-d", tn_ndim(x));
    if (!tn_isdtype(tn_dtype_of(x), kinds))
        return py_fail(&call, PyExc_TypeError, "an array of %s cannot be converted",
                       tn_dtype_name(tn_dtype_of(x)));
    return py_end(&call, only_element(&call, self));
}

/* Takes over the number's reference. */
static PyObject *converted(PyObject *number, PyTypeObject *type) {
    if (!number || Py_TYPE(number) == type) return number;
    PyObject *result = PyObject_CallFunctionObjArgs((PyObject *)type, number, NULL);
    Py_DECREF(number);
    return result;
}

enum {
    REAL_KINDS = TN_KIND_BOOL | TN_KIND_INTEGRAL | TN_KIND_REAL_FLOATING,
    ALL_KINDS = TN_KIND_BOOL | TN_KIND_NUMERIC
};

PyObject *py_int(PyObject *self) {
    return converted(scalar_value("int", self, REAL_KINDS), &PyLong_Type);
}

PyObject *py_index(PyObject *self) { return scalar_value("index", self, TN_KIND_INTEGRAL); }

PyObject *py_float(PyObject *self) {
    return converted(scalar_value("float", self, REAL_KINDS), &PyFloat_Type);
}

PyObject *py_array_complex(py_call *call, PyObject *self) {
    return converted(scalar_value("complex", self, ALL_KINDS), &PyComplex_Type);
}

int py_truth(PyObject *self) {
    py_call call;
    py_begin(&call, "bool");
    PyObject *number = py_end(&call, only_element(&call, self));
    int truth = number ? PyObject_IsTrue(number) : -1;
    Py_XDECREF(number);
    return truth;
}

static PyObject *text_of(py_call *call, PyObject *self) {
    const tn_array *x = py_operand(call, self);
    /* Another thread may change the elements, and so the length, between two tries. */
    for (size_t room = 4096;;) {
        char *text = py_scratch(call, room, 1);
        if (!text) return NULL;
        py_leave(call);
        int64_t length = tn_format(text, room, x);
        py_return(call);
        if (length < 0) return py_raise();
        if ((size_t)length < room) return PyUnicode_FromStringAndSize(text, length);
        room = (size_t)length + 1;
    }
}

PyObject *py_str(PyObject *self) {
    py_call call;
    py_begin(&call, "str");
    return py_end(&call, text_of(&call, self));
}

PyObject *py_repr(PyObject *self) {
    return py_call_python("tenon._support", "represent", "(ON)", self, py_str(self));
}

PyObject *py_array_format(py_call *call, PyObject *self, PyObject *format_spec) {
    if (!PyUnicode_Check(format_spec)) {
        py_fail_type(call, "format_spec", "a string", format_spec);
        return NULL;
    }
    if (PyUnicode_GetLength(format_spec) == 0) return py_str(self);
    PyObject *number = py_hold_object(call, scalar_value("format", self, ALL_KINDS));
    return number ? PyObject_Format(number, format_spec) : NULL;
}
