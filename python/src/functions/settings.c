/* The list of devices, the default one, and the process-wide settings. */
#include "calls.h"
#include "import/ndarray.h"

#include <math.h>

PyObject *py_default_device(py_call *call) {
    tn_device *device = NULL;
    return py_to_placement(call, "device", Py_None, &device) ? py_device_object(device) : NULL;
}

PyObject *py_devices(py_call *call) {
    PyThreadState *thread = PyEval_SaveThread();
    size_t count = tn_device_count();
    PyEval_RestoreThread(thread);
    PyObject *list = PyList_New((Py_ssize_t)count);
    for (size_t i = 0; list && i < count; i++) {
        PyObject *item = py_device_object(tn_device_at(i));
        if (!item || PyList_SetItem(list, (Py_ssize_t)i, item) < 0) Py_CLEAR(list);
    }
    return list;
}

PyObject *py_configure(py_call *call, PyObject *threads, PyObject *element_threshold,
                       PyObject *slice_threshold, PyObject *cache_bytes) {
    enum { COUNT = TN_SETTING_CACHE_BYTES + 1 };
    static const char *const names[COUNT] = {"threads", "element_threshold", "slice_threshold",
                                             "cache_bytes"};
    PyObject *const given[COUNT] = {threads, element_threshold, slice_threshold, cache_bytes};
    int64_t before[COUNT], after[COUNT];
    for (tn_setting i = 0; i < COUNT; i++) {
        before[i] = after[i] = tn_configured(i);
        if (given[i] && !py_to_integer(call, names[i], given[i], &after[i])) return NULL;
    }
    for (tn_setting i = 0; i < COUNT; i++) {
        if (!given[i] || tn_configure(i, after[i]) == TN_OK) continue;
        py_raise();
        while (i-- > 0)
            if (tn_configure(i, before[i]) != TN_OK) tn_error_clear();
        return NULL;
    }
    return py_named_values(COUNT, names, after);
}

PyObject *py_set_printoptions(py_call *call, PyObject *precision, PyObject *threshold) {
    int64_t digits = 0, elements = INT64_MAX;
    const bool all =
        threshold && PyFloat_Check(threshold) && PyFloat_AsDouble(threshold) == (double)INFINITY;
    if ((precision && !py_to_integer(call, "precision", precision, &digits)) ||
        (threshold && !all && !py_to_integer(call, "threshold", threshold, &elements)))
        return NULL;
    if (digits < -1 || digits > INT32_MAX)
        return py_fail(call, PyExc_ValueError, "precision is %S, but must be from -1 to %d",
                       precision, INT32_MAX);
    if (elements < 0)
        return py_fail(call, PyExc_ValueError, "threshold is %S, but must not be negative",
                       threshold);
    if ((precision && tn_configure(TN_SETTING_PRINT_PRECISION, digits) != TN_OK) ||
        (threshold && tn_configure(TN_SETTING_PRINT_THRESHOLD, elements) != TN_OK))
        return py_raise();
    return py_share(Py_None);
}

PyObject *py_get_printoptions(py_call *call) {
    static const char *const names[] = {"precision", "threshold"};
    const int64_t values[] = {tn_configured(TN_SETTING_PRINT_PRECISION),
                              tn_configured(TN_SETTING_PRINT_THRESHOLD)};
    return py_named_values(2, names, values);
}

PyObject *py_reads_ndarrays(py_call *call) {
    py_look_for_numpy();
    return PyBool_FromLong(py_ndarray_type != NULL);
}
