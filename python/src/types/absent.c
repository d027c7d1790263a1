/* Array's base class, whose attributes are well-known names that arrays lack. Each raises an
 * AttributeError that says what to write. A __getattr__ would do the same, but would keep the
 * interpreter from its quick way of calling every method. */
#include "types/slots.h"

static PyObject *refuse(PyObject *self, void *closure) {
    const PyGetSetDef *attribute = closure;
    return PyErr_Format(PyExc_AttributeError,
                        "'tenon.Array' object has no attribute '%s'; write %s", attribute->name,
                        attribute->doc);
}

static PyObject *visible_names(PyObject *self, PyObject *unused) {
    return py_call_python("tenon._hints", "visible", "(O)", self);
}

/* The table, and the strings that it points into, last as long as the process. */
static PyGetSetDef *attributes_of(PyObject *hints) {
    static PyGetSetDef *table;
    static PyObject *kept;
    kept = PyDict_Copy(hints);
    if (!kept) return NULL;
    table = PyMem_Calloc((size_t)PyDict_Size(kept) + 1, sizeof *table);
    if (!table) return (PyGetSetDef *)PyErr_NoMemory();
    PyObject *name = NULL, *hint = NULL;
    Py_ssize_t position = 0;
    for (PyGetSetDef *next = table; PyDict_Next(kept, &position, &name, &hint); next++) {
        *next = (PyGetSetDef){.name = PyUnicode_AsUTF8AndSize(name, NULL),
                              .get = refuse,
                              .doc = PyUnicode_AsUTF8AndSize(hint, NULL),
                              .closure = next};
        if (!next->name || !next->doc) return NULL;
    }
    return table;
}

PyObject *py_make_absent_type(void) {
    static PyMethodDef methods[] = {{"__dir__", visible_names, METH_NOARGS, NULL}, {0}};
    PyObject *module = PyImport_ImportModule("tenon._hints");
    PyObject *hints = module ? PyObject_GetAttrString(module, "ARRAY") : NULL;
    PyGetSetDef *attributes = hints ? attributes_of(hints) : NULL;
    Py_XDECREF(hints);
    Py_XDECREF(module);
    if (!attributes) return NULL;
    PyType_Slot slots[] = {{Py_tp_getset, attributes}, {Py_tp_methods, methods}, {0}};
    PyType_Spec spec = {"tenon._WriteInstead", sizeof(PyObject), 0,
                        PY_TYPE_FLAGS | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION,
                        slots};
    return PyType_FromSpec(&spec);
}
