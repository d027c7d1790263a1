/* The module tenon._tenon. Its state is process-wide, as the library's is. */
#include "calls.h"

PyObject *py_call_python(const char *module, const char *function, const char *format, ...) {
    va_list values;
    va_start(values, format);
    PyObject *arguments = Py_VaBuildValue(format, values);
    va_end(values);
    PyObject *owner = arguments ? PyImport_ImportModule(module) : NULL;
    PyObject *callable = owner ? PyObject_GetAttrString(owner, function) : NULL;
    PyObject *result = callable ? PyObject_CallObject(callable, arguments) : NULL;
    Py_XDECREF(callable);
    Py_XDECREF(owner);
    Py_XDECREF(arguments);
    return result;
}

PyTypeObject *py_add_type(PyObject *module, PyType_Spec *spec) {
    PyTypeObject *type = (PyTypeObject *)PyType_FromSpec(spec);
    if (type && PyModule_AddType(module, type) < 0) Py_CLEAR(type);
    return type;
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
           py_add_array_type(module) && py_add_dtype_type(module) && py_add_device_type(module) &&
           py_add_joint_type(module);
}

PyMODINIT_FUNC PyInit__tenon(void);

PyMODINIT_FUNC PyInit__tenon(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "tenon._tenon", .m_size = -1,
                                     .m_methods = py_functions};
    PyObject *module = PyModule_Create(&definition);
    if (module && !fill(module)) Py_CLEAR(module);
    return module;
}
