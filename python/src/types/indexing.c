/* Subscripts, length and iteration of the Array type. */
#include "import/nested.h"
#include "import/operands.h"
#include "types/slots.h"

/* Every axis may be indexed, as many added, and there may be an ellipsis. */
enum { MOST_ENTRIES = 2 * TN_MAX_DIMS + 1 };

typedef struct {
    int count;
    bool has_arrays;
    tn_index entries[MOST_ENTRIES];
} subscript;

Py_ssize_t py_length(PyObject *self) {
    const tn_array *x = py_array_of(self);
    if (tn_ndim(x) > 0) return tn_shape(x)[0];
    PyErr_SetString(PyExc_TypeError, "a 0-d array has no length and cannot be iterated over");
    return -1;
}

PyObject *py_iterate(PyObject *self) { return py_length(self) < 0 ? NULL : PySeqIter_New(self); }

PyObject *py_item_at(PyObject *self, Py_ssize_t index) {
    return py_wrap(tn_select(py_array_of(self), 0, index));
}

static bool to_slice(PyObject *slice, tn_index *entry) {
    Py_ssize_t start = 0, stop = 0, step = 0;
    if (PySlice_Unpack(slice, &start, &stop, &step) < 0) return false;
    /* Omitted and huge bounds come as the extremes, and the least of them would read as TN_END. */
    *entry =
        (tn_index){TN_INDEX_SLICE, start + (start == TN_END), stop + (stop == TN_END), step, NULL};
    return true;
}

static bool to_integer(py_call *call, PyObject *object, tn_index *entry) {
    int beyond = 0;
    *entry =
        (tn_index){TN_INDEX_INTEGER, PyLong_AsLongLongAndOverflow(object, &beyond), 0, 0, NULL};
    if (beyond) return py_fail(call, PyExc_IndexError, "an index does not fit 64 bits");
    return entry->start != -1 || !PyErr_Occurred();
}

/* Indices that are not in an Array are brought to x's device. */
static const tn_array *to_indices(py_call *call, const tn_array *x, PyObject *object) {
    if (py_is_array(object)) return py_operand(call, object);
    const tn_array *indices = NULL;
    py_outcome outcome = PY_DECLINED;
    if (PyBool_Check(object) || PyList_Check(object) || PyTuple_Check(object) ||
        PyRange_Check(object)) {
        indices = py_from_nested(call, object, TN_DEFAULT_DTYPE, py_cpu);
        if (indices && tn_size(indices) == 0) indices = py_hold(call, tn_astype(indices, TN_INT64));
        outcome = indices ? PY_CONVERTED : PY_FAILED;
    } else if (!py_is_number(object)) {
        outcome = py_try_operand(call, "an index", object, &indices);
    }
    if (outcome == PY_DECLINED)
        py_fail(call, PyExc_IndexError,
                "an index must be an integer, a slice, ..., None or an array, not %R",
                (PyObject *)Py_TYPE(object));
    return outcome == PY_CONVERTED ? py_bring(call, indices, tn_device_of(x)) : NULL;
}

/* Arrays have __index__ too, whatever their shape. */
static bool is_integer(PyObject *object) {
    if (PyLong_CheckExact(object)) return true;
    return !PyBool_Check(object) && PyIndex_Check(object) && !PySequence_Check(object) &&
           !PyObject_HasAttrString(object, "__dlpack__");
}

static bool to_entry(py_call *call, const tn_array *x, PyObject *object, tn_index *entry) {
    if (PySlice_Check(object)) return to_slice(object, entry);
    if (object == Py_None || object == Py_Ellipsis) {
        *entry = (tn_index){.kind = object == Py_None ? TN_INDEX_NEW_AXIS : TN_INDEX_ELLIPSIS};
        return true;
    }
    if (is_integer(object)) return to_integer(call, object, entry);
    *entry = (tn_index){.kind = TN_INDEX_ARRAY, .array = to_indices(call, x, object)};
    if (!entry->array) return false;
    tn_dtype dtype = tn_dtype_of(entry->array);
    if (tn_isdtype(dtype, TN_KIND_BOOL | TN_KIND_INTEGRAL)) return true;
    return py_fail(call, PyExc_IndexError, "an index array must hold integers or bools, not %s",
                   tn_dtype_name(dtype));
}

static bool to_subscript(py_call *call, const tn_array *x, PyObject *key, subscript *s) {
    /* In the stable ABI PyTuple_Check is a call, which the usual keys are spared. */
    bool single = PySlice_Check(key) || key == Py_Ellipsis || PyLong_CheckExact(key);
    bool tuple = !single && (PyTuple_CheckExact(key) || PyTuple_Check(key));
    if (tuple && Py_SIZE(key) > MOST_ENTRIES)
        return py_fail(call, PyExc_IndexError, "%zd indices are too many", Py_SIZE(key));
    s->count = tuple ? (int)Py_SIZE(key) : 1;
    s->has_arrays = false;
    for (int i = 0; i < s->count; i++) {
        if (!to_entry(call, x, tuple ? PyTuple_GetItem(key, i) : key, &s->entries[i])) return false;
        s->has_arrays |= s->entries[i].kind == TN_INDEX_ARRAY;
    }
    return true;
}

PyObject *py_getitem(PyObject *self, PyObject *key) {
    const tn_array *x = py_array_of(self);
    py_call call;
    py_begin(&call, "getitem");
    subscript s;
    if (!to_subscript(&call, x, key, &s)) return py_end(&call, NULL);
    if (s.has_arrays) py_operand(&call, self);
    return py_end(&call, PY_NEW(&call, tn_getitem(x, s.count, s.entries)));
}

/* Whether a subscript is `...`, or `:` on an array that has an axis. */
static bool is_everything(const tn_array *x, const subscript *s) {
    const tn_index *entry = s->entries;
    if (s->count != 1) return false;
    return entry->kind == TN_INDEX_ELLIPSIS ||
           (entry->kind == TN_INDEX_SLICE && entry->start == 0 && entry->stop == PY_SSIZE_T_MAX &&
            entry->step == 1 && tn_ndim(x) > 0);
}

static bool is_one_element(const tn_array *x, const subscript *s) {
    for (int i = 0; i < s->count; i++)
        if (s->entries[i].kind != TN_INDEX_INTEGER) return false;
    return s->count == tn_ndim(x);
}

/* What is assigned to x, or NULL. */
static const tn_array *to_value(py_call *call, const tn_array *x, PyObject *object) {
    const tn_array *value = NULL;
    if (py_is_array(object) || py_is_number(object))
        return py_to_operand(call, "value", object, &value) ? value : NULL;
    if (PyList_Check(object) || PyTuple_Check(object))
        return py_from_nested(call, object, tn_dtype_of(x), tn_device_of(x));
    py_import import = {.cast_to = tn_dtype_of(x)};
    const py_outcome outcome = py_import_values(call, "value", object, &import);
    if (outcome == PY_DECLINED) py_fail_type(call, "value", "an array or a number", object);
    if (outcome != PY_CONVERTED) return NULL;
    py_count_array(call, import.array);
    return import.array;
}

/* A Python float or int that needs no check here before it is stored in x: the library checks an
 * integer's range. NULL, without an error, for anything else or if there is no memory. */
static tn_array *plain_number(const tn_array *x, PyObject *object) {
    if (PyFloat_CheckExact(object)) {
        const tn_dtype dtype = tn_dtype_of(x);
        return dtype == TN_FLOAT32 || dtype == TN_FLOAT64 ? tn_scalar(PyFloat_AsDouble(object))
                                                          : NULL;
    }
    int beyond = 1;
    const long long value =
        PyLong_CheckExact(object) ? PyLong_AsLongLongAndOverflow(object, &beyond) : 0;
    return beyond ? NULL : tn_scalar_int(value);
}

static PyObject *assign(py_call *call, PyObject *self, PyObject *key, PyObject *object) {
    tn_array *x = py_array_of(self);
    subscript s;
    if (!object) return py_fail(call, PyExc_ValueError, "an array's elements cannot be deleted");
    if (!to_subscript(call, x, key, &s)) return NULL;
    const bool quick = is_one_element(x, &s) && tn_device_of(x) == py_cpu;
    tn_array *number = quick ? plain_number(x, object) : NULL;
    if (number) {
        PyObject *none = PY_DO(call, tn_setitem(x, s.count, s.entries, number));
        tn_release(number);
        return none;
    }
    if (!quick) py_operand(call, self);
    const tn_array *value = to_value(call, x, object);
    if (!value) return NULL;
    /* The library checks a Python integer, and an Array is cast. */
    if (!PyLong_CheckExact(object) && !py_is_array(object) &&
        !py_check_fits(call, "value", value, tn_dtype_of(x)))
        return NULL;
    if (call->huge_integers && !py_admit_huge(call, tn_dtype_of(x), NULL, 0, NULL)) return NULL;
    /* tn_assign does not drop a value's leading axes of extent 1, as a subscript does. */
    if (is_everything(x, &s) && tn_ndim(value) <= tn_ndim(x))
        return PY_DO(call, tn_assign(x, value));
    return PY_DO(call, tn_setitem(x, s.count, s.entries, value));
}

int py_setitem(PyObject *self, PyObject *key, PyObject *value) {
    py_call call;
    py_begin(&call, "setitem");
    PyObject *none = py_end(&call, assign(&call, self, key, value));
    Py_XDECREF(none);
    return none ? 0 : -1;
}
