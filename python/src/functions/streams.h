/* The first argument of load and save, a path or a binary file object, as a tn_file. */
#ifndef TENON_PYTHON_FUNCTIONS_STREAMS_H
#define TENON_PYTHON_FUNCTIONS_STREAMS_H

#include "base/call.h"

typedef struct {
    tn_file file;
    py_call *call;
    PyObject *stream; /* a tenon._files.Stream, or NULL for a path */
    bool has_read;    /* whether the stream has given a byte */
} py_file;

/* `method` is "read" or "write", and `picks` says that a load wants only some arrays. The file
 * stays where it is until the call ends. */
bool py_to_file(py_call *call, PyObject *object, const char *method, bool picks, py_file *file);
/* Raises the library's last failure, unless it only reports the file object's own exception. */
PyObject *py_raise_for_file(const py_file *file);

#endif
