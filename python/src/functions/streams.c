/* Serves a tn_file's callbacks with a file object. The library calls them without the GIL. Bytes
 * are copied, so that the object can keep no view of the library's memory. */
#include "functions/streams.h"

#include "arguments/convert.h"

/* After an exception, the object is left alone. */
static bool enter(py_file *file) {
    py_return(file->call);
    return !PyErr_Occurred();
}

/* Takes over the result's reference. */
static int64_t leave(py_file *file, PyObject *result) {
    const int64_t value = result ? PyLong_AsLongLong(result) : -1;
    Py_XDECREF(result);
    py_leave(file->call);
    return value;
}

static int64_t read_stream(void *context, void *to, size_t bytes) {
    py_file *file = context;
    PyObject *data =
        enter(file) ? PyObject_CallMethod(file->stream, "read", "n", (Py_ssize_t)bytes) : NULL;
    const int64_t count = data ? PyBytes_Size(data) : -1;
    /* The library refuses a count that is too large. */
    if (count > 0 && (size_t)count <= bytes) memcpy(to, PyBytes_AsString(data), (size_t)count);
    file->has_read |= count > 0;
    Py_XDECREF(data);
    py_leave(file->call);
    return count;
}

static int64_t write_stream(void *context, const void *from, size_t bytes) {
    py_file *file = context;
    PyObject *data = enter(file) ? PyBytes_FromStringAndSize(from, (Py_ssize_t)bytes) : NULL;
    return leave(file, data ? PyObject_CallMethod(file->stream, "write", "N", data) : NULL);
}

static int64_t seek_stream(void *context, int64_t offset, int whence) {
    py_file *file = context;
    if (!enter(file)) return leave(file, NULL);
    return leave(file, PyObject_CallMethod(file->stream, "seek", "Li", (long long)offset, whence));
}

bool py_to_file(py_call *call, PyObject *object, const char *method, bool picks, py_file *file) {
    *file = (py_file){.file = {.struct_size = sizeof(tn_file)}, .call = call};
    if (PyBytes_Check(object) && strlen(PyBytes_AsString(object)) != (size_t)PyBytes_Size(object))
        return py_fail(call, PyExc_ValueError,
                       "path has a null byte; for a file's content, pass io.BytesIO(content)");
    if (PyUnicode_Check(object) || PyBytes_Check(object) ||
        PyObject_HasAttrString(object, "__fspath__"))
        return py_to_path(call, "path", object, &file->file.path);
    if (!PyObject_HasAttrString(object, method)) {
        py_fail_type(call, "path", "a str, bytes or os.PathLike, or a binary file", object);
        return false;
    }
    file->stream = py_hold_object(
        call, py_call_python("tenon._files", "Stream", "(sOi)", call->function, object, picks));
    if (!file->stream) return false;
    PyObject *name = py_hold_object(call, PyObject_GetAttrString(file->stream, "name"));
    PyObject *seeks =
        name ? py_hold_object(call, PyObject_GetAttrString(file->stream, "seeks")) : NULL;
    if (!seeks) return false;
    file->file.path = PyBytes_Size(name) ? PyBytes_AsString(name) : NULL;
    file->file.read = read_stream;
    file->file.write = write_stream;
    file->file.seek = seeks == Py_True ? seek_stream : NULL;
    file->file.context = file;
    py_expect_wait(call);
    return true;
}

PyObject *py_raise_for_file(const py_file *file) {
    if (PyErr_Occurred()) {
        tn_error_clear();
        return NULL;
    }
    if (tn_error_code() == TN_ERROR_INDEX) return py_raise_as(PyExc_KeyError);
    const bool ended = file->stream && !file->has_read && tn_error_code() == TN_ERROR_FORMAT;
    return ended && strcmp(file->call->function, "load") == 0 ? py_raise_as(PyExc_EOFError)
                                                              : py_raise();
}
