/* The one shortcut for dense lists that generate.py does not declare. */
#ifndef TENON_PYTHON_FUNCTIONS_DENSE_JOINING_H
#define TENON_PYTHON_FUNCTIONS_DENSE_JOINING_H

#include "import/foreign.h"

/* tn_pack for the CPU, of a plain list or tuple. */
py_outcome py_try_pack_on_host(py_call *call, tn_array **values, tn_segments **segments,
                               PyObject *arrays);

#endif
