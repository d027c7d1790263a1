/* Converting operands and outputs that are not Array objects, and lists of either.
 *
 * A plain list of Arrays is read without taking references, which is safe because it is converted
 * last and the call keeps the GIL. A long call, or a list with foreign items, works on a tuple of
 * the items instead, so that nothing that changes the list can free a piece. */
#include "import/operands.h"

#include "import/ndarray.h"
#include "import/nested.h"

#include <stdio.h>

/* Elements per piece that a list may have before they count towards a long call. Holding a piece
 * while the GIL is let go costs about as much as copying this many. */
enum { PIECE_ALLOWANCE = 128 };

static tn_array *weak_integer(py_call *call, PyObject *number) {
    int beyond = 0;
    long long value = PyLong_AsLongLongAndOverflow(number, &beyond);
    if (!beyond) return py_hold(call, tn_scalar_int(value));
    unsigned long long large = PyLong_AsUnsignedLongLong(number);
    if (!PyErr_Occurred()) return py_hold(call, tn_scalar_uint(large));
    PyErr_Clear();
    double huge = PyLong_AsDouble(number);
    if (PyErr_Occurred()) {
        py_fail(call, PyExc_OverflowError, "an integer is too large for any dtype");
        return NULL;
    }
    call->huge_integers++;
    return py_hold(call, tn_scalar(huge));
}

static tn_array *weak_scalar(py_call *call, PyObject *number) {
    if (PyFloat_CheckExact(number)) return py_hold(call, tn_scalar(PyFloat_AsDouble(number)));
    if (Py_TYPE(number) == py_stand_in_type) {
        number = py_hold_object(call, PyObject_CallMethod(number, "_operand", NULL));
        if (!number || py_is_array(number)) return number ? py_array_of(number) : NULL;
    }
    if (PyBool_Check(number)) return py_hold(call, tn_scalar_bool(number == Py_True));
    if (PyLong_CheckExact(number) || PyLong_Check(number)) return weak_integer(call, number);
    if (!PyComplex_Check(number)) return py_hold(call, tn_scalar(PyFloat_AsDouble(number)));
    return py_hold(
        call, tn_scalar_complex(PyComplex_RealAsDouble(number), PyComplex_ImagAsDouble(number)));
}

bool py_admit_huge(py_call *call, tn_dtype dtype, const py_list *list, size_t count,
                   tn_array *const *operands) {
    const tn_kind floating = TN_KIND_REAL_FLOATING | TN_KIND_COMPLEX_FLOATING;
    if (dtype == TN_DEFAULT_DTYPE && list && list->count) dtype = tn_dtype_of(list->arrays[0]);
    int floats = 0;
    for (size_t i = 0; i < count; i++)
        floats += operands[i] != tn_none() && tn_isdtype(tn_dtype_of(operands[i]), floating);
    if (dtype == TN_DEFAULT_DTYPE ? floats > call->huge_integers : tn_isdtype(dtype, floating))
        return true;
    return py_fail(call, PyExc_OverflowError, "an integer does not fit 64 bits");
}

static bool is_list(PyObject *object) { return PyList_Check(object) || PyTuple_Check(object); }

/* Nested lists go where the latest operand is. Empty ones have no dtype, and take that operand's.
 */
static tn_array *from_list(py_call *call, const char *name, PyObject *object, tn_dtype integers) {
    tn_device *device = call->latest ? tn_device_of(call->latest) : NULL;
    if (!device && !py_to_placement(call, name, Py_None, &device)) return NULL;
    tn_array *x = call->latest && py_is_blank(object)
                      ? py_from_nested(call, object, tn_dtype_of(call->latest), device)
                      : py_from_list(call, object, integers, device);
    if (x) py_count_array(call, x);
    return x;
}

py_outcome py_try_operand(py_call *call, const char *name, PyObject *object, const tn_array **x) {
    if (!py_is_ndarray(object) && py_is_number(object)) {
        *x = weak_scalar(call, object);
        return *x ? PY_CONVERTED : PY_FAILED;
    }
    if (is_list(object)) {
        *x = from_list(call, name, object, TN_DEFAULT_DTYPE);
        return *x ? PY_CONVERTED : PY_FAILED;
    }
    py_import import = {0};
    py_outcome outcome = py_import_values(call, name, object, &import);
    if (outcome != PY_CONVERTED) return outcome;
    py_count_array(call, import.array);
    *x = import.array;
    return PY_CONVERTED;
}

bool py_to_other_operand(py_call *call, const char *name, PyObject *object, const tn_array **x) {
    py_outcome outcome = py_try_operand(call, name, object, x);
    if (outcome == PY_DECLINED) py_fail_type(call, name, "an array or a number", object);
    return outcome == PY_CONVERTED;
}

bool py_to_numbers(py_call *call, const char *name, PyObject *object, const tn_array **x,
                   bool *listed) {
    *listed = false;
    if (py_is_array(object)) return py_to_operand(call, name, object, x);
    if (!is_list(object) && !py_is_number(object)) {
        const py_outcome outcome = py_try_operand(call, name, object, x);
        if (outcome != PY_DECLINED) return outcome == PY_CONVERTED;
        if (!PySequence_Check(object) || PyUnicode_Check(object)) {
            py_fail_type(call, name, "an array or a sequence of numbers", object);
            return false;
        }
    }
    *listed = true;
    *x = py_from_nested(call, object, TN_DEFAULT_DTYPE, py_cpu);
    if (*x) py_count_array(call, *x);
    return *x;
}

const tn_array *py_as_integers(py_call *call, const tn_array *x) {
    return tn_size(x) == 0
               ? py_hold(call, PY_MAKE(call, tn_empty_like(x, TN_INT64, tn_device_of(x))))
               : x;
}

bool py_to_other_output(py_call *call, const char *name, PyObject *object, tn_array **x) {
    py_import import = {0};
    py_outcome outcome = py_import_any(call, name, object, &import);
    if (outcome == PY_DECLINED) py_fail_type(call, name, "an array", object);
    if (outcome != PY_CONVERTED) return false;
    if (import.copied)
        return py_fail(call, PyExc_ValueError,
                       "%s cannot be used in place: it is misaligned or in another byte order",
                       name);
    py_count_array(call, import.array);
    *x = import.array;
    return true;
}

static bool make_room(py_call *call, py_list *list, Py_ssize_t count) {
    list->count = (size_t)count;
    list->arrays = count <= PY_SHORT_LIST
                       ? list->few
                       : (tn_array **)py_scratch(call, list->count, sizeof(tn_array *));
    return list->arrays;
}

int64_t py_room_to_borrow(const py_call *call, size_t count) {
    const int64_t allowance = (int64_t)count * PIECE_ALLOWANCE;
    return PY_LONG_WORK + (allowance < PY_LONG_BOUND ? allowance : PY_LONG_BOUND) - call->work;
}

/* Fills the list from a list or tuple of Array objects without holding them, if the call is short
 * enough to keep the GIL. */
static bool borrow(py_call *call, PyObject *sequence, py_list *list) {
    PyObject *(*item_at)(PyObject *, Py_ssize_t) =
        PyList_CheckExact(sequence) ? PyList_GetItem : PyTuple_GetItem;
    const PyTypeObject *type = py_array_type;
    Py_ssize_t count = (Py_ssize_t)list->count;
    tn_array **arrays = list->arrays;
    int64_t room = py_room_to_borrow(call, list->count);
    for (Py_ssize_t i = 0; i < count; i++) {
        py_array *item = (py_array *)item_at(sequence, i);
        if (PY_UNLIKELY(Py_TYPE(&item->base) != type)) return false;
        if (PY_UNLIKELY(!item->weight)) py_measure(item, item->array);
        room -= item->weight;
        if (PY_UNLIKELY(room < 0)) return false;
        arrays[i] = item->array;
    }
    call->borrows = count > 0 && PyList_CheckExact(sequence);
    return true;
}

/* Puts the item's position into the message of the exception that its conversion raised. */
static void name_item(py_call *call, const char *name, Py_ssize_t index, PyObject *item,
                      bool outputs) {
    if (!PyErr_ExceptionMatches(PyExc_TypeError) && !PyErr_ExceptionMatches(PyExc_ValueError) &&
        !PyErr_ExceptionMatches(PyExc_BufferError))
        return;
    PyObject *type = NULL, *value = NULL, *traceback = NULL;
    PyErr_Fetch(&type, &value, &traceback);
    /* Building each item's name beforehand would cost more than converting it, so the conversion
     * is repeated. */
    char label[64];
    snprintf(label, sizeof label, "%s[%zd]", name, index);
    tn_array *x = NULL;
    if (outputs ? py_to_other_output(call, label, item, &x)
                : py_to_other_operand(call, label, item, (const tn_array **)&x)) {
        PyErr_Restore(type, value, traceback);
        return;
    }
    Py_XDECREF(type);
    Py_XDECREF(value);
    Py_XDECREF(traceback);
}

/* Python's lists among the pieces have no dtype of their own, so they must not drag the others into
 * float64. Empty ones take the dtype of a piece that has one, and where one list needs uint64, the
 * integers of all become that. */
static bool agree(py_call *call, PyObject *items, py_list *list) {
    tn_dtype common = TN_DEFAULT_DTYPE;
    bool needs_unsigned = false, floating = false;
    for (Py_ssize_t i = 0; i < Py_SIZE(items); i++) {
        PyObject *item = PyTuple_GetItem(items, i);
        if (py_is_blank(item)) continue;
        tn_dtype dtype = tn_dtype_of(list->arrays[i]);
        if (!common && !py_is_number(item)) common = dtype;
        needs_unsigned |= dtype == TN_UINT64 && is_list(item);
        floating |= !tn_isdtype(dtype, TN_KIND_BOOL | TN_KIND_INTEGRAL);
    }
    needs_unsigned &= !floating;
    for (Py_ssize_t i = 0; common && i < Py_SIZE(items); i++) {
        PyObject *item = PyTuple_GetItem(items, i);
        tn_dtype dtype = tn_dtype_of(list->arrays[i]);
        bool blank = py_is_blank(item);
        tn_dtype wanted = needs_unsigned ? TN_UINT64 : common;
        if (blank ? dtype == wanted : !(needs_unsigned && dtype == TN_INT64 && is_list(item)))
            continue;
        list->arrays[i] = py_from_nested(call, item, wanted, tn_device_of(list->arrays[i]));
        if (!list->arrays[i]) return false;
    }
    return true;
}

/* An empty list has no shape either, so among ragged pieces it takes the rows of the others. */
static bool shape_blanks(py_call *call, PyObject *items, py_list *list) {
    size_t first = 0;
    while (first < list->count && py_is_blank(PyTuple_GetItem(items, (Py_ssize_t)first))) first++;
    if (first == list->count || tn_ndim(list->arrays[first]) < 2) return true;
    for (size_t i = 0; i < list->count; i++) {
        if (tn_ndim(list->arrays[i]) != 1 || !py_is_blank(PyTuple_GetItem(items, (Py_ssize_t)i)))
            continue;
        list->arrays[i] = py_hold(call, tn_slice(list->arrays[first], 0, 0, 0, 1));
        if (!list->arrays[i]) return false;
    }
    return true;
}

/* The dtype of the call's `out` if that is an integer one. It was the last operand before the list.
 */
static tn_dtype stored_integers(const py_call *call) {
    tn_dtype dtype = call->out ? tn_dtype_of(call->latest) : TN_DEFAULT_DTYPE;
    return tn_isdtype(dtype, TN_KIND_INTEGRAL) ? dtype : TN_DEFAULT_DTYPE;
}

PyObject *py_listed(py_call *call, const char *name, PyObject *object) {
    if (PyList_CheckExact(object) || PyTuple_CheckExact(object)) return object;
    if (PySequence_Check(object) && PySequence_Size(object) >= 0)
        return py_items_of(call, name, object);
    if (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_TypeError)) return NULL;
    PyErr_Clear();
    /* An iterator may compute its items on a GPU. */
    py_doubt_lenders(call);
    return py_hold_object(
        call, py_call_python("tenon._foreign", "iterated", "(ssO)", call->function, name, object));
}

typedef enum { OPERANDS, RAGGED_OPERANDS, OUTPUTS } list_kind;

static bool to_list(py_call *call, const char *name, PyObject *object, py_list *list,
                    list_kind kind) {
    const bool outputs = kind == OUTPUTS;
    object = py_listed(call, name, object);
    if (!object || !make_room(call, list, Py_SIZE(object))) return false;
    if (borrow(call, object, list)) return true;
    /* The tuple keeps the items alive whatever becomes of the sequence. */
    PyObject *items = py_items_of(call, name, object);
    if (!items || !make_room(call, list, Py_SIZE(items))) return false;
    double bound = call->bound;
    uint8_t huge_integers = call->huge_integers;
    tn_dtype integers = stored_integers(call);
    bool has_lists = false;
    for (Py_ssize_t i = 0; i < Py_SIZE(items); i++) {
        PyObject *item = PyTuple_GetItem(items, i);
        tn_array **x = &list->arrays[i];
        if (py_is_array(item)) {
            *x = py_operand(call, item);
        } else if (!outputs && (PyList_CheckExact(item) || PyTuple_CheckExact(item))) {
            has_lists = true;
            *x = from_list(call, name, item, integers);
            if (!*x) return false;
        } else if (!(outputs ? py_to_other_output(call, name, item, x)
                             : py_to_other_operand(call, name, item, (const tn_array **)x))) {
            name_item(call, name, i, item, outputs);
            return false;
        }
        if (call->huge_integers != huge_integers)
            return py_fail(call, PyExc_OverflowError, "%s[%zd] does not fit 64 bits", name, i);
    }
    call->bound = bound; /* pieces do not broadcast */
    if (!has_lists) return true;
    return agree(call, items, list) && (kind != RAGGED_OPERANDS || shape_blanks(call, items, list));
}

bool py_to_operands(py_call *call, const char *name, PyObject *object, py_list *list) {
    return to_list(call, name, object, list, OPERANDS);
}

bool py_to_ragged_operands(py_call *call, const char *name, PyObject *object, py_list *list) {
    return to_list(call, name, object, list, RAGGED_OPERANDS);
}

bool py_to_outputs(py_call *call, const char *name, PyObject *object, py_list *list) {
    return to_list(call, name, object, list, OUTPUTS);
}

bool py_to_dtype_of(py_call *call, const char *name, PyObject *object, tn_dtype *dtype) {
    py_import import = {0};
    if (py_is_array(object))
        import.array = py_array_of(object);
    else if (Py_TYPE(object) != py_dtype_type && !PyType_Check(object) &&
             !PyUnicode_CheckExact(object) &&
             py_import_values(call, name, object, &import) == PY_FAILED)
        return false;
    if (!import.array) return py_to_dtype(call, name, object, dtype);
    *dtype = tn_dtype_of(import.array);
    return true;
}
