/* The Array methods by which pickle, NumPy, PyTorch and code written for the standard deal with an
 * array. Dask computes through NumPy's protocols, not the standard. tenon/_numpy.py serves them,
 * and is imported only when NumPy calls. */
#include "calls.h"
#include "import/foreign.h"

static const char numpy_module[] = "tenon._numpy";

PyObject *py_array_array_namespace(py_call *call, PyObject *self, PyObject *api_version) {
    static const char *const versions[] = {"2021.12", "2022.12", "2023.12",
                                           "2024.12", "2025.12", NULL};
    int index = 0;
    if (api_version && !py_to_choice(call, "api_version", api_version, &index, versions))
        return NULL;
    static PyObject *namespace;
    if (!namespace) namespace = PyImport_ImportModule("tenon");
    return Py_XNewRef(namespace);
}

PyObject *py_array_get_array_priority(PyObject *self, void *closure) {
    return PyFloat_FromDouble(1);
}

PyObject *py_array_array(py_call *call, PyObject *self, PyObject *dtype, PyObject *copy) {
    return py_call_python(numpy_module, "to_numpy", "(OOO)", self, dtype ? dtype : Py_None,
                          copy ? copy : Py_None);
}

PyObject *py_array_to_numpy(py_call *call, PyObject *self) {
    tn_array *host = py_bring(call, py_operand(call, self), py_cpu);
    if (!host) return NULL;
    return py_call_python(numpy_module, "to_numpy", "(NOO)", py_wrap(tn_retain(host)), Py_None,
                          Py_None);
}

PyObject *py_array_array_function(py_call *call, PyObject *self, PyObject *func, PyObject *types,
                                  PyObject *args, PyObject *kwargs) {
    return py_call_python(numpy_module, "serve_function", "(OOOOO)", self, func, types, args,
                          kwargs);
}

PyObject *py_array_array_ufunc(PyObject *self, PyObject *args, PyObject *kwargs) {
    return py_call_python(numpy_module, "serve_ufunc", "(ON)", args,
                          kwargs ? py_share(kwargs) : PyDict_New());
}

PyObject *py_array_get_torch_function(PyObject *self, void *closure) {
    return py_call_python("tenon._torch", "protocol", "()");
}

static void release_array(void *x) { tn_release(x); }

/* The memory of a dense host array, as a 1-d array of bytes. */
static tn_array *bytes_of(const tn_array *x) {
    int64_t bytes = tn_size(x) * (int64_t)tn_dtype_size(tn_dtype_of(x));
    tn_memory memory = {.struct_size = sizeof memory,
                        .device = py_cpu,
                        .handle = tn_data(x),
                        .bytes = (size_t)bytes,
                        .flags = py_is_read_only(x) ? TN_MEMORY_READ_ONLY : 0,
                        .release = release_array,
                        .context = tn_retain(x)};
    py_pin(x);
    tn_array *view = tn_wrap(&memory, 1, &bytes, NULL, TN_UINT8);
    if (!view) tn_release(memory.context);
    return view;
}

PyObject *py_array_reduce_ex(py_call *call, PyObject *self, PyObject *protocol) {
    if (!py_may_read("pickle", py_array_of(self), true)) return NULL;
    enum { OUT_OF_BAND_PROTOCOL = 5 };
    int64_t version = 0;
    if (!py_to_integer(call, "protocol", protocol, &version)) return NULL;
    const tn_array *x = py_operand(call, self);
    const tn_array *host = py_bring(call, x, py_cpu);
    if (!host) return NULL;
    bool column_major = !py_is_dense(host, TN_ROW_MAJOR) && py_is_dense(host, TN_COLUMN_MAJOR);
    if (!column_major && !py_is_dense(host, TN_ROW_MAJOR))
        host = py_hold(call, PY_MAKE(call, tn_copy(host, TN_ROW_MAJOR)));
    PyObject *bytes = host ? py_hold_object(call, py_wrap(bytes_of(host))) : NULL;
    PyObject *module = bytes ? py_hold_object(call, PyImport_ImportModule("tenon._tenon")) : NULL;
    PyObject *rebuild =
        module ? py_hold_object(call, PyObject_GetAttrString(module, "_unpickle")) : NULL;
    PyObject *shape = rebuild ? py_hold_object(call, py_array_get_shape(self, NULL)) : NULL;
    if (!shape) return NULL;
    PyObject *data = version >= OUT_OF_BAND_PROTOCOL
                         ? py_call_python("pickle", "PickleBuffer", "(O)", bytes)
                         : PyBytes_FromObject(bytes);
    return Py_BuildValue("O(NOsss)", rebuild, data, shape, tn_dtype_name(tn_dtype_of(x)),
                         column_major ? "F" : "C", tn_device_name(tn_device_of(x)));
}

PyObject *py_unpickle(py_call *call, PyObject *data, const py_shape *shape, tn_dtype dtype,
                      int order, tn_device *device) {
    py_shape stored;
    py_shape_in_memory(&stored, shape, order);
    const tn_array *x = py_import_bytes(call, data, &stored, dtype);
    if (x) x = py_bring(call, x, device);
    if (!x) return NULL;
    return py_wrap(order == TN_COLUMN_MAJOR ? py_reversed_axes(x) : tn_retain(x));
}
