/* A table of rows that tenon/_compile writes while it records, and that a warm call follows without
 * running any Python code. A function knows a list of patterns, one for each nesting and set of
 * plain values; each pattern has a list of entries, one for each recording. */
#ifndef TENON_PYTHON_COMPILE_TABLE_H
#define TENON_PYTHON_COMPILE_TABLE_H

#include "base/objects.h"

/* In the order of tenon/_compile/rows.py, which says what each does. */
typedef enum {
    PY_ROW_CALL,
    PY_ROW_ARRAY,
    PY_ROW_ARRAYS,
    PY_ROW_JOINT,
    PY_ROW_SEGMENTS,
    PY_ROW_STREAM,
    PY_ROW_FLOAT,
    PY_ROW_SEQUENCE,
    PY_ROW_DICT,
    PY_ROW_EQUAL,
    PY_ROW_REPR,
    PY_ROW_SAME,
    PY_ROW_WEAK,
    PY_ROW_CELL,
    PY_ROW_GLOBAL,
    PY_ROW_NUMBER,
    PY_ROW_ARITHMETIC,
    PY_ROW_TIE,
    PY_ROW_SCALAR,
    PY_ROW_MAKE,
    PY_ROW_DRAW,
    PY_ROW_REPLAY,
    PY_ROW_RESULT,
    PY_ROW_ARGUMENT,
    PY_ROW_REGISTER,
    PY_ROW_OBJECT,
    PY_ROW_CONSTANT,
    PY_ROW_BUILD
} py_row_kind;

/* The objects are borrowed from the table's `source`. */
typedef struct {
    py_row_kind kind;
    Py_ssize_t a, b;
    PyObject *x, *y, *z;
} py_row;

typedef struct {
    PyObject base;
    PyObject *source;
    PyObject *payload;       /* a pattern's list of entries, or an entry's recording in a capsule */
    tn_recording *recording; /* of an entry */
    bool is_long;            /* its replay should let go of the GIL */
    Py_ssize_t count;
    py_row *rows;
} py_table;

#define PY_RECORDING_CAPSULE "tenon.recording"

extern PyTypeObject *py_table_type;

bool py_make_table_type(void);

#endif
