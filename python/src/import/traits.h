/* What has to be known of a foreign array's type. It is looked up once for each type. */
#ifndef TENON_PYTHON_IMPORT_TRAITS_H
#define TENON_PYTHON_IMPORT_TRAITS_H

#include "base/call.h"
#include "shared/dlpack_abi.h"

typedef struct {
    const dl_exchange *table; /* DLPack's, or NULL */
    PyCFunction is_neg;       /* a lazy type's method, to be called without a lookup, or NULL */
    bool doubtful;            /* it may have a mask, or hold something that is not a number */
    bool lazy;                /* like PyTorch's tensors, it may put off a negation or conjugation */
    bool has_attributes;      /* a subclass of a plain container, which may refer to an Array */
    bool has_operators;       /* it computes x + object itself, and has no DLPack */
} py_traits;

bool py_traits_of(PyObject *object, py_traits *traits);

/* Refuses an object whose memory is not its value. A lazy conjugation is not looked for. */
bool py_vet(py_call *call, const char *name, PyObject *object, const py_traits *traits);
/* Refuses a lazy object that has put off a conjugation. */
bool py_vet_conjugate(py_call *call, const char *name, PyObject *object);

#endif
