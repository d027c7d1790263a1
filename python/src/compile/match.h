/* A warm call of a compiled function: holding its arguments against a pattern, and replaying. */
#ifndef TENON_PYTHON_COMPILE_MATCH_H
#define TENON_PYTHON_COMPILE_MATCH_H

#include "compile/table.h"
#include "import/foreign.h"

/* Pointers that start on the stack. */
enum { PY_FEW_POINTERS = 32 };

typedef struct {
    void **items;
    Py_ssize_t count, capacity;
    void *few[PY_FEW_POINTERS];
} py_pointers;

static inline void py_pointers_begin(py_pointers *list) {
    list->items = list->few;
    list->count = 0;
    list->capacity = PY_FEW_POINTERS;
}

bool py_pointers_grow(py_call *call, py_pointers *list, Py_ssize_t more);

static inline bool py_reserve(py_call *call, py_pointers *list, Py_ssize_t more) {
    return list->count + more <= list->capacity || py_pointers_grow(call, list, more);
}

static inline bool py_append(py_call *call, py_pointers *list, void *item) {
    if (!py_reserve(call, list, 1)) return false;
    list->items[list->count++] = item;
    return true;
}

/* For a list of references: gives up those from `count` on. */
static inline void py_drop_from(py_pointers *list, Py_ssize_t count) {
    while (list->count > count) Py_DECREF((PyObject *)list->items[--list->count]);
}

/* What a pattern has picked out of the arguments. The last three lists are of references, so that
 * nothing which changes an argument's list during the call can free what it held. */
typedef struct {
    py_call *call;
    PyObject *array_types; /* a set of other libraries' types that are known to be arrays */
    py_pointers arrays;
    py_pointers holders;   /* the Array of each, or else the object that it came from */
    py_pointers registers; /* the floats, and then what an entry computes */
    py_pointers objects;   /* that count by identity, Segments and generators */
} py_arguments;

/* Another library's array as an argument. What had to be copied becomes read-only. */
tn_array *py_import_argument(py_call *call, PyObject *object, bool *copied);

/* Each is PY_DECLINED if the arguments do not suit. The first starts from empty lists. */
py_outcome py_match(py_arguments *found, const py_table *pattern, PyObject *const *args,
                    Py_ssize_t count, PyObject *keywords);
py_outcome py_replay(py_arguments *found, const py_table *entry, PyObject **result);

#endif
