/* The module tenon._tenon. Its state is process-wide, as the library's is.
 *
 * The extension sees only tenon.h, the declarations in include/shared and CPython's stable ABI. Its
 * folders are layers, and each uses only those before it:
 *
 *   base/       errors, Array objects, the state of a call, the operating system
 *   arguments/  binding, and converting everything but arrays
 *   import/     arrays from other libraries' objects and from Python's values
 *   functions/  the py_<name> of each function, which only calls the library
 *   types/      the attributes, methods and slots of Array and the other types
 *   compile/    the warm calls of compiled functions, and recordings for tenon/_compile
 *
 * interface.pyi declares each function once. From it generate.py writes calls.h, for the last three
 * layers, and calls.c: the docstrings, the signatures and one METH_FASTCALL entry point for each
 * function, which binds the arguments and converts each by its annotation. */
#include "calls.h"
#include "compile/function.h"
#include "types/slots.h"

/* Each bears its public name and module, for help() and for pickle. */
static bool add_published(PyObject *module) {
    for (py_published *next = py_published_functions; next->module; next++) {
        PyObject *home = PyUnicode_FromString(next->module);
        PyObject *function = home ? PyCFunction_NewEx(&next->method, module, home) : NULL;
        PyObject *name = function ? PyUnicode_FromFormat("_%s", next->method.ml_name) : NULL;
        const bool added = name && PyObject_SetAttr(module, name, function) == 0;
        Py_XDECREF(name);
        Py_XDECREF(function);
        Py_XDECREF(home);
        if (!added) return false;
    }
    return true;
}

static bool fill(PyObject *module) {
    py_cpu = tn_cpu();
    if (!py_cpu) return py_raise();
    for (py_keyword *keyword = py_keywords; keyword->text; keyword++) {
        keyword->interned = PyUnicode_InternFromString(keyword->text);
        if (!keyword->interned) return false;
    }
    PyObject *bases = PyTuple_Pack(2, PyExc_ValueError, PyExc_IndexError);
    if (!bases) return false;
    py_axis_error =
        PyErr_NewExceptionWithDoc("tenon.AxisError", "An axis is out of range.", bases, NULL);
    Py_DECREF(bases);
    return PyModule_AddObjectRef(module, "AxisError", py_axis_error) == 0 &&
           PyModule_AddStringConstant(module, "__version__", tn_version()) == 0 &&
           add_published(module) && py_make_anchor_type() && py_add_array_type(module) &&
           py_add_dtype_type(module) && py_add_device_type(module) && py_add_joint_type(module) &&
           py_add_segments_type(module) && py_add_generator_type(module) && py_make_compiled_type();
}

PyMODINIT_FUNC PyInit__tenon(void);

PyMODINIT_FUNC PyInit__tenon(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "tenon._tenon", .m_size = -1,
                                     .m_methods = py_functions};
    PyObject *module = PyModule_Create(&definition);
    if (module && !fill(module)) Py_CLEAR(module);
    return module;
}
