/* The type of compiled functions. A call that a recording suits runs no Python code. Any other goes
 * to the function's `keeper`, an object of tenon/_compile that records and keeps the tables. */
#include "compile/function.h"

#include "calls.h"
#include "compile/match.h"
#include "import/nested.h"

#include <structmember.h>

/* Vector calls joined the stable ABI in 3.12, with the values that they have in 3.11. */
#define HAVE_VECTORCALL (1UL << 11)
#define ARGUMENT_COUNT(count) ((Py_ssize_t)((count) & (SIZE_MAX >> 1)))

typedef struct {
    PyObject base;
    PyObject *(*vector_call)(PyObject *, PyObject *const *, size_t, PyObject *);
    PyObject *patterns, *array_types, *keeper;
    PyObject *attributes, *weak_references;
} compiled;

static PyTypeObject *compiled_type;

/* What has just served moves to the front, since what is last is given up first. */
static void promote(PyObject *list, Py_ssize_t index, PyObject *item) {
    if (index == 0 || index >= Py_SIZE(list) || PyList_GetItem(list, index) != item) return;
    Py_INCREF(item);
    for (; index > 0; index--)
        PyList_SetItem(list, index, py_share(PyList_GetItem(list, index - 1)));
    PyList_SetItem(list, 0, item);
}

/* Other threads and finalizers may change either list meanwhile, which at worst costs a recording.
 */
static py_outcome try_entries(py_arguments *found, PyObject *entries, PyObject **result) {
    py_outcome outcome = PY_DECLINED;
    for (Py_ssize_t i = 0; outcome == PY_DECLINED && i < Py_SIZE(entries); i++) {
        PyObject *entry = py_share(PyList_GetItem(entries, i));
        outcome = py_replay(found, (py_table *)entry, result);
        if (outcome == PY_CONVERTED) promote(entries, i, entry);
        Py_DECREF(entry);
    }
    return outcome;
}

/* If it declines, *pattern is a reference to the one that the arguments match, if any does. */
static py_outcome try_patterns(const compiled *self, PyObject *const *args, Py_ssize_t count,
                               PyObject *keywords, PyObject **result, PyObject **pattern) {
    py_call call;
    py_begin(&call, "compile");
    py_arguments found;
    found.call = &call;
    found.array_types = self->array_types;
    py_pointers_begin(&found.arrays), py_pointers_begin(&found.holders);
    py_pointers_begin(&found.registers), py_pointers_begin(&found.objects);
    py_outcome outcome = PY_DECLINED;
    for (Py_ssize_t i = 0; outcome == PY_DECLINED && !*pattern && i < Py_SIZE(self->patterns);
         i++) {
        PyObject *table = py_share(PyList_GetItem(self->patterns, i));
        outcome = py_match(&found, (py_table *)table, args, count, keywords);
        if (outcome == PY_CONVERTED) {
            promote(self->patterns, i, table);
            outcome = try_entries(&found, ((py_table *)table)->payload, result);
            if (outcome == PY_DECLINED) *pattern = py_share(table);
        }
        Py_DECREF(table);
        found.arrays.count = 0;
        py_drop_from(&found.holders, 0), py_drop_from(&found.registers, 0),
            py_drop_from(&found.objects, 0);
    }
    if (outcome == PY_DECLINED) {
        PyObject *ended = py_end(&call, py_share(Py_None));
        Py_XDECREF(ended);
        return ended ? PY_DECLINED : PY_FAILED;
    }
    *result = py_end(&call, *result);
    return *result ? PY_CONVERTED : PY_FAILED;
}

static PyObject *ask_keeper(const compiled *self, const char *method, PyObject *pattern,
                            PyObject *const *args, Py_ssize_t count, PyObject *keywords) {
    PyObject *values = PyTuple_New(count + (keywords ? Py_SIZE(keywords) : 0));
    for (Py_ssize_t i = 0; values && i < Py_SIZE(values); i++)
        PyTuple_SetItem(values, i, py_share(args[i]));
    PyObject *result =
        values ? PyObject_CallMethod(self->keeper, method, "OOO", values,
                                     keywords ? keywords : Py_None, pattern ? pattern : Py_None)
               : NULL;
    Py_XDECREF(values);
    return result;
}

static PyObject *vector_call(PyObject *object, PyObject *const *args, size_t given,
                             PyObject *keywords) {
    const compiled *self = (compiled *)object;
    const Py_ssize_t count = ARGUMENT_COUNT(given);
    if (tn_is_recording()) return ask_keeper(self, "run_inside", NULL, args, count, keywords);
    for (;;) {
        PyObject *result = NULL, *pattern = NULL;
        if (try_patterns(self, args, count, keywords, &result, &pattern) != PY_DECLINED)
            return result;
        result = ask_keeper(self, "record", pattern, args, count, keywords);
        Py_XDECREF(pattern);
        /* The keeper has only learned that some type is an array. */
        if (result != self->array_types) return result;
        Py_DECREF(result);
    }
}

static PyObject *call_with_tuple(PyObject *self, PyObject *args, PyObject *kwargs) {
    const bool named = kwargs && PyDict_Size(kwargs) > 0;
    PyObject *keywords = named ? PySequence_Tuple(kwargs) : NULL;
    const Py_ssize_t count = Py_SIZE(args), total = count + (keywords ? Py_SIZE(keywords) : 0);
    PyObject **vector = named && !keywords ? NULL : PyMem_New(PyObject *, (size_t)total + 1);
    PyObject *result = NULL;
    if (vector) {
        for (Py_ssize_t i = 0, position = 0; i < total; i++) {
            if (i < count) vector[i] = PyTuple_GetItem(args, i);
            if (i >= count) PyDict_Next(kwargs, &position, NULL, &vector[i]);
            Py_INCREF(vector[i]);
        }
        result = vector_call(self, vector, (size_t)count, keywords);
        for (Py_ssize_t i = 0; i < total; i++) Py_DECREF(vector[i]);
    } else if (!PyErr_Occurred()) {
        PyErr_NoMemory();
    }
    PyMem_Free(vector);
    Py_XDECREF(keywords);
    return result;
}

PyObject *py_make_compiled(py_call *call, PyObject *keeper, PyObject *patterns,
                           PyObject *array_types, PyObject *stand_in) {
    compiled *self = (compiled *)PyType_GenericAlloc(compiled_type, 0);
    if (!self) return NULL;
    self->vector_call = vector_call;
    self->patterns = py_share(patterns);
    self->array_types = py_share(array_types);
    self->keeper = py_share(keeper);
    if (!py_stand_in_type) py_stand_in_type = (PyTypeObject *)py_share(stand_in);
    return &self->base;
}

static int traverse(PyObject *object, visitproc visit, void *arg) {
    const compiled *self = (compiled *)object;
    Py_VISIT(compiled_type);
    Py_VISIT(self->patterns);
    Py_VISIT(self->array_types);
    Py_VISIT(self->keeper);
    Py_VISIT(self->attributes);
    return 0;
}

static void deallocate(PyObject *object) {
    compiled *self = (compiled *)object;
    PyObject_GC_UnTrack(object);
    if (self->weak_references) PyObject_ClearWeakRefs(object);
    Py_DECREF(self->patterns);
    Py_DECREF(self->array_types);
    Py_DECREF(self->keeper);
    Py_XDECREF(self->attributes);
    PyObject_GC_Del(object);
    Py_DECREF((PyObject *)compiled_type);
}

static PyObject *bind(PyObject *self, PyObject *instance, PyObject *owner) {
    return !instance || instance == Py_None
               ? py_share(self)
               : py_call_python("tenon._compile", "Bound", "(OO)", self, instance);
}

static PyObject *from_keeper(PyObject *self, void *name) {
    return PyObject_GetAttrString(((compiled *)self)->keeper, name);
}

static PyObject *represent(PyObject *self) { return PyObject_Repr(((compiled *)self)->keeper); }

/* Like a function, it is pickled and copied by name. */
static PyObject *reduce(PyObject *self, PyObject *unused) {
    return PyObject_GetAttrString(self, "__qualname__");
}

bool py_make_compiled_type(void) {
    static PyMemberDef members[] = {
        {"__vectorcalloffset__", T_PYSSIZET, offsetof(compiled, vector_call), READONLY, NULL},
        {"__dictoffset__", T_PYSSIZET, offsetof(compiled, attributes), READONLY, NULL},
        {"__weaklistoffset__", T_PYSSIZET, offsetof(compiled, weak_references), READONLY, NULL},
        {0}};
    static PyGetSetDef getters[] = {
        {"recordings", from_keeper, NULL, "How many recordings the function holds.", "recordings"},
        {"explain", from_keeper, NULL, "explain(*arguments) gives a call's steps as text.",
         "explain"},
        {"__dict__", PyObject_GenericGetDict, PyObject_GenericSetDict, NULL, NULL},
        {0}};
    static PyMethodDef methods[] = {{"__reduce__", reduce, METH_NOARGS, NULL}, {0}};
    PyType_Slot slots[] = {
        {Py_tp_call, call_with_tuple}, {Py_tp_descr_get, bind},     {Py_tp_repr, represent},
        {Py_tp_traverse, traverse},    {Py_tp_dealloc, deallocate}, {Py_tp_members, members},
        {Py_tp_getset, getters},       {Py_tp_methods, methods},    {0}};
    PyType_Spec spec = {"tenon.CompiledFunction", sizeof(compiled), 0,
                        PY_TYPE_FLAGS | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_DISALLOW_INSTANTIATION |
                            Py_TPFLAGS_METHOD_DESCRIPTOR | HAVE_VECTORCALL,
                        slots};
    compiled_type = (PyTypeObject *)PyType_FromSpec(&spec);
    return compiled_type && py_make_table_type();
}
