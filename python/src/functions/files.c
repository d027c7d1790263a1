/* Loading and saving files. The extension of a path says whether it is an archive. */
#include "calls.h"

#include <strings.h>

static bool is_archive(const char *path) {
    const char *extension = strrchr(path, '.');
    return extension &&
           (strcasecmp(extension, ".npz") == 0 || strcasecmp(extension, ".safetensors") == 0);
}

static PyObject *dict_of(const tn_archive *archive) {
    PyObject *dict = PyDict_New();
    for (size_t i = 0; dict && i < tn_archive_count(archive); i++) {
        const char *text = tn_archive_name(archive, i);
        PyObject *name = PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "surrogateescape");
        PyObject *x = name ? py_wrap(tn_archive_at(archive, i)) : NULL;
        if (!x || PyDict_SetItem(dict, name, x) < 0) Py_CLEAR(dict);
        Py_XDECREF(name);
        Py_XDECREF(x);
    }
    return dict;
}

PyObject *py_load(py_call *call, const char *path, tn_device *device) {
    if (!is_archive(path)) return PY_NEW(call, tn_load(path, device));
    py_leave(call);
    tn_archive *archive = tn_archive_load(path, device);
    py_return(call);
    if (!archive) return py_raise();
    PyObject *dict = dict_of(archive);
    tn_archive_release(archive);
    return dict;
}

static PyObject *save_archive(py_call *call, const char *path, PyObject *mapping, bool compress) {
    /* A private copy, which nothing can change while the GIL is let go. */
    PyObject *dict = py_hold_object(call, PyDict_New());
    if (!dict || PyDict_Update(dict, mapping) < 0) return NULL;
    size_t count = (size_t)PyDict_Size(dict);
    const char **names = (const char **)py_scratch(call, count, sizeof *names);
    const tn_array **arrays = (const tn_array **)py_scratch(call, count, sizeof(tn_array *));
    if (!names || !arrays) return NULL;
    PyObject *name = NULL, *value = NULL;
    Py_ssize_t position = 0;
    for (size_t i = 0; i < count && PyDict_Next(dict, &position, &name, &value); i++) {
        if (!PyUnicode_Check(name)) {
            py_fail_type(call, "an array's name", "a string", name);
            return NULL;
        }
        if (!PyArg_Parse(name, "s", &names[i]) || !py_to_operand(call, names[i], value, &arrays[i]))
            return NULL;
        if (call->huge_integers && !py_admit_huge(call, TN_INT64, NULL, 0, NULL)) return NULL;
    }
    return PY_DO(call, tn_archive_save(path, count, names, (tn_array *const *)arrays,
                                       compress ? TN_ARCHIVE_DEFLATE : 0));
}

PyObject *py_save(py_call *call, const char *path, PyObject *x, bool compress) {
    if (PyObject_HasAttrString(x, "keys")) return save_archive(call, path, x, compress);
    if (is_archive(path)) {
        py_fail_type(call, "x", "a dict of arrays for a .npz or .safetensors file", x);
        return NULL;
    }
    if (compress) return py_fail(call, PyExc_ValueError, "only a .npz file can be compressed");
    const tn_array *array = NULL;
    if (!py_to_operand(call, "x", x, &array)) return NULL;
    if (call->huge_integers && !py_admit_huge(call, TN_INT64, NULL, 0, NULL)) return NULL;
    return PY_DO(call, tn_save(path, array));
}
