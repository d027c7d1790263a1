/* The traits of the latest foreign types, and the refusals that follow from them. */
#include "import/traits.h"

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

static bool look_up(PyObject *type, py_traits *traits) {
    int flags[4] = {0};
    PyObject *tuple = py_call_python("tenon._foreign", "traits", "(O)", type);
    bool found =
        tuple && PyArg_ParseTuple(tuple, "pppp", &flags[0], &flags[1], &flags[2], &flags[3]);
    Py_XDECREF(tuple);
    if (found) *traits = (py_traits){exchange_table(type), flags[0], flags[1], flags[2], flags[3]};
    return found;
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
    if (!look_up(type, traits)) return false;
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

static bool check_done(py_call *call, const char *name, PyObject *object, deferral *operation) {
    if (!operation->interned) operation->interned = PyUnicode_InternFromString(operation->question);
    PyObject *answer =
        operation->interned ? PyObject_CallMethodObjArgs(object, operation->interned, NULL) : NULL;
    if (!answer) return false;
    bool deferred = answer == Py_True;
    Py_DECREF(answer);
    return !deferred || py_fail(call, PyExc_BufferError,
                                "%s is lazily %s, so its memory is not its value; pass its %s()",
                                name, operation->participle, operation->remedy);
}

bool py_vet(py_call *call, const char *name, PyObject *object, const py_traits *traits) {
    static deferral negation = {"negated", "is_neg", "resolve_neg", NULL};
    if (traits->lazy) return check_done(call, name, object, &negation);
    if (!traits->doubtful) return true;
    PyObject *none = py_call_python("tenon._foreign", "vet", "(ssO)", call->function, name, object);
    Py_XDECREF(none);
    return none;
}

bool py_vet_conjugate(py_call *call, const char *name, PyObject *object) {
    static deferral conjugation = {"conjugated", "is_conj", "resolve_conj", NULL};
    return check_done(call, name, object, &conjugation);
}
