/* Arrays from Python numbers and nested sequences. Lists of numbers are read in one pass into a
 * host array of the widest dtype of their kind, and then cast. Anything else is stacked item by
 * item. */
#include "import/nested.h"

typedef enum { READ_DONE, READ_FAILED, READ_AGAIN, READ_IRREGULAR } read_outcome;

typedef struct {
    py_call *call;
    py_shape shape;
    tn_dtype wide;         /* what the numbers are read as */
    tn_dtype requested;    /* if given, `wide` is fixed; else it widens as numbers require */
    tn_dtype integers;     /* if given, what integers become when nothing is requested */
    tn_integer_info range; /* that integers must be in */
    bool overflowed;
    char *next;
} reader;

PyTypeObject *py_stand_in_type;

bool py_is_number(PyObject *object) {
    if (PyFloat_CheckExact(object) || PyLong_CheckExact(object) || PyBool_Check(object) ||
        Py_TYPE(object) == py_stand_in_type)
        return true;
    /* numpy.float64 is a float, but not a weak one. */
    return !PyObject_CheckBuffer(object) &&
           (PyLong_Check(object) || PyFloat_Check(object) || PyComplex_Check(object));
}

static bool is_list(PyObject *object) { return PyList_Check(object) || PyTuple_Check(object); }

/* A borrowed item, or NULL with an exception if the list has shrunk. */
static PyObject *item_at(PyObject *list, Py_ssize_t index) {
    return PyList_CheckExact(list) || PyList_Check(list) ? PyList_GetItem(list, index)
                                                         : PyTuple_GetItem(list, index);
}

static tn_dtype widest_of_kind(tn_dtype dtype) {
    if (tn_isdtype(dtype, TN_KIND_SIGNED_INTEGER)) return TN_INT64;
    if (tn_isdtype(dtype, TN_KIND_UNSIGNED_INTEGER)) return TN_UINT64;
    if (tn_isdtype(dtype, TN_KIND_REAL_FLOATING)) return TN_FLOAT64;
    return tn_isdtype(dtype, TN_KIND_COMPLEX_FLOATING) ? TN_COMPLEX128 : TN_BOOL;
}

static tn_dtype dtype_of_number(PyObject *number) {
    if (PyFloat_CheckExact(number)) return TN_FLOAT64;
    if (PyBool_Check(number)) return TN_BOOL;
    if (PyLong_CheckExact(number) || PyLong_Check(number)) return TN_INT64;
    return PyComplex_Check(number) ? TN_COMPLEX128 : TN_FLOAT64;
}

static read_outcome read_integer(reader *r, PyObject *integer) {
    int beyond = 0;
    long long value = PyLong_AsLongLongAndOverflow(integer, &beyond);
    uint64_t bits = (uint64_t)value;
    bool fits = !beyond && value >= r->range.min && (value < 0 || bits <= r->range.max);
    if (beyond > 0 && r->wide == TN_INT64 && !r->requested && !r->integers) {
        r->wide = TN_UINT64;
        return READ_AGAIN;
    }
    if (beyond > 0 && r->range.max == UINT64_MAX) {
        bits = PyLong_AsUnsignedLongLong(integer);
        fits = !PyErr_Occurred();
        PyErr_Clear();
    }
    /* Not an error yet: a float further on would make the whole array floating. */
    r->overflowed |= !fits;
    *(uint64_t *)r->next = bits;
    r->next += sizeof bits;
    return READ_DONE;
}

static read_outcome read_number(reader *r, PyObject *number) {
    tn_dtype own = dtype_of_number(number);
    /* The five wide dtypes are declared in the order in which they widen. */
    if (own > r->wide && !r->requested) {
        r->wide = own;
        return READ_AGAIN;
    }
    if (r->wide == TN_BOOL) {
        int truth = PyObject_IsTrue(number);
        *r->next++ = (char)(truth > 0);
        return truth < 0 ? READ_FAILED : READ_DONE;
    }
    if (own == TN_COMPLEX128 && r->wide != TN_COMPLEX128) {
        py_fail(r->call, PyExc_TypeError, "a complex number cannot be stored as %s",
                tn_dtype_name(r->requested));
        return READ_FAILED;
    }
    if (r->wide == TN_INT64 || r->wide == TN_UINT64) {
        if (own != TN_FLOAT64) return read_integer(r, number);
        PyObject *truncated = PyLong_FromDouble(PyFloat_AsDouble(number));
        read_outcome outcome = truncated ? read_integer(r, truncated) : READ_FAILED;
        Py_XDECREF(truncated);
        return outcome;
    }
    double *parts = (double *)r->next;
    parts[0] = own == TN_COMPLEX128 ? PyComplex_RealAsDouble(number) : PyFloat_AsDouble(number);
    if (r->wide == TN_COMPLEX128)
        parts[1] = own == TN_COMPLEX128 ? PyComplex_ImagAsDouble(number) : 0;
    r->next += r->wide == TN_COMPLEX128 ? 2 * sizeof(double) : sizeof(double);
    return parts[0] == -1 && PyErr_Occurred() ? READ_FAILED : READ_DONE;
}

static read_outcome read_nested(reader *r, PyObject *object, int depth) {
    bool number = py_is_number(object);
    if (depth == r->shape.count && number) return read_number(r, object);
    if (!number && !is_list(object)) return READ_IRREGULAR;
    if (number || depth == r->shape.count || Py_SIZE(object) != r->shape.values[depth]) {
        py_fail(r->call, PyExc_ValueError, "the nested sequences differ in length at depth %d",
                depth);
        return READ_FAILED;
    }
    if (PyErr_CheckSignals() < 0) return READ_FAILED;
    for (Py_ssize_t i = 0; i < r->shape.values[depth]; i++) {
        PyObject *item = item_at(object, i);
        if (!item) return READ_FAILED;
        Py_INCREF(item);
        read_outcome outcome = read_nested(r, item, depth + 1);
        Py_DECREF(item);
        if (outcome != READ_DONE) return outcome;
    }
    return READ_DONE;
}

static bool fail_depth(py_call *call) {
    return py_fail(call, PyExc_ValueError, "the sequences are nested more than %d deep",
                   TN_MAX_DIMS);
}

/* Takes the shape, and a first guess at the dtype, from the first item at each depth. */
static read_outcome survey(reader *r, PyObject *object) {
    for (r->shape.count = 0; object && is_list(object);) {
        if (r->shape.count == TN_MAX_DIMS) {
            fail_depth(r->call);
            return READ_FAILED;
        }
        r->shape.values[r->shape.count++] = Py_SIZE(object);
        object = Py_SIZE(object) ? item_at(object, 0) : NULL;
    }
    if (object && !py_is_number(object)) return READ_IRREGULAR;
    r->wide = object ? dtype_of_number(object) : TN_FLOAT64;
    if (r->requested) r->wide = widest_of_kind(r->requested);
    return READ_AGAIN;
}

/* Reads lists of numbers into a host array of r->wide. */
static read_outcome read_numbers(reader *r, PyObject *object, tn_array **host) {
    read_outcome outcome = survey(r, object);
    tn_dtype narrow = r->requested ? r->requested : r->integers;
    while (outcome == READ_AGAIN) {
        *host = py_hold(r->call,
                        tn_empty(r->shape.count, r->shape.values, r->wide, TN_ROW_MAJOR, py_cpu));
        if (!*host) return READ_FAILED;
        if (tn_isdtype(r->wide, TN_KIND_INTEGRAL) &&
            tn_iinfo(&r->range, narrow ? narrow : r->wide) != TN_OK) {
            py_raise();
            return READ_FAILED;
        }
        r->next = tn_data(*host);
        r->overflowed = false;
        outcome = read_nested(r, object, 0);
    }
    if (outcome != READ_DONE || !r->overflowed) return outcome;
    py_fail(r->call, PyExc_OverflowError, "an integer does not fit %s",
            tn_dtype_name(r->range.dtype));
    return READ_FAILED;
}

/* The cast happens on the host, because the device may lack the wide dtype. */
static tn_array *place(py_call *call, const tn_array *x, tn_dtype dtype, tn_device *device) {
    if (!dtype) {
        dtype = tn_dtype_of(x);
        if (!tn_device_supports(device, dtype))
            dtype = dtype == TN_FLOAT64 ? TN_FLOAT32 : TN_COMPLEX64;
    }
    py_expect(call, (double)tn_size(x));
    if (dtype != tn_dtype_of(x)) x = py_hold(call, PY_MAKE(call, tn_astype(x, dtype)));
    return x ? py_bring(call, x, device) : NULL;
}

static tn_array *from_nested(py_call *call, PyObject *object, tn_dtype dtype, tn_device *device,
                             int depth);

static tn_array *stack_items(py_call *call, PyObject *items, tn_dtype dtype, tn_device *device,
                             int depth) {
    size_t count = (size_t)Py_SIZE(items);
    tn_array **arrays = (tn_array **)py_scratch(call, count, sizeof(tn_array *));
    if (!arrays || PyErr_CheckSignals() < 0) return NULL;
    for (size_t i = 0; i < count; i++) {
        PyObject *item = PyTuple_GetItem(items, (Py_ssize_t)i);
        arrays[i] = from_nested(call, item, dtype, device, depth + 1);
        if (!arrays[i]) return NULL;
    }
    return py_hold(call, PY_MAKE(call, tn_stack(count, arrays, 0)));
}

/* An item that is an array. One of no axes stands for a number, and must fit as a number must. */
static tn_array *place_item(py_call *call, const tn_array *x, tn_dtype dtype, tn_device *device) {
    return py_check_fits(call, "an element", x, dtype) ? place(call, x, dtype, device) : NULL;
}

static tn_array *from_sequence(reader *r, PyObject *object, tn_device *device, int depth) {
    py_call *call = r->call;
    tn_array *host = NULL;
    read_outcome outcome = read_numbers(r, object, &host);
    if (outcome == READ_IRREGULAR) {
        PyObject *items = py_hold_object(call, PySequence_Tuple(object));
        return items ? stack_items(call, items, r->requested, device, depth) : NULL;
    }
    if (outcome != READ_DONE) return NULL;
    return place(call, host, r->integers && r->wide == TN_INT64 ? r->integers : r->requested,
                 device);
}

static tn_array *from_nested(py_call *call, PyObject *object, tn_dtype dtype, tn_device *device,
                             int depth) {
    if (depth > TN_MAX_DIMS) {
        fail_depth(call);
        return NULL;
    }
    if (py_is_array(object)) return place_item(call, py_operand(call, object), dtype, device);
    if (!py_is_number(object) && !is_list(object)) {
        py_import import = {.cast_to = dtype};
        py_outcome outcome = py_import_values(call, "an element", object, &import);
        if (outcome == PY_FAILED) return NULL;
        if (outcome == PY_CONVERTED) return place_item(call, import.array, dtype, device);
        if (PyUnicode_Check(object) || !PySequence_Check(object) || PySequence_Size(object) < 0) {
            py_fail_type(call, "an element", "a number, an array or a sequence", object);
            return NULL;
        }
        object = py_items_of(call, "an element", object);
        if (!object) return NULL;
    }
    return from_sequence(&(reader){.call = call, .requested = dtype}, object, device, depth);
}

tn_array *py_from_nested(py_call *call, PyObject *object, tn_dtype dtype, tn_device *device) {
    return from_nested(call, object, dtype, device, 0);
}

tn_array *py_from_list(py_call *call, PyObject *object, tn_dtype integers, tn_device *device) {
    return from_sequence(&(reader){.call = call, .integers = integers}, object, device, 0);
}

bool py_is_blank(PyObject *object) {
    for (int depth = 0; depth < TN_MAX_DIMS && is_list(object); depth++) {
        if (Py_SIZE(object) == 0) return true;
        object = item_at(object, 0);
    }
    return false;
}
