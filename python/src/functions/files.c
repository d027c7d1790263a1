/* Loading and saving files. tenon/_files.py has the parts that are written in Python. */
#include "calls.h"
#include "functions/streams.h"

/* The strings of a tuple that the call holds, then NULL. */
static const char **texts_of(py_call *call, const char *name, PyObject *tuple) {
    const size_t count = (size_t)PyTuple_Size(tuple);
    const char **texts = (const char **)py_scratch(call, count + 1, sizeof *texts);
    for (size_t i = 0; texts && i < count; i++) {
        PyObject *item = PyTuple_GetItem(tuple, (Py_ssize_t)i);
        Py_ssize_t length = 0;
        if (!PyUnicode_Check(item)) py_fail_type(call, name, "a string", item);
        texts[i] = PyUnicode_Check(item) ? PyUnicode_AsUTF8AndSize(item, &length) : NULL;
        if (!texts[i]) return NULL;
        if (strlen(texts[i]) == (size_t)length) continue;
        py_fail(call, PyExc_ValueError, "%s cannot have a null character, but %.80R does", name,
                item);
        return NULL;
    }
    if (texts) texts[count] = NULL;
    return texts;
}

/* Takes over the value's reference. */
static PyObject *put(PyObject *dict, const char *key, PyObject *value) {
    PyObject *name = value ? PyUnicode_FromString(key) : NULL;
    if (!name || PyDict_SetItem(dict, name, value) < 0) Py_CLEAR(dict);
    Py_XDECREF(name);
    Py_XDECREF(value);
    return dict;
}

static PyObject *dict_of_pairs(py_call *call, const char *const *pairs) {
    PyObject *dict = PyDict_New();
    for (; dict && *pairs; pairs += 2) dict = put(dict, pairs[0], PyUnicode_FromString(pairs[1]));
    return py_hold_object(call, dict);
}

static PyObject *dict_of(py_call *call, const tn_archive *archive) {
    PyObject *arrays = PyDict_New();
    for (size_t i = 0; arrays && i < tn_archive_count(archive); i++)
        arrays = put(arrays, tn_archive_name(archive, i), py_wrap(tn_archive_at(archive, i)));
    if (!py_hold_object(call, arrays)) return NULL;
    PyObject *metadata = dict_of_pairs(call, tn_archive_metadata(archive));
    PyObject *skipped = metadata ? dict_of_pairs(call, tn_archive_skipped(archive)) : NULL;
    if (!skipped) return NULL;
    return py_call_python("tenon._files", "loaded", "(OOO)", arrays, metadata, skipped);
}

PyObject *py_load(py_call *call, PyObject *path, tn_device *device, PyObject *names) {
    const char **wanted = NULL;
    if (names) {
        PyObject *tuple = PyUnicode_Check(names) ? NULL : PySequence_Tuple(names);
        if (!tuple && (!PyErr_Occurred() || PyErr_ExceptionMatches(PyExc_TypeError)))
            py_fail_type(call, "names", "a list of strings", names);
        names = py_hold_object(call, tuple);
        wanted = names ? texts_of(call, "each of names", names) : NULL;
        if (!wanted) return NULL;
    }
    const size_t count = names ? (size_t)PyTuple_Size(names) : 0;
    py_file file;
    if (!py_to_file(call, path, "read", wanted, &file)) return NULL;
    py_leave(call);
    tn_archive *archive = tn_file_load(&file.file, count, wanted, device);
    py_return(call);
    if (!archive) return py_raise_for_file(&file);
    PyObject *result = file.file.format == TN_FILE_NPY ? py_wrap(tn_archive_at(archive, 0))
                                                       : dict_of(call, archive);
    tn_archive_release(archive);
    return result;
}

typedef struct {
    size_t count;
    const char **names; /* NULL for a lone array */
    const tn_array **arrays;
} contents;

static bool to_array(py_call *call, const char *name, PyObject *object, const tn_array **array) {
    return py_to_operand(call, name, object, array) &&
           (!call->huge_integers || py_admit_huge(call, TN_INT64, NULL, 0, NULL));
}

static bool to_named_arrays(py_call *call, PyObject *mapping, contents *found) {
    if (!py_hold_object(call, py_call_python("tenon._files", "check_complete", "(O)", mapping)))
        return false;
    /* A private copy, which nothing can change while the GIL is let go. */
    PyObject *dict = py_hold_object(call, PyDict_New());
    if (!dict || PyDict_Update(dict, mapping) < 0) return false;
    PyObject *names = py_hold_object(call, PySequence_Tuple(dict)), *value = NULL;
    found->count = (size_t)PyDict_Size(dict);
    found->names = names ? texts_of(call, "an array's name", names) : NULL;
    if (!found->names) return false;
    found->arrays = (const tn_array **)py_scratch(call, found->count, sizeof(tn_array *));
    if (!found->arrays) return false;
    Py_ssize_t position = 0;
    for (size_t i = 0; i < found->count && PyDict_Next(dict, &position, NULL, &value); i++)
        if (!to_array(call, found->names[i], value, &found->arrays[i])) return false;
    return true;
}

static tn_file_format archive_named_by(const char *path) {
    const char *extension = path ? strrchr(path, '.') : NULL;
    if (extension && PyOS_stricmp(extension, ".npz") == 0) return TN_FILE_NPZ;
    return extension && PyOS_stricmp(extension, ".safetensors") == 0 ? TN_FILE_SAFETENSORS
                                                                     : TN_FILE_BY_NAME;
}

/* `format` counts from 0 for TN_FILE_NPY, and is -1 for None. */
PyObject *py_save(py_call *call, PyObject *path, PyObject *x, bool compress, int format,
                  PyObject *metadata) {
    py_file file;
    if (!py_to_file(call, path, "write", false, &file)) return NULL;
    tn_file_format chosen = format < 0 ? archive_named_by(file.file.path) : TN_FILE_NPY + format;
    /* A table has keys too. It is one array, unless an archive is asked for. */
    const bool named =
        PyObject_HasAttrString(x, "keys") &&
        (chosen > TN_FILE_NPY || !PyObject_HasAttrString((PyObject *)Py_TYPE(x), "__array__"));
    if (!named && chosen > TN_FILE_NPY) {
        py_fail_type(call, "x", "a dict of arrays for a .npz or .safetensors file", x);
        return NULL;
    }
    if (named && !chosen && !file.stream)
        return py_fail(
            call, PyExc_ValueError,
            "a dict needs a path that ends in .npz or .safetensors, or format=; the path is %R",
            path);
    if (named && chosen == TN_FILE_NPY)
        return py_fail(call, PyExc_ValueError, "a .npy file holds one array, not a dict");

    const tn_array *lone = NULL;
    contents found = {1, NULL, &lone};
    if (!(named ? to_named_arrays(call, x, &found) : to_array(call, "x", x, &lone))) return NULL;
    const char **pairs = NULL;
    if (named || metadata) {
        const bool inherit = chosen == TN_FILE_SAFETENSORS || (!chosen && !compress);
        PyObject *texts =
            py_hold_object(call, py_call_python("tenon._files", "metadata_to_save", "(OOi)", x,
                                                metadata ? metadata : Py_None, inherit));
        pairs = texts ? texts_of(call, "metadata", texts) : NULL;
        if (!pairs) return NULL;
    }
    if (!chosen) chosen = !named ? TN_FILE_NPY : *pairs ? TN_FILE_SAFETENSORS : TN_FILE_NPZ;

    file.file.format = chosen;
    py_leave(call);
    const tn_status status =
        tn_file_save(&file.file, found.count, found.names, (tn_array *const *)found.arrays, pairs,
                     compress ? TN_ARCHIVE_DEFLATE : 0);
    py_return(call);
    if (status) return py_raise_for_file(&file);
    return file.stream ? PyObject_CallMethod(file.stream, "flush", NULL) : py_share(Py_None);
}
