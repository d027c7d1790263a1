/* The type tenon.random.Generator: making one, and its pickle. draws.c has its methods. */
#include "types/generator.h"

#include "calls.h"
#include "types/slots.h"

#include <structmember.h>

/* Of a pickle's state, which is the seed and the counter. */
enum { PICKLE_VERSION = 1 };

static PyTypeObject *generator_type;

static const tn_rng *stream_of(PyObject *self) { return ((py_generator *)self)->stream; }

static py_generator *allocate(tn_rng rng) {
    py_generator *object = (py_generator *)PyType_GenericAlloc(generator_type, 0);
    if (!object) return NULL;
    object->own = rng;
    object->stream = &object->own;
    return object;
}

/* A recording is told of it, so that each replay makes its own. */
static PyObject *make(py_call *call, tn_rng rng, bool seeded) {
    PyObject *object = (PyObject *)allocate(rng);
    if (object && tn_is_recording() &&
        !py_hold_object(call,
                        py_call_python("tenon._compile", "note_generator", "(OO(KK))", object,
                                       seeded ? Py_True : Py_False, (unsigned long long)rng.seed,
                                       (unsigned long long)rng.counter)))
        Py_CLEAR(object);
    return object;
}

PyObject *py_generator_new(py_call *call, PyObject *self, PyObject *seed) {
    tn_rng rng = {0};
    return py_to_seed(call, seed, &rng.seed) ? make(call, rng, seed) : NULL;
}

PyObject *py_alias_generator(py_call *call, PyObject *object) {
    const py_generator *original = (py_generator *)object;
    py_generator *alias = allocate((tn_rng){0});
    if (!alias) return NULL;
    alias->stream = original->stream;
    alias->owner = py_share(original->owner ? original->owner : object);
    return &alias->base;
}

static void deallocate(PyObject *self) {
    py_generator *object = (py_generator *)self;
    if (object->weak_references) PyObject_ClearWeakRefs(self);
    Py_XDECREF(object->owner);
    PyObject_Free(self);
    Py_DECREF((PyObject *)generator_type);
}

static PyObject *represent(PyObject *self) {
    return PyUnicode_FromFormat("<tenon.random.Generator of seed %llu, at %llu>",
                                (unsigned long long)stream_of(self)->seed,
                                (unsigned long long)stream_of(self)->counter);
}

PyObject *py_generator_reduce(py_call *call, PyObject *self) {
    if (tn_is_recording())
        return PyErr_Format(
            PyExc_ValueError,
            "Generator: a compiled function cannot copy or pickle one, since a replay "
            "would not see it advance; pass the copy as an argument");
    return py_call_python("tenon._support", "reduced", "(si(KK))", "_unpickle_generator",
                          PICKLE_VERSION, (unsigned long long)stream_of(self)->seed,
                          (unsigned long long)stream_of(self)->counter);
}

PyObject *py_unpickle_generator(py_call *call, int64_t version, PyObject *state) {
    unsigned long long seed = 0, counter = 0;
    if (!py_check_pickle(call, version, PICKLE_VERSION, state) ||
        !PyArg_ParseTuple(state, "KK", &seed, &counter))
        return NULL;
    return make(call, (tn_rng){seed, counter}, true);
}

bool py_add_generator_type(PyObject *module) {
    static PyMemberDef members[] = {
        {"__weaklistoffset__", T_PYSSIZET, offsetof(py_generator, weak_references), READONLY, NULL},
        {0}};
    PyType_Slot slots[] = {{Py_tp_new, py_generator_construct},
                           {Py_tp_dealloc, deallocate},
                           {Py_tp_doc, py_generator_doc},
                           {Py_tp_methods, py_generator_methods},
                           {Py_tp_members, members},
                           {Py_tp_repr, represent},
                           {0}};
    PyType_Spec spec = {"tenon.random.Generator", sizeof(py_generator), 0, PY_TYPE_FLAGS, slots};
    generator_type = (PyTypeObject *)PyType_FromSpec(&spec);
    return PyModule_AddObjectRef(module, "_Generator", (PyObject *)generator_type) == 0;
}
