/* The traits of the latest foreign types, and the refusals that follow from them. */
#include "import/traits.h"

#include "import/ndarray.h"

/* More types than one loop is likely to mix. */
enum { KNOWN_TYPES = 8 };

static const dl_exchange *exchange_table(PyObject *type) {
    PyObject *capsule = PyObject_GetAttrString(type, "__dlpack_c_exchange_api__");
    const dl_exchange *table =
        capsule ? PyCapsule_GetPointer(capsule, "dlpack_exchange_api") : NULL;
    PyErr_Clear();
    Py_XDECREF(capsule);
    while (table && table->major != DL_MAJOR) table = table->older;
    return table;
}

/* The C function behind a method without parameters, or NULL if the type's method is no such. */
static PyCFunction native_method(PyObject *object, const char *name) {
    PyObject *method = PyObject_GetAttrString((PyObject *)Py_TYPE(object), name);
    PyObject *bound = method && Py_TYPE(method) == &PyMethodDescr_Type
                          ? PyObject_CallMethod(method, "__get__", "(O)", object)
                          : NULL;
    PyCFunction function =
        bound && PyCFunction_Check(bound) && PyCFunction_GetFlags(bound) == METH_NOARGS
            ? PyCFunction_GetFunction(bound)
            : NULL;
    PyErr_Clear();
    Py_XDECREF(bound);
    Py_XDECREF(method);
    return function;
}

static bool look_up(PyObject *object, py_traits *traits) {
    PyObject *type = (PyObject *)Py_TYPE(object);
    py_look_for_numpy();
    int flags[4] = {0};
    PyObject *tuple = py_call_python("tenon._foreign", "traits", "(O)", type);
    bool found =
        tuple && PyArg_ParseTuple(tuple, "pppp", &flags[0], &flags[1], &flags[2], &flags[3]);
    Py_XDECREF(tuple);
    if (!found) return false;
    *traits = (py_traits){exchange_table(type), NULL, flags[0], flags[1], flags[2], flags[3]};
    if (traits->lazy) traits->is_neg = native_method(object, "is_neg");
    return true;
}

bool py_traits_of(PyObject *object, py_traits *traits) {
    static PyObject *types[KNOWN_TYPES];
    static py_traits known[KNOWN_TYPES];
    static int oldest;
    PyObject *type = (PyObject *)Py_TYPE(object);
    for (int i = 0; i < KNOWN_TYPES; i++) {
        if (types[i] != type) continue;
        *traits = known[i];
        return true;
    }
    if (!look_up(object, traits)) return false;
    PyObject *forgotten = types[oldest];
    types[oldest] = py_share(type);
    known[oldest] = *traits;
    oldest = (oldest + 1) % KNOWN_TYPES;
    Py_XDECREF(forgotten);
    return true;
}

/* An operation that a tensor has put off, the method that tells so, and the one that performs it.
 */
typedef struct {
    const char *participle, *question, *remedy;
    PyObject *interned;
} deferral;

static PyObject *ask(PyObject *object, deferral *operation) {
    if (!operation->interned) operation->interned = PyUnicode_InternFromString(operation->question);
    return operation->interned ? PyObject_CallMethodObjArgs(object, operation->interned, NULL)
                               : NULL;
}

/* Takes over the answer's reference. */
static bool check_done(py_call *call, const char *name, PyObject *answer,
                       const deferral *operation) {
    if (!answer) return false;
    bool deferred = answer == Py_True;
    Py_DECREF(answer);
    return !deferred || py_fail(call, PyExc_BufferError,
                                "%s is lazily %s, so its memory is not its value; pass its %s()",
                                name, operation->participle, operation->remedy);
}

bool py_vet(py_call *call, const char *name, PyObject *object, const py_traits *traits) {
    static deferral negation = {"negated", "is_neg", "resolve_neg", NULL};
    if (traits->lazy)
        return check_done(call, name,
                          traits->is_neg ? traits->is_neg(object, NULL) : ask(object, &negation),
                          &negation);
    if (!traits->doubtful) return true;
    PyObject *none = py_call_python("tenon._foreign", "vet", "(ssO)", call->function, name, object);
    Py_XDECREF(none);
    return none;
}

bool py_vet_conjugate(py_call *call, const char *name, PyObject *object) {
    static deferral conjugation = {"conjugated", "is_conj", "resolve_conj", NULL};
    return check_done(call, name, ask(object, &conjugation), &conjugation);
}
