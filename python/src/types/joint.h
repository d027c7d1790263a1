/* The object that stands for a joint. */
#ifndef TENON_PYTHON_TYPES_JOINT_H
#define TENON_PYTHON_TYPES_JOINT_H

#include "base/call.h"

typedef struct {
    PyObject base;
    tn_joint *joint;
    int64_t work;     /* the weights of the arrays */
    py_lender lender; /* of the arrays, if its stream is known; each use is ordered against it */
    /* What it was made of, for a compiled function. The joint holds the references. */
    tn_array **members;
    Py_ssize_t count;
    int axis;
} py_joint;

/* The object's joint, counted as an operand, or NULL. */
tn_joint *py_joint_of(py_call *call, PyObject *self);

#endif
