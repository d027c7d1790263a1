/* The state of one call from Python, which lies on the stack: the temporaries (weak scalars,
 * imported arrays) that its one exit path releases, and an estimate of its work.
 *
 * The GIL is let go only if the estimate passes a threshold, or for a GPU or a file. An Array
 * object keeps its number of elements and a hash of its shape, so the estimate costs an addition
 * for each operand. Differently shaped operands multiply, which bounds broadcasting. */
#ifndef TENON_PYTHON_CALL_H
#define TENON_PYTHON_CALL_H

#include "base/lease.h"
#include "base/objects.h"
#include "shared/dlpack_abi.h"

enum {
    /* Elements from which a call lets go of the GIL. That costs about 50 ns, or up to the
     * interpreter's switch interval if another thread takes it; adding this many takes 2 us. */
    PY_LONG_WORK = 1 << 15,
    /* The same for an upper bound on the work, which is seldom reached. This many elements take
     * about as long as the switch interval. */
    PY_LONG_BOUND = 1 << 22,
    PY_TEMPORARIES = 4, /* the most operands that a function has, lists and subscripts aside */
    PY_LENDERS = 2      /* the pieces of a join are on one device, and the whole on one */
};

/* A GPU on which another library has lent the call an array. */
typedef struct {
    tn_device *device;
    void *stream;             /* the other library's, or NULL if it is not known */
    const dl_exchange *table; /* the other library's, or NULL */
    bool followed;            /* the device waits for all that the table's stream holds */
} py_lender;

typedef struct {
    const char *function;
    int64_t work;          /* the operands' weights, added up */
    double bound;          /* those of differently shaped operands, multiplied */
    uint32_t shape_hash;   /* of the latest operand */
    uint8_t huge_integers; /* operands past 64 bits, which travel as floats */
    bool borrows;          /* a list's items are not held, so the GIL must be */
    bool holds;            /* the fields from temporary_count on are set */
    const tn_array *latest;
    PyObject *out;
    PyThreadState *thread; /* while the GIL is let go */

    int temporary_count, lender_count;
    tn_array *temporaries[PY_TEMPORARIES];
    tn_scope *scope;
    PyObject *objects;
    void *scratch;
    py_lease *leases;
    py_lender lenders[PY_LENDERS];
} py_call;

static inline void py_begin(py_call *call, const char *function) {
    call->function = function;
    call->work = 0;
    call->bound = 1;
    call->shape_hash = 0;
    call->huge_integers = 0;
    call->borrows = call->holds = false;
    call->latest = NULL;
    call->out = NULL;
    call->thread = NULL;
}

PyObject *py_release_holdings(py_call *call, PyObject *result);

/* Ends a call whose result, or NULL, it returns. */
static inline PyObject *py_end(py_call *call, PyObject *result) {
    return call->holds ? py_release_holdings(call, result) : result;
}

/* Each of these keeps its argument's reference until the call ends, and returns the argument. A
 * NULL array raises the library's last failure. */
tn_array *py_hold(py_call *call, tn_array *x);
PyObject *py_hold_object(py_call *call, PyObject *object);
/* py_begin_lease, for this call. */
dl_versioned *py_hold_lease(py_call *call, PyObject *tensor);
/* Memory for count items that lasts until the call ends. */
void *py_scratch(py_call *call, size_t count, size_t size);
/* The lender's record for a device, whose stream the call's work precedes when it ends; without a
 * stream the host waits. `added` says whether the record is new. */
py_lender *py_lender_of(py_call *call, tn_device *device, bool *added);

/* Follows Python code that may have queued more work on the lenders' streams. */
void py_doubt_lenders(py_call *call);

void py_measure(py_array *object, const tn_array *x);

static inline void py_count(py_call *call, const py_array *measured) {
    call->work += measured->weight;
    if (measured->shape_hash != call->shape_hash) call->bound *= measured->weight;
    call->shape_hash = measured->shape_hash;
    call->latest = measured->array;
}

/* The array of an Array object, counted as an operand. */
static inline tn_array *py_operand(py_call *call, PyObject *array) {
    py_array *object = (py_array *)array;
    if (!object->weight) py_measure(object, object->array);
    py_count(call, object);
    return object->array;
}

/* Counts an operand that has no object. */
void py_count_array(py_call *call, const tn_array *x);

/* Counts a result of about this many elements. */
static inline void py_expect(py_call *call, double elements) {
    if (!(elements < PY_LONG_WORK)) call->work += PY_GPU_WEIGHT;
}

/* The value of a real 0-d operand, for py_expect. It is `otherwise` for tn_none(), and NaN where it
 * cannot be had at once. */
double py_estimate(const py_call *call, const tn_array *x, double otherwise);

/* Counts a call that may wait for a disk or a device. */
static inline void py_expect_wait(py_call *call) { call->work += PY_GPU_WEIGHT; }

static inline bool py_is_long(const py_call *call) {
    return call->work >= PY_LONG_WORK || call->bound >= PY_LONG_BOUND;
}

static inline void py_leave(py_call *call) {
    if (PY_UNLIKELY(py_is_long(call)) && !call->borrows) call->thread = PyEval_SaveThread();
}

static inline void py_return(py_call *call) {
    if (PY_UNLIKELY(call->thread)) {
        PyEval_RestoreThread(call->thread);
        call->thread = NULL;
    }
}

static inline tn_array *py_return_array(py_call *call, tn_array *x) {
    py_return(call);
    return x;
}

static inline bool py_return_status(py_call *call, tn_status status) {
    py_return(call);
    if (PY_UNLIKELY(status != TN_OK)) py_raise();
    return status == TN_OK;
}

/* Each evaluates an expression that calls only the library, without the GIL if the call is long.
 * PY_MAKE gives the tn_array, PY_NEW an object for it, PY_RUN whether a status is TN_OK, PY_INTO
 * the call's `out` and PY_DO None. */
#define PY_MAKE(call, expression) py_return_array(call, (py_leave(call), (expression)))
#define PY_NEW(call, expression) py_wrap(PY_MAKE(call, expression))
#define PY_RUN(call, expression) py_return_status(call, (py_leave(call), (expression)))
#define PY_INTO(call, expression) (PY_RUN(call, expression) ? py_share((call)->out) : NULL)
#define PY_DO(call, expression) (PY_RUN(call, expression) ? py_share(Py_None) : NULL)
/* PY_INTO if there is an `out`, else PY_NEW, for twins that share their other arguments. */
#define PY_EITHER(call, out, function, into, ...)                                                  \
    ((out) ? PY_INTO(call, into(out, __VA_ARGS__)) : PY_NEW(call, function(__VA_ARGS__)))

/* Py_NewRef, which in the stable ABI may be a call. */
static inline PyObject *py_share(PyObject *object) {
    Py_INCREF(object);
    return object;
}

/* Raises an exception whose message starts with the function's name. py_fail has the value NULL,
 * and is a macro so that the analyser sees that. */
void py_report(const py_call *call, PyObject *type, const char *format, ...);
static inline PyObject *py_no_object(void) { return NULL; }
#define py_fail(...) (py_report(__VA_ARGS__), py_no_object())
/* Raises a TypeError: the argument `name` must be `expected`, and not of this object's type. */
void py_fail_type(const py_call *call, const char *name, const char *expected, PyObject *object);

#endif
