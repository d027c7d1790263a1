/* Walks a call's arguments beside a pattern's rows, and picks out the arrays and floats. */
#include "compile/match.h"

#include "types/joint.h"
#include "types/segments.h"

bool py_pointers_grow(py_call *call, py_pointers *list, Py_ssize_t more) {
    const Py_ssize_t capacity = 2 * (list->count + more);
    void **items = py_scratch(call, (size_t)capacity, sizeof *items);
    if (!items) return false;
    list->items = memcpy(items, list->items, (size_t)list->count * sizeof *items);
    list->capacity = capacity;
    return true;
}

tn_array *py_import_argument(py_call *call, PyObject *object, bool *copied) {
    py_import import = {0};
    const py_outcome outcome = py_import_values(call, "an argument", object, &import);
    if (outcome == PY_DECLINED) py_fail_type(call, "an argument", "an array", object);
    if (outcome != PY_CONVERTED) return NULL;
    const tn_array *x = import.array;
    *copied = import.copied || import.indirect;
    return *copied ? py_hold(call, tn_broadcast_to(x, tn_ndim(x), tn_shape(x))) : import.array;
}

static py_outcome keep(py_arguments *found, py_pointers *list, PyObject *object) {
    if (!py_append(found->call, list, object)) return PY_FAILED;
    Py_INCREF(object);
    return PY_CONVERTED;
}

static py_outcome take_array(py_arguments *found, PyObject *object) {
    tn_array *x = NULL;
    if (py_is_array(object)) {
        x = py_array_of(object);
    } else {
        const int known = PySet_Contains(found->array_types, (PyObject *)Py_TYPE(object));
        if (known <= 0) return known < 0 ? PY_FAILED : PY_DECLINED;
        bool copied = false;
        x = py_import_argument(found->call, object, &copied);
    }
    return x && py_append(found->call, &found->arrays, x) ? keep(found, &found->holders, object)
                                                          : PY_FAILED;
}

static py_outcome take_joint(py_arguments *found, const py_row *row, PyObject *object) {
    const py_joint *joint = (py_joint *)object;
    if ((PyObject *)Py_TYPE(object) != row->x || joint->count != row->a || joint->axis != row->b)
        return PY_DECLINED;
    if (!py_joint_of(found->call, object) || !py_reserve(found->call, &found->arrays, row->a) ||
        !py_reserve(found->call, &found->holders, row->a))
        return PY_FAILED;
    for (Py_ssize_t i = 0; i < row->a; i++) {
        found->arrays.items[found->arrays.count++] = joint->members[i];
        found->holders.items[found->holders.count++] = py_share(object);
    }
    return PY_CONVERTED;
}

static py_outcome take_segments(py_arguments *found, PyObject *object) {
    if (Py_TYPE(object) != py_segments_type) return PY_DECLINED;
    tn_array *x = py_segments_argument(object);
    if (!x || !py_append(found->call, &found->arrays, x) ||
        keep(found, &found->holders, object) == PY_FAILED)
        return PY_FAILED;
    return keep(found, &found->objects, object);
}

static py_outcome agree(int equal) {
    return equal < 0 ? PY_FAILED : equal ? PY_CONVERTED : PY_DECLINED;
}

static py_outcome match_value(py_arguments *found, const py_row *row, PyObject *object) {
    if (row->kind == PY_ROW_SAME || row->kind == PY_ROW_WEAK) {
        PyObject *wanted =
            row->kind == PY_ROW_SAME ? py_share(row->x) : PyObject_CallNoArgs(row->x);
        if (!wanted) return PY_FAILED;
        const bool same = wanted == object && object != Py_None;
        Py_DECREF(wanted);
        return same ? keep(found, &found->objects, object) : PY_DECLINED;
    }
    if ((PyObject *)Py_TYPE(object) != row->x) return PY_DECLINED;
    PyObject *value = row->kind == PY_ROW_REPR ? PyObject_Repr(object) : py_share(object);
    const int equal = value ? PyObject_RichCompareBool(value, row->y, Py_EQ) : -1;
    Py_XDECREF(value);
    return agree(equal);
}

static py_outcome match_one(py_arguments *found, const py_row **next, PyObject *object);

/* Importing an item may run code that shortens the list. */
static py_outcome match_items(py_arguments *found, const py_row **next, const py_row *row,
                              PyObject *sequence) {
    if ((PyObject *)Py_TYPE(sequence) != row->x || Py_SIZE(sequence) != row->a) return PY_DECLINED;
    PyObject *(*item_at)(PyObject *, Py_ssize_t) =
        row->x == (PyObject *)&PyList_Type ? PyList_GetItem : PyTuple_GetItem;
    Py_ssize_t i = 0;
    if (row->kind == PY_ROW_ARRAYS) {
        if (!py_reserve(found->call, &found->arrays, row->a) ||
            !py_reserve(found->call, &found->holders, row->a))
            return PY_FAILED;
        void **arrays = found->arrays.items + found->arrays.count,
             **holders = found->holders.items + found->holders.count;
        for (PyObject *item; i < row->a && py_is_array(item = item_at(sequence, i)); i++) {
            arrays[i] = py_array_of(item);
            holders[i] = py_share(item);
        }
        found->arrays.count += i;
        found->holders.count += i;
    }
    py_outcome outcome = PY_CONVERTED;
    for (; outcome == PY_CONVERTED && i < row->a; i++) {
        PyObject *item = item_at(sequence, i);
        if (!item) return PY_FAILED;
        Py_INCREF(item);
        outcome =
            row->kind == PY_ROW_ARRAYS ? take_array(found, item) : match_one(found, next, item);
        Py_DECREF(item);
    }
    return outcome;
}

static py_outcome match_pairs(py_arguments *found, const py_row **next, const py_row *row,
                              PyObject *dict) {
    /* A subclass may keep an order of its own. */
    PyObject *plain = PyDict_CheckExact(dict)
                          ? py_share(dict)
                          : PyObject_CallFunctionObjArgs((PyObject *)&PyDict_Type, dict, NULL);
    if (!plain) return PY_FAILED;
    py_outcome outcome = PyDict_Size(plain) == row->a ? PY_CONVERTED : PY_DECLINED;
    for (Py_ssize_t i = 0, position = 0; outcome == PY_CONVERTED && i < row->a; i++) {
        PyObject *key = NULL, *value = NULL;
        if (!PyDict_Next(plain, &position, &key, &value)) {
            outcome = PY_DECLINED;
            break;
        }
        Py_INCREF(key), Py_INCREF(value);
        outcome = match_one(found, next, key);
        if (outcome == PY_CONVERTED) outcome = match_one(found, next, value);
        Py_DECREF(key), Py_DECREF(value);
    }
    Py_DECREF(plain);
    return outcome;
}

static py_outcome match_dict(py_arguments *found, const py_row **next, const py_row *row,
                             PyObject *dict) {
    if ((PyObject *)Py_TYPE(dict) != row->x) return PY_DECLINED;
    py_outcome outcome = match_pairs(found, next, row, dict);
    if (outcome != PY_CONVERTED || !row->b) return outcome;
    PyObject *attributes = PyObject_GenericGetDict(dict, NULL);
    if (!attributes) return PY_FAILED;
    row = (*next)++;
    outcome = match_pairs(found, next, row, attributes);
    Py_DECREF(attributes);
    return outcome;
}

/* The depth is that of the pattern, which Python's recursion limit has bounded. */
static py_outcome match_one(py_arguments *found, const py_row **next, PyObject *object) {
    const py_row *row = (*next)++;
    switch (row->kind) {
    case PY_ROW_ARRAY: return take_array(found, object);
    case PY_ROW_FLOAT:
        return PyFloat_CheckExact(object) ? keep(found, &found->registers, object) : PY_DECLINED;
    case PY_ROW_JOINT: return take_joint(found, row, object);
    case PY_ROW_SEGMENTS: return take_segments(found, object);
    case PY_ROW_STREAM:
        return (PyObject *)Py_TYPE(object) == row->x ? keep(found, &found->objects, object)
                                                     : PY_DECLINED;
    case PY_ROW_ARRAYS:
    case PY_ROW_SEQUENCE: return match_items(found, next, row, object);
    case PY_ROW_DICT: return match_dict(found, next, row, object);
    default: return match_value(found, row, object);
    }
}

/* The commonest call. Its caller holds the arguments, so `holders` has them without counting them.
 */
static bool take_only_arrays(py_arguments *found, const py_row *rows, PyObject *const *args,
                             Py_ssize_t count) {
    for (Py_ssize_t i = 0; i < count; i++) {
        if (i == PY_FEW_POINTERS || rows[i].kind != PY_ROW_ARRAY || !py_is_array(args[i]))
            return false;
        found->arrays.items[i] = py_array_of(args[i]);
        found->holders.items[i] = args[i];
    }
    found->arrays.count = count;
    return true;
}

py_outcome py_match(py_arguments *found, const py_table *pattern, PyObject *const *args,
                    Py_ssize_t count, PyObject *keywords) {
    const py_row *call = pattern->rows, *next = call + 1;
    const Py_ssize_t named = keywords ? Py_SIZE(keywords) : 0;
    if (count != call->a || named != call->b) return PY_DECLINED;
    if (!named && take_only_arrays(found, next, args, count)) return PY_CONVERTED;
    py_outcome outcome =
        named ? agree(PyObject_RichCompareBool(keywords, call->x, Py_EQ)) : PY_CONVERTED;
    for (Py_ssize_t i = 0; outcome == PY_CONVERTED && i < count + named; i++)
        outcome = match_one(found, &next, args[i]);
    return outcome;
}
