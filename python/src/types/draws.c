/* Random draws: the methods of Generator, and the functions of tenon.random, which have none. */
#include "calls.h"
#include "types/generator.h"

/* One call's part of a stream. The library is given `rng`. */
typedef struct {
    py_claim claim; /* without a generator, only its rng is set */
    tn_rng *rng;
} draw;

/* The elements of a shape. It wraps only for one that the library refuses. */
static uint64_t count_of(const py_shape *shape) {
    uint64_t count = 1;
    for (int i = 0; i < shape->count; i++) count *= (uint64_t)shape->values[i];
    return count;
}

/* A copy of a tn_rng that is an argument of the recording, so that each replay has its own. */
static tn_rng *as_argument(py_call *call, const tn_rng *rng) {
    tn_rng *copy = malloc(sizeof *copy);
    if (!copy) return (tn_rng *)PyErr_NoMemory();
    *copy = *rng;
    const tn_memory memory = {sizeof memory, py_cpu, copy, sizeof *copy, 0, 0, free, copy};
    tn_array *state = tn_wrap(&memory, TN_DIMS(2), NULL, TN_UINT64);
    if (!state) {
        free(copy);
        return (tn_rng *)py_hold(call, NULL);
    }
    return py_hold(call, state) && py_hold(call, tn_record_argument(state)) ? copy : NULL;
}

/* Starts a draw of `count` counters from a generator, or with None from the claim's own rng. */
static bool begin(py_call *call, draw *part, PyObject *generator, uint64_t count) {
    py_expect(call, (double)count);
    /* The library refuses a larger one, and a claim of it could wrap onto another thread's. */
    if (count > PY_SSIZE_T_MAX) count = 0;
    part->rng = &part->claim.rng;
    if (tn_is_recording()) {
        part->rng = as_argument(call, part->rng);
        if (!part->rng ||
            !py_hold_object(call, py_call_python("tenon._compile", "note_draw", "(On)", generator,
                                                 (Py_ssize_t)count)))
            return false;
    }
    if (generator == Py_None) return true;
    py_claim_part(&part->claim, generator, count);
    *part->rng = part->claim.rng;
    return true;
}

/* Ends it, and wraps the result. A call that has failed leaves the stream where it was, and so does
 * one that is only being explained. */
static PyObject *finish(draw *part, tn_array *result) {
    PyObject *object = py_wrap(result);
    if (!part->claim.stream) return object;
    bool advances = object;
    if (object && tn_is_recording()) {
        PyObject *explains = py_call_python("tenon._compile", "is_explaining", "()");
        advances = explains == Py_False;
        if (!explains) Py_CLEAR(object);
        Py_XDECREF(explains);
    }
    part->claim.rng.counter = advances ? part->rng->counter : part->claim.start;
    py_settle(&part->claim);
    return object;
}

/* ---- Real numbers */

typedef __typeof__(tn_random_uniform) sampler;

static PyObject *from_generator(py_call *call, PyObject *self, sampler *sample,
                                const py_shape *shape, double first, double second, tn_dtype dtype,
                                tn_device *device) {
    draw part = {0};
    if (!begin(call, &part, self, count_of(shape))) return NULL;
    return finish(&part, PY_MAKE(call, sample(part.rng, first, second, shape->count, shape->values,
                                              dtype, device)));
}

/* Without a seed each call takes a new one from the system, so there is no state that threads could
 * share or a fork repeat. With one, a recording takes the rng for a variable of its body. */
static PyObject *from_seed(py_call *call, PyObject *seed, sampler *sample, const py_shape *shape,
                           double first, double second, tn_dtype dtype, tn_device *device) {
    draw part = {.rng = &part.claim.rng};
    if (!py_to_seed(call, seed, &part.claim.rng.seed)) return NULL;
    if (!seed && !begin(call, &part, Py_None, 0)) return NULL;
    py_expect(call, py_elements(shape));
    return PY_NEW(call,
                  sample(part.rng, first, second, shape->count, shape->values, dtype, device));
}

PyObject *py_uniform(py_call *call, const py_shape *shape, double low, double high, PyObject *seed,
                     tn_dtype dtype, tn_device *device) {
    return from_seed(call, seed, tn_random_uniform, shape, low, high, dtype, device);
}

PyObject *py_normal(py_call *call, const py_shape *shape, double mean, double std, PyObject *seed,
                    tn_dtype dtype, tn_device *device) {
    return from_seed(call, seed, tn_random_normal, shape, mean, std, dtype, device);
}

PyObject *py_generator_uniform(py_call *call, PyObject *self, const py_shape *shape, double low,
                               double high, tn_dtype dtype, tn_device *device) {
    return from_generator(call, self, tn_random_uniform, shape, low, high, dtype, device);
}

PyObject *py_generator_normal(py_call *call, PyObject *self, const py_shape *shape, double mean,
                              double std, tn_dtype dtype, tn_device *device) {
    return from_generator(call, self, tn_random_normal, shape, mean, std, dtype, device);
}
